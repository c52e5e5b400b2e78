//! The values of `#[deepseek(choices = "..")]`, which are known only at run time.
//!
//! The descriptor holds only the name of a list. The caller gives the list under that name, and it
//! is kept here in the form that the renderers and the decoder need.

use std::borrow::Cow;
use std::sync::Arc;

use super::const_eval::{each, same_text};
use super::plain_form::{PlainForm, for_any_names};
use super::root::Root;
use super::shape::Shape;
use crate::json;
use crate::lean::{Set, sort_by};
use crate::outcome::excerpt;

/// How much of a value an error message shows.
const SHOWN_LENGTH: usize = 64;

/// One value for a field with `#[deepseek(choices = "..")]`.
///
/// A string is a choice, and so is a pair of a string and its description. Implement this trait to
/// pass your own records as they are.
///
/// ```
/// use deepseek_typed::Choice;
///
/// struct Queue {
///     id: String,
///     purpose: String,
/// }
///
/// impl Choice for Queue {
///     fn described(&self) -> (&str, &str) {
///         (&self.id, &self.purpose)
///     }
/// }
///
/// let queue = Queue { id: "billing".into(), purpose: "Money owed".into() };
/// assert_eq!(queue.described(), ("billing", "Money owed").described());
/// assert_eq!("legal".described(), ("legal", ""));
/// ```
pub trait Choice {
    /// The value, and what the model is told about it. The description may be empty.
    fn described(&self) -> (&str, &str);
}

macro_rules! impl_choice_for_strings {
    ($($type:ty),*) => {$(
        impl Choice for $type {
            fn described(&self) -> (&str, &str) {
                (self, "")
            }
        }
    )*};
}

impl_choice_for_strings!(str, String, Cow<'_, str>, Box<str>, Arc<str>);

impl<V: AsRef<str>, D: AsRef<str>> Choice for (V, D) {
    fn described(&self) -> (&str, &str) {
        let (value, description) = self;
        (value.as_ref(), description.as_ref())
    }
}

impl<C: Choice + ?Sized> Choice for &C {
    fn described(&self) -> (&str, &str) {
        C::described(self)
    }
}

/// Renders one kind of text for a type, with the lists of choices in it.
type Render = fn(u8, &Root, &[Choices]) -> Result<String, String>;

/// One named list of choices.
#[derive(Clone)]
pub struct Choices {
    /// The name that fields refer to it by.
    pub name: String,
    /// The strings that the model may write.
    pub values: Vec<String>,
    /// How a reply's value is compared with them.
    pub plain_form: PlainForm,
    /// The renderers travel with the list, so that a program without one does not link them.
    pub render: Render,
    /// The same values, as the model is shown them.
    pub(super) shown: Vec<ShownChoice>,
    /// Whether any value has a description.
    pub(super) has_descriptions: bool,
}

/// One choice, ready for the renderers. They are const code, and could not make these strings.
#[derive(Clone)]
pub(super) struct ShownChoice {
    /// The value as a JSON string.
    pub json: String,
    /// The description, on one line.
    pub description: Option<String>,
}

impl Choices {
    /// The list `name`, of `choices`.
    pub fn new(name: &str, choices: impl IntoIterator<Item = impl Choice>, render: Render) -> Self {
        let choices = choices.into_iter();
        let has_no_order = is_from_hash_table(&choices);
        let mut choices: Vec<_> = choices.collect();
        if has_no_order {
            sort_by(&mut choices, |first, second| first.described().cmp(&second.described()));
        }

        let mut values = Vec::new();
        let mut shown = Vec::new();
        for choice in choices {
            let (value, description) = choice.described();
            let description = Some(on_one_line(description)).filter(|line| !line.is_empty());
            values.push(value.to_owned());
            shown.push(ShownChoice { json: json::quote(value), description });
        }

        let has_descriptions = shown.iter().any(|choice| choice.description.is_some());
        Self {
            name: name.trim().to_owned(),
            values,
            plain_form: for_any_names,
            render,
            shown,
            has_descriptions,
        }
    }

    /// The list that a field's rules name, if they name one and it is among `lists`.
    pub(crate) const fn find<'a>(lists: &'a [Self], name: Option<&str>) -> Option<&'a Self> {
        let Some(name) = name else { return None };
        each!(list in lists => {
            if same_text(list.name.as_str(), name) {
                return Some(list);
            }
        });
        None
    }

    /// The names of the lists that `root` uses.
    ///
    /// It is an error if one of them is not among `lists`, is empty or has a value twice.
    pub fn used_by(lists: &[Self], root: &Root) -> Result<Vec<&'static str>, String> {
        let mut names = Vec::new();
        root.shape.visit(&mut |shape| {
            if let Shape::Ruled { rules, .. } = shape
                && let Some(name) = rules.choices
            {
                names.push(name);
            }
        });

        for name in &names {
            let list = Self::find(lists, Some(name)).filter(|list| !list.values.is_empty());
            let Some(list) = list else {
                return Err(format!(
                    "there are no choices for `{name}`; give one or more with `.choices(\"{name}\", ..)`"
                ));
            };
            if let Some(value) = list.first_duplicate() {
                let value = json::quote(value);
                let shown = excerpt(&value, SHOWN_LENGTH);
                return Err(format!("the choices `{name}` have {shown} twice"));
            }
        }
        Ok(names)
    }

    fn first_duplicate(&self) -> Option<&str> {
        let mut seen = Set::default();
        self.values.iter().map(String::as_str).find(|value| !seen.insert(*value))
    }
}

/// Whether `iterator` goes through a `HashMap` or a `HashSet`, even behind adapters such as `map`.
///
/// Those give another order on every run, so their choices are sorted to keep the prompt the same.
/// Any other order is the caller's own, and stays. Only the type's name tells the two apart. Should
/// that ever change, the cost is a miss in a cache.
fn is_from_hash_table(iterator: &impl Iterator) -> bool {
    std::any::type_name_of_val(iterator).contains("std::collections::hash::")
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
