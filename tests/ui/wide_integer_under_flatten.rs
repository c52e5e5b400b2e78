use deepseek_typed::Schema;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Amount {
    wei: Option<u128>,
}

#[derive(Deserialize, Schema)]
struct Payment {
    fee: u128,
    #[serde(flatten)]
    amount: Amount,
}

#[derive(Deserialize, Schema)]
#[serde(tag = "kind")]
enum Tagged {
    Paid { wei: i128 },
}

#[derive(Deserialize, Schema)]
#[serde(untagged)]
enum Untagged {
    Paid(Vec<Amount>),
}

fn main() {}
