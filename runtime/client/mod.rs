//! Configuration and HTTP: the only code that touches sockets or clocks.

#[cfg(feature = "blocking")]
pub(crate) mod blocking;
mod builder;
mod gate;
mod http;
#[cfg(feature = "testing")]
pub(crate) mod script;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use builder::ClientBuilder;
pub(crate) use gate::Gate;

use crate::Error;
use crate::wire::{Delta, Endpoint, Fault, Reply};

/// A connection pool and its settings. Cloning is cheap, and clones share the pool.
///
/// ```
/// use deepseek_typed::{Client, ErrorKind};
///
/// let local = Client::builder().base_url("http://127.0.0.1:11434/v1").model("smollm2").build();
/// assert!(local.is_ok());
///
/// let error = Client::builder().build().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Config);
/// assert!(error.to_string().contains("DEEPSEEK_API_KEY"));
/// ```
#[derive(Clone)]
pub struct Client(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub endpoint: Endpoint,
    pub model: String,
    pub max_retries: u32,
    pub deadline: Duration,
    /// Kept only to strike it from what a server says.
    key: String,
    transport: Transport,
}

enum Transport {
    Http(http::Http),
    #[cfg(feature = "testing")]
    Script(script::Script),
}

/// What one call of the library has left, and has learnt, across its requests.
pub(crate) struct Errand {
    pub time_left: Duration,
    pub trace_id: Option<String>,
}

impl Client {
    /// Starts from the defaults; it reads no environment variable.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// Reads `DEEPSEEK_API_KEY`, and if they are set, `DEEPSEEK_BASE_URL` and `DEEPSEEK_MODEL`.
    /// To change other settings too, use [`ClientBuilder::env`].
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the variable that is missing or wrong.
    pub fn from_env() -> Result<Self, Error> {
        Self::builder().env().build()
    }

    /// Sends one request once.
    pub(crate) async fn exchange(
        &self,
        (url, body): (&reqwest::Url, Vec<u8>),
        errand: &mut Errand,
        emit: &mut (dyn FnMut(Delta) + Send),
    ) -> Result<Reply, Fault> {
        let outcome = match &self.0.transport {
            Transport::Http(http) => {
                http.exchange(url, body, self.0.endpoint.api, errand, emit).await
            }
            #[cfg(feature = "testing")]
            Transport::Script(script) => script.exchange(&body, emit),
        };
        outcome.map_err(|mut fault| {
            // A very short key is a placeholder, and may be part of any word.
            if self.0.key.len() >= 8 {
                fault.words = fault.words.replace(&self.0.key, "[the key]");
            }
            fault
        })
    }

    pub(crate) async fn wait(&self, duration: Duration, errand: &mut Errand) {
        errand.time_left = errand.time_left.saturating_sub(duration);
        match &self.0.transport {
            Transport::Http(_) => tokio::time::sleep(duration).await,
            #[cfg(feature = "testing")]
            Transport::Script(_) => {}
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shared { endpoint, model, .. } = &*self.0;
        f.debug_struct("Client")
            .field("server", &endpoint.url.origin().ascii_serialization())
            .field("host", &endpoint.host)
            .field("api", &endpoint.api)
            .field("model", model)
            .finish_non_exhaustive()
    }
}
