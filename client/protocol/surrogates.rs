//! Reads JSON whose `\u` escapes hold half of a UTF-16 surrogate pair, which serde_json refuses.
//!
//! Hosts and gateways that count in UTF-16 cut an emoji in two: `"Hi \ud83d"` ends one chunk of a
//! stream, and `"\ude00 there"` starts the next. Such halves are joined. Any other half becomes the
//! replacement character.

use std::borrow::Cow;
use std::ops::Range;

const HIGH_HALVES: Range<u16> = 0xD800..0xDC00;
const LOW_HALVES: Range<u16> = 0xDC00..0xE000;

/// The escape that stands in for a half. All `\u` escapes have its length.
const REPLACEMENT: &str = "\\ufffd";

/// `json` with the replacement character for each half that has no partner.
pub(crate) fn replace_lone_halves(json: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(json);
    for half in lone_halves(json) {
        mended.to_mut().replace_range(half.at..half.at + REPLACEMENT.len(), REPLACEMENT);
    }
    mended
}

struct Half {
    /// The offset of its backslash.
    at: usize,
    unit: u16,
}

fn lone_halves(json: &str) -> Vec<Half> {
    let mut halves = Vec::new();
    let mut read_up_to = 0;
    for (at, _) in json.match_indices('\\') {
        if at < read_up_to {
            continue;
        }
        read_up_to = at + "\\\\".len();
        let Some(unit) = escaped_unit(json, at) else {
            continue;
        };

        let next = at + REPLACEMENT.len();
        let low_half_follows =
            escaped_unit(json, next).is_some_and(|unit| LOW_HALVES.contains(&unit));
        if HIGH_HALVES.contains(&unit) && low_half_follows {
            read_up_to = next + REPLACEMENT.len();
        } else if HIGH_HALVES.contains(&unit) || LOW_HALVES.contains(&unit) {
            halves.push(Half { at, unit });
        }
    }
    halves
}

/// The code unit of the `\u` escape at `at`, if there is one.
fn escaped_unit(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..at + REPLACEMENT.len())?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

/// A piece of a streamed text, with any halves at its ends kept apart.
#[derive(Clone, Default)]
pub(crate) struct TextPiece {
    first_half: Option<u16>,
    text: String,
    last_half: Option<u16>,
}

impl From<String> for TextPiece {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl TextPiece {
    /// The piece that `json` holds, if that is a string.
    pub(crate) fn of_string(json: &str) -> Option<Self> {
        if let Ok(text) = serde_json::from_str::<String>(json) {
            return Some(text.into());
        }

        let content = json.strip_prefix('"')?.strip_suffix('"')?;
        let halves = lone_halves(content);
        let first = halves.first().filter(|half| half.at == 0 && LOW_HALVES.contains(&half.unit));
        let last = halves.last().filter(|half| {
            half.at + REPLACEMENT.len() == content.len() && HIGH_HALVES.contains(&half.unit)
        });

        let start = if first.is_some() { REPLACEMENT.len() } else { 0 };
        let end = last.map_or(content.len(), |half| half.at);
        let middle = format!("\"{}\"", replace_lone_halves(&content[start..end]));
        Some(Self {
            first_half: first.map(|half| half.unit),
            text: serde_json::from_str(&middle).ok()?,
            last_half: last.map(|half| half.unit),
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.first_half.is_none() && self.last_half.is_none()
    }

    /// The text, if no other piece comes before or after it.
    pub(crate) fn into_whole(self) -> String {
        let mut joiner = TextJoiner::default();
        joiner.push(self) + &joiner.flush().unwrap_or_default()
    }
}

/// Joins the pieces of one text. It holds back a half until the next piece has come.
#[derive(Default)]
pub(crate) struct TextJoiner {
    held: Option<u16>,
}

impl TextJoiner {
    /// The text that `piece` completes.
    pub(crate) fn push(&mut self, piece: TextPiece) -> String {
        if piece.is_empty() {
            return piece.text;
        }
        let earlier = std::mem::replace(&mut self.held, piece.last_half);
        if earlier.is_none() && piece.first_half.is_none() {
            return piece.text;
        }
        let seam: Vec<u16> = earlier.into_iter().chain(piece.first_half).collect();
        String::from_utf16_lossy(&seam) + &piece.text
    }

    /// What is left once the text has ended.
    pub(crate) fn flush(&mut self) -> Option<String> {
        self.held.take().map(|half| String::from_utf16_lossy(&[half]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(pieces: &[&str]) -> String {
        let mut joiner = TextJoiner::default();
        let read = |piece: &&str| TextPiece::of_string(&format!("\"{piece}\"")).unwrap();
        let text: String = pieces.iter().map(read).map(|piece| joiner.push(piece)).collect();
        text + &joiner.flush().unwrap_or_default()
    }

    #[test]
    fn halves_in_two_pieces_are_joined() {
        assert_eq!(joined(&[r"a\n\ud83d", "", r"\uDE00\ud83d", r"\ude01b"]), "a\n😀😁b");
    }

    #[test]
    fn each_half_without_a_partner_is_replaced() {
        assert_eq!(joined(&[r"\ude00a\ud83d\ud83d\ude00\ud83d", r"b\ud83d"]), "�a�😀�b�");
    }

    #[test]
    fn an_escaped_backslash_starts_no_half() {
        assert_eq!(replace_lone_halves(r#""\\ud83d \\\ud83d""#), r#""\\ud83d \\\ufffd""#);
    }
}
