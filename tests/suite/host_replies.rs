//! Replies in the unusual forms that some hosts send, whole or streamed.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Error, Event, History, Mode, Step, Usage};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, Weather, run};
use crate::common::other_host::{client, streamed};
use crate::server::{Piece, Response, Server, bytes, delta, event};
use crate::{Count, THREE, deepseek_at};

/// Extracts a count as a tool call, in one attempt, from a reply with this `message`. The message
/// is text, so that it can repeat a key.
async fn count_from(message: &str) -> Result<u8, Error> {
    let body = format!(r#"{{"choices": [{{"message": {message}}}]}}"#);
    let server = Server::script([Response::new(200, body)]);
    let client = deepseek_at(&server).build().unwrap();
    let extractor = client.extractor::<Count>().mode(Mode::Tool).max_attempts(1);
    Ok(extractor.extract("three").await?.value.count)
}

#[tokio::test]
async fn a_call_is_read_from_each_unusual_form_of_message() {
    let messages = [
        r#"{"tool_calls": [{"id": 7, "function": {"name": "count", "arguments": {"count": 3}}}]}"#,
        r#"{"tool_calls": {"name": "count", "arguments": "{\"count\": 3}"}}"#,
        r#"{"function_call": {"name": "functions.count", "arguments": "{\"count\": 3}"}, "tool_calls": null}"#,
        r#"{"content": [{"type": "text", "text": "{\"count\":"}, {"type": "text", "text": "3}"}]}"#,
    ];
    for message in messages {
        assert_eq!(count_from(message).await.ok(), Some(3), "{message}");
    }
}

#[tokio::test]
async fn a_repeated_key_is_noticed_in_arguments_that_come_as_an_object() {
    let call = r#"{"function": {"name": "count", "arguments": {"count": 3, "count": 4}}}"#;
    assert!(count_from(&format!(r#"{{"tool_calls": [{call}]}}"#)).await.is_err());
}

#[tokio::test]
async fn a_stream_with_a_finish_reason_is_whole_and_keeps_the_counts_that_it_has() {
    let pings = "ping: 1\n\nevent: ping\ndata: ping\n\nretry: 5\ndata: {\"type\": \"ping\"}\n\n";
    let first_usage = json!({"prompt_tokens": "90", "prompt_tokens_details": 3});
    let last_usage = json!({"prompt_tokens": null, "completion_tokens": 12.0});

    let endings = [bytes(""), Piece::Break, bytes("data: {\"usage\": {\"pro"), event("[DONE]")];
    for ending in endings {
        let server = Server::script([Response::pieces(vec![
            bytes(pings),
            event(json!({"choices": [], "usage": first_usage})),
            delta(json!({"content": THREE})),
            event(json!({"choices": [{"finish_reason": "stop"}], "usage": last_usage})),
            ending,
        ])]);

        let usage = Usage { cache_miss: 90, output: 12, ..Usage::default() };
        assert_eq!(streamed(client(&server).extractor()).await, Ok((3, usage)));
    }
}

/// A delta with a fragment of a call of `weather` that repeats the call's id and name.
fn named(index: u8, id: &str, arguments: &str) -> Value {
    let function = json!({"name": "weather", "arguments": arguments});
    json!({"tool_calls": [{"index": index, "id": id, "function": function}]})
}

/// A delta with a fragment of a call whose id and name are empty.
fn unnamed(index: u8, arguments: &str) -> Value {
    let function = json!({"name": "", "arguments": arguments});
    json!({"tool_calls": [{"index": index, "id": "", "function": function}]})
}

/// What one streamed step of a chat came to.
#[derive(Debug)]
struct JoinedCalls {
    /// The argument of each call.
    cities: Vec<String>,
    requests: usize,
}

/// Streams `fragments` to a chat. A request without streaming gets one whole call for Oslo.
async fn join(fragments: Vec<Value>) -> JoinedCalls {
    let server = Server::recording(move |request| {
        if request.json()["stream"] == true {
            Response::deltas(fragments.clone(), "tool_calls")
        } else {
            Response::message(named(0, "a", OSLO), "tool_calls")
        }
    });
    let mut chat = client(&server).chat::<Weather>();
    chat.user("Weather?").unwrap();

    let last = chat.stream_step().collect::<Vec<_>>().await.pop();
    let Some(Ok(Event::Done(done))) = last else {
        panic!("the stream ended with {last:?}");
    };
    let Step::Calls(calls) = done.value else {
        panic!("the step gave no calls");
    };
    let cities = calls.into_iter().map(|call| call.args.city).collect();
    JoinedCalls { cities, requests: server.requests().len() }
}

/// Fails with each case that does not give calls for `cities` in this many requests.
async fn assert_joined(
    cases: impl IntoIterator<Item = (&str, Vec<Value>)>,
    cities: &[&str],
    requests: usize,
) {
    let mut failures = Vec::new();
    for (name, fragments) in cases {
        let joined = join(fragments).await;
        if joined.cities != cities || joined.requests != requests {
            failures.push(format!("{name}: {joined:?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// The two halves of `OSLO`.
const OSLO_START: &str = r#"{"city": "Os"#;
const OSLO_END: &str = r#"lo"}"#;
const BERN: &str = r#"{"city": "Bern"}"#;

#[tokio::test]
async fn the_fragments_of_one_call_are_joined_whatever_their_labels() {
    let cases = [
        ("a new index", vec![named(0, "a", OSLO_START), unnamed(1, OSLO_END)]),
        ("a new id", vec![named(0, "a", OSLO_START), named(0, "b", OSLO_END)]),
        (
            "a new index each time",
            vec![named(0, "a", ""), named(1, "a", OSLO_START), named(2, "a", OSLO_END)],
        ),
        ("the whole after its start", vec![named(0, "a", OSLO_START), unnamed(0, OSLO)]),
        ("the whole twice", vec![named(0, "a", OSLO), named(0, "a", OSLO)]),
    ];
    assert_joined(cases, &["Oslo"], 1).await;
}

#[tokio::test]
async fn two_whole_calls_stay_apart_if_they_share_an_index_or_an_id() {
    let cases = [
        ("the same index", vec![named(0, "a", OSLO), named(0, "b", BERN)]),
        ("the same id", vec![named(0, "a", OSLO), named(1, "a", BERN)]),
    ];
    assert_joined(cases, &["Oslo", "Bern"], 1).await;
}

#[tokio::test]
async fn fragments_with_two_readings_are_asked_for_again_without_streaming() {
    let cases = [
        (
            "a fragment that may have been sent twice",
            vec![
                named(0, "a", "{\"city\": \""),
                unnamed(0, "Os"),
                unnamed(0, "Os"),
                unnamed(0, OSLO_END),
            ],
        ),
        (
            "a whole call that may be a part of another",
            vec![named(0, "a", "{\"not\": "), named(1, "b", BERN), named(2, "c", "}")],
        ),
        (
            "an end that fits either of two calls",
            vec![named(0, "a", OSLO_START), named(1, "b", "{\"city\": \"Be"), unnamed(2, OSLO_END)],
        ),
    ];
    assert_joined(cases, &["Oslo"], 2).await;
}

/// A body for either API whose message has an unknown field of `depth` nested lists.
fn with_nested_field(depth: usize) -> String {
    let nested = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let content = r#"[{"type": "text", "text": "Hi."}]"#;
    let message = format!(r#"{{"type": "message", "content": {content}, "novel": {nested}}}"#);
    format!(r#"{{"choices": [{{"message": {message}}}], "output": [{message}]}}"#)
}

#[tokio::test]
async fn a_deeply_nested_unknown_field_leaves_the_history_loadable() {
    // serde_json reads 128 levels. So it takes the first depth alone, but not inside a history.
    for depth in [126, 900] {
        for api in [Api::Chat, Api::Responses] {
            let server = Server::script([Response::new(200, with_nested_field(depth))]);
            let client = Client::builder().base_url(&server.url).api(api).build().unwrap();
            let mut chat = client.chat::<Tools>();

            assert_eq!(chat.send("Hi.", run).await.unwrap(), "Hi.");

            let stored = serde_json::to_string(chat.history()).unwrap();
            assert_eq!(&serde_json::from_str::<History>(&stored).unwrap(), chat.history());
        }
    }
}

#[tokio::test]
async fn a_chunk_with_zero_usage_does_not_erase_the_count() {
    let zeros = json!({"prompt_tokens": 0, "prompt_cache_hit_tokens": 0, "completion_tokens": 0});
    let mut response = Response::deltas([json!({"content": THREE})], "stop");
    let before_done = response.pieces.len() - 1;
    response.pieces.insert(before_done, event(json!({"choices": [], "usage": zeros})));
    let server = Server::script([response]);

    let counted = Usage { cache_hit: 4, cache_miss: 6, output: 5, reasoning: 0 };
    assert_eq!(streamed(client(&server).extractor()).await, Ok((3, counted)));
}

#[tokio::test]
async fn reasoning_that_is_counted_only_in_the_total_is_billed() {
    let choice = json!({"message": {"content": THREE}, "finish_reason": "stop"});
    let counts = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115});
    let body = json!({"choices": [choice], "usage": counts});
    let server = Server::script([Response::new(200, body)]);

    let done = client(&server).extractor::<Count>().extract("three").await.unwrap();

    assert_eq!(done.usage, Usage { cache_hit: 0, cache_miss: 10, output: 105, reasoning: 100 });
}

#[tokio::test]
async fn an_old_model_name_that_still_answers_is_used() {
    let choice = json!({"message": {"content": THREE}, "finish_reason": "stop"});
    let body = json!({"model": "deepseek-flash", "choices": [choice]});
    let server = Server::script([Response::new(200, body)]);
    let client = deepseek_at(&server).model("deepseek-chat").build().unwrap();

    assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
    assert_eq!(server.bodies()[0]["model"], "deepseek-chat");
}
