//! Finds the lines that belong to a page and not to its text: headers, footers and page numbers.
//!
//! A quote may skip these lines, so each needs evidence. It numbers its page, another page has it
//! too, or a sentence runs past it to the next page while a wide space parts it from that sentence.
//! Being the first or the last line of a page is not enough.

use std::ops::Range;

use deepseek_typed_runtime::lean::Map;

use super::lines::{Line, continues_sentence};
use crate::page_marks::{has_page_label, is_footer_by_itself, is_roman_page_number, page_number};
use crate::strings::split;
use crate::unicode::is_currency;

/// The most lines of one header or footer.
const MAX_MARGIN_LINES: usize = 12;
/// A margin is compared with those of so many pages on each side. Odd and even pages may differ.
const NEARBY_PAGES: usize = 2;
/// So many blank lines set a line further apart than a paragraph is.
const WIDE_SPACE: usize = 2;
/// The most lines of a header or footer that only its place shows.
const MAX_UNREPEATED_LINES: usize = 4;
/// A line that is indented by so many columns more than the text is centred, or flush right.
const DEEP_INDENT: usize = 16;
/// A table's header has at least so many names.
const MIN_COLUMN_NAMES: usize = 3;

/// Says for each of `lines` whether it is in a margin.
pub(super) fn in_margins(lines: &[Line]) -> Vec<bool> {
    let mut pages = Pages::new(lines);
    for page in 0..pages.starts.len() - 1 {
        pages.mark_margin(page, Edge::Top);
        pages.mark_margin(page, Edge::Bottom);
    }
    for page in 1..pages.starts.len() - 1 {
        pages.mark_around_break(page);
    }
    pages.mark_interruptions();
    pages.in_margin
}

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Top,
    Bottom,
}

struct Pages<'a> {
    lines: &'a [Line<'a>],
    /// The first line of each page, and then the number of lines.
    starts: Vec<usize>,
    /// How often each line stands with a blank line above and below.
    lone_lines: Map<RunningLine<'a>, usize>,
    /// How often each line stands that could be a table's header.
    table_headers: Map<RunningLine<'a>, usize>,
    in_margin: Vec<bool>,
}

