//! Matches a regex in const code, for an example whose `pattern` is on another type and so out of
//! its derive's sight. It follows the set of places in the text that the pattern so far can reach.

use crate::schema::shape::{count, each};

/// Bit `n` stands for the place before character `n` of the text.
type Places = u128;

/// A regex as the derive has parsed it.
pub enum Expression {
    /// A character that is in one of the ranges, or with `false` in none.
    Letter(bool, &'static [(char, char)]),
    Start,
    End,
    Sequence(&'static [Self]),
    Either(&'static [Self]),
    Repeated(&'static Self, usize, usize),
}

impl Expression {
    /// False only if it surely matches nowhere in `text`.
    pub const fn may_match(&self, text: &[char]) -> bool {
        text.len() > 126 || self.follow(text, (2 << text.len()) - 1) != 0
    }

    const fn follow(&self, text: &[char], mut from: Places) -> Places {
        let (mut to, mut times) = (0, 0);
        match *self {
            Self::Letter(inside, ranges) => count!(at in 0, text.len() => if from & 1 << at != 0 {
                let mut found = false;
                each!(range in ranges => found |= range.0 <= text[at] && text[at] <= range.1);
                to |= ((found == inside) as Places) << (at + 1);
            }),
            Self::Start => to = from & 1,
            Self::End => to = from & 1 << text.len(),
            Self::Sequence(parts) => {
                each!(part in parts => from = part.follow(text, from));
                to = from;
            }
            Self::Either(parts) => each!(part in parts => to |= part.follow(text, from)),
            Self::Repeated(part, min, max) => {
                while from != 0 && times <= max {
                    (from, to) = if times >= min { (from & !to, from | to) } else { (from, to) };
                    (times, from) = (times + 1, part.follow(text, from));
                }
            }
        }
        to
    }
}
