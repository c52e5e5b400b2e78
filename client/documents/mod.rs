//! Lists from texts of any length, pages on which to review them, and text from scans.
//!
//! This module needs the feature `documents`.
//!
//! - [`Extractor::extract_long`](crate::Extractor::extract_long) extracts a list chunk by chunk.
//!   [`Chunks`] holds its options, and [`Found`] is its result.
//! - [`ItemsPage`] and [`review_page`] make an HTML file that shows each quote in the text.
//! - [`Pages`] is a text with page numbers, from your own page texts or from
//!   [`Client::ocr`](crate::Client::ocr).
//!
//! The model's context holds a million tokens, so take a single struct from the whole text. Chunks
//! are for lists, whose replies would be too long or would lose items.

// The loop of `extract_long`, with its options and its result.
mod chunks;
mod found;
mod long;
mod reading;

// Cutting a text into chunks.
mod boundaries;
mod context;
mod cut;
mod rows;

// Joining the lists of the chunks.
mod build;
mod combine;
mod gaps;
mod invalid;
mod merge;
mod places;
mod value;

// Asking again about the rows that gave no item.
mod second_look;

mod ocr;
mod pages;
mod review;

pub use chunks::Chunks;
pub use found::{Failure, Found};
pub use pages::{Page, Pages};
pub use review::{ItemsPage, Labelled, review_page};
