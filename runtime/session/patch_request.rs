//! Words the correction that asks for the bad parts of a long reply alone.

use crate::decode::Draft;
use crate::json;

/// The most that the request takes, as for any correction.
const MAX_BYTES: usize = 4096;

/// The request for a patch of `draft`. `None` if it has too many problems to name them all.
pub(super) fn patch_request(draft: &Draft) -> Option<String> {
    let mut text = "Your reply was rejected:".to_owned();
    for problem in draft.problems() {
        text += &format!("\n- {problem}");
    }

    let paths = draft.rejected_paths();
    let members: Vec<_> = paths.iter().map(|path| format!("{}: …", json::quote(path))).collect();
    text += "\nThe rest is right; do not repeat it. Reply with one json object that maps these \
             paths to their corrected values, and has no other key: ";
    text += &format!("{{{}}}", members.join(", "));

    if let Some(item) = draft.first_rejected_item() {
        text += &format!(
            "\nA key may instead be the list item around a path, such as {}, with the whole item as \
             its value. Give null for an item that the text does not have.",
            json::quote(&item)
        );
    }
    text += "\nDo not invent anything.";

    if text.len() <= MAX_BYTES { Some(text) } else { None }
}
