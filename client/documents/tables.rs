//! Finds the tables of a text: where each has its header, and where its rows are.
//!
//! A cut must not fall inside a row, and a chunk that starts below a header needs a copy of it.
//! Three forms are known: Markdown, lines of separated cells such as CSV, and HTML, which is what
//! DeepSeek's OCR writes.

use std::ops::Range;

use super::lines::Line;

/// What may separate the cells of a line, the least ambiguous first.
const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];

/// Where no rule marks a header, this many rows of the same width must follow it.
const ROWS_THAT_SHOW_A_TABLE: usize = 2;

/// A longer cell is not taken for the name of a column.
const MAX_COLUMN_NAME_BYTES: usize = 80;

/// A table goes on after this many other lines, such as the footer of one page and the header of
/// the next.
const MAX_INTERRUPTING_LINES: usize = 5;

/// The places of one table's parts.
pub(super) struct Table {
    /// In Markdown this includes the rule under the names.
    pub header: Range<usize>,
    pub rows: Vec<Range<usize>>,
}

impl Table {
    /// Where its last row ends.
    pub(super) fn end(&self) -> usize {
        self.rows.last().unwrap_or(&self.header).end
    }
}

/// The tables of `text`, in order. `lines` are the lines of that text.
pub(super) fn find_tables(text: &str, lines: &[Line]) -> Vec<Table> {
    let mut tables = tables_of_lines(lines);
    tables.extend(html_tables(text));
    tables.sort_by_key(|table| table.header.start);
    tables
}

/// The tables that have one row to a line.
fn tables_of_lines(lines: &[Line]) -> Vec<Table> {
    let mut tables = Vec::new();
    let mut rest = lines;
    while !rest.is_empty() {
        let Some(header) = Header::at_start_of(rest) else {
            rest = &rest[lines_like_the_first(rest)..];
            continue;
        };
        let body = read_body(&rest[header.line_count..], header.columns);
        rest = &rest[header.line_count + body.line_count..];
        tables.push(Table { header: header.span, rows: body.rows });
    }
    tables
}

/// How many lines at the start have the same columns; at least 1. If the first of them is no
/// header, neither is a later one that happens to hold only words.
fn lines_like_the_first(lines: &[Line]) -> usize {
    let Some(columns) = Columns::of(lines[0].content) else { return 1 };
    let alike = lines[1..].iter().enumerate().take_while(|(index, line)| {
        columns.fit(line.content) && !is_above_rule(&lines[index + 1..])
    });
    1 + alike.count()
}

/// How a line is divided into cells.
#[derive(Clone, Copy)]
struct Columns {
    separator: char,
    count: usize,
}

impl Columns {
    /// `None` for a line of one cell, and for prose, whose commas have a space after them.
    fn of(line: &str) -> Option<Self> {
        let separator = SEPARATORS.into_iter().find(|separator| line.contains(*separator))?;
        let cells = cells(line, separator);
        let is_prose = matches!(separator, ',' | ';') && cells.iter().any(|c| c.starts_with(' '));
        if cells.len() < 2 || is_prose {
            return None;
        }
        Some(Self { separator, count: cells.len() })
    }

    fn fit(self, line: &str) -> bool {
        line.contains(self.separator) && cells(line, self.separator).len() == self.count
    }
}

/// Splits a line at each separator that is neither escaped, as in Markdown, nor quoted, as in CSV.
fn cells(line: &str, separator: char) -> Vec<&str> {
    let line = line.strip_prefix('|').unwrap_or(line);
    let line = line.strip_suffix('|').unwrap_or(line);

    let mut cells = Vec::new();
    let mut cell_start = 0;
    let mut in_quotes = false;
    for (at, ch) in line.char_indices() {
        if ch == '"' && separator != '|' {
            in_quotes = !in_quotes;
        } else if ch == separator && !in_quotes && !line[..at].ends_with('\\') {
            cells.push(&line[cell_start..at]);
            cell_start = at + 1;
        }
    }
    cells.push(&line[cell_start..]);
    cells
}

struct Header {
    span: Range<usize>,
    line_count: usize,
    columns: Columns,
}

impl Header {
    fn at_start_of(lines: &[Line]) -> Option<Self> {
        let first = lines.first()?;
        if is_above_rule(lines) {
            let columns = Columns { separator: '|', count: cells(first.content, '|').len() };
            return Some(Self {
                span: first.span.start..lines[1].span.end,
                line_count: 2,
                columns,
            });
        }

        let columns = Columns::of(first.content)?;
        let mut below = lines[1..].iter().filter(|line| !line.is_blank());
        let has_rows = (0..ROWS_THAT_SHOW_A_TABLE)
            .all(|_| below.next().is_some_and(|line| line.content.contains(columns.separator)));
        if !has_rows || !names_columns(first.content, columns) {
            return None;
        }
        Some(Self { span: first.span.clone(), line_count: 1, columns })
    }
}

/// Whether the first line has a Markdown rule under it, such as `|---|--:|`.
fn is_above_rule(lines: &[Line]) -> bool {
    let [names, rule, ..] = lines else { return false };
    names.content.contains('|')
        && rule.content.contains('-')
        && rule.content.contains(['|', '+'])
        && rule.content.chars().all(|ch| "|-:+ \t".contains(ch))
}

/// Whether a line reads as `part,quantity` does, and not as `bolt,12` or a sentence.
fn names_columns(line: &str, columns: Columns) -> bool {
    let cells = cells(line, columns.separator);
    let are_short = cells.iter().all(|cell| cell.len() <= MAX_COLUMN_NAME_BYTES);
    are_short && !has_number(line) && !line.ends_with(['.', '。'])
}

