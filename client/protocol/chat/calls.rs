//! Sorts the pieces of streamed tool calls into whole calls.
//!
//! A piece may carry two labels, an index and an id. DeepSeek gives each call its own index, and
//! sends the id and the name once. Gateways change a label midway, give every call the same one,
//! leave both out, or repeat the name in each piece. So the labels only suggest a call, and the name
//! and the state of its arguments decide. Where two readings remain, the stream is garbled, and the
//! client asks for a whole reply instead.
//!
//! A piece that ends up in the wrong call leaves two calls with broken JSON. [`CallJoiner::finish`]
//! catches the usual case, and the check of each call's arguments rejects the rest.

use super::arguments::Arguments;
use crate::protocol::surrogates::{TextJoiner, TextPiece};
use crate::protocol::{MAX_CALLS, RequestFailure, ToolCall};

/// One entry of a `tool_calls` list. A text that the entry lacks is empty.
#[derive(Default)]
pub(super) struct CallPiece {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: TextPiece,
}

/// How a message arrives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrival {
    /// As a `message`, in which each entry is a call of its own, whatever its labels.
    Whole,
    /// As `delta`s, in which an entry may be any part of a call.
    Streamed,
}

/// The calls of one reply, in the order in which they started.
#[derive(Default)]
pub(super) struct CallJoiner {
    calls: Vec<PartialCall>,
    has_streamed_pieces: bool,
}

/// The call that a piece was added to.
pub(super) struct JoinedCall<'a> {
    pub position: usize,
    /// Its arguments are filled in only by [`CallJoiner::finish`].
    pub call: &'a mut ToolCall,
    /// The text that the piece has added to the arguments.
    pub new_arguments: String,
}

/// Where a piece belongs.
enum Owner {
    NewCall,
    CallAt(usize),
}

impl CallJoiner {
    pub(super) fn add(
        &mut self,
        piece: &CallPiece,
        arrival: Arrival,
    ) -> Result<JoinedCall<'_>, RequestFailure> {
        let owner = match arrival {
            Arrival::Whole => Owner::NewCall,
            Arrival::Streamed => {
                self.has_streamed_pieces = true;
                self.owner_of(piece)?
            }
        };
        let position = match owner {
            Owner::NewCall => self.start_call()?,
            Owner::CallAt(position) => position,
        };

        let partial = &mut self.calls[position];
        let new_arguments = partial.add(piece);
        Ok(JoinedCall { position, call: &mut partial.call, new_arguments })
    }

    pub(super) fn finish(self) -> Result<Vec<ToolCall>, RequestFailure> {
        if self.has_streamed_pieces && self.has_torn_call() {
            return Err(RequestFailure::garbled());
        }
        self.calls.into_iter().map(PartialCall::finish).collect()
    }

    fn start_call(&mut self) -> Result<usize, RequestFailure> {
        if self.calls.len() == MAX_CALLS {
            return Err(RequestFailure::too_many_calls());
        }
        self.calls.push(PartialCall::default());
        Ok(self.calls.len() - 1)
    }

    fn owner_of(&self, piece: &CallPiece) -> Result<Owner, RequestFailure> {
        match self.find_by_labels(piece) {
            Some(position) if self.calls[position].is_continued_by(piece) => {
                Ok(Owner::CallAt(position))
            }
            Some(_) => Ok(Owner::NewCall),
            None => self.owner_without_known_labels(piece),
        }
    }

    /// The latest call that has both of the piece's labels, or else its id, or else its index.
    fn find_by_labels(&self, piece: &CallPiece) -> Option<usize> {
        let calls = || self.calls.iter();
        calls()
            .rposition(|call| call.has_id_of(piece) && call.has_index_of(piece))
            .or_else(|| calls().rposition(|call| call.has_id_of(piece)))
            .or_else(|| calls().rposition(|call| call.has_index_of(piece)))
    }

    /// A piece whose labels are new or missing either continues the last call or starts one.
    fn owner_without_known_labels(&self, piece: &CallPiece) -> Result<Owner, RequestFailure> {
        let Some(last) = self.calls.last() else {
            return Ok(Owner::NewCall);
        };
        let last_call = Owner::CallAt(self.calls.len() - 1);
        let has_new_id = !piece.id.is_empty();
        let has_new_index = piece.index.is_some();

        if !piece.name.is_empty() {
            // A host that repeats the name may change one label midway. Two new labels are a new call.
            let repeats_name = piece.name == last.call.name && !last.arguments.have_ended();
            let continues = repeats_name && !(has_new_id && has_new_index);
            return Ok(if continues { last_call } else { Owner::NewCall });
        }
        if has_new_id && last.arguments.have_ended() {
            // The name of this call is still to come.
            return Ok(Owner::NewCall);
        }
        if has_new_index && self.count_unended() > 1 {
            // It could belong to any of them.
            return Err(RequestFailure::garbled());
        }
        // No name and no new id: a host that numbers its pieces, or leaves the labels out.
        Ok(last_call)
    }

    fn count_unended(&self) -> usize {
        self.calls.iter().filter(|call| !call.arguments.have_ended()).count()
    }

    /// Whether one call seems to have been taken for two, as in `{"city":` and `"Oslo"}`. The calls
    /// beside them may then hold pieces of it too.
    fn has_torn_call(&self) -> bool {
        let has_tail = self.calls.iter().skip(1).any(|call| call.arguments.start_in_mid_value());
        has_tail && self.count_unended() > 0
    }
}

