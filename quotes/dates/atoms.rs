//! Splits a text into the numbers and words that dates and times are made of.

use std::ops::Range;

use crate::layout::LINE_ENDS;
use crate::strings::char_count;
use crate::unicode::{SEAM, ascii_digit, is_accent, is_digit, is_unspaced_letter};

/// The most digits of a part of a date, which are those of `20240507`.
const MAX_DIGITS: usize = 8;
const CHINESE_DIGITS: [char; 10] = ['〇', '一', '二', '三', '四', '五', '六', '七', '八', '九'];
/// Words that a count, or the number of a part, follows.
const NUMBER_LABELS: [&str; 16] = [
    "total", "qty", "quantity", "count", "no", "item", "page", "seite", "section", "clause",
    "article", "chapter", "rule", "version", "release", "v",
];

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: u32,
    pub digits: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Digits,
    ChineseNumerals,
    Letters,
    /// A word by itself, such as `年`.
    UnspacedLetter,
}

/// The atoms of one text. Each method takes the index of an atom, which may be past the last.
pub(super) struct Atoms<'a> {
    text: &'a str,
    spans: Vec<Range<usize>>,
}

impl<'a> Atoms<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut spans: Vec<Range<usize>> = Vec::new();
        let mut previous = None;
        for (start, ch) in text.char_indices() {
            let kind = kind_of(ch);
            let end = start + ch.len_utf8();
            match (kind, spans.last_mut()) {
                (None, _) => {}
                (Some(kind), Some(last))
                    if previous == Some(kind) && kind != Kind::UnspacedLetter =>
                {
                    last.end = end;
                }
                _ => spans.push(start..end),
            }
            previous = kind;
        }
        Self { text, spans }
    }

    pub(super) fn len(&self) -> usize {
        self.spans.len()
    }

    /// The bytes of the atoms `indices`, of which there is at least one.
    pub(super) fn span(&self, indices: Range<usize>) -> Range<usize> {
        self.spans[indices.start].start..self.spans[indices.end - 1].end
    }

    #[inline(never)]
    pub(super) fn text(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    /// Whether the atom is one of `words`, in any letter case.
    #[inline(never)]
    pub(super) fn is_any(&self, index: usize, words: &[&str]) -> bool {
        let lower = || self.text(index).chars().flat_map(char::to_lowercase);
        words.iter().any(|word| lower().eq(word.chars()))
    }

    /// What stands between the atom and the one before it.
    #[inline(never)]
    pub(super) fn gap(&self, index: usize) -> &'a str {
        match (index.checked_sub(1), self.spans.get(index)) {
            (Some(previous), Some(span)) => {
                self.text[self.spans[previous].end..span.start].trim_matches(SEAM)
            }
            _ => "",
        }
    }

    /// Whether the atom is on another line than the one before it.
    pub(super) fn starts_line(&self, index: usize) -> bool {
        self.gap(index).contains(LINE_ENDS)
    }

    /// Whether the atom is like the 12 of `Section 12`, and so may well be no part of a date.
    pub(super) fn is_labelled(&self, index: usize) -> bool {
        let label = index.checked_sub(1).filter(|_| !self.starts_line(index));
        label.is_some_and(|label| self.is_any(label, &NUMBER_LABELS))
    }

    pub(super) fn number(&self, index: usize) -> Option<Number> {
        let written = self.text(index);
        // An atom has one kind of character, so its first shows whether it is a word.
        if !written.starts_with(is_numeral) {
            return None;
        }
        let digits = char_count(written);
        if digits > MAX_DIGITS {
            return None;
        }
        if let Some((tens, ones)) = written.split_once('十') {
            let tens = if tens.is_empty() { 1 } else { value_of(tens)? };
            return Some(Number { value: 10 * tens + value_of(ones)?, digits: 2 });
        }
        Some(Number { value: value_of(written)?, digits })
    }

    /// The atom's value, if it is a number of one or two digits.
    pub(super) fn small_number(&self, index: usize) -> Option<u32> {
        self.number(index).filter(|number| number.digits <= 2).map(|number| number.value)
    }

    /// Whether the atom is a number, and one of `marks` alone joins it to a number before it.
    pub(super) fn continues_number(&self, index: usize, marks: &[&str]) -> bool {
        marks.contains(&self.gap(index))
            && self.text(index).starts_with(is_digit)
            && index.checked_sub(1).is_some_and(|previous| self.text(previous).ends_with(is_digit))
    }
}

fn kind_of(ch: char) -> Option<Kind> {
    if is_digit(ch) {
        Some(Kind::Digits)
    } else if ch.is_ascii() {
        ch.is_ascii_alphabetic().then_some(Kind::Letters)
    } else if ch == '十' || chinese_digit(ch).is_some() {
        Some(Kind::ChineseNumerals)
    } else if is_unspaced_letter(ch) {
        Some(Kind::UnspacedLetter)
    } else if ch.is_alphabetic() || is_accent(ch) {
        Some(Kind::Letters)
    } else {
        None
    }
}

fn is_numeral(ch: char) -> bool {
    matches!(kind_of(ch), Some(Kind::Digits | Kind::ChineseNumerals))
}

#[inline(never)]
fn chinese_digit(ch: char) -> Option<u32> {
    let ch = if matches!(ch, '零' | '○') { '〇' } else { ch };
    (0..).zip(CHINESE_DIGITS).find(|(_, digit)| *digit == ch).map(|(value, _)| value)
}

fn value_of(digits: &str) -> Option<u32> {
    let mut value = 0;
    for ch in digits.chars() {
        let digit = ascii_digit(ch).and_then(|digit| digit.to_digit(10));
        value = 10 * value + digit.or_else(|| chinese_digit(ch))?;
    }
    Some(value)
}
