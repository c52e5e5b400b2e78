//! Enforces `#[deepseek(verbatim)]`: a string or a number must occur in the text that it is from.

use super::mismatch::mismatch;
use crate::decode::state::DecodeState;
use crate::json::{Node, Tree};
use crate::schema::format::Format;
use crate::schema::shape::Shape;
use crate::source::{NewSearch, QuoteRecord, Source, SourceCoverage};

/// The quote of a `Cited`, in which its value must occur.
pub(super) struct CitedQuote {
    quote: QuoteRecord,
    /// The quote's words, as a text of their own.
    words: Source<'static>,
}

impl CitedQuote {
    /// The quote of `node`, if that is a `Cited`.
    pub(super) fn of(tree: &Tree, node: Node) -> Option<Self> {
        let node = tree.get(node, "quote")?;
        let words = Source::new(tree.string(node)?.to_owned(), SourceCoverage::Messages);
        let quote = serde_json::from_str(tree.stored_quote(node)?).ok()?;
        Some(Self { quote, words })
    }

    /// A number is read where it stands in the input, if that is known. Alone, the `12,40` of
    /// `bolt,12,40` would read as 12.4.
    fn holds_number(&self, input: &Source, new_search: NewSearch, digits: &str) -> bool {
        if self.quote.occurrences == 0 {
            return self.words.may_hold_number(new_search, digits);
        }
        input.has_number_in(new_search, &self.quote, digits)
    }
}

/// Logs a problem unless `node` occurs in `cited_quote`, which is the quote of the `Cited` around
/// it. A value outside any `Cited` must occur in the input.
pub(super) fn check(
    state: &mut DecodeState,
    new_search: NewSearch,
    shape: &'static Shape,
    node: Node,
    cited_quote: Option<&CitedQuote>,
) {
    let Some(text) = state.tree.scalar(node) else {
        return;
    };
    let input = state.options.source;
    let is_number = matches!(node, Node::Number(_)) || shape.present().is(Format::Decimal);
    let occurs = match cited_quote {
        Some(cited) if is_number => cited.holds_number(input, new_search, text),
        Some(cited) => cited.words.may_hold(new_search, text),
        None if is_number => input.may_hold_number(new_search, text),
        None => input.may_hold(new_search, text),
    };
    if occurs {
        return;
    }

    let expected = if is_number { "a number that stands in" } else { "words copied verbatim from" };
    if cited_quote.is_some() {
        let message = mismatch(&format!("{expected} the quote"), &state.tree, node);
        state.problems.report(&message);
    } else {
        let message = mismatch(&format!("{expected} the text"), &state.tree, node);
        state.problems.report_absent_from_input(&message);
    }
}
