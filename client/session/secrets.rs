//! Keeps keys and other secrets out of errors, attempts and files.
//!
//! Servers echo what they were sent, as in `Incorrect API key provided: sk-...`. They do so inside
//! JSON, where `a/b` may be spelled `a\/b` or `a\u002fb`. The client says which strings are secret.
//! A `Session` never sees a key, so its list is empty.

use std::ops::Range;
use std::sync::Arc;

use deepseek_typed_runtime::Problem;
use deepseek_typed_runtime::lean::contains;

/// A message shows only the start of a long value. This much of a secret is too much to show.
const MIN_CUT_SECRET_CHARS: usize = 8;

/// JSON inside a JSON string doubles the backslashes. This many allow for three such levels.
const MAX_BACKSLASHES: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// The longest comes first, so that a secret which contains another is replaced whole.
    all: Arc<[Secret]>,
}

struct Secret {
    text: String,
    replacement: &'static str,
}

impl Secrets {
    #[cfg(any(feature = "client", test))]
    pub(crate) fn new(api_key: Option<String>, others: Vec<String>) -> Self {
        let api_key = api_key.map(|text| Secret { text, replacement: "[the key]" });
        let others = others.into_iter().map(|text| Secret { text, replacement: "[a secret]" });

        let mut all: Vec<Secret> = api_key.into_iter().chain(others).collect();
        deepseek_typed_runtime::lean::sort_by_key(&mut all, |secret| {
            std::cmp::Reverse(secret.text.len())
        });
        Self { all: all.into() }
    }

    #[cfg(feature = "client")]
    pub(crate) fn occur_in(&self, text: &str) -> bool {
        self.all.iter().any(|secret| !secret.find_all(text).is_empty())
    }

    /// Problems as the caller is shown them. The model is told the real ones.
    pub(crate) fn redacted(&self, mut problems: Vec<Problem>) -> Vec<Problem> {
        for problem in &mut problems {
            problem.redact(&|text| self.redact(text));
        }
        problems
    }

    /// Replaces each secret in `text` by words that say what stood there.
    pub(crate) fn redact(&self, text: &mut String) {
        for secret in self.all.iter() {
            let found = secret.find_all(text);
            if found.is_empty() {
                continue;
            }
            let mut redacted = String::new();
            let mut copied_to = 0;
            for range in found {
                redacted.push_str(&text[copied_to..range.start]);
                redacted.push_str(secret.replacement);
                copied_to = range.end;
            }
            *text = redacted + &text[copied_to..];
        }
    }
}

impl Secret {
    /// Where `text` has this secret, in any spelling. The ranges are in order and do not overlap.
    fn find_all(&self, text: &str) -> Vec<Range<usize>> {
        if !text.contains(['\\', '…']) && !contains(text, &self.text) {
            return Vec::new();
        }
        let mut found: Vec<Range<usize>> = Vec::new();
        for (start, _) in text.char_indices() {
            let is_inside_last = found.last().is_some_and(|last| start < last.end);
            if !is_inside_last && let Some(rest) = self.strip_from(&text[start..]) {
                found.push(start..text.len() - rest.len());
            }
        }
        found
    }

    /// What follows this secret, if `text` starts with it, or with as much of it as an excerpt left.
    fn strip_from<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut rest = text;
        for (matched, ch) in self.text.chars().enumerate() {
            if matched >= MIN_CUT_SECRET_CHARS && rest.starts_with('…') {
                break;
            }
            rest = strip_char(rest, ch)?;
        }
        Some(rest)
    }
}

/// What follows `ch`, if `text` starts with it or with a JSON escape of it.
fn strip_char(text: &str, ch: char) -> Option<&str> {
    if let Some(rest) = text.strip_prefix(ch) {
        return Some(rest);
    }
    let backslashes = text.bytes().take(MAX_BACKSLASHES).take_while(|byte| *byte == b'\\').count();
    if backslashes == 0 {
        return None;
    }

    let escape = &text[backslashes..];
    if matches!(ch, '/' | '"') && escape.starts_with(ch) {
        return Some(&escape[1..]);
    }
    let (hex, rest) = escape.strip_prefix('u')?.split_at_checked(4)?;
    let code = u32::from_str_radix(hex, 16).ok()?;
    if code == u32::from(ch) { Some(rest) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_in_every_json_spelling() {
        let secrets = Secrets::new(Some("sk/1+2".to_owned()), Vec::new());
        for spelling in [r"sk/1+2", r"sk\/1+2", r"sk\\\/1+2", r"\u0073k\u002F1\u002b2"] {
            let mut text = format!(r#""é {spelling}\n{spelling}""#);
            secrets.redact(&mut text);
            assert_eq!(text, r#""é [the key]\n[the key]""#, "{spelling}");
        }
    }
}
