//! The constraints that `#[deepseek(..)]` puts on a value.
#![allow(missing_docs, reason = "reachable only through the hidden module that derives use")]

use std::sync::OnceLock;

use super::check::Expression;
use super::format::Format;
use super::shape::{Integer, Text};

#[derive(Clone, Copy)]
pub struct Rules {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    /// A number between `min` and `max`; const code cannot print a float of its own.
    pub sample: Option<Number>,
    pub min_len: usize,
    pub max_len: usize,
    pub pattern: Option<Pattern>,
    pub format: Option<Format>,
    pub verbatim: bool,
    pub choices: Option<&'static str>,
    pub example: Option<Example>,
}

#[derive(Clone, Copy)]
pub struct Number {
    pub text: &'static str,
    pub float: f64,
    pub whole: Option<i128>,
}

#[derive(Clone, Copy)]
pub struct Bound {
    pub at: Number,
    pub exclusive: bool,
}

#[derive(Clone, Copy)]
pub struct Pattern {
    pub source: Text,
    pub parsed: &'static Expression,
    pub matches: fn(&str) -> bool,
}

#[derive(Clone, Copy)]
pub struct Example {
    pub json: &'static str,
    pub value: Literal,
}

#[derive(Clone, Copy)]
pub enum Literal {
    Bool,
    Number(Number),
    String(&'static str, &'static [char]),
    List(&'static [Literal]),
}

/// A pattern that is compiled when it is first used.
pub struct Regex(OnceLock<Option<regex_lite::Regex>>);

impl Regex {
    #[allow(clippy::new_without_default, reason = "only ever the value of a static")]
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn matches(&self, pattern: &str, text: &str) -> bool {
        // The derive has compiled the same pattern, so this cannot fail.
        let regex = self.0.get_or_init(|| regex_lite::Regex::new(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

/// `$outer`, or else `$inner`: `Option::or` is not const.
macro_rules! either {
    ($outer:expr, $inner:expr) => {
        if let Some(_) = $outer { $outer } else { $inner }
    };
}

impl Rules {
    pub const NONE: Self = Self {
        min: None,
        max: None,
        sample: None,
        min_len: 0,
        max_len: usize::MAX,
        pattern: None,
        format: None,
        verbatim: false,
        choices: None,
        example: None,
    };

    /// These rules together with those of the newtype that they are put on.
    pub(crate) const fn and(&self, inner: &Self) -> Self {
        let both = Self {
            min: tighter(self.min, inner.min, 1.0),
            max: tighter(self.max, inner.max, -1.0),
            sample: either!(self.sample, inner.sample),
            min_len: if inner.min_len > self.min_len { inner.min_len } else { self.min_len },
            max_len: if inner.max_len < self.max_len { inner.max_len } else { self.max_len },
            pattern: either!(self.pattern, inner.pattern),
            format: either!(self.format, inner.format),
            verbatim: self.verbatim || inner.verbatim,
            choices: either!(self.choices, inner.choices),
            example: either!(self.example, inner.example),
        };
        let fits = matches!(both.sample, Some(sample) if both.admits(sample.float));
        if fits { both } else { Self { sample: inner.sample, ..both } }
    }

    /// The rules that pass from a list to its items.
    pub(crate) const fn for_items(&self) -> Self {
        Self { min_len: 0, max_len: usize::MAX, example: None, ..*self }
    }

    pub(crate) const fn admits(&self, number: f64) -> bool {
        const fn within(bound: Option<Bound>, number: f64, inward: f64) -> bool {
            let Some(Bound { at, exclusive }) = bound else { return true };
            number * inward > at.float * inward || (!exclusive && number == at.float)
        }
        within(self.min, number, 1.0) && within(self.max, number, -1.0)
    }

    pub(crate) const fn admits_len(&self, len: usize) -> bool {
        self.min_len <= len && len <= self.max_len
    }

    pub(crate) const fn limits_len(&self) -> bool {
        self.min_len > 0 || self.max_len < usize::MAX
    }

    /// The least and greatest value that both these rules and the type allow, within `i128`.
    pub(crate) const fn span_of(&self, integer: &Integer) -> (i128, i128) {
        let top = if integer.max > i128::MAX as u128 { i128::MAX } else { integer.max as i128 };
        let (min, max) = (inclusive(self.min, 1, integer.min), inclusive(self.max, -1, top));
        (if min > integer.min { min } else { integer.min }, if max < top { max } else { top })
    }

    /// A float for `EXAMPLE`.
    pub(crate) const fn float_sample(&self) -> Option<&'static str> {
        match self.sample {
            _ if self.admits(1.5) => Some("1.5"),
            Some(sample) if self.admits(sample.float) => Some(sample.text),
            _ => None,
        }
    }
}

const fn inclusive(bound: Option<Bound>, inward: i128, or: i128) -> i128 {
    let Some(Bound { at: Number { whole: Some(whole), .. }, exclusive }) = bound else { return or };
    whole.saturating_add(if exclusive { inward } else { 0 })
}

const fn tighter(outer: Option<Bound>, inner: Option<Bound>, inward: f64) -> Option<Bound> {
    if let (Some(a), Some(b)) = (outer, inner) {
        let gain = (b.at.float - a.at.float) * inward;
        return if gain > 0.0 || (gain == 0.0 && b.exclusive) { inner } else { outer };
    }
    either!(outer, inner)
}
