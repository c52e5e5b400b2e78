//! Rates every byte of a text as a place for a cut.
//!
//! Words, numbers and sentences are told apart by `quote`, so that a cut never falls where a quote
//! could not begin or end. This file adds what only cutting needs: rows that must stay whole.

use std::ops::{Range, RangeInclusive};

use deepseek_typed_quotes::{Break, Layout, Tokenized};

use super::rows::{Outline, ends_mid_sentence};

/// A longer line is taken for a paragraph, which may be cut between its sentences.
const MAX_ROW_BYTES: usize = 500;

/// A word in lower case that is longer than `incl` is not taken for an abbreviation.
const MAX_ABBREVIATION_BYTES: usize = 4;

/// How good a place for a cut is, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Boundary {
    /// Inside a character, or inside a table row that fits in a chunk.
    Forbidden,
    /// Inside a word or a number, or before white space.
    Character,
    /// Beside punctuation, or between two Chinese characters.
    Token,
    /// After white space.
    Word,
    /// After a full stop that is often an abbreviation's, as in `Acme Ltd. Trading`.
    Abbreviation,
    /// After a comma, which may be all that parts the items of a list.
    Comma,
    /// After a semicolon, or after a full stop that no capital follows.
    Clause,
    /// At a line end that may be inside a sentence.
    Line,
    Sentence,
    /// Between two rows of a table, a list or a log.
    Row,
    Paragraph,
}

/// The [`Boundary`] before each byte of a text, and at its end.
pub(super) struct Boundaries<'a> {
    text: &'a str,
    ratings: Vec<Boundary>,
}

impl<'a> Boundaries<'a> {
    /// A row of over `chunk_size` bytes has to be cut somewhere: between its lines if it has
    /// several, or else as prose.
    pub(super) fn new(outline: &Outline<'a>, chunk_size: usize) -> Self {
        let mut boundaries = Self { text: outline.text, ratings: rate_as_prose(outline.text) };

        for (index, block) in outline.blocks.iter().enumerate() {
            let has_cells = outline.has_cells(block);
            if !has_cells && !block.is_row() {
                continue;
            }

            // An indented row keeps its spaces, which show its columns.
            let before_words = boundaries.at(outline.trimmed_span(index).start);
            let before_row = &mut boundaries.ratings[block.span.start];
            *before_row = before_words.max(*before_row);

            if !has_cells {
                boundaries.mark_row(&block.span, chunk_size.min(MAX_ROW_BYTES), Boundary::Word);
                continue;
            }
            for line in &outline.lines[block.lines.clone()] {
                boundaries.mark_row(&line.span, chunk_size, Boundary::Forbidden);
            }
            boundaries.mark_row(&block.span, chunk_size, Boundary::Forbidden);
        }

        // A heading may be the name of the record below it.
        for index in 1..outline.blocks.len() {
            let above = &outline.blocks[index - 1];
            if above.is_heading() {
                let below_heading = above.span.end..=outline.trimmed_span(index).start;
                for rating in &mut boundaries.ratings[below_heading] {
                    *rating = Boundary::Line.min(*rating);
                }
            }
        }
        boundaries
    }

    /// Makes both ends of `row` good places. If it has at most `max_bytes`, no place inside it
    /// stays better than `inside`.
    fn mark_row(&mut self, row: &Range<usize>, max_bytes: usize, inside: Boundary) {
        for end in [row.start, row.end] {
            self.ratings[end] = self.ratings[end].max(Boundary::Row);
        }
        if row.len() <= max_bytes {
            for rating in &mut self.ratings[row.start + 1..row.end] {
                *rating = inside.min(*rating);
            }
        }
    }

    pub(super) fn at(&self, offset: usize) -> Boundary {
        self.ratings[offset]
    }

    /// Whether a sentence or a row ends here beyond doubt.
    ///
    /// A short or capitalised last word leaves a doubt. It may be an abbreviation that no list has,
    /// as in `Gral. Roca`, or the first half of a name at the end of a line.
    pub(super) fn is_certain(&self, offset: usize) -> bool {
        if !matches!(self.at(offset), Boundary::Sentence | Boundary::Row) {
            return self.at(offset) == Boundary::Paragraph;
        }

        let before = self.text[..offset].trim_end().trim_end_matches('.');
        let has_case = |ch: char| ch.is_lowercase() || ch.is_uppercase();
        let last_word = &before[before.trim_end_matches(has_case).len()..];
        let is_plain_word =
            last_word.len() > MAX_ABBREVIATION_BYTES && last_word.starts_with(char::is_lowercase);
        last_word.is_empty() || is_plain_word
    }

