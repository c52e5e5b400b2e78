use deepseek_typed::prelude::*;
use serde::Deserialize;

type Words<'a> = Vec<&'a [u32]>;

#[derive(Deserialize, JsonOutput)]
struct Quote<'a> {
    text: &'a str,
}

#[derive(Schema)]
struct Many<'a> {
    words: Words<'a>,
}

fn main() {}
