use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(pattern = "[a-z", example = "a")]
    code: String,
}

fn main() {}
