//! Finds where the clauses, sentences, rows and paragraphs of a text begin.
//!
//! A text goes in, and its [`Break`]s come out. They say which quotes stand together, and where a
//! long text is best cut into chunks.

use std::ops::Range;

use crate::delimiters::is_table_row;
use crate::strings::{contains, count, is_one_of, split};
use crate::unicode::{is_digit, is_hyphen, is_quotation_mark, is_unspaced_letter};

pub(crate) const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{c}', '\u{2028}', '\u{2029}'];

const HTML_ROW_END: &str = "</tr>";

/// Words whose full stop never ends a sentence, because a name or a number follows.
const LEADING_ABBREVIATIONS: [&str; 45] = [
    "approx", "art", "ca", "capt", "cf", "ch", "col", "dept", "dr", "eq", "fig", "figs", "fr",
    "gen", "gov", "hon", "lt", "messrs", "mr", "mrs", "ms", "mt", "mx", "nos", "nr", "para", "pp",
    "prof", "ref", "rep", "rev", "rs", "sec", "sect", "sen", "sgt", "sr", "sra", "st", "ste",
    "tab", "tel", "viz", "vol", "vs",
];

/// Words whose full stop may end a sentence too: `Acme Ltd. Ada agrees`, but `Acme Ltd. Oslo`.
const TRAILING_ABBREVIATIONS: [&str; 28] = [
    "al", "ave", "blvd", "bros", "co", "corp", "esq", "etc", "inc", "jr", "llc", "ltd", "no",
    "plc", "pty", "rd", "jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct",
    "nov", "dec",
];

/// Words that start a sentence and no name, so that even the full stop of `Ltd.` ends one before them.
const SENTENCE_OPENERS: [&str; 20] = [
    "The", "This", "These", "That", "There", "It", "He", "She", "We", "They", "If", "In", "On",
    "For", "Each", "Any", "All", "Either", "Neither", "However",
];

/// What ends before a position in a text, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// A semicolon, or a full stop that may be that of an abbreviation.
    Clause,
    /// A line that may be wrapped prose.
    Line,
    /// A sentence.
    Sentence,
    /// A line beside a table row, a list item or a heading.
    Row,
    /// A paragraph.
    Paragraph,
}

/// The breaks of one text.
pub struct Layout {
    /// In order of position.
    starts: Vec<Start>,
}

/// The first byte after a break and its white space.
pub(crate) struct Start {
    pub at: usize,
    pub after: Break,
}

impl Layout {
    /// Finds the breaks of `text`.
    pub fn new(text: &str) -> Self {
        let mut starts = Vec::new();
        let mut previous: Option<Range<usize>> = None;
        for line in lines(text) {
            if let Some(previous) = previous {
                let space = &text[previous.end..line.start];
                let after = break_between(&text[previous], space, &text[line.clone()]);
                if let Some(after) = after {
                    starts.push(Start { at: line.start, after });
                }
            }
            let content = &text[line.clone()];
            if contains(content, HTML_ROW_END) {
                push_html_rows(content, line.start, &mut starts);
            } else if !is_table_row(content) {
                push_breaks_in_line(content, line.start, &mut starts);
            }
            previous = Some(line);
        }
        Self { starts }
    }

    pub(crate) fn starts(&self) -> &[Start] {
        &self.starts
    }

    /// The break that ends just before the byte `at`, which is the first after any white space.
    pub fn break_before(&self, at: usize) -> Option<Break> {
        let index = self.starts.binary_search_by_key(&at, |start| start.at).ok()?;
        Some(self.starts[index].after)
    }
}

/// The bytes of each line that is not blank, without the white space around it.
pub(crate) fn lines(text: &str) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive(LINE_ENDS) {
        let indent = line.len() - line.trim_start().len();
        let len = line.trim().len();
        if len > 0 {
            lines.push(start + indent..start + indent + len);
        }
        start += line.len();
    }
    lines
}

