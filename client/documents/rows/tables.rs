//! Finds for each row the lines above it that give it its meaning: the caption, the unit, the
//! header and the section's name.
//!
//! These stand in the gaps between runs of rows. A gap starts a table, starts a section, or is only
//! the end of a page.

use std::collections::HashMap;
use std::ops::Range;

use deepseek_typed_quotes::names_a_page;

use super::blocks::Block;
use super::form::Form;
use super::lines::Line;
use super::role::Role;

/// The most lines of a header, with those that stand directly on it.
const MAX_HEADER_LINES: usize = 10;

/// The most lines of a caption that a blank line parts from its header.
const MAX_CAPTION_LINES: usize = 3;

/// The most names of sections, and the most lines that are carried over from an earlier page.
const MAX_SECTION_LINES: usize = 3;

/// A table does not go on after more lines of prose than this.
const MAX_INTERRUPTING_PROSE: usize = 5;

/// A line that the text has this often may be a running header or footer.
const RUNNING_LINE_COUNT: usize = 3;

/// Rows that follow each other with nothing between them.
pub(super) struct Run {
    /// The indices of their blocks.
    pub rows: Range<usize>,
    /// The first row of their table, or of the first table with the same header.
    pub table: usize,
    /// The indices of the blocks that give them their meaning, in order.
    pub context: Vec<usize>,
}

/// The table that the last run was in. All but `number` are indices of blocks.
#[derive(Default)]
struct Table {
    number: usize,
    /// The caption and the header.
    head: Vec<usize>,
    /// The line of the head that names the most columns.
    header: Option<usize>,
    sections: Vec<usize>,
    /// What stood at the top of the current page.
    page_top: Vec<usize>,
    /// Whether its first row had a section.
    starts_with_section: bool,
    last_run: Range<usize>,
    row_count: usize,
}

pub(super) fn find_runs(lines: &[Line], blocks: &[Block]) -> Vec<Run> {
    let mut counts = HashMap::new();
    for block in blocks.iter().filter(|block| block.role == Role::Label) {
        *counts.entry(lines[block.main_line].content).or_default() += 1;
    }
    let mut reader = Reader { lines, blocks, counts, numbers: HashMap::new() };

    let mut runs = Vec::new();
    let mut table = Table::default();
    let mut start = 0;
    for group in blocks.chunk_by(|upper, lower| upper.is_row() == lower.is_row()) {
        let rows = start..start + group.len();
        start = rows.end;
        if !group[0].is_row() {
            continue;
        }

        table = reader.table_of(&rows, table);
        table.last_run = rows.clone();
        table.row_count += rows.len();
        let mut context = [&table.head[..], &table.sections, &table.page_top].concat();
        context.sort_unstable();
        context.dedup();
        runs.push(Run { rows, table: table.number, context });
    }
    runs
}

struct Reader<'a> {
    lines: &'a [Line<'a>],
    blocks: &'a [Block],
    /// How often the text has each label.
    counts: HashMap<&'a str, usize>,
    /// The number of the table that has a header with these letters.
    numbers: HashMap<String, usize>,
}

impl<'a> Reader<'a> {
    /// The table of `rows`, which is the one `above` them or a new one.
    fn table_of(&mut self, rows: &Range<usize>, above: Table) -> Table {
        let gap = above.last_run.end..rows.start;
        let header = self.header_in(&gap, rows);
        let is_same_header = header
            .zip(above.header)
            .is_some_and(|(header, earlier)| self.line(header).says_same(self.line(earlier)));

        if is_same_header {
            let table = self.new_table(&gap, header, rows, &above);
            return self.with_lines_from_earlier_page(table, &gap, above);
        }
        if self.goes_on(&above, &gap, header, rows) {
            return self.with_sections(above, &gap);
        }
        self.new_table(&gap, header, rows, &above)
    }

    /// The line of `gap` that names the columns of `rows`: the last with the most cells.
    fn header_in(&self, gap: &Range<usize>, rows: &Range<usize>) -> Option<usize> {
        let row = self.widest(rows);
        let labels = gap.clone().rev().take(MAX_HEADER_LINES).filter(|&at| self.is_label(at));
        let on_this_page = labels.take_while(|&at| !self.has_page_break(&(at + 1..gap.end)));
        let mut names: Vec<usize> = on_this_page.collect();
        names.reverse();

        if row.cells == 1 {
            // Only single spaces part the cells, so each word may be a column's name.
            let names_each = |line: &Line| {
                let is_field = line.field_name().is_some();
                !is_field && line.form.numbers() == 0 && line.form.words >= row.pattern.len()
            };
            return names.into_iter().rfind(|&at| row.numbers() > 0 && names_each(self.line(at)));
        }
        let widest = names.into_iter().max_by_key(|&at| self.form(at).cells.min(row.cells))?;
        let cells = self.form(widest).cells;
        (cells > 1 && 2 * cells >= row.cells.min(8)).then_some(widest)
    }

