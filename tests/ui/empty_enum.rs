use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
enum Never {}

#[derive(Deserialize, Schema)]
struct Holder {
    never: Never,
}

fn main() {}
