use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, DeepSeekTool)]
#[deepseek(name = "")]
struct Order {
    #[deepseek(format = "phone")]
    phone: String,
    extra: serde_json::Value,
    #[deepseek(length(max = 3))]
    quantity: u32,
}

#[derive(Deserialize, Schema)]
struct Shipment {
    order: Order,
}

fn main() {}
