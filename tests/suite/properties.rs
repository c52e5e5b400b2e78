//! Seeded properties of the decoder, and of the matcher that checks patterns at compile time.

use deepseek_typed::prelude::*;
use deepseek_typed::{parse, parse_exact};
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Address, Order, Status};

/// Pieces of text that look like syntax, for the inside of strings.
const HOSTILE: &[&str] = &[
    "\"",
    "\\",
    "'",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    " ",
    "\n",
    "\u{0}",
    "```",
    "```json\n",
    "<think>",
    "</think>",
    "//",
    "/*",
    "null",
    "None",
    "12",
    "，",
    "：",
    "“",
    "”",
    "🦀",
    "é",
    "\\n",
    "{\"a\": 1}",
    "{'leaf': 'x', 'more': []}",
    "\", \"note\": \"",
    "<tool_call>",
    "word",
];
/// Pieces of text that have no quotation marks and need no escapes.
const PLAIN: &[&str] =
    &["word", " ", "Ünï", "北京", "12", "-", ".", ", ", ": ", "{", "]", "//", "True"];

fn random_text(rng: &mut Rng, pieces: &[&str]) -> String {
    (0..rng.usize(..6)).map(|_| *rng.choice(pieces).unwrap()).collect()
}

fn random_order(rng: &mut Rng, pieces: &[&str]) -> Order {
    Order {
        customer: random_text(rng, pieces),
        quantity: rng.u32(..) >> rng.u32(..32),
        total: f64::from(rng.i32(..)) / 64.0,
        paid: rng.bool(),
        status: rng.choice([Status::Open, Status::Shipped, Status::Cancelled]).unwrap(),
        note: rng.bool().then(|| random_text(rng, pieces)),
        tags: (0..rng.usize(..3)).map(|_| random_text(rng, pieces)).collect(),
        address: Address { city: random_text(rng, pieces), zip: random_text(rng, pieces) },
    }
}

/// Any inner part of this is a valid value too, so it shows a part being taken for the whole.
#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Tree {
    leaf: Option<String>,
    more: Vec<Tree>,
}

fn random_tree(rng: &mut Rng, depth: usize) -> Tree {
    Tree {
        leaf: rng.bool().then(|| random_text(rng, HOSTILE)),
        more: (0..rng.usize(..=depth)).map(|_| random_tree(rng, depth - 1)).collect(),
    }
}

/// `value` as compact or pretty JSON.
fn random_json(value: &impl Serialize, rng: &mut Rng) -> String {
    if rng.bool() {
        serde_json::to_string(value).unwrap()
    } else {
        serde_json::to_string_pretty(value).unwrap()
    }
}

#[test]
fn a_valid_reply_needs_no_repair_whatever_its_strings_hold() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let json = random_json(&random_order(&mut rng, HOSTILE), &mut rng);
        let by_serde: Order = serde_json::from_str(&json).unwrap();
        assert_eq!(parse_exact::<Order>(&json).expect(&json), by_serde);
        assert_eq!(parse::<Order>(&json).expect(&json), by_serde);
    }
}

fn assert_only_the_whole_is_accepted<T: Schema + DeserializeOwned>(lead: &str, json: &str) {
    let reply = format!("{lead}{json}");
    assert!(parse::<T>(&reply).is_ok(), "{reply}");
    for (end, _) in reply.char_indices() {
        let prefix = &reply[..end];
        assert!(parse::<T>(prefix).is_err(), "{prefix}");
    }
}

#[test]
fn every_prefix_of_a_valid_reply_is_rejected() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..150 {
        let lead = rng.choice(["", "```json\n", "Here it is: "]).unwrap();

        let order = random_order(&mut rng, HOSTILE);
        assert_only_the_whole_is_accepted::<Order>(lead, &random_json(&order, &mut rng));

        let tree = random_tree(&mut rng, 2);
        assert_only_the_whole_is_accepted::<Tree>(lead, &random_json(&tree, &mut rng));

        let trees = json!({"items": [random_tree(&mut rng, 1), random_tree(&mut rng, 1)]});
        assert_only_the_whole_is_accepted::<Vec<Tree>>(lead, &random_json(&trees, &mut rng));
    }
}

/// Applies `change` to each stretch of `json` that is outside its strings.
fn outside_strings(json: &str, change: impl Fn(&str) -> String) -> String {
    let mut changed = String::new();
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        // serde_json finds the end of the string.
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        strings.next();
        let end = start + strings.byte_offset();

        changed.push_str(&change(&rest[..start]));
        changed.push_str(&rest[start..end]);
        rest = &rest[end..];
    }
    changed + &change(rest)
}

/// Rewrites `json` with single quotation marks, as Python prints a dictionary.
fn single_quoted(json: &str) -> String {
    let escaped_marks_set_aside = json.replace("\\\"", "\u{1}");
    escaped_marks_set_aside.replace('\'', "\\'").replace('"', "'").replace('\u{1}', "\"")
}

/// Replaces each `\n` escape with a line break.
fn with_raw_line_breaks(json: &str) -> String {
    let backslashes_set_aside = json.replace("\\\\", "\u{1}");
    backslashes_set_aside.replace("\\n", "\n").replace('\u{1}', "\\\\")
}

