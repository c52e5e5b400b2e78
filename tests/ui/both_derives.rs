use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, JsonOutput, DeepSeekTool)]
struct Order {
    id: u32,
}

fn main() {}
