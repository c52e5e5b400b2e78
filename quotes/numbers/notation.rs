//! Turns written digits and separators, such as `1.234,50`, into plain digits.
//!
//! By themselves, the digits `1,234` have two readings. Digits with no
//! reading, such as `8,10,12`, are not one number.

use crate::unicode::ascii_digit;

/// The digits in one group of thousands.
pub(super) const GROUP_LEN: usize = 3;

/// A character that can stand between the digits of one number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Point,
    Comma,
    /// `，` or the Arabic `٬`, which group digits and never start a fraction.
    GroupComma,
    Apostrophe,
    Space,
}

impl Separator {
    #[inline(never)]
    pub(super) fn of(ch: char) -> Option<Self> {
        match ch {
            '.' | '．' | '٫' => Some(Self::Point),
            ',' => Some(Self::Comma),
            '，' | '٬' => Some(Self::GroupComma),
            '\'' | '’' => Some(Self::Apostrophe),
            ' ' | '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' => Some(Self::Space),
            _ => None,
        }
    }

    pub(super) fn is(self, ch: char) -> bool {
        Self::of(ch) == Some(self)
    }
}

/// Each way to read `written`, in ASCII digits with a point before any fraction.
pub(super) fn readings(written: &str) -> Vec<String> {
    let mut readings = Vec::new();
    for decimal_mark in [Separator::Point, Separator::Comma] {
        if let Some(reading) = read_with(written, decimal_mark)
            && !readings.contains(&reading)
        {
            readings.push(reading);
        }
    }
    readings
}

/// `written` as [`readings`] gives it, if `decimal_mark` can be what starts a fraction in it.
pub(super) fn read_with(written: &str, decimal_mark: Separator) -> Option<String> {
    let Some((whole, fraction)) = written.split_once(|ch| decimal_mark.is(ch)) else {
        return ungrouped(written);
    };
    Some(format!("{}.{}", ungrouped(whole)?, ascii_digits(fraction)?))
}

/// The digits of a whole number, if its groups are well formed: of three digits, or of two before
/// the last as in India's `12,34,567`.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find_map(Separator::of) else {
        return ascii_digits(whole);
    };
    let groups = digit_groups(whole, &|ch| separator.is(ch))?;
    let [first, middle @ .., last] = groups.as_slice() else {
        return None;
    };

    let middle_has = |len: usize| middle.iter().all(|group| group.len() == len);
    let is_indian = separator == Separator::Comma && middle_has(2);
    if is_first_group(first) && (middle_has(GROUP_LEN) || is_indian) && last.len() == GROUP_LEN {
        return Some(String::from_iter(groups));
    }
    None
}

/// Whether these ASCII digits can stand before the first separator of thousands.
pub(super) fn is_first_group(digits: &str) -> bool {
    (1..=GROUP_LEN).contains(&digits.len()) && !digits.starts_with('0')
}

/// `text` in ASCII, if it is nothing but digits.
#[inline(never)]
pub(super) fn ascii_digits(text: &str) -> Option<String> {
    let mut digits = String::new();
    for ch in text.chars() {
        digits.push(ascii_digit(ch)?);
    }
    Some(digits)
}

/// The parts of `text` between its `separator`s, in ASCII, if they are nothing but digits.
pub(super) fn digit_groups(text: &str, separator: &dyn Fn(char) -> bool) -> Option<Vec<String>> {
    let mut groups = Vec::new();
    for group in text.split(separator) {
        groups.push(ascii_digits(group)?);
    }
    Some(groups)
}
