//! Streamed extraction and chat.

use std::time::Duration;

use deepseek_typed::{Error, ErrorKind, Event, Extracted, Mode};
use futures_util::{Stream, StreamExt};
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, run};
use crate::server::{Piece, Response, Server, delta, event};
use crate::{Count, Order, THREE, deepseek_at};

/// A streamed reply that has one chunk for each character of `content`.
fn char_by_char(content: &str) -> Response {
    Response::deltas(content.chars().map(|ch| json!({"content": ch})), "stop")
}

/// A streamed call that has one chunk for each character of its arguments.
fn call_char_by_char(name: &str, arguments: &str) -> Response {
    let opening = json!({"index": 0, "id": "1", "function": {"name": name, "arguments": ""}});
    let mut deltas = vec![json!({"tool_calls": [opening]})];
    for ch in arguments.chars() {
        deltas.push(json!({"tool_calls": [{"index": 0, "function": {"arguments": ch}}]}));
    }
    Response::deltas(deltas, "tool_calls")
}

/// Every event of a stream that must not fail.
async fn collect<T, I>(events: impl Stream<Item = Result<Event<T, I>, Error>>) -> Vec<Event<T, I>> {
    events.map(Result::unwrap).collect().await
}

/// The JSON of each snapshot among `events`.
fn snapshots<T, I>(events: &[Event<T, I>]) -> Vec<Value> {
    let mut snapshots = Vec::new();
    for event in events {
        if let Event::Snapshot(so_far) = event {
            snapshots.push(so_far.json());
        }
    }
    snapshots
}

/// The result in the last event, which must be `Done`.
fn result<T, I>(events: &[Event<T, I>]) -> &Extracted<T> {
    let Some(Event::Done(done)) = events.last() else {
        panic!("the last event is not `Done`");
    };
    done
}

#[tokio::test]
async fn a_snapshot_shows_half_a_text_but_never_half_of_anything_else() {
    let reply = r#"{"customer": "A\\\"\u00e9\ud83e\udd80b", "quantity": 120, "total": -1.5e2,
        "paid": true, "status": "cancelled", "note": null, "tags": ["xy"],
        "address": {"city": "Oslo", "zip": "1"}}"#;
    let mut whole: Value = serde_json::from_str(reply).unwrap();
    // With serde_json's `arbitrary_precision`, numbers are compared by their spelling.
    whole["total"] = json!(-150.0);

    let after_reasoning = format!("<think>{{\"paid\": 0}}</think>```json\n{reply}\n```");
    let cases = [
        (Mode::Json, char_by_char(&after_reasoning)),
        (Mode::Tool, call_char_by_char("save_order", reply)),
    ];
    for (mode, response) in cases {
        let server = Server::script([response]);
        let client = deepseek_at(&server).build().unwrap();

        let events = collect(client.extractor::<Order>().mode(mode).stream("An order.")).await;

        let snapshots = snapshots(&events);
        for so_far in &snapshots {
            for key in ["quantity", "total", "paid", "status"] {
                assert!(so_far.get(key).is_none_or(|value| *value == whole[key]), "{so_far}");
            }
        }
        assert!(snapshots.windows(2).all(|pair| pair[0] != pair[1]), "one is sent twice");

        let mut customers: Vec<_> =
            snapshots.iter().filter_map(|so_far| so_far["customer"].as_str()).collect();
        customers.dedup();
        assert_eq!(customers, ["", "A", "A\\", "A\\\"", "A\\\"é", "A\\\"é🦀", "A\\\"é🦀b"]);
        assert!(snapshots.iter().any(|so_far| so_far["address"] == json!({"city": "Os"})));
        assert_eq!(snapshots.last(), Some(&whole));

        assert_eq!(result(&events).value.quantity, 120);
        assert_eq!(result(&events).usage.output, 5);
    }
}

