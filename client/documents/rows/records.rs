//! Joins the lines of records that repeat one plan, such as `Payee:`, `Invoice:`, `Amount:`.
//!
//! The plans are learnt where records follow each other. They are then applied to the whole text,
//! so a record that stands alone on its page is found too.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::blocks::Block;
use super::field_words::{field_words, leading_word};
use super::lines::Line;
use super::role::Role;

/// The most blocks that a record may have.
const MAX_RECORD_BLOCKS: usize = 40;

/// The most blocks that the footer of one page and the header of the next put inside a record.
const MAX_SKIPPED_BLOCKS: usize = 8;

/// So many letters tell one header from another.
const MAX_HEADER_LETTERS: usize = 12;

/// A number that is aligned to the right has at most this many spaces before it.
const MAX_ALIGNING_SPACES: usize = 8;

/// What tells a line from the others of its record.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Opening<'a> {
    /// The name of its field.
    Field(&'a str),
    /// The first letters of a line that names the cells below it.
    Header(String),
    /// The punctuation of the number that a row starts with: `//` for `05/03/19`.
    Number { marks: String, is_indented: bool },
    /// How many cells a row has that starts with a word.
    Cells(usize),
    /// The pattern of a line of one cell.
    Pattern(&'a str),
}

/// A block, as a possible part of a record.
struct Part<'a> {
    line: &'a Line<'a>,
    role: Role,
    /// Prose, headings and page marks have none.
    opening: Option<Opening<'a>>,
    /// Whether it stands directly below the part before it.
    is_attached: bool,
    /// Whether it has several lines itself.
    is_wrapped: bool,
    /// Whether it is a page mark, or a form feed stands between it and the part before it.
    is_at_page_break: bool,
    may_be_section: bool,
}

/// For the opening of a record's first line, the openings of its other lines.
type Plans<'a> = HashMap<Opening<'a>, HashSet<Opening<'a>>>;

/// `blocks`, with those of each record made one row.
pub(super) fn join_records(lines: &[Line], blocks: &[Block]) -> Vec<Block> {
    let main_lines: Vec<&Line> = blocks.iter().map(|block| &lines[block.main_line]).collect();
    let field_words = field_words(&main_lines);

    let mut parts = Vec::new();
    let mut previous_end: usize = 0;
    for block in blocks {
        let line = &lines[block.main_line];
        // The form feed may end the last line of the block before, or a blank line after that.
        let lines_above = &lines[previous_end.saturating_sub(1)..block.lines.start];
        let follows_form_feed = lines_above.iter().any(|line| line.ends_page);
        parts.push(Part {
            line,
            role: block.role,
            opening: opening(line, block.role, &field_words),
            is_attached: previous_end == block.lines.start,
            is_wrapped: block.lines.len() > 1,
            is_at_page_break: follows_form_feed || block.role == Role::PageMark,
            may_be_section: is_name(line, &field_words),
        });
        previous_end = block.lines.end;
    }

    let mut plans = learn_plans(&parts);
    drop_chance_plans(&parts, &mut plans);

    let join = |group: Range<usize>| match &blocks[group] {
        [first, .., last] => Block {
            span: first.span.start..last.span.end,
            lines: first.lines.start..last.lines.end,
            main_line: first.main_line,
            role: Role::Row,
        },
        alone => alone[0].clone(),
    };
    let mut joined: Vec<Block> = groups(&parts, &plans).into_iter().map(join).collect();
    mark_sections(lines, &field_words, &mut joined);
    joined
}

/// Marks the names that stand alone above records. Among the lines of those, they passed for entries
/// of one long list.
fn mark_sections(lines: &[Line], field_words: &HashSet<&str>, blocks: &mut [Block]) {
    let starts_with_name = |block: &Block| is_name(&lines[block.main_line], field_words);
    let is_record = |block: &Block| block.is_row() && block.lines.len() > 1;
    for index in 1..blocks.len() {
        let (upper, lower) = (&blocks[index - 1], &blocks[index]);
        let is_lone_name = upper.is_row() && !is_record(upper) && starts_with_name(upper);
        if is_lone_name && is_record(lower) && !starts_with_name(lower) {
            blocks[index - 1].role = Role::Label;
        }
    }
}