    /// The first of `places` that is `least` or better.
    pub(super) fn first(
        &self,
        mut places: RangeInclusive<usize>,
        least: Boundary,
    ) -> Option<usize> {
        places.find(|offset| self.at(*offset) >= least)
    }

    /// The last of `places` that is `least` or better.
    pub(super) fn last(&self, mut places: RangeInclusive<usize>, least: Boundary) -> Option<usize> {
        places.rfind(|offset| self.at(*offset) >= least)
    }

    /// The rating of the best of `places`, which is `Forbidden` if there are none.
    pub(super) fn best_rating(&self, places: RangeInclusive<usize>) -> Boundary {
        places.map(|offset| self.at(offset)).max().unwrap_or(Boundary::Forbidden)
    }

    /// The last of the best of `places`, unless all are forbidden.
    pub(super) fn last_of_best(&self, places: RangeInclusive<usize>) -> Option<usize> {
        let best = self.best_rating(places.clone());
        self.last(places, best.max(Boundary::Character))
    }
}

fn rate_as_prose(text: &str) -> Vec<Boundary> {
    let edges = Tokenized::new(text);
    let layout = Layout::new(text);

    let mut ratings = vec![Boundary::Forbidden; text.len() + 1];
    for (at, ch) in text.char_indices() {
        let before = &text[..at];
        ratings[at] = if ch.is_whitespace() || edges.inside_number(at) || edges.inside_word(at) {
            Boundary::Character
        } else if let Some(kind) = layout.break_before(at) {
            rate_break(kind, before.trim_end(), ch)
        } else if before.ends_with(['，', '、']) || before.ends_with(", ") {
            Boundary::Comma
        } else if before.ends_with(char::is_whitespace) {
            Boundary::Word
        } else {
            Boundary::Token
        };
    }
    ratings[text.len()] = Boundary::Paragraph;
    ratings
}

/// Rates the break between the words `before` and the character `next`.
fn rate_break(kind: Break, before: &str, next: char) -> Boundary {
    match kind {
        Break::Clause if before.ends_with('.') && next.is_uppercase() => Boundary::Abbreviation,
        Break::Clause => Boundary::Clause,
        Break::Line => Boundary::Line,
        Break::Sentence => Boundary::Sentence,
        Break::Row => Boundary::Row,
        // A page may end inside a sentence, and pages are joined with a blank line.
        Break::Paragraph if ends_mid_sentence(before) && next.is_lowercase() => Boundary::Line,
        Break::Paragraph => Boundary::Paragraph,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rating at the `^` in `marked`, for chunks of 100 bytes.
    fn rating(marked: &str) -> Boundary {
        let text = marked.replace('^', "");
        let boundaries = Boundaries::new(&Outline::new(&text), 100);
        boundaries.at(marked.find('^').unwrap())
    }

    #[test]
    fn places_are_rated_by_what_a_cut_would_part() {
        let cases = [
            ("in a word", "no^te", Boundary::Character),
            ("in a number", "pay 1 ^234,50 now", Boundary::Character),
            ("in Chinese", "张三^付款", Boundary::Token),
            ("after a comma", "bolts, ^nuts", Boundary::Comma),
            ("after a title", "Ask Dr. ^Ada.", Boundary::Word),
            ("after a sentence", "He paid today. ^She left.", Boundary::Sentence),
            ("in wrapped prose", "He paid\n^the rent of\nthe shop.", Boundary::Line),
            ("before a wrapped name", "We paid\nAda. We paid Bob\n^Holt today.", Boundary::Line),
            ("at a page's end", "He paid the\n\n^rent.", Boundary::Line),
            ("in a line of a log", "Paid today. ^Sum 5\nPaid today. Sum 6", Boundary::Word),
            ("between lines of a log", "Paid 5\r\n^Paid 6", Boundary::Row),
            ("in a table row", "a|b\n-|-\nAcme Ltd. ^Trading|5", Boundary::Forbidden),
            ("in a header", "a|b\n^-|-\nx|5", Boundary::Forbidden),
            ("between rows of HTML", "<table><tr>a</tr><tr>1</tr>^<tr>2</tr>", Boundary::Row),
            ("between paragraphs", "One.\r\n\r\n^Two.", Boundary::Paragraph),
        ];

        let mut failures = Vec::new();
        for (name, marked, expected) in cases {
            if rating(marked) != expected {
                failures.push(format!("{name}: {:?}", rating(marked)));
            }
        }
        assert!(failures.is_empty(), "{failures:#?}");
    }

    #[test]
    fn a_row_that_fits_in_no_chunk_may_be_cut() {
        let marked = format!("a,b\nx,1\n{} ^word,2", "long ".repeat(30));
        assert_eq!(rating(&marked), Boundary::Word);
    }
}
