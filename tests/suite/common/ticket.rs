//! A type with run-time choices, a map and a hidden field, and an extractor for it.

use std::collections::BTreeMap;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Extractor, Mode};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DeepSeekTool)]
pub struct Ticket {
    #[deepseek(choices = "queues")]
    pub queue: String,
    #[deepseek(choices = "queues")]
    pub also: Option<Vec<String>>,
    #[deepseek(entries, range(max = 9))]
    pub labels: BTreeMap<String, u32>,
    #[deepseek(skip)]
    #[serde(default)]
    pub id: u64,
}

/// A valid reply for a `Ticket`. Its only digit is the value of the label.
pub const TICKET: &str =
    r#"{"queue": "legal", "also": null, "labels": [{"key": "a", "value": 1}]}"#;

/// An extractor with the queues `billing` and `legal`, on a host that takes every mode.
pub fn router(mock: &Mock) -> Extractor<Ticket> {
    let client = mock.client_with(Client::builder().base_url("http://localhost")).unwrap();
    client
        .extractor()
        .mode(Mode::Json)
        .choices("queues", [("billing", "Money\nowed"), ("legal", "")])
}
