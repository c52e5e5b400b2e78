use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema, JsonOutput)]
struct Order {
    id: u32,
}

fn main() {}
