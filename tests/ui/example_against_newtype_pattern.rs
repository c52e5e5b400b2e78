use deepseek_typed::Schema;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Sku(#[deepseek(pattern = r"^[A-Z]{3}-\d+$", example = "ABC-1")] String);

#[derive(Deserialize, Schema)]
struct Line {
    #[deepseek(example = "XYZ-42")]
    fine: Sku,
    #[deepseek(example = ["XYZ-42", "xyz"])]
    wrong: Vec<Sku>,
}

fn main() {}
