use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, JsonOutput)]
struct Order {
    id: u32,
}

#[derive(Toolset)]
enum Tools {
    Order(Order),
    Ping,
}

fn main() {}
