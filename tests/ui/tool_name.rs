use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, DeepSeekTool)]
#[deepseek(name = "get weather")]
struct Weather {
    city: String,
}

#[derive(Deserialize, DeepSeekTool)]
struct Previsão {
    city: String,
}

fn main() {}
