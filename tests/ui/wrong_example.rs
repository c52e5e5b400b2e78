use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
enum Status {
    Open,
}

#[derive(Deserialize, Schema)]
struct Order {
    #[deepseek(example = "12")]
    quantity: u32,
    #[deepseek(range(max = 5), example = 6)]
    stars: u8,
    #[deepseek(format = "email", example = "nobody")]
    mail: String,
    #[deepseek(example = "open")]
    status: Status,
    #[deepseek(example = "bulk")]
    tags: Vec<String>,
}

fn main() {}