/// A call that may still get more pieces.
#[derive(Default)]
struct PartialCall {
    /// All of the call but its arguments.
    call: ToolCall,
    /// The index of the latest piece that had one.
    index: Option<u64>,
    arguments: Arguments,
    joiner: TextJoiner,
}

impl PartialCall {
    fn has_id_of(&self, piece: &CallPiece) -> bool {
        !piece.id.is_empty() && piece.id == self.call.id
    }

    fn has_index_of(&self, piece: &CallPiece) -> bool {
        piece.index.is_some() && piece.index == self.index
    }

    /// Whether a piece that shares a label with this call is a part of it. It may instead start the
    /// next call, on a host that gives all calls one index or one id.
    fn is_continued_by(&self, piece: &CallPiece) -> bool {
        if piece.name.is_empty() {
            // Some hosts put a new id on every piece, so only a name can start the next call.
            return true;
        }
        let has_other_id = !piece.id.is_empty() && !self.has_id_of(piece);
        let has_other_index = piece.index.is_some() && !self.has_index_of(piece);

        if piece.name == self.call.name {
            // After the end, equal labels mean that the call is sent again. If it was a second call
            // after all, the arguments hold two values, and `crate::decode` rejects them.
            let has_equal_labels = !has_other_id && !has_other_index;
            return !self.arguments.have_ended() || has_equal_labels;
        }

        // The name may come after the arguments, or in pieces such as `get_` and `weather`.
        let name_comes_late = self.call.name.is_empty();
        let name_goes_on = self.arguments.is_empty() && piece.id.is_empty();
        !has_other_index && (name_comes_late || name_goes_on)
    }

    /// Gives the text that this adds to the arguments.
    fn add(&mut self, piece: &CallPiece) -> String {
        self.index = piece.index.or(self.index);
        if self.call.id.is_empty() {
            self.call.id.clone_from(&piece.id);
        }
        if self.call.name != piece.name {
            // A name that is joined wrongly names no tool, so the call is rejected.
            self.call.name.push_str(&piece.name);
        }
        let text = self.joiner.push(piece.arguments.clone());
        self.arguments.push(&text);
        text
    }