/// How many lines end in the white `space`, whichever line ends the text was saved with.
pub(crate) fn line_ends(space: &str) -> usize {
    count(space, b'\n').max(count(space, b'\r'))
}

fn break_between(line: &str, space: &str, next: &str) -> Option<Break> {
    if line_ends(space) > 1 || space.contains(['\u{c}', '\u{2029}']) {
        return Some(Break::Paragraph);
    }
    if is_table_row(line) || is_table_row(next) || line.starts_with('#') || starts_item(next) {
        return Some(Break::Row);
    }
    // The word `heredit-⏎ary` goes on.
    if line.ends_with(is_hyphen) && next.starts_with(char::is_lowercase) {
        return None;
    }
    let by_punctuation = break_after_punctuation(line, next);
    by_punctuation.max(Some(Break::Line))
}

/// Whether `line` starts a heading or a list item, such as `- bolts`, `2. Rent` or `(a) Rent`.
fn starts_item(line: &str) -> bool {
    let Some((first_word, _)) = line.split_once([' ', '\t']) else {
        return false;
    };
    first_word.starts_with('#')
        || matches!(first_word, "-" | "*" | "+" | "•")
        || is_item_number(first_word)
}

/// Whether `word` is like `2.`, `4.1.`, `3)` or `(a)`.
fn is_item_number(word: &str) -> bool {
    let Some(label) = word.strip_suffix(['.', ')']) else {
        return false;
    };
    let label = label.trim_start_matches('(');
    let is_short_number = |part: &str| (1..=3).contains(&part.len()) && part.chars().all(is_digit);
    label.split('.').all(is_short_number) || (label.len() == 1 && word.ends_with(')'))
}

/// OCR services write a whole HTML table in one line.
fn push_html_rows(line: &str, offset: usize, starts: &mut Vec<Start>) {
    let mut row_end = 0;
    for row in split(line, HTML_ROW_END) {
        row_end += row.len() + HTML_ROW_END.len();
        let next = line.get(row_end..).unwrap_or_default().trim_start();
        if !next.is_empty() {
            starts.push(Start { at: offset + line.len() - next.len(), after: Break::Row });
        }
    }
}

fn push_breaks_in_line(line: &str, offset: usize, starts: &mut Vec<Start>) {
    let mut sentence_start = 0;
    for (at, mark) in line.match_indices(['.', '!', '?', ';', '。', '！', '？', '；']) {
        let after_closers = line[at + mark.len()..].trim_start_matches(is_closer);
        let next = after_closers.trim_start();
        let is_spaced = next.len() < after_closers.len() || next.starts_with(is_unspaced_letter);
        if next.is_empty()
            || (mark.is_ascii() && !is_spaced)
            || next.starts_with(['！', '？', '。'])
        {
            continue;
        }

        let sentence = &line[sentence_start..at + mark.len()];
        if let Some(after) = break_after_punctuation(sentence, next) {
            sentence_start = line.len() - next.len();
            starts.push(Start { at: offset + sentence_start, after });
        }
    }
}

/// Whether `ch` can follow the mark that ends a sentence, and still belong to that sentence.
fn is_closer(ch: char) -> bool {
    let opens = matches!(ch, '“' | '‘' | '「' | '『');
    (is_quotation_mark(ch) && !opens) || matches!(ch, ')' | ']' | '）' | '*' | '_')
}

/// The break that the punctuation at the end of `sentence` makes before `next`.
fn break_after_punctuation(sentence: &str, next: &str) -> Option<Break> {
    let sentence = sentence.trim_end_matches(is_closer);
    match sentence.chars().next_back()? {
        ';' | '；' => Some(Break::Clause),
        '!' | '?' if next.starts_with(char::is_lowercase) => Some(Break::Clause),
        '!' | '?' | '。' | '！' | '？' => Some(Break::Sentence),
        '.' => break_after_full_stop(sentence, next),
        _ => None,
    }
}

