//! Words the correction that asks for the bad parts of a long reply alone.

use deepseek_typed_runtime::{excerpt, json_string};

use super::correction::MAX_BYTES;
use crate::revise::BadPart;

/// How much of a row is shown. Its start is enough to tell which one is meant.
const MAX_ROW_CHARS: usize = 200;

/// The request for a patch. `None` if there are too many `bad_parts` to name them all.
pub(super) fn patch_request(bad_parts: &[BadPart]) -> Option<String> {
    let mut text = "Your reply was rejected:".to_owned();
    let mut shown_row = None;
    for part in bad_parts {
        // Models miscount, so a path alone may lead one to mend the row beside it.
        if let Some(row) = &part.row
            && shown_row != Some(&row.path)
        {
            text += &format!("\n{} is {}", row.path, excerpt(&row.json, MAX_ROW_CHARS));
            shown_row = Some(&row.path);
        }
        for problem in &part.problems {
            text += &format!("\n- {problem}");
        }
    }

    let member = |part: &BadPart| format!("{}: …", json_string(&part.path.to_string()));
    let members: Vec<String> = bad_parts.iter().map(member).collect();
    text += "\nThe rest is right; do not repeat it.";
    if let Some(row) = bad_parts.iter().find_map(|part| part.row.as_ref()) {
        let key = json_string(&row.path.to_string());
        text += &format!(" For an item that the text does not have, write {key}: null instead.");
    }
    text += " Do not invent anything. Look up each value in the text, and reply with only this \
             json object, filled in: ";
    text += &format!("{{{}}}", members.join(", "));

    if text.len() <= MAX_BYTES { Some(text) } else { None }
}
