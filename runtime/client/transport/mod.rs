//! Carries bytes to a server and back. Nothing here knows what they mean.

#[cfg(feature = "cache")]
pub(crate) mod cache;
pub(super) mod http;
pub(super) mod pools;
#[cfg(feature = "testing")]
pub(crate) mod script;

use std::time::Duration;

use crate::protocol::{BodyNeeded, Outgoing, RequestFailure, ResponseHead};

pub(crate) enum Transport {
    Http(http::Http),
    #[cfg(feature = "testing")]
    Script(script::Script),
}

/// Takes the head of a response once, and each piece of its body. It says how much more it wants.
pub(super) type Sink<'a> =
    &'a mut (dyn FnMut(Option<ResponseHead>, &[u8]) -> Result<BodyNeeded, RequestFailure> + Send);

type Carried = Result<(), RequestFailure>;

impl Transport {
    pub(super) async fn send(&self, what: Outgoing<'_>, time: Duration, sink: Sink<'_>) -> Carried {
        match self {
            Self::Http(http) => http.send(what, time, sink).await,
            #[cfg(feature = "testing")]
            Self::Script(script) => script.send(&what, sink),
        }
    }

    pub(crate) async fn wait(&self, duration: Duration) {
        if matches!(self, Self::Http(_)) {
            tokio::time::sleep(duration).await;
        }
    }
}
