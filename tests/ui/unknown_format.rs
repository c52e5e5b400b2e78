use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Contact {
    #[deepseek(format = "phone")]
    phone: String,
}

fn main() {}
