//! What a chat's history keeps of a reply whose stream is dropped.

use std::sync::mpsc;
use std::time::Duration;

use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, Entry, Event, Events, History, Prices};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::chats::{OSLO, Tools, run};
use crate::common::shop::reloaded;
use crate::server::{Piece, Response, Server, delta};
use crate::{Count, deepseek_at};

// Never edit the fixture: every later release must open it.
/// A turn that has had a `StepLimit`, and then a stream that was dropped.
const STOPPED: &str = include_str!("../fixtures/history-v2-stopped.json");

const OPTIONS: &str = "Option 1: A. Option 2: B.";

fn text(piece: &str) -> Value {
    json!({"content": piece})
}

/// A reply that sends these deltas, and never ends.
fn stalling(deltas: impl IntoIterator<Item = Value>) -> Response {
    Response::pieces(deltas.into_iter().map(delta).chain([Piece::Hang]).collect())
}

fn chat_with(server: &Server) -> Chat<Tools> {
    deepseek_at(server).build().unwrap().chat()
}

/// Reads as far as the text `last`, and drops the stream.
async fn stop_after<A>(mut events: Events<'_, A>, last: &str) {
    loop {
        let event = timeout(Duration::from_secs(20), events.recv()).await.unwrap();
        if matches!(event.unwrap().unwrap(), Event::Text(text) if text == last) {
            return;
        }
    }
}

/// What the model has said, as the transcript shows it.
fn said(chat: &Chat<Tools>) -> Vec<&str> {
    let text_of = |entry| if let Entry::Assistant { text } = entry { Some(text) } else { None };
    chat.history().entries().into_iter().filter_map(text_of).collect()
}

#[tokio::test]
async fn the_next_message_follows_the_text_that_was_read_and_no_more() {
    let prices = Prices { cache_hit: 1.0, cache_miss: 1.0, output: 1.0 };
    for has_budget in [false, true] {
        let pieces = [text("Option 1: A. "), text("Option 2: B."), text(" Option 3")];
        let server = Server::script([stalling(pieces), Response::content("B it is.")]);
        let settings = deepseek_at(&server);
        let settings = if has_budget { settings.budget(100.0, prices) } else { settings };
        let chat = settings.build().unwrap().chat::<Tools>();
        let (store, stored) = mpsc::channel();

        let save = |chat| store.send(reloaded(&chat)).unwrap();
        stop_after(chat.into_stream("What can I do?", run, save), "Option 2: B.").await;
        let mut chat = chat_with(&server).resume(stored.try_recv().unwrap());
        chat.send("Take option 2.", run).await.unwrap();

        let expected = json!([
            {"role": "user", "content": "What can I do?"},
            {"role": "assistant", "content": OPTIONS, "reasoning_content": ""},
            {"role": "user", "content": "Take option 2."},
        ]);
        assert_eq!(server.bodies()[1]["messages"], expected);
        assert_eq!(said(&chat), [OPTIONS, "B it is."]);
    }
}

#[tokio::test]
async fn to_go_on_with_the_turn_replaces_the_text_once_a_reply_comes() {
    let script =
        [stalling([text(OPTIONS)]), Response::error(402, ""), Response::content("A or B.")];
    let server = Server::script(script);
    let mut chat = chat_with(&server);
    stop_after(chat.stream("What can I do?", run), OPTIONS).await;

    chat.run(run).await.unwrap_err();
    assert_eq!(said(&chat), [OPTIONS]);

    assert_eq!(chat.run(run).await.unwrap(), "A or B.");
    assert_eq!(said(&chat), ["A or B."]);
    assert_eq!(server.bodies()[2]["messages"], server.bodies()[0]["messages"]);
}