impl<'a> Pages<'a> {
    fn new(lines: &'a [Line<'a>]) -> Self {
        let mut lone_lines = Map::default();
        let mut table_headers = Map::default();
        for (index, line) in lines.iter().enumerate() {
            if stands_alone(lines, index) {
                count(&mut lone_lines, line);
            }
            if could_name_columns(line.words) {
                count(&mut table_headers, line);
            }
        }
        let in_margin = vec![false; lines.len()];
        let mut pages = Self { lines, starts: vec![0], lone_lines, table_headers, in_margin };

        pages.starts.extend((1..lines.len()).filter(|index| lines[*index].follows_form_feed));
        // Pages that were joined with blank lines end where their numbers stand.
        if pages.starts.len() == 1 {
            for index in 0..lines.len() {
                if pages.shows_page_end(index) {
                    pages.in_margin[index] = true;
                    pages.starts.push(index + 1);
                }
            }
        }
        pages.starts.push(lines.len());
        pages
    }

    fn shows_page_end(&self, index: usize) -> bool {
        let line = &self.lines[index];
        let is_alone = stands_alone(self.lines, index);
        if is_footer_by_itself(line.words) || (is_alone && has_page_label(line.words)) {
            return true;
        }
        let running = RunningLine::of(line.words);
        if !is_alone || !running.is_only_number() {
            return false;
        }
        let is_counted = self.has_next_or_previous(&running);
        let is_out_of_place = line.blank_lines_above >= WIDE_SPACE || self.parts_sentence(index);
        line.blank_lines_above > WIDE_SPACE || (is_counted && is_out_of_place)
    }

    /// The line that is `depth` lines from the `edge` of `page`.
    fn line_at(&self, page: usize, edge: Edge, depth: usize) -> Option<usize> {
        let mut indices = *self.starts.get(page)?..*self.starts.get(page + 1)?;
        match edge {
            Edge::Top => indices.nth(depth),
            Edge::Bottom => indices.nth_back(depth),
        }
    }

    /// Up to `limit` lines of `page`, from its `edge` inwards.
    fn lines_from(&self, page: usize, edge: Edge, limit: usize) -> Vec<usize> {
        (0..limit).map_while(|depth| self.line_at(page, edge, depth)).collect()
    }

    fn mark_margin(&mut self, page: usize, edge: Edge) {
        let mut margin = self.lines_from(page, edge, MAX_MARGIN_LINES);
        let body_depth = (0..margin.len()).find(|depth| {
            let index = margin[*depth];
            let is_margin = self.in_margin[index]
                || self.numbers_page(index, page, edge)
                || self.is_repeated(index, page, edge, *depth)
                || (edge == Edge::Top && self.is_repeated_table_header(index));
            !is_margin
        });
        // Where the pages are copies of each other, only a blank line shows where the body starts.
        let blank_depth =
            || (1..margin.len()).find(|depth| self.is_set_off(margin[depth - 1], edge));
        let len = body_depth.or_else(blank_depth).unwrap_or(0);

        margin.truncate(len);
        for index in margin {
            self.in_margin[index] = true;
        }
    }

    /// Whether a blank line parts a line at the `edge` of a page from the rest of that page.
    fn is_set_off(&self, index: usize, edge: Edge) -> bool {
        self.blank_lines_inwards(index, edge) > 0
    }

    fn blank_lines_inwards(&self, index: usize, edge: Edge) -> usize {
        let lower = match edge {
            Edge::Top => index + 1,
            Edge::Bottom => index,
        };
        self.lines.get(lower).map_or(0, |line| line.blank_lines_above)
    }

    /// The `30` of `within⏎30⏎days` is no page number, even as the last line of its page.
    fn numbers_page(&self, index: usize, page: usize, edge: Edge) -> bool {
        let words = self.lines[index].words;
        let running = RunningLine::of(words);
        if !running.is_only_number() {
            let is_in_preface = is_roman_page_number(words) && self.is_set_off(index, edge);
            return is_in_preface || has_page_label(words);
        }
        let is_this_page = running.number == Some(page + 1) && self.is_set_off(index, edge);
        is_this_page || self.blank_lines_inwards(index, edge) >= WIDE_SPACE
    }

    /// Whether a nearby page has the same line in the same place, but for its page number.
    fn is_repeated(&self, index: usize, page: usize, edge: Edge, depth: usize) -> bool {
        let words = self.lines[index].words;
        if continues_sentence(words) {
            return false;
        }
        let own = RunningLine::of(words);
        let mut nearby = page.saturating_sub(NEARBY_PAGES)..=page + NEARBY_PAGES;
        nearby.any(|other_page| {
            let Some(other) = self.line_at(other_page, edge, depth).filter(|other| *other != index)
            else {
                return false;
            };
            let other = RunningLine::of(self.lines[other].words);
            let counts_pages = own.number.map(|number| number + other_page)
                == other.number.map(|number| number + page);
            own.words == other.words && (counts_pages || own.number == other.number)
        })
    }

    /// A table starts in the middle of one page, and its header again at the top of the next.
    fn is_repeated_table_header(&self, index: usize) -> bool {
        let count = self.table_headers.get(&RunningLine::of(self.lines[index].words));
        count.is_some_and(|count| *count > 1)
    }

    /// Marks the footer and the header around the form feed before `page`, if a sentence runs past
    /// them. A chunk may have no other page to compare them with.
    fn mark_around_break(&mut self, page: usize) {
        if !self.lines.get(self.starts[page]).is_some_and(|line| line.follows_form_feed) {
            return;
        }
        let (Some(above), Some(below)) =
            (self.outermost_text(page - 1, Edge::Bottom), self.outermost_text(page, Edge::Top))
        else {
            return;
        };
        let start = self.lines[above].words;
        if is_like_prose(start)
            && is_unfinished(start)
            && continues_sentence(self.lines[below].words)
        {
            self.in_margin[above + 1..below].fill(true);
        }
    }

    /// The line of `page` that is nearest to its `edge`, apart from the known margin and a few
    /// lines that look like one and have a wide space before the rest.
    fn outermost_text(&self, page: usize, edge: Edge) -> Option<usize> {
        let mut from_edge = self.lines_from(page, edge, MAX_MARGIN_LINES + 1);
        from_edge.retain(|index| !self.in_margin[*index]);

        let is_apart = |index: &usize| self.blank_lines_inwards(*index, edge) > WIDE_SPACE;
        if let Some(last) = from_edge.iter().take(MAX_UNREPEATED_LINES).position(is_apart)
            && let Some(&inner) = from_edge.get(last + 1)
            && from_edge[..=last].iter().all(|index| self.looks_like_margin(*index, inner))
        {
            return Some(inner);
        }
        from_edge.first().copied()
    }

    /// Whether the line `index` is unlike the line `text`, as `Acme Ltd, Leeds` is. It is not the
    /// start of a paragraph, nor an amount.
    fn looks_like_margin(&self, index: usize, text: usize) -> bool {
        let Line { words, indent, .. } = self.lines[index];
        let is_indented = indent.len() >= self.lines[text].indent.len() + DEEP_INDENT;
        words.contains(char::is_alphabetic)
            && !words.contains(is_currency)
            && !continues_sentence(words)
            && (is_indented || !is_like_prose(words))
    }

    /// Marks each lone line in the middle of a sentence that recurs, or that stands wide apart
    /// after a margin. The first is a footer in a text with no sign of its pages. The second is a
    /// header in a chunk that has only one page break.
    fn mark_interruptions(&mut self) {
        let lines = self.lines;
        for index in (0..lines.len()).filter(|index| stands_alone(lines, *index)) {
            let running = RunningLine::of(self.lines[index].words);
            // An amount such as `$500` may recur too, and no quote may skip it.
            let has_a_word = self.lines[index].words.contains(char::is_alphabetic);
            if !has_a_word || !self.parts_sentence(index) {
                continue;
            }
            let is_header = self.in_margin[index - 1]
                && self.blank_lines_inwards(index, Edge::Top) >= WIDE_SPACE;
            let recurs = self.lone_lines.get(&running).is_some_and(|count| *count > 1);
            if is_header || recurs || self.has_next_or_previous(&running) {
                self.in_margin[index] = true;
            }
        }
    }

    /// Whether a lone line is the same as `running`, with a number that is one more or one less.
    fn has_next_or_previous(&self, running: &RunningLine<'a>) -> bool {
        let Some(number) = running.number else {
            return false;
        };
        [number.wrapping_sub(1), number + 1].into_iter().any(|number| {
            self.lone_lines.get(&RunningLine { number: Some(number), ..running.clone() }).is_some()
        })
    }

    /// Whether a sentence starts above the line `index` and goes on below it, but not in it.
    fn parts_sentence(&self, index: usize) -> bool {
        let body_words = |index: usize| (!self.in_margin[index]).then_some(self.lines[index].words);
        let above: Range<usize> = index.saturating_sub(MAX_MARGIN_LINES)..index;
        let below = (index + 1..self.lines.len()).take(MAX_MARGIN_LINES).find_map(body_words);

        !continues_sentence(self.lines[index].words)
            && above.rev().find_map(body_words).is_some_and(is_unfinished)
            && below.is_some_and(continues_sentence)
    }
}

