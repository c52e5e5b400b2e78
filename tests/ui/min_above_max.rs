use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(range(min = 9, max = 1))]
    quantity: u32,
    #[deepseek(length(min = 3, max = 2))]
    code: String,
    #[deepseek(range(min = 300))]
    percent: u8,
}

fn main() {}
