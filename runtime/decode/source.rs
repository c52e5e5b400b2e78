//! The text that the model read, against which some values are checked.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::locate::holds_token;
use crate::schema::render::PLACEHOLDER;

/// Each question is worked out once, and only if it is asked.
#[derive(Default)]
pub(crate) struct Source<'a> {
    texts: Vec<Cow<'a, str>>,
    /// Whether `texts` is all that the model read, which it is not with images.
    complete: bool,
    squeezed: OnceLock<String>,
    /// Quotations tend to come in order, so each search starts where the last one hit.
    last_hit: AtomicUsize,
    has_token: OnceLock<bool>,
    has_placeholder: OnceLock<bool>,
    lost_backslashes: OnceLock<HashSet<String>>,
}

fn squeeze(text: &str) -> impl Iterator<Item = char> {
    // By way of upper case, so that `ß` meets `SS` and a final sigma meets any other.
    text.chars()
        .filter(|letter| !letter.is_whitespace())
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
}

/// The placeholder of `EXAMPLE` without its closing bracket, so as to cover `<string or null>`.
const PLACEHOLDER_START: &str = PLACEHOLDER.split_at(PLACEHOLDER.len() - 1).0;

/// Each control character and the word after it, where they spell LaTeX that was read as an escape.
/// A tab or a line break is common before a letter, so there only these commands count.
fn lost_backslashes(text: &str) -> impl Iterator<Item = &str> {
    const COMMANDS: &[&str] = &[
        "\tau", "\text", "\textbf", "\textit", "\tfrac", "\theta", "\tilde", "\times", "\nabla",
        "\neq", "\notin",
    ];
    text.match_indices(['\u{8}', '\u{c}', '\r', '\t', '\n']).filter_map(|(at, control)| {
        let letters = text[at + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        let word = &text[at..=at + letters];
        let lost = match control {
            "\t" | "\n" => COMMANDS.contains(&word),
            "\r" => word[1..].starts_with(char::is_lowercase),
            _ => letters > 0,
        };
        lost.then_some(word)
    })
}

impl<'a> Source<'a> {
    #[cfg(feature = "client")]
    pub(crate) fn new(texts: Vec<Cow<'a, str>>, complete: bool) -> Self {
        Self { texts, complete, ..Self::default() }
    }

    /// Whether `quotation` may be from the input, white space and letter case aside.
    pub(super) fn could_contain(&self, quotation: &str) -> bool {
        if !self.complete {
            return true;
        }
        let all = self.squeezed.get_or_init(|| {
            self.texts.iter().flat_map(|text| squeeze(text).chain(['\n'])).collect()
        });
        let (quotation, from) =
            (squeeze(quotation).collect::<String>(), self.last_hit.load(Relaxed));
        let hit = all[from..].find(&quotation).map(|at| from + at).or_else(|| all.find(&quotation));
        hit.inspect(|at| self.last_hit.store(*at, Relaxed)).is_some()
    }

    /// Why a string is an artefact of the exchange and not data, if it is.
    pub(super) fn artefact(&self, value: &str) -> Option<&'static str> {
        // `fold`, as the compiler does not vectorise a search that can stop early.
        if !value.bytes().fold(false, |any, byte| any | (byte < b' ') | (byte == b'<')) {
            return None;
        }
        let in_texts = || {
            self.texts.iter().flat_map(|text| lost_backslashes(text)).map(str::to_owned).collect()
        };
        if lost_backslashes(value)
            .any(|word| !self.lost_backslashes.get_or_init(in_texts).contains(word))
        {
            return Some(
                "holds a control character where a backslash was meant; double each backslash",
            );
        }
        let in_input = |cell: &OnceLock<bool>, test: fn(&str) -> bool| {
            *cell.get_or_init(|| self.texts.iter().any(|text| test(text)))
        };
        if holds_token(value) && !in_input(&self.has_token, holds_token) {
            return Some("holds tool-call markup; give the plain value");
        }
        let echo = value.starts_with(PLACEHOLDER_START)
            && value
                .split_once('>')
                .is_some_and(|(_, padding)| padding.bytes().all(|byte| byte == b'x'));
        // With no input at all there was no prompt of ours to echo.
        let echo = echo
            && !self.texts.is_empty()
            && !in_input(&self.has_placeholder, |text| text.contains(PLACEHOLDER_START));
        echo.then_some("is the example's placeholder; give what the text says")
    }
}
