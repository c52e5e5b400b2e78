//! Tests whose judges we did not write: DeepSeek's own request validator (`deepseek-recipe`), the
//! `jsonschema` crate, and recorded traffic. They build with serde_json's `preserve_order` on.
#![cfg(test)]

mod contract;
mod conversations;
mod extraction;
mod instance;
mod judge;
mod parsed_strings;
mod recordings;
mod schemars_types;
#[path = "../../support/server.rs"]
mod server;
mod traces;
mod types;
mod validation_crates;
