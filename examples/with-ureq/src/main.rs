//! Extracts an order with ureq as the HTTP client: no async, no reqwest and no Tokio.
//!
//! A `Session` writes each request and judges each response. This file only sends them.
//!
//! ```sh
//! export DEEPSEEK_API_KEY=sk-...
//! cargo run --manifest-path examples/with-ureq/Cargo.toml -- "Ada would like a dozen hinges."
//! ```
//!
//! Without a key, `cargo test` in this folder runs it against a server on loopback.

#[cfg(test)]
#[path = "../../../tests/support/server.rs"]
mod server;

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use deepseek_typed::{Extracted, JsonOutput, Session, SessionRequest};

const BASE_URL: &str = "https://api.deepseek.com";
const MAX_RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(250);

/// A customer's order.
#[derive(Debug, serde::Deserialize, JsonOutput)]
struct Order {
    customer: String,
    #[deepseek(range(min = 1, max = 99))]
    quantity: u32,
}

/// Where requests go, and the key that they carry.
struct Service {
    agent: ureq::Agent,
    base_url: String,
    api_key: String,
}

struct Response {
    status: u16,
    body: String,
}

impl Service {
    fn new(base_url: &str, api_key: &str) -> Self {
        // The session needs the body of an error too, so no status counts as a failure here.
        let config = ureq::Agent::config_builder().http_status_as_error(false).build();
        Self { agent: config.into(), base_url: base_url.to_owned(), api_key: api_key.to_owned() }
    }

    fn post(&self, request: &SessionRequest) -> Result<Response, ureq::Error> {
        let mut response = self
            .agent
            .post(format!("{}{}", self.base_url, request.path()))
            .header("Authorization", format!("Bearer {}", self.api_key))
            .content_type("application/json")
            .send(request.body())?;

        let body = response.body_mut().read_to_string()?;
        // A session does not know the key, so it could not keep it out of its errors.
        let body = body.replace(&self.api_key, "[the key]");
        Ok(Response { status: response.status().as_u16(), body })
    }
}

fn extract(service: &Service, text: &str) -> Result<Extracted<Order>, Box<dyn Error>> {
    let mut session = Session::<Order>::builder().start(text)?;
    let mut retries = 0;
    loop {
        let response = service.post(&session.request()?)?;
        match session.receive_with_status(response.status, &response.body) {
            Ok(Some(done)) => return Ok(done),
            // The reply was rejected, and the next request has the correction.
            Ok(None) => {}
            // The server was busy. The next request is the same one again.
            Err(error) if error.is_transient() && retries < MAX_RETRIES => {
                thread::sleep(FIRST_WAIT * 2_u32.pow(retries));
                retries += 1;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let text = env::args().nth(1).ok_or("usage: with-ureq TEXT")?;
    let api_key = env::var("DEEPSEEK_API_KEY").unwrap_or_default();
    if api_key.trim().is_empty() {
        return Err("set DEEPSEEK_API_KEY".into());
    }

    let order = extract(&Service::new(BASE_URL, api_key.trim()), &text)?.value;
    println!("{} wants {}", order.customer, order.quantity);
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::{Response, Server};

    #[tokio::test(flavor = "multi_thread")]
    async fn a_busy_server_is_retried_and_a_bad_reply_is_corrected() {
        let server = Server::script([
            Response::error(503, "Service is too busy."),
            Response::content(r#"{"customer": "Ada", "quantity": 120}"#),
            Response::content(r#"{"customer": "Ada", "quantity": 12}"#),
        ]);
        let done = extract(&Service::new(&server.url, "sk-test"), "A dozen for Ada.").unwrap();
        assert_eq!(done.value.quantity, 12);

        let requests = server.requests();
        assert_eq!(requests[0].path, "/chat/completions");
        assert_eq!(requests[0].header("authorization"), Some("Bearer sk-test"));
        assert_eq!(requests[0].raw, requests[1].raw);
        assert!(requests[2].raw.contains("Your reply was rejected"));
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_bad_key_is_reported_and_not_shown() {
        let server = Server::script([Response::error(401, "Incorrect key: sk-test")]);
        let error = extract(&Service::new(&server.url, "sk-test"), "A dozen.").unwrap_err();
        assert_eq!(error.to_string(), "HTTP 401: Incorrect key: [the key]; check the API key");
    }
}
