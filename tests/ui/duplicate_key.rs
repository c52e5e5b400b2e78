use deepseek_typed::prelude::*;

#[derive(Schema)]
struct Order {
    #[serde(rename = "id")]
    number: u32,
    id: String,
}

fn main() {}
