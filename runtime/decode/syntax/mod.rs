//! Parses one JSON value into a tree, and repairs syntax that has exactly one reading.
//!
//! Each repair starts where strict JSON would fail, so valid JSON is never changed. Text that ends
//! early is never closed, because the missing part may have mattered.

mod chars;
mod cursor;
mod error;
mod inner_quote;
mod parser;
mod string;

pub(super) use chars::{is_literal, is_quote, to_ascii_punctuation, word_len};
pub(super) use error::SyntaxError;
pub(super) use parser::{Parsed, TreeText, parse_at, parse_until_error, parse_whole};
