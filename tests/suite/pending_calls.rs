//! A call that was accepted stays pending while the history around it changes.

use std::sync::atomic::{AtomicBool, Ordering};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, ErrorKind, History};

/// Sends a parcel.
#[derive(Debug, serde::Deserialize, DeepSeekTool)]
struct Ship {
    #[deepseek(verbatim)]
    city: String,
}

/// A chat with an open call whose city stands only in the turn before.
async fn chat_with_an_open_call() -> Chat<Ship> {
    let mock = Mock::new().reply("Noted.").call("ship", r#"{"city": "Oslo"}"#).reply("Sent.");
    let mut chat = mock.client().chat::<Ship>();
    for text in ["I live in Oslo.", "Ship it."] {
        chat.user(text).unwrap();
        chat.step().await.unwrap();
    }
    chat
}

#[tokio::test]
async fn it_outlives_the_turn_that_it_copied_from() {
    let mut chat = chat_with_an_open_call().await;
    chat.keep_last_turns(1);
    assert_eq!(chat.pending()[0].args.city, "Oslo");

    let mut shipped = Vec::new();
    let handler = |call: Ship| {
        shipped.push(call.city);
        async { Ok::<_, String>("ok") }
    };
    assert_eq!(chat.run(handler).await.unwrap(), "Sent.");
    assert_eq!(shipped, ["Oslo"]);
}

#[tokio::test]
async fn it_outlives_that_turn_in_a_stored_history_too() {
    let mut chat = chat_with_an_open_call().await;
    chat.keep_last_turns(1);
    let stored = serde_json::to_string(chat.history()).unwrap();

    let history: History = serde_json::from_str(&stored).unwrap();
    let resumed = Mock::new().client().chat::<Ship>().resume(history);
    assert_eq!(resumed.pending()[0].name, "ship");
}

#[tokio::test]
async fn it_outlives_the_result_that_it_copied_from() {
    let mock = Mock::new().call("ship", r#"{"city": "Oslo"}"#).call("ship", r#"{"city": "Rome"}"#);
    let mut chat = mock.client().chat::<Ship>();
    chat.user("To Oslo.").unwrap();
    chat.step().await.unwrap();
    let first = chat.pending().remove(0);
    chat.answer(&first.id, "They have moved to Rome.").unwrap();
    chat.step().await.unwrap();

    chat.replace_result(&first.id, "Shortened.").unwrap();
    assert_eq!(chat.pending()[0].args.city, "Rome");
}

#[tokio::test]
async fn only_a_result_that_exists_can_be_replaced() {
    let mut chat = chat_with_an_open_call().await;
    let open_id = chat.pending().remove(0).id;
    for id in [open_id.as_str(), "unknown"] {
        assert_eq!(chat.replace_result(id, "short").unwrap_err().kind(), ErrorKind::Config);
    }
    assert_eq!(chat.pending().len(), 1);
}

#[tokio::test]
async fn a_validate_function_cannot_take_back_what_it_has_passed() {
    static SOLD_OUT: AtomicBool = AtomicBool::new(false);

    /// Books a seat.
    #[derive(serde::Deserialize, DeepSeekTool)]
    #[deepseek(validate = is_available)]
    struct Book {}

    fn is_available(_: &Book) -> Result<(), &'static str> {
        if SOLD_OUT.load(Ordering::Relaxed) { Err("sold out") } else { Ok(()) }
    }

    let mut chat = Mock::new().call("book", "{}").client().chat::<Book>();
    chat.user("One seat.").unwrap();
    chat.step().await.unwrap();

    SOLD_OUT.store(true, Ordering::Relaxed);
    assert_eq!(chat.pending().len(), 1);
}
