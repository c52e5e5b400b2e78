use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Marker;

type Markers = Vec<Marker>;

#[derive(Deserialize, Schema)]
struct Page<T> {
    items: Vec<T>,
}

#[derive(Deserialize, Schema)]
struct Holder {
    one: Marker,
    many: Markers,
    page: Page<Marker>,
}

#[derive(Deserialize, Schema)]
enum Shape {
    Dot {},
}

fn main() {}
