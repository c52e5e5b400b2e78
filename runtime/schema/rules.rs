//! What limits a value: the constraints of `#[deepseek(..)]`, and the range of an integer type.
//!
//! The derive writes a [`Rules`] for each attribute. It also does ahead of time what const code
//! cannot or is slow at: it prints literals, parses patterns and splits strings into characters.

use super::const_eval::Text;
use super::format::Format;
use super::hook::Hook;
use super::map_keys::KeyCheck;
use super::pattern::Expression;
pub use super::pattern::Regex;
use crate::source::NewSearch;

/// The constraints on one value.
#[derive(Clone, Copy)]
pub struct Rules {
    /// The lower end of `range`.
    pub min: Option<Bound>,
    /// The upper end of `range`.
    pub max: Option<Bound>,
    /// A number between `min` and `max`, for an example to show.
    pub sample: Option<Number>,
    /// The fewest characters or items. It is 0 without `length`.
    pub min_len: usize,
    /// The most characters or items. It is `usize::MAX` without `length`.
    pub max_len: usize,
    /// The `min_len` of each item of a list.
    pub min_item_len: usize,
    /// The `max_len` of each item of a list.
    pub max_item_len: usize,
    /// The regex that a string must match.
    pub pattern: Option<Pattern>,
    /// A string that matches `pattern`, which the derive makes up if there is no `example`.
    pub pattern_sample: Option<&'static str>,
    /// The format that a string must have.
    pub format: Option<Format>,
    /// The search of the input text, if the value must occur there.
    pub verbatim: Option<NewSearch>,
    /// The name of the run-time list that a string must be in.
    pub choices: Option<&'static str>,
    /// How to compare the keys of each map in the value.
    pub key_checks: &'static [KeyCheck],
    /// The `validate` of a field. It is about the whole value, so no other rules take it over.
    pub validate: Option<Hook>,
    /// Whether `as` declares the shape, so that unknown code reads the value. This too stays here.
    pub has_custom_reader: bool,
    /// The value to show the model.
    pub example: Option<Example>,
    /// Whether any of these came from `#[schemars(..)]`. Such rules are enforced like the others,
    /// but the compile-time checks disregard them, so that they never cause an error.
    pub from_schemars: bool,
}

/// A number from an attribute, in each form that const code needs.
#[derive(Clone, Copy)]
pub struct Number {
    /// As JSON.
    pub text: &'static str,
    /// As the nearest float.
    pub float: f64,
    /// Exactly, if it is a whole number.
    pub whole: Option<i128>,
}

/// One end of a `range`.
#[derive(Clone, Copy)]
pub struct Bound {
    /// Where the range ends.
    pub at: Number,
    /// Whether that number itself is outside the range.
    pub exclusive: bool,
}

/// The regex of a `pattern`, in a form for each of its readers.
#[derive(Clone, Copy)]
pub struct Pattern {
    /// For the model.
    pub source: Text,
    /// For the compile-time checks.
    pub parsed: &'static Expression,
    /// For the decoder.
    pub matches: fn(&str) -> bool,
}

/// The value of `example = ..`.
#[derive(Clone, Copy)]
pub struct Example {
    /// For the model.
    pub json: &'static str,
    /// For the compile-time checks.
    pub value: Literal,
}

/// An example, with as much of its content as the checks need.
#[derive(Clone, Copy)]
pub enum Literal {
    /// `true` or `false`.
    Bool,
    /// A number.
    Number(Number),
    /// A string, and its characters.
    String(&'static str, &'static [char]),
    /// A list.
    List(&'static [Literal]),
}

/// The values of an integer type.
pub struct Integer {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: u128,
    /// Whether 0 is left out.
    pub nonzero: bool,
}

impl Integer {
    /// Whether the type holds this whole number, given as digits with an optional minus sign.
    pub(crate) fn takes(&self, digits: &str) -> bool {
        match digits.as_bytes() {
            [b'0'] => !self.nonzero,
            [b'-', ..] => digits.parse().is_ok_and(|negative: i128| negative >= self.min),
            _ => digits.parse().is_ok_and(|positive: u128| positive <= self.max),
        }
    }
}

/// The whole numbers from `min` to `max`, both included. It is empty if `min > max`.
#[derive(Clone, Copy)]
pub(crate) struct IntegerRange {
    pub min: i128,
    pub max: i128,
}

/// The float that an example shows wherever the rules allow it.
const USUAL_FLOAT: Number = Number { text: "1.5", float: 1.5, whole: None };

impl Rules {
    /// No constraints.
    pub const NONE: Self = Self {
        min: None,
        max: None,
        sample: None,
        min_len: 0,
        max_len: usize::MAX,
        min_item_len: 0,
        max_item_len: usize::MAX,
        pattern: None,
        pattern_sample: None,
        format: None,
        verbatim: None,
        choices: None,
        key_checks: &[],
        validate: None,
        has_custom_reader: false,
        example: None,
        from_schemars: false,
    };

