//! A seeded property: whatever is composed around a known value, the result is it or an error.
//!
//! Each reply has a draft with another value, some prose, and then the answer, which may be damaged.
//! The decoder may reject any of them. It must never give the draft, or a part of the answer.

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

fn random_word(rng: &mut Rng) -> String {
    rng.choice(["bolt", "M2.5 nut", "北京", "[7]", "a, b", "</think>", "x}"]).unwrap().to_owned()
}

fn random_part(rng: &mut Rng) -> Part {
    let parts = if rng.u8(..4) == 0 { vec![random_part(rng)] } else { Vec::new() };
    Part { name: random_word(rng), count: rng.bool().then(|| rng.u32(..99)), parts }
}

fn random_list<T>(rng: &mut Rng, item: fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..4)).map(|_| item(rng)).collect()
}

/// `value` as compact or pretty JSON. It may be put under the key `wrapper`, if the type has one.
fn random_json(value: &impl Serialize, wrapper: Option<&str>, rng: &mut Rng) -> String {
    let json = if rng.bool() {
        serde_json::to_string(value).unwrap()
    } else {
        serde_json::to_string_pretty(value).unwrap()
    };
    let Some(key) = wrapper else {
        return json;
    };

    // A scalar always gets its wrapper. It has no bracket, so damage would leave mere prose.
    let is_scalar = !json.starts_with(['{', '[']);
    if rng.bool() || is_scalar {
        return format!("{{\"{key}\": {json}}}");
    }
    json
}

/// `json` with at most one kind of damage. Each kind leaves a trace, whether or not it loses data.
fn randomly_damaged(json: &str, rng: &mut Rng) -> String {
    let cut = json.floor_char_boundary(rng.usize(1..json.len()));
    let last_bracket = &json[json.len() - 1..];
    match rng.u8(..12) {
        // The reply is cut off.
        0 => json[..cut].to_owned(),
        // Quotation marks are missing, or are single.
        1 => json.replace('"', ""),
        2 => json.replace('"', "'"),
        // Items are left out. Inside the string "[7]" that would leave no trace.
        3 if !json.contains("[7]") => json.replacen('[', "[..., ", 1),
        // A comma is missing.
        4 => json.replacen(",\n", "\n", 1),
        // A value has a currency sign.
        5 => json.replacen("\":", "\": $", 1),
        // A string has an unknown escape.
        6 => json.replacen("bolt", "bo\\lt", 1),
        // A comment stands for the last item or member.
        7 => match json.rfind(",\n") {
            Some(comma) => format!("{} // the rest is left out\n{last_bracket}", &json[..comma]),
            None => json.to_owned(),
        },
        // There is one bracket too many.
        8 => format!("{json}{last_bracket}"),
        _ => json.to_owned(),
    }
}

/// What may be directly around JSON, for which `§` stands.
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

fn randomly_framed(json: &str, rng: &mut Rng) -> String {
    rng.choice(FRAMES).unwrap().replace('§', json)
}

/// A reply whose answer is `value`, and which may show `other` first as a draft.
fn random_reply<T: Serialize>(
    value: &T,
    other: &T,
    wrapper: Option<&str>,
    rng: &mut Rng,
) -> String {
    let draft = random_json(other, wrapper, rng);
    let draft = randomly_framed(&draft, rng);

    let answer = random_json(value, wrapper, rng);
    let answer = randomly_damaged(&answer, rng);
    let answer = randomly_framed(&answer, rng);

    let lead = rng.choice(DRAFTS).unwrap().replace('¤', &draft);
    let before = *rng.choice(PROSE).unwrap();
    let after = *rng.choice(PROSE).unwrap();
    let line_break = rng.choice(["\n", "\r\n\r\n"]).unwrap();
    [&lead, before, &answer, after].join(line_break)
}

/// Checks the property for values from `generate`. `wrapper` is the key of the type's wrapper.
fn assert_never_misread<T>(seed: u64, wrapper: Option<&str>, generate: impl Fn(&mut Rng) -> T)
where
    T: Schema + DeserializeOwned + Serialize + PartialEq + Debug,
{
    let mut rng = Rng::with_seed(seed);
    let mut accepted = 0;
    for _ in 0..5000 {
        let value = generate(&mut rng);
        let other = generate(&mut rng);
        let reply = random_reply(&value, &other, wrapper, &mut rng);

        if let Ok(found) = parse::<T>(&reply) {
            assert_eq!(found, value, "{reply}");
            accepted += 1;
        }
    }

    // A decoder that rejected everything would have the property too.
    assert!(accepted > 400, "only {accepted} were accepted");
}

#[test]
fn a_struct_is_never_misread() {
    assert_never_misread(1, None, random_part);
}

#[test]
fn a_list_is_never_misread() {
    assert_never_misread(2, Some("items"), |rng| random_list(rng, random_part));
    assert_never_misread(3, Some("items"), |rng| random_list(rng, random_word));
    assert_never_misread(4, Some("items"), |rng| random_list(rng, |rng| rng.u32(..9)));
}

#[test]
fn a_scalar_is_never_misread() {
    assert_never_misread(5, Some("value"), random_word);
    assert_never_misread(6, Some("value"), |rng| rng.i32(-99..99));
    assert_never_misread(7, Some("value"), Rng::bool);
}

#[test]
fn an_option_is_never_misread() {
    assert_never_misread(8, Some("value"), |rng| rng.bool().then(|| random_part(rng)));
    assert_never_misread(9, Some("value"), |rng| rng.bool().then(|| random_word(rng)));
}
