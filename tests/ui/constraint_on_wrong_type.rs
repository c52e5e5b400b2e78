use deepseek_typed::prelude::*;
use serde::Deserialize;

type Name = String;

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(range(min = 1))]
    customer: Name,
    #[deepseek(length(max = 9), format = "email")]
    quantity: Option<u32>,
    #[deepseek(range(min = 0.5))]
    count: u8,
    #[deepseek(verbatim)]
    paid: bool,
}

fn main() {}
