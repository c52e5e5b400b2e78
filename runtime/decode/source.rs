//! The text that the model read, against which some values are checked.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use super::markup::holds_protocol;
use crate::schema::render::PLACEHOLDER;

/// Each question is worked out once, and only if it is asked.
#[derive(Default)]
pub(crate) struct Source<'a> {
    texts: Vec<Cow<'a, str>>,
    /// Whether `texts` is all that the model read, which it is not with images.
    complete: bool,
    squeezed: OnceCell<String>,
    /// Quotations tend to come in order, so each search starts where the last one hit.
    last_hit: Cell<usize>,
    has_protocol: OnceCell<bool>,
    has_placeholder: OnceCell<bool>,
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
        let (quotation, from) = (squeeze(quotation).collect::<String>(), self.last_hit.get());
        let hit = all[from..].find(&quotation).map(|at| from + at).or_else(|| all.find(&quotation));
        hit.inspect(|at| self.last_hit.set(*at)).is_some()
    }

    /// Why a string is an artefact of the exchange and not data, if it is.
    pub(super) fn artefact(&self, value: &str) -> Option<&'static str> {
        let in_input = |cell: &OnceCell<bool>, test: fn(&str) -> bool| {
            *cell.get_or_init(|| self.texts.iter().any(|text| test(text)))
        };
        if holds_protocol(value) && !in_input(&self.has_protocol, holds_protocol) {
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
