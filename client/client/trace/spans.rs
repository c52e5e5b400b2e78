//! Spans and events under OpenTelemetry's `gen_ai` names.
//!
//! They never hold an input, a value or a server's words, since any of those may be private.
//!
//! Two habits of `tracing-opentelemetry` shape this file. It exports a `u64` as a string, so every
//! number goes through [`integer`]. And it exports a field as often as it was recorded, so a field
//! that may change is kept in an [`Ending`] and recorded when the span is dropped.

use std::sync::Mutex;
use std::time::Duration;

use deepseek_typed_runtime::{excerpt, lock};
use tracing::Span;
use tracing::field::{Empty, debug};

use crate::client::endpoint::Endpoint;
use crate::outcome::{Attempt, ErrorKind, FinishReason, Usage};
use crate::protocol::{Host, Reply, RequestFailure};

const TARGET: &str = "deepseek_typed";
/// How much of a model's name, or of a response's id, is recorded.
const MAX_NAME_LENGTH: usize = 128;

pub(crate) struct TraceSpan {
    span: Span,
    work: Work,
    ending: Mutex<Ending>,
}

/// What a span, and each request in it, is for.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    Extraction,
    ChatTurn,
    /// Its replies have no tokens and no finish reason.
    Ocr,
}

impl Work {
    /// The kind of output that its requests ask the model for.
    fn output_type(self) -> Option<&'static str> {
        match self {
            Self::Extraction => Some("json"),
            Self::ChatTurn => Some("text"),
            Self::Ocr => None,
        }
    }
}

/// What a span says of how its work ended. `None` leaves a field out.
#[derive(Clone, Copy, Default)]
struct Ending {
    attempts: Option<usize>,
    /// Replies from the client's cache are not counted.
    usage: Option<Usage>,
    error: Option<ErrorKind>,
}

/// Opens a span with the fields that all of ours have, followed by its own. `tracing` needs each
/// field declared up front, which is why this is a macro.
macro_rules! open_span {
    ($parent:expr, $name:literal, $model:expr, $($own_fields:tt)*) => {
        tracing::info_span!(
            target: TARGET,
            parent: $parent,
            $name,
            gen_ai.request.model = if $model.is_empty() { None } else { Some($model) },
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.reasoning.output_tokens = Empty,
            "error.type" = Empty,
            otel.status_code = Empty,
            $($own_fields)*
        )
    };
}

impl TraceSpan {
    /// The span of one extraction of the type named `output`. For OCR, `model` is empty.
    pub(crate) fn extraction(output: &str, model: &str) -> Self {
        let work = if model.is_empty() { Work::Ocr } else { Work::Extraction };
        Self::new(open_span!(Span::current(), "extract", model, output, attempts = Empty), work)
    }

    /// The span of one turn of a chat.
    pub(crate) fn chat_turn(model: &str) -> Self {
        Self::new(open_span!(Span::current(), "turn", model, attempts = Empty), Work::ChatTurn)
    }

    /// The span of one request, as a child of this one.
    pub(crate) fn request(&self, endpoint: &Endpoint, model: &str) -> Self {
        let is_deepseek = endpoint.dialect.host == Host::DeepSeek;
        let provider = if is_deepseek { "deepseek" } else { "openai_compatible" };
        let operation = if self.work == Work::Ocr { "ocr" } else { "chat" };
        let server = endpoint.server();

        let span = open_span!(
            &self.span,
            "request",
            model,
            otel.name = format!("{operation} {model}").trim_end(),
            otel.kind = "client",
            gen_ai.operation.name = operation,
            gen_ai.provider.name = provider,
            server.address = server.host_str().map(|name| name.trim_matches(['[', ']'])),
            server.port = server.port_or_known_default().map(integer),
            "gen_ai.output.type" = self.work.output_type(),
            gen_ai.request.stream = Empty,
            gen_ai.response.id = Empty,
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            cached = Empty,
        );
        Self::new(span, self.work)
    }

    /// Records on a request's span whether it asks the model for a stream.
    pub(crate) fn sending(&self, is_streamed: bool) {
        if self.work != Work::Ocr {
            self.span.record("gen_ai.request.stream", is_streamed);
        }
    }

    /// Records the server's reply on a request's span.
    pub(crate) fn answered(&self, reply: &Reply) {
        self.span.record("cached", false);
        if self.work == Work::Ocr {
            return;
        }
        self.record_reply(reply);
        lock(&self.ending).usage = Some(reply.usage);
        if matches!(reply.finish, FinishReason::Interrupted(_)) {
            self.failed(ErrorKind::Unavailable);
        }
    }

    /// Records a stored reply on a request's span. Its tokens were counted when it was stored.
    #[cfg(feature = "cache")]
    pub(crate) fn answered_from_cache(&self, reply: &Reply) {
        self.span.record("cached", true);
        self.record_reply(reply);
    }

    /// Warns that a request is sent again after `wait`.
    pub(crate) fn resending(&self, failure: &RequestFailure, wait: Duration) {
        tracing::warn!(
            target: TARGET,
            parent: &self.span,
            {
                http.response.status_code = failure.status.map(integer),
                "error.type" = ?failure.kind,
                ?wait
            },
            "sending again"
        );
    }

    pub(crate) fn failed(&self, kind: ErrorKind) {
        lock(&self.ending).error = Some(kind);
    }

    /// Notes all the replies so far on the span of an extraction or a turn.
    pub(crate) fn record_totals(&self, attempts: &[Attempt]) {
        let paid_attempts = attempts.iter().filter(|attempt| !attempt.cached);
        let mut ending = lock(&self.ending);
        ending.attempts = Some(attempts.len());
        ending.usage = paid_attempts.map(|attempt| attempt.usage).reduce(|sum, usage| sum + usage);
    }

    fn new(span: Span, work: Work) -> Self {
        Self { span, work, ending: Mutex::default() }
    }

    fn record_reply(&self, reply: &Reply) {
        let finish_reason = match reply.finish {
            FinishReason::Stop | FinishReason::Other(_) => "stop",
            FinishReason::ToolCalls => "tool_calls",
            FinishReason::Length => "length",
            FinishReason::ContentFilter => "content_filter",
            FinishReason::Interrupted(_) => "error",
        };
        let model = reply.model.as_ref().map(|model| excerpt(model, MAX_NAME_LENGTH));
        let id = reply.id.as_ref().map(|id| excerpt(id, MAX_NAME_LENGTH));
        self.span.record("gen_ai.response.id", id);
        self.span.record("gen_ai.response.model", model);
        self.span.record("gen_ai.response.finish_reasons", debug([finish_reason]));
    }

    fn record_usage(&self, usage: Usage) {
        self.span.record("gen_ai.usage.input_tokens", integer(usage.input()));
        self.span.record("gen_ai.usage.cache_read.input_tokens", integer(usage.cache_hit));
        self.span.record("gen_ai.usage.output_tokens", integer(usage.output));
        self.span.record("gen_ai.usage.reasoning.output_tokens", integer(usage.reasoning));
    }
}

/// This also runs when the caller drops a future or a stream, so that work keeps its counts.
impl Drop for TraceSpan {
    fn drop(&mut self) {
        let ending = *lock(&self.ending);
        if let Some(attempts) = ending.attempts {
            self.span.record("attempts", integer(attempts));
        }
        if let Some(usage) = ending.usage {
            self.record_usage(usage);
        }
        if let Some(kind) = ending.error {
            self.span.record("error.type", debug(kind));
            self.span.record("otel.status_code", "error");
        }
    }
}

/// A number as the only integer type that OpenTelemetry has.
fn integer(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
