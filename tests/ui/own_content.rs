use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
#[serde(untagged)]
enum Value {
    Number(u32),
    Nested(Box<Value>),
}

fn main() {}
