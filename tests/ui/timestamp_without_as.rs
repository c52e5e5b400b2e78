use deepseek_typed::prelude::*;

#[derive(Schema)]
struct Order {
    #[serde(with = "ts_seconds")]
    placed: std::time::SystemTime,
}

fn main() {}
