//! Finds the names of fields that have no colon, as in `Name Ada`, `Amount 5`, `Name Bob`, `Amount 6`.

use std::collections::HashSet;

use super::lines::Line;

/// The most fields of such a record.
const MAX_FIELDS: usize = 12;

/// The words must come round so often.
const ROUNDS: usize = 3;

/// More lines than this with a number in the same place are the rows of a section.
const MAX_LIKE_FIELDS: usize = 2;

/// The words that start `lines` in turn.
pub(super) fn field_words<'a>(lines: &[&Line<'a>]) -> HashSet<&'a str> {
    let words: Vec<Option<&str>> = lines.iter().map(|line| leading_word(line)).collect();

    let mut found = HashSet::new();
    for start in 0..words.len() {
        let Some(len) = period(&words[start..]) else { continue };
        if are_unlike(&lines[start..start + len]) {
            found.extend(words[start..start + len].iter().flatten());
        }
    }
    found
}

/// Whether the lines differ as fields do. The rows of a table may take turns too, but they are alike.
fn are_unlike(round: &[&Line]) -> bool {
    let patterns = round.iter().map(|line| line.form.pattern.as_str());
    let with_number: Vec<&str> = patterns.filter(|pattern| pattern.contains('9')).collect();
    let count = |pattern: &&str| with_number.iter().filter(|other| *other == pattern).count();
    (1..round.len()).contains(&with_number.len())
        && with_number.iter().all(|pattern| count(pattern) <= MAX_LIKE_FIELDS)
}

/// The first word of a line that could be a name and a value.
pub(super) fn leading_word<'a>(line: &Line<'a>) -> Option<&'a str> {
    let (word, _) = line.content.split_once([' ', '\t'])?;
    let is_word = word.chars().all(char::is_alphabetic);
    (is_word && line.form.cells <= 2 && !line.form.is_sentence()).then_some(word)
}

/// After how many of `words` the first ones repeat.
fn period(words: &[Option<&str>]) -> Option<usize> {
    let first = words[0]?;
    let len = 1 + words[1..].iter().take(MAX_FIELDS).position(|word| *word == Some(first))?;
    let round = &words[..len];
    let repeats = words.get(..ROUNDS * len)?.chunks(len).all(|other| other == round);
    (repeats && !round.contains(&None)).then_some(len)
}
