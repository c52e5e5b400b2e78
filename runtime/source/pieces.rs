//! Says where the parts of an excerpt stand in the text that they were taken from.

use std::ops::Range;

/// The stretches of a text that an excerpt is made of, in the excerpt's order.
#[derive(Clone, Default)]
pub struct Pieces {
    pieces: Vec<Piece>,
}

#[derive(Clone)]
struct Piece {
    /// Where it starts in the excerpt.
    start: usize,
    /// Its bytes in the whole text.
    origin: Range<usize>,
}

impl Pieces {
    /// Notes that the bytes `origin` of the whole text were added at the byte `start`.
    pub fn push(&mut self, start: usize, origin: Range<usize>) {
        match self.pieces.last_mut() {
            Some(last) if last.origin.end == origin.start => last.origin.end = origin.end,
            _ => self.pieces.push(Piece { start, origin }),
        }
    }

    /// Where `span` of the excerpt stands in the whole text. `None` if it is not all in one piece.
    pub(super) fn origin_of(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let begun = self.pieces.partition_point(|piece| piece.start <= span.start);
        let piece = self.pieces[..begun].last()?;
        let start = piece.origin.start + (span.start - piece.start);
        (start + span.len() <= piece.origin.end).then_some(start..start + span.len())
    }
}