/// Whether the line is like `North depot`: a few words that start with a capital, and no field.
fn is_name(line: &Line, field_words: &HashSet<&str>) -> bool {
    line.form.pattern == "a"
        && line.content.starts_with(char::is_uppercase)
        && !line.form.is_sentence()
        && field_name(line, field_words).is_none()
}

fn field_name<'a>(line: &'a Line, field_words: &HashSet<&str>) -> Option<&'a str> {
    line.field_name().or(leading_word(line).filter(|word| field_words.contains(word)))
}

fn opening<'a>(line: &'a Line, role: Role, field_words: &HashSet<&str>) -> Option<Opening<'a>> {
    if matches!(role, Role::Heading(_) | Role::PageMark) {
        return None;
    }
    if let Some(name) = field_name(line, field_words) {
        return Some(Opening::Field(name));
    }

    let mut words = line.content.split([' ', '\t', '|', ',', ';']).filter(|word| !word.is_empty());
    let first_word = words.next()?;
    match (role, line.form.cells) {
        (Role::Prose, _) => None,
        (_, 1) => Some(Opening::Pattern(&line.form.pattern)),
        (Role::Label, _) if line.form.numbers() == 0 => {
            Some(Opening::Header(line.letters().take(MAX_HEADER_LETTERS).collect()))
        }
        _ if line.form.pattern.starts_with('9') => {
            let marks = first_word.replace(|ch: char| !"/-:".contains(ch), "");
            let is_indented = line.indent > MAX_ALIGNING_SPACES || line.form.lacks_first_cell;
            Some(Opening::Number { marks, is_indented })
        }
        (_, cells) => Some(Opening::Cells(cells)),
    }
}

fn learn_plans<'a>(parts: &[Part<'a>]) -> Plans<'a> {
    let mut plans = Plans::new();
    let mut previous_record_end = 0;
    let mut start = 0;
    while start < parts.len() {
        let members = members_at_start_of(&parts[start..]);
        // A record starts at the first of the lines that repeat.
        let above = &parts[previous_record_end.max(start.saturating_sub(members.len()))..start];
        let is_member = |part: &Part| members.iter().any(|it| part.opening.as_ref() == Some(it));
        if let Some(opening) = &parts[start].opening
            && !members.is_empty()
            && !above.iter().any(is_member)
        {
            let plan = plans.entry(opening.clone()).or_default();
            for member in members {
                if plan.len() < MAX_RECORD_BLOCKS {
                    plan.insert(member);
                }
            }
        }

        let len = record_len(&parts[start..], &plans);
        start += len;
        if len > 1 {
            previous_record_end = start;
        }
    }
    plans
}

/// The openings that the first two records of `parts` share. There are none if no series of
/// records starts there.
fn members_at_start_of<'a>(parts: &[Part<'a>]) -> Vec<Opening<'a>> {
    let Some(len) = period(parts) else { return Vec::new() };
    let (record, rest) = parts.split_at(len);
    let next = match period(rest) {
        Some(next_len) => &rest[..next_len],
        // A name that comes twice shows a series. A form must come three times.
        None if parts[0].has_label() => &rest[..len.min(rest.len())],
        None => return Vec::new(),
    };

    if record[1..].iter().any(Part::interrupts) {
        return Vec::new();
    }
    let is_shared = |part: &&Part| next.iter().any(|other| part.is_like(other.opening.as_ref()));
    record[1..].iter().filter(is_shared).filter_map(|part| part.opening.clone()).collect()
}

/// How many parts stand before the next that opens as the first does, if they could be one record.
fn period(parts: &[Part]) -> Option<usize> {
    let first = parts.first()?.opening.as_ref()?;
    for (len, part) in parts.iter().enumerate().take(MAX_RECORD_BLOCKS + 1).skip(1) {
        if part.opening.as_ref() == Some(first) {
            return (len > 1).then_some(len);
        }
        if part.repeats_one_of(&parts[..len]) {
            return None;
        }
    }
    None
}

