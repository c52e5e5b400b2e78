use std::collections::BTreeMap;

use deepseek_typed::prelude::*;

#[derive(Schema)]
struct Ticket {
    #[deepseek(skip)]
    id: u64,
    #[deepseek(choices = "queues")]
    queue: u32,
    #[deepseek(entries)]
    by_weight: BTreeMap<f64, u8>,
}

#[derive(Schema)]
struct Note {
    #[deepseek(entries)]
    text: String,
}

fn main() {}
