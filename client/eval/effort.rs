//! The limits on the work of pairing list items. Past them a comparison is refused, because a
//! pairing that is only nearly the best would give a wrong score.

use deepseek_typed_runtime::excerpt;

use super::path::MAX_PATH_SHOWN;
use crate::outcome::{Error, ErrorKind};

/// The most pairs of two lists that are weighed against each other: 5,000 items by 5,000. Each pair
/// may take 9 bytes.
const MAX_PAIRS: usize = 25_000_000;

/// The most steps for all the lists of two values. A step is one look at one weight.
const MAX_STEPS: u64 = 4_000_000_000;

/// Counts the steps that the comparison of two values has taken.
#[derive(Default)]
pub(super) struct Effort {
    steps: u64,
}

/// The limit that a comparison would pass.
#[derive(Debug)]
pub(super) enum PastLimit {
    Pairs,
    Steps,
}

impl Effort {
    pub fn spend(&mut self, steps: usize) -> Result<(), PastLimit> {
        self.steps = self.steps.saturating_add(steps as u64);
        if self.steps > MAX_STEPS {
            return Err(PastLimit::Steps);
        }
        Ok(())
    }
}

/// Checks that each of `rows` items may be weighed against each of `columns` items.
pub(super) fn check_pairs(rows: usize, columns: usize) -> Result<(), PastLimit> {
    if rows.saturating_mul(columns) > MAX_PAIRS {
        return Err(PastLimit::Pairs);
    }
    Ok(())
}

impl PastLimit {
    /// The error for the two lists at `path`, which have these lengths.
    pub fn into_error(self, path: &str, left_len: usize, right_len: usize) -> Error {
        let limit = match self {
            Self::Pairs => "25 million pairs of items (5,000 by 5,000)",
            Self::Steps => "4 billion steps",
        };
        let path = excerpt(path, MAX_PATH_SHOWN);
        let message = format!(
            "`{path}`: lists of {left_len} and {right_len} items are too large to score, because \
             pairing them takes over {limit}; score them in parts"
        );
        Error::new(ErrorKind::TooLarge, message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_add_up_to_the_limit_and_no_further() {
        let mut effort = Effort::default();
        assert!(effort.spend(2_000_000_000).is_ok());
        assert!(effort.spend(2_000_000_000).is_ok());
        assert!(effort.spend(1).is_err());
    }
}
