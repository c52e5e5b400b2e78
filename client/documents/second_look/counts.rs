//! Reads from the caller's instructions whether they may ask for a number of rows.

/// The counts that instructions spell out, from two upwards.
const ENGLISH: [&str; 19] = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
const CHINESE: [&str; 9] = ["二两兩", "三", "四", "五", "六", "七", "八", "九", "十"];

/// No model stops early after so few items.
const MAX_FEW: usize = 5;

/// The word "first", as it stands before a count or after one.
const FIRST: [&str; 8] =
    ["first", "erste", "ersten", "premiers", "premières", "primeros", "primeras", "top"];

/// Whether `instructions` may ask for just `count` items. "The largest" asks for one with no number.
pub(super) fn names_count(instructions: &str, count: usize) -> bool {
    count == 1
        || words(instructions).any(|word| is_count(word, count))
        || instructions.contains(|ch| is_chinese_count(ch, count))
}

/// Whether `instructions` surely ask for `count` rows. Nothing else tells "the first twenty", or
/// three of many equal rows, from a model that always stops there.
pub(super) fn asks_for_count(instructions: &str, count: usize) -> bool {
    (count <= MAX_FEW && names_count(instructions, count)) || asks_for_first(instructions, count)
}

fn asks_for_first(instructions: &str, count: usize) -> bool {
    let is_first = |word: &str| FIRST.contains(&word.to_lowercase().as_str());
    let words: Vec<&str> = words(instructions).collect();
    let has_phrase = words.windows(2).any(|pair| {
        (is_first(pair[0]) && is_count(pair[1], count))
            || (is_count(pair[0], count) && is_first(pair[1]))
    });

    let is_chinese_phrase = |after: &str| {
        let after = after.trim_start();
        let digits = after.split(|ch: char| !ch.is_ascii_digit()).next().unwrap_or_default();
        is_count(digits, count) || after.starts_with(|ch| is_chinese_count(ch, count))
    };
    has_phrase || instructions.split('前').skip(1).any(is_chinese_phrase)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |ch: char| ch.is_ascii_digit() || ch.is_lowercase() || ch.is_uppercase();
    text.split(move |ch: char| !is_in_word(ch)).filter(|word| !word.is_empty())
}

fn is_count(word: &str, count: usize) -> bool {
    let english = ENGLISH.get(count.wrapping_sub(2));
    word.parse() == Ok(count) || english.is_some_and(|english| word.eq_ignore_ascii_case(english))
}

fn is_chinese_count(ch: char, count: usize) -> bool {
    CHINESE.get(count.wrapping_sub(2)).is_some_and(|spellings| spellings.contains(ch))
}

#[cfg(test)]
mod tests {
    use super::asks_for_first;

    #[test]
    fn only_a_count_beside_the_word_asks_for_the_first_rows() {
        for words in ["The first twelve rows.", "FIRST 12", "les 12 premiers", "只要前12行"] {
            assert!(asks_for_first(words, 12), "{words}");
        }
        for words in ["The first name is 12 letters.", "There are 12 on each page.", "first 13"] {
            assert!(!asks_for_first(words, 12), "{words}");
        }
    }
}
