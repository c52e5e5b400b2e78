//! Settles the lines of one cell in each paragraph: they are a list, a log, a title or wrapped prose.

use std::ops::Range;

use super::lines::Line;
use super::role::{LINES_THAT_SHOW_A_TABLE, MAX_STACKED_NAMES, Role};

/// Lines are wrapped prose if at least one in so many of their ends is inside a sentence.
const WRAPPED_ONE_IN: usize = 4;

pub(super) fn mark_lists_and_prose(lines: &[Line], roles: &mut [Role]) {
    for paragraph in paragraphs(lines) {
        let (lines, roles) = (&lines[paragraph.clone()], &mut roles[paragraph]);
        mark_list_or_prose(lines, roles);
        mark_hanging_entries(lines, roles);
    }
}

fn paragraphs(lines: &[Line]) -> Vec<Range<usize>> {
    let mut paragraphs = Vec::new();
    let mut start = 0;
    for paragraph in lines.split(Line::is_blank) {
        if !paragraph.is_empty() {
            paragraphs.push(start..start + paragraph.len());
        }
        start += paragraph.len() + 1;
    }
    paragraphs
}

fn mark_list_or_prose(lines: &[Line], roles: &mut [Role]) {
    let is_open = |role: Role| matches!(role, Role::Label | Role::Prose | Role::Row);
    let plain: Vec<usize> = (0..lines.len())
        .filter(|&index| lines[index].form.cells == 1 && is_open(roles[index]))
        .collect();
    let has_cells = lines.iter().any(|line| line.form.cells > 1 && !line.form.is_wordy());
    let is_caption = is_title(lines) || is_caption_with_unit(lines);
    if plain.len() < 2 || is_caption || (has_cells && 3 * plain.len() < 2 * lines.len()) {
        return;
    }

    let mut numbers: Vec<usize> = plain.iter().map(|&index| lines[index].form.numbers()).collect();
    numbers.sort_unstable();
    let usual_numbers = numbers[numbers.len() / 2];
    let fields = plain.iter().filter(|&&index| lines[index].field_name().is_some()).count();
    let has_fields = 3 * fields >= 2 * plain.len();
    let is_list = start_alike(lines) && (seldom_wrap(lines) || have_one_pattern(lines, &plain));
    if !is_list && lines.iter().all(is_terse) {
        return;
    }
    // Among lines with cells, those without are captions or the rest of a row.
    if is_list && has_cells && usual_numbers == 0 {
        return;
    }

    for index in plain {
        let line = &lines[index];
        let is_label = 2 * line.form.numbers() < usual_numbers
            || line.content.ends_with(':')
            || (has_fields && line.field_name().is_none());
        if !is_list {
            // Among fields, a line such as `[Ada]` names its record.
            let may_be_title = index == 0 || (has_fields && line.content.starts_with('['));
            let is_title = may_be_title && !line.form.is_wordy();
            roles[index] = if is_title { Role::Label } else { Role::Prose };
        } else if usual_numbers == 0 && !has_fields && has_sentence_end(line) {
            roles[index] = Role::Prose;
        } else if !is_label && (usual_numbers > 0 || is_long_list(lines)) {
            roles[index] = Role::Row;
        }
    }
}

/// Marks the entries of a list or a log that go on in indented lines, such as a stack trace. Taken
/// together, their lines would pass for prose.
fn mark_hanging_entries(lines: &[Line], roles: &mut [Role]) {
    let Some(margin) = lines.iter().min_by_key(|line| line.indent) else { return };
    let (rests, mut starts): (Vec<usize>, Vec<usize>) =
        (0..lines.len()).partition(|&index| lines[index].is_indented_from(margin));
    if rests.is_empty() || roles.contains(&Role::Row) {
        return;
    }

    // The first line of a wrapped clause has a number too, but it is full of words.
    let is_entry = |line: &Line| match line.form.pattern.as_bytes() {
        [b'9', b'9', ..] => true,
        [b'9', ..] => !line.form.is_sentence(),
        _ => line.form.numbers() > 1 && line.content.starts_with('['),
    };
    let all_starts = starts.len();
    starts.retain(|&index| is_entry(&lines[index]));
    if starts.len() >= LINES_THAT_SHOW_A_TABLE && 3 * starts.len() >= 2 * all_starts {
        for index in starts {
            roles[index] = Role::Row;
        }
    }
}

/// Whether the line shows no sign of running text: it has few words, and ends no sentence or clause.
fn is_terse(line: &Line) -> bool {
    !line.form.is_sentence() && !has_sentence_end(line) && !line.content.contains(['，', '。'])
}

