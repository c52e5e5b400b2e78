//! Reads the numbers of a text as people write them.
//!
//! A text goes in, and [`Token`]s come out: where each number stands, and which values it can have.
//! The same tokens decide what `verbatim` accepts, where a quote may end and where a chunk is cut.
//!
//! `digits` finds the digits and separators that form one number. `sign` and `magnitude` read what
//! stands before and after them, and `token` puts these together. `compound` adds up an amount in
//! several parts, and `convention` says which mark starts a fraction in the text. `index`
//! answers where the text has a value.

mod chinese;
mod compound;
mod convention;
mod currency;
mod digits;
mod index;
mod magnitude;
mod notation;
mod sign;
mod token;

pub(super) use chinese::{chinese_numerals, is_chinese_digit};
pub(crate) use currency::is_currency_code;
pub(super) use index::NumberIndex;
pub(super) use sign::Sign;
pub(super) use token::{NumberReading, Token, tokens, values};
