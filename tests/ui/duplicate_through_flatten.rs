use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Audit {
    id: u64,
}

#[derive(Deserialize, Schema)]
struct Order {
    id: String,
    #[serde(flatten)]
    audit: Audit,
}

#[derive(Deserialize, Schema)]
#[serde(tag = "id")]
enum Event {
    Changed(Audit),
}

fn main() {}
