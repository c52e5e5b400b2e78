use deepseek_typed::prelude::*;

#[derive(Schema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Open,
    #[serde(alias = "open")]
    Active,
}

fn main() {}
