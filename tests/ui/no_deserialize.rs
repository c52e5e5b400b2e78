use deepseek_typed::prelude::*;

#[derive(JsonOutput)]
struct City {
    name: String,
}

fn main() {}
