//! The places at which a text has some words or a number.

use std::cmp::Reverse;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::lean::sort_by_key;

/// Byte ranges of a text, in order of their starts and of their ends. A clone shares them.
///
/// They overlap only where words run down two columns of the same lines.
#[derive(Clone)]
pub struct Matches(Arc<[Range<usize>]>);

/// Equal for the clones of one [`Matches`], and so for equal words. A source keeps every answer
/// that it has given, so an id is not used twice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatchesId(usize);

impl Matches {
    /// Sorts `spans`, and drops each that lies inside another.
    pub fn in_order(mut spans: Vec<Range<usize>>) -> Self {
        sort_by_key(&mut spans, |span| (span.start, Reverse(span.end)));
        spans.dedup_by(|span, kept| span.end <= kept.end);
        spans.into()
    }

    /// Tells equal words from others without comparing them.
    #[inline]
    pub fn id(&self) -> MatchesId {
        MatchesId(Arc::as_ptr(&self.0).addr())
    }

    /// The index of the first match that starts at the byte `at` or later.
    #[inline]
    pub fn first_from(&self, at: usize) -> usize {
        self.partition_point(|span| span.start < at)
    }

    /// Whether `span` is one of them.
    pub(crate) fn includes(&self, span: &Range<usize>) -> bool {
        self.get(self.first_from(span.start)) == Some(span)
    }

    /// The indices of the matches that overlap `bytes`.
    #[inline]
    pub fn overlapping(&self, bytes: &Range<usize>) -> Range<usize> {
        self.partition_point(|span| span.end <= bytes.start)..self.first_from(bytes.end)
    }

    /// Of the matches with these `indices`, the `count` on each side of the byte `at`.
    #[inline]
    pub fn around(&self, at: usize, count: usize, indices: Range<usize>) -> Range<usize> {
        let next = self.first_from(at).clamp(indices.start, indices.end);
        next.saturating_sub(count).max(indices.start)..(next + count).min(indices.end)
    }
}

impl From<Vec<Range<usize>>> for Matches {
    fn from(spans: Vec<Range<usize>>) -> Self {
        Self(spans.into())
    }
}

impl Deref for Matches {
    type Target = [Range<usize>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
