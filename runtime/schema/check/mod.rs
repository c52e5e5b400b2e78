//! Compile-time checks that need more than one type.
//!
//! A derive sees only the tokens of its own type. It cannot know whether a field's type is a number,
//! or which keys a flattened struct has. So it emits a `const _` that passes the descriptors to one
//! of the `check_*` functions, and a descriptor that cannot work becomes a compile error.

mod common;
mod constraints;
mod entry;
mod examples;
mod flatten;
mod recursion;
mod schemars;
mod structure;

pub(crate) use entry::check_root;
pub use entry::{
    check_buffered, check_content, check_ends, check_example, check_field, check_flatten,
    check_nested, check_rule,
};
pub use schemars::{Reach, is_kept, suitable_rules, without_empty_rules};

pub use super::pattern::Expression;
