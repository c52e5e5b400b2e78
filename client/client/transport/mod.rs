//! Carries bytes to a server and back. Nothing here knows what they mean.

mod failure;
mod http;
mod pools;
#[cfg(feature = "testing")]
mod script;
#[cfg(feature = "testing")]
mod translate;

use std::time::Duration;

pub(super) use http::Http;
pub(crate) use http::HttpRequest;
pub(super) use pools::Pools;
#[cfg(feature = "testing")]
pub(super) use script::{Script, ScriptedResponse};

use super::incoming::Incoming;
use crate::protocol::RequestFailure;

pub(super) enum Transport {
    Http(Http),
    #[cfg(feature = "testing")]
    Script(Script),
}

impl Transport {
    /// Sends `request` once, and hands the response to `incoming` for at most `time_left`.
    pub(super) async fn send(
        &self,
        request: HttpRequest<'_>,
        time_left: Duration,
        incoming: &mut Incoming<'_>,
    ) -> Result<(), RequestFailure> {
        match self {
            Self::Http(http) => http.send(request, time_left, incoming).await,
            #[cfg(feature = "testing")]
            Self::Script(script) => script.send(&request.body, incoming),
        }
    }

    /// Waits before a retry. A script does not, so that tests are quick.
    pub(super) async fn wait(&self, duration: Duration) {
        if matches!(self, Self::Http(_)) {
            tokio::time::sleep(duration).await;
        }
    }
}
