//! The limits that keep the time and memory of decoding in proportion to the reply.
//!
//! `docs/limits.md` states them, and so do the messages that report them.

/// The longest reply, in bytes.
pub(super) const MAX_REPLY_BYTES: usize = 16 << 20;

/// The longest input that a reply is checked against, in bytes. This is far more than any context
/// holds, and little enough for the 32-bit offsets that the search for quotes uses.
pub(super) const MAX_INPUT_BYTES: usize = 256 << 20;

/// How deeply lists and objects may nest. Every stage recurses, so this bounds the stack.
pub const MAX_DEPTH: usize = 128;

/// The most problems that are recorded for one reply. It takes all of them to know which rows are
/// good. A reply that reaches this limit is rejected whole.
pub(super) const MAX_PROBLEMS: usize = 10_000;

/// The most problems that a rejection lists. A correction has no room for more.
pub const MAX_PROBLEMS_SHOWN: usize = 64;

/// How often invalid parts are set aside before a reply is rejected whole. A round after the first
/// finds only what an inner part had hidden, such as the `validate` of the part around it.
pub(super) const MAX_ROUNDS_OF_PARTS: usize = 16;

/// The most bytes that all quotes of a reply may take from the input. A quote takes the input's
/// white space, so without a limit a short reply could make a huge value.
pub(super) const MAX_QUOTED_BYTES: usize = 64 << 20;