/// Whether a paragraph is like `Sales by region` above `in thousands of euros`.
fn is_caption_with_unit(lines: &[Line]) -> bool {
    let [caption, unit] = lines else { return false };
    let is_short = |line: &Line| !line.form.is_sentence() && !line.content.ends_with(['.', '。']);
    let is_addition = unit.content.starts_with(|first: char| first.is_lowercase() || first == '(');
    is_short(caption) && is_short(unit) && is_addition && unit.form.numbers() == 0
}

/// Whether a paragraph is a title in a few lines of capitals, perhaps with a last one that leads to
/// a table. Capitals would pass for wrapped prose, and the 2 of `NOTE 2` for a value in a list.
fn is_title(lines: &[Line]) -> bool {
    let is_in_capitals = |line: &Line| {
        line.content.contains(char::is_uppercase) && !line.content.contains(char::is_lowercase)
    };
    let is_name =
        |line: &Line| is_in_capitals(line) && !line.form.is_sentence() && line.form.cells == 1;
    let Some((last, others)) = lines.split_last() else { return false };
    lines.len() <= MAX_STACKED_NAMES
        && others.iter().all(is_name)
        && last.form.numbers() == 0
        && (is_name(last) || last.content.ends_with(':'))
        && lines.iter().filter(|line| line.form.numbers() > 0).count() <= 1
}

/// Whether a sentence ends in the line. The full stop of a short name, `Acme Ltd.`, ends none.
pub(super) fn has_sentence_end(line: &Line) -> bool {
    let is_name = line.form.words <= 3
        && line.content.split(' ').all(|word| word.starts_with(char::is_uppercase));
    !is_name && (line.content.ends_with(['.', '。']) || line.content.contains(". "))
}

/// A few lines of words alone are as likely a title, unless they have bullets.
fn is_long_list(lines: &[Line]) -> bool {
    let has_bullet = |line: &Line| line.content.starts_with(['-', '*', '•']);
    lines.len() > MAX_STACKED_NAMES || lines[1..].iter().all(has_bullet)
}

/// Whether most of the lines have their numbers in the same places, as those of a log do.
fn have_one_pattern(lines: &[Line], plain: &[usize]) -> bool {
    let repeats = plain.windows(2).filter(|pair| {
        let (upper, lower) = (&lines[pair[0]], &lines[pair[1]]);
        upper.form.numbers() > 0
            && upper.form.pattern == lower.form.pattern
            && !upper.form.is_wordy()
            && !is_wrap(upper.content, lower.content)
    });
    let has_full_stop = |index: usize| lines[index].content.ends_with('.');
    let ends_like_prose = has_full_stop(plain[plain.len() - 1]) && !has_full_stop(plain[0]);
    !ends_like_prose
        && plain.len() >= LINES_THAT_SHOW_A_TABLE
        && 3 * repeats.count() >= 2 * plain.len()
}

/// Rows start alike. Of wrapped lines, some start in lower case and some do not.
fn start_alike(lines: &[Line]) -> bool {
    let starts_lower = |line: &Line| line.content.starts_with(char::is_lowercase);
    let has_title = lines[0].form.numbers() == 0 && !lines[0].form.is_sentence();
    let rest = if has_title && lines.len() > LINES_THAT_SHOW_A_TABLE { &lines[1..] } else { lines };
    rest.iter().all(|line| starts_lower(line) == starts_lower(&rest[0]))
}

/// Whether the lines of a paragraph each stand alone, as in a log, and are not wrapped prose.
fn seldom_wrap(lines: &[Line]) -> bool {
    // Wrapped lines may all start with a name. The full stop at the end still gives them away, since
    // rows end alike.
    let ends_with_full_stop = lines[lines.len() - 1].content.ends_with('.');
    let wraps = lines.windows(2).filter(|pair| {
        let line = pair[0].content;
        is_wrap(line, pair[1].content) || (ends_with_full_stop && ends_mid_sentence(line))
    });
    wraps.count() * WRAPPED_ONE_IN < lines.len() - 1
}

/// Whether a sentence seems to run from `line` into `next`.
fn is_wrap(line: &str, next: &str) -> bool {
    // A capital says nothing in a text that is all capitals, and Chinese has none.
    let starts_anew = next.starts_with(char::is_uppercase) && next.contains(char::is_lowercase);
    ends_mid_sentence(line) && next.starts_with(char::is_alphabetic) && !starts_anew
}

pub(in crate::documents) fn ends_mid_sentence(words: &str) -> bool {
    words.ends_with(|last: char| last.is_alphabetic() || ",-，、".contains(last))
}
