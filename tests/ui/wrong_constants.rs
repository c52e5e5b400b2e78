use deepseek_typed::prelude::*;
use serde::Deserialize;

const LEAST: f64 = 9.0;
const NEGATIVE: i32 = -1;
const WORDS: &str = "five";

#[derive(Deserialize, Schema)]
struct Crossed(#[deepseek(range(min = LEAST, max = 1))] f64);

#[derive(Deserialize, Schema)]
struct Negative(#[deepseek(length(max = NEGATIVE))] String);

#[derive(Deserialize, Schema)]
struct Words(#[deepseek(range(max = WORDS))] u8);

#[derive(Deserialize, Schema)]
struct Described(#[deepseek(description = LEAST)] u8);

fn main() {}
