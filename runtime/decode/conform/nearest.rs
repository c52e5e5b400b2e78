//! Ranks a list of names by their likeness to a wrong one, for a correction.
//!
//! The ranking only suggests. The decoder never takes a near name for the right one.

use crate::lean::sort_by;
use crate::schema::names::letters;
use crate::schema::plain_form::PlainForm;

/// How many names are suggested.
const MAX_SUGGESTIONS: usize = 5;

/// How much of each name is compared, which bounds the cost for each one.
const MAX_COMPARED_CHARS: usize = 64;

/// Marks the start and the end of a name, so that its first and last letters make pairs too.
const EDGE: char = ' ';

/// The names that are most like `written`, best first. A name with nothing in common is left out.
pub(super) fn nearest<'a>(names: &[&'a str], plain_form: PlainForm, written: &str) -> Vec<&'a str> {
    let written = letter_pairs(written, plain_form);
    let mut scored: Vec<_> = names
        .iter()
        .map(|name| (likeness(&letter_pairs(name, plain_form), &written), *name))
        .collect();
    scored.retain(|(score, _)| *score > 0.0);
    sort_by(&mut scored, |(first, _), (second, _)| second.total_cmp(first));
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect()
}

/// Each two neighbouring letters or digits of `name`, once. Unlike an edit distance, pairs also
/// find a name whose words are in another order, or that is a part of the other.
fn letter_pairs(name: &str, plain_form: PlainForm) -> Vec<[char; 2]> {
    let start: String = name.chars().take(MAX_COMPARED_CHARS).collect();
    let mut pairs = Vec::new();
    let mut previous = EDGE;
    for ch in letters(&plain_form(&start)).chars().chain([EDGE]) {
        if !pairs.contains(&[previous, ch]) {
            pairs.push([previous, ch]);
        }
        previous = ch;
    }
    pairs
}

/// The share of their pairs that two names have in common, from 0 to 1 (Dice's coefficient).
fn likeness(first: &[[char; 2]], second: &[[char; 2]]) -> f64 {
    let shared = first.iter().filter(|pair| second.contains(pair)).count();
    (2 * shared) as f64 / (first.len() + second.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::nearest;
    use crate::schema::plain_form::for_any_names;

    const PLACES: &[&str] = &["Nauru", "Norway", "Korea, South", "Kosovo", "北京市", "南京市"];

    #[test]
    fn a_misspelled_shortened_or_reordered_name_comes_first() {
        let firsts = ["norwey", "South Korea", "北京"]
            .map(|written| nearest(PLACES, for_any_names, written)[0]);
        assert_eq!(firsts, ["Norway", "Korea, South", "北京市"]);
    }

    #[test]
    fn nothing_is_suggested_for_a_name_that_is_like_none() {
        assert!(nearest(PLACES, for_any_names, "1234").is_empty());
    }
}
