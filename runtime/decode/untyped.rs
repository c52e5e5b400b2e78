//! Decodes an object that no type describes, such as the arguments of a tool given at run time.
//!
//! Without a type no damage has one sure reading, so the text must be strict JSON. Only the escapes
//! in its strings are repaired, because there the input shows what was meant.

use serde_json::{Number, Value};

use super::artefact::{Artefact, is_suspect};
use super::options::DecodeOptions;
use super::syntax;
use crate::json::{Tree, number};
use crate::outcome::{Repair, Verdict};
use crate::source::Escapes;

const NOT_AN_OBJECT: &str = "expected one valid JSON object, with no key twice";

/// The object in `text`, unless a `Value` would lose a part of it.
#[inline]
pub fn untyped<F>(text: &str, options: &DecodeOptions) -> Verdict<Value, F> {
    let mut value = match parse_without_loss(text) {
        Ok(value) => value,
        Err(message) => return Verdict::reject(message),
    };

    let mut is_mended = false;
    for text in strings_in(&mut value).into_iter().filter(|text| is_suspect(text)) {
        match options.source.check_escapes(text) {
            Escapes::AsMeant => {}
            Escapes::Mended(mended) if options.allow_repairs => {
                *text = mended;
                is_mended = true;
            }
            _ => return Verdict::reject(&format!("a string {}", Artefact::WrongEscapes.message())),
        }
    }

    let mut verdict = Verdict::accept(value);
    if is_mended {
        verdict.repairs.add(Repair::Escapes);
    }
    verdict
}

#[inline]
fn parse_without_loss(text: &str) -> Result<Value, &'static str> {
    let mut tree = Tree::over(text);
    let object = syntax::parse_whole(text, &mut tree, 0).map_err(|_| NOT_AN_OBJECT)?.node;
    // Serde would keep the last value of a repeated key, and drop the others unseen.
    if tree.repeats_a_key(object) {
        return Err(NOT_AN_OBJECT);
    }
    let value = serde_json::from_str(text).ok().filter(Value::is_object).ok_or(NOT_AN_OBJECT)?;

    // With serde_json's feature `arbitrary_precision`, a `Value` keeps any digits.
    let is_kept =
        |digits: &str| digits.parse::<Number>().is_ok_and(|kept| kept.to_string() == digits);
    if !tree.long_integers(object).into_iter().all(|digits| is_kept(tree.text(digits))) {
        return Err(number::LONG_INTEGER);
    }
    Ok(value)
}

fn strings_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter_mut().flat_map(strings_in).collect(),
        Value::Object(members) => members.values_mut().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    #[test]
    fn an_untyped_value_must_be_a_strict_object_without_repeated_keys() {
        let no_input = Source::default();
        let read = |text| untyped::<()>(text, &DecodeOptions::new(&no_input)).value;

        assert_eq!(read(r#"{"a": 1}"#), Some(serde_json::json!({"a": 1})));
        assert_eq!(read(r#"{"a": 1,}"#), None);
        assert_eq!(read(r#"{"a": {"b": 1, "b": 2}}"#), None);
        assert_eq!(read("[1]"), None);
    }
}
