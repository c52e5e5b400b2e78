//! Words the message that tells the model why its reply was rejected, and asks again.

use deepseek_typed_runtime::{Problem, json_string};

use crate::protocol::{Assistant, Message};

/// The most that a correction takes.
pub(super) const MAX_BYTES: usize = 4096;

/// Kept free for "and 12 more" and for the words that introduce the nulls.
const RESERVED_BYTES: usize = 128;

/// The most that one problem takes. Its text is limited in characters, which may have four bytes.
const MAX_LINE_BYTES: usize = 1800;

const FIRST_OPENING: &str = "Your reply was rejected:";

/// DeepSeek repeats a mistake for as long as it sees the same words, so these take turns.
const REPEATED_OPENINGS: [&str; 2] = [
    "Your reply was rejected again, for the same reason. Start afresh and avoid this:",
    "Your reply was rejected once more. Check each point before you write:",
];

/// What the model is asked to do once more.
#[derive(Clone, Copy)]
pub(crate) enum Retry {
    Answer,
    /// The answer of `Mode::Rows`, whose paths the model has never seen.
    Table,
    Call,
}

impl Retry {
    pub(crate) fn after(rejected: &Assistant) -> Self {
        if rejected.calls.is_empty() { Self::Answer } else { Self::Call }
    }

    fn closing(self) -> &'static str {
        match self {
            Self::Answer => "Give the whole answer again, corrected. Do not invent anything",
            Self::Table => {
                "Give the whole answer again, corrected, as \"columns\" and \"rows\"; items[0] \
                 means the first row. Do not invent anything"
            }
            Self::Call => "Make the call again, corrected and in full. Do not invent anything",
        }
    }
}

/// Models pass over an offer of null unless it comes last, spelled as it should be written.
const NULL_OFFER: &str = ": copy the text's words, or else write ";

/// The text of a correction. `repeats` counts the replies just before this one that had the same
/// problems.
pub(crate) fn correction(problems: &[Problem], repeats: usize, retry: Retry) -> String {
    let closing = retry.closing();
    let mut text = opening(repeats).to_owned();
    let mut nulls = NullOffers::default();

    for (index, problem) in problems.iter().enumerate() {
        let mut line = format!("\n- {problem}");
        line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
        let nullable = problem.nearest_nullable().filter(|path| path.len() < line.len());

        let offer_len = nullable.map_or(0, str::len);
        let needed = line.len() + offer_len + nulls.text.len() + closing.len() + RESERVED_BYTES;
        if text.len() + needed > MAX_BYTES {
            text += &format!("\n- and {} more", problems.len() - index);
            break;
        }
        text += &line;
        if let Some(path) = nullable {
            nulls.add(path);
        }
    }

    let ending = if nulls.text.is_empty() { "." } else { &nulls.text };
    format!("{text}\n{closing}{ending}")
}

fn opening(repeats: usize) -> &'static str {
    match repeats.checked_sub(1) {
        None => FIRST_OPENING,
        Some(turn) => REPEATED_OPENINGS[turn % REPEATED_OPENINGS.len()],
    }
}

/// The end of a correction, which spells out each null that would remove a problem.
#[derive(Default)]
struct NullOffers<'a> {
    text: String,
    last_path: Option<&'a str>,
}

impl<'a> NullOffers<'a> {
    /// Offers null at `path`. The problems inside one `Option` come in a row, and share an offer.
    fn add(&mut self, path: &'a str) {
        if self.last_path == Some(path) {
            return;
        }
        let separator = if self.last_path.is_none() { NULL_OFFER } else { ", " };
        self.text += separator;
        self.text += &null_at(path);
        self.last_path = Some(path);
    }
}

/// The words for null at `path`. Only a key of the outermost object is spelled as JSON. A model
/// copies that spelling, and `"notes[1]": null` would be an unknown key.
fn null_at(path: &str) -> String {
    let is_plain_key = !path.contains(['.', '[']);
    if is_plain_key {
        format!("{}: null", json_string(path))
    } else {
        format!("null in place of the value at `{path}`")
    }
}

/// The messages that follow a rejected reply, whose calls have `call_ids`.
///
/// They are only ever appended, so the server's cache of all before them still applies.
pub(crate) fn correction_messages(call_ids: Vec<String>, correction: String) -> Vec<Message> {
    let mut call_ids = call_ids.into_iter();
    let Some(first_id) = call_ids.next() else {
        return vec![Message::Correction(correction)];
    };

    // Every call must get a result. The first has the problems of them all.
    let mut messages = vec![Message::rejection(first_id, correction)];
    for id in call_ids {
        messages.push(Message::rejection(id, "Rejected too; see above."));
    }
    messages
}

/// What `messages` end by telling the model about its last reply, if anything.
pub(super) fn last_correction(messages: &[Message]) -> Option<String> {
    let last_reply = messages.iter().rposition(Message::is_assistant)?;
    let mut texts = Vec::new();
    for message in &messages[last_reply + 1..] {
        if let Message::User(_) = message {
            return None;
        }
        texts.extend(message.correction_text());
    }
    if texts.is_empty() { None } else { Some(texts.join("\n\n")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn correction(problems: &[Problem], repeats: usize) -> String {
        super::correction(problems, repeats, Retry::Answer)
    }

    fn absent_quote(path: &str, nullable: &str) -> Problem {
        let mut problem = Problem::new(path, "not in the text");
        problem.absent_from_input = true;
        problem.offer_null(nullable);
        problem
    }

    #[test]
    fn the_same_problems_are_never_worded_the_same_twice_in_a_row() {
        let problems = [Problem::new("count", "expected a number")];
        for repeats in 0..5 {
            assert_ne!(correction(&problems, repeats), correction(&problems, repeats + 1));
        }
    }

    #[test]
    fn problems_inside_one_option_share_an_offer_of_null() {
        let problems =
            [absent_quote("seller.name", "seller"), absent_quote("seller.city", "seller")];
        assert!(correction(&problems, 0).ends_with(r#"or else write "seller": null"#));
    }

    #[test]
    fn a_nested_path_is_never_offered_as_a_key() {
        let problems = [absent_quote("lines[2].note", "lines[2].note")];
        let ending = "or else write null in place of the value at `lines[2].note`";
        assert!(correction(&problems, 0).ends_with(ending));
    }

    #[test]
    fn a_message_that_only_looks_like_an_offer_gives_none() {
        let problems = [Problem::whole("no such customer; null is allowed for `customer`")];
        assert!(correction(&problems, 0).ends_with("Do not invent anything."));
    }

    #[test]
    fn the_longest_possible_problem_is_still_shown_within_the_limit() {
        let path = "𠮷".repeat(1000);
        let text = correction(&[absent_quote(&path, &path), absent_quote("a", "a")], 1);

        assert!(text.len() <= MAX_BYTES);
        assert!(text.contains("not in the text"));
    }

    #[test]
    fn many_long_problems_are_cut_to_the_limit() {
        let long_path = |index| format!("{}{index}", "key".repeat(60));
        let problems: Vec<_> =
            (0..64).map(|index| absent_quote(&long_path(index), &long_path(index))).collect();

        let text = correction(&problems, 0);
        assert!(text.len() <= MAX_BYTES);
        assert!(text.contains(" more\n"));
    }
}
