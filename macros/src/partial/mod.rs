//! `#[derive(Partial)]`: writes the form that a type has while its JSON is still arriving.
//!
//! `impls` implements the trait for any type. For a struct with named fields, `partial_struct` also
//! writes the struct that holds what has arrived.

mod impls;
mod partial_struct;

pub use impls::expand;
