//! The text that the model read, against which quotes and `verbatim` values are checked.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::escapes::{EscapeIndex, Escapes};
use super::finished::{Finished, Literal};
use super::matches::Matches;
use super::pieces::Pieces;
use super::search::{NewSearch, Placed, Search, Unplaced};
use crate::lean::{Boxed, Set};
use crate::outcome::{Problem, QuoteRecord};

/// How many places of a quote with no span are searched for a value. It keeps the cost linear.
const MAX_PLACES_WITHOUT_SPAN: usize = 64;

/// How much of what the model read the text is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum SourceCoverage {
    /// None of it, as in `parse`.
    #[default]
    Nothing,
    /// The model also saw images.
    Part,
    /// All of it, joined from several messages or pieces, so that an offset would mean nothing.
    Messages,
    /// All of it, and the text starts at this offset of the caller's.
    Whole(usize),
}

/// The text that the model read. Nothing is worked out about it until a question needs it, so a
/// type without quotes pays nothing.
#[derive(Default)]
pub struct Source<'a> {
    /// Its characters.
    pub text: Cow<'a, str>,
    /// How much of what the model read it is.
    pub reach: SourceCoverage,
    /// If the text is an excerpt, these give its quotes their spans in the caller's text.
    pub pieces: Pieces,
    /// What would be an artefact in a reply, had the text not had it.
    pub oddities: OnceLock<Boxed<Set<String>>>,
    has_backslash: OnceLock<bool>,
    escapes: OnceLock<Boxed<EscapeIndex>>,
    /// There is none until a value has a quote or is `verbatim`.
    search: OnceLock<Box<dyn Search>>,
}

impl<'a> Source<'a> {
    /// The source `text`, of which nothing is worked out yet.
    pub fn new(text: impl Into<Cow<'a, str>>, reach: SourceCoverage) -> Self {
        Self { text: text.into(), reach, ..Self::default() }
    }

    /// Whether what the text lacks is surely absent from what the model read.
    fn is_complete(&self) -> bool {
        matches!(self.reach, SourceCoverage::Messages | SourceCoverage::Whole(_))
    }

    /// The search of this text. The first call starts it with `new_search`.
    pub(crate) fn search(&self, new_search: NewSearch) -> &dyn Search {
        self.search.get_or_init(|| new_search(&self.text)).as_ref()
    }

    /// The quote at `span`, which is one of `matches`.
    pub(crate) fn quote_at(
        &self,
        search: &dyn Search,
        span: Range<usize>,
        matches: &Matches,
    ) -> QuoteRecord {
        let in_callers_text = match self.reach {
            SourceCoverage::Whole(offset) => Some(offset + span.start..offset + span.end),
            _ => self.pieces.origin_of(&span),
        };
        QuoteRecord::found(&search.words_at(&span, matches), in_callers_text, matches.len())
    }

    /// The quote for words that the text lacks, if the model may have read them somewhere else.
    pub(crate) fn unchecked_quote(&self, written: &str) -> Option<QuoteRecord> {
        if self.is_complete() || written.trim().is_empty() {
            return None;
        }
        Some(QuoteRecord::unchecked(written))
    }

    /// What the text shows about the backslashes and control characters in a string of a reply.
    pub(crate) fn check_escapes(&self, value: &str) -> Escapes {
        if self.text.is_empty() {
            return Escapes::AsMeant;
        }
        let may_be_wrong = if value.contains(char::is_control) {
            *self.has_backslash.get_or_init(|| self.text.contains('\\'))
        } else {
            value.contains('\\')
        };
        if !may_be_wrong {
            return Escapes::AsMeant;
        }
        self.escapes.get_or_init(|| Boxed::new(EscapeIndex::new(&self.text))).check(value)
    }

    /// Starts a new value, whose quotes have taken no place yet.
    pub fn restart(&self) {
        if let Some(search) = self.search.get() {
            search.restart();
        }
    }

    /// Chooses one match for each quote of a value, as [`Search::place`] does.
    pub(crate) fn place(&self, value: &Unplaced) -> Placed {
        self.search.get().map(|search| search.place(value)).unwrap_or_default()
    }

    /// The parts of `value` that a person should look at. It was checked against this text.
    pub fn warnings(&self, value: &Finished) -> Vec<Problem> {
        match (self.reach, self.search.get()) {
            (SourceCoverage::Whole(offset), Some(search)) => search.warnings(value, offset),
            _ => Vec::new(),
        }
    }

    /// Whether `written` may be from the input. Words may be a part of a longer word there.
    pub(crate) fn may_hold(&self, new_search: NewSearch, literal: Literal, written: &str) -> bool {
        if !self.is_complete() {
            return true;
        }
        let search = self.search(new_search);
        match literal {
            Literal::Words => search.contains(written),
            Literal::Number => search.find_number(written).is_some(),
            Literal::Date => search.find_date(written).is_some(),
        }
    }

    /// The bytes of this text that `quote` may stand for. Without a span, that is any place that
    /// has its words.
    pub(crate) fn places_of(&self, search: &dyn Search, quote: &QuoteRecord) -> Vec<Range<usize>> {
        if let SourceCoverage::Whole(offset) = self.reach
            && let Some(span) = quote.span()
        {
            return Vec::from_iter(Some(span.start - offset..span.end - offset));
        }
        let places = search.find(&quote.text);
        let places = places.as_deref().unwrap_or_default();
        places.iter().take(MAX_PLACES_WITHOUT_SPAN).cloned().collect()
    }
}
