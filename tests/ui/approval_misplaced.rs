use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
#[deepseek(needs_approval)]
struct Payment {
    cents: u32,
}

/// Pays money back.
#[derive(Deserialize, DeepSeekTool)]
struct Refund {
    #[deepseek(needs_approval)]
    cents: u32,
}

/// Closes the account.
#[derive(Deserialize, DeepSeekTool)]
#[deepseek(needs_approval = false)]
struct Close {}

#[derive(Toolset)]
#[deepseek(needs_approval)]
enum Tools {
    #[deepseek(needs_approval)]
    Refund(Refund),
}

fn main() {}
