//! Tells a text or a row that was corrected from one that was replaced by another.

use std::collections::HashSet;

use deepseek_typed_runtime::{Content, Mark, Marked, Row};

/// Chinese, Japanese and Korean characters start here. They are not set apart by spaces, so each
/// counts as a word.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// The runs of letters and digits in `text`, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for ch in text.to_lowercase().chars() {
        if ch >= FIRST_IDEOGRAPH {
            spaced.extend([' ', ch, ' ']);
        } else {
            spaced.push(ch);
        }
    }
    let words = spaced.split(|ch: char| !ch.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether `new` may say what `old` says. `a steel bolt` may be `Bolt`, but `washer` is not, and
/// `part 18` is not `part 17`.
fn may_be_rewording(old: &str, new: &str) -> bool {
    let old_words: HashSet<String> = words(old).into_iter().collect();
    let new_words: HashSet<String> = words(new).into_iter().collect();
    if old_words.is_empty() {
        return true;
    }

    let is_number = |word: &String| word.starts_with(|ch: char| ch.is_ascii_digit());
    let mut shared = old_words.intersection(&new_words);
    if old_words.iter().any(is_number) && new_words.iter().any(is_number) {
        return shared.any(is_number);
    }
    shared.next().is_some()
}

/// Whether two scalars are equal, or are texts that may say the same.
pub(super) fn agree(old: &Marked, new: &Marked) -> bool {
    match (&old.content, &new.content) {
        (Content::Text(old), Content::Text(new)) => may_be_rewording(old, new),
        _ => old.fingerprint == new.fingerprint,
    }
}

/// How many of a row's own values say that another row is the same one, and how many deny it.
#[derive(Default)]
pub(super) struct Votes {
    pub in_favour: usize,
    pub against: usize,
}

impl Votes {
    pub(super) fn of(old: &Row, new: &Row) -> Self {
        let mut votes = Self::default();
        votes.count(&old.value, &new.value);
        votes
    }

    fn count(&mut self, old: &Marked, new: &Marked) {
        for field in old.fields() {
            let old = &field.value;
            let Some(new) = new.field(field.key) else {
                continue;
            };
            if old.scalar().is_none() || new.scalar().is_none() {
                self.count(old, new);
                continue;
            }
            // To mend a row, any of its doubtful facts may have had to change.
            let should_stay = match old.mark {
                Mark::Good => true,
                Mark::Doubtful => matches!(old.content, Content::Text(_)),
                Mark::Bad => false,
            };
            if agree(old, new) {
                self.in_favour += 1;
            } else if should_stay {
                self.against += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::may_be_rewording;

    #[test]
    fn a_rewording_shares_a_word_and_keeps_a_number() {
        assert!(may_be_rewording("Bolt", "a steel bolt"));
        assert!(may_be_rewording("part 17", "item no. 17"));
        assert!(may_be_rewording("螺栓", "钢制螺栓"));
        assert!(!may_be_rewording("bolt", "washer"));
        assert!(!may_be_rewording("part 17", "part 18"));
    }
}
