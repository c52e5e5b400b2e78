//! The spans as OpenTelemetry receives them, through `tracing-opentelemetry`.

use std::collections::HashSet;

use deepseek_typed::prelude::*;
use deepseek_typed::{ClientBuilder, Host};
use opentelemetry::trace::{SpanKind, Status, TracerProvider};
use opentelemetry::{KeyValue, Value};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider, SpanData};
use serde_json::json;
use tracing::subscriber::NoSubscriber;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use crate::server::{Response, Server};

const VALID: &str = r#"{"value": 3}"#;
const INVALID: &str = r#"{"value": "many"}"#;

/// The spans that `work` ends, in that order. It fails if one of them has an attribute twice.
async fn spans_of(work: impl Future) -> Vec<SpanData> {
    let exporter = InMemorySpanExporter::default();
    let provider = SdkTracerProvider::builder().with_simple_exporter(exporter.clone()).build();
    let subscriber = tracing_subscriber::registry()
        .with(Targets::new().with_target("deepseek_typed", tracing::Level::TRACE))
        .with(tracing_opentelemetry::layer().with_tracer(provider.tracer("test")));

    // With only one subscriber alive, `tracing` asks whichever thread reaches a span first whether
    // it is wanted, and that may be another test's. With two, it asks both of them.
    let _second_subscriber = tracing::Dispatch::new(NoSubscriber::default());
    let _guard = tracing::subscriber::set_default(subscriber);
    work.await;

    let spans = exporter.get_finished_spans().unwrap();
    for span in &spans {
        let keys: HashSet<_> = span.attributes.iter().map(|pair| &pair.key).collect();
        assert_eq!(keys.len(), span.attributes.len(), "an attribute is repeated: {span:#?}");
    }
    spans
}

fn client_of(server: &Server) -> ClientBuilder {
    Client::builder().base_url(&server.url).host(Host::DeepSeek).api_key("sk-0123456789")
}

/// A reply with 10 input tokens, 4 of them cached, and 5 output tokens, 2 of them reasoning.
fn reply(content: &str, finish_reason: &str) -> Response {
    let usage = json!({
        "prompt_tokens": 10,
        "prompt_cache_hit_tokens": 4,
        "completion_tokens": 5,
        "completion_tokens_details": {"reasoning_tokens": 2},
    });
    let choice = json!({"message": {"content": content}, "finish_reason": finish_reason});
    Response::new(200, json!({"choices": [choice], "usage": usage}))
}

fn attribute(attributes: &[KeyValue], name: &str) -> Option<Value> {
    let pair = attributes.iter().find(|pair| pair.key.as_str() == name)?;
    Some(pair.value.clone())
}

/// Each of the four token counts that the span has.
fn usage(span: &SpanData) -> Vec<Value> {
    let names =
        ["input_tokens", "cache_read.input_tokens", "output_tokens", "reasoning.output_tokens"];
    let count = |name| attribute(&span.attributes, &format!("gen_ai.usage.{name}"));
    names.into_iter().filter_map(count).collect()
}

/// What [`usage`] gives for so many of [`reply`].
fn usage_of(replies: i64) -> Vec<Value> {
    [10, 4, 5, 2].map(|count| Value::I64(count * replies)).to_vec()
}

fn failures(spans: &[SpanData]) -> Vec<bool> {
    spans.iter().map(|span| matches!(span.status, Status::Error { .. })).collect()
}

#[tokio::test]
async fn counts_are_integers_and_the_parent_has_their_sum() {
    let server = Server::script([reply(INVALID, "stop"), reply(VALID, "stop")]);
    let extractor = client_of(&server).build().unwrap().extractor::<u8>();
    let spans = spans_of(extractor.extract("three")).await;

    let counts: Vec<_> = spans.iter().map(usage).collect();
    assert_eq!(counts, [usage_of(1), usage_of(1), usage_of(2)]);
    assert_eq!(attribute(&spans[2].attributes, "attempts"), Some(Value::I64(2)));
    assert_eq!(failures(&spans), [false, false, false]);
}

