// The warnings are denied, so that their texts are compared.
#![deny(deprecated)]

use deepseek_typed::prelude::*;
use serde::Deserialize;

fn limit() -> u32 {
    9
}

#[derive(Deserialize, Schema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename_all = "camelCase", deny_unknown_fields, inline)]
struct Refund {
    #[schemars(range(min = 1, max = limit()))]
    amount: u32,
    #[schemars(range(min = 1), length(max = 80))]
    reason: String,
    #[schemars(regex = "CODE")]
    code: String,
    #[schemars(with = "String", rename = "when")]
    date: u64,
    #[schemars(skip)]
    approved: bool,
}

#[derive(Deserialize, Schema)]
#[serde(untagged)]
enum Amount {
    #[schemars(skip)]
    Small(u8),
    Large(u64),
}

fn main() {}
