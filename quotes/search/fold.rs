//! Folds a text so that two spellings of the same words are equal, and keeps the way back.
//!
//! Letter case, ligatures, full-width forms, the composition of accents and the kind of quotation
//! mark are folded away. Spaces and dashes become [`Gap`]s between the characters.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::gap::Gap;
use crate::numbers::{Sign, Token, tokens};
use crate::unicode::{
    SEAM, SOFT_HYPHEN, is_accent, is_dash, is_digit, is_hyphen, is_invisible, is_minus,
    is_quotation_mark, is_word_char,
};
use crate::words::could_be_one_word;

/// A folded text.
pub(super) struct Folded {
    pub text: String,
    /// The gap before each byte of `text`, and then the gap after the last.
    pub gaps: Vec<Gap>,
    /// For each byte of `text`, the character that it comes from, with that character's accents.
    origins: Vec<Origin>,
}

/// A byte range. The limit on the size of an input keeps it within 32 bits, which halves the memory.
#[derive(Clone, Copy, PartialEq)]
struct Origin {
    start: u32,
    end: u32,
}

impl Folded {
    pub(super) fn new(original: &str) -> Self {
        let numbers = tokens(original);
        let mut folder = Folder {
            original,
            numbers: &numbers,
            gap_start: 0,
            folded: Self {
                text: String::with_capacity(original.len()),
                gaps: Vec::with_capacity(original.len() + 1),
                origins: Vec::with_capacity(original.len()),
            },
        };

        let mut chars = original.char_indices().peekable();
        while let Some((start, ch)) = chars.next() {
            if is_in_gap(ch) {
                continue;
            }
            while chars.next_if(|(_, next)| is_accent(*next)).is_some() {}
            let end = chars.peek().map_or(original.len(), |(next, _)| *next);
            folder.push(start..end);
        }

        let trailing = folder.gap_before(original.len());
        folder.folded.gaps.push(trailing);
        folder.folded
    }

    /// Whether a character of the original starts or ends at the folded byte `at`. None does
    /// between the two letters of `ﬁ`, or before an accent.
    pub(super) fn is_char_edge(&self, at: usize) -> bool {
        at == 0 || at == self.text.len() || self.origins[at - 1] != self.origins[at]
    }

    /// The bytes of the original that the folded bytes `range` come from. It is not empty.
    pub(super) fn original_span(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start].start as usize..self.origins[range.end - 1].end as usize
    }
}

struct Folder<'a> {
    original: &'a str,
    /// The numbers that have not ended yet.
    numbers: &'a [Token],
    /// Where the last character that was folded ends.
    gap_start: usize,
    folded: Folded,
}

impl Folder<'_> {
    /// Folds one character with its accents.
    fn push(&mut self, span: Range<usize>) {
        while self.numbers.first().is_some_and(|number| number.digits.end <= span.start) {
            self.numbers = &self.numbers[1..];
        }
        let gap = self.gap_before(span.start);
        let written = &self.original[span.clone()];
        let start = self.folded.text.len();

        if let [byte] = written.as_bytes() {
            self.folded.text.push(plain_punctuation(char::from(byte.to_ascii_lowercase())));
        } else {
            // 10² is not 102, nor is 1½ eleven halves.
            if written.starts_with(is_small_numeral)
                && self.original[..span.start].ends_with(is_digit)
            {
                self.folded.text.push('^');
            }
            push_folded(written, &mut self.folded.text);
        }

        self.folded.gaps.resize(self.folded.text.len(), Gap::Touching);
        for (offset, ch) in self.folded.text[start..].char_indices().skip(1) {
            if is_word_char(ch) {
                self.folded.gaps[start + offset] = Gap::InWord;
            }
        }
        self.folded.gaps[start] = gap;

        let origin = Origin { start: span.start as u32, end: span.end as u32 };
        self.folded.origins.resize(self.folded.text.len(), origin);
        self.gap_start = span.end;
    }

    /// The gap between the last character that was folded and the one at `at`.
    fn gap_before(&self, at: usize) -> Gap {
        let between = &self.original[self.gap_start..at];
        let previous = self.original[..self.gap_start].chars().next_back().unwrap_or(' ');
        let next = self.original[at..].chars().next().unwrap_or(' ');
        if between.is_empty() {
            return self.gap_between_neighbours(previous, next, at);
        }

        if is_word_break(previous, between, next) {
            return Gap::WordBreak;
        }
        if between.contains(is_dash) {
            return self.gap_with_dash(between, at);
        }
        if between.contains(char::is_whitespace) {
            return Gap::Space;
        }
        if between.contains(SEAM) {
            return Gap::Seam;
        }
        self.gap_between_neighbours(previous, next, at)
    }

    fn gap_between_neighbours(&self, previous: char, next: char, at: usize) -> Gap {
        if let Some(number) = self.numbers.first()
            && number.digits.start < at
            && at < number.digits.end
        {
            // Only a comma before three digits surely belongs to the number. A space after that of
            // `May 22,1914` or `[1,2]` changes nothing.
            let digits_after = self.original[at..].chars().take(4).take_while(|ch| is_digit(*ch));
            if previous == ',' && digits_after.count() != 3 {
                return Gap::Touching;
            }
            return Gap::InNumber;
        }
        if is_digit(previous) != is_digit(next)
            && previous.is_numeric()
            && next.is_numeric()
            && !is_small_numeral(next)
        {
            return Gap::Seam;
        }
        if is_word_char(previous) && is_word_char(next) {
            return Gap::InWord;
        }
        Gap::Touching
    }

    fn gap_with_dash(&self, between: &str, at: usize) -> Gap {
        let starts_here = |number: &Token| (self.gap_start..at).contains(&number.span.start);
        if self
            .numbers
            .first()
            .is_some_and(|number| number.sign == Sign::Negative && starts_here(number))
        {
            return Gap::Minus;
        }
        let visible = between.trim_end_matches(|ch| ch == SEAM || is_invisible(ch));
        if visible.ends_with(is_minus) { Gap::Hyphen } else { Gap::Dash }
    }
}

