use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Line {
    item: Option<(String, u32)>,
}

#[derive(Deserialize, Schema)]
struct Pair(String, u32);

fn main() {}
