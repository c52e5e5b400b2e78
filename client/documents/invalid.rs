//! Finds the invalid `Checked` parts of an item, and says what is good in them.
//!
//! A row that lacks its amount still has a payee, and the payee's quote says where the row stands.
//! Merging needs that to tell whether another chunk has given the same row.

use std::collections::HashSet;

use deepseek_typed_runtime::{InvalidPart, Path, Problem, Segment};

use super::value::{Field, InvalidValue, ItemValue};

impl ItemValue {
    /// Its invalid parts, without those inside another.
    pub(super) fn invalid_parts(&self) -> Vec<&InvalidValue> {
        match self {
            Self::Invalid(invalid) => vec![&**invalid],
            Self::List(items) | Self::Entries(items) => {
                items.iter().flat_map(Self::invalid_parts).collect()
            }
            Self::Object(fields) => {
                fields.iter().flat_map(|field| field.value.invalid_parts()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn has_invalid_part(&self) -> bool {
        !self.invalid_parts().is_empty()
    }

    /// This value without the keys that are null, which mean the same as keys that are left out.
    pub(super) fn without_nulls(&self) -> Self {
        match self {
            Self::Object(fields) => map_fields(fields, |field| field.value.without_nulls()),
            Self::List(items) => Self::List(items.iter().map(Self::without_nulls).collect()),
            _ => self.clone(),
        }
    }

    /// Gives its invalid parts the paths that they have if this value is at `path`.
    pub(super) fn move_invalid_parts(&mut self, path: &Path) {
        match self {
            Self::Invalid(invalid) => invalid.move_to(path),
            Self::List(items) | Self::Entries(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    item.move_invalid_parts(&path.child(Segment::Index(index)));
                }
            }
            Self::Object(fields) => {
                for Field { key, value } in fields {
                    value.move_invalid_parts(&path.child(Segment::Key(key)));
                }
            }
            _ => {}
        }
    }
}

impl InvalidValue {
    /// What was read, without the values that have a problem. A quote that was found always stays,
    /// because it marks a place even if it breaks a rule.
    pub(super) fn good_values(&self) -> ItemValue {
        good_values(&self.read, &self.path, &self.rejected_paths())
    }

    /// Whether `valid` has a value for each one that was rejected here. If it has null instead, its
    /// chunk may just not have seen the value, and to take it would turn a bad value into null.
    pub(super) fn is_mended_by(&self, valid: &ItemValue) -> bool {
        is_mended(&self.read, &self.good_values(), valid)
    }

    /// The strings that have a problem, or lie in a value that has one. Among them is each quote that
    /// was not found, and each cell of a row that does not fit its header.
    pub(super) fn rejected_strings(&self) -> Vec<String> {
        let rejected = self.rejected_paths();
        let mut strings = Vec::new();
        self.read.visit(&self.path, &mut |path, value| {
            if let ItemValue::String(text) | ItemValue::Bytes(text) = value
                && path.outwards().any(|outer| rejected.contains(&outer))
            {
                strings.push(text.clone());
            }
        });
        strings
    }

    fn rejected_paths(&self) -> HashSet<&Path> {
        self.part.problems().iter().map(|problem| &problem.location).collect()
    }

    /// Gives the part, and each of its problems, the path that it has in another list.
    fn move_to(&mut self, path: &Path) {
        let mut problems = Vec::new();
        for problem in self.part.problems() {
            let inner = problem.location.relative_to(&self.path);
            let moved = Path::new(path.segments().chain(inner.segments()));
            problems.push(Problem::at(moved, &problem.message));
        }
        self.part = InvalidPart::new(self.part.json().to_owned(), problems);
        self.path = path.clone();
    }
}

/// `good` is what [`good_values`] has left of `read`.
fn is_mended(read: &ItemValue, good: &ItemValue, valid: &ItemValue) -> bool {
    match (read, valid) {
        (ItemValue::Null, _) => true,
        // This is what a model writes for a required value that its chunk does not have.
        (ItemValue::String(text), _) if text.trim().is_empty() => true,
        (ItemValue::Object(fields), ItemValue::Object(_)) => fields.iter().all(|field| {
            is_mended(&field.value, member(good, &field.key), member(valid, &field.key))
        }),
        (_, ItemValue::Null) => read.without_nulls() == good.without_nulls(),
        (ItemValue::List(_), ItemValue::List(items)) if items.is_empty() => {
            read.without_nulls() == good.without_nulls()
        }
        _ => true,
    }
}

/// The value under `key`, or null.
fn member<'a>(object: &'a ItemValue, key: &str) -> &'a ItemValue {
    let ItemValue::Object(fields) = object else {
        return &ItemValue::Null;
    };
    fields.iter().find(|field| field.key == key).map_or(&ItemValue::Null, |field| &field.value)
}

fn good_values(value: &ItemValue, path: &Path, rejected: &HashSet<&Path>) -> ItemValue {
    if rejected.contains(path) {
        return only_quotes(value);
    }
    match value {
        ItemValue::Object(fields) => map_fields(fields, |field| {
            good_values(&field.value, &path.child(Segment::Key(&field.key)), rejected)
        }),
        ItemValue::List(items) => ItemValue::List(good_items(items, path, rejected)),
        ItemValue::Entries(entries) => ItemValue::Entries(good_items(entries, path, rejected)),
        _ => value.clone(),
    }
}

fn good_items(items: &[ItemValue], path: &Path, rejected: &HashSet<&Path>) -> Vec<ItemValue> {
    let good = |(index, item)| good_values(item, &path.child(Segment::Index(index)), rejected);
    without_trailing_nulls(items.iter().enumerate().map(good).collect())
}

fn only_quotes(value: &ItemValue) -> ItemValue {
    if value.spans().is_empty() {
        return ItemValue::Null;
    }
    match value {
        ItemValue::Object(fields) => map_fields(fields, |field| only_quotes(&field.value)),
        ItemValue::List(items) => {
            ItemValue::List(without_trailing_nulls(items.iter().map(only_quotes).collect()))
        }
        _ => value.clone(),
    }
}

/// An object with the new value of each field, less the fields that are then null.
fn map_fields(fields: &[Field], new_value: impl Fn(&Field) -> ItemValue) -> ItemValue {
    let fields =
        fields.iter().map(|field| Field { key: field.key.clone(), value: new_value(field) });
    ItemValue::Object(fields.filter(|field| field.value != ItemValue::Null).collect())
}

/// A null stands for an unknown item, which must not make the other chunk's list longer.
fn without_trailing_nulls(mut items: Vec<ItemValue>) -> Vec<ItemValue> {
    while items.last() == Some(&ItemValue::Null) {
        items.pop();
    }
    items
}
