use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Address {
    city: String,
}

#[derive(Deserialize, JsonOutput)]
struct Order {
    address: Option<Address>,
}

fn main() {}
