//! Configuration and HTTP: the only code that touches sockets or clocks.

#[cfg(feature = "blocking")]
pub(crate) mod blocking;
mod builder;
mod gate;
mod secrets;
pub(crate) mod transport;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use builder::ClientBuilder;
pub(crate) use gate::Gate;

use crate::attempt::excerpt;
use crate::wire::{Delta, Endpoint, Fault, Outgoing, Receiver, Reply};
use crate::{Error, FinishReason};
use secrets::Secrets;
use transport::{Part, Transport};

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
    pub secrets: Secrets,
    /// For each model, the optional fields that the server has refused.
    refused: Mutex<HashMap<String, Vec<&'static str>>>,
    transport: Transport,
    #[cfg(feature = "cache")]
    pub cache: Option<transport::cache::Cache>,
}

/// How one request went.
pub(crate) struct Exchange {
    pub outcome: Result<Reply, Fault>,
    pub trace_id: Option<String>,
    pub elapsed: Duration,
    /// The body as it came, if there is a cache to store it in.
    #[cfg(feature = "cache")]
    pub body: Vec<u8>,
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

    /// Sends one request once, and reads the response for at most `time`.
    pub(crate) async fn exchange(
        &self,
        outgoing: Outgoing<'_>,
        time: Duration,
        emit: &mut (dyn FnMut(Delta) + Send),
    ) -> Exchange {
        let (start, mut receiver) = (Instant::now(), Receiver::new(self.0.endpoint.api));
        receiver.unparsed = outgoing.upload.is_some();
        #[cfg(feature = "cache")]
        let mut body = Vec::new();
        let mut sink = |part: Part| match part {
            Part::Head(head) => {
                receiver.head = head;
                receiver.feed(&[], emit)
            }
            Part::Bytes(bytes) => {
                #[cfg(feature = "cache")]
                body.extend(self.0.cache.iter().flat_map(|_| bytes));
                receiver.feed(bytes, emit)
            }
        };
        let carried = self.0.transport.send(outgoing, time, &mut sink).await;
        let (head, secrets) = (receiver.head.clone(), &self.0.secrets);
        let outcome = carried
            .and_then(|()| receiver.finish(emit))
            .map(|reply| self.without_secrets(reply))
            .map_err(|mut fault| {
                fault.words = secrets.strike(fault.words);
                fault.retry_after = head.retry_after;
                fault
            });
        Exchange {
            outcome,
            trace_id: head.trace_id.map(|id| excerpt(&secrets.strike(id), 128)),
            elapsed: start.elapsed(),
            #[cfg(feature = "cache")]
            body,
        }
    }

    #[cfg(feature = "cache")]
    pub(crate) fn read_stored(
        &self,
        body: &str,
        emit: &mut dyn FnMut(Delta),
    ) -> Result<Reply, Fault> {
        let mut receiver = Receiver::new(self.0.endpoint.api);
        receiver.head.status = 200;
        receiver.feed(body.as_bytes(), emit)?;
        receiver.finish(emit)
    }

    /// The model's own words stay as they are, since the value comes from them.
    fn without_secrets(&self, mut reply: Reply) -> Reply {
        let secrets = &self.0.secrets;
        reply
            .message
            .extra
            .retain(|_, value| value.is_null() || !secrets.occur_in(&value.to_string()));
        if let FinishReason::Interrupted(reason) | FinishReason::Other(reason) = &mut reply.finish {
            *reason = secrets.strike(std::mem::take(reason));
        }
        Reply {
            refusal: secrets.strike(reply.refusal),
            model: reply.model.map(|name| secrets.strike(name)),
            ..reply
        }
    }

    pub(crate) fn refused_fields(&self, model: &str) -> Vec<&'static str> {
        self.0
            .refused
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(model)
            .cloned()
            .unwrap_or_default()
    }

    pub(crate) fn remember_refused(&self, model: &str, fields: &[&'static str]) {
        let mut refused = self.0.refused.lock().unwrap_or_else(PoisonError::into_inner);
        let known = refused.entry(model.to_owned()).or_default();
        known.retain(|field| !fields.contains(field));
        known.extend(fields);
    }

    pub(crate) async fn wait(&self, duration: Duration) {
        self.0.transport.wait(duration).await;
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
