//! Matches the names in a reply against the keys and variants of a descriptor.
//!
//! A model often writes `InProgress` or `in progress` for `in_progress`. The decoder repairs such a
//! name when it can mean only one thing, and these functions decide when that is.

use super::plain_form::{PlainForm, for_ascii_names};
use super::shape::{Field, Shape};
use crate::json;
use crate::lean::contains;

/// How many names a message lists before it ends in an ellipsis.
pub(crate) const MAX_LISTED: usize = 24;

/// The shortest name that counts when it is found inside a longer word. A shorter one is there by
/// chance too often, as `low` is in `yellow`.
const MIN_EMBEDDED_NAME: usize = 4;

/// Whether two names differ at most in case, as `in_progress` and `InProgress` do.
#[inline(never)]
pub fn alike(first: &str, second: &str) -> bool {
    first == second || folded(first).eq(folded(second))
}

/// The name in lower case, without the separators between its words.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim();
    name.char_indices()
        .filter(move |&(index, ch)| !joins_words(name, index, ch))
        .flat_map(|(_, ch)| ch.to_lowercase())
}

/// Whether `ch`, at `index` in `name`, is a separator between two letters. Anywhere else it has a
/// meaning: `A-` is not `A`, and `1-2` is not `12`.
fn joins_words(name: &str, index: usize, ch: char) -> bool {
    matches!(ch, '_' | '-' | ' ')
        && name[..index].ends_with(char::is_alphabetic)
        && name[index + 1..].starts_with(char::is_alphabetic)
}

/// As [`alike`], for names that are values and not keys. Case is kept in a symbol, since `mW` is
/// not `MW`.
fn same_word(known: &str, written: &str) -> bool {
    let written = written.trim();
    if known == written {
        return true;
    }
    alike(known, written) && !is_symbol(known) && !is_symbol(written)
}

/// Whether a name looks like a unit or a code: `kWh`, `MHz`, or anything of one or two bytes.
fn is_symbol(name: &str) -> bool {
    match name.as_bytes() {
        [b'a'..=b'z', b'A'..=b'Z', ..] => true,
        [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] => true,
        bytes => bytes.len() <= 2,
    }
}

/// The letters and digits of `text`, in lower case.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|ch| ch.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The index of the field that serde takes `name` for, or else of the only one that is [`alike`].
pub(crate) fn find(fields: &[Field], name: &str) -> Option<usize> {
    if let Some(index) = fields.iter().position(|field| field.answers_to(name)) {
        return Some(index);
    }

    let mut candidates = fields.iter().enumerate().filter(|(_, field)| has_name_like(field, name));
    let (index, _) = candidates.next()?;
    if candidates.next().is_some() {
        return None;
    }
    Some(index)
}

/// The index of the variant that serde takes `name` for, or else of the one that it
/// [matches loosely](find_loosely).
pub(crate) fn find_variant(variants: &[Field], name: &str) -> Option<usize> {
    if let Some(index) = variants.iter().position(|variant| variant.answers_to(name)) {
        return Some(index);
    }
    let with_index =
        |(index, variant): (usize, &Field)| variant.names().map(move |name| (index, name));
    let mut names = variants.iter().enumerate().flat_map(with_index);
    find_loosely(&mut names, plain_form_for(variants), name)
}

/// The index of the only choice that looks the same as `written`, or else of the only one that
/// differs just in letter case. A choice may have several names.
pub(crate) fn find_loosely(
    names: &mut dyn Iterator<Item = (usize, &str)>,
    plain_form: PlainForm,
    written: &str,
) -> Option<usize> {
    let written = plain_form(written.trim());
    let mut same_looking = Vec::new();
    let mut in_other_case = Vec::new();
    let mut case_is_meaningless = false;
    for (index, name) in names {
        let name = plain_form(name);
        if name == written {
            same_looking.push(index);
        } else if alike(&name, &written) {
            in_other_case.push(index);
            case_is_meaningless |= same_word(&name, &written);
        }
    }

    if same_looking.is_empty() && case_is_meaningless {
        return only_index(&in_other_case);
    }
    only_index(&same_looking)
}

