//! Ties a Rust type to its descriptor and to the texts that are rendered from it.
//!
//! This is where the checks and the renderers meet: a type is checked when it first becomes the
//! [`Root`] of an answer, and every text is rendered from that root.

use super::check;
use super::render::{self, HasRoot, Rendered};
use super::root::{Root, wrapper_field};
use super::shape::Shape;

/// A type whose JSON form is known at compile time.
///
/// Each of the derives [`Schema`](derive.Schema.html), [`JsonOutput`](derive.JsonOutput.html) and
/// [`DeepSeekTool`](derive.DeepSeekTool.html) implements it. It cannot be implemented by hand.
///
/// The texts always describe an object. A list is wrapped in one under the key `"items"`, and any
/// other type that is not an object under `"value"`.
///
/// A text is rendered by the compiler, and only if the program uses it. Its wording may improve
/// between releases.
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
///
/// assert_eq!(Vec::<Lamp>::EXAMPLE, r#"{"items":[{"on":false}]}"#);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "DeepSeek cannot be told what this looks like",
    note = "your own type: add `#[derive(Schema)]`",
    note = "a map: put `#[deepseek(entries)]` on the field, and the model writes a list of keys and values",
    note = "`serde_json::Value`: put `#[deepseek(json_string)]` on the field, and the model writes a string that holds JSON",
    note = "a reference: use an owned type",
    note = "a date, `Uuid`, `Url` or `Decimal`: enable this crate's feature `chrono`, `jiff`, `time`, `uuid`, `url` or `rust_decimal`",
    note = "any other crate's type: declare its JSON form with `#[deepseek(as = ..)]`"
)]
pub trait Schema {
    /// The descriptor.
    #[doc(hidden)]
    const __SHAPE: &'static Shape;

    /// The identity of the type. It is a constant of its own, so that a generic type can name
    /// itself inside `__SHAPE`.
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

impl Root {
    /// `T` as the whole of an answer. In a constant, this also runs the checks that `T`'s derive
    /// could not.
    pub const fn of<T: Schema + ?Sized>() -> Self {
        check::check_root(T::__SHAPE);
        let wrapped = &const { Shape::Object(&const { [wrapper_field(T::__SHAPE)] }) };
        Self::new(T::__SHAPE, wrapped)
    }
}

impl<T: Schema + ?Sized> HasRoot for T {
    const ROOT: Root = Root::of::<T>();
}

/// A type as a function that the model can call.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Tool {
    pub root: Root,
    /// The schema of the arguments, in DeepSeek's strict dialect.
    pub parameters: &'static str,
    /// The same in standard JSON Schema.
    pub schema: &'static str,
    /// The sentence that tells the model not to guess.
    pub rule: &'static str,
}

impl Tool {
    /// The tool whose arguments are a `T`.
    pub const fn of<T: Schema>() -> Self {
        Self {
            root: T::ROOT,
            parameters: Rendered::<T, { render::PARAMETERS }>::TEXT,
            schema: T::SCHEMA,
            rule: render::Planned::<T>::RULE,
        }
    }
}
