//! The marks that part a line into cells: bars, tabs, semicolons and commas.
//!
//! Spaces part cells too, but only the lines around one can show that. `reflow` looks at those.

use crate::strings::count;
use crate::unicode::is_unspaced_letter;

/// The characters that draw the line between two cells.
pub const BARS: [char; 7] = ['|', '│', '┃', '║', '¦', '┆', '｜'];

/// The semicolon or comma that parts `line`, if it is like `bolt,12`, and not like `Well, yes` or
/// `Sales 1,200`.
pub fn cell_separator(line: &str) -> Option<char> {
    [';', ','].into_iter().find(|separator| is_separated_by(line, *separator))
}

/// Whether `line` is a row of a table even with no other row beside it. One tab may be an indent,
/// and one comma with no space after it a slip.
pub(crate) fn is_table_row(line: &str) -> bool {
    let mut tabs = 0;
    for (at, mark) in line.char_indices().filter(|(_, ch)| *ch == '\t' || BARS.contains(ch)) {
        tabs += usize::from(mark == '\t');
        if tabs > 1 || (mark != '\t' && is_between_cells(line, at, mark)) {
            return true;
        }
    }

    let Some(separator) = cell_separator(line) else {
        return false;
    };
    // Chinese puts no space after the comma of a sentence either.
    let starts_cell = |ch: char| !ch.is_whitespace() && !is_unspaced_letter(ch);
    let later_cells = line.split(separator).skip(1).filter(|cell| cell.starts_with(starts_cell));
    let ends_like_prose = line.ends_with(['.', '!', '?']) || line.contains('。');
    later_cells.count() > 1 && !ends_like_prose
}

/// Whether the `bar` at the byte `at` parts cells. Those of `|x|` in a formula do not.
fn is_between_cells(line: &str, at: usize, bar: char) -> bool {
    let is_box_drawing = ('─'..='╿').contains(&bar);
    let is_spaced = line[..at].ends_with(' ') && line[at + bar.len_utf8()..].starts_with(' ');
    at == 0 || is_box_drawing || is_spaced
}

fn is_separated_by(line: &str, separator: char) -> bool {
    if !line.contains(separator) {
        return false;
    }
    let has_space = line.contains(' ');
    // The one mark of `3" bolt,12` opens no quoted cell.
    let has_quoted_cells = count(line, b'"').is_multiple_of(2);

    let mut in_quotes = false;
    let mut tight = 0;
    let mut spaced = 0;
    for (at, mark) in line.match_indices([separator, '"']) {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let is_in_number = separator == ','
            && before.ends_with(|ch: char| ch.is_ascii_digit())
            && after.starts_with(|ch: char| ch.is_ascii_digit());
        if mark == "\"" {
            in_quotes = has_quoted_cells && !in_quotes;
        } else if in_quotes || after.is_empty() || (separator == ';' && ends_in_entity(before)) {
            continue;
        } else if after.starts_with([' ', '”', '’']) {
            spaced += 1;
        } else if !is_in_number || !has_space {
            tight += 1;
        }
    }
    tight > spaced && (tight > 1 || !line.contains("   "))
}

/// Whether a semicolon after `before` is that of `&amp;`. That of `R&D;5` is not.
fn ends_in_entity(before: &str) -> bool {
    let name =
        before.bytes().rev().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#');
    let start = before.len() - name.count();
    before[..start].ends_with('&') && before.len() - start > 1
}

#[cfg(test)]
mod tests {
    use super::is_table_row;

    #[test]
    fn a_row_has_cells_in_any_syntax() {
        let rows = [
            "| bolt | 5",
            "bolt | 5",
            "│bolt│5│",
            "bolt│5",
            "bolt\t5\t6",
            "bolt;5;6",
            "New York,12,40",
            "3\" bolt,5,6",
            "R&D;5;6",
        ];
        let missed: Vec<_> = rows.into_iter().filter(|line| !is_table_row(line)).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }

    #[test]
    fn prose_is_no_row() {
        let lines = [
            "if |x| is small",
            "\tindented",
            "Sales were 1,200,000 and",
            "one; two; three",
            "AT&amp;T and R&amp;D",
            "genes A,B,C were, as we saw, found, and",
            "张三来了,李四走了,王五",
        ];
        let taken: Vec<_> = lines.into_iter().filter(|line| is_table_row(line)).collect();
        assert!(taken.is_empty(), "{taken:#?}");
    }
}
