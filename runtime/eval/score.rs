//! Compares an answer with its label, field by field.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::pairing::best_pairs;
use crate::schema::format::Format;
use crate::schema::shape::Shape;

/// Items that are not equal are paired among this many at a time, as that takes cubic time.
const BLOCK: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Right,
    Wrong,
    Omitted,
    Invented,
}

/// A value with all that does not count taken out: spans, null members and a decimal's last zeros.
#[derive(Default)]
pub(super) enum Plain {
    #[default]
    Absent,
    Leaf(Value),
    /// Only in a tuple or an array does the order count.
    List {
        items: Vec<Plain>,
        ordered: bool,
    },
    Object(BTreeMap<String, Plain>),
}

/// The shape under `key`, as far as the name that it is serialised with shows.
fn member(shape: &'static Shape, key: &str) -> Option<&'static Shape> {
    match shape.present() {
        Shape::Object(fields) => fields.iter().find_map(|field| match field.flattened {
            true => member(field.shape, key),
            false => field.answers_to(key).then_some(field.shape),
        }),
        Shape::Union { variants, .. } => {
            variants.iter().find_map(|variant| member(variant.shape, key))
        }
        _ => None,
    }
}

impl Plain {
    pub(super) fn new(json: Value, shape: Option<&'static Shape>) -> Self {
        let core = shape.map(Shape::present);
        match (json, core) {
            (Value::Null, _) => Self::Absent,
            (Value::String(text), Some(Shape::String(Some(syntax))))
                if syntax.format == Format::Decimal && text.contains('.') =>
            {
                Self::Leaf(text.trim_end_matches('0').trim_end_matches('.').into())
            }
            (Value::Array(items), _) => {
                let (item, ordered) = match core {
                    Some(Shape::List { item, size, .. }) => (Some(*item), size.is_some()),
                    _ => (None, false),
                };
                Self::List {
                    items: items.into_iter().map(|json| Self::new(json, item)).collect(),
                    ordered,
                }
            }
            (Value::Object(mut quote), _)
                if quote.len() == 3
                    && ["text", "span", "occurrences"]
                        .iter()
                        .all(|key| quote.contains_key(*key)) =>
            {
                Self::Leaf(quote["text"].take())
            }
            (Value::Object(mut members), _) => {
                // If each field of the type is there, any other key is one that the model never sees.
                if let Some(Shape::Object(fields)) = core
                    && fields
                        .iter()
                        .all(|field| members.contains_key(field.key.raw) && !field.flattened)
                {
                    members.retain(|key, _| fields.iter().any(|field| field.answers_to(key)));
                }
                let given = members.into_iter().filter(|(_, json)| !json.is_null());
                let plain = |(key, json): (String, _)| {
                    let inner = Self::new(json, shape.and_then(|shape| member(shape, &key)));
                    (key, inner)
                };
                Self::Object(given.map(plain).collect())
            }
            (leaf, _) => Self::Leaf(leaf),
        }
    }

    /// Equal for values that mean the same. Stored reports name their cases by it.
    pub(super) fn canonical(&self) -> String {
        match self {
            Self::Absent => "null".to_owned(),
            Self::Leaf(leaf) => leaf.to_string(),
            Self::List { items, ordered } => {
                let mut items: Vec<_> = items.iter().map(Self::canonical).collect();
                if !ordered {
                    items.sort();
                }
                format!("[{}]", items.join(","))
            }
            Self::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, inner)| format!("{}:{},", Value::from(&**key), inner.canonical()));
                format!("{{{}}}", members.collect::<String>())
            }
        }
    }
}

impl From<Plain> for Value {
    fn from(plain: Plain) -> Self {
        match plain {
            Plain::Absent => Self::Null,
            Plain::Leaf(leaf) => leaf,
            Plain::List { items, .. } => items.into_iter().collect(),
            Plain::Object(members) => members.into_iter().collect(),
        }
    }
}