/// Whether `ch` is no character of the folded text, but part of a gap.
fn is_in_gap(ch: char) -> bool {
    !ch.is_ascii_alphanumeric()
        && (ch.is_whitespace() || is_dash(ch) || is_invisible(ch) || ch == SEAM)
}

/// Whether `between` is a hyphen and white space that may break one word. Text from a PDF has the
/// line's end there, or a space where the lines were joined.
fn is_word_break(previous: char, between: &str, next: char) -> bool {
    let Some(space) = between.strip_prefix(is_hyphen) else {
        return false;
    };
    if space.is_empty() || space.contains(is_dash) || !space.contains(char::is_whitespace) {
        return false;
    }
    if space.contains(['\n', '\r']) || between.starts_with(SOFT_HYPHEN) {
        return previous.is_alphabetic() && next.is_alphabetic();
    }
    could_be_one_word(previous, next)
}

/// Whether `ch` is a raised or lowered digit, or a fraction in one character.
fn is_small_numeral(ch: char) -> bool {
    matches!(ch, '²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅞')
}

/// Adds the folded form of a character with its accents.
fn push_folded(written: &str, folded: &mut String) {
    // The way through upper case lets `ß` meet `SS`, and a final sigma meet any other.
    let upper = written.nfkd().flat_map(char::to_uppercase);
    for ch in upper.flat_map(char::to_lowercase) {
        // The Turkish `İ` leaves a dot above an `i` that has one already.
        let is_second_dot = ch == '\u{307}' && folded.ends_with('i') && !written.starts_with(ch);
        if !is_second_dot {
            folded.push(plain_punctuation(ch));
        }
    }
}

fn plain_punctuation(ch: char) -> char {
    match ch {
        '。' => '.',
        '、' => ',',
        '⁄' => '/',
        '【' => '[',
        '】' => ']',
        _ if is_quotation_mark(ch) => '"',
        _ => ch,
    }
}

#[cfg(test)]
mod tests {
    use super::{Folded, Gap};

    #[test]
    fn spellings_of_the_same_words_fold_alike() {
        assert_eq!(
            Folded::new("Ｏﬃce “STRASSE” İz。").text,
            Folded::new("office 'straße' iz.").text
        );
    }

    #[test]
    fn each_kind_of_dash_has_its_gap() {
        let gap_before_last = |text: &str| {
            let folded = Folded::new(text);
            folded.gaps[folded.text.len() - 1]
        };
        let gaps = ["1-2", "a -2", "a - 2", "a—2", "a-\nb", "a- b", "a- B"].map(gap_before_last);
        assert_eq!(
            gaps,
            [
                Gap::Hyphen,
                Gap::Minus,
                Gap::Dash,
                Gap::Dash,
                Gap::WordBreak,
                Gap::WordBreak,
                Gap::Dash
            ]
        );
    }
}
