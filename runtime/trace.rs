//! Spans and events, under OpenTelemetry's `gen_ai` names. They never hold a text, a value or a
//! server's words, any of which may be private. Without the feature `tracing` they are nothing.

#[cfg(feature = "tracing")]
pub(crate) use on::Span;

#[cfg(not(feature = "tracing"))]
pub(crate) use off::Span;

#[cfg(feature = "tracing")]
mod on {
    use std::time::Duration;

    use tracing::field::{Empty, debug};

    use crate::wire::{Endpoint, Fault, Reply};
    use crate::{ErrorKind, Host, Usage};

    pub(crate) struct Span(tracing::Span);

    macro_rules! span {
        ($parent:expr, $name:literal, $($fields:tt)*) => {
            Span(tracing::info_span!(
                target: "deepseek_typed",
                parent: $parent,
                $name,
                gen_ai.usage.input_tokens = Empty,
                gen_ai.usage.cache_read.input_tokens = Empty,
                gen_ai.usage.output_tokens = Empty,
                "error.type" = Empty,
                $($fields)*
            ))
        };
    }

    impl Span {
        pub(crate) fn extraction(output: &str, model: &str) -> Self {
            span!(
                tracing::Span::current(),
                "extract",
                output,
                gen_ai.request.model = model,
                attempts = Empty
            )
        }

        pub(crate) fn turn(model: &str) -> Self {
            span!(tracing::Span::current(), "turn", gen_ai.request.model = model, attempts = Empty)
        }

        pub(crate) fn request(&self, endpoint: &Endpoint, model: &str) -> Self {
            span!(
                &self.0,
                "request",
                otel.kind = "client",
                gen_ai.operation.name = "chat",
                gen_ai.provider.name =
                    if endpoint.host == Host::DeepSeek { "deepseek" } else { "openai_compatible" },
                gen_ai.request.model = model,
                server.address = endpoint.url.host_str(),
                gen_ai.response.model = Empty,
                gen_ai.response.finish_reasons = Empty,
                cached = Empty,
            )
        }

        pub(crate) fn answered(&self, reply: &Reply, cached: bool) {
            self.0.record(
                "gen_ai.response.model",
                reply.model.as_deref().map(|name| crate::attempt::excerpt(name, 128)),
            );
            self.0.record("gen_ai.response.finish_reasons", debug([reply.finish.name()]));
            self.0.record("cached", cached);
            self.used(reply.usage);
        }

        pub(crate) fn resent(&self, fault: &Fault, wait: Duration) {
            let (status, kind) = (fault.status, debug(fault.kind));
            tracing::warn!(target: "deepseek_typed", parent: &self.0, { http.response.status_code = status, "error.type" = kind, ?wait }, "sending again");
        }

        pub(crate) fn failed(&self, kind: ErrorKind) {
            self.0.record("error.type", debug(kind));
        }

        pub(crate) fn ended(&self, attempts: usize, usage: Usage) {
            self.0.record("attempts", attempts);
            self.used(usage);
        }

        fn used(&self, usage: Usage) {
            self.0.record(
                "gen_ai.usage.input_tokens",
                usage.cache_hit.saturating_add(usage.cache_miss),
            );
            self.0.record("gen_ai.usage.cache_read.input_tokens", usage.cache_hit);
            self.0.record("gen_ai.usage.output_tokens", usage.output);
        }
    }
}

#[cfg(not(feature = "tracing"))]
mod off {
    use std::time::Duration;

    use crate::wire::{Endpoint, Fault, Reply};
    use crate::{ErrorKind, Usage};

    pub(crate) struct Span;

    impl Span {
        pub(crate) fn extraction(_: &str, _: &str) -> Self {
            Self
        }

        pub(crate) fn turn(_: &str) -> Self {
            Self
        }

        pub(crate) fn request(&self, _: &Endpoint, _: &str) -> Self {
            Self
        }

        pub(crate) fn answered(&self, _: &Reply, _: bool) {}
        pub(crate) fn resent(&self, _: &Fault, _: Duration) {}
        pub(crate) fn failed(&self, _: ErrorKind) {}
        pub(crate) fn ended(&self, _: usize, _: Usage) {}
    }
}
