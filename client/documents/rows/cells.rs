//! Rewrites a line of any table with a tab between its cells.
//!
//! This is all that depends on a table's syntax. What follows sees only cells. The marks that
//! part cells are those that the search for quotes knows; HTML and runs of spaces are added here.

use deepseek_typed_quotes::{BARS, cell_separator};

/// A longer line with one double space is taken for a sentence.
const MAX_WORDS_OF_TWO_CELLS: usize = 6;

/// `line` with a tab for each separator, and without tags. An empty first cell leaves a tab at the
/// start.
pub(in crate::documents) fn with_tabs(line: &str) -> String {
    if let Some(cells) = html_cells(line) {
        return cells;
    }
    if line.contains(BARS) {
        return spaced_cells(&line.strip_prefix(BARS).unwrap_or(line).replace(BARS, "\t"));
    }
    if !line.contains('\t')
        && let Some(separator) = cell_separator(line)
    {
        return separated_cells(line, separator);
    }
    spaced_cells(line)
}

fn html_cells(line: &str) -> Option<String> {
    if !line.contains('<') {
        return None;
    }

    let mut pieces = line.split('<');
    let mut cells = pieces.next()?.to_owned();
    let mut is_table = false;
    for piece in pieces {
        let (tag, content) = piece.split_once('>').unwrap_or(("", piece));
        let name = tag.split(' ').next()?.to_ascii_lowercase();
        let table_tags = ["table", "thead", "tbody", "tfoot", "tr", "td", "th"];
        is_table |= table_tags.contains(&name.trim_start_matches('/'));
        cells.push(if matches!(name.as_str(), "/td" | "/th") { '\t' } else { ' ' });
        cells.extend(content.chars().map(|ch| if ch.is_whitespace() { ' ' } else { ch }));
    }
    is_table.then_some(cells)
}

fn separated_cells(line: &str, separator: char) -> String {
    let mut cells = String::new();
    let mut in_quotes = false;
    for ch in line.chars() {
        match ch {
            '"' => in_quotes = !in_quotes,
            _ if ch == separator && !in_quotes => cells.push('\t'),
            _ => cells.push(ch),
        }
    }
    cells
}

/// Two spaces part cells, unless they follow a sentence or are a slip inside one.
fn spaced_cells(line: &str) -> String {
    let is_sentence = !line.contains("   ")
        && line.matches("  ").count() == 1
        && (line.ends_with('.') || line.split(' ').count() > MAX_WORDS_OF_TWO_CELLS);
    let mut cells = String::new();
    let mut spaces = 0;
    for ch in line.chars() {
        if ch == ' ' || ch == '\u{a0}' {
            spaces += 1;
            continue;
        }
        let least = if is_sentence || cells.ends_with(['.', '!', '?']) { 3 } else { 2 };
        if spaces > 0 && !cells.is_empty() {
            cells.push(if spaces >= least { '\t' } else { ' ' });
        }
        spaces = 0;
        cells.push(ch);
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::with_tabs;

    fn cells(line: &str) -> Vec<String> {
        let cells = with_tabs(line);
        cells.split('\t').map(str::trim).filter(|cell| !cell.is_empty()).map(Into::into).collect()
    }

    #[test]
    fn every_syntax_gives_the_same_cells() {
        for line in [
            "New York    1,200.5  due",
            "| New York | 1,200.5 | due |",
            "│New York│1,200.5│due│",
            "New York\t1,200.5\tdue",
            "New York;1,200.5;due",
            "New York,\"1,200.5\",due",
            "<tr><td>New York</td><TD class=n>1,200.5</TD>\n<td><b>due</b></td></tr>",
        ] {
            assert_eq!(cells(line), ["New York", "1,200.5", "due"], "{line}");
        }
    }

    #[test]
    fn prose_is_one_cell() {
        for line in ["Well, yes; and no,", "Sales were 1,200.  Costs fell.", "If a < b, stop"] {
            assert_eq!(cells(line).len(), 1, "{line}");
        }
    }
}
