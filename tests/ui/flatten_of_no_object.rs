use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Audit {
    id: u64,
}

#[derive(Deserialize, Schema)]
struct Order {
    #[serde(flatten)]
    audit: Option<Audit>,
}

#[derive(Deserialize, Schema)]
#[serde(tag = "type")]
enum Event {
    Count(u32),
}

fn main() {}
