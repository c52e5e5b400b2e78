use deepseek_typed::prelude::*;
use serde::Deserialize;

fn parse_date<'de, D: serde::Deserializer<'de>>(_: D) -> Result<u32, D::Error> {
    Ok(0)
}

#[derive(Deserialize, Schema)]
struct Event {
    #[serde(deserialize_with = "parse_date")]
    day: u32,
}

fn main() {}
