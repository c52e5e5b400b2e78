//! Streamed extraction and chat.

use std::time::Duration;

use deepseek_typed::{Error, ErrorKind, Event, Mode};
use futures_util::{Stream, StreamExt};
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, run};
use crate::server::{Piece, Response, Server, delta, event};
use crate::{Count, Order, THREE, deepseek_at};

/// One chunk for each character.
fn spelled(content: &str) -> Response {
    Response::deltas(content.chars().map(|letter| json!({"content": letter})), "stop")
}

fn spelled_call(name: &str, arguments: &str) -> Response {
    let opening = json!({"tool_calls": [{"index": 0, "id": "1", "function": {"name": name, "arguments": ""}}]});
    let pieces = arguments
        .chars()
        .map(|letter| json!({"tool_calls": [{"index": 0, "function": {"arguments": letter}}]}));
    Response::deltas([opening].into_iter().chain(pieces), "tool_calls")
}

async fn all<T, I>(events: impl Stream<Item = Result<Event<T, I>, Error>>) -> Vec<Event<T, I>> {
    events.map(Result::unwrap).collect().await
}

fn snapshots<T, I>(events: &[Event<T, I>]) -> Vec<Value> {
    events
        .iter()
        .filter_map(
            |event| if let Event::Snapshot(so_far) = event { Some(so_far.json()) } else { None },
        )
        .collect()
}

#[tokio::test]
async fn a_snapshot_shows_half_a_text_but_never_half_of_anything_else() {
    let reply = r#"{"customer": "A\\\"\u00e9\ud83e\udd80b", "quantity": 120, "total": -1.5e2, "paid": true, "status": "cancelled", "note": null, "tags": ["xy"], "address": {"city": "Oslo", "zip": "1"}}"#;
    let mut whole: Value = serde_json::from_str(reply).unwrap();
    // With serde_json's `arbitrary_precision`, numbers are compared by their spelling.
    whole["total"] = json!(-150.0);
    for (mode, response) in [
        (Mode::Json, spelled(&format!("<think>{{\"paid\": 0}}</think>```json\n{reply}\n```"))),
        (Mode::Tool, spelled_call("save_order", reply)),
    ] {
        let server = Server::script([response]);
        let events = all(deepseek_at(&server)
            .build()
            .unwrap()
            .extractor::<Order>()
            .mode(mode)
            .stream("An order."))
        .await;
        let snapshots = snapshots(&events);
        for key in ["quantity", "total", "paid", "status"] {
            assert!(
                snapshots
                    .iter()
                    .all(|so_far| so_far.get(key).is_none_or(|value| *value == whole[key])),
                "{key}"
            );
        }
        assert!(snapshots.windows(2).all(|pair| pair[0] != pair[1]), "none is sent twice");
        let mut customers: Vec<_> =
            snapshots.iter().filter_map(|so_far| so_far["customer"].as_str()).collect();
        customers.dedup();
        assert_eq!(customers, ["", "A", "A\\", "A\\\"", "A\\\"é", "A\\\"é🦀", "A\\\"é🦀b"]);
        assert!(snapshots.iter().any(|so_far| so_far["address"] == json!({"city": "Os"})));
        assert_eq!(snapshots.last(), Some(&whole));
        assert!(
            matches!(events.last(), Some(Event::Done(done)) if done.value.quantity == 120 && done.usage.output == 5)
        );
    }
}

