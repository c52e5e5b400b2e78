use deepseek_typed::prelude::*;

#[derive(Schema)]
struct Event {
    #[serde(deserialize_with = "clamp")]
    day: u32,
    #[serde(deserialize_with = "number_from_string")]
    guests: Option<u32>,
    #[serde(deserialize_with = "from_secs")]
    length: std::time::Duration,
}

fn main() {}
