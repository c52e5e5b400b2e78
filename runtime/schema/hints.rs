//! Traits that exist for their compile errors.
//!
//! The error for a type without [`Schema`] has to list every remedy. A derive can often tell the
//! right one from the type's name, and then asks for the shape through one of these traits.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::shape::Shape;
use super::traits::Schema;

/// Defines each `Trait: message, label;`, for every type that has a schema.
macro_rules! schema_traits {
    ($($name:ident: $message:literal, $label:literal;)*) => {$(
        /// The same as [`Schema`], with another error.
        #[diagnostic::on_unimplemented(
            message = $message,
            label = $label,
            note = "if the type is your own, add `#[derive(Schema)]` to it"
        )]
        pub trait $name {
            /// The descriptor.
            const __SHAPE: &'static Shape;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Schema + ?Sized> $name for T {
            const __SHAPE: &'static Shape = <T as Schema>::__SHAPE;
        }
    )*};
}

schema_traits! {
    SchemaOfMap: "`{Self}` has no schema, since a strict schema must name every key",
        "put `#[deepseek(entries)]` on the field, and the model writes a list of keys and values";
    SchemaOfJson: "`{Self}` has no schema, since a strict schema must name every key",
        "put `#[deepseek(json_string)]` on the field, and the model writes a string that holds JSON";
    SchemaOfChrono: "`{Self}` has no schema without deepseek-typed's feature `chrono`",
        "enable it with `cargo add deepseek-typed --features chrono`";
    SchemaOfJiff: "`{Self}` has no schema without deepseek-typed's feature `jiff`",
        "enable it with `cargo add deepseek-typed --features jiff`";
    SchemaOfTime: "`{Self}` has no schema without deepseek-typed's feature `time`",
        "enable it with `cargo add deepseek-typed --features time`";
    SchemaOfUuid: "`{Self}` has no schema without deepseek-typed's feature `uuid`",
        "enable it with `cargo add deepseek-typed --features uuid`";
    SchemaOfUrl: "`{Self}` has no schema without deepseek-typed's feature `url`",
        "enable it with `cargo add deepseek-typed --features url`";
    SchemaOfDecimal: "`{Self}` has no schema without deepseek-typed's feature `rust_decimal`",
        "enable it with `cargo add deepseek-typed --features rust_decimal`";
}

/// The same as `DeserializeOwned`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` needs serde's `Deserialize`, which reads the model's reply",
    label = "add `#[derive(serde::Deserialize)]` to this type"
)]
pub trait Readable {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Readable for T {}

/// A type that is well formed only if `T` has `Deserialize`.
pub struct NeedsDeserialize<T: Readable>(PhantomData<T>);

/// The type of a parameter of a method in `#[tools]`.
#[diagnostic::on_unimplemented(
    message = "the model gives every parameter of a tool, and it cannot give a `{Self}`",
    label = "if this is your program's state, keep it in a field of `self`",
    note = "for the model to give it, a type of your own needs `#[derive(Deserialize, Schema)]`",
    note = "another crate's type needs `#[deepseek(as = ..)]` or `#[deepseek(json_string)]` on the parameter"
)]
pub trait ToolParameter: Sized {
    /// The descriptor.
    const SHAPE: &'static Shape;

    /// Deserializes the value.
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

#[diagnostic::do_not_recommend]
impl<T: Schema + DeserializeOwned> ToolParameter for T {
    const SHAPE: &'static Shape = <T as Schema>::__SHAPE;

    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer)
    }
}

/// Stands for a parameter of the type `T` in a descriptor.
pub struct Argument<T>(PhantomData<T>);

#[doc(hidden)]
impl<T: ToolParameter> Schema for Argument<T> {
    const __SHAPE: &'static Shape = T::SHAPE;
}

/// Deserializes a parameter.
pub fn read_argument<'de, D: Deserializer<'de>, T: ToolParameter>(json: D) -> Result<T, D::Error> {
    T::read(json)
}

/// No type has this trait. It bounds the stand-ins for the blocking methods, while those are off.
#[diagnostic::on_unimplemented(
    message = "the blocking methods need deepseek-typed's feature `blocking`",
    label = "this call needs the feature",
    note = "enable it with `cargo add deepseek-typed --features blocking`, or await the method without `_blocking`"
)]
pub trait BlockingFeature {
    /// The body of a stand-in, which can never run.
    fn unreachable(&self) -> !;
}
