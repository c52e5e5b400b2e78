//! Reduces a value and a line to keys, which are equal where the line has the value.
//!
//! A plain value need not be copied exactly. So `2750.1` must meet `2,750.10`, and `2019-05-02`
//! must meet most of `05/02/19`.

use std::hash::{DefaultHasher, Hash, Hasher};

/// The hash of a word in lower case, or of a number's digits.
pub(super) type Key = u64;

/// How many zeros a unit may add to a cell's digits, the likeliest first: those of thousands, of
/// millions, of billions, of 万 and of 亿, and then those that decimals leave of them.
const ADDED_ZEROS: [usize; 9] = [3, 6, 9, 4, 8, 2, 1, 5, 7];

/// The keys of a value, or of a cell.
#[derive(Default)]
pub(super) struct Keys {
    /// One for each word and number, in order.
    pub words: Vec<Key>,
    /// The other ways to read its numbers: `12.30` may be 1230 cents, and `5,100` two cells.
    pub other_readings: Vec<Key>,
}

impl Keys {
    pub(super) fn of(text: &str) -> Self {
        let mut keys = Self::default();
        let mut rest = text;
        while let Some(start) = rest.find(char::is_alphanumeric) {
            rest = &rest[start..];
            let len = if rest.starts_with(|ch: char| ch.is_ascii_digit()) {
                keys.add_number(rest)
            } else {
                keys.add_word(rest)
            };
            rest = &rest[len..];
        }
        keys
    }

    /// The keys that a cell may have if its unit makes it the whole number `digits`.
    pub(super) fn unscaled(digits: &str) -> impl Iterator<Item = Self> {
        let whole = digits.strip_suffix(".0").unwrap_or(digits);
        let zeros = whole.len() - whole.trim_end_matches('0').len();
        let possible = ADDED_ZEROS.into_iter().filter(move |added| *added <= zeros);
        possible.map(move |added| Self {
            words: vec![number_key(&whole[..whole.len() - added])],
            other_readings: Vec::new(),
        })
    }

    /// One key for all of its words.
    pub(super) fn whole(&self) -> Key {
        let mut hasher = DefaultHasher::new();
        self.words.hash(&mut hasher);
        hasher.finish()
    }

    /// Adds the word that `text` starts with, and gives its length. Chinese and Japanese have no
    /// spaces, so each of their characters is a word.
    fn add_word(&mut self, text: &str) -> usize {
        let is_unspaced = |ch: char| ('\u{2e80}'..'\u{a000}').contains(&ch);
        let ends_word = |ch: char| !ch.is_alphanumeric() || ch.is_ascii_digit() || is_unspaced(ch);
        let len = text.find(ends_word).unwrap_or(text.len()).max(text.ceil_char_boundary(1));
        self.words.push(key(text[..len].chars().flat_map(char::to_lowercase)));
        len
    }

    /// Adds the number that `text` starts with, and gives its length.
    fn add_number(&mut self, text: &str) -> usize {
        let end = text.find(|ch: char| !ch.is_ascii_digit() && !".,'".contains(ch));
        let number = text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', '\'']);
        let Some(last_mark) = number.rfind(['.', ',']) else {
            self.words.push(number_key(number));
            return number.len();
        };

        let is_thousands = number[last_mark..].starts_with(',') && number.len() - last_mark == 4;
        let shortest = if is_thousands { number } else { number.trim_end_matches('0') };
        self.words.push(number_key(shortest));
        self.other_readings.push(number_key(number));
        if number.matches('.').count() > 1 || number.contains(',') {
            self.other_readings.extend(number.split(['.', ',']).map(number_key));
        }
        number.len()
    }
}

fn number_key(number: &str) -> Key {
    key(number.chars().filter(char::is_ascii_digit).skip_while(|digit| *digit == '0'))
}

fn key(chars: impl Iterator<Item = char>) -> Key {
    let mut hasher = DefaultHasher::new();
    for ch in chars {
        ch.hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::Keys;

    fn has(line: &str, value: &str) -> bool {
        let line = Keys::of(line);
        let is_there = |key| line.words.contains(key) || line.other_readings.contains(key);
        Keys::of(value).words.iter().all(is_there)
    }

    #[test]
    fn a_value_meets_its_other_spellings() {
        for (line, value) in [
            ("($2,750.10)", "-2750.1"),
            ("1.234,50 €", "1234.5"),
            ("$12.30", "1230"),
            ("0.00", "0"),
            ("31.01.2024", "2024-01-31"),
            ("NEW  YORK", "New York"),
            ("已向张三支付5元", "张三"),
        ] {
            assert!(has(line, value), "{line} lacks {value}");
        }
    }

    #[test]
    fn other_numbers_and_parts_of_words_do_not_meet() {
        for (line, value) in [("50", "5"), ("1,500", "15"), ("Arkansas", "Kansas")] {
            assert!(!has(line, value), "{line} has {value}");
        }
    }
}
