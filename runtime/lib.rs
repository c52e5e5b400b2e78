//! The runtime of `deepseek-typed`: the text of a reply goes in, and a validated value or its
//! problems come out.
//!
//! **This crate is internal.** Depend on `deepseek-typed`. Anything here may change in any release.
//!
//! [`decode()`] takes the [`Root`] of a type, the text, and [`DecodeOptions`]. It gives a [`Decoded`]
//! reply, from which [`Decoded::build`] has serde build the value. The result is a [`Verdict`].
//!
//! ```
//! use deepseek_typed_runtime::{DecodeOptions, Root, Source, Verdict, decode};
//! use serde::Deserialize;
//!
//! let no_input = Source::default();
//! let reply = r#"Sure! {"items": ["12", 7]}"#;
//! let decoded = decode(&Root::of::<Vec<u8>>(), &[reply], &DecodeOptions::new(&no_input));
//!
//! let verdict: Verdict<Vec<u8>> = decoded.build(|value| Vec::deserialize(value));
//! assert_eq!(verdict.value, Some(vec![12, 7]));
//! ```
//!
//! The decoder runs these stages, each a module of `decode`:
//!
//! 1. `locate` accounts for every byte of the reply as reasoning, a frame, a value or harmless prose.
//! 2. `syntax` parses each value into a [`Tree`]. A repair starts only where strict JSON would fail.
//! 3. `wrappers` takes off what the model put around a value, such as `{"result": ..}`. If the
//!    value is a `table` with a header, it then becomes a list of objects.
//! 4. `conform` holds the tree to the type's [`Shape`]. It coerces a value that has one reading,
//!    checks the constraints, and gives each [`Problem`] its [`Path`].
//! 5. `answer` makes sure that all values in the reply are the same one.
//!
//! The folders, each of which imports only from those after it:
//!
//! - `decode` is the decoder.
//! - `schema` is a type's descriptor, and the checks and texts that are made from it at compile time.
//! - `source` is the text that the model read. The decoder searches it through the trait [`Search`].
//! - `json` is a tree that keeps every digit and every repeated key, with a `Deserializer`.
//! - `outcome` is plain data: problems, paths, repairs and quotes.
//! - `lean` has a map, a sort and a box that are compiled once.

mod decode;
mod json;
pub mod lean;
mod lock;
mod outcome;
mod schema;
mod source;

// What `deepseek-typed` shows to its users.
pub use decode::partial::Partial;
pub use decode::{Checked, InvalidPart};
pub use outcome::{Problem, Repair};
pub use schema::Schema;
pub use schema::choices::Choice;

// Decoding a reply.
pub use decode::partial::{so_far, whole};
pub use decode::{
    DecodeOptions, Decoded, Document, INVALID_KEY, MAX_DEPTH, MAX_PROBLEMS_SHOWN, PartCounts,
    TextKind, canonical_json, decode, untyped,
};
pub use outcome::{Fatal, Path, QuoteRecord, Repairs, Segment, Verdict, excerpt};

// Its tree.
pub use json::number::Exact;
pub use json::{DeserializeError, Member, Node, Subtree, Tree, quote as json_string};

// The good and the bad parts of a rejected reply.
pub use decode::{Content, Mark, Marked, Row, Standing, hash_of, mark, salvage};

// A type's descriptor.
pub use schema::choices::Choices;
pub use schema::const_eval::{Buffer, hash};
pub use schema::format::{Format, PLACEHOLDER, Syntax};
pub use schema::position::Position;
pub use schema::render::{Texts, WithChoices};
pub use schema::shape::{Field, Shape, Tagging, field};
pub use schema::view::View;
pub use schema::{Root, Tool};

// The text that the model read.
pub use source::{
    Finished, Literal, Matches, MatchesId, Pieces, Placed, Search, Source, SourceCoverage, Unplaced,
};

// Helpers that every crate needs.
pub use lock::lock;

/// What a reply may repeat of the request's response format.
pub mod format_echo {
    pub use crate::decode::format_echo::{CONTENT_KEY, KEY, VALUE};
}

/// Finds reasoning and the markup of tool calls in a text that is not JSON.
pub mod locate {
    pub use crate::decode::locate::chat::{
        Leak, LeakedCall, leak, past_reasoning, reasoning_change,
    };
}

/// Compares names.
pub mod names {
    pub use crate::schema::names::alike;
}

/// Reads the digits of numbers.
pub mod number {
    pub use crate::json::number::{is_json, without_trailing_zeros};
}

/// What derived code builds and checks a descriptor with.
#[doc(hidden)]
pub mod derived {
    pub use crate::schema::check::*;
    pub use crate::schema::constants::*;
    pub use crate::schema::hints::*;
    pub use crate::schema::hook::{Inside, Validated, Whole};
    pub use crate::schema::json_string::JsonString;
    pub use crate::schema::map_keys::*;
    pub use crate::schema::rules::*;
    pub use crate::schema::shape::*;
    pub use crate::schema::standard::{Entries, Map, Recur, SameType};
}
