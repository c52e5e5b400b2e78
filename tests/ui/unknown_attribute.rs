use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
#[deepseek(verbatim)]
struct Order {
    #[deepseek(rnage(min = 1))]
    quantity: u32,
    #[deepseek(range(minimum = 1))]
    total: f64,
}

fn main() {}
