//! Respells the loose forms of a date or a time that have one reading.
//!
//! Text goes in, and text in the form of RFC 3339 comes out. Whether that names a day and a time
//! which exist is for the format's grammar to say.

/// `2024-3-5`. The year has four digits and comes first, or the order would be a guess.
pub(super) fn date(text: &str) -> Option<String> {
    let (year, rest) = text.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    Some(format!("{year}-{month:0>2}-{day:0>2}"))
}

/// `19:00` or `9:05:00`.
pub(super) fn time(text: &str) -> Option<String> {
    let (hours, rest) = text.split_once(':')?;
    if hours.is_empty() {
        return None;
    }
    let seconds = if rest.contains(':') { "" } else { ":00" };
    Some(format!("{hours:0>2}:{rest}{seconds}"))
}

/// A loose date and a loose time, with `T` or a space between them. An offset stays as it is.
pub(super) fn date_time(text: &str) -> Option<String> {
    let (day, rest) = text.split_once(['T', 't', ' '])?;
    let (clock, offset) = rest.split_at(rest.find(['Z', 'z', '+', '-']).unwrap_or(rest.len()));
    Some(format!("{}T{}{offset}", date(day)?, time(clock)?))
}

/// Whether there is nothing for [`date`] to add. This and the next two are quick, since nearly every
/// value passes them.
pub(super) fn is_padded_date(text: &str) -> bool {
    text.len() >= "2000-01-31".len()
}

pub(super) fn is_padded_time(text: &str) -> bool {
    matches!(text.as_bytes(), [_, _, b':', _, _, b':', ..])
}

/// RFC 3339 allows a space or a small letter for the `T`, but most parsers do not.
pub(super) fn is_padded_date_time(text: &str) -> bool {
    let after_date = text.get("2000-01-31".len()..).unwrap_or_default();
    after_date.strip_prefix('T').is_some_and(is_padded_time)
}
