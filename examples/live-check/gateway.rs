//! The one place that every request passes. It keeps the budget and records the traffic.
//!
//! Requests pass one at a time, so the worst case of the next is all that has to fit.

use std::fs::File;
use std::sync::Arc;

use tokio::sync::Mutex;

use crate::budget;
use crate::service::Service;
use crate::traffic::{self, Exchange, Request};

pub type SharedGateway = Arc<Mutex<Gateway>>;

/// Where responses come from.
pub enum Upstream {
    /// The service, with the most to spend on it and the file that its traffic is saved in.
    Live { service: Box<Service>, budget: f64, file: File },
    /// The traffic of an earlier run.
    Replay(Vec<Exchange>),
}

pub struct Gateway {
    upstream: Upstream,
    /// In US dollars.
    spent: f64,
    /// Those of all checks so far.
    exchanges: Vec<Exchange>,
    /// The check that is running.
    source: String,
    /// Why one of that check's requests got no response, if one did not.
    unanswered: Option<String>,
    /// Why nothing more is sent, once that is so.
    stopped: Option<String>,
}

impl Gateway {
    pub fn new(upstream: Upstream) -> SharedGateway {
        Arc::new(Mutex::new(Self {
            upstream,
            spent: 0.0,
            exchanges: Vec::new(),
            source: String::new(),
            unanswered: None,
            stopped: None,
        }))
    }

    /// Files the next requests under `source`.
    pub fn begin_check(&mut self, source: String) {
        self.source = source;
        self.unanswered = None;
    }

    pub fn spent(&self) -> f64 {
        self.spent
    }

    pub fn exchanges(&self) -> &[Exchange] {
        &self.exchanges
    }

    pub fn exchanges_of_check(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().filter(|exchange| exchange.source == self.source)
    }

    /// Why a request of the running check got no response, if one did not.
    pub fn unanswered(&self) -> Option<&str> {
        self.unanswered.as_deref()
    }

    /// Gets the response to `request`. The error says why there is none.
    pub async fn forward(&mut self, request: &Request) -> Result<Exchange, String> {
        let outcome = self.exchange(request).await;
        match &outcome {
            Ok(exchange) => self.exchanges.push(exchange.clone()),
            Err(reason) => self.unanswered = Some(reason.clone()),
        }
        outcome
    }

    async fn exchange(&mut self, request: &Request) -> Result<Exchange, String> {
        let turn = self.exchanges_of_check().count() + 1;
        let (service, limit, file) = match &mut self.upstream {
            Upstream::Live { service, budget, file } => (service, *budget, file),
            Upstream::Replay(saved) => return find_saved(saved, &self.source, turn, request),
        };

        if let Some(reason) = &self.stopped {
            return Err(format!("not sent, because {reason}"));
        }
        let worst_case = budget::worst_case(&request.path, &request.body);
        if self.spent + worst_case > limit {
            let left = limit - self.spent;
            return Err(format!(
                "not sent: it could cost ${worst_case:.4}, and ${left:.4} is left"
            ));
        }

        let response = match service.send(request).await {
            Ok(response) => response,
            Err(cause) => {
                // The service may have done the work all the same.
                self.spent += worst_case;
                self.stopped = Some("an earlier request got no response".to_owned());
                return Err(format!("no response: {cause}"));
            }
        };
        let exchange = Exchange {
            source: self.source.clone(),
            turn,
            path: request.path.clone(),
            request: serde_json::from_slice(&request.body).ok(),
            status: response.status,
            headers: response.headers,
            body: response.body,
        };

        self.spent += budget::charge(&exchange);
        self.stopped = match traffic::append(file, &exchange) {
            Ok(()) => reason_to_stop(&exchange).map(str::to_owned),
            Err(error) => Some(format!("the traffic cannot be saved: {error}")),
        };
        Ok(exchange)
    }
}

fn reason_to_stop(exchange: &Exchange) -> Option<&'static str> {
    match exchange.status {
        401 => Some("the key was refused"),
        402 => Some("the account's balance is empty"),
        _ if budget::is_overcharged(exchange) => Some("a request cost more than its worst case"),
        _ => None,
    }
}

/// The bodies are not compared, so saved traffic still serves after a prompt has been reworded.
fn find_saved(
    saved: &[Exchange],
    source: &str,
    turn: usize,
    request: &Request,
) -> Result<Exchange, String> {
    let found = saved.iter().find(|exchange| {
        exchange.source == source && exchange.turn == turn && exchange.path == request.path
    });
    found.cloned().ok_or_else(|| format!("the saved traffic has no response to request {turn}"))
}
