use std::collections::HashMap;

use deepseek_typed::prelude::*;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize, Schema)]
struct Event {
    #[deepseek(json_string, entries)]
    labels: HashMap<String, Value>,
    #[deepseek(json_string)]
    #[serde(flatten)]
    rest: Value,
}

fn main() {}
