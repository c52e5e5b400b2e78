//! Replies on disk, so that a rerun does not pay twice and a test can replay them.
//!
//! `key` says which requests are the same. `store` is the folder and its file format. `pending`
//! decides what goes into it, and when.

mod key;
mod pending;
mod store;

pub(super) use key::CacheKey;
pub(super) use pending::{Lookup, PendingWrites};
pub(super) use store::{Cache, CacheMode, CacheSettings};
