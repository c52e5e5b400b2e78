use deepseek_typed::prelude::*;
use serde::Deserialize;

type Prices = std::collections::BTreeMap<String, f64>;

#[derive(Deserialize, JsonOutput)]
struct Shop {
    stock: std::collections::HashMap<String, u32>,
    prices: Vec<Option<Prices>>,
}

fn main() {}
