//! Matches keys and variant names, exactly or up to letter case.

use super::shape::{Field, Shape};

/// The name in lower case, without the `_`, `-` or space that joins two words. A separator next
/// to anything but letters stays, since `A-` is not `A` and `1-2` is not `12`.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim();
    let joins_words = move |&(at, letter): &(usize, char)| {
        let after_word = "_- ".contains(letter) && name[..at].ends_with(char::is_alphabetic);
        after_word && name[at + 1..].starts_with(char::is_alphabetic)
    };
    name.char_indices().filter(move |it| !joins_words(it)).flat_map(|it| it.1.to_lowercase())
}

/// Whether two names differ at most in case, as `in_progress` and `InProgress` do.
pub(crate) fn alike(first: &str, second: &str) -> bool {
    first == second || folded(first).eq(folded(second))
}

/// The letters and digits of `text`, in lower case.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The field that serde takes `name` for, or else the only one that is alike.
pub(crate) fn find<'a>(all: impl Iterator<Item = &'a Field> + Clone, name: &str) -> Option<usize> {
    let mut near = all.clone().enumerate().filter(|(_, field)| is_near(field, name));
    let exact = all.clone().position(|field| field.answers_to(name));
    exact.or_else(|| Some(near.next().filter(|_| near.next().is_none())?.0))
}

/// As [`alike`], for names that are values. In a symbol such as `mW` or `MHz`, case has a meaning.
pub(crate) fn same_word(own: &str, name: &str) -> bool {
    let is_symbol = |name: &str| match name.as_bytes() {
        [b'a'..=b'z', b'A'..=b'Z', ..] | [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] => true,
        letters => letters.len() <= 2,
    };
    own == name.trim() || (alike(own, name) && !is_symbol(own) && !is_symbol(name.trim()))
}

/// As [`find`], for names that are values.
pub(crate) fn find_variant(variants: &[Field], name: &str) -> Option<usize> {
    let fits = |at: &usize| variants[*at].names().any(|own| own == name || same_word(own, name));
    find(variants.iter(), name).filter(fits)
}

/// Whether an unknown `name` may be a try at one of `variants`, as `High.` and `very high` are.
pub(crate) fn resembles(variants: &[Field], name: &str) -> bool {
    let whole = letters(name);
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).map(letters).collect();
    let mut known =
        variants.iter().flat_map(Field::names).map(letters).filter(|own| !own.is_empty());
    known.any(|own| whole == own || words.contains(&own) || (own.len() > 3 && whole.contains(&own)))
}

fn is_near(field: &Field, name: &str) -> bool {
    field.names().any(|own| alike(own, name))
}

/// Whether an object of this shape can have a key like `key`.
pub(crate) fn has_key(shape: &'static Shape, key: &str) -> bool {
    let (Shape::Choice { names: all, .. } | Shape::Object(all)) = shape.present() else {
        return shape.present().parts().iter().any(|variant| has_key(variant.shape, key));
    };
    let has = |it: &Field| if it.flattened { has_key(it.shape, key) } else { is_near(it, key) };
    // The first test spares a clean reply the folding.
    all.iter().any(|it| it.key.raw == key && !it.flattened) || all.iter().any(has)
}

pub(crate) fn listed<'a>(fields: impl Iterator<Item = &'a Field>) -> String {
    quoted(fields.filter(|field| !field.flattened).map(|field| field.key.raw))
}

/// The first few names, for a message.
pub(crate) fn quoted<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let shown: Vec<_> = names.by_ref().take(24).map(crate::json::quote).collect();
    shown.join(", ") + names.next().map_or("", |_| ", …")
}
