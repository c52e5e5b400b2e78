//! The stand-in for `spans.rs` when the feature `tracing` is off.

use std::time::Duration;

use crate::client::endpoint::Endpoint;
use crate::outcome::{Attempt, ErrorKind};
use crate::protocol::{Reply, RequestFailure};

pub(crate) struct TraceSpan;

impl TraceSpan {
    pub(crate) fn extraction(_output: &str, _model: &str) -> Self {
        Self
    }

    pub(crate) fn chat_turn(_model: &str) -> Self {
        Self
    }

    pub(crate) fn request(&self, _endpoint: &Endpoint, _model: &str) -> Self {
        Self
    }

    pub(crate) fn sending(&self, _is_streamed: bool) {}

    pub(crate) fn answered(&self, _reply: &Reply) {}

    #[cfg(feature = "cache")]
    pub(crate) fn answered_from_cache(&self, _reply: &Reply) {}

    pub(crate) fn resending(&self, _failure: &RequestFailure, _wait: Duration) {}

    pub(crate) fn failed(&self, _kind: ErrorKind) {}

    pub(crate) fn record_totals(&self, _attempts: &[Attempt]) {}
}
