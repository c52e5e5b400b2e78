//! Carries bytes to a server and back. Nothing here knows what they mean.

#[cfg(feature = "cache")]
pub(crate) mod cache;
pub(super) mod http;
pub(super) mod pools;
#[cfg(feature = "testing")]
pub(crate) mod script;

use std::time::Duration;

use crate::wire::{Fault, Head, Outgoing, Wanted};

pub(crate) enum Transport {
    Http(http::Http),
    #[cfg(feature = "testing")]
    Script(script::Script),
}

/// A part of a response, in the order of arrival.
pub(super) enum Part<'a> {
    Head(Head),
    Bytes(&'a [u8]),
}

/// Takes each part, and says how much more it wants.
pub(super) type Sink<'a> = &'a mut (dyn FnMut(Part) -> Result<Wanted, Fault> + Send);

impl Transport {
    pub(super) async fn send(
        &self,
        outgoing: Outgoing<'_>,
        time: Duration,
        sink: Sink<'_>,
    ) -> Result<(), Fault> {
        match self {
            Self::Http(http) => http.send(outgoing, time, sink).await,
            #[cfg(feature = "testing")]
            Self::Script(script) => script.send(&outgoing, sink),
        }
    }

    pub(crate) async fn wait(&self, duration: Duration) {
        if matches!(self, Self::Http(_)) {
            tokio::time::sleep(duration).await;
        }
    }
}
