//! Seeded properties of the decoder.

use deepseek_typed::prelude::*;
use deepseek_typed::{parse, parse_exact};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::{Address, Order, Status};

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
const PLAIN: &[&str] =
    &["word", " ", "Ünï", "北京", "12", "-", ".", ", ", ": ", "{", "]", "//", "True"];

fn text(rng: &mut Rng, pieces: &[&str]) -> String {
    (0..rng.usize(..6)).map(|_| *rng.choice(pieces).unwrap()).collect()
}

fn order(rng: &mut Rng, pieces: &[&str]) -> Order {
    Order {
        customer: text(rng, pieces),
        quantity: rng.u32(..) >> rng.u32(..32),
        total: f64::from(rng.i32(..)) / 64.0,
        paid: rng.bool(),
        status: rng.choice([Status::Open, Status::Shipped, Status::Cancelled]).unwrap(),
        note: rng.bool().then(|| text(rng, pieces)),
        tags: (0..rng.usize(..3)).map(|_| text(rng, pieces)).collect(),
        address: Address { city: text(rng, pieces), zip: text(rng, pieces) },
    }
}

/// Any inner part of this is a valid value too, so it shows a part being taken for the whole.
#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Tree {
    leaf: Option<String>,
    more: Vec<Tree>,
}

fn tree(rng: &mut Rng, depth: usize) -> Tree {
    Tree {
        leaf: rng.bool().then(|| text(rng, HOSTILE)),
        more: (0..rng.usize(..=depth)).map(|_| tree(rng, depth - 1)).collect(),
    }
}

fn written(value: &impl Serialize, rng: &mut Rng) -> String {
    if rng.bool() { serde_json::to_string(value) } else { serde_json::to_string_pretty(value) }
        .unwrap()
}

#[test]
fn a_valid_reply_needs_no_repair_whatever_its_strings_hold() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let json = written(&order(&mut rng, HOSTILE), &mut rng);
        let by_serde: Order = serde_json::from_str(&json).unwrap();
        assert_eq!(parse_exact::<Order>(&json).expect(&json), by_serde);
        assert_eq!(parse::<Order>(&json).expect(&json), by_serde);
    }
}

#[test]
fn every_prefix_of_a_valid_reply_is_refused() {
    fn check<T: Schema + serde::de::DeserializeOwned>(lead: &str, json: &str) {
        let reply = format!("{lead}{json}");
        assert!(parse::<T>(&reply).is_ok(), "{reply}");
        for (end, _) in reply.char_indices() {
            assert!(parse::<T>(&reply[..end]).is_err(), "{}", &reply[..end]);
        }
    }
    let mut rng = Rng::with_seed(2);
    for _ in 0..150 {
        let lead = rng.choice(["", "```json\n", "Here it is: "]).unwrap();
        check::<Order>(lead, &written(&order(&mut rng, HOSTILE), &mut rng));
        check::<Tree>(lead, &written(&tree(&mut rng, 2), &mut rng));
        check::<Vec<Tree>>(
            lead,
            &written(
                &serde_json::json!({"items": [tree(&mut rng, 1), tree(&mut rng, 1)]}),
                &mut rng,
            ),
        );
    }
}

/// Applies `change` to each stretch of `json` that is outside its strings.
fn outside_strings(json: &str, change: impl Fn(&str) -> String) -> String {
    let mut changed = String::new();
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        strings.next();
        let end = start + strings.byte_offset();
        changed += &(change(&rest[..start]) + &rest[start..end]);
        rest = &rest[end..];
    }
    changed + &change(rest)
}

fn damage(json: &str, rng: &mut Rng) -> String {
    let damaged = match rng.u8(..11) {
        0 => outside_strings(json, |part| part.replace('}', ",}")),
        1 => json.replacen('{', "{ /* an order */", 1),
        2 => outside_strings(json, |part| part.replace(',', "，").replace(':', "：")),
        3 => outside_strings(json, |part| part.replace("true", "True").replace("null", "None")),
        4 => outside_strings(json, |part| part.replace("true", "\"true\"")),
        5 => json.replace("\"customer\"", "customer").replace("\"zip\"", "ZIP"),
        6 => json
            .replace("\\\"", "\u{1}")
            .replace('\'', "\\'")
            .replace('"', "'")
            .replace('\u{1}', "\""),
        7 => json.replace("\\\\", "\u{1}").replace("\\n", "\n").replace('\u{1}', "\\\\"),
        8 => serde_json::to_string(json).unwrap(),
        9 => json.replace("\"open\"", "\"OPEN\""),
        _ => json.to_owned(),
    };
    let is_object = damaged.starts_with('{');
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
    if is_object { rng.choice(frames).unwrap().replace('§', &damaged) } else { damaged }
}

#[test]
fn a_damaged_reply_gives_the_original_value_or_an_error() {
    let mut rng = Rng::with_seed(3);
    for (pieces, least_recovered) in [(PLAIN, 2950), (HOSTILE, 2500)] {
        let mut recovered = 0;
        for _ in 0..3000 {
            let order = order(&mut rng, pieces);
            let reply = damage(&written(&order, &mut rng), &mut rng);
            if let Ok(read) = parse::<Order>(&reply) {
                assert_eq!(read, order, "{reply}");
                recovered += 1;
            }
        }
        assert!(recovered >= least_recovered, "{recovered}");
    }
}

#[test]
fn bare_quotes_give_the_original_value_or_an_error() {
    let mut rng = Rng::with_seed(4);
    let mut recovered = 0;
    for _ in 0..10_000 {
        let mut order = order(&mut rng, &["word", " "]);
        order.note =
            Some(text(&mut rng, &["\"", "\"word\"", "word", " ", "8", ", ", ": ", "}", "北"]));
        let reply = written(&order, &mut rng).replace("\\\"", "\"");
        if let Ok(read) = parse::<Order>(&reply) {
            assert_eq!(read, order, "{reply}");
            recovered += usize::from(order.note.unwrap().contains('"'));
        }
    }
    assert!(recovered > 500, "{recovered}");
}

#[path = "../../macros/src/pattern.rs"]
mod pattern;

/// What the derive would write for a parsed pattern.
fn lasting(parsed: pattern::Expression) -> deepseek_typed::__private::Expression {
    use deepseek_typed::__private::Expression as Const;
    use pattern::Expression::*;
    let all = |parts: Vec<_>| &*Vec::from_iter(parts.into_iter().map(lasting)).leak();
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
    let mut refused = 0;
    let mut missed = 0;
    for _ in 0..30_000 {
        let pattern = text(&mut rng, PIECES);
        let sample = text(&mut rng, &["a", "b", "é", "1", "-", ".", " "]);
        let Ok(regex) = regex_lite::Regex::new(&pattern) else { continue };
        let may = lasting(pattern::parse(&pattern)).may_match(&Vec::from_iter(sample.chars()));
        assert!(may || !regex.is_match(&sample), "{pattern} on {sample}");
        refused += usize::from(!may);
        missed += usize::from(may && !regex.is_match(&sample));
    }
    assert!(refused > 5000, "{refused} refused, {missed} missed");
    assert!(missed * 10 < refused, "{refused} refused, {missed} missed");
}
