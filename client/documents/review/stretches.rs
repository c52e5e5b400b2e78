//! Splits a text at the ends of spans that may overlap.
//!
//! HTML elements cannot overlap, but quotes can. So a page writes one element for each stretch
//! between two ends of spans, and styles it by the spans that cover it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

/// A part of the text in which no span starts or ends. `K` identifies a span.
pub(super) struct Stretch<'a, K> {
    pub range: Range<usize>,
    /// The spans that start with this stretch, empty ones included.
    pub starting: &'a [K],
    /// The spans that cover this stretch.
    pub covering: &'a BTreeSet<K>,
}

/// The spans that start and end at one offset.
struct Edge<K> {
    starting: Vec<K>,
    ending: Vec<K>,
}

impl<K> Default for Edge<K> {
    fn default() -> Self {
        Self { starting: Vec::new(), ending: Vec::new() }
    }
}

/// Calls `write` for each stretch of a text of `text_len` bytes, in order.
///
/// The last stretch is empty if a span reaches the end of the text.
pub(super) fn write_stretches<K: Copy + Ord>(
    text_len: usize,
    spans: impl IntoIterator<Item = (K, Range<usize>)>,
    mut write: impl FnMut(Stretch<'_, K>) -> fmt::Result,
) -> fmt::Result {
    let mut edges = BTreeMap::from([(0, Edge::default())]);
    for (key, span) in spans {
        edges.entry(span.start).or_default().starting.push(key);
        edges.entry(span.end).or_default().ending.push(key);
    }

    let mut covering = BTreeSet::new();
    let mut edges = edges.into_iter().peekable();
    while let Some((start, edge)) = edges.next() {
        covering.extend(&edge.starting);
        for key in &edge.ending {
            covering.remove(key);
        }

        let end = edges.peek().map_or(text_len, |(next_start, _)| *next_start);
        write(Stretch { range: start..end, starting: &edge.starting, covering: &covering })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each stretch as `range +starting =covering`.
    fn described(text_len: usize, spans: &[(char, Range<usize>)]) -> Vec<String> {
        let mut lines = Vec::new();
        write_stretches(text_len, spans.iter().cloned(), |stretch| {
            let starting = String::from_iter(stretch.starting);
            let covering = String::from_iter(stretch.covering);
            lines.push(format!("{:?} +{starting} ={covering}", stretch.range));
            Ok(())
        })
        .unwrap();
        lines
    }

    #[test]
    fn overlapping_spans_share_a_stretch() {
        assert_eq!(
            described(9, &[('a', 1..5), ('b', 3..7)]),
            ["0..1 + =", "1..3 +a =a", "3..5 +b =ab", "5..7 + =b", "7..9 + ="]
        );
    }

    #[test]
    fn an_empty_span_starts_but_covers_nothing() {
        assert_eq!(described(4, &[('a', 4..4)]), ["0..4 + =", "4..4 +a ="]);
    }
}
