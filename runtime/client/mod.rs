//! Configuration and HTTP: the only code that touches sockets or clocks.

#[cfg(feature = "blocking")]
pub(crate) mod blocking;
mod builder;
mod events;
mod limiter;
mod secrets;
pub(crate) mod trace;
pub(crate) mod transport;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use builder::ClientBuilder;
pub(crate) use events::{EventQueue, Signal};
pub(crate) use limiter::ConcurrencyLimiter;

use crate::lock::lock;
use crate::outcome::excerpt;
use crate::protocol::{
    Emit, Endpoint, Outgoing, Reply, RequestFailure, ResponseHead, ResponseReader,
};
use crate::{Error, FinishReason};
use secrets::Secrets;
use transport::Transport;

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
    refused: Mutex<HashMap<String, HashSet<&'static str>>>,
    pub transport: Transport,
    #[cfg(feature = "cache")]
    pub cache: Option<transport::cache::Cache>,
}

/// How one request went.
pub(crate) struct Exchange {
    pub outcome: Result<Reply, RequestFailure>,
    pub trace_id: Option<String>,
    pub elapsed: Duration,
    /// The body as it came, if there is a cache to store it in.
    #[cfg_attr(not(feature = "cache"), allow(dead_code))]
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
        what: Outgoing<'_>,
        time: Duration,
        emit: Emit<'_>,
    ) -> Exchange {
        let (start, mut receiver) = (Instant::now(), ResponseReader::new(self.0.endpoint.api));
        receiver.unparsed = what.upload.is_some();
        #[cfg_attr(not(feature = "cache"), allow(unused_mut))]
        let mut body = Vec::new();
        let mut sink = |head: Option<ResponseHead>, bytes: &[u8]| {
            head.into_iter().for_each(|head| receiver.head = head);
            #[cfg(feature = "cache")]
            self.0.cache.iter().for_each(|_| body.extend_from_slice(bytes));
            receiver.feed(bytes, emit)
        };
        let carried = self.0.transport.send(what, time, &mut sink).await;
        let (ResponseHead { retry_after, trace_id, .. }, secrets) =
            (receiver.head.clone(), &self.0.secrets);
        let outcome = match carried.and_then(|()| receiver.finish(emit)) {
            Ok(reply) => Ok(self.without_secrets(reply)),
            Err(fault) => {
                Err(RequestFailure { detail: secrets.redact(fault.detail), retry_after, ..fault })
            }
        };
        let trace_id = trace_id.map(|id| excerpt(&secrets.redact(id), 128));
        Exchange { outcome, trace_id, elapsed: start.elapsed(), body }
    }

    /// The model's own words stay as they are, since the value comes from them.
    fn without_secrets(&self, mut reply: Reply) -> Reply {
        let (secrets, extra) = (&self.0.secrets, &mut reply.message.extra);
        extra.retain(|_, value| value.is_null() || !secrets.occur_in(&value.to_string()));
        if let FinishReason::Interrupted(reason) | FinishReason::Other(reason) = &mut reply.finish {
            *reason = secrets.redact(std::mem::take(reason));
        }
        let model = reply.model.map(|name| secrets.redact(name));
        Reply { refusal: secrets.redact(reply.refusal), model, ..reply }
    }

    pub(crate) fn refused_fields(&self, model: &str) -> Vec<&'static str> {
        lock(&self.0.refused).get(model).into_iter().flatten().copied().collect()
    }

    pub(crate) fn remember_refused(&self, model: &str, fields: &[&'static str]) {
        lock(&self.0.refused).entry(model.to_owned()).or_default().extend(fields);
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shared { endpoint: Endpoint { host, api, url, .. }, model, .. } = &*self.0;
        let server = url.origin().ascii_serialization();
        write!(
            f,
            "Client {{ server: {server:?}, host: {host:?}, api: {api:?}, model: {model:?}, .. }}"
        )
    }
}
