//! A seeded property: whatever is composed around a known value, the result is it or an error.

use std::fmt::Debug;

use deepseek_typed::parse;
use deepseek_typed::prelude::*;
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Part {
    name: String,
    count: Option<u32>,
    #[serde(default)]
    parts: Vec<Part>,
}

fn word(rng: &mut Rng) -> String {
    rng.choice(["bolt", "M2.5 nut", "北京", "[7]", "a, b", "</think>", "x}"]).unwrap().to_owned()
}

fn part(rng: &mut Rng) -> Part {
    let parts = if rng.u8(..4) == 0 { vec![part(rng)] } else { Vec::new() };
    Part { name: word(rng), count: rng.bool().then(|| rng.u32(..99)), parts }
}

fn list<T>(rng: &mut Rng, item: fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..4)).map(|_| item(rng)).collect()
}

fn written(value: &impl Serialize, wrapper: Option<&str>, rng: &mut Rng) -> String {
    let json =
        if rng.bool() { serde_json::to_string(value) } else { serde_json::to_string_pretty(value) }
            .unwrap();
    // A scalar without its wrapper has no bracket, so that damage would leave mere prose.
    match wrapper {
        Some(key) if rng.bool() || !json.starts_with(['{', '[']) => {
            format!("{{\"{key}\": {json}}}")
        }
        _ => json,
    }
}

/// Damage that leaves a trace, whether or not it loses data.
fn damaged(json: &str, rng: &mut Rng) -> String {
    let at = json.floor_char_boundary(rng.usize(1..json.len()));
    match rng.u8(..12) {
        0 => json[..at].to_owned(),
        1 => json.replace('"', ""),
        2 => json.replace('"', "'"),
        3 if !json.contains("[7]") => json.replacen('[', "[..., ", 1),
        4 => json.replacen(",\n", "\n", 1),
        5 => json.replacen("\":", "\": $", 1),
        6 => json.replacen("bolt", "bo\\lt", 1),
        7 => json.rfind(",\n").map_or(json.to_owned(), |at| {
            format!("{} // the rest is left out\n{}", &json[..at], &json[json.len() - 1..])
        }),
        8 => format!("{json}{}", &json[json.len() - 1..]),
        _ => json.to_owned(),
    }
}

const FRAMES: &[&str] = &["§", "§", "```json\n§\n```", "<answer>§</answer>", "`§`", "Result: §"];
const PROSE: &[&str] =
    &["", "", "", "Here it is.", "Correction:", "如下：", "As {asked} [1]", "Thanks!"];
/// `¤` is a draft, or something else that is not the answer.
const DRAFTS: &[&str] = &[
    "",
    "",
    "<think>Perhaps ¤</think>",
    "Perhaps\n¤\n</think>",
    "<think>a <reasoning>b</reasoning>\n¤\n</think>",
    "¤",
    "First try: ¤",
    "I cannot write ¤ here.",
    "{\"template\": ¤}",
];

fn holds<T>(seed: u64, wrapper: Option<&str>, make: impl Fn(&mut Rng) -> T)
where
    T: Schema + DeserializeOwned + Serialize + PartialEq + Debug,
{
    let mut rng = Rng::with_seed(seed);
    let mut read = 0;
    for _ in 0..5000 {
        let value = make(&mut rng);
        let rng = &mut rng;
        let framed = |json: String, rng: &mut Rng| rng.choice(FRAMES).unwrap().replace('§', &json);
        let draft = framed(written(&make(rng), wrapper, rng), rng);
        let answer = framed(damaged(&written(&value, wrapper, rng), rng), rng);
        let [draft_frame, before, after] =
            [DRAFTS, PROSE, PROSE].map(|pieces| *rng.choice(pieces).unwrap());
        let reply = [&draft_frame.replace('¤', &draft), before, &answer, after]
            .join(rng.choice(["\n", "\r\n\r\n"]).unwrap());
        if let Ok(found) = parse::<T>(&reply) {
            assert_eq!(found, value, "{reply}");
            read += 1;
        }
    }
    assert!(read > 400, "only {read} were read");
}

#[test]
fn structs() {
    holds(1, None, part);
}

#[test]
fn lists() {
    holds(2, Some("items"), |rng| list(rng, part));
    holds(3, Some("items"), |rng| list(rng, word));
    holds(4, Some("items"), |rng| list(rng, |rng| rng.u32(..9)));
}

#[test]
fn scalars() {
    holds(5, Some("value"), word);
    holds(6, Some("value"), |rng| rng.i32(-99..99));
    holds(7, Some("value"), Rng::bool);
}

#[test]
fn options() {
    holds(8, Some("value"), |rng| rng.bool().then(|| part(rng)));
    holds(9, Some("value"), |rng| rng.bool().then(|| word(rng)));
}
