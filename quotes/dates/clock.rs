//! Reads times of day: `14:30`, `2:30 p.m.`, `3pm`, `14h30`, `14.30 Uhr` and `14时30分`.

use super::atoms::Atoms;

const HOUR_WORDS: [&str; 9] = ["h", "uhr", "o", "時", "时", "点", "點", "시", "uur"];

/// The default is midnight.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Time {
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
}

/// The times that can start with the atom `index`. A time with seconds also stands for its minute.
pub(super) fn read(atoms: &Atoms, index: usize) -> Vec<Time> {
    let Some(hour) = atoms.small_number(index) else {
        return Vec::new();
    };
    if atoms.continues_number(index, &[":"]) {
        return Vec::new();
    }

    let mut time = Time { hour, ..Time::default() };
    let mut next = index + 1;
    let has_hour_word = atoms.is_any(next, &HOUR_WORDS);
    next += usize::from(has_hour_word);
    let has_minutes = (has_hour_word && atoms.gap(next).len() <= 1)
        || atoms.continues_number(next, &[":", "：", "."]);
    if has_minutes && let Some(minute) = atoms.small_number(next) {
        time.minute = minute;
        next += 1;
    }
    if atoms.continues_number(next, &[":"])
        && let Some(second) = atoms.small_number(next)
    {
        time.second = second;
        next += 1;
    }

    let is_half = |letter: &str, word: &str| {
        atoms.is_any(next, &[word])
            || (atoms.is_any(next, &[letter]) && atoms.is_any(next + 1, &["m"]))
    };
    let hours = if is_half("a", "am") && hour <= 12 {
        vec![hour % 12]
    } else if is_half("p", "pm") {
        vec![hour % 12 + 12]
    } else if next == index + 1 {
        Vec::new()
    } else if hour < 12 && !atoms.text(index).starts_with('0') {
        vec![hour, hour + 12]
    } else {
        vec![hour]
    };
    let mut times = Vec::new();
    for hour in hours {
        times.push(Time { hour, ..time });
        times.push(Time { hour, second: 0, ..time });
    }
    times
}
