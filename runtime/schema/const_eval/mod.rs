//! Loops, collections and text for code that the compiler runs.
//!
//! Const code has no `for`, no iterators, no closures and no heap. These are the replacements.
//!
//! The compiler's evaluator also has limits, which shape all const code in `schema`:
//!
//! - It counts each function call and each turn of a loop, and stops a constant that takes two
//!   million. So text is copied whole, and large sets of names are compared by hash.
//! - It allows 128 nested calls. So a function that recurses with the user's types must not be
//!   split into more functions without need: each one lowers how deeply types may nest.

mod buffer;
mod hash;
mod id_set;
mod loops;
mod stack;
mod text;

pub use buffer::Buffer;
pub(crate) use buffer::MAX_TEXT;
pub use hash::{hash, mix};
pub(crate) use id_set::IdSet;
pub(crate) use loops::{count, each};
pub(crate) use stack::Stack;
pub use text::Text;
pub(crate) use text::same_text;
