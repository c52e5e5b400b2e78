//! Fields that the model writes as a string of JSON, with `#[deepseek(json_string)]`.

use std::collections::BTreeMap;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Event, Mode, Partial, parse, parse_exact};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::deepseek_at;
use crate::server::{Response, Server};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DeepSeekTool, Partial)]
struct Note {
    #[deepseek(json_string)]
    data: Value,
    #[deepseek(json_string)]
    extra: Option<Value>,
    #[deepseek(json_string)]
    rows: Vec<Value>,
}

const REPLY: &str = r#"{"data":"{\"a\":[1,\"x\"]}","extra":"\"null\"","rows":["1","null"]}"#;

fn note() -> Note {
    Note {
        data: json!({"a": [1, "x"]}),
        extra: Some(json!("null")),
        rows: vec![json!(1), json!(null)],
    }
}

#[derive(Debug, PartialEq, Deserialize, Schema, Partial)]
struct Holder<T> {
    #[deepseek(json_string)]
    held: T,
}

fn holding(text: &str) -> String {
    json!({"held": text}).to_string()
}

#[test]
fn the_model_sees_a_string() {
    let schema: Value = serde_json::from_str(Note::SCHEMA).unwrap();
    let string = json!({"type": "string", "description": "JSON encoded as a string"});
    assert_eq!(schema["properties"]["data"], string);
    assert_eq!(schema["properties"]["rows"]["items"], string);
    assert!(parse_exact::<Note>(Note::EXAMPLE).is_ok());
}

#[test]
fn the_string_is_read_without_a_repair() {
    assert_eq!(parse_exact::<Note>(REPLY).unwrap(), note());
}

#[test]
fn serde_alone_still_sees_the_value() {
    let stored = serde_json::to_value(note()).unwrap();
    assert_eq!(stored["data"], json!({"a": [1, "x"]}));
    assert_eq!(serde_json::from_value::<Note>(stored).unwrap(), note());
}

#[test]
fn bad_json_is_asked_for_again_in_every_mode() {
    let bad = r#"{"data": "{}", "extra": null, "rows": ["1", "{\"a\": "]}"#;
    for mode in [Mode::Json, Mode::JsonSchema, Mode::Tool] {
        let mock = match mode {
            Mode::Tool => Mock::new().call("note", bad).call("note", REPLY),
            _ => Mock::new().reply(bad).reply(REPLY),
        };
        let settings = Client::builder().host(deepseek_typed::Host::Compatible);
        let extractor = mock.client_with(settings).unwrap().extractor::<Note>().mode(mode);

        assert_eq!(extractor.extract_blocking("..").unwrap().value, note(), "{mode:?}");
        let correction = mock.requests()[1]["messages"].to_string();
        assert!(correction.contains("rows[1]: expected JSON encoded as a string"), "{correction}");
    }
}

