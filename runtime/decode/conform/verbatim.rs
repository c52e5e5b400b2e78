//! Enforces `#[deepseek(verbatim)]`: a string, a number or a date must occur in the text that it is from.

use super::mismatch::mismatch;
use crate::decode::state::DecodeState;
use crate::json::{Node, Tree};
use crate::outcome::QuoteRecord;
use crate::schema::format::Format;
use crate::source::{Literal, NewSearch, Source, SourceCoverage};

/// The quote of a `Cited`, in which its value must occur.
pub(super) struct CitedQuote {
    quote: QuoteRecord,
    /// The quote's words, as a text of their own.
    words: Source<'static>,
}

impl CitedQuote {
    /// The quote of `node`, if that is a `Cited`.
    pub(super) fn of(tree: &Tree, node: Node) -> Option<Self> {
        let Node::Quote(index) = tree.get(node, "quote")? else { return None };
        let quote = tree.quote(index).clone();
        let words = Source::new(quote.text.clone(), SourceCoverage::Messages);
        Some(Self { quote, words })
    }

    /// A number or a date is read where it stands in the input, if that is known. Alone, the `12,40`
    /// of `bolt,12,40` would read as 12.4.
    fn holds(&self, input: &Source, new_search: NewSearch, literal: Literal, value: &str) -> bool {
        let is_in_words = || self.words.may_hold(new_search, literal, value);
        if literal == Literal::Words || self.quote.occurrences == 0 {
            return is_in_words();
        }
        let search = input.search(new_search);
        let found = match literal {
            Literal::Date => search.find_date(value),
            _ => search.find_number(value),
        };
        let Some(found) = found else {
            return false;
        };

        input.places_of(search, &self.quote).iter().any(|place| {
            // The span of an interrupted quote has other columns too, and a quote may end in the
            // middle of a date.
            let span_settles_it =
                literal == Literal::Number && place.len() == self.quote.text.len();
            !found.overlapping(place).is_empty() && (span_settles_it || is_in_words())
        })
    }
}

/// Logs a problem unless `node` occurs in `cited_quote`, which is the quote of the `Cited` around
/// it. A value outside any `Cited` must occur in the input.
pub(super) fn check(
    state: &mut DecodeState,
    new_search: NewSearch,
    format: Option<Format>,
    node: Node,
    cited_quote: Option<&CitedQuote>,
) {
    let Some(text) = state.tree.scalar(node) else {
        return;
    };
    let input = state.options.source;
    let literal = match node {
        Node::Number(_) => Literal::Number,
        _ => format.map_or(Literal::Words, Format::literal),
    };
    let occurs = match cited_quote {
        Some(cited) => cited.holds(input, new_search, literal, text),
        None => input.may_hold(new_search, literal, text),
    };
    if occurs {
        return;
    }

    let expected = match literal {
        Literal::Words => "words copied verbatim from",
        Literal::Number => "a number that stands in",
        Literal::Date => "a date that stands in",
    };
    if cited_quote.is_some() {
        let message = mismatch(&format!("{expected} the quote"), &state.tree, node);
        state.problems.report(&message);
    } else {
        let message = mismatch(&format!("{expected} the text"), &state.tree, node);
        state.problems.report_absent_from_input(&message);
    }
}
