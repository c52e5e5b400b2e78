use deepseek_typed::prelude::*;
use serde::Deserialize;

mod chrono {
    #[derive(serde::Deserialize)]
    pub struct NaiveDate;
}
use chrono::NaiveDate;

#[derive(Deserialize, JsonOutput)]
struct Order {
    due: Option<NaiveDate>,
}

fn main() {}