/// Drops a plan if its first line too often starts no record. A few short tables in a row look like
/// records, but the long ones show that they are none. Nor is a row with empty cells the start of a
/// record, if most rows like the next one stand alone.
fn drop_chance_plans<'a>(parts: &[Part<'a>], plans: &mut Plans<'a>) {
    let mut scores: HashMap<&Opening, isize> = HashMap::new();
    let mut lone_rows: HashMap<&Opening, isize> = HashMap::new();
    for group in groups(parts, plans) {
        let first = &parts[group.start];
        let Some(opening) = &first.opening else { continue };
        if group.len() == 1 && matches!(opening, Opening::Cells(_)) {
            *lone_rows.entry(opening).or_default() += 1;
        }
        // One failure cancels two records, so the score is negative if over a third fail.
        let is_record = group.len() > 1 || first.is_wrapped;
        *scores.entry(opening).or_default() += if is_record { 1 } else { -2 };
    }
    plans.retain(|opening, members| {
        let lone_members = members.iter().filter_map(|member| lone_rows.get(member));
        let least = if matches!(opening, Opening::Cells(_)) { lone_members.sum() } else { 0 };
        scores.get(opening).is_some_and(|score| *score >= least)
    });
}

/// The parts of each record, and each other part alone.
fn groups(parts: &[Part], plans: &Plans) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut start = 0;
    while start < parts.len() {
        let end = start + record_len(&parts[start..], plans);
        groups.push(start..end);
        start = end;
    }
    groups
}

/// How many parts the record at the start of `parts` has. It is 1 if none starts there.
fn record_len(parts: &[Part], plans: &Plans) -> usize {
    let first = &parts[0];
    let Some(members) = first.opening.as_ref().and_then(|opening| plans.get(opening)) else {
        return 1;
    };

    let mut len = 1;
    let mut has_member = false;
    let mut is_after_page_end = false;
    for (position, part) in parts.iter().enumerate().take(MAX_RECORD_BLOCKS).skip(1) {
        let is_next = position == len;
        if part.opening == first.opening || position - len > MAX_SKIPPED_BLOCKS {
            break;
        }
        if part.repeats_one_of(&parts[..position]) {
            // What looked like a record is a header or a section's name, with its first row.
            if is_next && first.role != Role::Row && part.role == Role::Row && !part.has_label() {
                return 1;
            }
            break;
        }

        is_after_page_end |= part.is_at_page_break;
        // A heading starts a section, unless it may be the header of the next page.
        if matches!(part.role, Role::Heading(_)) && !is_after_page_end {
            break;
        }

        let is_member = members.iter().any(|member| part.is_like(Some(member)));
        if is_member && (is_next || part.has_label() || !is_after_page_end) {
            has_member = true;
            len = position + 1;
        } else if is_next && part.is_attached && part.may_be_inside_record() {
            len = position + 1;
        }
    }
    if has_member && parts[..len].iter().any(Part::has_data) { len } else { 1 }
}

impl Part<'_> {
    /// Whether it says what it holds, as a field or a header does.
    fn has_label(&self) -> bool {
        matches!(self.opening, Some(Opening::Field(_) | Opening::Header(_)))
    }

    /// Whether it is the counterpart of another record's line that has this opening. Empty cells
    /// change a row's count of cells, so a row directly below another matches any count.
    fn is_like(&self, opening: Option<&Opening>) -> bool {
        match (self.opening.as_ref(), opening) {
            (Some(Opening::Cells(_)), Some(Opening::Cells(_))) => self.is_attached,
            (ours, theirs) => ours == theirs,
        }
    }

    fn interrupts(&self) -> bool {
        self.is_at_page_break || matches!(self.role, Role::Heading(_))
    }

    /// The turns of a dialogue, `Ada: ..` and `Bob: ..`, repeat too, but they are no record.
    fn has_data(&self) -> bool {
        let is_sentence = self.line.form.is_wordy() || self.line.content.ends_with(['.', '?', '!']);
        let is_field = matches!(self.opening, Some(Opening::Field(_)));
        self.line.form.values > 0 || (!is_sentence && (is_field || self.role == Role::Row))
    }

    /// A label or a name that is in no plan may be the name of the next section.
    fn may_be_inside_record(&self) -> bool {
        match self.role {
            Role::Label => self.line.field_name().is_some() || self.line.form.cells > 2,
            Role::Row => !self.may_be_section,
            role => role == Role::Prose,
        }
    }

    /// Whether it is a second row or field of a kind that `record` has already.
    fn repeats_one_of(&self, record: &[Self]) -> bool {
        record.iter().any(|earlier| {
            if self.has_label() || earlier.has_label() {
                return self.opening == earlier.opening;
            }
            let are_rows = earlier.role == Role::Row && self.role == Role::Row;
            are_rows && earlier.line.form.resembles(&self.line.form)
        })
    }
}
