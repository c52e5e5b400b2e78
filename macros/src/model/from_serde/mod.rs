//! Builds the model with serde's own attribute parser, so that the schema says what serde reads.
//!
//! That parser has no stable interface, so no other module touches it. Each serde attribute that
//! bears on deserializing is honoured or reported here. A faulty part is replaced by a harmless
//! one, so that the rest of the type is still checked.

mod containers;
mod fields;
mod schemars_rules;
mod variants;

pub use containers::read;
