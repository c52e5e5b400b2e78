//! What a line looks like, whatever it says and whatever parts its cells.

use super::cells::with_tabs;

/// A cell with more words than this is a sentence, and no name or label.
const MAX_LABEL_WORDS: usize = 12;

/// What tables have in the place of a missing value.
const PLACEHOLDERS: [&str; 9] = ["n/a", "n.a.", "na", "nan", "nil", "none", "null", "tbd", "k.a."];

/// The form of one line.
#[derive(Default)]
pub(super) struct Form {
    /// `9` for each number, date or code, and `a` for the words between them in one cell.
    /// `3 | New York | 4.5` gives `9a9`.
    pub pattern: String,
    /// The cells that are not empty.
    pub cells: usize,
    /// The cells that hold a number, a date, a code, or a dash in the place of one.
    pub values: usize,
    /// The values that are a number alone, and no range or number with a word: not `0-17` or `30 days`.
    pub amounts: usize,
    /// The cells that hold a year, as `2024` and `31.12.2024` do.
    pub years: usize,
    pub words: usize,
    pub lacks_first_cell: bool,
    /// One bit for each of the first columns that says something, and for each that holds a value.
    filled_columns: u64,
    value_columns: u64,
}

impl Form {
    pub(super) fn of(line: &str) -> Self {
        let cells = with_tabs(line);
        let mut form = Self::default();
        for (index, cell) in cells.split('\t').map(str::trim).enumerate() {
            if cell.contains(char::is_alphanumeric) {
                let values_before = form.values;
                form.add_cell(cell);

                let column = 1_u64.unbounded_shl(index as u32);
                form.filled_columns |= if is_placeholder(cell) { 0 } else { column };
                form.value_columns |= if form.values > values_before { column } else { 0 };
            } else if matches!(cell.trim_matches(['$', ' ']), "-" | "–" | "—") && form.cells > 0
            {
                form.add_cell("0");
            } else if index == 0 {
                form.lacks_first_cell = cell.is_empty();
            }
        }
        form
    }

    fn add_cell(&mut self, cell: &str) {
        let start = self.pattern.len();
        let mut words = 0;
        let mut numbers = 0;
        for token in cell.split_whitespace().filter(|token| token.contains(char::is_alphanumeric)) {
            if is_number(token) && !is_unit_of_thousands(cell) {
                numbers += 1;
                self.pattern.push('9');
            } else {
                words += 1;
                if !self.pattern[start..].ends_with('a') {
                    self.pattern.push('a');
                }
            }
        }

        // `12 kg` and `paid $5.00` are values. `Unit 118` and `Printed 02/26/2026` are not.
        let has_unit = self.pattern[start..].starts_with('9') && words <= 1;
        let is_money = words <= 1 && cell.contains(['$', '€', '£', '¥']);
        // A header that wraps may leave the `30,` of a date in a cell.
        let is_value =
            numbers > 0 && (words < numbers || has_unit || is_money) && !cell.ends_with(',');
        self.cells += 1;
        self.words += words;
        self.values += usize::from(is_value);
        self.amounts += usize::from(is_value && is_amount(cell));
        self.years += usize::from(is_value && has_year(cell));
    }

    pub(super) fn numbers(&self) -> usize {
        self.pattern.matches('9').count()
    }

    /// Whether it is mostly running text. A footnote with its number in a cell before it is.
    pub(super) fn is_wordy(&self) -> bool {
        let is_numbered = self.cells == 2 && self.pattern.starts_with('9');
        self.words > MAX_LABEL_WORDS && (self.cells == 1 || (is_numbered && self.values == 1))
    }

    /// Whether it has too many words for the name of a section, and no value.
    pub(super) fn is_sentence(&self) -> bool {
        self.words > MAX_LABEL_WORDS / 2 && self.values == 0
    }

    /// Whether it is empty, or has only a word such as `n/a`, wherever `row` has a value.
    pub(super) fn lacks_values_of(&self, row: &Self) -> bool {
        row.value_columns != 0 && self.filled_columns & row.value_columns == 0
    }

    /// Whether both have several cells, and about as many.
    pub(super) fn is_as_wide(&self, other: &Self) -> bool {
        let fewer = self.cells.min(other.cells);
        fewer > 1 && self.cells.abs_diff(other.cells) <= fewer / 2
    }

    /// Whether both could be rows of one table, in which a few cells may be empty.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        let is_near = |ours: usize, theirs: usize| {
            ours.abs_diff(theirs) <= (ours.max(theirs) / 3).max(1) && (ours == 0) == (theirs == 0)
        };
        // The first cell may be `Acme` in one row and `3M` in the next.
        let are_wide = self.cells > 2 && other.cells > 2;
        self.pattern == other.pattern
            || (are_wide && self.pattern.get(1..) == other.pattern.get(1..))
            || (self.pattern.get(..1) == other.pattern.get(..1)
                && is_near(self.cells - 1, other.cells - 1)
                && is_near(self.numbers(), other.numbers()))
    }
}

/// `$4.90`, `05/03/19` and `INV-1004` count as numbers. `Q1` and `sales(2)` are words.
fn is_number(token: &str) -> bool {
    let first = token.chars().find(|ch| ch.is_alphanumeric());
    let digits = token.chars().filter(|ch| ch.is_numeric()).count();
    first.is_some_and(char::is_numeric) || digits >= 3
}

/// Whether the cell is like `£'000` or `000s`.
fn is_unit_of_thousands(cell: &str) -> bool {
    let Some((before, after)) = cell.split_once("000") else { return false };
    let has_digit = |text: &str| text.contains(char::is_numeric);
    cell != "000" && !has_digit(before) && !has_digit(after) && !before.ends_with('.')
}

fn is_placeholder(cell: &str) -> bool {
    PLACEHOLDERS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

fn is_amount(cell: &str) -> bool {
    let from_first_digit = cell.trim_start_matches(|ch: char| !ch.is_numeric());
    let is_range = cell.starts_with(['<', '>']) || from_first_digit.contains(['-', '–', '+']);
    !is_range && !cell.contains(char::is_alphabetic)
}

pub(super) fn is_year(text: &str) -> bool {
    text.len() == 4 && text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}

fn has_year(cell: &str) -> bool {
    let mut groups = cell.split(|ch: char| !ch.is_ascii_digit());
    // `2024.50` is an amount.
    groups.any(is_year) && cell.matches('.').count() != 1
}
