//! Spans and events under OpenTelemetry's `gen_ai` names.
//!
//! They never hold an input, a value or a server's words, since any of those may be private.

use std::time::Duration;

use tracing::Span;
use tracing::field::{Empty, debug};

use crate::client::endpoint::Endpoint;
use crate::outcome::{ErrorKind, FinishReason, Usage, excerpt};
use crate::protocol::{Host, Reply, RequestFailure};

const TARGET: &str = "deepseek_typed";
const MAX_MODEL_LENGTH: usize = 128;

pub(crate) struct TraceSpan {
    span: Span,
}

/// Opens a span with the fields that all of ours have, followed by its own. `tracing` needs each
/// field declared up front, which is why this is a macro.
macro_rules! open_span {
    ($parent:expr, $name:literal, $model:expr, $($own_fields:tt)*) => {
        tracing::info_span!(
            target: TARGET,
            parent: $parent,
            $name,
            gen_ai.request.model = $model,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            "error.type" = Empty,
            $($own_fields)*
        )
    };
}

impl TraceSpan {
    /// The span of one extraction of the type named `output`.
    pub(crate) fn extraction(output: &str, model: &str) -> Self {
        Self { span: open_span!(Span::current(), "extract", model, output, attempts = Empty) }
    }

    /// The span of one turn of a chat.
    pub(crate) fn chat_turn(model: &str) -> Self {
        Self { span: open_span!(Span::current(), "turn", model, attempts = Empty) }
    }

    /// The span of one request, as a child of this one.
    pub(crate) fn request(&self, endpoint: &Endpoint, model: &str) -> Self {
        let is_deepseek = endpoint.dialect.host == Host::DeepSeek;
        let provider = if is_deepseek { "deepseek" } else { "openai_compatible" };
        let span = open_span!(
            &self.span,
            "request",
            model,
            otel.kind = "client",
            gen_ai.operation.name = "chat",
            gen_ai.provider.name = provider,
            server.address = endpoint.server().host_str(),
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            cached = Empty,
        );
        Self { span }
    }

    /// Records the server's reply on a request's span.
    pub(crate) fn answered(&self, reply: &Reply) {
        self.record_reply(reply);
        self.span.record("cached", false);
        self.record_usage(reply.usage);
    }

    /// Records a stored reply on a request's span.
    #[cfg(feature = "cache")]
    pub(crate) fn answered_from_cache(&self, reply: &Reply) {
        self.record_reply(reply);
        self.span.record("cached", true);
        self.record_usage(reply.usage);
    }

    /// Warns that a request is sent again after `wait`.
    pub(crate) fn resending(&self, failure: &RequestFailure, wait: Duration) {
        tracing::warn!(
            target: TARGET,
            parent: &self.span,
            { http.response.status_code = failure.status, "error.type" = ?failure.kind, ?wait },
            "sending again"
        );
    }

    pub(crate) fn failed(&self, kind: ErrorKind) {
        self.span.record("error.type", debug(kind));
    }

    /// Records the replies and the tokens so far on the span of an extraction or a turn.
    pub(crate) fn record_totals(&self, attempts: usize, usage: Usage) {
        self.span.record("attempts", attempts);
        self.record_usage(usage);
    }

    fn record_reply(&self, reply: &Reply) {
        let finish_reason = match reply.finish {
            FinishReason::Stop | FinishReason::Other(_) => "stop",
            FinishReason::ToolCalls => "tool_calls",
            FinishReason::Length => "length",
            FinishReason::ContentFilter => "content_filter",
            FinishReason::Interrupted(_) => "error",
        };
        let model = reply.model.as_ref().map(|model| excerpt(model, MAX_MODEL_LENGTH));
        self.span.record("gen_ai.response.model", model);
        self.span.record("gen_ai.response.finish_reasons", debug([finish_reason]));
    }

    fn record_usage(&self, usage: Usage) {
        self.span.record("gen_ai.usage.input_tokens", usage.input());
        self.span.record("gen_ai.usage.cache_read.input_tokens", usage.cache_hit);
        self.span.record("gen_ai.usage.output_tokens", usage.output);
    }
}
