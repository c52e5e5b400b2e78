//! The lines of a text with their offsets, whichever line ends it was saved with.
//!
//! A line is what a reader of the table would call one. A row of HTML is a line, however the file
//! breaks it, and so is a row of CSV with a line end in a quoted cell.

use std::ops::Range;

use super::form::{Form, is_year};

/// A form feed ends a page of `pdftotext`, and with it a line.
const LINE_ENDS: [char; 3] = ['\n', '\r', '\u{c}'];

/// How far the end of an HTML row or of a quoted cell is looked for.
const MAX_OPEN_BYTES: usize = 8_000;

/// The name of a field has at most this many bytes.
const MAX_NAME_BYTES: usize = 40;

/// A tab indents a line as far as so many spaces.
const TAB_WIDTH: usize = 4;

/// One line of a text.
pub(in crate::documents) struct Line<'a> {
    /// The line without its line end, and without white space or a byte order mark around it.
    pub content: &'a str,
    /// Its bytes in the text, the line end included.
    pub span: Range<usize>,
    /// The width of the white space before `content`.
    pub(super) indent: usize,
    /// Whether a form feed ends it.
    pub(super) ends_page: bool,
    pub(super) form: Form,
}

impl<'a> Line<'a> {
    /// The `Payee` of `Payee: Ada` or `Payee = Ada`, or the `AMOUNTS` of `AMOUNTS Reserve $5`.
    pub(super) fn field_name(&self) -> Option<&'a str> {
        let field = self.content.split_once([':', '：']).or_else(|| self.assignment());
        if let Some((name, value)) = field
            && name.len() <= MAX_NAME_BYTES
            && !name.contains(['\t', '|', ',', '<'])
            && (!name.contains(char::is_numeric) || is_year(name))
            && !name.contains("  ")
            && !value.is_empty()
        {
            return Some(name);
        }

        let first_lower = self.content.find(char::is_lowercase)?;
        let (name, _) = self.content[..first_lower].rsplit_once(' ')?;
        let is_name = (4..=MAX_NAME_BYTES).contains(&name.len())
            && name.chars().all(|ch| ch.is_uppercase() || ch == ' ');
        (self.form.cells == 1 && is_name).then_some(name)
    }

    /// The two sides of `amount = 5`.
    fn assignment(&self) -> Option<(&'a str, &'a str)> {
        let (name, value) = self.content.split_once('=')?;
        let name = name.trim_end();
        let is_word = name.chars().all(|ch| ch.is_alphanumeric() || "_-.".contains(ch));
        (is_word && !name.is_empty()).then_some((name, value))
    }

    pub(super) fn is_blank(&self) -> bool {
        self.content.is_empty()
    }

    /// Whether it starts further right than `other`, by more than a slip.
    pub(super) fn is_indented_from(&self, other: &Self) -> bool {
        self.indent >= other.indent + 2
            || (self.form.lacks_first_cell && !other.form.lacks_first_cell)
    }

    /// Whether both have the same words and numbers, whatever stands between them.
    pub(super) fn says_same(&self, other: &Self) -> bool {
        self.letters().eq(other.letters())
    }

    pub(super) fn letters(&self) -> impl Iterator<Item = char> {
        self.content.chars().filter(|ch| ch.is_alphanumeric())
    }
}

/// Every line of `text`, blank ones included.
pub(super) fn split_lines(text: &str) -> Vec<Line<'_>> {
    let lower = text.to_ascii_lowercase();
    let mut html_row_ends = lower.match_indices("</tr>").map(|(at, tag)| at + tag.len()).peekable();
    let mut line_ends = text.match_indices(LINE_ENDS).map(|(at, _)| at).peekable();

    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        while html_row_ends.next_if(|end| *end <= start).is_some() {}
        while line_ends.next_if(|end| *end < start).is_some() {}
        let line_end = line_ends.peek().copied().unwrap_or(text.len());

        let content_end = match html_row_ends.peek() {
            Some(&row_end) if row_end <= line_end => row_end,
            Some(&row_end)
                if row_end - start <= MAX_OPEN_BYTES && lower[start..line_end].contains("<tr") =>
            {
                row_end
            }
            _ => end_of_quoted_cell(text, start..line_end).unwrap_or(line_end),
        };
        let end = content_end + line_end_len(&text[content_end..]);

        let whole = text[start..end].trim_start_matches('\u{feff}');
        let content = whole.trim();
        lines.push(Line {
            content,
            span: start..end,
            indent: indent_of(whole),
            ends_page: whole.ends_with('\u{c}'),
            form: Form::of(content),
        });
        start = end;
    }
    lines
}

fn indent_of(line: &str) -> usize {
    let spaces = line.chars().take_while(|ch| ch.is_whitespace());
    spaces.map(|ch| if ch == '\t' { TAB_WIDTH } else { 1 }).sum()
}

fn line_end_len(rest: &str) -> usize {
    if rest.starts_with("\r\n") { 2 } else { usize::from(rest.starts_with(LINE_ENDS)) }
}

/// Where the row ends, if `line` leaves a cell open as `7,"12 High Street` does.
fn end_of_quoted_cell(text: &str, line: Range<usize>) -> Option<usize> {
    let content = &text[line.clone()];
    if content.matches('"').count().is_multiple_of(2) || !content.contains(",\"") {
        return None;
    }

    let reach = text.floor_char_boundary(line.end + MAX_OPEN_BYTES);
    let mut is_open = true;
    let mut previous = '\n';
    for (at, ch) in text[line.end..reach].char_indices() {
        let has_just_closed = !is_open && previous == '"';
        if ch == '"' {
            is_open = !is_open;
        } else if !is_open && LINE_ENDS.contains(&ch) {
            return Some(line.end + at);
        } else if has_just_closed && ch != ',' {
            // These are the quotation marks of prose.
            return None;
        }
        previous = ch;
    }
    (!is_open && reach == text.len()).then_some(reach)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(text: &str) -> Vec<&str> {
        split_lines(text).iter().map(|line| line.content).collect()
    }

    #[test]
    fn each_kind_of_line_end_ends_one_line() {
        let text = "\u{feff}a\r\n b\r\nc\rd\u{c}e";
        assert_eq!(contents(text), ["a", "b", "c", "d", "e"]);
        assert_eq!(split_lines(text)[1].span, 6..10);
    }

    #[test]
    fn a_row_of_html_is_one_line() {
        let text = "<tr>a</tr><TR>b</TR>\n<tr>\n c\n</tr>";
        assert_eq!(contents(text), ["<tr>a</tr>", "<TR>b</TR>", "<tr>\n c\n</tr>"]);
    }

    #[test]
    fn a_quoted_cell_may_hold_a_line_end() {
        assert_eq!(contents("1,\"a\nb\",2\n3,c,4"), ["1,\"a\nb\",2", "3,c,4"]);
        assert_eq!(contents("\"No,\" he said, \"not\nnow\" and left.").len(), 2);
    }
}