    /// These rules together with those of the newtype that they are put on.
    ///
    /// Of two limits the tighter one holds. For the rest, the outer rule wins.
    pub(crate) const fn and(&self, inner: &Self) -> Self {
        /// `Option::or`, which is not const. As a macro it costs the evaluator no call.
        macro_rules! outer_or_inner {
            ($rule:ident) => {
                match self.$rule {
                    Some(_) => self.$rule,
                    None => inner.$rule,
                }
            };
        }

        let mut both = Self {
            min: End::Lower.tighter(self.min, inner.min),
            max: End::Upper.tighter(self.max, inner.max),
            sample: inner.sample,
            min_len: if inner.min_len > self.min_len { inner.min_len } else { self.min_len },
            max_len: if inner.max_len < self.max_len { inner.max_len } else { self.max_len },
            min_item_len: if inner.min_item_len > self.min_item_len {
                inner.min_item_len
            } else {
                self.min_item_len
            },
            max_item_len: if inner.max_item_len < self.max_item_len {
                inner.max_item_len
            } else {
                self.max_item_len
            },
            pattern: outer_or_inner!(pattern),
            pattern_sample: match self.pattern {
                Some(_) => self.pattern_sample,
                None => inner.pattern_sample,
            },
            format: outer_or_inner!(format),
            verbatim: outer_or_inner!(verbatim),
            choices: outer_or_inner!(choices),
            key_checks: self.key_checks,
            validate: None,
            has_custom_reader: false,
            example: outer_or_inner!(example),
            from_schemars: self.from_schemars || inner.from_schemars,
        };
        if let Some(sample) = self.sample
            && both.admits(sample.float)
        {
            both.sample = Some(sample);
        }
        both
    }

    /// The rules that pass from a list to its items. Its length and example are its own.
    pub(crate) const fn for_items(&self) -> Self {
        Self {
            min_len: self.min_item_len,
            max_len: self.max_item_len,
            min_item_len: 0,
            max_item_len: usize::MAX,
            example: None,
            ..*self
        }
    }

    /// Whether `number` is in the `range`.
    pub(crate) const fn admits(&self, number: f64) -> bool {
        End::Lower.admits(self.min, number) && End::Upper.admits(self.max, number)
    }

    /// Whether a string or a list may have this length.
    pub(crate) const fn admits_len(&self, len: usize) -> bool {
        self.min_len <= len && len <= self.max_len
    }

    /// Whether there is a `length`.
    pub(crate) const fn limits_len(&self) -> bool {
        self.min_len > 0 || self.max_len < usize::MAX
    }

    /// Whether there is a `length` for the items of a list.
    pub(crate) const fn limits_item_len(&self) -> bool {
        self.min_item_len > 0 || self.max_item_len < usize::MAX
    }

    /// The values that both these rules and the type allow, as far as `i128` reaches.
    pub(crate) const fn integer_range(&self, integer: &Integer) -> IntegerRange {
        let mut range = IntegerRange { min: integer.min, max: i128::MAX };
        if integer.max < i128::MAX as u128 {
            range.max = integer.max as i128;
        }

        if let Some(bound) = self.min
            && let Some(min) = End::Lower.last_integer(bound)
            && min > range.min
        {
            range.min = min;
        }
        if let Some(bound) = self.max
            && let Some(max) = End::Upper.last_integer(bound)
            && max < range.max
        {
            range.max = max;
        }
        range
    }

    /// A float in the `range` for an example to show, if one is known.
    pub(crate) const fn float_sample(&self) -> Option<&'static str> {
        if self.admits(USUAL_FLOAT.float) {
            return Some(USUAL_FLOAT.text);
        }
        match self.sample {
            Some(sample) if self.admits(sample.float) => Some(sample.text),
            _ => None,
        }
    }
}

/// Which end of a range a [`Bound`] is.
#[derive(Clone, Copy)]
enum End {
    Lower,
    Upper,
}

impl End {
    /// Whether `number` is on the inner side of `bound`. Without a bound, every number is.
    const fn admits(self, bound: Option<Bound>, number: f64) -> bool {
        let Some(bound) = bound else { return true };
        if number == bound.at.float {
            return !bound.exclusive;
        }
        match self {
            Self::Lower => number > bound.at.float,
            Self::Upper => number < bound.at.float,
        }
    }

    /// The bound that admits less. Of two equal ones it is `outer`, unless `inner` is exclusive.
    const fn tighter(self, outer: Option<Bound>, inner: Option<Bound>) -> Option<Bound> {
        let Some(outer_bound) = outer else { return inner };
        if self.admits(inner, outer_bound.at.float) { outer } else { inner }
    }

    /// The last integer that `bound` admits, if the bound is a whole number.
    const fn last_integer(self, bound: Bound) -> Option<i128> {
        let Some(whole) = bound.at.whole else { return None };
        if !bound.exclusive {
            return Some(whole);
        }
        match self {
            Self::Lower => Some(whole.saturating_add(1)),
            Self::Upper => Some(whole.saturating_sub(1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const U8: Integer = Integer { min: 0, max: 255, nonzero: false };

    fn inclusive(whole: i128) -> Option<Bound> {
        let at = Number { text: "", float: whole as f64, whole: Some(whole) };
        Some(Bound { at, exclusive: false })
    }

    fn exclusive(whole: i128) -> Option<Bound> {
        inclusive(whole).map(|bound| Bound { exclusive: true, ..bound })
    }

    #[test]
    fn the_tighter_bound_holds_at_each_end() {
        let outer = Rules { min: inclusive(1), max: inclusive(5), ..Rules::NONE };
        let inner = Rules { min: inclusive(2), max: inclusive(9), ..Rules::NONE };
        let range = outer.and(&inner).integer_range(&U8);
        assert_eq!(range.min..=range.max, 2..=5);
    }

    #[test]
    fn an_exclusive_bound_is_tighter_than_an_inclusive_one_at_the_same_number() {
        let open = Rules { max: exclusive(5), ..Rules::NONE };
        let closed = Rules { max: inclusive(5), ..Rules::NONE };
        assert!(closed.admits(5.0));
        assert!(!open.and(&closed).admits(5.0));
        assert!(!closed.and(&open).admits(5.0));
    }

    #[test]
    fn a_range_never_reaches_past_its_type() {
        let rules = Rules { min: inclusive(-7), max: exclusive(1000), ..Rules::NONE };
        let range = rules.integer_range(&U8);
        assert_eq!(range.min..=range.max, 0..=255);
    }
}
