//! Snapshots of what the model reads, so that a change to it is seen in review.
//!
//! `SNAPSHOTS=overwrite cargo test prompts` rewrites them. A changed prompt makes users' caches
//! miss, so it needs a line in the changelog.

use std::collections::BTreeMap;
use std::fmt::Write;

use deepseek_typed::prelude::*;
use deepseek_typed::{Mode, Quote, Session, SessionBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

const TEXT: &str = "Ada signed for 4 bolts, sent by express.";

/// A delivery note.
#[derive(Deserialize, DeepSeekTool)]
#[expect(dead_code, reason = "only the prompts matter")]
struct Delivery {
    /// Who signed for it.
    recipient: Option<Quote>,
    speed: Speed,
    parts: Vec<Part>,
}

#[derive(Deserialize, Schema)]
#[serde(rename_all = "snake_case")]
enum Speed {
    /// By the next day.
    Express,
    Standard,
}

#[derive(Deserialize, Schema)]
#[expect(dead_code, reason = "only the prompts matter")]
struct Part {
    name: String,
    #[deepseek(range(max = 99))]
    count: u8,
}

/// The request that follows `replies`: its path, its settings, and each message as plain text.
fn request_after<T>(settings: SessionBuilder<T>, replies: &[Value]) -> String
where
    T: Schema + DeserializeOwned,
{
    let mut session = settings.start(TEXT).unwrap();
    for reply in replies {
        session.request().unwrap();
        assert!(session.receive_text(&reply.to_string()).unwrap().is_none());
    }
    let request = session.request().unwrap();
    let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(request.body()).unwrap();
    let messages = fields.remove("messages").unwrap();
    let messages: Vec<Value> = serde_json::from_str(messages.get()).unwrap();

    let mut text = format!("POST {}\n", request.path());
    for (name, value) in fields {
        if name == "tool_choice" {
            // The order of its keys depends on serde_json's feature `preserve_order`.
            let mut choice: Value = serde_json::from_str(value.get()).unwrap();
            choice.sort_all_objects();
            writeln!(text, "{name}: {choice}").unwrap();
        } else {
            writeln!(text, "{name}: {value}").unwrap();
        }
    }
    for message in messages {
        let role = message["role"].as_str().unwrap();
        writeln!(text, "\n[{role}]\n{}", message["content"].as_str().unwrap()).unwrap();
    }
    text
}

fn assert_snapshot(name: &str, actual: &str) {
    let path = format!("{}/tests/fixtures/prompts/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    if std::env::var("SNAPSHOTS").is_ok_and(|action| action == "overwrite") {
        std::fs::write(&path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(actual == expected, "{path} differs from today's request:\n{actual}");
}

#[test]
fn json_output() {
    let settings = Session::<Delivery>::builder().mode(Mode::Json);
    assert_snapshot("json-output", &request_after(settings, &[]));
}

#[test]
fn strict_tool() {
    assert_snapshot("strict-tool", &request_after(Session::<Delivery>::builder(), &[]));
}

#[test]
fn instructions_and_a_worked_example() {
    let settings = Session::<Vec<Part>>::builder().instructions("Count pairs as two.");
    let settings = settings.example("A pair of hinges.", r#"[{"name": "hinge", "count": 2}]"#);
    assert_snapshot("worked-example", &request_after(settings, &[]));
}

#[test]
fn correction_of_the_whole_answer() {
    let parts = [json!({"count": 400, "name": "bolt"})];
    let reply = json!({"parts": parts, "recipient": "Eve", "speed": "express"});
    let settings = Session::<Delivery>::builder().mode(Mode::Json);
    assert_snapshot("correction", &request_after(settings, &[reply]));
}

#[test]
fn request_for_a_patch() {
    let mut parts = vec![json!({"count": 4, "name": "bolt"}); 16];
    parts[2]["count"] = json!("a few");
    let request = request_after(Session::<Vec<Part>>::builder(), &[json!({"items": parts})]);
    assert_snapshot("patch", &request);
}
