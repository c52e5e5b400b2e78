//! What a check is given: clients for one model, and the traffic that they cause.

use deepseek_typed::{Api, Client, ClientBuilder, Error, Extractor, Schema};
use serde::de::DeserializeOwned;

use crate::gateway::SharedGateway;
use crate::traffic::{Exchange, Request};

/// The limit on output without thinking. The longest right answer takes about a third of it.
pub const ANSWER_TOKENS: u32 = 600;

/// The limit on output with thinking, which has to hold the reasoning too.
pub const THINKING_TOKENS: u32 = 2000;

/// One correction is normal use. To need more for such easy texts is a finding.
const MAX_ATTEMPTS: u32 = 2;

pub struct Probe {
    pub model: &'static str,
    settings: ClientBuilder,
    gateway: SharedGateway,
}

impl Probe {
    /// `settings` must lead to the relay of `gateway`.
    pub fn new(model: &'static str, settings: ClientBuilder, gateway: SharedGateway) -> Self {
        Self { model, settings, gateway }
    }

    /// A new client, which has learnt nothing from earlier checks.
    pub fn client(&self, api: Api) -> Result<Client, Error> {
        self.settings.clone().api(api).build()
    }

    pub fn extractor<T: Schema + DeserializeOwned>(&self, api: Api) -> Result<Extractor<T>, Error> {
        let extractor = self.client(api)?.extractor().model(self.model);
        Ok(extractor.max_tokens(ANSWER_TOKENS).max_attempts(MAX_ATTEMPTS))
    }

    /// Sends JSON without the library's client.
    pub async fn post(&self, path: &str, json: impl ToString) -> Result<Exchange, String> {
        let request = Request {
            path: path.to_owned(),
            content_type: "application/json".to_owned(),
            body: json.to_string().into_bytes(),
        };
        self.gateway.lock().await.forward(&request).await
    }

    /// The exchanges of this check so far.
    pub async fn own_traffic(&self) -> Vec<Exchange> {
        self.gateway.lock().await.exchanges_of_check().cloned().collect()
    }

    /// The exchanges of all checks so far.
    pub async fn all_traffic(&self) -> Vec<Exchange> {
        self.gateway.lock().await.exchanges().to_vec()
    }
}
