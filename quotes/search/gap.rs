//! What stands between two characters of a folded text, and which differences in it do not matter.
//!
//! Spaces and dashes are kept apart from the folded characters, because they cannot be compared for
//! equality: the hyphen of `heredit-⏎ary` may stand for a hyphen or for nothing.

/// How closely the words must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum MatchMode {
    /// For a quote: the same words, and whole ones. `note book` does not match `notebook`.
    WholeWords,
    /// For `verbatim`: the same characters. `DE893704` matches `DE89 3704`, and `legal` `illegal`.
    Characters,
}

/// What stands before a folded character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Gap {
    /// Nothing, and a space would change nothing, as beside punctuation or Chinese.
    #[default]
    Touching,
    /// Nothing, inside a word.
    InWord,
    /// Nothing, inside a number.
    InNumber,
    /// A removed mark, or the border between two numerals that touch, as in `①100`.
    Seam,
    Space,
    /// A dash that touches what follows, and is no sign: `10-20`.
    Hyphen,
    /// A dash that cannot be a sign, because it is long or a space follows it: `- 20`.
    Dash,
    /// The sign of a negative number: `-20`.
    Minus,
    /// A hyphen that may only break a word across lines: `heredit-⏎ary`, `trans- lation`.
    WordBreak,
}

impl Gap {
    pub(super) fn has_dash(self) -> bool {
        matches!(self, Self::Hyphen | Self::Dash | Self::Minus)
    }

    /// Whether a text with this gap says the same as one with `other`.
    pub(super) fn agrees_with(self, other: Self, mode: MatchMode) -> bool {
        let are = |one: Self, another: Self| {
            (self == one && other == another) || (self == another && other == one)
        };
        if self == other || self == Self::WordBreak || other == Self::WordBreak {
            return true;
        }
        if self.has_dash() != other.has_dash()
            || are(Self::Minus, Self::Dash)
            || are(Self::InNumber, Self::Seam)
        {
            return false;
        }
        let parts_a_word = are(Self::Space, Self::InWord) || are(Self::Space, Self::InNumber);
        !parts_a_word || mode == MatchMode::Characters
    }
}
