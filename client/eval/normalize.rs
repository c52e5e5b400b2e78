//! Turns a value's JSON into the tree that is compared, using its descriptor and the user's rules.
//!
//! All that does not count is taken out here, once. Scoring, the pairing of list items and
//! `differences` all read the result, so they cannot disagree about the rules.

use std::collections::BTreeMap;

use deepseek_typed_runtime::number::without_trailing_zeros;
use deepseek_typed_runtime::{InvalidPart, Shape};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::comparable::{Comparable, Content, Leaf, Member};
use super::descriptor::{ShapeKind, VisibleKeys, is_stored_quote, shape_of_value};
use super::path::PatternStep;
use super::rules::{ResolvedRules, RuleAction};

/// Builds the tree for a whole value.
pub(super) fn normalize(json: &Value, shape: &'static Shape, rules: &ResolvedRules) -> Comparable {
    let mut normalizer = Normalizer { rules, path: Vec::new() };
    normalizer.value(json, Some(shape)).unwrap_or_else(|| Comparable::new(Content::Null))
}

/// One step from a value to a part of it.
#[derive(Clone, Copy)]
enum Descent<'a> {
    Field(&'a str),
    MapKey(&'a str),
    Item,
}

/// Shapes are optional below, because a handwritten `Serialize` may write anything. JSON that the
/// descriptor does not explain is compared as it stands.
struct Normalizer<'a> {
    rules: &'a ResolvedRules,
    /// The way from the root to the part that is being read.
    path: Vec<Descent<'a>>,
}

impl<'a> Normalizer<'a> {
    /// Gives `None` if a rule ignores the part.
    fn child(
        &mut self,
        descent: Descent<'a>,
        json: &'a Value,
        shape: Option<&'static Shape>,
    ) -> Option<Comparable> {
        self.path.push(descent);
        let child = self.value(json, shape);
        self.path.pop();
        child
    }

    fn value(&mut self, json: &'a Value, shape: Option<&'static Shape>) -> Option<Comparable> {
        let rule = match self.action_here() {
            Some(RuleAction::Ignore) => return None,
            Some(RuleAction::Judge(rule)) => Some(rule.clone()),
            None => None,
        };

        let value = Comparable::new(self.content(json, shape));
        if rule.is_none() || value.is_null() {
            return Some(value);
        }

        // No function may call an invalid part right.
        if value.has_invalid {
            return Some(Comparable::new(Content::Invalid(value.to_json())));
        }

        // The function judges the part as a whole, even if it is a list or an object.
        let leaf = Leaf { json: value.to_json(), canonical: value.fingerprint.to_string(), rule };
        Some(Comparable::new(Content::Leaf(leaf)))
    }

