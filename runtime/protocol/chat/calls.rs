//! Joins the pieces of streamed calls. Hosts change the index or the id of a call midway, give every
//! call the same, or repeat what they sent. Where that leaves two readings, the stream is garbled.

use serde::de::IgnoredAny;

use crate::protocol::{MAX_CALLS, RequestFailure, ToolCall};

pub(super) struct Piece {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

#[derive(Default)]
struct Joining {
    call: ToolCall,
    index: Option<u64>,
    brackets: Brackets,
    /// Where the last piece of the arguments starts, and how often it has come again.
    last: usize,
    repeats: usize,
    /// Whether any piece did not start with the one before it, as it would if each held all so far.
    differs: bool,
    /// Whether a piece came exactly twice: a host's fault, or by chance the model's words.
    doubled: bool,
}

/// Follows JSON just far enough to tell whether it has ended.
#[derive(Default)]
struct Brackets {
    depth: isize,
    in_string: bool,
    escaped: bool,
}

#[derive(Default)]
pub(super) struct Calls {
    all: Vec<Joining>,
    streamed: bool,
}

/// A call's position, and the call.
type Placed<'a> = (usize, &'a mut ToolCall);

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

impl Joining {
    fn has_ended(&self) -> bool {
        self.brackets.depth <= 0 && !self.call.arguments.is_empty()
    }

    fn add(&mut self, piece: &str) {
        let previous = &self.call.arguments[self.last..];
        let again = piece == previous
            && piece.chars().nth(1).is_some()
            && piece.contains(char::is_alphanumeric);
        self.doubled |= !again && self.repeats == 1;
        self.differs |= !piece.starts_with(previous);
        (self.last, self.repeats) =
            (self.call.arguments.len(), if again { self.repeats + 1 } else { 0 });
        self.call.arguments.push_str(piece);
        let Brackets { depth, in_string, escaped } = &mut self.brackets;
        for byte in piece.bytes() {
            match (std::mem::take(escaped), *in_string, byte) {
                (false, true, b'\\') => *escaped = true,
                (false, _, b'"') => *in_string = !*in_string,
                (_, false, b'{' | b'[') => *depth += 1,
                (_, false, b'}' | b']') => *depth -= 1,
                _ => {}
            }
        }
    }

    fn finish(mut self) -> Option<ToolCall> {
        let arguments = &mut self.call.arguments;
        if !self.differs && self.last > 0 && !is_json(arguments) {
            arguments.drain(..self.last);
        } else if self.doubled || self.repeats == 1 {
            return None;
        }
        Some(self.call)
    }
}

impl Calls {
    /// Adds a piece, or a whole call that is not `partial`.
    pub(super) fn add(
        &mut self,
        piece: &Piece,
        partial: bool,
    ) -> Result<Placed<'_>, RequestFailure> {
        self.streamed |= partial;
        let position = if partial { self.owner(piece)? } else { None }.unwrap_or(self.all.len());
        if position == MAX_CALLS {
            return Err(RequestFailure::too_many_calls());
        } else if position == self.all.len() {
            self.all.push(Joining::default());
        }
        let joining = &mut self.all[position];
        joining.index = piece.index;
        if joining.call.id.is_empty() {
            joining.call.id.clone_from(&piece.id);
        }
        if joining.call.name != piece.name {
            joining.call.name.push_str(&piece.name);
        }
        if !piece.arguments.is_empty() {
            joining.add(&piece.arguments);
        }
        Ok((position, &mut joining.call))
    }

    /// The call that a piece goes on with, unless it starts one.
    fn owner(&self, piece: &Piece) -> Result<Option<usize>, RequestFailure> {
        let find = |test: &dyn Fn(&Joining) -> bool| self.all.iter().rposition(test);
        let same_id = |known: &Joining| !piece.id.is_empty() && known.call.id == piece.id;
        let same_index = |known: &Joining| piece.index.is_some() && known.index == piece.index;
        let known = find(&|known| same_id(known) && same_index(known))
            .or_else(|| find(&same_id))
            .or_else(|| find(&same_index));
        let Some(position) = known.or(self.all.len().checked_sub(1)) else { return Ok(None) };
        let open = &self.all[position];
        if piece.name.is_empty() {
            // With nothing to go by, it can belong only to the one call that has not ended.
            let unended = self.all.iter().filter(|known| !known.has_ended()).count();
            return match known {
                None if open.has_ended() && !piece.id.is_empty() => Ok(None),
                None if piece.index.is_some() && unended > 1 => Err(RequestFailure::garbled()),
                _ => Ok(Some(position)),
            };
        }
        let new_id = !piece.id.is_empty() && !same_id(open);
        let new_index = piece.index.is_some() && !same_index(open);
        let still_naming = open.call.arguments.is_empty() && piece.id.is_empty();
        let goes_on = match open.call.name == piece.name {
            // The same call again, or the next with the same labels, which then fails as two values.
            true if open.has_ended() => !new_id && !new_index && known.is_some(),
            true => !(new_id && new_index),
            // A name that comes late, or in pieces.
            false => known.is_some() && !new_index && (open.call.name.is_empty() || still_naming),
        };
        Ok(goes_on.then_some(position))
    }

    pub(super) fn finish(self) -> Result<Vec<ToolCall>, RequestFailure> {
        // A call that starts in mid-value is the rest of another, and so may those beside it be.
        let is_tail = |Joining { brackets, call, .. }: &Joining| {
            brackets.depth < 0 || call.arguments.trim_start().starts_with(|first| first != '{')
        };
        let torn = self.all.iter().skip(1).any(is_tail) && !self.all.iter().all(Joining::has_ended);
        if self.streamed && torn {
            return Err(RequestFailure::garbled());
        }
        self.all
            .into_iter()
            .map(|joining| joining.finish().ok_or_else(RequestFailure::garbled))
            .collect()
    }
}
