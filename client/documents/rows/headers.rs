//! Takes back the headers that look like rows, such as `region,2024,2025` and `Customer,0-30,31-60`.

use std::collections::HashSet;

use super::cells::with_tabs;
use super::form::is_year;
use super::lines::Line;
use super::role::{Role, is_ruled_header};

/// A line is held against so many of the rows below it.
const ROWS_COMPARED: usize = 3;

/// A line with values that has no row directly above it, and so may be a header.
struct TopLine<'a> {
    line: &'a Line<'a>,
    /// Whether no line with values stands anywhere above it.
    is_first: bool,
    /// The nearest line with values above it, unless that is a header.
    row_above: Option<&'a Line<'a>>,
    rows_below: Vec<&'a Line<'a>>,
    /// Whether a line of as many names stands directly above it.
    has_header: bool,
    /// Whether only blank lines and page marks part it from a row of its form.
    is_inside_table: bool,
}

/// `filled` are the lines with text.
pub(super) fn mark_headers_with_values(lines: &[Line], filled: &[usize], roles: &mut [Role]) {
    let rows: Vec<usize> = filled.iter().copied().filter(|&at| roles[at] == Role::Row).collect();
    let mut headers: HashSet<&str> = HashSet::new();

    for (position, &index) in rows.iter().enumerate() {
        let line = &lines[index];
        if headers.contains(line.content) {
            mark_header(lines, index, roles);
            continue;
        }
        let above = position.checked_sub(1).map(|position| rows[position]);
        if above.is_some_and(|above| above + 1 == index) {
            continue;
        }

        let like_above = above.filter(|&above| lines[above].form.resembles(&line.form));
        let is_furniture = |role: &Role| !role.has_text() || *role == Role::PageMark;
        let below = rows[position + 1..].iter().take(ROWS_COMPARED);
        let top_line = TopLine {
            line,
            is_first: above.is_none(),
            row_above: above.filter(|&at| roles[at] == Role::Row).map(|at| &lines[at]),
            rows_below: below.map(|&at| &lines[at]).collect(),
            has_header: index.checked_sub(1).is_some_and(|before| {
                roles[before] == Role::Label && lines[before].form.cells == line.form.cells
            }),
            is_inside_table: like_above.is_some_and(|above| {
                roles[above] == Role::Row && roles[above + 1..index].iter().all(is_furniture)
            }),
        };

        // OCR makes each page a table of its own, and its first row the header.
        let is_ruled = is_ruled_header(lines, index) && like_above.is_none();
        let has_names = top_line.names_years() || top_line.names_ranges();
        if is_ruled || has_names {
            mark_header(lines, index, roles);
        }
        if has_names {
            headers.insert(line.content);
        }
    }
}

/// Marks a header, and the units below it. They looked like a row of words while it looked like one.
fn mark_header(lines: &[Line], index: usize, roles: &mut [Role]) {
    roles[index] = Role::Label;
    if let [_, units, row, ..] = &lines[index..]
        && roles[index + 1] == Role::Row
        && units.form.values == 0
        && units.is_indented_from(row)
    {
        roles[index + 1] = Role::Label;
    }
}

impl TopLine<'_> {
    fn names_years(&self) -> bool {
        if !has_only_years(self.line) || self.rows_below.is_empty() {
            return false;
        }
        let is_series = has_series_of_years(self.line);
        if self.row_above.is_some_and(has_only_years) || has_only_years(self.rows_below[0]) {
            // Values may look like years, but they seldom follow each other row after row.
            let stands_out = !self.row_above.is_some_and(has_only_years)
                && !self.rows_below.iter().all(|row| has_series_of_years(row));
            return is_series && stands_out && !self.has_header && !self.is_inside_table;
        }
        if self.is_inside_table {
            return is_series || self.line.form.lacks_first_cell;
        }
        // In `bolt,2000` under `part,count`, the one number is no year of a header.
        self.line.form.years > 1 || (self.is_first && !self.has_header)
    }

    /// Whether its values are like `30 days` or `0-17`, and those below are bare numbers.
    fn names_ranges(&self) -> bool {
        let form = &self.line.form;
        let has_amounts = |row: &&Line| row.form.amounts >= form.values;
        form.values > 1
            && form.amounts == 0
            && form.years == 0
            && !self.has_header
            && !self.is_inside_table
            && self.rows_below.len() == ROWS_COMPARED
            && self.rows_below.iter().all(|row| has_amounts(row) && row.form.is_as_wide(form))
    }
}

fn has_only_years(line: &Line) -> bool {
    line.form.years > 0 && line.form.years == line.form.values
}

/// Whether the line has several years, each beside the one before it or a round one.
fn has_series_of_years(line: &Line) -> bool {
    let cells = with_tabs(line.content);
    let groups = cells.split(|ch: char| !ch.is_ascii_digit()).filter(|group| is_year(group));
    let years: Vec<u16> = groups.filter_map(|year| year.parse().ok()).collect();

    let are_adjacent = years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 1);
    let are_round = years.iter().all(|year| year.is_multiple_of(5));
    years.len() > 1 && (are_adjacent || are_round)
}
