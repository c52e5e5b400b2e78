//! Spans and events, under OpenTelemetry's `gen_ai` names. They never hold a text, a value or a
//! server's words, any of which may be private. Without the feature `tracing` they are nothing.
#![cfg_attr(not(feature = "tracing"), allow(unused))]

use std::time::Duration;

#[cfg(feature = "tracing")]
use tracing::field::{Empty, debug};

use crate::outcome::excerpt;
use crate::protocol::{Endpoint, Reply, RequestFailure};
use crate::{ErrorKind, FinishReason, Host, Usage};

pub(crate) struct TraceSpan(#[cfg(feature = "tracing")] tracing::Span);

macro_rules! span {
    ($parent:expr, $name:literal, $model:expr, $($fields:tt)*) => {
        TraceSpan(#[cfg(feature = "tracing")] tracing::info_span!(
            target: "deepseek_typed",
            parent: $parent,
            $name,
            gen_ai.request.model = $model,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            "error.type" = Empty,
            $($fields)*
        ))
    };
}

macro_rules! record {
    ($span:expr, $field:literal, $value:expr) => {
        #[cfg(feature = "tracing")]
        $span.0.record($field, $value);
    };
}

impl TraceSpan {
    pub(crate) fn extraction(output: &str, model: &str) -> Self {
        span!(tracing::Span::current(), "extract", model, output, attempts = Empty)
    }

    pub(crate) fn turn(model: &str) -> Self {
        span!(tracing::Span::current(), "turn", model, attempts = Empty)
    }

    pub(crate) fn request(&self, Endpoint { host, url, .. }: &Endpoint, model: &str) -> Self {
        let provider = if *host == Host::DeepSeek { "deepseek" } else { "openai_compatible" };
        span! { &self.0, "request", model,
            otel.kind = "client",
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = provider,
            server.address = url.host_str(),
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            cached = Empty,
        }
    }

    pub(crate) fn answered(&self, reply: &Reply, cached: bool) {
        let finish = match reply.finish {
            FinishReason::Stop | FinishReason::Other(_) => "stop",
            FinishReason::ToolCalls => "tool_calls",
            FinishReason::Length => "length",
            FinishReason::ContentFilter => "content_filter",
            FinishReason::Interrupted(_) => "error",
        };
        record!(self, "gen_ai.response.model", reply.model.as_ref().map(|it| excerpt(it, 128)));
        record!(self, "gen_ai.response.finish_reasons", debug([finish]));
        record!(self, "cached", cached);
        self.used(reply.usage);
    }

    pub(crate) fn resent(
        &self,
        RequestFailure { status, kind, .. }: &RequestFailure,
        wait: Duration,
    ) {
        #[cfg(feature = "tracing")]
        tracing::warn!(target: "deepseek_typed", parent: &self.0, { http.response.status_code = status, "error.type" = ?kind, ?wait }, "sending again");
    }

    pub(crate) fn failed(&self, kind: ErrorKind) {
        record!(self, "error.type", debug(kind));
    }

    pub(crate) fn ended(&self, attempts: usize, usage: Usage) {
        record!(self, "attempts", attempts);
        self.used(usage);
    }

    fn used(&self, Usage { cache_hit, cache_miss, output, .. }: Usage) {
        record!(self, "gen_ai.usage.input_tokens", cache_hit.saturating_add(cache_miss));
        record!(self, "gen_ai.usage.cache_read.input_tokens", cache_hit);
        record!(self, "gen_ai.usage.output_tokens", output);
    }
}
