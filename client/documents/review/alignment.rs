//! Measures the lines of a text whose columns are lined up with spaces, tabs or bars.

use deepseek_typed_quotes::{BARS, is_wide};

/// A longer line is wrapped like prose, since nobody lined it up to be read.
const MAX_TABLE_WIDTH: usize = 400;
const TAB_WIDTH: usize = 8;

/// The width in characters that keeps every line of a table whole, if `text` has a table.
pub(super) fn table_width(text: &str) -> Option<usize> {
    let rows = text.split(['\n', '\r']).map(str::trim_end).filter(|line| has_columns(line));
    rows.map(width).filter(|width| *width <= MAX_TABLE_WIDTH).max()
}

/// Two spaces after a sentence are a typist's habit, and part no columns.
fn has_columns(line: &str) -> bool {
    let words = line.trim_start();
    let is_gutter = |(at, _): (usize, &str)| {
        words[at..].starts_with("   ") || !words[..at].ends_with(['.', '!', '?', ':'])
    };
    words.contains('\t') || words.contains(BARS) || words.match_indices("  ").any(is_gutter)
}

fn width(line: &str) -> usize {
    line.chars().fold(0, |column, ch| match ch {
        '\t' => (column + 1).next_multiple_of(TAB_WIDTH),
        _ if is_wide(ch) => column + 2,
        _ => column + 1,
    })
}

#[cfg(test)]
mod tests {
    use super::table_width;

    #[test]
    fn the_widest_row_counts_and_prose_does_not() {
        assert_eq!(
            table_width("A sentence that is long.  And more.\nBolt  5\r\nNut\t12 \n"),
            Some(10)
        );
        assert_eq!(table_width("  Indented.  Prose."), None);
    }
}
