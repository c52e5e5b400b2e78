//! Reads from the caller's own words whether they may ask for a number of rows.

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

/// What the caller has told the model.
#[derive(Clone, Copy)]
pub(in crate::documents) struct Wording<'a> {
    pub instructions: &'a [String],
    /// The doc comment of an item's type.
    pub description: &'a str,
}

impl Wording<'_> {
    pub(super) fn has_instructions(&self) -> bool {
        !self.instructions.is_empty()
    }

    /// Whether it may ask for just `count` items. "The largest" asks for one with no number.
    pub(super) fn names_count(&self, count: usize) -> bool {
        (count == 1 && self.has_instructions()) || self.texts().any(|text| has_count(text, count))
    }

    /// Whether it surely does. Nothing else tells "the first twenty", or three of many equal rows,
    /// from a model that always stops there.
    pub(super) fn asks_for_count(&self, count: usize) -> bool {
        (count <= MAX_FEW && self.names_count(count))
            || self.texts().any(|text| asks_for_first(text, count))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.instructions.iter().map(String::as_str).chain([self.description])
    }
}

fn has_count(text: &str, count: usize) -> bool {
    words(text).any(|word| is_count(word, count)) || text.contains(|ch| is_chinese_count(ch, count))
}

fn asks_for_first(text: &str, count: usize) -> bool {
    let is_first = |word: &str| FIRST.contains(&word.to_lowercase().as_str());
    let words: Vec<&str> = words(text).collect();
    let has_phrase = words.windows(2).any(|pair| {
        (is_first(pair[0]) && is_count(pair[1], count))
            || (is_count(pair[0], count) && is_first(pair[1]))
    });

    let is_chinese_phrase = |after: &str| {
        let after = after.trim_start();
        let digits = after.split(|ch: char| !ch.is_ascii_digit()).next().unwrap_or_default();
        is_count(digits, count) || after.starts_with(|ch| is_chinese_count(ch, count))
    };
    has_phrase || text.split('前').skip(1).any(is_chinese_phrase)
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
