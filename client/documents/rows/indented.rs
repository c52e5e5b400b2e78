//! Finds the records whose lines are indented from their first, as in JSON, XML, YAML and nested lists.

use std::ops::Range;

use super::lines::Line;
use super::lists::ends_mid_sentence;
use super::role::Role;

/// A group with so many indented lines is no record, but a list of the records inside it.
const MAX_GROUP_LINES: usize = 40;

/// The lines of the record that starts at `start`. `row_above` are the lines of the block before it,
/// if that is a row.
///
/// A line above a centred title looks like such a group too. So a group counts only if it follows
/// another, or is the first of three.
pub(super) fn indented_record(
    lines: &[Line],
    roles: &[Role],
    start: usize,
    row_above: Option<&Range<usize>>,
) -> Option<Range<usize>> {
    let group_at = |at: usize| {
        let is_alike =
            lines[at].indent == lines[start].indent && tag(&lines[at]) == tag(&lines[start]);
        if !is_alike {
            return None;
        }
        let group = at..end_of_group(lines, at)?;
        may_be_record(&lines[group.clone()], &roles[group.clone()]).then_some(group)
    };
    let group_after = |group: &Range<usize>| {
        let mut later = (group.end..lines.len()).take(MAX_GROUP_LINES);
        group_at(later.find(|&at| !lines[at].is_blank())?)
    };

    let group = group_at(start)?;
    let follows_another = row_above.is_some_and(|above| group_at(above.start).is_some());
    let is_first_of_three = || group_after(&group).and_then(|next| group_after(&next)).is_some();
    (follows_another || is_first_of_three()).then_some(group)
}

/// The index after the lines that are indented from `start`, and after the bracket or the tag that
/// closes them. There is none if no line is indented, or too many are.
fn end_of_group(lines: &[Line], start: usize) -> Option<usize> {
    let is_inside = |line: &&Line| !line.is_blank() && line.indent >= lines[start].indent + 2;
    let inside = lines[start + 1..].iter().take(MAX_GROUP_LINES).take_while(is_inside).count();
    if inside == 0 || inside == MAX_GROUP_LINES || lines[start].is_blank() {
        return None;
    }

    let end = start + 1 + inside;
    // `}, {` opens the next group too, and is counted to that.
    let is_closer = |line: &Line| {
        let is_bracket = line.content.starts_with('}') && !line.content.ends_with('{');
        line.indent == lines[start].indent && (is_bracket || line.content.starts_with("</"))
    };
    Some(end + usize::from(lines.get(end).is_some_and(is_closer)))
}

/// Whether a group is no section of a table or a list, and no wrapped paragraph.
fn may_be_record(group: &[Line], roles: &[Role]) -> bool {
    let is_table_row = |line: &Line| !is_field(line) && line.form.cells > 1;
    roles[1..].iter().any(|role| role.has_text())
        && !group.iter().any(is_table_row)
        && !is_list(group, roles)
        && !is_paragraph(group)
}

/// Whether the first line of a group only names or opens the entries below it.
fn is_list(group: &[Line], roles: &[Role]) -> bool {
    let is_entry = |index: usize| {
        let line = &group[index];
        let has_data = line.form.numbers() > 0 || roles[index] == Role::Row;
        has_data && !is_field(line) && tag(line).is_none()
    };
    let follows_like_entry = |index: usize| {
        let is_alike = group[index - 1].form.pattern == group[index].form.pattern;
        is_alike && is_entry(index - 1) && is_entry(index)
    };
    let first_array = group.iter().position(|line| line.content.ends_with('['));
    let opens_list = first_array == Some(0) || matches!(roles[0], Role::Heading(_));
    // The entries after `"sizes": [` are the value of one field.
    opens_list || (2..first_array.unwrap_or(group.len())).any(follows_like_entry)
}

fn is_paragraph(group: &[Line]) -> bool {
    let is_running_text = |line: &Line| {
        let is_wrapped = line.form.is_sentence() && ends_mid_sentence(line.content);
        !is_field(line) && (is_wrapped || line.form.is_wordy())
    };
    let first = &group[0];
    // An entry of a log is as long as a sentence, but it has a date and a time.
    let starts_with_sentence =
        first.form.is_sentence() && first.form.numbers() < 2 && !is_field(first);
    starts_with_sentence || group[1..].iter().any(is_running_text)
}

fn is_field(line: &Line) -> bool {
    line.field_name().is_some()
}

/// The name of the tag that the line starts with.
fn tag<'a>(line: &Line<'a>) -> Option<&'a str> {
    line.content.strip_prefix('<')?.split([' ', '>']).next()
}
