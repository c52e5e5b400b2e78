use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, JsonOutput)]
struct Order {
    id: u32,
}

fn start(client: &Client) {
    let _ = client.chat::<Order>();
}

fn main() {}
