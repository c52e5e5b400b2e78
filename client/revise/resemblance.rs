//! Tells a text or a row that was corrected from one that was replaced by another.

use std::collections::HashSet;

use deepseek_typed_runtime::{Content, Mark, Marked, Row};

/// Chinese, Japanese and Korean characters start here. They are not set apart by spaces, so each
/// counts as a word.
const FIRST_IDEOGRAPH: char = '\u{2e80}';

const STEM_CHARS: usize = 4;

/// The runs of letters and the runs of digits in `text`, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for ch in text.to_lowercase().chars() {
        let is_ideograph = ch.max(previous) >= FIRST_IDEOGRAPH;
        if is_ideograph || ch.is_ascii_digit() != previous.is_ascii_digit() {
            spaced.push(' ');
        }
        spaced.push(ch);
        previous = ch;
    }
    let words = spaced.split(|ch: char| !ch.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// What is left of a text when it is reworded.
#[derive(Default)]
struct Gist {
    numbers: HashSet<String>,
    /// The start of each other word, which `bolt` and `bolts` share.
    stems: HashSet<String>,
}

impl Gist {
    fn of(text: &str) -> Self {
        let mut gist = Self::default();
        for word in words(text) {
            if word.starts_with(|ch: char| ch.is_ascii_digit()) {
                gist.numbers.insert(word);
            } else {
                gist.stems.insert(word.chars().take(STEM_CHARS).collect());
            }
        }
        gist
    }
}

/// Whether `new` may say what `old` says. `steel bolts` may be `Bolt`, but `washer` is not, and
/// `bolt M5` is not `bolt M4`.
fn may_be_rewording(old: &str, new: &str) -> bool {
    let old = Gist::of(old);
    let new = Gist::of(new);
    if !old.numbers.is_empty() && !new.numbers.is_empty() {
        return old.numbers.is_subset(&new.numbers) || new.numbers.is_subset(&old.numbers);
    }
    let has_no_words = old.stems.is_empty() && old.numbers.is_empty();
    has_no_words || !old.stems.is_disjoint(&new.stems)
}

/// Whether `new` may be `old` with nothing moved: each good value in it, at any depth, is still in
/// its place.
pub(super) fn is_corrected_in_place(old: &Marked, new: &Marked) -> bool {
    if old.mark != Mark::Good {
        return true;
    }
    match (&old.content, &new.content) {
        (Content::List(old_rows), Content::List(new_rows)) => {
            let mut pairs = old_rows.iter().zip(new_rows);
            old_rows.len() == new_rows.len()
                && pairs.all(|(old, new)| is_corrected_in_place(&old.value, &new.value))
        }
        (Content::Object(fields), _) => fields.iter().all(|field| {
            new.field(field.key).is_some_and(|new| is_corrected_in_place(&field.value, new))
        }),
        _ => agree(old, new),
    }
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
        assert!(may_be_rewording("Bolt", "steel bolts"));
        assert!(may_be_rewording("part 17", "item no. 17"));
        assert!(may_be_rewording("螺栓", "钢制螺栓"));
        assert!(may_be_rewording("500mg", "500 mg"));
        assert!(!may_be_rewording("bolt", "washer"));
        assert!(!may_be_rewording("bolt M4", "bolt M5"));
        assert!(!may_be_rewording("INV-2024-17", "INV-2024-18"));
        assert!(!may_be_rewording("part 17", "part 18"));
    }
}
