use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(range(min = 1))]
    #[deepseek(range(max = 9))]
    quantity: u32,
    #[deepseek(range(min = 0, exclusive_min = 0))]
    total: f64,
}

fn main() {}
