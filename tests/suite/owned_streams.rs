//! A stream that owns its chat, with `Chat::into_stream`.

use std::sync::{Arc, mpsc};

use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, Event, Events};
use futures_util::StreamExt;
use serde_json::json;

use crate::common::shop::{Shop, Tools, run};

/// Streams one turn of a new chat, which is sent to `give_back` afterwards.
fn owned_stream(mock: &Mock, give_back: mpsc::Sender<Chat<Tools>>) -> Events<'static, String> {
    let shop = Arc::new(Shop::new());
    let handler = move |call| {
        let shop = Arc::clone(&shop);
        async move { run(call, &shop).await }
    };
    mock.client().chat().into_stream("..", handler, move |chat| give_back.send(chat).unwrap())
}

fn describe(event: Event<String>) -> String {
    match event {
        Event::Text(text) => text,
        Event::Call { id, name, arguments, .. } => format!("call {id}: {name}{arguments}"),
        Event::CallResult { id, result: Ok(_), .. } => format!("call {id} succeeded"),
        Event::CallResult { id, result: Err(_), .. } => format!("call {id} failed"),
        Event::Done(_) => "done".to_owned(),
        other => panic!("unexpected event: {other:?}"),
    }
}

#[tokio::test]
async fn a_stream_reports_calls_and_gives_its_chat_back() {
    let call = json!({"id": "1", "function": {"name": "track", "arguments": r#"{"id":404}"#}});
    let mock = Mock::new()
        .message(json!({"content": "Looking.", "tool_calls": [call]}), "tool_calls")
        .reply("Lost.");
    let (give_back, returned) = mpsc::channel();

    let descriptions = owned_stream(&mock, give_back).map(|event| describe(event.unwrap()));
    let events: Vec<_> = tokio::spawn(descriptions.collect()).await.unwrap();

    assert_eq!(
        events,
        ["Looking.", r#"call 1: track{"id":404}"#, "call 1 failed", "Lost.", "done"]
    );
    let chats: Vec<_> = returned.try_iter().collect();
    assert_eq!(chats.len(), 1);
    assert_eq!(chats[0].history().entries().len(), 5);
}

#[tokio::test]
async fn a_stream_that_is_dropped_unread_gives_its_chat_back_unchanged() {
    let (give_back, returned) = mpsc::channel();

    drop(owned_stream(&Mock::new(), give_back));

    let chats: Vec<_> = returned.try_iter().collect();
    assert_eq!(chats.len(), 1);
    assert_eq!(chats[0].history().entries().len(), 0);
}
