use deepseek_typed::prelude::*;
use serde::Deserialize;

mod uuid {
    #[derive(serde::Deserialize)]
    pub struct Uuid;
}

#[derive(Deserialize, JsonOutput)]
struct Order {
    id: uuid::Uuid,
}

fn main() {}
