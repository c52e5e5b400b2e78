//! Where words and numbers begin and end.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::fold::is_dash;
use crate::json::number::Exact;

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{2009}', '\u{202f}'];
const CURRENCIES: [char; 4] = ['$', '£', '€', '¥'];
const SEPARATORS: [char; 7] = ['.', ',', '\'', '’', '．', '٫', '٬'];

/// Whether this is part of a word, in a script that puts a space after each.
pub(super) fn is_word(letter: char) -> bool {
    // Thai to Myanmar, Khmer, and the scripts of China, Japan and Korea
    let unspaced = matches!(letter as u32, 0xe00..0x1200 | 0x1780..0x1800 | 0x2e80..0xd800 | 0xf900..0xfb00 | 0xff61..0xffe0 | 0x20000..);
    (letter.is_alphanumeric() || is_combining_mark(letter)) && !unspaced && !is_raised(letter)
}

/// The mark of a footnote, or an exponent.
fn is_raised(letter: char) -> bool {
    matches!(letter, '²' | '³' | '¹' | '⁰'..='⁹')
}

fn is_digit(letter: char) -> bool {
    letter.is_numeric() && !is_raised(letter)
}

fn is_numeral(letter: char) -> bool {
    is_digit(letter) || "零一二三四五六七八九十百千万萬亿億两".contains(letter)
}

/// Whether a cut at `at` would part a word, or `can` from its `'t`.
pub(crate) fn inside_word(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let (before, after) = (before.trim_end_matches('\u{ad}'), after.trim_start_matches('\u{ad}'));
    let negated = after.strip_prefix(['\'', '’']).is_some_and(|rest| rest.starts_with(['t', 'T']));
    before.ends_with(is_word)
        && (after.starts_with(is_word) || (negated && before.ends_with(['n', 'N'])))
}

/// Whether `before` ends in a sign, perhaps with a currency after it. 10-20 and B-52 have none.
fn sign(before: &str) -> Option<char> {
    let mut back = before.strip_suffix(CURRENCIES).unwrap_or(before).chars().rev();
    let sign = back.next().filter(|sign| (is_dash(*sign) && *sign != '—') || *sign == '+')?;
    let joins = |last| is_word(last) || is_numeral(last) || is_dash(last) || "%)".contains(last);
    (!back.next().is_some_and(joins)).then_some(sign)
}

/// Whether `separator` joins two parts of one number.
fn joins(before: &str, separator: char, after: &str) -> bool {
    let left = before.chars().rev().take(4).take_while(|letter| is_digit(*letter)).count();
    let right = after.chars().take(4).take_while(|letter| is_digit(*letter)).count();
    // 1 234,50 is one number, and 2 100.00 more likely two cells of a table.
    let mut next = after.chars().skip(right);
    let pointed = separator == ' ' && next.next() == Some('.') && next.next().is_some_and(is_digit);
    let ends_word = |last: char| last.is_alphanumeric() || ".)]\"”%".contains(last);
    let is_first_group = || !before.trim_end_matches(is_digit).ends_with(['.', ',', ':', '/']);
    match left {
        0 => separator == '.' && right > 0 && !before.ends_with(ends_word),
        1..=3 if SPACES.contains(&separator) => right == 3 && !pointed && is_first_group(),
        _ => right > 0 && SEPARATORS.contains(&separator),
    }
}

fn inside_digits(before: &str, after: &str) -> bool {
    let (mut back, mut ahead) = (before.chars(), after.chars());
    let (Some(last), Some(next)) = (back.next_back(), ahead.next()) else { return false };
    (is_numeral(last) && is_numeral(next))
        || joins(back.as_str(), last, after)
        || (is_digit(last) && joins(before, next, ahead.as_str()))
}

/// Whether a cut at `at` would part a number from a digit, a separator or its sign.
pub(crate) fn inside_number(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let digits = after.strip_prefix(CURRENCIES).unwrap_or(after);
    inside_digits(before, after)
        || (digits.strip_prefix('.').unwrap_or(digits).starts_with(is_digit)
            && sign(before).is_some())
}

/// Each value that a number in `text` can have, under either convention of separators.
pub(super) fn numbers(text: &str) -> Vec<Exact> {
    let (mut values, mut start) = (Vec::new(), 0);
    for (end, _) in text.char_indices().skip(1).chain([(text.len(), ' ')]) {
        if inside_digits(&text[..end], &text[end..]) {
            continue;
        }
        let (before, token) = (&text[..start], &text[std::mem::replace(&mut start, end)..end]);
        if token.contains(is_digit) {
            let digits: String = token.nfkd().collect();
            let sign = if sign(before).is_some_and(is_dash) { "-" } else { "" };
            // Accounts put a loss in parentheses.
            let loss =
                text[end..].starts_with(')') && before.trim_end_matches(CURRENCIES).ends_with('(');
            for plain in ['.', ','].into_iter().filter_map(|point| ungrouped(&digits, point)) {
                let signs = [sign].into_iter().chain(loss.then_some("-"));
                values.extend(signs.filter_map(|sign| Exact::of(&format!("{sign}{plain}"))));
            }
        }
    }
    values
}

/// `digits` without their grouping, if that has groups of three, or of two before the last as in India.
fn ungrouped(digits: &str, point: char) -> Option<String> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split([' ', '.', ',', '\'', '’']).collect();
    if let [first, middle @ .., last] = &groups[..] {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        (leads && last.len() == 3 && middle.iter().all(|it| matches!(it.len(), 2 | 3)))
            .then_some(())?;
    }
    Some(format!("{}.{fraction}", groups.concat()))
}