    fn action_here(&self) -> Option<&'a RuleAction> {
        let rule = self.rules.by_path.iter().find(|rule| self.is_at(&rule.path))?;
        Some(&rule.action)
    }

    fn is_at(&self, path: &[PatternStep]) -> bool {
        path.len() == self.path.len()
            && path.iter().zip(&self.path).all(|(step, descent)| match (step, descent) {
                (PatternStep::Key(key), Descent::Field(name)) => key == name,
                (PatternStep::Key(key), Descent::MapKey(name)) => self.fold(key) == self.fold(name),
                (PatternStep::AnyKey, Descent::MapKey(_)) | (PatternStep::Item, Descent::Item) => {
                    true
                }
                _ => false,
            })
    }

    fn content(&mut self, json: &'a Value, shape: Option<&'static Shape>) -> Content {
        if InvalidPart::from_stored(json).is_some() {
            return Content::Invalid(json.clone());
        }
        let shape = shape.and_then(|shape| shape_of_value(shape, json));
        let form = shape.map(ShapeKind::of);

        match json {
            Value::Null => Content::Null,
            Value::String(text) => self.string(text, form),
            Value::Bool(_) | Value::Number(_) => scalar(json),
            Value::Array(items) => match form {
                Some(ShapeKind::Tuple { item, .. }) => {
                    Content::Tuple(self.items(items, Some(item)))
                }
                Some(ShapeKind::List(item) | ShapeKind::AnyJson(item)) => {
                    Content::List(self.items(items, Some(item)))
                }
                _ => Content::List(self.items(items, None)),
            },
            Value::Object(object) => match form {
                // Where the words stand in the input does not count.
                Some(ShapeKind::Quote) if is_stored_quote(object) => {
                    self.content(&json["text"], None)
                }
                Some(ShapeKind::Map { value, .. } | ShapeKind::AnyJson(value)) => {
                    self.map(object, value)
                }
                _ => self.fields(json, object, shape),
            },
        }
    }

    fn string(&self, text: &str, form: Option<ShapeKind>) -> Content {
        let canonical = match form {
            Some(ShapeKind::Decimal) => canonical_decimal(text).to_owned(),
            // `mW` and `MW` may be two variants, so the case of a variant's name always counts.
            Some(ShapeKind::Names(_) | ShapeKind::Enum { .. }) => text.to_owned(),
            _ => self.fold(text),
        };
        // The mark keeps the string "1" apart from the number 1.
        let canonical = format!("\"{canonical}");
        Content::Leaf(Leaf { json: text.into(), canonical, rule: None })
    }

    /// Spells text so that texts which count as equal are the same.
    fn fold(&self, text: &str) -> String {
        // An accent may be part of its letter or follow it, depending on where a label was typed.
        if !self.rules.ignore_case {
            return text.nfc().collect();
        }
        // Lower case alone would keep `ß` apart from `SS`, and `ς` from `σ`.
        text.nfd().flat_map(char::to_lowercase).flat_map(char::to_uppercase).collect()
    }

    fn items(&mut self, items: &'a [Value], shape: Option<&'static Shape>) -> Vec<Comparable> {
        items.iter().filter_map(|item| self.child(Descent::Item, item, shape)).collect()
    }

    fn map(&mut self, entries: &'a Map<String, Value>, shape: &'static Shape) -> Content {
        // Sorted, so that the result does not depend on the order of a `HashMap`.
        let entries: BTreeMap<&String, &Value> = entries.iter().collect();
        let mut members = BTreeMap::new();

        for (name, json) in entries {
            let value = self.child(Descent::MapKey(name), json, Some(shape));
            let Some(value) = value.filter(|value| !value.is_null()) else {
                continue;
            };

            // Two keys of one map may fold to the same text. Both must still be scored.
            let mut key = self.fold(name);
            while members.contains_key(&key) {
                key.push('\0');
            }
            members.insert(key, Member { name: name.clone(), value });
        }
        Content::Object(members)
    }

    /// Reads a struct, or an enum's variant that has data. `object` is the content of `json`.
    fn fields(
        &mut self,
        json: &Value,
        object: &'a Map<String, Value>,
        shape: Option<&'static Shape>,
    ) -> Content {
        let visible = shape.map(|shape| VisibleKeys::of(shape, json));
        let others_are_hidden = visible.as_ref().is_some_and(|keys| keys.account_for(object));
        let is_cited = matches!(shape.map(ShapeKind::of), Some(ShapeKind::Cited(_)));
        let mut members = BTreeMap::new();

        for (name, json) in object {
            let key = visible.as_ref().and_then(|keys| keys.get(name));
            if key.is_none() && others_are_hidden {
                continue;
            }
            if is_cited && self.rules.cited_by_value && name == "quote" {
                continue;
            }

            let shape = key.map(|key| key.field.shape);
            let Some(mut value) = self.child(Descent::Field(name), json, shape) else {
                continue;
            };
            if value.is_null() {
                if !key.is_some_and(|key| key.is_variant) {
                    continue;
                }
                // `{"Cash": null}` and `{"Card": null}` differ, so the name stands for the null.
                value = Comparable::new(scalar(&name.as_str().into()));
            }
            members.insert(name.clone(), Member { name: name.clone(), value });
        }
        Content::Object(members)
    }
}

fn scalar(json: &Value) -> Content {
    let mut canonical = json.to_string();
    if canonical == "-0.0" {
        canonical.remove(0);
    }
    Content::Leaf(Leaf { json: json.clone(), canonical, rule: None })
}

/// A decimal keeps its scale when it is serialised, but `1.50` is `1.5` and `-0.00` is `0`.
fn canonical_decimal(text: &str) -> &str {
    let digits = without_trailing_zeros(text);
    if digits == "-0" { "0" } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_zeros_after_the_point_are_dropped_from_a_decimal() {
        let canonical = ["1.50", "100", "100.00", "-0.00", "-0.10"].map(canonical_decimal);
        assert_eq!(canonical, ["1.5", "100", "100", "0", "-0.1"]);
    }

    #[test]
    fn case_is_ignored_beyond_ascii() {
        let rules = ResolvedRules { ignore_case: true, ..ResolvedRules::default() };
        let normalizer = Normalizer { rules: &rules, path: Vec::new() };

        assert_eq!(normalizer.fold("Straße οδός"), normalizer.fold("STRASSE ΟΔΌΣ"));
        assert_ne!(normalizer.fold("café"), normalizer.fold("CAFE"));
    }

    #[test]
    fn an_accent_may_be_written_either_way() {
        let normalizer = Normalizer { rules: &ResolvedRules::default(), path: Vec::new() };
        assert_eq!(normalizer.fold("caf\u{e9}"), normalizer.fold("cafe\u{301}"));
    }
}
