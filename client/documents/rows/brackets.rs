//! Finds the records that brackets or tags enclose, as JSON and XML have them when they are indented.

use super::lines::Line;
use super::role::Role;

/// The most lines of such a record. A larger one is taken for a list of those inside it.
const MAX_ENCLOSED_LINES: usize = 40;

/// The index of the line after the record that `start` opens. A record has a neighbour that opens
/// in the same way: the one `above` it, which is known by its first line, or the next.
pub(super) fn end_of_enclosed_record(
    lines: &[Line],
    roles: &[Role],
    start: usize,
    above: Option<&Line>,
) -> Option<usize> {
    let opener = opener(&lines[start])?;
    let end = closing_line(lines, start)? + 1;

    let next = lines[end..].iter().take(MAX_ENCLOSED_LINES).find(|line| !line.is_blank());
    let is_alike =
        |line: &Line| line.indent == lines[start].indent && self::opener(line) == Some(opener);
    let has_neighbour = above.is_some_and(is_alike) || next.is_some_and(is_alike);

    // HTML also encloses whole tables and paragraphs.
    let is_markup_of_text = |index: usize| {
        let line = &lines[index];
        line.field_name().is_none() && (line.form.is_wordy() || line.form.cells > 1)
    };
    let has_text = roles[start + 1..end - 1].iter().any(|role| role.has_text());
    (has_neighbour && has_text && !(start..end).any(is_markup_of_text)).then_some(end)
}

/// `{` for a line that ends in one, or the name of a tag that stands alone in its line.
fn opener<'a>(line: &Line<'a>) -> Option<&'a str> {
    if line.content.ends_with('{') {
        return Some("{");
    }
    let tag = line.content.strip_prefix('<')?.strip_suffix('>')?;
    let name = tag.split(' ').next()?;
    (!tag.contains('<') && !tag.starts_with('/') && !tag.ends_with('/')).then_some(name)
}

/// The first line after `start` that is not indented from it, if that closes something.
fn closing_line(lines: &[Line], start: usize) -> Option<usize> {
    let is_inside = |line: &Line| line.is_blank() || line.indent > lines[start].indent;
    let mut later = (start + 1..lines.len()).take(MAX_ENCLOSED_LINES);
    let index = later.find(|&index| !is_inside(&lines[index]))?;
    let content = lines[index].content;
    (content.starts_with('}') || content.starts_with("</")).then_some(index)
}