    /// Whether `rows` belong to the table `above`, whose header `gap` does not repeat.
    fn goes_on(
        &self,
        above: &Table,
        gap: &Range<usize>,
        header: Option<usize>,
        rows: &Range<usize>,
    ) -> bool {
        let prose = self.prose_in(gap);
        if above.row_count == 0 || prose > MAX_INTERRUPTING_PROSE || self.has_heading(gap) {
            return false;
        }

        let (upper, lower) = (self.widest(&above.last_run), self.widest(rows));
        let are_alike = upper.resembles(lower);
        let Some(header) = header else {
            let has_blank = self.lines_of(gap).iter().any(Line::is_blank);
            return are_alike || (above.row_count > 1 && (!has_blank || upper.is_as_wide(lower)));
        };

        // `Unit 118   Continued` and a page's own header have cells too.
        let form = self.form(header);
        let columns = above.header.map_or(upper.cells, |earlier| self.form(earlier).cells);
        let is_narrow = form.cells < columns.min(lower.cells) && form.years == 0;
        let is_numbered = form.numbers() > 0 && form.values == 0 && form.cells <= 3;
        are_alike && (is_narrow || is_numbered)
    }

    fn new_table(
        &mut self,
        gap: &Range<usize>,
        header: Option<usize>,
        rows: &Range<usize>,
        above: &Table,
    ) -> Table {
        let head_end = match header {
            Some(header) => self.end_of_header(header, gap.end),
            None => gap.end,
        };
        let mut head = self.head_in(gap.start..head_end);
        let mut sections = self.last_labels(&(head_end..gap.end));
        if header.is_none() && head.last().is_some_and(|&last| self.is_label(last)) {
            sections.extend(head.pop());
        }

        // A table of one row, such as a policy's number and term, is the caption of the next.
        let is_near = gap.len() <= MAX_HEADER_LINES && !self.has_page_break(gap);
        let is_other = match header.zip(above.header) {
            Some((header, earlier)) => !self.line(header).says_same(self.line(earlier)),
            None => !self.widest(&above.last_run).resembles(self.widest(rows)),
        };
        if above.row_count == 1 && is_other && is_near && !self.has_heading(gap) {
            // With no header of their own, the rows may as well go on under all of that table's.
            let mut caption =
                if header.is_some() { Vec::from_iter(above.header) } else { above.head.clone() };
            caption.drain(..caption.len().saturating_sub(MAX_HEADER_LINES));
            head.splice(0..0, caption.into_iter().chain(above.last_run.clone()));
        }

        let number = match header {
            Some(header) => {
                let letters = self.line(header).letters().collect();
                *self.numbers.entry(letters).or_insert(rows.start)
            }
            None => rows.start,
        };
        let starts_with_section = !sections.is_empty();
        Table { number, head, header, sections, starts_with_section, ..Table::default() }
    }

    /// Where the header ends, with the lines of names or units below its widest.
    fn end_of_header(&self, header: usize, gap_end: usize) -> usize {
        let has_names = |at: &usize| {
            let form = self.form(*at);
            let is_indented =
                form.lacks_first_cell || self.line(*at).indent > self.line(header).indent + 8;
            let is_unit = self.line(*at).content.starts_with('(');
            let fills_header = form.cells == self.form(header).cells;
            let is_pair_of_names = is_indented || fills_header || form.years > 0;
            let is_wide = form.cells > 2 || (form.cells == 2 && is_pair_of_names);
            self.is_label(*at) && (is_wide || is_unit)
        };
        (header + 1..gap_end).rfind(has_names).unwrap_or(header) + 1
    }

    /// The header that ends `gap`, with its caption.
    fn head_in(&self, gap: Range<usize>) -> Vec<usize> {
        let mut head = Vec::new();
        let mut caption_lines = 0;
        for at in gap.clone().rev().take(MAX_HEADER_LINES + MAX_CAPTION_LINES) {
            let block = &self.blocks[at];
            let is_apart = at + 1 < gap.end && self.lines_between(at).iter().any(Line::is_blank);
            if caption_lines > 0 || is_apart {
                caption_lines += 1;
            }
            if caption_lines > MAX_CAPTION_LINES
                || self.has_page_break(&(at..(at + 1).min(gap.end - 1)))
            {
                break;
            }

            match block.role {
                Role::Label => head.push(at),
                // Of a paragraph, only the line that leads to the table says something about it.
                Role::Prose if self.line(at).content.ends_with([':', ')']) => {
                    head.push(at);
                    break;
                }
                Role::Prose if at == gap.start || self.blocks[at - 1].role != Role::Prose => {}
                _ => break,
            }
        }
        head.reverse();
        head
    }

