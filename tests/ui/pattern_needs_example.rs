use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(pattern = "^[A-Z]+$")]
    code: String,
    #[deepseek(pattern = "^[A-Z]+$", example = "abc")]
    other: String,
}

fn main() {}
