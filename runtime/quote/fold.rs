//! Folds a text so that two spellings of the same words are equal, and keeps the way back.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::edges::is_word;

/// White space and dashes, which are kept apart from the folded text.
#[derive(Clone, Copy, Default)]
struct Gap {
    space: bool,
    dash: bool,
    /// A hyphen that ends its line after a letter, and so may stand for itself or for nothing.
    wrapped: bool,
}

/// Where a folded byte comes from. Only the first byte of a character and its marks has a `gap`.
#[derive(Clone, Copy)]
struct Origin {
    start: u32,
    end: u32,
    gap: Option<Gap>,
}

pub(super) struct Folded {
    pub text: String,
    origins: Vec<Origin>,
    trailing: Gap,
}

pub(super) fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '‐'..='―' | '−' | '﹘' | '﹣' | '－')
}

fn plain(letter: char) -> char {
    match letter {
        '\'' | '`' | 'ʼ' | '‘'..='‟' | '«' | '»' | '‹' | '›' | '「'..='』' | '〝'..='〟' => {
            '"'
        }
        '。' => '.',
        '、' => ',',
        '⁄' => '/',
        '【' => '[',
        '】' => ']',
        _ => letter,
    }
}

impl Folded {
    pub(super) fn new(original: &str) -> Self {
        let (mut text, mut origins, mut gap) = (String::new(), Vec::new(), Gap::default());
        let mut letters = original.char_indices().peekable();
        while let Some((start, letter)) = letters.next() {
            while letters.next_if(|(_, it)| !it.is_ascii() && is_combining_mark(*it)).is_some() {}
            let end = letters.peek().map_or(original.len(), |(next, _)| *next);
            let follows = |test: fn(char) -> bool| original[..start].ends_with(test);
            if matches!(letter, '-' | '‐' | '\u{ad}') && follows(char::is_alphabetic) {
                gap.wrapped |=
                    original[end..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
            }
            match letter {
                '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => continue,
                _ if letter.is_whitespace() || is_dash(letter) => {
                    *(if is_dash(letter) { &mut gap.dash } else { &mut gap.space }) = true;
                    continue;
                }
                _ if end == start + 1 => text.push(plain(letter.to_ascii_lowercase())),
                _ => {
                    // 10² is not 102, nor is 1½ eleven halves.
                    if matches!(letter, '²' | '³' | '¹' | '¼'..='¾' | '⁰'..='₉' | '⅐'..='⅞')
                    {
                        text.extend(follows(|last| last.is_ascii_digit()).then_some('^'));
                    }
                    // By way of upper case, so that `ß` meets `SS` and a final sigma meets any other.
                    let upper = original[start..end].nfkd().flat_map(char::to_uppercase);
                    text.extend(upper.flat_map(char::to_lowercase).map(plain));
                }
            }
            let origin = Origin { start: start as u32, end: end as u32, gap: None };
            origins.push(Origin { gap: Some(std::mem::take(&mut gap)), ..origin });
            origins.resize(text.len(), origin);
        }
        Self { text, origins, trailing: gap }
    }

    fn gap(&self, at: usize) -> Option<Gap> {
        self.origins.get(at).map_or(Some(self.trailing), |origin| origin.gap)
    }

    /// Whether a word goes on across a line's end at `at`.
    fn wraps(&self, at: usize) -> bool {
        self.gap(at).is_some_and(|gap| gap.wrapped)
            && self.text[at..].starts_with(char::is_alphabetic)
    }

    /// The bytes of `original` that `needle` would cover from the folded byte `at` on.
    pub(super) fn span(&self, original: &str, needle: &Self, at: usize) -> Option<Range<usize>> {
        let end = at + needle.text.len();
        let (first, last) = (self.gap(at)?, self.gap(end)?);
        let mut span = self.origins[at].start as usize..self.origins.get(end - 1)?.end as usize;
        // -5, pre-
        if needle.gap(0)?.dash {
            span.start = first.dash.then(|| original[..span.start].rfind(is_dash))??;
        }
        if needle.trailing.dash {
            let (offset, dash) =
                last.dash.then(|| original[span.end..].match_indices(is_dash))?.next()?;
            span.end += offset + dash.len();
        }
        Some(span)
    }

    /// Whether `needle` stands at `at`. With `words`, it must have the same words, and not only the same letters.
    pub(super) fn matches(&self, needle: &Self, at: usize, words: bool) -> bool {
        let agree = |(inside, _)| {
            let gap = |text: &Self, at| text.gap(at).unwrap_or_default();
            let (ours, theirs) = (gap(self, at + inside), gap(needle, inside));
            let (before, after) = needle.text.split_at(inside);
            let in_word =
                words && !ours.dash && before.ends_with(is_word) && after.starts_with(is_word);
            (ours.dash == theirs.dash && (ours.space == theirs.space || !in_word))
                || self.wraps(at + inside)
                || needle.wraps(inside)
        };
        let tears = |edge, own| self.wraps(edge) && !needle.gap(own).unwrap_or_default().dash;
        self.text[at..].starts_with(&needle.text)
            && !(words && (tears(at, 0) || tears(at + needle.text.len(), needle.text.len())))
            && needle.text.char_indices().skip(1).all(agree)
    }
}
