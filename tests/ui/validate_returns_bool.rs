use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, JsonOutput)]
#[deepseek(validate = is_sound)]
struct Order {
    id: u32,
}

fn is_sound(order: &Order) -> bool {
    order.id > 0
}

fn main() {}
