//! The behaviour of the public API. Nothing here needs a key or the network.

mod approval;
mod approval_streams;
mod async_checks;
mod attempts;
mod batches;
mod blank_inputs;
mod blocking;
mod budget_hangs;
mod cache_keys;
mod cached_failures;
mod cached_reruns;
mod caching;
mod chat_answers;
mod chat_limits;
mod chats;
mod checked_attempts;
mod checked_combinations;
mod checked_long_texts;
mod checked_parts;
mod checked_scores;
mod choice_matching;
mod choices;
mod common;
mod composed_replies;
mod config;
mod connections;
mod correction_properties;
mod corrections;
mod declared_shapes;
mod decoding;
mod derives;
mod descriptions;
mod differences;
mod dropped_streams;
mod dynamic_tools;
mod environment;
mod extraction;
mod fault_cases;
mod field_rules;
mod format_echo;
mod formats;
mod generated_rows;
mod hidden_fields;
mod hidden_tools;
mod history;
mod host_errors;
mod host_limits;
mod host_replies;
mod host_requests;
mod images;
mod imported_histories;
mod interrupted_quotes;
mod items_pages;
mod json_strings;
mod limits;
mod long_answers;
mod long_text_context;
mod long_text_merging;
mod long_text_properties;
mod long_texts;
mod loops;
mod maps;
mod mcp_names;
mod method_handlers;
mod method_tools;
mod mocks;
mod ocr;
mod one_reading;
mod owned_streams;
mod paid_tokens;
mod parallel_calls;
mod partial_values;
mod patches;
mod pending_calls;
mod prompts;
mod properties;
mod published_quotes;
mod quote_matching;
mod quote_placing;
mod quote_warnings;
mod quotes;
mod real_servers;
mod redaction;
mod refused_fields;
mod repairs;
mod reply_cases;
mod responses_api;
mod retries;
mod review_pages;
mod row_corrections;
mod rows;
mod schemars_attributes;
mod scoring;
mod scoring_rules;
mod second_look;
mod second_look_controls;
mod served_tools;
#[path = "../support/server.rs"]
mod server;
mod sessions;
mod spending;
mod split_characters;
mod streams;
mod surrounding_text;
mod suspect_strings;
mod timeouts;
mod tool_results;
mod traces;
mod typed_examples;
mod verbatim_dates;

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
