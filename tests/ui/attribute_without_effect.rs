use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Order {
    id: u32,
    #[serde(skip)]
    #[deepseek(range(min = 1))]
    cache: u32,
}

#[derive(Deserialize, Schema)]
#[serde(tag = "type")]
struct Tagged {
    id: u32,
}

fn main() {}