#[tokio::test]
async fn no_unfinished_call_is_kept() {
    let function = json!({"name": "weather", "arguments": OSLO});
    let call = json!({"tool_calls": [{"index": 0, "id": "1", "function": function}]});
    let markup = "<｜DSML｜invoke name=\"weather\">";
    let server = Server::script([stalling([text("Looking."), call, text(markup)])]);
    let mut chat = chat_with(&server);

    stop_after(chat.stream("Weather?", run), markup).await;

    let expected = [Entry::User { text: "Weather?" }, Entry::Assistant { text: "Looking." }];
    assert_eq!(chat.history().entries(), expected);
    assert!(chat.pending().is_empty());
}

#[tokio::test]
async fn no_half_of_a_typed_answer_is_kept() {
    let server = Server::script([stalling([text("Counting. "), text("{\"cou")])]);
    let mut chat = chat_with(&server);

    stop_after(chat.stream_ask::<Count>("How many?", run), "{\"cou").await;

    assert_eq!(said(&chat), ["Counting. "]);
}

#[tokio::test]
async fn a_typed_turn_keeps_its_words_and_goes_on_with_the_same_request() {
    for is_after_text in [false, true] {
        let greeting = is_after_text.then(|| Response::content("Hello."));
        let turn = [stalling([text(OPTIONS)]), Response::content(r#"{"value": 2}"#)];
        let server = Server::script(greeting.into_iter().chain(turn));
        let mut chat = chat_with(&server);
        if is_after_text {
            chat.send("Hi.", run).await.unwrap();
        }

        stop_after(chat.stream_ask::<u8>("Which one?", run), OPTIONS).await;
        assert_eq!(said(&chat).last(), Some(&OPTIONS));
        assert_eq!(chat.run_as::<u8>(run).await.unwrap(), 2);

        let [.., stopped, repeated] = &server.bodies()[..] else {
            panic!("two requests were sent")
        };
        assert_eq!(stopped["messages"], repeated["messages"]);
        assert_eq!(stopped["tools"], repeated["tools"]);
    }
}

#[tokio::test]
async fn text_that_was_discarded_is_not_kept() {
    let leaked = Response::deltas([text("weather{\"city\": \"Oslo\"}")], "stop");
    let server = Server::script([leaked, stalling([text(OPTIONS)])]);
    let mut chat = chat_with(&server);

    stop_after(chat.stream("What can I do?", run), OPTIONS).await;

    assert_eq!(said(&chat), [OPTIONS]);
}

#[tokio::test]
async fn a_reply_that_had_ended_is_kept_once() {
    let call = json!({"id": "1", "function": {"name": "weather", "arguments": OSLO}});
    let reply = json!({"content": "Looking.", "tool_calls": [call]});
    let script = [Response::message(reply, "tool_calls"), stalling([])];
    let server = Server::script(script);
    let mut chat = chat_with(&server);

    stop_after(chat.stream("Weather?", run), "Looking.").await;

    assert_eq!(said(&chat), ["Looking."]);
}

#[tokio::test]
async fn the_stored_form_opens_whole() {
    let history: History = serde_json::from_str(STOPPED).unwrap();
    assert_eq!(json!(history), serde_json::from_str::<Value>(STOPPED).unwrap());

    let mut chat = Mock::new().reply("A or B.").client().chat().max_steps(1).resume(history);
    assert_eq!(said(&chat), [OPTIONS]);
    chat.step().await.unwrap();

    let mut history: History = serde_json::from_str(STOPPED).unwrap();
    history.keep_last_turns(0);
    assert_eq!(history, History::default());
}

#[test]
fn a_stored_form_that_contradicts_its_messages_is_refused() {
    let mut open_call: Value = serde_json::from_str(STOPPED).unwrap();
    let mut too_many = open_call.clone();
    open_call["messages"].as_array_mut().unwrap().pop();
    too_many["replies_at_step_limit"] = json!(2);

    for (stored, field) in [(open_call, "unfinished_reply"), (too_many, "replies_at_step_limit")] {
        let error = serde_json::from_value::<History>(stored).unwrap_err();
        assert!(error.to_string().contains(field), "{error}");
    }
}
