//! Says whether a position in a text is inside a word, so that a quote cannot make `legal` out of
//! `illegal`. Scripts without spaces, such as Chinese, have no words in this sense.

use crate::unicode::{is_accent, is_hyphen, is_invisible, is_word_char};

/// How far to look past accents and invisible characters. It bounds the cost of one question.
const LOOK_AROUND: usize = 8;

/// Whether a cut at the byte `at` would part a word.
pub(crate) fn inside_word(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    if continues_broken_word(before, after) {
        return true;
    }

    let mut previous_chars = before.chars().rev().take(LOOK_AROUND);
    let Some(previous) = previous_chars.find(|ch| !is_invisible(*ch) && !is_accent(*ch)) else {
        return false;
    };
    if !is_word_char(previous) {
        return false;
    }

    let next = after.chars().take(LOOK_AROUND).find(|ch| !is_invisible(*ch));
    next.is_some_and(is_word_char)
        || starts_negation(previous, after)
        || starts_line_break_in_word(previous, after)
}

/// Whether the cut would part `can` from its `'t`.
fn starts_negation(previous: char, after: &str) -> bool {
    let Some(rest) = after.strip_prefix(['\'', '’']) else {
        return false;
    };
    matches!(previous, 'n' | 'N') && rest.starts_with(['t', 'T'])
}

/// Whether the cut is just before the hyphen of `heredit-⏎ary`.
fn starts_line_break_in_word(previous: char, after: &str) -> bool {
    let Some(rest) = after.strip_prefix(is_hyphen) else {
        return false;
    };
    let next_word = rest.trim_start();
    let space = &rest[..rest.len() - next_word.len()];
    let Some(next) = next_word.chars().next() else {
        return false;
    };
    space.contains(['\n', '\r']) && could_be_one_word(previous, next)
}

/// Whether the cut is just before the `ary` of `heredit-⏎ary`.
fn continues_broken_word(before: &str, after: &str) -> bool {
    let Some(next) = after.chars().next().filter(|ch| ch.is_alphabetic()) else {
        return false;
    };
    let line = before.trim_end();
    if !before[line.len()..].contains(['\n', '\r']) {
        return false;
    }
    let previous = line.strip_suffix(is_hyphen).and_then(|word| word.chars().next_back());
    previous.is_some_and(|previous| could_be_one_word(previous, next))
}

/// Whether the letters on the two sides of a hyphen and a space could belong to one word. A capital
/// after a small letter starts a new one, as in `Dear Ann-⏎Thanks`.
pub(crate) fn could_be_one_word(previous: char, next: char) -> bool {
    let is_letter = |ch: char| ch.is_alphabetic() && is_word_char(ch);
    is_letter(previous) && is_letter(next) && (previous.is_uppercase() || !next.is_uppercase())
}

#[cfg(test)]
mod tests {
    use super::inside_word;

    /// Asks about the position of the `|` in `marked`.
    fn is_inside(marked: &str) -> bool {
        inside_word(&marked.replace('|', ""), marked.find('|').unwrap())
    }

    #[test]
    fn a_word_cannot_be_parted() {
        let cuts = [
            "il|legal",
            "can|'t",
            "un\u{200b}|safe",
            "heredit|-\nary",
            "heredit-\r\n|ary",
            "e\u{301}|t",
        ];
        let allowed: Vec<_> = cuts.into_iter().filter(|cut| !is_inside(cut)).collect();
        assert!(allowed.is_empty(), "{allowed:?}");
    }

    #[test]
    fn a_cut_between_words_is_allowed() {
        let cuts =
            ["a |b", "Ann|'s", "Ann-\n|Thanks", "⚠\u{fe0f}|Warning", "北|京", "①|100", "shown|¹"];
        let rejected: Vec<_> = cuts.into_iter().filter(|cut| is_inside(cut)).collect();
        assert!(rejected.is_empty(), "{rejected:?}");
    }
}
