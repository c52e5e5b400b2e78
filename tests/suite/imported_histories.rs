//! `History::from_messages`: going on with a conversation that another client began.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Entry, ErrorKind, History};
use serde_json::{Value, json};

/// Sends a parcel.
#[derive(Debug, serde::Deserialize, DeepSeekTool)]
struct Ship {
    #[deepseek(verbatim)]
    city: String,
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn call(id: &str, city: &str) -> Value {
    let function = json!({"name": "ship", "arguments": json!({"city": city}).to_string()});
    let call = json!({"id": id, "type": "function", "function": function});
    json!({"role": "assistant", "content": null, "tool_calls": [call]})
}

fn result(id: &str) -> Value {
    json!({"role": "tool", "tool_call_id": id, "content": "Shipped."})
}

#[tokio::test]
async fn an_imported_conversation_is_sent_on() {
    let parts = json!([{"type": "text", "text": "Ship it"}, {"type": "text", "text": "to Oslo."}]);
    let messages = json!([
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "name": "ada", "content": parts},
        call("a", "Oslo"),
        result("a"),
        {"role": "assistant", "content": "Done.", "refusal": null, "tool_calls": null, "annotations": []},
    ]);
    let mock = Mock::new().reply("You are welcome.");
    let mut chat = mock.client().chat::<Ship>().resume(History::from_messages(&messages).unwrap());
    chat.send("Thanks.", |_| async { Ok::<_, String>(()) }).await.unwrap();

    let sent = &mock.requests()[0]["messages"];
    assert_eq!(sent[0]["content"], "Be brief.\n\nBe kind.");
    assert_eq!(sent[1]["content"], "Ship it\nto Oslo.");
    assert_eq!(sent[2]["tool_calls"], messages[3]["tool_calls"]);
    assert_eq!(sent[3], result("a"));
    assert_eq!(sent[4]["content"], "Done.");
}

#[test]
fn an_id_that_a_later_reply_uses_again_is_renamed_with_its_result() {
    let messages =
        json!([user("Go."), call("0", "Oslo"), result("0"), call("0", "Rome"), result("0")]);
    let history = History::from_messages(&messages).unwrap();

    let [_, _, _, Entry::Call { id, .. }, Entry::CallResult { id: answered, .. }] =
        history.entries()[..]
    else {
        panic!("expected two calls with their results");
    };
    assert_ne!(id, "0");
    assert_eq!(id, answered);
}

#[test]
fn a_message_that_could_not_be_sent_is_named() {
    let audio = json!({"role": "user", "content": [{"type": "input_audio"}]});
    let cases = [
        (json!([user("Hi."), result("a")]), "messages[1]: no open call"),
        (
            json!([user("Hi."), call("a", "Oslo"), user("Well?")]),
            "messages[2]: the call `a` has no",
        ),
        (json!([user("Hi."), call("a", "Oslo"), result("a"), result("a")]), "messages[3]: no open"),
        (json!([call("a", "Oslo")]), "messages[0]: a chat starts with"),
        (
            json!([user("Hi."), {"role": "system", "content": "No."}]),
            "messages[1]: a system message",
        ),
        (json!([{"role": "narrator", "content": ""}]), "messages[0]: unknown variant `narrator`"),
        (json!([audio]), "messages[0]: `content` must be"),
        (json!([7]), "messages[0]"),
        (json!({"messages": []}), "takes an array"),
    ];
    for (messages, expected) in cases {
        let error = History::from_messages(&messages).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(expected), "{messages}: {error}");
    }
}

#[test]
fn an_imported_open_call_is_pending_only_if_it_is_valid() {
    let pending_after = |city| {
        let history = History::from_messages(&json!([user("To Oslo."), call("a", city)])).unwrap();
        Mock::new().client().chat::<Ship>().resume(history).pending()
    };
    assert_eq!(pending_after("Oslo")[0].args.city, "Oslo");
    assert!(pending_after("Rome").is_empty());
}

#[test]
fn a_stored_import_remembers_that_its_calls_were_never_validated() {
    let stored = include_str!("../fixtures/history-v2-imported.json");
    let imported = History::from_messages(&json!([user("To Oslo."), call("a", "Rome")])).unwrap();
    assert_eq!(
        serde_json::to_value(&imported).unwrap(),
        serde_json::from_str::<Value>(stored).unwrap()
    );

    let history: History = serde_json::from_str(stored).unwrap();
    assert!(Mock::new().client().chat::<Ship>().resume(history).pending().is_empty());
}

#[test]
fn an_empty_field_does_not_hide_a_refusal_or_the_reasoning() {
    let history = History::from_messages(&json!([
        user("One."),
        {"role": "assistant", "content": "", "refusal": "No.", "reasoning_content": "", "reasoning": "Hm."},
        user("Two."),
        {"role": "assistant", "content": [{"type": "refusal", "refusal": "Still no."}]},
    ]))
    .unwrap();

    let stored = serde_json::to_string(&history).unwrap();
    for words in ["\"No.\"", "\"Hm.\"", "\"Still no.\""] {
        assert!(stored.contains(words), "{words} is not in {stored}");
    }
}
