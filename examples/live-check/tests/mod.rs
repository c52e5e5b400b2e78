//! Runs the whole command against servers on loopback.

mod comparisons;
mod runs;
#[path = "../../../tests/support/server.rs"]
mod server;
mod services;