#[tokio::test]
async fn an_invalid_or_broken_reply_is_discarded_and_asked_again() {
    #[derive(serde::Deserialize)]
    struct CountSoFar {
        count: Option<u32>,
    }
    let broken = Response::pieces(vec![delta(json!({"reasoning_content": "Hm."})), Piece::Break]);
    let server = Server::script([
        // Nothing of this response reaches the user, so nothing of it is discarded.
        Response::error(503, "busy").header("retry-after", "0"),
        broken.header("retry-after", "0"),
        char_by_char(r#"{"count": 100}"#),
        char_by_char(THREE),
    ]);
    let client = deepseek_at(&server).build().unwrap();

    let events = collect(client.extractor::<Count>().stream("three")).await;

    let mut story = Vec::new();
    for event in events {
        match event {
            Event::Reasoning(text) => story.push(format!("reasoning {text}")),
            Event::Snapshot(so_far) => {
                if let Some(count) = so_far.parse::<CountSoFar>().unwrap().count {
                    story.push(format!("snapshot {count}"));
                }
            }
            Event::Discarded(reason) => story.push(format!("discarded: {}..", &reason[..5])),
            Event::Done(done) => {
                story.push(format!(
                    "done {} in {} attempts",
                    done.value.count,
                    done.attempts.len()
                ));
            }
            _ => {}
        }
    }
    let expected = [
        "reasoning Hm.",
        "discarded: the c..",
        "snapshot 100",
        "discarded: count..",
        "snapshot 3",
        "done 3 in 2 attempts",
    ];
    assert_eq!(story, expected);
}

#[tokio::test]
async fn an_item_arrives_before_the_reply_ends() {
    let server = Server::script([Response::pieces(vec![
        delta(json!({"content": r#"{"items": [{"count": "1"}, {"count": 2"#})),
        Piece::Hang,
    ])]);
    let extractor = deepseek_at(&server).build().unwrap().extractor::<Vec<Count>>();

    let events = collect(extractor.stream_items("one, two").take(3)).await;

    assert!(matches!(
        events[..],
        [Event::Text(_), Event::Item(Count { count: 1 }), Event::Snapshot(_)]
    ));
    assert_eq!(snapshots(&events), [json!([{"count": 1}, {}])]);
}

#[tokio::test]
async fn the_items_since_the_last_discard_are_the_final_list() {
    let cases: [(&str, &[&str]); 5] = [
        ("valid JSON", &[r#"{"items": [1, 2,3]}"#]),
        ("items that need a repair", &["[1, +2, '3']"]),
        ("an invalid item", &["[1, 300, 3]", "[1, 2, 3]"]),
        ("a draft before the answer", &["Maybe [9, 9]? </think> [1, 2, 3]"]),
        ("a list in a string", &[r#"{"items": "[1, 2, 3]"}"#]),
    ];
    for (name, replies) in cases {
        let server = Server::script(replies.iter().map(|reply| char_by_char(reply)));
        let extractor = deepseek_at(&server).build().unwrap().extractor::<Vec<u8>>();

        let mut items = Vec::new();
        for event in collect(extractor.stream_items("1 to 3")).await {
            match event {
                Event::Item(item) => items.push(item),
                Event::Discarded(_) => items.clear(),
                _ => {}
            }
            assert!(items != [1, 3], "an item after an invalid one was not held back");
        }
        assert_eq!(items, [1, 2, 3], "{name}");
    }
}

/// Server-sent events with comments, an event name, data on two lines, and no final line end.
const UNUSUAL_FRAMING: &str = r#": keep-alive

event: message
data:{"choices": [{"delta":
data: {"content": "{\"value\": \"北é\"}"}}]}

: ping

data: {"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": null}

data: {"choices": [], "usage": {"prompt_tokens": 7}}

data: [DONE]"#;

/// A response that sends `body` in HTTP chunks of `len` bytes.
fn in_chunks(body: &str, len: usize) -> Response {
    let chunks = body.as_bytes().chunks(len);
    Response::pieces(chunks.map(|chunk| Piece::Bytes(chunk.to_vec())).collect())
}

#[tokio::test]
async fn any_framing_and_any_split_of_the_bytes_gives_the_same_value() {
    let chunk_lens = 1..20;
    for line_end in ["\n", "\r\n", "\r"] {
        let body = UNUSUAL_FRAMING.replace('\n', line_end);
        let server = Server::script(chunk_lens.clone().map(|len| in_chunks(&body, len)));
        let extractor = deepseek_at(&server).build().unwrap().extractor::<String>();

        for len in chunk_lens.clone() {
            let events = collect(extractor.stream("text")).await;
            assert_eq!(result(&events).value, "北é", "{line_end:?} in chunks of {len}");
            assert_eq!(result(&events).usage.cache_miss, 7, "{line_end:?} in chunks of {len}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_fails_after_a_valid_answer_never_gives_a_value() {
    let error = event(json!({"error": {"message": "busy"}}));
    let finish = event(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}));
    let one_mib = || delta(json!({"reasoning_content": "x".repeat(1 << 20)}));
    let cases = [
        ("no finish reason", vec![], ErrorKind::Transport),
        ("done with no finish reason", vec![event("[DONE]")], ErrorKind::Transport),
        ("a broken connection", vec![Piece::Break], ErrorKind::Transport),
        ("an error event", vec![error, finish, event("[DONE]")], ErrorKind::Unavailable),
        ("a stall", vec![Piece::Hang], ErrorKind::Timeout),
        ("a huge line", vec![Piece::Bytes(vec![b'x'; 17 << 20]), Piece::Hang], ErrorKind::TooLarge),
        ("a huge reply", (0..17).map(|_| one_mib()).collect(), ErrorKind::TooLarge),
    ];
    for (name, ending, kind) in cases {
        let valid_answer = delta(json!({"content": THREE}));
        let server = Server::script([Response::pieces(ending).after(valid_answer)]);
        let stall_timeout = match kind {
            ErrorKind::Timeout => Duration::from_millis(50),
            _ => Duration::from_secs(60),
        };
        let client =
            deepseek_at(&server).max_retries(0).stall_timeout(stall_timeout).build().unwrap();

        let mut events: Vec<_> = client.extractor::<Count>().stream("three").collect().await;

        assert_eq!(events.pop().unwrap().unwrap_err().kind(), kind, "{name}");
    }
}

/// A delta with one fragment of the call at `index`.
fn call_fragment(index: usize, id: &str, name: &str, arguments: &str) -> Value {
    let function = json!({"name": name, "arguments": arguments});
    json!({"tool_calls": [{"index": index, "id": id, "function": function}]})
}

#[tokio::test]
async fn a_chat_streams_through_its_calls_whose_fragments_join_by_index() {
    let interleaved_calls = [
        call_fragment(0, "a", "weather", &OSLO[..4]),
        call_fragment(1, "b", "clock", "{"),
        call_fragment(0, "", "", &OSLO[4..]),
        call_fragment(1, "", "", "}"),
    ];
    let server = Server::script([
        Response::deltas(interleaved_calls, "tool_calls"),
        char_by_char("Cold."),
        call_char_by_char("count", THREE),
    ]);
    let mut chat = deepseek_at(&server).build().unwrap().chat::<Tools>();

    let events = collect(chat.stream("Weather?", run)).await;
    let mut text = String::new();
    for event in &events {
        if let Event::Text(piece) = event {
            text.push_str(piece);
        }
    }
    assert_eq!(text, "Cold.");
    assert_eq!(result(&events).value, "Cold.");
    assert_eq!(result(&events).usage.output, 10);
    assert_eq!(server.bodies()[1]["messages"][2]["content"], r#"{"city":"Oslo"}"#);

    let events = collect(chat.stream_ask::<Count>("How many?", run)).await;
    assert_eq!(snapshots(&events), [json!({}), json!({"count": 3})]);
    assert_eq!(chat.usage().output, 15);
}
