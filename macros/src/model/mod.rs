//! Describes a Rust type as it is in JSON, with serde's attributes and ours applied.
//!
//! [`read`] takes the input of a derive and gives a [`Container`]. The later stages work from that
//! alone, and never look at an attribute.

mod container;
mod declared;
pub mod entries;
mod from_serde;
mod json_string;
mod tool_name;

pub use container::{
    Body, Container, Derive, Field, FieldDefault, FieldValidation, Fields, Names, Payload,
    SchemarsRules, Tagging, Value, Variant,
};
pub use from_serde::read;
