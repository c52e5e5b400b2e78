//! Matches keys and variant names, exactly or up to letter case.

use crate::schema::shape::{Field, Shape};

/// The name in lower case, without the `_`, `-` or space that joins two words. A separator next
/// to anything but letters stays, since `A-` is not `A` and `1-2` is not `12`.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim();
    let joins_words = move |at: usize| {
        name[..at].ends_with(char::is_alphabetic) && name[at + 1..].starts_with(char::is_alphabetic)
    };
    name.char_indices()
        .filter(move |&(at, letter)| !(matches!(letter, '_' | '-' | ' ') && joins_words(at)))
        .flat_map(|(_, letter)| letter.to_lowercase())
}

/// Whether two names differ at most in case, as `in_progress` and `InProgress` do.
pub(crate) fn alike(first: &str, second: &str) -> bool {
    first == second || folded(first).eq(folded(second))
}

pub(super) enum Found {
    Exact(usize),
    Alike(usize),
}

impl Found {
    pub(super) fn index(self) -> usize {
        let (Self::Exact(index) | Self::Alike(index)) = self;
        index
    }
}

/// The field that serde takes `name` for, or else the only one that is alike.
pub(super) fn find<'a>(
    fields: impl Iterator<Item = &'a Field> + Clone,
    name: &str,
) -> Option<Found> {
    if let Some(index) = fields.clone().position(|field| field.answers_to(name)) {
        return Some(Found::Exact(index));
    }
    let name = name.trim();
    let mut near = fields.enumerate().filter(|(_, field)| is_near(field, name));
    near.next().filter(|_| near.next().is_none()).map(|(index, _)| Found::Alike(index))
}

fn is_near(field: &Field, name: &str) -> bool {
    alike(field.key.raw, name) || field.aliases.iter().any(|alias| alike(alias, name))
}

/// Whether an object of this shape can have a key like `key`.
pub(super) fn has_key(shape: &'static Shape, key: &str) -> bool {
    match shape.present() {
        Shape::Object(fields) => fields.iter().any(|field| {
            if field.flattened { has_key(field.shape, key) } else { is_near(field, key) }
        }),
        Shape::Choice { names, .. } => names.iter().any(|name| is_near(name, key)),
        Shape::Union { variants, .. } => variants.iter().any(|variant| has_key(variant.shape, key)),
        _ => false,
    }
}

/// The names, quoted, for a message.
pub(super) fn listed<'a>(fields: impl Iterator<Item = &'a Field>) -> String {
    const SHOWN: usize = 24;
    let mut names: Vec<_> =
        fields.take(SHOWN + 1).map(|field| format!("\"{}\"", field.key.raw)).collect();
    if let Some(last) = names.get_mut(SHOWN) {
        *last = "…".to_owned();
    }
    names.join(", ")
}
