//! Gives each derived type a number that tells it from others of the same name and module.
//!
//! Const code cannot compare addresses or `TypeId`s. It recognises a type, as it must to find
//! recursion, by a hash of the module's path and this seed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use proc_macro2::{Ident, Span};

/// Hashes the name of a type and its place, since two function bodies may each have an `Answer`.
pub fn seed(ident: &Ident) -> u64 {
    let mut hasher = DefaultHasher::new();
    for span in [ident.span(), Span::call_site()] {
        // This `unwrap` gives the compiler's own span, which knows its line and column.
        let span = span.unwrap();
        span.line().hash(&mut hasher);
        span.column().hash(&mut hasher);
    }
    ident.to_string().hash(&mut hasher);

    // A `macro_rules!` can write several types with one name, place and even the same tokens.
    let occurrence = count_occurrence(hasher.finish());
    occurrence.hash(&mut hasher);
    hasher.finish()
}

/// How often this compilation has seen `hash`, this time included.
fn count_occurrence(hash: u64) -> u64 {
    static COUNTS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());

    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let count = counts.entry(hash).or_default();
    *count += 1;
    *count
}