/// Tells `count` the path and the outcome of each leaf that either side has.
pub(super) fn compare(
    label: &Plain,
    answer: &Plain,
    path: &str,
    count: &mut dyn FnMut(&str, Outcome),
) {
    const ABSENT: &Plain = &Plain::Absent;
    let (no_members, under) =
        (
            BTreeMap::new(),
            |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") },
        );
    match (label, answer) {
        (Plain::Absent, Plain::Absent) => {}
        (Plain::Leaf(label), Plain::Leaf(answer)) => {
            count(path, if label == answer { Outcome::Right } else { Outcome::Wrong })
        }
        (Plain::Leaf(_), Plain::Absent) => count(path, Outcome::Omitted),
        (Plain::Absent, Plain::Leaf(_)) => count(path, Outcome::Invented),
        (Plain::Object(_) | Plain::Absent, Plain::Object(_) | Plain::Absent) => {
            let [label, answer] = [label, answer]
                .map(|side| if let Plain::Object(members) = side { members } else { &no_members });
            for key in label.keys().chain(answer.keys().filter(|key| !label.contains_key(*key))) {
                compare(
                    label.get(key).unwrap_or(ABSENT),
                    answer.get(key).unwrap_or(ABSENT),
                    &under(key),
                    count,
                );
            }
        }
        (Plain::List { .. } | Plain::Absent, Plain::List { .. } | Plain::Absent) => {
            let ordered = matches!(label, Plain::List { ordered: true, .. });
            let [label, answer] = [label, answer]
                .map(|side| if let Plain::List { items, .. } = side { &items[..] } else { &[] });
            let pairs = if ordered {
                in_order(label.iter().collect(), answer.iter().collect())
            } else {
                paired(label, answer)
            };
            for (label, answer) in pairs {
                compare(label, answer, &format!("{path}[]"), count);
            }
        }
        // Two variants of different forms.
        _ => {
            compare(label, ABSENT, path, count);
            compare(ABSENT, answer, path, count);
        }
    }
}

type Pair<'a> = (&'a Plain, &'a Plain);

fn in_order<'a>(mut labels: Vec<&'a Plain>, mut answers: Vec<&'a Plain>) -> Vec<Pair<'a>> {
    let len = labels.len().max(answers.len());
    labels.resize(len, &Plain::Absent);
    answers.resize(len, &Plain::Absent);
    labels.into_iter().zip(answers).collect()
}

/// Pairs equal items, and the rest so that as many fields as possible are right.
fn paired<'a>(labels: &'a [Plain], answers: &'a [Plain]) -> Vec<Pair<'a>> {
    let mut unused = HashMap::<_, Vec<_>>::new();
    answers
        .iter()
        .enumerate()
        .for_each(|(index, item)| unused.entry(item.canonical()).or_default().push(index));
    let (mut pairs, mut left) = (Vec::new(), Vec::new());
    for label in labels {
        match unused.get_mut(&label.canonical()).and_then(Vec::pop) {
            Some(index) => pairs.push((label, &answers[index])),
            None => left.push(label),
        }
    }
    let mut spare: Vec<_> = unused.into_values().flatten().collect();
    spare.sort_unstable();
    for block in in_order(left, spare.iter().map(|index| &answers[*index]).collect()).chunks(BLOCK)
    {
        let likeness = |row: usize, column: usize| {
            let mut likeness = 0;
            if block.len() > 1 {
                compare(block[row].0, block[column].1, "", &mut |_, outcome| {
                    likeness += match outcome {
                        Outcome::Right => 1 << 20,
                        Outcome::Wrong => 1,
                        _ => 0,
                    }
                });
            }
            likeness
        };
        let best = best_pairs(block.len(), likeness);
        pairs.extend(
            best.into_iter().enumerate().map(|(column, row)| (block[row].0, block[column].1)),
        );
    }
    pairs
}
