//! Configuration and HTTP: the only code that touches sockets or clocks.

#[cfg(feature = "blocking")]
pub(crate) mod blocking;
mod builder;
mod gate;
pub(crate) mod transport;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use builder::ClientBuilder;
pub(crate) use gate::Gate;

use crate::Error;
use crate::attempt::excerpt;
use crate::wire::{Delta, Endpoint, Fault, Outgoing, Receiver, Reply};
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
    /// Kept only to strike it from what a server says.
    key: String,
    transport: Transport,
}

/// How one request went.
pub(crate) struct Exchange {
    pub outcome: Result<Reply, Fault>,
    pub trace_id: Option<String>,
    pub elapsed: Duration,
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
        let mut sink = |part: Part| match part {
            Part::Head(head) => {
                receiver.head = head;
                receiver.feed(&[], emit)
            }
            Part::Bytes(bytes) => receiver.feed(bytes, emit),
        };
        let carried = self.0.transport.send(outgoing, time, &mut sink).await;
        let head = receiver.head.clone();
        let outcome = carried.and_then(|()| receiver.finish(emit)).map_err(|mut fault| {
            // A very short key is a placeholder, and may be part of any word.
            if self.0.key.len() >= 8 {
                fault.words = fault.words.replace(&self.0.key, "[the key]");
            }
            fault.retry_after = head.retry_after;
            fault
        });
        Exchange {
            outcome,
            trace_id: head.trace_id.map(|id| excerpt(&id, 128)),
            elapsed: start.elapsed(),
        }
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
