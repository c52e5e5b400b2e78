//! `History::from_messages`: going on with a conversation that another client began.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, Entry, ErrorKind, History, Host};
use serde_json::{Value, json};

use crate::deepseek_at;
use crate::server::{Response, Server};

/// Sends a parcel.
#[derive(Debug, serde::Deserialize, DeepSeekTool)]
struct Ship {
    #[deepseek(verbatim)]
    city: String,
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn user_with(part: Value) -> Value {
    json!({"role": "user", "content": [part]})
}

fn system(text: &str) -> Value {
    json!({"role": "system", "content": text})
}

fn reminder() -> Value {
    json!({"role": "latest_reminder", "content": "2026-11-09,Monday,,Web,English"})
}

fn image() -> Value {
    json!({"type": "image_url", "image_url": {"url": "https://example.com/a.png", "detail": "low"}})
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
            json!([user("Hi."), call("a", "Oslo"), system("No.")]),
            "messages[2]: the call `a` has no",
        ),
        (json!([user("Hi."), reminder(), call("a", "Oslo")]), "messages[2]: a `latest_reminder`"),
        (
            json!([{"role": "system", "content": [image()]}, call("a", "Oslo")]),
            "a chat starts with",
        ),
        (json!([user("Hi."), {"role": "assistant", "content": [image()]}]), "cannot have an image"),
        (json!([user_with(json!({"type": "file"}))]), "content[0], a file needs exactly one"),
        (
            json!([user_with(
                json!({"type": "image_url", "image_url": {"url": "", "detail": "tiny"}})
            )]),
            "unknown variant `tiny`",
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

const FLASH: &str = "deepseek-flash";
const PNG: &str = "data:image/png;base64,YWJj";

/// A conversation with every role, and with images and files wherever DeepSeek takes them.
fn with_every_kind_of_message() -> Vec<Value> {
    let text = |text: &str| json!({"type": "text", "text": text});
    let file = json!({"type": "file", "file_data": PNG, "filename": "b.png"});
    let mut shipping = call("a", "Oslo");
    shipping["content"] = json!("");
    shipping["reasoning_content"] = json!("");
    vec![
        system("Be brief."),
        json!({"role": "system", "content": [text("Our logo:"), image()]}),
        reminder(),
        json!({"role": "user", "content": [text("From"), image(), text("to Oslo"), file]}),
        shipping,
        json!({"role": "tool", "tool_call_id": "a", "content": [image(), text("The label.")]}),
        system("Answer in French."),
        reminder(),
        user_with(json!({"type": "file", "file_id": "file-api-1"})),
    ]
}

/// Imports `messages`, stores the history and opens it again.
fn reopened(messages: &[Value]) -> History {
    let imported = History::from_messages(&json!(messages)).unwrap();
    let reopened = serde_json::from_str(&serde_json::to_string(&imported).unwrap()).unwrap();
    assert_eq!(imported, reopened);
    reopened
}

/// The body of the request that goes on from `history`.
async fn request_after(history: History, host: Host, api: Api) -> Value {
    let server = Server::recording(|_| Response::error(400, "enough"));
    let client = deepseek_at(&server).host(host).api(api).model(FLASH).build().unwrap();
    client.chat::<Ship>().resume(history).step().await.unwrap_err();
    server.bodies().remove(0)
}

#[tokio::test]
async fn every_kind_of_message_is_stored_and_sent_as_it_came() {
    let messages = with_every_kind_of_message();
    let request = request_after(reopened(&messages), Host::DeepSeek, Api::Chat).await;
    assert_eq!(request["messages"], json!(messages));
}

#[test]
fn a_stored_history_with_parts_and_later_system_messages_opens_whole() {
    let stored = include_str!("../fixtures/history-v2-parts.json");
    let history: History = serde_json::from_str(stored).unwrap();

    assert_eq!(history, reopened(&with_every_kind_of_message()));
    assert_eq!(json!(history), serde_json::from_str::<Value>(stored).unwrap());
    assert_eq!(history.entries()[0], Entry::User { text: "From\nto Oslo" });
}

#[tokio::test]
async fn the_responses_api_gets_the_same_content_in_its_own_form() {
    let history = reopened(&with_every_kind_of_message());
    let request = request_after(history, Host::Compatible, Api::Responses).await;

    let image =
        json!({"type": "input_image", "image_url": "https://example.com/a.png", "detail": "low"});
    let items = request["input"].as_array().unwrap();
    assert_eq!(items[0]["content"][1], image);
    assert_eq!(items[1], system("2026-11-09,Monday,,Web,English"));
    assert_eq!(items[2]["content"][3], json!({"type": "input_image", "image_url": PNG}));
    let [.., result, later_system, _, last] = &items[..] else { panic!("too few items") };
    assert_eq!(result["output"][0], image);
    assert_eq!(*later_system, system("Answer in French."));
    assert_eq!(last["content"][0], json!({"type": "input_file", "file_id": "file-api-1"}));
}

#[tokio::test]
async fn a_file_in_openais_form_is_rewritten_only_for_deepseek() {
    let nested = json!({"type": "file", "file": {"file_id": "file-1", "filename": "a.pdf"}});
    let flat = json!({"type": "file", "file_id": "file-1"});
    for (host, expected) in [(Host::DeepSeek, &flat), (Host::Compatible, &nested)] {
        let request = request_after(reopened(&[user_with(nested.clone())]), host, Api::Chat).await;
        assert_eq!(request["messages"][0]["content"][0], *expected);
    }
}

#[tokio::test]
async fn content_that_the_model_would_not_see_is_not_sent() {
    let in_system = [json!({"role": "system", "content": [image()]}), user("Hi.")];
    let result = json!({"role": "tool", "tool_call_id": "a", "content": [image()]});
    let in_result = [user("To Oslo."), call("a", "Oslo"), result];
    let file = [user_with(json!({"type": "file", "file_id": "file-api-1"}))];
    let cases = [
        (&in_system[..], "deepseek-v4-pro", Api::Chat, FLASH),
        (&in_result[..], "deepseek-v4-pro", Api::Chat, FLASH),
        (&file[..], "deepseek-v4-pro", Api::Chat, FLASH),
        (&file[..], FLASH, Api::Responses, "Api::Chat"),
    ];
    let server = Server::script([]);
    for (messages, model, api, remedy) in cases {
        let client = deepseek_at(&server).api(api).model(model).build().unwrap();
        let error = client.chat::<Ship>().resume(reopened(messages)).step().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(remedy), "{error}");
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn dropping_turns_keeps_the_system_messages_and_the_reminder_of_the_first_turn_left() {
    let messages = with_every_kind_of_message();
    let mut history = reopened(&messages);
    history.keep_last_turns(1);
    let history = serde_json::from_value(json!(history)).unwrap();

    let request = request_after(history, Host::DeepSeek, Api::Chat).await;
    assert_eq!(request["messages"], json!([&messages[..2], &messages[6..]].concat()));
}

#[tokio::test]
async fn a_chats_own_system_message_replaces_an_imported_one_that_has_an_image() {
    let history = reopened(&[json!({"role": "system", "content": [image()]}), user("Hi.")]);
    let mock = Mock::new().reply("Hello!");
    mock.client().chat::<()>().system("Be kind.").resume(history).step().await.unwrap();

    assert_eq!(mock.requests()[0]["messages"], json!([system("Be kind."), user("Hi.")]));
}

#[tokio::test]
async fn a_history_that_awaits_the_user_is_sent_only_with_their_message() {
    let only_system = json!({"role": "system", "content": [image()]});
    for opening in [reminder(), only_system] {
        let mock = Mock::new().reply("Hello!");
        let history = reopened(std::slice::from_ref(&opening));
        let mut chat = mock.client().chat::<()>().model(FLASH).resume(history);

        assert_eq!(chat.step().await.unwrap_err().kind(), ErrorKind::Config);
        chat.say("Hi.").await.unwrap();

        assert_eq!(mock.requests()[0]["messages"], json!([opening, user("Hi.")]));
    }
}
