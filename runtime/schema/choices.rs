//! The values of `#[deepseek(choices = "..")]`, which are known only at run time.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Root;
use super::shape::{Shape, each, hash};
use crate::json::quote;
use crate::outcome::excerpt;

/// One value for `choices`: a string, or a pair of a string and its description.
pub trait Choice {
    /// The value, and what the model is told about it.
    fn described(&self) -> (&str, &str);
}

macro_rules! undescribed {
    ($($type:ty),*) => {$(
        impl Choice for $type {
            fn described(&self) -> (&str, &str) {
                (self, "")
            }
        }
    )*};
}

undescribed!(str, String, Cow<'_, str>, Box<str>, std::sync::Arc<str>);

impl<V: AsRef<str>, D: AsRef<str>> Choice for (V, D) {
    fn described(&self) -> (&str, &str) {
        (self.0.as_ref(), self.1.as_ref())
    }
}

impl<C: Choice + ?Sized> Choice for &C {
    fn described(&self) -> (&str, &str) {
        C::described(self)
    }
}

/// One list, with the texts that const code could not make of it.
#[derive(Clone)]
pub(crate) struct Choices {
    pub name: String,
    pub values: Vec<String>,
    /// Each value as JSON.
    pub quoted: Vec<String>,
    /// The descriptions, on one line.
    pub notes: String,
}

impl Choices {
    pub(crate) fn new(name: &str, choices: impl IntoIterator<Item = impl Choice>) -> Self {
        let [mut values, mut quoted, mut notes] = [const { Vec::new() }; 3];
        for choice in choices {
            let (value, description) = choice.described();
            let description = Vec::from_iter(description.split_whitespace()).join(" ");
            let json = quote(value);
            notes.extend((!description.is_empty()).then(|| format!("{json}: {description}")));
            values.push(value.to_owned());
            quoted.push(json);
        }
        Self { name: name.trim().to_owned(), values, quoted, notes: notes.join("; ") }
    }

    pub(crate) const fn find<'a>(all: &'a [Self], name: Option<&str>) -> Option<&'a Self> {
        each!(list in all => if matches!(name, Some(name) if hash(name, 1) == hash(list.name.as_str(), 1)) {
            return Some(list);
        });
        None
    }

    /// The names of the lists that `root` uses, if each has been given and can be used.
    pub(crate) fn used_by(all: &[Self], root: &Root) -> Result<Vec<&'static str>, String> {
        let mut names = Vec::new();
        root.shape.visit(&mut |shape| {
            if let Shape::Ruled { rules, .. } = shape {
                names.extend(rules.choices)
            }
        });
        for name in &names {
            let list = Self::find(all, Some(name)).filter(|list| !list.values.is_empty());
            let list = list.ok_or_else(|| format!("there are no choices for `{name}`; give one or more with `.choices(\"{name}\", ..)`"))?;
            let mut seen = HashSet::new();
            if let Some(twice) = list.quoted.iter().find(|value| !seen.insert(*value)) {
                return Err(format!("the choices `{name}` have {} twice", excerpt(twice, 64)));
            }
        }
        Ok(names)
    }
}
