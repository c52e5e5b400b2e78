//! Takes the API key out of a response, before anything else sees it.

use std::collections::BTreeMap;

use regex_lite::Regex;
use serde_json::Value;

use crate::traffic::json_documents;

const MARKER: &str = "[redacted]";

/// Stands in for a stream from which the key cannot be cut.
const WITHHELD: &str = r#"{"error":{"message":"the live check withheld this response, because it spelled the key in pieces"}}"#;

/// DeepSeek's 401 shows four stars and this many of the key's last characters.
const SHOWN_TAIL: usize = 4;

pub struct Redactor {
    any_spelling: Regex,
}

impl Redactor {
    pub fn new(key: &str) -> Result<Self, regex_lite::Error> {
        let characters: Vec<String> = key.chars().map(spellings_of).collect();
        let whole = characters.concat();
        let tail = characters[characters.len().saturating_sub(SHOWN_TAIL)..].concat();
        Ok(Self { any_spelling: Regex::new(&format!(r"{whole}|\*{{4}}{tail}"))? })
    }

    pub fn redact(&self, text: &str) -> String {
        self.any_spelling.replace_all(text, MARKER).into_owned()
    }

    /// As [`redact`](Self::redact), but it also finds a key that a stream spreads over its events.
    pub fn redact_body(&self, body: &str) -> String {
        let redacted = self.redact(body);

        let mut texts_by_field = BTreeMap::new();
        for event in json_documents(&redacted) {
            join_strings("", &event, &mut texts_by_field);
        }
        if texts_by_field.values().any(|text| self.any_spelling.is_match(text)) {
            return WITHHELD.to_owned();
        }
        redacted
    }
}

/// A pattern for one character as JSON may write it: `/`, `\/` or `\u002F`. JSON inside a JSON
/// string, such as the arguments of a call, has more backslashes.
fn spellings_of(character: char) -> String {
    let plain = regex_lite::escape(&character.to_string());
    let code = u32::from(character);
    let slashes = if character == '/' || character == '\\' { r"\\*" } else { "" };
    format!(r"(?:{slashes}{plain}|\\+u(?i:{code:04x}))")
}

/// Appends each string in `value` to the text of the field that it stands in.
fn join_strings(field: &str, value: &Value, texts_by_field: &mut BTreeMap<String, String>) {
    match value {
        Value::String(piece) => texts_by_field.entry(field.to_owned()).or_default().push_str(piece),
        Value::Array(items) => {
            for item in items {
                join_strings(field, item, texts_by_field);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                join_strings(name, member, texts_by_field);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redactor() -> Redactor {
        Redactor::new("sk-a/b+c.1234").unwrap()
    }

    #[test]
    fn every_spelling_of_the_key_is_redacted() {
        let spellings = [
            "sk-a/b+c.1234",
            r"sk-a\/b+c.1234",
            r"sk-a\\\/b+c.1234",
            r"\u0073k-a\u002Fb\u002bc.1234",
            r"\\u0073k-a/b+c.1234",
            "****1234",
        ];
        let redacted = spellings.map(|key| redactor().redact_body(&format!(r#""<{key}>""#)));
        assert_eq!(redacted, [r#""<[redacted]>""#; 6]);
    }

    #[test]
    fn a_stream_that_spells_the_key_in_pieces_is_withheld() {
        let event =
            |piece| format!("data: {{\"id\":\"7\",\"delta\":{{\"content\":\"{piece}\"}}}}\n\n");
        let stream = ["sk-", "a/b", "+c.1", "234"].map(event).concat();
        assert_eq!(redactor().redact_body(&stream), WITHHELD);
    }

    #[test]
    fn other_text_keeps_its_bytes() {
        let body = r#"{"z": "sk-a\/b+cX1234",  "a": 1.50}"#;
        assert_eq!(redactor().redact_body(body), body);
    }
}
