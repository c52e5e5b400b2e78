//! Matches the regex of a `pattern`, at run time and at compile time.
//!
//! The derive matches an example against a pattern in the same attribute. It cannot see a pattern
//! on another type, as when a field with an `example` is a newtype with a `pattern`. For that case
//! it emits the parsed regex as an [`Expression`], which const code can match.

use std::sync::OnceLock;

use super::const_eval::{count, each};

/// A pattern that is compiled when it is first used.
pub struct Regex(OnceLock<Option<regex_lite::Regex>>);

impl Regex {
    /// A regex that is not compiled yet.
    #[allow(clippy::new_without_default, reason = "only ever the value of a static")]
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Whether `pattern` matches anywhere in `text`. It must be the same pattern in every call.
    pub fn matches(&self, pattern: &str, text: &str) -> bool {
        // The derive has compiled the same pattern, so this cannot fail.
        let regex = self.0.get_or_init(|| regex_lite::Regex::new(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

/// A set of positions in a text. Bit `n` stands for the position before character `n`.
type Positions = u128;

/// The longest text for which the set of all positions can be computed without overflow.
const MAX_CHARS: usize = Positions::BITS as usize - 2;

/// A regex as the derive has parsed it.
pub enum Expression {
    /// One character that is in one of the inclusive ranges, or with `false` in none of them.
    Letter(bool, &'static [(char, char)]),
    /// `^`
    Start,
    /// `$`
    End,
    /// Each of these in turn.
    Sequence(&'static [Self]),
    /// Any one of these.
    Either(&'static [Self]),
    /// An expression, and the fewest and the most times that it occurs.
    Repeated(&'static Self, usize, usize),
}

impl Expression {
    /// Whether this matches anywhere in `text`. A text that is too long to tell may match.
    pub const fn may_match(&self, text: &[char]) -> bool {
        if text.len() > MAX_CHARS {
            return true;
        }
        let everywhere = (1 << (text.len() + 1)) - 1;
        self.ends(text, everywhere) != 0
    }

    /// Where a match can end, if it begins at one of `starts`.
    ///
    /// Following all positions at once needs no backtracking.
    const fn ends(&self, text: &[char], starts: Positions) -> Positions {
        let mut ends = 0;
        match *self {
            Self::Letter(inside, ranges) => count!(index in 0, text.len() => {
                if starts & (1 << index) != 0 && is_in(text[index], ranges) == inside {
                    ends |= 1 << (index + 1);
                }
            }),
            Self::Start => ends = starts & 1,
            Self::End => ends = starts & (1 << text.len()),
            Self::Sequence(parts) => {
                ends = starts;
                each!(part in parts => ends = part.ends(text, ends));
            }
            Self::Either(parts) => each!(part in parts => ends |= part.ends(text, starts)),
            Self::Repeated(part, min, max) => {
                let mut reached = starts;
                let mut times = 0;
                while reached != 0 && times <= max {
                    if times >= min {
                        // Going on only from new positions is what ends an unbounded repetition.
                        reached &= !ends;
                        ends |= reached;
                    }
                    reached = part.ends(text, reached);
                    times += 1;
                }
            }
        }
        ends
    }
}

const fn is_in(ch: char, ranges: &[(char, char)]) -> bool {
    each!(range in ranges => {
        let (first, last) = *range;
        if first <= ch && ch <= last {
            return true;
        }
    });
    false
}

#[cfg(test)]
mod tests {
    use super::Expression::{End, Letter, Repeated, Sequence, Start};
    use super::*;

    const DIGIT: Expression = Letter(true, &[('0', '9')]);

    fn may_match(expression: &Expression, text: &str) -> bool {
        expression.may_match(&text.chars().collect::<Vec<_>>())
    }

    #[test]
    fn a_pattern_without_anchors_matches_anywhere() {
        assert!(may_match(&DIGIT, "room 7b"));
        assert!(!may_match(&DIGIT, "room b"));
    }

    #[test]
    fn a_repetition_keeps_to_its_limits() {
        let two_or_three = Sequence(&[Start, Repeated(&DIGIT, 2, 3), End]);
        let matches = ["1", "12", "123", "1234"].map(|text| may_match(&two_or_three, text));
        assert_eq!(matches, [false, true, true, false]);
    }

    #[test]
    fn an_unbounded_repetition_of_what_may_be_empty_ends() {
        let digits = Sequence(&[Start, Repeated(&Repeated(&DIGIT, 0, 1), 0, usize::MAX), End]);
        assert!(may_match(&digits, "123"));
        assert!(!may_match(&digits, "12x"));
    }

    #[test]
    fn a_text_that_is_too_long_to_tell_may_match() {
        assert!(!may_match(&DIGIT, &"x".repeat(MAX_CHARS)));
        assert!(may_match(&DIGIT, &"x".repeat(MAX_CHARS + 1)));
    }
}
