//! The behaviour of the public API. Nothing here needs a key or the network.

mod batches;
mod blocking;
mod caching;
mod chats;
mod composed;
mod config;
mod decoding;
mod derives;
mod documents;
mod extraction;
mod fault_cases;
mod formats;
mod history;
mod hosts;
mod limits;
mod live;
mod other_hosts;
mod own_types;
mod properties;
mod quotes;
mod real_servers;
mod repairs;
mod reply_cases;
mod scoring;
mod seeing;
#[path = "../support/server.rs"]
mod server;
mod services;
mod streams;
mod transport;

use deepseek_typed::prelude::*;
use deepseek_typed::{ClientBuilder, Host};
use serde::{Deserialize, Serialize};

/// The type of the reply cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DeepSeekTool)]
#[deepseek(name = "save_order")]
struct Order {
    customer: String,
    quantity: u32,
    total: f64,
    paid: bool,
    status: Status,
    note: Option<String>,
    tags: Vec<String>,
    address: Address,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Schema, deepseek_typed::Partial,
)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    Shipped,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Address {
    city: String,
    zip: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonOutput)]
struct Count {
    #[deepseek(range(max = 99))]
    count: u8,
}

const THREE: &str = r#"{"count": 3}"#;
const KEY: &str = "sk-0123456789abcdef";

fn deepseek_at(server: &server::Server) -> ClientBuilder {
    Client::builder().base_url(&server.url).host(Host::DeepSeek).api_key(KEY)
}

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
