//! Turns the text of a reply into a value that serde can read, or into a list of problems.
//!
//! A wrong value is the worst outcome, while a rejection only costs another request. So a reply is
//! accepted only if every byte of it is accounted for, and damage is repaired only if it has
//! exactly one reading.
//!
//! [`decode`] runs these stages:
//!
//! 1. `locate` finds the JSON values among the reasoning, code fences and prose of the reply. It
//!    has `syntax` parse each of them into a tree, and `format_echo` take out what only repeats the
//!    request.
//! 2. `wrappers` takes off what the model put around a value, such as `{"result": ..}`. If the
//!    value is a `table` with a header, it then becomes a list of objects.
//! 3. `conform` holds the value to the type's shape and constraints, and coerces it where it can.
//! 4. `answer` makes sure that all values in the reply are the same one.
//!
//! `checked` and `parts` let a value be accepted with some invalid parts. `marked` says which
//! parts of a rejected reply are good. `document` and `untyped` read JSON that has no type.
//!
//! The stages share a `DecodeState`: the tree, a log of problems and a log of repairs.

mod answer;
mod artefact;
mod checked;
mod conform;
mod decoded;
mod document;
mod example_order;
pub(crate) mod format_echo;
mod limits;
pub(crate) mod locate;
mod marked;
mod options;
pub(crate) mod partial;
mod parts;
mod pipeline;
mod problem_log;
mod repair_log;
mod state;
mod syntax;
mod table;
mod tool_name;
mod untyped;
mod wrappers;

pub use checked::{Checked, INVALID_KEY, InvalidPart};
pub use decoded::Decoded;
pub use document::{Document, canonical_json};
pub use limits::{MAX_DEPTH, MAX_PROBLEMS_SHOWN};
pub use marked::{Content, Mark, Marked, Row, Standing, hash_of, mark, salvage};
pub use options::{DecodeOptions, TextKind};
pub use parts::PartCounts;
pub use pipeline::decode;
pub use untyped::untyped;
