//! A stretch of a text that is read without a jump.

use std::ops::Range;

/// One cell, or the body of one page.
pub(super) struct Piece {
    pub span: Range<usize>,
    /// Whether its line is a row of a table by itself. A wrapped cell has at most one such line.
    pub is_own_row: bool,
}