    /// A page that repeats the header may not repeat the caption or the section's name.
    fn with_lines_from_earlier_page(
        &self,
        mut table: Table,
        gap: &Range<usize>,
        above: Table,
    ) -> Table {
        let has_own_caption = table.head.iter().any(|&at| {
            let is_known = above.head.iter().any(|&earlier| self.open_alike(at, earlier));
            !is_known && !self.is_running(at) && self.prose_in(gap) > 1
        });
        if !table.sections.is_empty() || has_own_caption {
            return table;
        }
        let is_new_page = self.has_page_break(gap) || gap.clone().all(|at| self.is_running(at));
        if above.starts_with_section || is_new_page {
            table.sections = above.sections;
            table.starts_with_section = above.starts_with_section;
        }
        if is_new_page || table.head.len() == 1 {
            let is_repeated =
                |earlier: &usize| table.head.iter().any(|at| self.open_alike(*at, *earlier));
            let mut carried = above.head;
            carried.retain(|earlier| !is_repeated(earlier));
            carried.drain(..carried.len().saturating_sub(MAX_SECTION_LINES));
            table.head.splice(0..0, carried);
        }
        table
    }

    /// `table` with the sections that `gap` starts. Each name takes the place of an earlier one.
    fn with_sections(&self, mut table: Table, gap: &Range<usize>) -> Table {
        let mut names = self.last_labels(gap);
        if self.has_page_break(gap) {
            // These may be the page's own header, so the section of the page before stays.
            names.retain(|&at| !self.has_page_break(&(at..gap.end)));
            let is_renamed =
                |earlier: &usize| names.iter().any(|at| self.open_alike(*at, *earlier));
            table.sections.append(&mut table.page_top);
            table.sections.retain(|earlier| !is_renamed(earlier));
            table.sections.drain(..table.sections.len().saturating_sub(MAX_SECTION_LINES));
            table.page_top = names;
            return table;
        }

        let is_footer =
            |at: usize| self.is_running(at) && self.lines_between(at).iter().any(Line::is_blank);
        let (footers, names): (Vec<usize>, Vec<usize>) =
            names.into_iter().partition(|&at| is_footer(at));
        if !names.is_empty() || !footers.is_empty() {
            table.page_top = footers;
        }
        table.sections.truncate(table.sections.len().saturating_sub(names.len()));
        table.sections.extend(names);
        table
    }

    fn last_labels(&self, gap: &Range<usize>) -> Vec<usize> {
        let labels = gap.clone().rev().filter(|&at| self.is_label(at));
        let mut last: Vec<usize> = labels.take(MAX_SECTION_LINES).collect();
        last.reverse();
        last
    }

    /// Whether two lines start with the same word, as `Unit 118` and `Unit 231` do.
    fn open_alike(&self, one: usize, other: usize) -> bool {
        let first_word = |at: usize| {
            let letters = self.line(at).content.trim_start_matches(|ch: char| !ch.is_alphabetic());
            letters.split(|ch: char| !ch.is_alphabetic()).next()
        };
        let are_rows = self.blocks[one].is_row() && self.blocks[other].is_row();
        are_rows || first_word(one) == first_word(other)
    }

    /// Whether a page ends in or after one of these blocks.
    fn has_page_break(&self, blocks: &Range<usize>) -> bool {
        let has_mark = blocks.clone().any(|at| match self.blocks[at].role {
            Role::Heading(_) => names_a_page(self.line(at).content),
            role => role == Role::PageMark,
        });
        has_mark || (!blocks.is_empty() && self.lines_of(blocks).iter().any(|line| line.ends_page))
    }

    /// Whether `gap` has a heading, other than `# Page 2`.
    fn has_heading(&self, gap: &Range<usize>) -> bool {
        gap.clone().any(|at| {
            self.line(at).content.starts_with('#')
                && matches!(self.blocks[at].role, Role::Heading(_))
                && !names_a_page(self.line(at).content)
        })
    }

    fn prose_in(&self, gap: &Range<usize>) -> usize {
        gap.clone().filter(|&at| self.blocks[at].role == Role::Prose).count()
    }

    fn is_running(&self, at: usize) -> bool {
        self.counts.get(self.line(at).content).is_some_and(|count| *count >= RUNNING_LINE_COUNT)
    }

    fn is_label(&self, at: usize) -> bool {
        self.blocks[at].role == Role::Label
    }

    /// The form of the widest among the first of `rows`.
    fn widest(&self, rows: &Range<usize>) -> &'a Form {
        let first = rows.clone().take(MAX_HEADER_LINES).rev();
        self.form(first.max_by_key(|&at| self.form(at).cells).unwrap_or(rows.start))
    }

    fn line(&self, at: usize) -> &'a Line<'a> {
        &self.lines[self.blocks[at].main_line]
    }

    fn form(&self, at: usize) -> &'a Form {
        &self.line(at).form
    }

    /// The lines from the first of `blocks` up to the block after them, which a row always is.
    fn lines_of(&self, blocks: &Range<usize>) -> &'a [Line<'a>] {
        &self.lines[self.blocks[blocks.start].lines.start..self.blocks[blocks.end].lines.start]
    }

    /// The blank lines and rules below a block that is not the last.
    fn lines_between(&self, at: usize) -> &'a [Line<'a>] {
        &self.lines[self.blocks[at].lines.end..self.blocks[at + 1].lines.start]
    }
}