/// `json` with at most one kind of damage that loses no data, and perhaps with text around it.
fn randomly_damaged(json: &str, rng: &mut Rng) -> String {
    let damaged = match rng.u8(..11) {
        0 => outside_strings(json, |part| part.replace('}', ",}")),
        1 => json.replacen('{', "{ /* an order */", 1),
        2 => outside_strings(json, |part| part.replace(',', "，").replace(':', "：")),
        3 => outside_strings(json, |part| part.replace("true", "True").replace("null", "None")),
        4 => outside_strings(json, |part| part.replace("true", "\"true\"")),
        5 => json.replace("\"customer\"", "customer").replace("\"zip\"", "ZIP"),
        6 => single_quoted(json),
        7 => with_raw_line_breaks(json),
        8 => serde_json::to_string(json).unwrap(),
        9 => json.replace("\"open\"", "\"OPEN\""),
        _ => json.to_owned(),
    };
    if !damaged.starts_with('{') {
        return damaged;
    }

    // `§` stands for the JSON.
    let frames = [
        "§",
        "```json\n§\n```",
        "Sure {name}:\n§\nDone.",
        "<think>{\"a\": [</think>§",
        "{\"arguments\": §}",
        "[§]",
        "§}",
        "§\n§",
    ];
    rng.choice(frames).unwrap().replace('§', &damaged)
}

#[test]
fn a_damaged_reply_gives_the_original_value_or_an_error() {
    let mut rng = Rng::with_seed(3);
    for (pieces, least_recovered) in [(PLAIN, 2950), (HOSTILE, 2500)] {
        let mut recovered = 0;
        for _ in 0..3000 {
            let order = random_order(&mut rng, pieces);
            let reply = randomly_damaged(&random_json(&order, &mut rng), &mut rng);
            if let Ok(read) = parse::<Order>(&reply) {
                assert_eq!(read, order, "{reply}");
                recovered += 1;
            }
        }
        assert!(recovered >= least_recovered, "{recovered}");
    }
}

#[test]
fn unescaped_quotation_marks_give_the_original_value_or_an_error() {
    let mut rng = Rng::with_seed(4);
    let mut recovered = 0;
    for _ in 0..10_000 {
        let mut order = random_order(&mut rng, &["word", " "]);
        order.note = Some(random_text(
            &mut rng,
            &["\"", "\"word\"", "word", " ", "8", ", ", ": ", "}", "北"],
        ));
        let reply = random_json(&order, &mut rng).replace("\\\"", "\"");
        if let Ok(read) = parse::<Order>(&reply) {
            assert_eq!(read, order, "{reply}");
            if order.note.unwrap().contains('"') {
                recovered += 1;
            }
        }
    }
    assert!(recovered > 500, "{recovered}");
}

#[path = "../../macros/src/pattern.rs"]
mod pattern;

/// What the derive would write for a parsed pattern.
fn to_const_expression(parsed: pattern::Expression) -> deepseek_typed::__private::Expression {
    use deepseek_typed::__private::Expression as Const;
    use pattern::Expression::*;
    let all = |parts: Vec<_>| &*Vec::from_iter(parts.into_iter().map(to_const_expression)).leak();
    match parsed {
        Letter(inside, ranges) => Const::Letter(inside, ranges.leak()),
        Start => Const::Start,
        End => Const::End,
        Sequence(parts) => Const::Sequence(all(parts)),
        Either(parts) => Const::Either(all(parts)),
        Repeated(part, min, max) => Const::Repeated(&all(vec![*part])[0], min, max),
    }
}

#[test]
fn the_const_matcher_agrees_with_the_regex_crate() {
    const PIECES: &[&str] = &[
        "a", "b", "é", "1", "-", ".", "^", "$", "|", "(", "(?:", ")", "?", "*", "+", "+?", "{2}",
        "{1,2}", "{2,}", "[a-c]", "[^a1]", "[à-ü-]", r"[\d.]", r"\d", r"\W", r"\.", r"\s",
    ];
    let mut rng = Rng::with_seed(5);

    // The matcher may be unsure, and then says that a sample may match. It must never be wrong
    // when it rules one out, and it must rule out most of those that do not match.
    let mut ruled_out = 0;
    let mut overlooked = 0;
    for _ in 0..30_000 {
        let pattern = random_text(&mut rng, PIECES);
        let sample = random_text(&mut rng, &["a", "b", "é", "1", "-", ".", " "]);
        let Ok(regex) = regex_lite::Regex::new(&pattern) else { continue };

        let expression = to_const_expression(pattern::parse(&pattern));
        let may_match = expression.may_match(&Vec::from_iter(sample.chars()));
        if !may_match {
            assert!(!regex.is_match(&sample), "{pattern} on {sample}");
            ruled_out += 1;
        } else if !regex.is_match(&sample) {
            overlooked += 1;
        }
    }
    assert!(ruled_out > 5000, "{ruled_out} ruled out");
    assert!(overlooked * 10 < ruled_out, "{ruled_out} ruled out, {overlooked} overlooked");
}
