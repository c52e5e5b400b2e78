//! Follows JSON that is still arriving, for snapshots and for the items of a list.
//!
//! The text so far goes into [`Cursor::advance`], again and again as it grows. Out come the places
//! of the items that have ended, and the part of the text that can be shown as a value. The cursor
//! goes on from where it was, so the work is linear in the length of the reply.
//!
//! The final value comes from the decoder, which sees the whole reply and can repair it. So the
//! cursor repairs nothing, and stops for good at the first text that is not JSON. It passes over
//! two slips that cannot move the end of a value: a comma before a closing bracket, and a raw line
//! break or unknown escape inside a string.
//!
//! - `preamble` finds where the JSON starts, and `lexer` cuts it into tokens.
//! - `parser` tracks the open containers, and decides after each token how much can be shown.
//! - `slot` says what the user's type has at each place, since only free text may be shown in part.
//! - `echo` spots a copy of the request's response format, which is passed over.
//! - `prefix` is the result: a range of the text, and the brackets that would close it.

use deepseek_typed_runtime::Root;

mod echo;
mod lexer;
mod parser;
mod preamble;
mod prefix;
mod slot;

use parser::Parser;
use preamble::Preamble;
pub(super) use prefix::{Prefix, Progress, ValueSoFar};

/// A place in one reply.
pub(super) struct Cursor {
    root: &'static Root,
    phase: Phase,
    has_shown_value: bool,
}

enum Phase {
    BeforeJson(Preamble),
    InJson(Parser),
}

impl Cursor {
    pub(super) fn new(root: &'static Root) -> Self {
        Self { root, phase: Phase::BeforeJson(Preamble::starting_at(0)), has_shown_value: false }
    }

    /// Reads what is new in `text`, which must start with the text of the last call.
    pub(super) fn advance(&mut self, text: &str) -> Progress {
        loop {
            match &mut self.phase {
                Phase::BeforeJson(preamble) => {
                    let Some(start) = preamble.find_json(text) else {
                        return Progress::default();
                    };
                    self.phase = Phase::InJson(Parser::new(self.root, start, self.has_shown_value));
                }
                Phase::InJson(parser) => {
                    let progress = parser.advance(text);
                    let Some(after_echo) = parser.end_of_echo() else {
                        self.has_shown_value |= progress.value.is_some();
                        return progress;
                    };
                    self.phase = Phase::BeforeJson(Preamble::starting_at(after_echo));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