fn count<'a>(counts: &mut Map<RunningLine<'a>, usize>, line: &Line<'a>) {
    *counts.get_or_insert_with(RunningLine::of(line.words), || 0) += 1;
}

fn stands_alone(lines: &[Line], index: usize) -> bool {
    let is_apart = |line: &Line| line.blank_lines_above > 0 || line.follows_form_feed;
    (index == 0 || is_apart(&lines[index])) && lines.get(index + 1).is_none_or(is_apart)
}

/// A line as it would be on every page: its words, and apart from them a number at either end.
#[derive(Clone, PartialEq, Eq, Hash)]
struct RunningLine<'a> {
    words: Vec<&'a str>,
    number: Option<usize>,
}

impl<'a> RunningLine<'a> {
    fn of(line: &'a str) -> Self {
        let has_content = |word: &&str| word.contains(char::is_alphanumeric);
        let mut words: Vec<&str> = line.split_whitespace().filter(has_content).collect();
        for position in [words.len().saturating_sub(1), 0] {
            if let Some(number) = words.get(position).and_then(|word| page_number(word)) {
                words.remove(position);
                return Self { words, number: Some(number) };
            }
        }
        Self { words, number: None }
    }

    fn is_only_number(&self) -> bool {
        self.words.is_empty() && self.number.is_some()
    }
}

/// Whether `line` is like `Item    Qty    Price`.
fn could_name_columns(line: &str) -> bool {
    let names = split(line, "  ").filter(|name| !name.is_empty());
    !line.contains(char::is_numeric)
        && !continues_sentence(line)
        && names.count() >= MIN_COLUMN_NAMES
}

/// Whether at least half of the words of `line` are in small letters.
fn is_like_prose(line: &str) -> bool {
    let mut words = 0;
    let mut small_words = 0;
    for word in line.split_whitespace() {
        words += 1;
        small_words += usize::from(continues_sentence(word));
    }
    2 * small_words >= words
}

fn is_unfinished(line: &str) -> bool {
    !line.ends_with(['.', '!', '?', ':', ';'])
}
