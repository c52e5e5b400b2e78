//! What a line can be.

use super::lines::Line;

/// So many lines of one form show a table where no value does.
pub(super) const LINES_THAT_SHOW_A_TABLE: usize = 3;

/// More lines of words than this are no header of the rows below them.
pub(super) const MAX_STACKED_NAMES: usize = 4;

/// What a line is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Blank,
    /// It has no letter or digit, as `|---|---|`.
    Rule,
    /// A heading of Markdown. Its level is 1 for `#`, 2 for `##`, and so on.
    Heading(usize),
    /// A page's number, perhaps in a footer.
    PageMark,
    Prose,
    /// A caption, a unit, a header or a section's name.
    Label,
    Row,
}

impl Role {
    pub(super) fn has_text(self) -> bool {
        !matches!(self, Self::Blank | Self::Rule)
    }
}

/// Whether markup says that the line is a header: `<th>`, or Markdown's `|---|` under it.
pub(super) fn is_ruled_header(lines: &[Line], index: usize) -> bool {
    let content = lines[index].content;
    if content.starts_with('<') {
        let lower = content.to_ascii_lowercase();
        return lower.contains("<thead") || (lower.contains("</th>") && !lower.contains("</td>"));
    }

    // In a grid, each row has a rule on both sides.
    let is_rule = |line: &Line| !line.is_blank() && line.form.cells == 0;
    let is_in_grid = index > 0 && is_rule(&lines[index - 1]);
    let is_markdown = |rule: &Line| is_rule(rule) && rule.content.contains('|');
    !is_in_grid && content.contains('|') && lines.get(index + 1).is_some_and(is_markdown)
}