/// Whether some word starts with a digit. `Q1` is a name, and `2024` and `£5` are numbers.
fn has_number(line: &str) -> bool {
    let mut words = line.split(|ch: char| !ch.is_alphanumeric() && ch != '_');
    words.any(|word| word.starts_with(|ch: char| ch.is_ascii_digit()))
}

#[derive(Default)]
struct Body {
    rows: Vec<Range<usize>>,
    /// How many lines it takes up to its last row, blank and interrupting ones included.
    line_count: usize,
}

/// Reads the rows at the start of `lines`, which follow a header.
fn read_body(lines: &[Line], columns: Columns) -> Body {
    let mut body = Body::default();
    let mut has_numbers = false;
    let mut interrupting_lines = 0;
    for (index, line) in lines.iter().enumerate() {
        if line.is_blank() {
            continue;
        }

        // After a gap, only a line of the same width goes on with the table.
        let follows_a_row = index == body.line_count;
        let is_row = if follows_a_row {
            line.content.contains(columns.separator)
        } else {
            Columns::of(line.content).is_some() && columns.fit(line.content)
        };
        // Words alone, after rows with numbers and a gap, are the header of another table.
        let is_header = is_above_rule(&lines[index..])
            || (!follows_a_row && has_numbers && Header::at_start_of(&lines[index..]).is_some());

        if is_header || (!is_row && line.content.starts_with('#')) {
            break;
        }
        if is_row {
            body.rows.push(line.span.clone());
            body.line_count = index + 1;
            has_numbers |= has_number(line.content);
            interrupting_lines = 0;
        } else if interrupting_lines < MAX_INTERRUPTING_LINES {
            interrupting_lines += 1;
        } else {
            break;
        }
    }
    body
}

/// The tables in HTML, whose rows may all be on one line. The header is the `thead`, or else the
/// first row.
fn html_tables(text: &str) -> Vec<Table> {
    let lower = text.to_ascii_lowercase();
    let starts: Vec<usize> = lower.match_indices("<table").map(|(at, _)| at).collect();

    let mut tables = Vec::new();
    for (index, &start) in starts.iter().enumerate() {
        let next_start = starts.get(index + 1).copied().unwrap_or(lower.len());
        let html = &lower[start..next_start];
        let ends_of =
            |tag: &'static str| html.match_indices(tag).map(move |(at, _)| start + at + tag.len());
        let Some(header_end) = ends_of("</thead>").chain(ends_of("</tr>")).next() else { continue };

        let mut table = Table { header: start..header_end, rows: Vec::new() };
        for row_end in ends_of("</tr>").filter(|row_end| *row_end > header_end) {
            table.rows.push(table.end()..row_end);
        }
        tables.push(table);
    }
    tables
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::documents::lines::split_lines;

    /// Each table as its header and its number of rows.
    fn described(text: &str) -> Vec<String> {
        let tables = find_tables(text, &split_lines(text));
        let describe =
            |table: &Table| format!("{} ({})", text[table.header.clone()].trim(), table.rows.len());
        tables.iter().map(describe).collect()
    }

    #[test]
    fn tables_are_found_in_each_form_and_prose_is_none() {
        let cases: [(&str, &str, &[&str]); 13] = [
            (
                "Markdown",
                "| a | 2024 |\n|---|--:|\n| x | 1 |\nEnd.",
                &["| a | 2024 |\n|---|--:| (1)"],
            ),
            ("no outer bars", "a | b\r\n-|-\r\nx | 1\r\ny | 2", &["a | b\r\n-|- (2)"]),
            ("across pages", "|a|b|\n|-|-|\n|x|1|\n\nPage 2\n\n|y|2|", &["|a|b|\n|-|-| (2)"]),
            ("ended by a heading", "|a|b|\n|-|-|\n|x|1|\n# Next\n|y|2|", &["|a|b|\n|-|-| (1)"]),
            ("back to back", "a|b\n-|-\nx|1\nc|d\n-|-\ny|2", &["a|b\n-|- (1)", "c|d\n-|- (1)"]),
            ("CSV", "Stock\npart,Q1\n\"a, b\",1\nc,2", &["part,Q1 (2)"]),
            ("CSV with blank rows", "a;b\n\nx;1,5\n\ny;2", &["a;b (2)"]),
            ("two of one width", "a\tb\nx\t1\ny\t2\n\nc\td\nx\t3\ny\t4", &["a\tb (2)", "c\td (2)"]),
            ("no header", "bolt,12\nnut,none\nscrew,3\npin,4", &[]),
            ("prose", "Well, yes\nand so, no\nbut then, why", &[]),
            ("HTML", "<TABLE><tr>a</tr><tr>1</tr><tr>2</tr></TABLE>", &["<TABLE><tr>a</tr> (2)"]),
            (
                "HTML with a head",
                "<table><thead><tr>a</tr><tr>b</tr></thead><tr>1</tr>",
                &["<table><thead><tr>a</tr><tr>b</tr></thead> (1)"],
            ),
            ("HTML without rows", "a <table> b", &[]),
        ];

        let mut failures = Vec::new();
        for (name, text, expected) in cases {
            let found = described(text);
            if found != expected {
                failures.push(format!("{name}: {found:?}"));
            }
        }
        assert!(failures.is_empty(), "{failures:#?}");
    }
}
