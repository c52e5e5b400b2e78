//! Small replies that once gave a wrong value. The fixture's lines are invented, and model-labelled.
//!
//! A line's `reply` goes to `parse`, or with its `input` to `parse_against`. With `via` it is an HTTP
//! body, sent for every request after the body `first`.
//! `expect` holds `value`, `error` (with a kind, if it matters) or `value_or_error`.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Error, Event, Events, Mode, Step, parse, parse_against};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Note {
    text: String,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Price {
    price: f64,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Part {
    name: String,
    count: u32,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Tags {
    tags: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Low,
    High,
    VeryHigh,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Filter {
    city: Option<String>,
    limit: Option<u32>,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Tree {
    name: String,
    #[serde(default)]
    children: Vec<Tree>,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Link {
    #[deepseek(format = "uri")]
    url: String,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Entity {
    r#type: String,
    name: Option<String>,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
pub struct Slot {
    #[deepseek(format = "date")]
    day: Option<String>,
    #[deepseek(format = "time")]
    at: Option<String>,
    level: Option<Level>,
}

/// Looks up a part.
#[derive(Debug, Deserialize, Serialize, DeepSeekTool)]
pub struct FindPart {
    name: String,
    count: u32,
}

pub fn parsed(root: &str, reply: &str) -> Result<Value, Error> {
    parsed_against(root, reply, None)
}

pub fn parsed_against(root: &str, reply: &str, input: Option<&str>) -> Result<Value, Error> {
    fn by<T>(reply: &str, input: Option<&str>) -> Result<Value, Error>
    where
        T: Schema + DeserializeOwned + Serialize,
    {
        let value: T = match input {
            Some(input) => parse_against(reply, input)?,
            None => parse(reply)?,
        };
        Ok(json!(value))
    }
    macro_rules! roots {
        ($($root:ty),*) => {$(if root == stringify!($root) {
            return by::<$root>(reply, input);
        })*};
    }
    roots!(Note, Price, Part, Tags, Level, Filter, Tree, Link, String, bool, u32);
    roots!(Vec<String>, Vec<u32>, Vec<Part>, Vec<Note>, Vec<Level>, Vec<Vec<u32>>);
    roots!(Vec<Tree>, Option<Part>, Option<String>, Entity, Slot, Vec<Entity>, Vec<Filter>);
    panic!("{root} is not listed")
}

async fn last<T>(events: Events<'_, T>) -> Result<T, Error> {
    match events.collect::<Vec<_>>().await.pop().unwrap()? {
        Event::Done(done) => Ok(done.value),
        _ => panic!("a stream ends in `Done` or an error"),
    }
}

async fn served(via: &str, mock: Mock) -> Result<Value, Error> {
    let extractor = mock.client().extractor::<FindPart>().mode(Mode::Json);
    let mut chat = mock.client().chat::<FindPart>().run_leaked_calls(via == "chat_leak");
    chat.user("Four bolts.")?;
    let step = match via {
        "json" => return Ok(json!(extractor.extract("Four bolts.").await?.value)),
        "stream" => return Ok(json!(last(extractor.stream("Four bolts.")).await?)),
        "stream_tool" => {
            return Ok(json!(last(extractor.mode(Mode::Tool).stream("Four bolts.")).await?));
        }
        "chat_stream" => last(chat.stream_step()).await?,
        _ => chat.step().await?,
    };
    Ok(match step {
        Step::Done(text) => json!({"text": text}),
        Step::Calls(calls) => {
            json!({"calls": calls.iter().map(|call| &call.args).collect::<Vec<_>>()})
        }
    })
}

#[tokio::test]
async fn every_line_of_the_fixture_holds() {
    let lines = include_str!("../fixtures/fault-cases.jsonl").lines();
    let mut failures = Vec::new();
    for line in lines.clone() {
        let case: Value = serde_json::from_str(line).unwrap();
        let reply = case["reply"].as_str().unwrap();
        let expect = &case["expect"];
        let outcome = match case["via"].as_str() {
            None => parsed_against(case["type"].as_str().unwrap(), reply, case["input"].as_str()),
            Some(via) => {
                let status = case["status"].as_u64().unwrap_or(200) as u16;
                let first = case["first"]
                    .as_str()
                    .map_or_else(Mock::new, |body| Mock::new().response(200, body));
                served(via, (0..12).fold(first, |mock, _| mock.response(status, reply))).await
            }
        };
        let holds = match (&outcome, expect.get("error")) {
            (Ok(value), _) => expect.get("value").or(expect.get("value_or_error")) == Some(value),
            (Err(error), Some(Value::String(kind))) => format!("{:?}", error.kind()) == *kind,
            (Err(_), _) => expect.get("value").is_none(),
        };
        failures.extend((!holds).then(|| format!("{line}\n{outcome:?}")));
    }
    assert_eq!((lines.count(), failures.join("\n\n")), (101, String::new()));
}

/// `§` is a part.
pub fn with_part(template: &str) -> String {
    template.replace('§', r#"{"name": "bolt", "count": 4}"#)
}

#[test]
fn more_replies_of_those_kinds_are_refused() {
    for (root, reply) in [
        ("Part", "§\nCount: 5"),
        ("Part", "§\n**count** = 5"),
        ("Part", "§\n修正：count：5"),
        ("Part", "§\n[count: 5]"),
        ("Part", "§\nOr ｛name: nut｝"),
        ("Part", "§\nnull"),
        ("Part", "§\n\"size\": 3"),
        ("Part", "§\n<think>No, five.</think>"),
        ("Part", "§\nSee ["),
        ("Part", "x\"}]\n§"),
        ("Part", "I cannot write §."),
        ("Part", "<example>§</example>"),
        ("Part", "<think><think>a</think>§"),
        ("Part", "<tool_call>drop_part\n§</tool_call>"),
        ("Part", "<invoke name=\"part\"><parameter name=\"except\">\n§\n</parameter></invoke>"),
        ("Part", "{\"name\": \"a\\q </think>§"),
        ("Part", "{\"data\": {\"not\": §}}"),
        ("Part", "{\"parts\": §}"),
        ("Part", "{\"arguments\": §, \"description\": \"an example\"}"),
        ("Part", "{\"name\": \"bolt\", \"count\": 4\n+ 1}"),
        ("Tags", "{\"tags\": [\"a\"]}\nRather: [\"a\", \"b\"]"),
        ("Tags", "{\"tags\": [\"a\"]}\nRather: []"),
        ("Tags", "{\"tags\": [\"a\"] // and 20 more\n}"),
        ("Tags", "{\"tags\": [\"one \"\n\"string\"]}"),
        ("Tags", "{\"tags\": \"[\\\"a\\\" /* more */]\"}"),
        ("Filter", "{\"city\": \"Oslo\" /* the rest is left out */}"),
        ("Filter", "{\"city\": \"Oslo\", \"limit\": 1 // \"limit\": 2\n}"),
        ("Note", "{\"text\": \"2 \\times 3\"}"),
        ("Note", "{\"text\": \"\\rho\"}"),
        ("Price", "{\"price\": \"12.500\"}"),
        ("Vec<Part>", "1. five nuts\n2. §"),
        ("Vec<Part>", "§,"),
        ("Vec<Part>", "[§]\n..."),
        ("Vec<Part>", "[§]\n// and more"),
        ("Vec<Part>", "[§]\n[§]"),
        ("Vec<Part>", "{}§"),
        ("Vec<Part>", "[{\"name\": \"bolt\", \"count\": 4 /* and 3 more parts */}]"),
        ("Vec<String>", "[\"red\"]\n\"blue\""),
        ("Vec<String>", "{\"items\": [\"red\"]}\nitems: red, blue"),
        ("Vec<String>", "{\"input\": [\"We met.\"]}"),
        ("Vec<u32>", "{\"items\": 0}"),
        ("Vec<Vec<u32>>", "[1, 2]"),
        ("Option<Part>", "§\nBut there is none."),
        ("Option<String>", "null\nOr rather Oslo"),
        ("String", r#""{\"value\": \"Oslo\"}""#),
        ("String", "He said\n\"hello\""),
        ("u32", "1,234"),
        ("u32", "4\n5"),
        ("u32", "{\"value\": 4}\nNo, 5."),
        ("Level", "high or low"),
        ("Level", "not\nhigh"),
    ] {
        let outcome = parsed(root, &with_part(reply));
        assert!(outcome.is_err(), "{reply}: {outcome:?}");
    }
}

#[test]
fn more_replies_with_one_reading_are_read() {
    let part = json!({"name": "bolt", "count": 4});
    for (root, reply, value) in [
        (
            "Part",
            "See [[1]], [the author's notes](x) and {part}.\r\n§\r\nThat is all [2].",
            part.clone(),
        ),
        ("Part", "A draft: {name: nut}, count: 5.</think>§", part.clone()),
        ("Part", "<think>a <reasoning>b</reasoning> {</think>`§`", part.clone()),
        ("Part", "{\"name\": \"bolt\"\r\n  \"count\": 4}", part.clone()),
        ("Part", "{\"tool_call\": {\"arguments\": §, \"name\": \"part\"}}", part.clone()),
        ("Option<Part>", "There is none.\n```json\nnull\n```", json!(null)),
        ("Vec<Part>", "Here are the items:\n{\"parts\": [§]}", json!([part])),
        ("Vec<Part>", "{\"items\": [§]}{\"items\": [§]}", json!([part])),
        ("Vec<String>", "[\"a\"\n \"b\"]", json!(["a", "b"])),
        ("Vec<u32>", "{\"items\": 7}", json!([7])),
        ("Vec<Level>", "{\"items\": \"high\"}", json!(["high"])),
        ("Level", "<think>Hm.</think>\nVery High", json!("very_high")),
        ("u32", "<answer>42</answer>", json!(42)),
        ("String", "\"[7]\"", json!("[7]")),
        ("Note", "{\"text\": \"a\\tb\\r\\nc\"}", json!({"text": "a\tb\r\nc"})),
        ("Price", "{\"price\": \"0.125\"}", json!({"price": 0.125})),
    ] {
        assert_eq!(parsed(root, &with_part(reply)).expect(reply), value, "{reply}");
    }
}

#[tokio::test]
async fn a_chat_tells_reasoning_and_calls_from_talk_about_them() {
    let step =
        async |via, content: &str| served(via, Mock::new().reply(with_part(content))).await.ok();
    for text in [
        "Use the `</think>` tag.",
        "A </think> ends it.",
        "Try find_part: {x} or [1",
        "<function> is a tag.",
    ] {
        assert_eq!(step("chat_leak", text).await, Some(json!({"text": text})));
    }
    assert_eq!(
        step("chat", "<thought>a</thought> <think>b</think>Hi").await,
        Some(json!({"text": "Hi"}))
    );
    for doubtful in [
        "I will not call find_part(§) now.",
        "{\"name\": \"find_part\", \"arguments\": §, \"run\": false}",
        "{\"name\": \"find_part\", \"arguments\": {\"name\": \"bo",
        "find_part§\nfind_part{name: nut}",
    ] {
        assert_eq!(step("chat_leak", doubtful).await, None, "{doubtful}");
    }
}
