//! A stream that owns its chat, with `Chat::into_stream`.

use std::sync::Arc;

use deepseek_typed::Event;
use deepseek_typed::testing::Mock;
use futures_util::StreamExt;
use serde_json::json;

use crate::common::shop::{Shop, Tools, run};

#[tokio::test]
async fn a_stream_reports_calls_and_gives_its_chat_back() {
    let call = json!({"id": "1", "function": {"name": "track", "arguments": r#"{"id":404}"#}});
    let mock = Mock::new()
        .message(json!({"content": "Looking.", "tool_calls": [call]}), "tool_calls")
        .reply("Lost.");
    let (shop, (back, chats)) = (Arc::new(Shop::new()), std::sync::mpsc::channel());
    let stream = || {
        let (shop, back) = (shop.clone(), back.clone());
        let handler = move |call| {
            let shop = shop.clone();
            async move { run(call, &shop).await }
        };
        mock.client()
            .chat::<Tools>()
            .into_stream("..", handler, move |chat| back.send(chat).unwrap())
    };
    let line = |event: Result<Event<String>, _>| match event.unwrap() {
        Event::Text(text) => text,
        Event::Call { id, name, arguments, .. } => format!("{id} {name}{arguments}"),
        Event::CallResult { id, result, .. } => format!("{id} {}", result.is_ok()),
        other => format!("{}", matches!(other, Event::Done(_))),
    };
    let lines: Vec<_> = tokio::spawn(stream().map(line).collect()).await.unwrap();
    assert_eq!(lines, ["Looking.", "1 track{\"id\":404}", "1 false", "Lost.", "true"]);
    drop(stream());
    assert_eq!(Vec::from_iter(chats.try_iter().map(|chat| chat.history().entries().len())), [5, 0]);
}
