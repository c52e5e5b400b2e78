//! Recognises what numbers a page: `Page 3 of 5`, `第3页` and a bare `- 3 -`.
//!
//! A quote may skip such a line, and a table may go on after it. Where the line must stand for that
//! is for the caller to say.

use crate::numbers::is_chinese_digit;
use crate::strings::{is_one_of, push_lowercase, split};
use crate::unicode::is_digit;

const MAX_PAGE_DIGITS: usize = 4;
const AROUND_PAGE_NUMBER: [char; 6] = ['-', '–', '—', '[', ']', ' '];
/// The most bytes of a label such as `Página 12 de 120`.
const MAX_LABEL_LEN: usize = 40;

/// Before a number, these mean a page wherever they stand.
const PAGE_WORDS: [&str; 7] = ["page", "seite", "página", "pagina", "strona", "strana", "sida"];
/// These do so only in a label that stands apart, and not in `left side 2 bolts`.
const DOUBTFUL_PAGE_WORDS: [&str; 7] = ["pg.", "p.", "blatt", "pág.", "pag.", "side", "стр."];
const OF_WORDS: [&str; 11] = ["/", "of", "von", "de", "sur", "di", "van", "z", "av", "af", "из"];

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// `Page 3`
    Plain,
    /// `Page 3 of 5`
    WithTotal,
}

/// Whether `line` names a page, though perhaps among other words, as `Acme Ltd Page 3` does.
pub fn names_a_page(line: &str) -> bool {
    let mut follows_page_word = false;
    for word in line.split_whitespace() {
        if follows_page_word && word.starts_with(char::is_numeric) {
            return true;
        }
        let word = word.trim_start_matches(|ch: char| !ch.is_alphabetic());
        follows_page_word = is_one_of(word, &PAGE_WORDS);
    }
    is_footer_by_itself(line)
}

/// Whether a label stands apart in `line`, as in `Lease    Page 3`. `as on page 3` has none.
pub(crate) fn has_page_label(line: &str) -> bool {
    label_in(line).is_some()
}

/// Whether `line` is only a label, or has one with a total. A table of contents has
/// `Fees    Page 3` too.
pub(crate) fn is_footer_by_itself(line: &str) -> bool {
    label_in(line) == Some(Label::WithTotal) || whole_label(line).is_some()
}

/// The 3 of `3`, `- 3 -`, `[3]` and `3/5`.
pub fn page_number(words: &str) -> Option<usize> {
    let words = words.trim_matches(AROUND_PAGE_NUMBER);
    let (page, total) = words.split_once('/').unwrap_or((words, words));
    let are_digits = page.bytes().chain(total.bytes()).all(|byte| byte.is_ascii_digit());
    if !are_digits || page.len() > MAX_PAGE_DIGITS || total.is_empty() {
        return None;
    }
    page.parse().ok()
}

/// Whether `words` are like `iv` and `- xii -`, which number the pages of a preface.
pub(crate) fn is_roman_page_number(words: &str) -> bool {
    let numeral = words.trim_matches(AROUND_PAGE_NUMBER);
    !numeral.is_empty() && numeral.bytes().all(|byte| b"ivx".contains(&byte))
}

fn label_in(line: &str) -> Option<Label> {
    for cell in split(line, "  ") {
        for phrase in split(cell, " - ") {
            let mut parts = phrase.split(['\t', '|', '·', '•', '–', '—']);
            if let Some(label) = parts.find_map(whole_label) {
                return Some(label);
            }
        }
    }
    let last = split(line, " Page ").skip(1).last()?;
    let at_end = whole_label(&line[line.len() - last.len() - "Page ".len()..]);
    at_end.filter(|label| *label == Label::WithTotal)
}

fn whole_label(words: &str) -> Option<Label> {
    let words = words.trim_matches(|ch: char| !ch.is_alphanumeric());
    if words.len() > MAX_LABEL_LEN || !words.contains(is_numeral) {
        return None;
    }
    // `Page: 12 of 30` becomes `page#of#`.
    let mut pattern = String::new();
    let mut in_number = false;
    for ch in words.chars() {
        let follows_numeral = std::mem::replace(&mut in_number, is_numeral(ch));
        if in_number && !follows_numeral {
            pattern.push('#');
        } else if !in_number && !ch.is_whitespace() && !matches!(ch, ':' | '，') {
            push_lowercase(&mut pattern, ch);
        }
    }

    match pattern.as_str() {
        "第#页" | "第#頁" | "#ページ" => return Some(Label::Plain),
        "第#页共#页" | "第#页/共#页" | "第#頁共#頁" | "第#/#页" => {
            return Some(Label::WithTotal);
        }
        _ => {}
    }
    let (page_word, rest) = pattern.split_once('#')?;
    if !PAGE_WORDS.contains(&page_word) && !DOUBTFUL_PAGE_WORDS.contains(&page_word) {
        return None;
    }
    if rest.is_empty() {
        return Some(Label::Plain);
    }
    OF_WORDS.contains(&rest.strip_suffix('#')?).then_some(Label::WithTotal)
}

fn is_numeral(ch: char) -> bool {
    is_digit(ch) || ch == '十' || is_chinese_digit(ch)
}

#[cfg(test)]
mod tests {
    use super::{has_page_label, names_a_page, page_number};

    #[test]
    fn a_label_that_stands_apart_names_a_page() {
        let lines = ["Page 3", "Lease | Seite 3 von 5", "Side 2 af 4", "стр. 7", "第十二页"];
        let missed = lines.map(|line| !has_page_label(line) || !names_a_page(line));
        assert_eq!(missed, [false; 5]);
    }

    #[test]
    fn a_page_among_other_words_is_no_label() {
        assert!(names_a_page("Acme Ltd Page 3") && !has_page_label("Acme Ltd Page 3"));
        assert!(!names_a_page("left side 2 bolts") && !names_a_page("Side 2     40"));
    }

    #[test]
    fn a_page_number_has_only_digits() {
        assert_eq!(["3", "- 3 -", "[3]", "3/5"].map(page_number), [Some(3); 4]);
        assert_eq!(["+3", "3.5", "3/", "30000"].map(page_number), [None; 4]);
    }
}
