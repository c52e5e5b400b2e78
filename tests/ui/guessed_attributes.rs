use deepseek_typed::prelude::*;
use serde::Deserialize;

const CODE: &str = "^[A-Z]+$";

#[derive(Deserialize, JsonOutput)]
#[deepseek(range(min = 1))]
struct Order {
    #[deepseek(min = 1)]
    a: u32,
    #[deepseek(max_length = 9)]
    b: String,
    #[deepseek(rename = "sea")]
    c: u32,
    #[deepseek(name = "dee")]
    d: u32,
    #[deepseek(optional)]
    e: u32,
    #[deepseek(default = 3)]
    f: u32,
    #[deepseek(description("In grams"))]
    g: u32,
    #[deepseek("In grams")]
    h: u32,
    #[deepseek = "In grams"]
    i: u32,
    #[deepseek(range(1..=5))]
    j: u32,
    #[deepseek(range(min = "1"))]
    k: u32,
    #[deepseek(format = email)]
    l: String,
    #[deepseek(pattern = CODE, example = "A")]
    m: String,
    #[deepseek(validate = |n| n > 0)]
    n: u32,
    #[deepseek(validate = positive())]
    o: u32,
    #[deepseek(description = In grams)]
    p: u32,
}

fn main() {}
