//! What a type looks like in JSON, and the texts that tell the model.

pub(crate) mod check;
pub(crate) mod choices;
mod foreign;
pub(crate) mod format;
pub(crate) mod names;
pub(crate) mod render;
pub(crate) mod rules;
pub(crate) mod shape;
pub(crate) mod standard;
pub(crate) mod view;

use render::{Planned, Rendered};
use shape::{Def, Shape, Text, field};
use view::View;

/// A type whose JSON form is known at compile time.
///
/// All three of the derives [`Schema`](macro@crate::Schema), [`JsonOutput`](macro@crate::JsonOutput)
/// and [`DeepSeekTool`](macro@crate::DeepSeekTool) implement it; it cannot be implemented by hand.
/// A root that is not an object is wrapped in one, under `"items"` for a list and else `"value"`.
///
/// The wording of the texts may improve between releases.
///
/// ```
/// use deepseek_typed::prelude::*;
///
/// #[derive(serde::Deserialize, Schema)]
/// struct Lamp {
///     on: bool,
/// }
///
/// assert_eq!(Lamp::EXAMPLE, r#"{"on":false}"#);
/// assert!(Lamp::SCHEMA.contains(r#""on":{"type":"boolean"}"#));
/// assert!(Lamp::PROMPT.contains(r#""on": boolean"#));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "DeepSeek cannot be told what this looks like",
    note = "your own type: add `#[derive(Schema)]`",
    note = "a map: put `#[deepseek(entries)]` on the field, and the model writes a list of keys and values",
    note = "`serde_json::Value`: every key must be known, so use a struct, or hide the field with `#[deepseek(skip)]`",
    note = "a reference: use an owned type",
    note = "a date, `Uuid`, `Url` or `Decimal`: enable this crate's feature `chrono`, `jiff`, `time`, `uuid`, `url` or `rust_decimal`",
    note = "any other crate's type: declare its JSON form with `#[deepseek(as = ..)]`"
)]
pub trait Schema {
    #[doc(hidden)]
    const __SHAPE: &'static Shape;

    /// Apart from `__SHAPE`, so that a generic type can name itself inside its own shape.
    #[doc(hidden)]
    const __ID: u64 = Self::__SHAPE.id();

    /// Whether the type derives `DeepSeekTool`.
    #[doc(hidden)]
    const __IS_TOOL: bool = false;

    /// Standard JSON Schema, with `$defs` for recursive types.
    const SCHEMA: &'static str = Rendered::<Self, { render::SCHEMA }>::TEXT;

    /// An instance of [`SCHEMA`](Self::SCHEMA) that obeys the declared constraints.
    const EXAMPLE: &'static str = Rendered::<Self, { render::EXAMPLE }>::TEXT;

    /// The instructions for JSON Output: an outline of the type, and [`EXAMPLE`](Self::EXAMPLE).
    const PROMPT: &'static str = Rendered::<Self, { render::PROMPT }>::TEXT;
}

/// A type as the whole of an answer.
#[derive(Clone, Copy)]
pub(crate) struct Root {
    pub shape: &'static Shape,
    /// `shape` inside its wrapper, if it has one.
    pub object: &'static Shape,
    /// The key that holds the value, where the type is not an object itself.
    pub wrapper: Option<&'static str>,
    pub name: &'static str,
    pub tool: &'static str,
    pub doc: Text,
}

impl Root {
    pub(crate) const fn of<T: Schema + ?Sized>() -> Self {
        let shape = T::__SHAPE;
        check::check_root(shape);
        let view = View::bare(shape);
        let wrapper = match view.core {
            Shape::Object(fields) if !view.nullable && view::is_one_object(fields) => None,
            _ => Some(wrapper(shape).key.raw),
        };
        let wrapped = &const { Shape::Object(&const { [self::wrapper(T::__SHAPE)] }) };
        let object = if wrapper.is_some() { wrapped } else { shape };
        let Def { name, tool, .. } = *view::subject(shape);
        let doc = if let Shape::Named(link) = shape { link.def().doc } else { Text::NONE };
        Self { shape, object, wrapper, name, tool, doc }
    }
}

const fn wrapper(shape: &'static Shape) -> shape::Field {
    let doc = match shape {
        Shape::Option(_) => "null if the text has none",
        Shape::List { size: None, .. } => "all in the text; empty if it has none",
        _ => "",
    };
    let key = if let Shape::List { .. } = View::bare(shape).core { "items" } else { "value" };
    field(key, doc, shape)
}

/// A type as a function that the model can call.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Tool {
    pub(crate) root: Root,
    /// In DeepSeek's strict dialect.
    pub(crate) parameters: &'static str,
    /// In standard JSON Schema.
    pub(crate) schema: &'static str,
    pub(crate) rule: &'static str,
}

impl Tool {
    pub const fn of<T: Schema>() -> Self {
        let parameters = Rendered::<T, { render::PARAMETERS }>::TEXT;
        Self { root: Planned::<T>::ROOT, parameters, schema: T::SCHEMA, rule: Planned::<T>::RULE }
    }
}
