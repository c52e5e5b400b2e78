//! Replies that repeat the request's `response_format`, as deepseek-flash does in JSON mode.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, Event, Repair, Session, parse, parse_exact};
use futures_util::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::fault_cases::{Entity, FindPart, Part, parsed_against, with_part};

const ECHO: &str = r#"{"type": "json_object"}"#;

/// `¤` is the echo, `µ` is its one member, and `§` is a part.
fn filled(template: &str) -> String {
    with_part(template).replace('¤', ECHO).replace('µ', r#""type": "json_object""#)
}

fn read(root: &str, template: &str, input: &str) -> Option<Value> {
    parsed_against(root, &filled(template), Some(input)).ok()
}

#[test]
fn the_echo_is_no_part_of_the_answer() {
    let part = json!({"name": "bolt", "count": 4});
    let company = json!({"type": "company", "name": "Acme"});
    for (root, reply, value) in [
        ("Part", "¤§", &part),
        ("Part", "§\n¤", &part),
        ("Part", "¤, §", &part),
        ("Part", "[¤, §]", &part),
        ("Part", "¤ Here it is:\n```json\n§\n```", &part),
        ("Part", "```json\n¤\n```\n```json\n§\n```", &part),
        ("Part", r#"{"content": §, µ}"#, &part),
        ("Part", r#"{µ, "content": "{\"name\": \"bolt\", \"count\": 4}"}"#, &part),
        ("Part", r#"{µ, "data": §}"#, &part),
        ("Part", r#"{"result": {"name": "bolt", µ, "count": 4}}"#, &part),
        ("Vec<Part>", "¤\n[§]", &json!([part])),
        ("Vec<Part>", "[¤, §]", &json!([part])),
        ("Vec<Part>", r#"{µ, "items": [§]}"#, &json!([part])),
        ("Vec<Part>", r#"{µ, "content": {"items": [§]}}"#, &json!([part])),
        ("Option<Part>", "¤\n{\"value\": null}", &json!(null)),
        ("u32", r#"{µ, "value": 4}"#, &json!(4)),
        ("Level", "¤\nhigh", &json!("high")),
        ("Note", r#"{"text": "json_object"}"#, &json!({"text": "json_object"})),
        ("Entity", "¤\n{\"type\": \"company\", \"name\": \"Acme\"}", &company),
        ("Entity", r#"{µ, "type": "company", "name": "Acme"}"#, &company),
        ("Entity", r#"{µ, "content": {"type": "company", "name": "Acme"}}"#, &company),
        (
            "Vec<Entity>",
            r#"{µ, "items": [{"type": "company", "name": "Acme"}]}"#,
            &json!([company]),
        ),
    ] {
        assert_eq!(read(root, reply, "Acme makes bolts.").as_ref(), Some(value), "{reply}");
    }
    assert!(parse_exact::<Part>(&filled("¤§")).is_err());
}

#[test]
fn an_echo_alone_is_a_blank_reply() {
    for root in ["Filter", "Entity", "Option<Part>", "Vec<Filter>", "Vec<Entity>", "String"] {
        for reply in ["¤", "¤\n¤", "```json\n¤\n```", r#"{µ, "content": null}"#] {
            for input in [None, Some("Acme makes bolts.")] {
                let error = parsed_against(root, &filled(reply), input).unwrap_err();
                assert_eq!(error.problems()[0].message, "the reply is empty", "{root}: {reply}");
            }
        }
    }
}

#[test]
fn an_echo_never_becomes_a_value() {
    for (root, reply) in [
        ("Entity", r#"{µ, "name": "Acme"}"#),
        ("Entity", r#"{"result": ¤}"#),
        ("Filter", r#"{"result": ¤}"#),
        ("Filter", r#"{µ, "content": {}}"#),
        ("Vec<Filter>", "[¤]"),
        ("Vec<Filter>", r#"{"items": [¤]}"#),
        ("Vec<Entity>", r#"{"items": [¤]}"#),
    ] {
        assert_eq!(read(root, reply, "Acme makes bolts."), None, "{root}: {reply}");
    }
}

#[test]
fn a_real_type_of_that_name_is_kept() {
    let input = "The format of `reply` is json_object.";
    let format = json!({"type": "json_object", "name": "reply"});
    assert_eq!(read("Entity", r#"{µ, "name": "reply"}"#, input), Some(format.clone()));
    assert_eq!(read("Entity", "¤\n{µ, \"name\": \"reply\"}", input), Some(format));
    assert_eq!(
        read("Vec<Entity>", "[¤]", input),
        Some(json!([{"type": "json_object", "name": null}]))
    );

    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(tag = "type", rename_all = "snake_case")]
    enum Format {
        Text,
        JsonObject,
    }
    assert_eq!(parse::<Format>(ECHO).unwrap(), Format::JsonObject);
    assert_eq!(
        parse::<Format>(&filled(r#"{µ, "value": {"type": "text"}}"#)).unwrap(),
        Format::Text
    );
}

#[test]
fn a_tool_may_be_called_with_that_type() {
    /// Sets the format.
    #[derive(Deserialize, DeepSeekTool)]
    struct SetFormat {
        r#type: String,
    }
    assert_eq!(SetFormat::parse_call("set_format", ECHO).unwrap().r#type, "json_object");
}

#[tokio::test]
async fn after_a_blank_reply_or_an_echo_only_that_extraction_leaves_json_mode() {
    for (first, is_spoilt) in [("", true), (" \n", true), (ECHO, true), ("{}", false)] {
        let part = with_part("§");
        let mock = Mock::new().reply(first).reply("{}").reply(&part).reply(&part);
        let extractor = mock.client().extractor::<Part>();
        extractor.extract("Four bolts.").await.unwrap();
        extractor.extract("Four bolts.").await.unwrap();

        let has_format = |request: &Value| request.get("response_format").is_some();
        let formats: Vec<bool> = mock.requests().iter().map(has_format).collect();
        assert_eq!(formats, [true, !is_spoilt, !is_spoilt, true], "{first:?}");
    }
}

#[test]
fn a_session_leaves_json_mode_in_both_apis() {
    for api in [Api::Chat, Api::Responses] {
        let mut session = Session::<Entity>::builder().api(api).start("Acme makes bolts.").unwrap();
        let asks_for_format = |body: &str| body.contains(r#"{"type":"json_object"}"#);

        assert!(asks_for_format(session.request().unwrap().body()));
        assert!(session.receive_text(ECHO).unwrap().is_none());
        assert!(!asks_for_format(session.request().unwrap().body()));

        let done = session.receive_text(&filled("¤\n{\"type\": \"company\"}")).unwrap().unwrap();
        assert_eq!(done.attempts[1].repairs, [Repair::FormatEcho]);
    }
}

#[tokio::test]
async fn a_patch_may_have_the_echo() {
    let mut rows = vec![json!({"name": "bolt", "count": 4}); 30];
    rows[3]["count"] = json!("many");
    for patch in [
        "¤\n{\"items[3].count\": 7}",
        r#"{µ, "items[3].count": 7}"#,
        r#"{µ, "content": {"items[3].count": 7}}"#,
    ] {
        let mock = Mock::new().reply(json!({"items": rows})).reply(filled(patch));
        let done = mock.client().extractor::<Vec<Part>>().extract("Bolts.").await.expect(patch);
        assert_eq!((done.value.len(), &json!(done.value[3])["count"]), (30, &json!(7)));
    }
}

#[tokio::test]
async fn a_chats_typed_answer_may_have_the_echo() {
    let mock = Mock::new().reply(ECHO).reply(filled("¤\n{\"type\": \"company\"}"));
    let mut chat = mock.client().chat::<FindPart>();
    let entity: Entity = chat.ask("Acme?", |_| async { Ok::<_, String>("") }).await.unwrap();
    assert_eq!(json!(entity), json!({"type": "company", "name": null}));
}

/// A mock that streams `reply` one character at a time.
fn trickling(reply: &str) -> Mock {
    let event = |delta: Value, finish: Value| {
        format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": finish}]}))
    };
    let mut body: String =
        reply.chars().map(|ch| event(json!({"content": ch}), json!(null))).collect();
    body += &event(json!({}), json!("stop"));
    Mock::new().response(200, body + "data: [DONE]\n\n")
}

async fn snapshots<T: Schema + DeserializeOwned + 'static>(reply: &str) -> Vec<Value> {
    let mut events = trickling(reply).client().extractor::<T>().stream("Acme makes bolts.");
    let mut snapshots = Vec::new();
    while let Some(event) = events.recv().await {
        if let Event::Snapshot(so_far) = event.expect(reply) {
            snapshots.push(so_far.json());
        }
    }
    snapshots
}

#[tokio::test]
async fn snapshots_are_those_of_the_answer_alone() {
    let members = r#""type": "company", "name": "Acme""#;
    let expected = snapshots::<Entity>(&format!("{{{members}}}")).await;
    assert_eq!(expected.last(), Some(&json!({"type": "company", "name": "Acme"})));

    for reply in ["¤\n{…}", "{µ, …}", r#"{µ, "content": {…}}"#, "{…}\n¤"] {
        let reply = filled(reply).replace('…', members);
        assert_eq!(snapshots::<Entity>(&reply).await, expected, "{reply}");
    }
}

#[tokio::test]
async fn items_after_an_echo_come_as_soon_as_they_end() {
    for reply in ["¤\n{…}", "{µ, …}", r#"{µ, "content": {…}}"#] {
        let reply = filled(&reply.replace('…', r#""items": [§, §]"#));
        let extractor = trickling(&reply).client().extractor::<Vec<Part>>();
        let events: Vec<_> = extractor.stream_items("Bolts.").map(Result::unwrap).collect().await;

        let last_text = events.iter().rposition(|event| matches!(event, Event::Text(_))).unwrap();
        let count_items = |events: &[Event<_, Part>]| {
            events.iter().filter(|event| matches!(event, Event::Item(_))).count()
        };
        assert_eq!((count_items(&events[..last_text]), count_items(&events)), (2, 2), "{reply}");
    }
}
