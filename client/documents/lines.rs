//! The lines of a text with their offsets, whichever line ends it was saved with.

use std::ops::Range;

/// A form feed ends a page of `pdftotext`, and with it a line.
const LINE_ENDS: [char; 3] = ['\n', '\r', '\u{c}'];

/// One line of a text.
pub(super) struct Line<'a> {
    /// The line without its line end, and without white space or a byte order mark around it.
    pub content: &'a str,
    /// Its bytes in the text, the line end included.
    pub span: Range<usize>,
}

impl Line<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.content.is_empty()
    }
}

/// Every line of `text`, blank ones included.
pub(super) fn split_lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let rest = &text[start..];
        let len = match rest.find(LINE_ENDS) {
            Some(at) if rest[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None => rest.len(),
        };
        let content = rest[..len].trim_start_matches('\u{feff}').trim();
        lines.push(Line { content, span: start..start + len });
        start += len;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_line_end_ends_one_line() {
        let lines = split_lines("\u{feff}a\r\n b\r\nc\rd\u{c}e");
        let contents: Vec<_> = lines.iter().map(|line| line.content).collect();
        assert_eq!(contents, ["a", "b", "c", "d", "e"]);
        assert_eq!(lines[1].span, 6..10);
    }
}
