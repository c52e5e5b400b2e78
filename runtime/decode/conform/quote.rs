//! Conforms a `Quote`: finds the model's words in the input, and puts the input's own in their place.
//!
//! Words that the input has several times can only be placed once the rest of the answer is known.
//! So the first walk over an answer is a draft, in which each quote stands at its first match. If
//! any had a choice, they are placed together and the answer is walked again. That way constraints
//! and hooks judge the quotes that the caller gets.

use std::ops::Range;

use super::mismatch::mismatch;
use super::scalar;
use crate::decode::limits::MAX_QUOTED_BYTES;
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::Node;
use crate::lean::Map;
use crate::outcome::{Fatal, Path, QuoteRecord};
use crate::source::{Matches, NewSearch, Search, Unplaced};

/// Finds the quotes of one reply.
#[derive(Default)]
pub(super) struct QuoteFinder {
    /// How many bytes the quotes so far have taken from the input.
    quoted_bytes: usize,
    /// The current walk, once it has found a quote.
    walk: Option<Walk>,
}

enum Walk {
    Draft(FirstWalk),
    /// The span of each quote that had a choice, under its path.
    Final(Map<Path, Range<usize>>),
}

/// The quotes that a first walk has found, under their nodes.
#[derive(Default)]
struct FirstWalk {
    matches: Map<Node, Matches>,
    /// The paths of those with several matches.
    ambiguous: Map<Node, Path>,
    /// What `quoted_bytes` was before the walk.
    quoted_bytes_before: usize,
}

impl QuoteFinder {
    /// Starts the first walk over an answer.
    pub(super) fn start_answer(&mut self, state: &DecodeState) {
        self.walk = None;
        if state.options.kind != TextKind::MoreItems {
            state.options.source.restart();
        }
    }

    /// Whether a quote of this walk may yet move, so that the answer has to be walked again.
    pub(super) fn is_provisional(&self) -> bool {
        matches!(&self.walk, Some(Walk::Draft(draft)) if !draft.ambiguous.is_empty())
    }

    /// Places the quotes of `answer`, the result of the first walk, for the second.
    pub(super) fn place(&mut self, state: &DecodeState, answer: Node) {
        let Some(Walk::Draft(draft)) = self.walk.take() else {
            return;
        };
        let unplaced = Unplaced { tree: &state.tree, root: answer, matches: &draft.matches };
        let placed = state.options.source.place(&unplaced);
        if draft.ambiguous.is_empty() {
            return;
        }

        let mut spans = Map::default();
        for (node, path) in draft.ambiguous.entries() {
            if let Some(span) = placed.get(node) {
                spans.insert(path.clone(), span.clone());
            }
        }
        self.quoted_bytes = draft.quoted_bytes_before;
        self.walk = Some(Walk::Final(spans));
    }

    /// The quote for the string `node`, or `None` if it is no string or the input does not have it.
    pub(super) fn find(
        &mut self,
        state: &mut DecodeState,
        new_search: NewSearch,
        node: Node,
    ) -> Option<Node> {
        let words = written_words(state, node)?;
        let words = state.tree.string(words)?;
        let source = state.options.source;
        let search = source.search(new_search);

        if let Some(matches) = search.find(words) {
            return self.add_found(state, search, matches);
        }
        if let Some(quote) = source.unchecked_quote(words) {
            return self.add(state, quote);
        }

        let mut message = mismatch("words copied verbatim from the text", &state.tree, node);
        if let Some(near_miss) = search.near_miss(words) {
            message = format!("{message}; {near_miss}");
        }
        state.problems.report_absent_from_input(&message);
        None
    }

    fn add_found(
        &mut self,
        state: &mut DecodeState,
        search: &dyn Search,
        matches: Matches,
    ) -> Option<Node> {
        let quoted_bytes_before = self.quoted_bytes;
        let span = self.chosen_span(state, &matches);
        let node = self.add(state, state.options.source.quote_at(search, span, &matches))?;

        let new_draft = || Walk::Draft(FirstWalk { quoted_bytes_before, ..FirstWalk::default() });
        if let Walk::Draft(draft) = self.walk.get_or_insert_with(new_draft) {
            if matches.len() > 1 {
                draft.ambiguous.insert(node, current_path(state));
            }
            draft.matches.insert(node, matches);
        }
        Some(node)
    }

    /// The span that the current quote was placed at, or else its first match. A quote has no place
    /// if the draft dropped it, as a set drops a duplicate.
    fn chosen_span(&self, state: &DecodeState, matches: &Matches) -> Range<usize> {
        if let Some(Walk::Final(spans)) = &self.walk
            && let Some(span) = spans.get(&current_path(state))
            && matches.includes(span)
        {
            return span.clone();
        }
        matches[0].clone()
    }

    fn add(&mut self, state: &mut DecodeState, quote: QuoteRecord) -> Option<Node> {
        self.quoted_bytes += quote.text.len();
        if self.quoted_bytes > MAX_QUOTED_BYTES {
            state.problems.give_up(Fatal::TooLarge, "the quotes take over 64 MiB");
            return None;
        }
        Some(state.tree.add_quote(quote))
    }
}

/// The string that `node` gives for a quote, if it has no problem as a plain string.
fn written_words(state: &mut DecodeState, node: Node) -> Option<Node> {
    // Serde writes a quote as an object, with its words under `text`.
    let node = match state.options.kind {
        TextKind::Serialized => state.tree.get(node, "text").unwrap_or(node),
        _ => node,
    };
    let start = state.problems.checkpoint();
    let words = scalar::string(state, None, node)?;
    state.problems.is_sound_since(start).then_some(words)
}

fn current_path(state: &DecodeState) -> Path {
    Path::new(state.problems.path().iter().copied())
}
