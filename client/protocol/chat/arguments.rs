//! Joins the streamed pieces of one call's arguments into their text.
//!
//! On DeepSeek each piece is new text, and joining is concatenation. Some gateways instead send all
//! the text so far in each piece, or send one piece twice. The first habit can be undone. The second
//! cannot be told from a model that repeats itself, so such arguments are given up.

use serde::de::IgnoredAny;

/// The arguments of a call that is still arriving.
#[derive(Default)]
pub(super) struct Arguments {
    /// All pieces so far, one after the other.
    text: String,
    /// Where the last piece starts in `text`.
    last_piece_start: usize,
    style: Style,
    repetition: Repetition,
    nesting: Nesting,
}

/// How the pieces relate to each other.
#[derive(Clone, Copy, Default, PartialEq)]
enum Style {
    /// Each piece so far starts with the one before it, as in `{"a"` and `{"a": 1}`.
    #[default]
    MaybeCumulative,
    /// Each piece is new text, as in `{"a"` and `: 1}`.
    Incremental,
}

/// Whether a piece has come more than once in a row.
#[derive(Clone, Copy, Default)]
enum Repetition {
    /// The last piece differs from the one before it.
    #[default]
    None,
    /// The last piece has come twice, and may yet come a third time.
    Twice,
    /// The last piece has come three times or more. That is the model's doing, as in a long run of
    /// zeros.
    Run,
    /// An earlier piece came exactly twice. `12`, `12` may be the number 1212, or 12 sent again.
    Ambiguous,
}

impl Repetition {
    fn after_same_piece(self) -> Self {
        match self {
            Self::None => Self::Twice,
            Self::Twice | Self::Run => Self::Run,
            Self::Ambiguous => Self::Ambiguous,
        }
    }

    fn after_other_piece(self) -> Self {
        match self {
            Self::None | Self::Run => Self::None,
            Self::Twice | Self::Ambiguous => Self::Ambiguous,
        }
    }
}

impl Arguments {
    pub(super) fn push(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }

        let previous = &self.text[self.last_piece_start..];
        self.repetition = if piece == previous && is_distinctive(piece) {
            self.repetition.after_same_piece()
        } else {
            self.repetition.after_other_piece()
        };
        if !piece.starts_with(previous) {
            self.style = Style::Incremental;
        }

        self.last_piece_start = self.text.len();
        self.text.push_str(piece);
        self.nesting.scan(piece);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Whether there is text, and every bracket in it has been closed.
    pub(super) fn have_ended(&self) -> bool {
        !self.is_empty() && self.nesting.depth <= 0
    }

    /// Whether the text looks like the rest of some other call's arguments, as `"Oslo"}` does.
    pub(super) fn start_in_mid_value(&self) -> bool {
        let first = self.text.trim_start().chars().next();
        self.nesting.depth < 0 || first.is_some_and(|ch| ch != '{')
    }

    /// The whole text, or `None` if the pieces have two readings.
    pub(super) fn finish(mut self) -> Option<String> {
        if self.is_cumulative() {
            return Some(self.text.split_off(self.last_piece_start));
        }
        match self.repetition {
            Repetition::None | Repetition::Run => Some(self.text),
            Repetition::Twice | Repetition::Ambiguous => None,
        }
    }

    /// Whether the last piece holds all of the text. Pieces that make JSON as they stand, such as
    /// `[` and `[1]]`, only happened to start alike.
    fn is_cumulative(&self) -> bool {
        let has_several_pieces = self.last_piece_start > 0;
        self.style == Style::MaybeCumulative
            && has_several_pieces
            && serde_json::from_str::<IgnoredAny>(&self.text).is_err()
    }
}

/// Whether it is unusual for a model to write this piece twice in a row. Single characters and
/// punctuation, such as `0` and `]}`, repeat all the time.
fn is_distinctive(piece: &str) -> bool {
    let has_several_chars = piece.chars().nth(1).is_some();
    has_several_chars && piece.contains(char::is_alphanumeric)
}

/// Follows JSON just far enough to count its open brackets.
#[derive(Default)]
struct Nesting {
    /// It is negative if more brackets were closed than opened.
    depth: isize,
    position: Position,
}

#[derive(Clone, Copy, Default)]
enum Position {
    #[default]
    OutsideString,
    InString,
    AfterBackslash,
}

impl Nesting {
    fn scan(&mut self, text: &str) {
        for byte in text.bytes() {
            match (self.position, byte) {
                (Position::OutsideString, b'{' | b'[') => self.depth += 1,
                (Position::OutsideString, b'}' | b']') => self.depth -= 1,
                (Position::OutsideString, b'"') => self.position = Position::InString,
                (Position::InString, b'"') => self.position = Position::OutsideString,
                (Position::InString, b'\\') => self.position = Position::AfterBackslash,
                (Position::AfterBackslash, _) => self.position = Position::InString,
                (Position::OutsideString | Position::InString, _) => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Arguments;

    fn arguments(pieces: &[&str]) -> Arguments {
        let mut arguments = Arguments::default();
        for piece in pieces {
            arguments.push(piece);
        }
        arguments
    }

    fn joined(pieces: &[&str]) -> Option<String> {
        arguments(pieces).finish()
    }

    #[test]
    fn new_text_is_appended() {
        assert_eq!(joined(&["{\"a\"", "", ":1", "}"]).unwrap(), r#"{"a":1}"#);
    }

    #[test]
    fn of_cumulative_pieces_the_last_is_kept() {
        assert_eq!(joined(&["{", "{\"a\"", "{\"a\":1}"]).unwrap(), r#"{"a":1}"#);
    }

    #[test]
    fn whole_arguments_that_come_twice_count_once() {
        assert_eq!(joined(&["{\"a\":1}", "{\"a\":1}"]).unwrap(), r#"{"a":1}"#);
    }

    #[test]
    fn pieces_that_start_alike_but_make_json_are_appended() {
        assert_eq!(joined(&["[", "[1]]"]).unwrap(), "[[1]]");
    }

    #[test]
    fn a_piece_that_comes_exactly_twice_is_ambiguous() {
        assert_eq!(joined(&["{\"a\":", "12", "12", "}"]), None);
        assert_eq!(joined(&["{\"a\":", "12}", "12}"]), None);
    }

    #[test]
    fn a_longer_run_is_the_models_own() {
        assert_eq!(joined(&["{\"a\":1", "00", "00", "00", "}"]).unwrap(), r#"{"a":1000000}"#);
    }

    #[test]
    fn a_run_does_not_excuse_an_earlier_doubled_piece() {
        assert_eq!(joined(&["{\"a\":", "12", "12", "00", "00", "00", "}"]), None);
    }

    #[test]
    fn single_characters_and_punctuation_may_come_twice() {
        let pieces = ["{\"a\":[{\"b\":[1", "0", "0", "]}", "]}"];
        assert_eq!(joined(&pieces).unwrap(), r#"{"a":[{"b":[100]}]}"#);
    }

    #[test]
    fn brackets_in_strings_do_not_end_the_arguments() {
        assert!(!arguments(&[]).have_ended());
        assert!(!arguments(&["{\"a\":\"}\\", "\"}"]).have_ended());
        assert!(arguments(&["{\"a\":\"}\\", "\"}", "\"}"]).have_ended());
    }
}
