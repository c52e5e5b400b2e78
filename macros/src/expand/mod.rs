//! Writes the output of a schema derive from the model of its type.
//!
//! The output is a descriptor (`shape`, `rules`, `hooks`), the impls that hold it (`impls`), and constants
//! that run the runtime's checks (`checks`). Every token of it adds to each user's `cargo check`,
//! so what is not needed is left out, even where writing it would be simpler.

mod checks;
mod generics;
mod hooks;
mod identity;
mod impls;
mod rules;
mod shape;

pub use impls::container;