/// The index that `indices` consist of, once or several times over.
fn only_index(indices: &[usize]) -> Option<usize> {
    let (first, others) = indices.split_first()?;
    others.iter().all(|other| other == first).then_some(*first)
}

/// The form in which a name is compared with those of `variants`.
pub(crate) fn plain_form_for(variants: &[Field]) -> PlainForm {
    variants.iter().find_map(|variant| variant.plain_form).unwrap_or(for_ascii_names)
}

/// Whether an unknown `name` may be a try at one of `variants`, as `High.` and `very high` are.
pub(crate) fn resembles(variants: &[Field], name: &str) -> bool {
    let plain_form = plain_form_for(variants);
    let name = &*plain_form(name);
    let whole = letters(name);
    let words: Vec<String> = name.split(|ch: char| !ch.is_alphanumeric()).map(letters).collect();

    for known in variants.iter().flat_map(Field::names).map(|known| letters(&plain_form(known))) {
        if known.is_empty() {
            continue;
        }
        let is_embedded = known.len() >= MIN_EMBEDDED_NAME && contains(&whole, &known);
        if whole == known || words.contains(&known) || is_embedded {
            return true;
        }
    }
    false
}

/// Whether an object of this shape can have a key that is [`alike`] `key`.
pub(crate) fn has_key(shape: &'static Shape, key: &str) -> bool {
    let fields = match shape.present() {
        Shape::Object(fields) => fields,
        // Serde also reads a unit variant from an object whose one key is its name.
        Shape::Choice { names, .. } => names,
        Shape::Union { variants, .. } => {
            return variants.iter().any(|variant| has_key(variant.shape, key));
        }
        _ => return false,
    };

    // A clean reply has the exact key, and is spared the folding.
    if fields.iter().any(|field| field.key.raw == key && !field.flattened) {
        return true;
    }
    fields.iter().any(|field| {
        if field.flattened { has_key(field.shape, key) } else { has_name_like(field, key) }
    })
}

fn has_name_like(field: &Field, name: &str) -> bool {
    field.names().any(|known| alike(known, name))
}

/// The keys of the first few `fields`, for a message.
pub(crate) fn listed(fields: &[Field]) -> String {
    quoted(&mut fields.iter().filter(|field| !field.flattened).map(|field| field.key.raw))
}

/// The first few `names` as JSON strings, for a message.
pub(crate) fn quoted(names: &mut dyn Iterator<Item = &str>) -> String {
    let shown: Vec<String> = names.take(MAX_LISTED).map(json::quote).collect();
    let mut text = shown.join(", ");
    if names.next().is_some() {
        text.push_str(", …");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::shape::field;

    fn variants<const N: usize>(names: [&'static str; N]) -> [Field; N] {
        names.map(|name| field(name, "", &Shape::Null))
    }

    #[test]
    fn only_a_separator_between_letters_is_ignored() {
        assert!(alike("in_progress", " In Progress"));
        assert!(!alike("A-", "A"));
        assert!(!alike("1-2", "12"));
    }

    #[test]
    fn a_symbol_keeps_its_case() {
        let units = variants(["mW", "watt"]);
        assert_eq!(find_variant(&units, "MW"), None);
        assert_eq!(find_variant(&units, "Watt"), Some(1));
    }

    #[test]
    fn a_name_that_is_like_two_fields_finds_neither() {
        let fields = variants(["user_id", "userId"]);
        assert_eq!(find(&fields, "UserId"), None);
        assert_eq!(find(&fields, "userId"), Some(1));
    }

    #[test]
    fn a_short_name_inside_another_word_is_no_resemblance() {
        let levels = variants(["low", "high"]);
        assert!(resembles(&levels, "very low"));
        assert!(resembles(&levels, "highest"));
        assert!(!resembles(&levels, "yellow"));
    }
}
