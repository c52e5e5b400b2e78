use deepseek_typed::prelude::*;
use serde::Deserialize;

fn positive(_: &i32) -> Result<(), String> {
    Ok(())
}

fn is_short(_: &str) -> bool {
    true
}

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(validate = positive)]
    name: String,
}

#[derive(Deserialize, Schema)]
struct Note {
    #[deepseek(validate = is_short)]
    text: String,
}

fn main() {}
