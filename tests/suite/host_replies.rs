//! Replies in the unusual forms that some hosts send, whole or streamed.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Event, History, Mode, Step, Usage};
use futures_util::StreamExt;
use serde_json::json;

use crate::chats::{OSLO, Tools, Weather, run};
use crate::common::other_host::{client, streamed};
use crate::server::{Piece, Response, Server, delta, event};
use crate::{Count, THREE, deepseek_at};

#[tokio::test]
async fn odd_call_envelopes_are_read_without_losing_a_conflict() {
    let extract = async |message: &str| {
        let server = Server::script([Response::new(
            200,
            format!(r#"{{"choices": [{{"message": {message}}}]}}"#),
        )]);
        let extractor = deepseek_at(&server)
            .build()
            .unwrap()
            .extractor::<Count>()
            .mode(Mode::Tool)
            .max_attempts(1);
        extractor.extract("three").await.map(|done| done.value.count).ok()
    };
    for message in [
        r#"{"tool_calls": [{"id": 7, "function": {"name": "count", "arguments": {"count": 3}}}]}"#,
        r#"{"tool_calls": {"name": "count", "arguments": "{\"count\": 3}"}}"#,
        r#"{"function_call": {"name": "functions.count", "arguments": "{\"count\": 3}"}, "tool_calls": null}"#,
        r#"{"content": [{"type": "text", "text": "{\"count\":"}, {"type": "text", "text": "3}"}]}"#,
    ] {
        assert_eq!(extract(message).await, Some(3), "{message}");
    }
    assert_eq!(extract(r#"{"tool_calls": [{"function": {"name": "count", "arguments": {"count": 3, "count": 4}}}]}"#).await, None);
}

#[tokio::test]
async fn a_stream_with_a_finish_reason_is_whole_and_keeps_the_counts_that_it_has() {
    let raw = |text: &str| Piece::Bytes(text.into());
    for end in [raw(""), Piece::Break, raw("data: {\"usage\": {\"pro"), event("[DONE]")] {
        let server = Server::script([Response::pieces(vec![
            raw("ping: 1\n\nevent: ping\ndata: ping\n\nretry: 5\ndata: {\"type\": \"ping\"}\n\n"),
            event(
                json!({"choices": [], "usage": {"prompt_tokens": "90", "prompt_tokens_details": 3}}),
            ),
            delta(json!({"content": THREE})),
            event(
                json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": null, "completion_tokens": 12.0}}),
            ),
            end,
        ])]);
        let usage = Usage { cache_miss: 90, output: 12, ..Usage::default() };
        assert_eq!(streamed(client(&server).extractor()).await, Ok((3, usage)));
    }
}

#[tokio::test]
async fn pieces_of_calls_are_joined_rightly_or_asked_for_whole() {
    const BERN: &str = r#"{"city": "Bern"}"#;
    let (start, end) = OSLO.split_at(12);
    /// The index, the id, the name and the arguments.
    type Fragment = (u8, &'static str, &'static str, &'static str);
    let cases: [(&[Fragment], &[&str], usize); 10] = [
        (&[(0, "a", "weather", start), (1, "", "", end)], &["Oslo"], 1),
        (&[(0, "a", "weather", start), (0, "b", "weather", end)], &["Oslo"], 1),
        (
            &[(0, "a", "weather", ""), (1, "a", "weather", start), (2, "a", "weather", end)],
            &["Oslo"],
            1,
        ),
        (&[(0, "a", "weather", start), (0, "", "", OSLO)], &["Oslo"], 1),
        (&[(0, "a", "weather", OSLO), (0, "a", "weather", OSLO)], &["Oslo"], 1),
        (&[(0, "a", "weather", OSLO), (0, "b", "weather", BERN)], &["Oslo", "Bern"], 1),
        (&[(0, "a", "weather", OSLO), (1, "a", "weather", BERN)], &["Oslo", "Bern"], 1),
        (
            &[
                (0, "a", "weather", "{\"city\": \""),
                (0, "", "", "Os"),
                (0, "", "", "Os"),
                (0, "", "", end),
            ],
            &["Oslo"],
            2,
        ),
        (
            &[
                (0, "a", "weather", "{\"not\": "),
                (1, "b", "weather", BERN),
                (2, "c", "weather", "}"),
            ],
            &["Oslo"],
            2,
        ),
        (
            &[(0, "a", "weather", start), (1, "b", "weather", "{\"city\": \"Be"), (2, "", "", end)],
            &["Oslo"],
            2,
        ),
    ];
    for (pieces, cities, requests) in cases {
        let own = pieces.to_vec();
        let server = Server::recording(move |request| {
            let call = |&(index, id, name, arguments): &Fragment| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
            match request.json()["stream"] == true {
                true => Response::deltas(own.iter().map(call), "tool_calls"),
                false => Response::message(call(&(0, "a", "weather", OSLO)), "tool_calls"),
            }
        });
        let mut chat = client(&server).chat::<Weather>();
        chat.user("Weather?").unwrap();
        let last = chat.stream_step().collect::<Vec<_>>().await.pop();
        let Some(Ok(Event::Done(done))) = last else { panic!("{pieces:?}: {last:?}") };
        let Step::Calls(calls) = done.value else { panic!("{pieces:?}") };
        let called: Vec<_> = calls.iter().map(|call| call.args.city.as_str()).collect();
        assert_eq!((&called[..], server.requests().len()), (cities, requests), "{pieces:?}");
    }
}

#[tokio::test]
async fn a_deeply_nested_unknown_field_leaves_the_history_loadable() {
    for (depth, api) in
        [(126, Api::Chat), (900, Api::Chat), (126, Api::Responses), (900, Api::Responses)]
    {
        let deep = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let message = format!(
            r#"{{"type": "message", "content": [{{"type": "text", "text": "Hi."}}], "novel": {deep}}}"#
        );
        let body = format!(r#"{{"choices": [{{"message": {message}}}], "output": [{message}]}}"#);
        let server = Server::script([Response::new(200, body)]);
        let mut chat =
            Client::builder().base_url(&server.url).api(api).build().unwrap().chat::<Tools>();
        assert_eq!(chat.send("Hi.", run).await.unwrap(), "Hi.");
        let stored = serde_json::to_string(chat.history()).unwrap();
        assert_eq!(&serde_json::from_str::<History>(&stored).unwrap(), chat.history());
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
