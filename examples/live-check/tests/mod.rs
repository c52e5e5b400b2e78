//! Runs the whole command against servers on loopback.

mod runs;
#[path = "../../../tests/support/server.rs"]
mod server;
mod services;