fn break_after_full_stop(sentence: &str, next: &str) -> Option<Break> {
    let last_word =
        sentence.rsplit(|ch: char| ch.is_whitespace() || is_unspaced_letter(ch)).next()?;
    if last_word.len() == sentence.len() && is_item_number(last_word) {
        return None;
    }

    let next_word = next.split(|ch: char| !ch.is_ascii_alphabetic()).next()?;
    if SENTENCE_OPENERS.contains(&next_word) {
        return Some(Break::Sentence);
    }

    let word = last_word.trim_matches(|ch: char| !ch.is_alphanumeric());
    // In `took 5 ms.` and `for 10 sec.` the word is a unit.
    let follows_number =
        sentence[..sentence.len() - last_word.len()].trim_end().ends_with(is_digit);
    let is_unit = follows_number && word.starts_with(char::is_lowercase);
    if is_one_of(word, &LEADING_ABBREVIATIONS) && !is_unit {
        return None;
    }

    // An initial, or letters with points between them: `J. Smith`, `U.S. Steel`, `e.g. this`.
    let is_letter = |part: &str| part.len() == 1 && part.starts_with(char::is_alphabetic);
    let is_initial = word.split('.').all(is_letter) && !(follows_number && word.len() == 1);
    if is_initial || is_one_of(word, &TRAILING_ABBREVIATIONS) {
        let may_end = next.starts_with(char::is_uppercase) && word.len() > 1;
        return may_end.then_some(Break::Clause);
    }

    if next.starts_with(char::is_lowercase) {
        return Some(Break::Clause);
    }
    Some(Break::Sentence)
}

#[cfg(test)]
mod tests {
    use super::{Break, Layout};

    /// Checks the break at the `^` of each text, and names every text that has another.
    fn assert_break(expected: Option<Break>, marked_texts: &[&str]) {
        let found = |marked: &str| {
            Layout::new(&marked.replace('^', "")).break_before(marked.find('^').unwrap())
        };
        let wrong: Vec<_> =
            marked_texts.iter().filter(|marked| found(marked) != expected).collect();
        assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
    }

    #[test]
    fn a_sentence_ends_at_its_mark() {
        assert_break(
            Some(Break::Sentence),
            &[
                "Stop it. ^Go.",
                "He said \"no!\" ^Go.",
                "停药。^开始",
                "Take 5 g. ^Go",
                "Acme Ltd. ^The",
                "Unit B. ^It",
                "停药.^开始",
                "It took 5 ms.\r\n^Go",
            ],
        );
    }

    #[test]
    fn an_abbreviation_ends_no_sentence() {
        assert_break(
            None,
            &[
                "Dr. ^Ada",
                "of St. ^Mary",
                "J. ^Smith",
                "Acme Ltd. ^pays",
                "No. ^5",
                "2. ^Rent",
                "1.^5",
            ],
        );
    }

    #[test]
    fn a_doubtful_end_is_a_clause() {
        assert_break(Some(Break::Clause), &["Acme Ltd. ^Ada", "stop it. ^go", "one; ^two"]);
    }

    #[test]
    fn a_table_row_is_never_parted() {
        assert_break(
            None,
            &[
                "| Paid. ^Thanks | 5 |",
                "Paid. ^Thanks,5,6",
                "Paid. ^Thanks;5;6",
                "│ Paid. ^Thanks │ 5 │",
            ],
        );
    }

    #[test]
    fn a_line_ends_a_row_only_in_a_table_or_a_list() {
        assert_break(
            Some(Break::Row),
            &[
                "| a |\n^| b |",
                "Parts\n  ^- bolt",
                "due\n^2. Rent",
                "a,1,2\n^b,3,4",
                "a;1;2\n^b;3;4",
                "│ a │\n^│ b │",
                "<td>5</td></tr>^<tr>",
            ],
        );
        assert_break(Some(Break::Line), &["the rent\n^is due", "the rent\r\n^Is due"]);
    }

    #[test]
    fn a_blank_line_or_a_new_page_ends_a_paragraph() {
        assert_break(Some(Break::Paragraph), &["a\n \n^b", "a\r\n\r\n^b", "a\u{c}^b"]);
    }
}
