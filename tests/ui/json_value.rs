use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Event {
    payload: serde_json::Value,
    history: Vec<serde_json::Value>,
}

fn main() {}