    /// Fails if [`Arguments`] cannot tell the pieces that were sent again from new ones.
    fn finish(self) -> Result<ToolCall, RequestFailure> {
        let arguments = self.arguments.finish().ok_or_else(RequestFailure::garbled)?;
        Ok(ToolCall { arguments, ..self.call })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::ErrorKind;

    fn piece(index: impl Into<Option<u64>>, id: &str, name: &str, arguments: &str) -> CallPiece {
        CallPiece {
            index: index.into(),
            id: id.to_owned(),
            name: name.to_owned(),
            arguments: arguments.to_owned().into(),
        }
    }

    fn join(pieces: &[CallPiece], arrival: Arrival) -> Result<Vec<ToolCall>, RequestFailure> {
        let mut joiner = CallJoiner::default();
        for piece in pieces {
            joiner.add(piece, arrival)?;
        }
        joiner.finish()
    }

    /// Each call as its id, its name and its arguments.
    fn streamed(pieces: &[CallPiece]) -> Vec<String> {
        let calls = join(pieces, Arrival::Streamed).unwrap_or_else(|why| panic!("{why}"));
        calls.iter().map(|call| format!("{} {} {}", call.id, call.name, call.arguments)).collect()
    }

    fn is_garbled(pieces: &[CallPiece]) -> bool {
        join(pieces, Arrival::Streamed).is_err_and(|failure| failure.garbled)
    }

    #[test]
    fn interleaved_calls_join_by_index() {
        let pieces = [
            piece(0, "a", "f", "{x:"),
            piece(1, "b", "g", "{y:"),
            piece(0, "", "", "1}"),
            piece(1, "", "", "2}"),
        ];
        assert_eq!(streamed(&pieces), ["a f {x:1}", "b g {y:2}"]);
    }

    #[test]
    fn a_piece_without_an_index_leaves_the_index_of_its_call_in_force() {
        let pieces = [
            piece(0, "a", "f", "{x:"),
            piece(1, "b", "g", "{y:"),
            piece(None, "a", "", "1"),
            piece(0, "", "", "}"),
            piece(1, "", "", "2}"),
        ];
        assert_eq!(streamed(&pieces), ["a f {x:1}", "b g {y:2}"]);
    }

    #[test]
    fn calls_with_one_index_join_by_id() {
        let pieces = [
            piece(0, "a", "f", "{x:"),
            piece(0, "b", "g", "{y:"),
            piece(0, "a", "", "1}"),
            piece(0, "b", "", "2}"),
        ];
        assert_eq!(streamed(&pieces), ["a f {x:1}", "b g {y:2}"]);
    }

    #[test]
    fn a_new_label_after_the_end_starts_a_second_call_of_the_tool() {
        let new_id = [piece(0, "a", "f", "{x:1}"), piece(0, "b", "f", "{x:2}")];
        assert_eq!(streamed(&new_id), ["a f {x:1}", "b f {x:2}"]);

        let new_index = [piece(0, "a", "f", "{x:1}"), piece(1, "a", "f", "{x:2}")];
        assert_eq!(streamed(&new_index), ["a f {x:1}", "a f {x:2}"]);
    }

    #[test]
    fn one_label_may_change_before_the_end() {
        let new_id = [piece(0, "a", "f", "{x:"), piece(0, "b", "f", "1}")];
        assert_eq!(streamed(&new_id), ["a f {x:1}"]);

        let new_index = [piece(0, "a", "f", "{x:"), piece(1, "", "", "1}")];
        assert_eq!(streamed(&new_index), ["a f {x:1}"]);
    }

    #[test]
    fn pieces_without_labels_follow_the_last_name() {
        let pieces =
            [piece(None, "", "f", "{x:"), piece(None, "", "", "1}"), piece(None, "", "f", "{}")];
        assert_eq!(streamed(&pieces), [" f {x:1}", " f {}"]);
    }

    #[test]
    fn a_name_may_come_in_pieces() {
        let pieces = [piece(0, "a", "get_", ""), piece(0, "", "time", ""), piece(0, "", "", "{}")];
        assert_eq!(streamed(&pieces), ["a get_time {}"]);
    }

    #[test]
    fn a_name_may_come_last() {
        let pieces = [piece(0, "a", "f", "{}"), piece(1, "b", "", "{}"), piece(1, "", "g", "")];
        assert_eq!(streamed(&pieces), ["a f {}", "b g {}"]);
    }

    #[test]
    fn a_call_that_is_sent_again_counts_once() {
        let pieces = [piece(0, "a", "f", "{x:1}"), piece(0, "a", "f", "{x:1}")];
        assert_eq!(streamed(&pieces), ["a f {x:1}"]);
    }

    #[test]
    fn a_piece_that_fits_two_open_calls_is_garbled() {
        let pieces = [piece(0, "a", "f", "{x:"), piece(1, "b", "g", "{y:"), piece(2, "", "", "1}")];
        assert!(is_garbled(&pieces));
    }

    #[test]
    fn a_call_that_is_torn_in_two_is_garbled() {
        assert!(is_garbled(&[piece(0, "a", "f", "{x:"), piece(1, "b", "f", "1}")]));
    }

    #[test]
    fn the_calls_of_a_whole_message_are_never_joined() {
        let pieces = [piece(0, "a", "f", "{x:"), piece(0, "a", "f", "1}")];
        assert!(join(&pieces, Arrival::Whole).is_ok_and(|calls| calls.len() == 2));
    }

    #[test]
    fn the_number_of_calls_is_limited() {
        let pieces: Vec<_> = (0..=MAX_CALLS).map(|_| piece(None, "", "f", "{}")).collect();
        assert_eq!(streamed(&pieces[1..]).len(), MAX_CALLS);

        let outcome = join(&pieces, Arrival::Streamed);
        assert!(outcome.is_err_and(|failure| failure.kind == ErrorKind::TooLarge));
    }
}