#[test]
fn text_that_could_give_a_wrong_value_is_a_problem_of_its_field() {
    let deep = "[".repeat(100_000);
    let mut texts = vec!["", "hello", "{'a': 1}", "[1,]", "{} {}", r#"[{"a":1,"a":2}]"#, &deep];
    // With serde_json's `arbitrary_precision`, a `Value` can hold this number.
    if serde_json::from_str::<Value>("1e999").is_err() {
        texts.push("1e999");
    }

    let mut failures = Vec::new();
    for text in texts {
        let outcome = parse::<Holder<Value>>(&holding(text));
        if !outcome.is_err_and(|error| error.problems()[0].path == "held") {
            failures.push(&text[..text.len().min(20)]);
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn json_that_is_not_in_a_string_is_a_repair() {
    let reply = r#"{"held": {"a": 1}}"#;
    assert_eq!(parse::<Holder<Value>>(reply).unwrap().held, json!({"a": 1}));
    assert!(parse_exact::<Holder<Value>>(reply).is_err());
    assert!(parse::<Holder<Value>>(r#"{"held": null}"#).is_err());
}

#[test]
fn any_type_that_serde_reads_can_be_held() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
    struct Id(u16);
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
    enum Side {
        Left,
    }
    type Table = (BTreeMap<Id, f32>, BTreeMap<Side, u128>, BTreeMap<bool, ()>);

    let reply = holding(r#"[{"7": 0.1}, {"Left": 99999999999999999999}, {"true": null}]"#);
    let (by_id, by_side, by_flag) = parse::<Holder<Table>>(&reply).unwrap().held;
    assert_eq!(by_id[&Id(7)], 0.1);
    assert_eq!(by_side[&Side::Left], 99_999_999_999_999_999_999);
    assert!(by_flag.contains_key(&true));

    let raw = parse::<Holder<Box<RawValue>>>(&holding(r#"{"b":1.50,"a":2}"#)).unwrap().held;
    assert_eq!(raw.get(), r#"{"b":1.50,"a":2}"#);
}

#[test]
fn json_of_the_wrong_type_is_the_models_mistake_even_where_serde_buffers() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    struct Outer {
        #[serde(flatten)]
        inner: Holder<(u8, String)>,
    }

    assert_eq!(parse::<Outer>(&holding(r#"[1, "a"]"#)).unwrap().inner.held, (1, "a".to_owned()));
    let error = parse::<Outer>(&holding("[1, 2]")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("expected a string"), "{error}");
}

#[test]
fn an_untagged_variant_that_serde_would_misread_is_an_error() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    #[serde(untagged)]
    enum Body {
        Count {
            body: u8,
        },
        Json {
            #[deepseek(json_string)]
            body: Value,
        },
    }

    let read = |reply: Value| parse::<Body>(&json!({"value": reply}).to_string());
    assert_eq!(read(json!({"body": 1})).unwrap(), Body::Count { body: 1 });
    assert_eq!(read(json!({"body": "[1]"})).unwrap(), Body::Json { body: json!([1]) });
    assert!(read(json!({"body": "1"})).is_err());
}

#[test]
fn an_empty_object_is_an_answer_but_the_whole_example_is_an_echo() {
    #[derive(Deserialize, JsonOutput)]
    struct Counted {
        count: u8,
        #[deepseek(json_string)]
        #[allow(dead_code, reason = "only the reply needs it")]
        data: Value,
    }

    let client = Mock::new().reply(holding("{}")).client();
    let held = client.extractor::<Holder<Value>>().extract_blocking("..").unwrap().value.held;
    assert_eq!(held, json!({}));

    let client =
        Mock::new().reply(Counted::EXAMPLE).reply(r#"{"count": 4, "data": "{}"}"#).client();
    assert_eq!(Counted::extract_blocking(&client, "Four.").unwrap().count, 4);
}

#[test]
fn a_typed_example_is_shown_with_strings() {
    let extractor = Mock::new().client().extractor::<Note>().mode(Mode::Json);
    let request = extractor.example_value("..", &note()).request("").unwrap();
    assert_eq!(request["messages"][2]["content"], REPLY);
}

#[tokio::test]
async fn a_partial_value_appears_only_whole() {
    let deltas = REPLY.chars().map(|ch| json!({"content": ch.to_string()}));
    let server = Server::script([Response::deltas(deltas, "stop")]);
    let extractor = deepseek_at(&server).build().unwrap().extractor::<Note>().mode(Mode::Json);

    let mut seen = Vec::new();
    let mut events = extractor.stream("..");
    while let Some(event) = events.next().await {
        if let Event::Snapshot(snapshot) = event.unwrap() {
            seen.push(snapshot.partial::<Note>().data);
        }
    }
    seen.dedup();
    assert_eq!(seen, [None, Some(note().data)]);
}

#[test]
fn a_generic_type_may_hold_itself_in_a_string() {
    #[derive(Deserialize, Schema, Partial)]
    struct Draft<T> {
        text: T,
        #[deepseek(json_string)]
        earlier: Option<Box<Self>>,
    }

    let draft: Draft<u8> = parse(r#"{"text": 2, "earlier": "{\"text\": 1}"}"#).unwrap();
    assert_eq!(draft.earlier.unwrap().text, 1);
    assert!(PartialDraft::<u8>::default().earlier.is_none());
}