#[tokio::test]
async fn a_request_is_named_after_its_model_and_has_the_servers_port() {
    let server = Server::script([reply(VALID, "stop")]);
    let extractor = client_of(&server).build().unwrap().extractor::<u8>().model("deepseek-flash");
    let spans = spans_of(extractor.extract("three")).await;

    let [request, parent] = &spans[..] else { panic!("{spans:#?}") };
    assert_eq!(request.name, "chat deepseek-flash");
    assert_eq!(request.span_kind, SpanKind::Client);
    assert_eq!(request.parent_span_id, parent.span_context.span_id());
    assert_eq!(parent.name, "extract");

    let port = server.url.rsplit(':').next().unwrap().parse().unwrap();
    assert_eq!(attribute(&request.attributes, "server.port"), Some(Value::I64(port)));
    assert_eq!(attribute(&request.attributes, "server.address"), Some("127.0.0.1".into()));
}

#[tokio::test]
async fn a_request_that_is_retried_fails_only_its_own_span() {
    let server = Server::script([
        Response::error(503, "busy").header("retry-after", "0"),
        reply("", "insufficient_system_resource"),
        reply(VALID, "stop"),
    ]);
    let extractor = client_of(&server).build().unwrap().extractor::<u8>();
    let spans = spans_of(extractor.extract("three")).await;

    assert_eq!(failures(&spans), [true, true, false, false]);
    assert_eq!(usage(&spans[3]), usage_of(2));
    let retry = &spans[3].events.events[0];
    assert_eq!(attribute(&retry.attributes, "http.response.status_code"), Some(Value::I64(503)));
}

#[tokio::test]
async fn an_extraction_that_fails_has_the_error_status_and_its_usage() {
    let server = Server::script([reply(INVALID, "stop")]);
    let extractor = client_of(&server).build().unwrap().extractor::<u8>().max_attempts(1);
    let spans = spans_of(extractor.extract("three")).await;

    assert_eq!(failures(&spans), [false, true]);
    assert_eq!(attribute(&spans[1].attributes, "error.type"), Some("Invalid".into()));
    assert_eq!(usage(&spans[1]), usage_of(1));
}

#[tokio::test]
async fn a_turn_of_several_steps_has_each_count_once() {
    let server = Server::script([reply("", "stop"), reply("Hello.", "stop")]);
    let mut chat = client_of(&server).build().unwrap().chat::<()>();
    let spans = spans_of(chat.say("Hello.")).await;

    assert_eq!(spans[2].name, "turn");
    assert_eq!(usage(&spans[2]), usage_of(2));
}

#[tokio::test]
async fn replies_from_the_cache_are_not_usage() {
    let folder = std::env::temp_dir().join(format!("traces-{}", fastrand::u64(..)));
    let server = Server::script([reply(VALID, "stop"), reply(r#"{"value": 4}"#, "stop")]);
    let extractor = client_of(&server).cache(&folder).build().unwrap().extractor::<u8>();
    extractor.extract("three").await.unwrap();

    let all_cached = spans_of(extractor.extract("three")).await;
    let is_even = |value: &u8| if value.is_multiple_of(2) { Ok(()) } else { Err("it is odd") };
    let half_cached = spans_of(extractor.check(is_even).extract("three")).await;
    std::fs::remove_dir_all(folder).unwrap();

    assert_eq!(attribute(&all_cached[0].attributes, "cached"), Some(Value::Bool(true)));
    assert_eq!(all_cached.iter().map(|span| usage(span).len()).collect::<Vec<_>>(), [0, 0]);
    let counts: Vec<_> = half_cached.iter().map(usage).collect();
    assert_eq!(counts, [vec![], usage_of(1), usage_of(1)]);
}

#[tokio::test]
async fn ocr_is_no_chat_and_has_no_tokens() {
    let page = json!({"index": 0, "text": "Lease", "finish_reason": "stop"});
    let server = Server::script([Response::new(200, json!({"pages": [page]}))]);
    let client = client_of(&server).build().unwrap();
    let spans = spans_of(client.ocr("lease.pdf", "%PDF")).await;

    assert_eq!(spans[0].name, "ocr");
    assert_eq!(attribute(&spans[0].attributes, "gen_ai.request.model"), None);
    assert!(usage(&spans[0]).is_empty());
}
