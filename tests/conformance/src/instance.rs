//! Random instances of a JSON Schema, and random damage to them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const STRINGS: &[&str] = &[
    "",
    "a",
    "Ab",
    "abc",
    "hello",
    "two words",
    "naïve 北京 🦀",
    "q\"uo\\te\n",
    "null",
    "12",
    "{\"a\": [1,]}",
    "```",
];

/// A value that `schema` allows, as far as its keywords and the usual descriptions say.
pub fn of(schema: &Value, root: &Value, rng: &mut Rng, depth: usize) -> Value {
    if let Some(pointer) = schema["$ref"].as_str() {
        return of(root.pointer(&pointer[1..]).expect("a `$ref` resolves"), root, rng, depth);
    }
    if let Some(branches) = schema["anyOf"].as_array() {
        let shortest = branches.iter().min_by_key(|branch| {
            (branch.to_string().matches("$ref").count(), branch.to_string().len())
        });
        let mut branch = if depth > 5 { shortest } else { rng.choice(branches) }.unwrap().clone();
        if branch.get("description").is_none() {
            branch["description"] = schema["description"].clone();
        }
        return of(&branch, root, rng, depth);
    }
    let description = schema["description"].as_str().unwrap_or_default();
    match schema["type"].as_str().expect("a node has a type") {
        "null" => Value::Null,
        "boolean" => rng.bool().into(),
        "integer" => {
            let min = schema["minimum"].as_i64().unwrap_or(-1000);
            let max = schema["maximum"].as_i64().unwrap_or(min + 2000);
            [min, max, rng.i64(min..=max)][rng.usize(..3)].into()
        }
        "number" => {
            let bound =
                |closed: &str, open: &str| schema[closed].as_f64().or(schema[open].as_f64());
            let min = bound("minimum", "exclusiveMinimum").unwrap_or(-64.0);
            let max = bound("maximum", "exclusiveMaximum").unwrap_or(min + 128.0);
            (min + (max - min) * f64::from(rng.u8(1..)) / 256.0).into()
        }
        "string" => match schema["enum"].as_array() {
            Some(names) => rng.choice(names).unwrap().clone(),
            None if let Some((least, most)) = lengths(description, " character") => {
                "é".repeat(rng.usize(least..=most)).into()
            }
            None => string(&format!("{} {description}", schema["format"]), rng),
        },
        "array" => {
            let (least, most) = lengths(description, " item").unwrap_or((0, 3));
            let len = if depth > 5 { least } else { rng.usize(least..=most) };
            (0..len).map(|_| of(&schema["items"], root, rng, depth + 1)).collect()
        }
        _ => {
            let properties = schema["properties"].as_object().unwrap();
            properties
                .iter()
                .map(|(key, schema)| (key.clone(), of(schema, root, rng, depth + 1)))
                .collect::<Map<_, _>>()
                .into()
        }
    }
}

/// The lengths that words such as "2 to 3 items" or "at most 5 characters" allow.
fn lengths(description: &str, unit: &str) -> Option<(usize, usize)> {
    let words: Vec<_> = description.split_once(unit)?.0.rsplit(' ').collect();
    let last: usize = words[0].parse().ok()?;
    Some(match *words.get(1)? {
        "exactly" => (last, last),
        "least" => (last, last + 2),
        "most" => (0, last),
        _ => (words[2].parse().ok()?, last),
    })
}

fn string(hint: &str, rng: &mut Rng) -> Value {
    if let Some((_, example)) = hint.split_once("e.g. \"") {
        return example.split('"').next().into();
    }
    let date = format!("{}-{:02}-{:02}", rng.u16(1900..2100), rng.u8(1..=12), rng.u8(1..=28));
    let time = format!(
        "{:02}:{:02}:{:02}{}",
        rng.u8(..24),
        rng.u8(..60),
        rng.u8(..60),
        ["", ".25"][rng.usize(..2)]
    );
    let by_hint = [
        ("\"email\"", format!("u{}@example.org", rng.u8(..))),
        ("\"hostname\"", format!("h{}.example.org", rng.u8(..))),
        ("\"ipv4\"", format!("10.0.{}.1", rng.u8(..))),
        ("\"ipv6\"", format!("2001:db8::{:x}", rng.u16(1..))),
        ("\"uuid\"", uuid::Uuid::from_u128(rng.u128(..)).to_string()),
        ("IPv4:port", format!("10.0.0.1:{}", rng.u16(..))),
        ("[IPv6]:port", format!("[fe80::1]:{}", rng.u16(..))),
        ("IP address", format!("fe80::{:x}", rng.u16(1..))),
        ("URL", format!("https://example.org/{}", rng.u8(..))),
        ("[zone]", format!("{date}T{time}+00:00[UTC]")),
        ("RFC 3339", format!("{date}T{time}{}", ["Z", "+02:00", "-03:30"][rng.usize(..3)])),
        ("DDTHH", format!("{date}T{time}")),
        ("YYYY", date),
        ("HH:MM", time),
        ("one character", rng.char(..).to_string()),
        ("decimal", format!("{}.{:020}", rng.i16(..), rng.u64(..))),
    ];
    by_hint
        .into_iter()
        .find(|(word, _)| hint.contains(word))
        .map_or_else(|| json!(rng.choice(STRINGS)), |(_, text)| text.into())
}

/// Changes one place in `value`. Keys are only ever added, as an absent optional one is allowed.
pub fn mutate(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(members) => members.values_mut().collect(),
        _ => Vec::new(),
    };
    if rng.u8(..4) > 0
        && let Some(child) = rng.choice(children)
    {
        return mutate(child, rng);
    }
    let others = [
        json!(null),
        json!(true),
        json!(-1),
        json!(0),
        json!(1.5),
        json!(70_000),
        json!(""),
        json!("12"),
        json!("zz"),
        json!([[1]]),
        json!({"zz": 1}),
    ];
    let other = rng.choice(others).unwrap();
    match value {
        Value::Object(members) if rng.bool() => _ = members.insert("surplus".to_owned(), other),
        Value::Array(items) if rng.bool() => items.push(other),
        Value::String(text) if rng.bool() => {
            *text = [text.to_uppercase(), format!("{text} "), format!("{text}.")][rng.usize(..3)]
                .clone()
        }
        Value::Number(number) if rng.bool() => {
            *value = json!(number.as_f64().unwrap() as i64 / 2 * 2 + rng.i64(-2..=2))
        }
        _ => *value = other,
    }
}
