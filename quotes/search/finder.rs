//! Searches a text both as it is written and as it is rendered, and remembers the answers.
//!
//! A model may copy a text's marks or leave them out, and it may quote what only the marks hold,
//! such as a link's target. So neither form alone would do.

use std::ops::Range;

use deepseek_typed_runtime::Matches;
use deepseek_typed_runtime::lean::{Map, sort_by_key};

use super::fold::Folded;
use super::gap::MatchMode;
use super::near_miss::NearMiss;
use super::view::{Query, View, Wanted};
use crate::edges::Tokenized;
use crate::markup::Rendered;

/// The marks that a model adds to make a sentence of its quote. A question mark is absent, because
/// it would change what the words say.
const CLOSING_PUNCTUATION: [char; 10] = ['.', ',', ';', ':', '!', '。', '，', '；', '：', '！'];

/// A near miss has at least this many folded bytes of the quote: four letters, or two Chinese
/// characters. Fewer would match by chance.
const MIN_NEAR_MISS_LEN: usize = 4;

/// The searches in one text.
pub(crate) struct Finder {
    pub tokenized: Tokenized,
    written: Option<View>,
    rendered: Option<View>,
    /// Needles that differ only in letter case or white space have one key, and so one search.
    answers: Map<SearchKey, Matches>,
}

#[derive(PartialEq, Eq, Hash)]
struct SearchKey {
    text: String,
    /// As bytes, which are hashed all at once.
    gaps: Vec<u8>,
    mode: MatchMode,
}

impl Finder {
    pub(crate) fn new(text: &str) -> Self {
        Self {
            tokenized: Tokenized::new(text),
            written: None,
            rendered: None,
            answers: Map::default(),
        }
    }

    /// Every place where the text has `words` as whole words.
    pub(crate) fn find_all(&mut self, words: &str) -> Matches {
        let matches = self.search(words, MatchMode::WholeWords);
        let unclosed = words.trim_end().trim_end_matches(CLOSING_PUNCTUATION);
        if matches.is_empty() && unclosed.len() < words.trim_end().len() {
            return self.search(unclosed, MatchMode::WholeWords);
        }
        matches
    }

    /// Whether the text has the characters of `words`, though perhaps as part of a word.
    pub(crate) fn contains(&mut self, words: &str) -> bool {
        !self.search(words, MatchMode::Characters).is_empty()
    }

    /// The nearest that the text comes to `words`, unless that is too far to help.
    pub(crate) fn near_miss(&mut self, words: &str) -> Option<NearMiss> {
        let needle = Folded::new(Rendered::new(words).text());
        if needle.text.is_empty() {
            return None;
        }
        let tokenized = &self.tokenized;
        let rendered = &tokenized.rendered;
        let slot = if rendered.has_marks() { &mut self.rendered } else { &mut self.written };
        let view = slot.get_or_insert_with(|| View::new(rendered.text()));

        let is_long_enough =
            needle.text.len() >= MIN_NEAR_MISS_LEN || needle.text.contains(char::is_numeric);
        if is_long_enough
            && let Some(whole) = view.find_prefix(&needle, needle.text.len(), &|_| true)
        {
            return Some(NearMiss::around(tokenized, rendered.original_span(whole.span)));
        }

        let starts_a_word = |span: &Range<usize>| {
            !tokenized.inside_word(rendered.original_span(span.clone()).start)
        };
        let prefix = view.longest_prefix(&needle, &starts_a_word)?;
        let is_most_of_it =
            prefix.len > 1 && 2 * prefix.len >= needle.text.len() && needle.text.is_ascii();
        if prefix.len < MIN_NEAR_MISS_LEN && !is_most_of_it {
            return None;
        }
        Some(NearMiss::after(tokenized, rendered.original_span(prefix.span)))
    }

    fn search(&mut self, words: &str, mode: MatchMode) -> Matches {
        let needle = Folded::new(words);
        let gaps = needle.gaps.iter().map(|gap| *gap as u8).collect();
        let key = SearchKey { text: needle.text.clone(), gaps, mode };
        if let Some(matches) = self.answers.get(&key) {
            return matches.clone();
        }

        let wanted = match mode {
            MatchMode::WholeWords => Wanted::All,
            MatchMode::Characters => Wanted::Any,
        };
        let matches: Matches =
            self.search_both_forms(words, &Query { needle: &needle, mode, wanted }).into();
        self.answers.get_or_insert_with(key, || matches).clone()
    }

    fn search_both_forms(&mut self, words: &str, query: &Query) -> Vec<Range<usize>> {
        let tokenized = &self.tokenized;
        let is_edge = |at: usize| {
            let parts_word = query.mode == MatchMode::WholeWords && tokenized.inside_word(at);
            !parts_word && !tokenized.inside_number(at)
        };
        let has_edges = |span: &Range<usize>| is_edge(span.start) && is_edge(span.end);

        let written = self.written.get_or_insert_with(|| View::new(tokenized.rendered.original()));
        let as_written = written.find(query, &has_edges);

        // A quote that has marks of its own, such as `"Tenant"`, means the places that have them.
        let rendered_words = Rendered::new(words);
        let is_settled =
            !as_written.is_empty() && (rendered_words.has_marks() || query.wanted == Wanted::Any);
        let rendered = &tokenized.rendered;
        if is_settled || !(rendered.has_marks() || rendered_words.has_marks()) {
            return as_written;
        }

        let view = if rendered.has_marks() {
            self.rendered.get_or_insert_with(|| View::new(rendered.text()))
        } else {
            written
        };
        // Spaces count even for `verbatim` here, so that the cells `| 2 | 100 |` do not hold `2100`.
        let needle = Folded::new(rendered_words.text());
        let query = Query { needle: &needle, mode: MatchMode::WholeWords, wanted: query.wanted };
        let as_rendered =
            view.find(&query, &|span| has_edges(&rendered.original_span(span.clone())));
        merge(as_written, as_rendered.into_iter().map(|span| rendered.original_span(span)))
    }
}

/// `preferred` and those of `others` that overlap none of them, in order.
fn merge(
    preferred: Vec<Range<usize>>,
    others: impl Iterator<Item = Range<usize>>,
) -> Vec<Range<usize>> {
    let mut merged = preferred.clone();
    for span in others {
        let next = preferred.get(preferred.partition_point(|known| known.end <= span.start));
        if next.is_none_or(|known| span.end <= known.start) {
            merged.push(span);
        }
    }
    sort_by_key(&mut merged, |span| span.start);
    merged
}
