//! Words the message that asks again.

use std::fmt::Write;
use std::iter::{once, repeat};

use crate::Problem;
use crate::protocol::Message;

/// The most that a correction takes, in bytes.
const MAX_BYTES: usize = 4096;

/// DeepSeek repeats a failure for as long as it sees the same words, so they take turns.
const LEADS: [&str; 3] = [
    "Your reply was rejected:",
    "Your reply was rejected again, for the same reason. Start afresh and avoid this:",
    "Your reply was rejected once more. Check each point before you write:",
];
const CLOSE: &str = "Give the whole answer again, corrected. Do not invent anything";
/// An offer of null is passed over unless it comes last, spelled as it should be written.
const OR_NULL: &str = ": copy the text's words, or else write ";

/// `repeats` counts the answers just before this one that had the same problems.
pub(crate) fn correction(problems: &[Problem], repeats: usize) -> String {
    let mut text = LEADS[if repeats == 0 { 0 } else { 2 - repeats % 2 }].to_owned();
    let mut close = String::new();
    for (index, problem) in problems.iter().enumerate() {
        let line = format!("\n- {problem}");
        // A path may stand in its line and again in the close.
        if text.len() + 2 * line.len() + close.len() + CLOSE.len() + 64 > MAX_BYTES {
            let _ = write!(text, "\n- and {} more", problems.len() - index);
            break;
        }
        text.push_str(&line);
        let null = problem.nearest_nullable.as_ref().map(|path| format!("\"{path}\": null"));
        if let Some(null) = null.filter(|null| !close.ends_with(null)) {
            close.extend([if close.is_empty() { OR_NULL } else { ", " }, &null]);
        }
    }
    format!("{text}\n{CLOSE}{}", if close.is_empty() { "." } else { &close })
}

/// The messages that follow a rejected reply whose calls have these `ids`. They only ever append,
/// so the server's cache of all before them holds.
pub(crate) fn rejection(ids: Vec<String>, correction: String) -> Vec<Message> {
    if ids.is_empty() {
        return vec![Message::Correction(correction)];
    }
    // Every call must get a result, and the problems are those of all the calls together.
    let contents = once(correction).chain(repeat("Rejected too; see above.".to_owned()));
    let result = |(id, content)| Message::Result { id, content, correction: true };
    ids.into_iter().zip(contents).map(result).collect()
}
