use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, JsonOutput)]
struct City {
    name: &str,
}

fn main() {}