#[tokio::test]
async fn an_invalid_or_broken_reply_is_discarded_and_asked_again() {
    #[derive(serde::Deserialize)]
    struct Partial {
        count: Option<u32>,
    }
    let broken = Response::pieces(vec![delta(json!({"reasoning_content": "Hm."})), Piece::Break])
        .header("retry-after", "0");
    let server = Server::script([
        Response::error(503, "busy").header("retry-after", "0"),
        broken,
        spelled(r#"{"count": 100}"#),
        spelled(THREE),
    ]);
    let events =
        all(deepseek_at(&server).build().unwrap().extractor::<Count>().stream("three")).await;
    let mut story: Vec<_> = events
        .iter()
        .filter_map(|event| match event {
            Event::Reasoning(text) => Some(text.clone()),
            Event::Snapshot(so_far) => {
                so_far.parse::<Partial>().unwrap().count.map(|count| count.to_string())
            }
            Event::Discarded(why) => Some(why[..5].to_owned()),
            Event::Done(done) => {
                Some(format!("done {} in {}", done.value.count, done.attempts.len()))
            }
            _ => None,
        })
        .collect();
    story.dedup();
    assert_eq!(story, ["Hm.", "the c", "100", "count", "3", "done 3 in 2"]);
}

#[tokio::test]
async fn an_item_arrives_before_the_reply_ends() {
    let server = Server::script([Response::pieces(vec![
        delta(json!({"content": r#"{"items": [{"count": "1"}, {"count": 2"#})),
        Piece::Hang,
    ])]);
    let events =
        deepseek_at(&server).build().unwrap().extractor::<Vec<Count>>().stream_items("one, two");
    let events = all(events.take(3)).await;
    assert!(matches!(
        events[..],
        [Event::Text(_), Event::Item(Count { count: 1 }), Event::Snapshot(_)]
    ));
    assert_eq!(snapshots(&events), [json!([{"count": 1}, {}])]);
}

#[tokio::test]
async fn the_items_since_the_last_discard_are_the_final_list() {
    for replies in [
        &[r#"{"items": [1, 2,3]}"#][..],
        &["[1, +2, '3']"],
        &["[1, 300, 4]", "[1, 2, 3]"],
        &["Maybe [9, 9]? </think> [1, 2, 3]"],
        &[r#"{"items": "[1, 2, 3]"}"#],
    ] {
        let server = Server::script(replies.iter().map(|reply| spelled(reply)));
        let mut items = Vec::new();
        for event in
            all(deepseek_at(&server).build().unwrap().extractor::<Vec<u8>>().stream_items("1 to 3"))
                .await
        {
            match event {
                Event::Item(item) => items.push(item),
                Event::Discarded(_) => items.clear(),
                _ => {}
            }
            assert!(!items.contains(&4), "an item after an invalid one is held back");
        }
        assert_eq!(items, [1, 2, 3], "{replies:?}");
    }
}

#[tokio::test]
async fn any_framing_and_any_split_of_the_bytes_gives_the_same_value() {
    let body = ": keep-alive\n\nevent: message\ndata:{\"choices\": [{\"delta\":\ndata: {\"content\": \"{\\\"value\\\": \\\"北é\\\"}\"}}]}\n\n: ping\n\n\
        data: {\"choices\": [{\"delta\": {}, \"finish_reason\": \"stop\"}], \"usage\": null}\n\n\
        data: {\"choices\": [], \"usage\": {\"prompt_tokens\": 7}}\n\ndata: [DONE]";
    for line_end in ["\n", "\r\n", "\r"] {
        let body = body.replace('\n', line_end);
        let server = Server::script((1..20).map(|len| {
            Response::pieces(
                body.as_bytes().chunks(len).map(|chunk| Piece::Bytes(chunk.to_vec())).collect(),
            )
        }));
        let extractor = deepseek_at(&server).build().unwrap().extractor::<String>();
        for _ in 1..20 {
            let events = all(extractor.stream("text")).await;
            assert!(
                matches!(events.last(), Some(Event::Done(done)) if done.value == "北é" && done.usage.cache_miss == 7)
            );
        }
    }
}

#[tokio::test]
async fn a_stream_that_fails_never_gives_a_value() {
    let finish = || event(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}));
    let megabyte = || delta(json!({"reasoning_content": "x".repeat(1 << 20)}));
    for (rest, kind) in [
        (vec![], ErrorKind::Transport),
        (vec![event("[DONE]")], ErrorKind::Transport),
        (vec![Piece::Break], ErrorKind::Transport),
        (
            vec![event(json!({"error": {"message": "busy"}})), finish(), event("[DONE]")],
            ErrorKind::Unavailable,
        ),
        (vec![Piece::Hang], ErrorKind::Timeout),
        (vec![Piece::Bytes(vec![b'x'; 17 << 20]), Piece::Hang], ErrorKind::TooLarge),
        ((0..17).map(|_| megabyte()).collect(), ErrorKind::TooLarge),
    ] {
        let server =
            Server::script([Response::pieces(rest).after(delta(json!({"content": THREE})))]);
        let patience = Duration::from_millis(if kind == ErrorKind::Timeout { 50 } else { 60_000 });
        let client = deepseek_at(&server).max_retries(0).stall_timeout(patience).build().unwrap();
        let last = client.extractor::<Count>().stream("three").collect::<Vec<_>>().await.pop();
        assert_eq!(last.unwrap().unwrap_err().kind(), kind);
    }
}

#[tokio::test]
async fn a_chat_streams_through_its_calls_whose_fragments_join_by_index() {
    let fragment = |index, id, name, arguments| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let calls = [
        fragment(0, "a", "weather", &OSLO[..4]),
        fragment(1, "b", "clock", "{"),
        fragment(0, "", "", &OSLO[4..]),
        fragment(1, "", "", "}"),
    ];
    let server = Server::script([
        Response::deltas(calls, "tool_calls"),
        spelled("Cold."),
        spelled_call("count", THREE),
    ]);
    let mut chat = deepseek_at(&server).build().unwrap().chat::<Tools>();

    let events = all(chat.stream("Weather?", run)).await;
    let text: String = events
        .iter()
        .filter_map(|event| if let Event::Text(text) = event { Some(&**text) } else { None })
        .collect();
    assert!(
        text == "Cold."
            && matches!(events.last(), Some(Event::Done(done)) if done.value == text && done.usage.output == 10)
    );
    assert_eq!(server.bodies()[1]["messages"][2]["content"], r#"{"city":"Oslo"}"#);

    let events = all(chat.stream_ask::<Count>("How many?", run)).await;
    assert_eq!(snapshots(&events), [json!({}), json!({"count": 3})]);
    assert_eq!(chat.usage().output, 15);
}
