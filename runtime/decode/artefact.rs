//! Tells data from what only the exchange can have put into a string.

use super::locate::holds_token;
use crate::quote::{Source, SourceCoverage};
use crate::schema::render::PLACEHOLDER;

/// The placeholder of `EXAMPLE` without its closing bracket, so as to cover `<string or null>`.
const OPENED: &str = PLACEHOLDER.split_at(PLACEHOLDER.len() - 1).0;
const TOKEN: &str = "<|";

/// A tab or a line break is common before a letter, so there only these count as LaTeX.
const COMMANDS: &str = "\tau \text \textbf \textit \tfrac \theta \tilde \times \nabla \neq \notin";

/// Each control character and the word after it, where they spell LaTeX that was read as an escape,
/// and a mark for a token of the model's.
fn oddities(text: &str) -> impl Iterator<Item = &str> {
    let lost =
        text.match_indices(['\u{8}', '\u{c}', '\r', '\t', '\n']).filter_map(|(at, control)| {
            let letters = text[at + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
            let word = &text[at..=at + letters];
            let lost = match control {
                "\t" | "\n" => COMMANDS.split(' ').any(|command| command == word),
                "\r" => word[1..].starts_with(char::is_lowercase),
                _ => letters > 0,
            };
            lost.then_some(word)
        });
    lost.chain(holds_token(text).then_some(TOKEN))
}

/// Why `value` is no data, if it is none. What the input has too is data.
pub(super) fn artefact(value: &str, source: &Source) -> Option<&'static str> {
    // `fold`, as the compiler does not vectorise a search that can stop early.
    if !value.bytes().fold(false, |any, byte| any | (byte < b' ') | (byte == b'<')) {
        return None;
    }
    let padding = value.strip_prefix(OPENED).and_then(|rest| Some(rest.split_once('>')?.1));
    // With no input at all there was no prompt of ours to echo.
    let echo = padding.is_some_and(|padding| padding.bytes().all(|byte| byte == b'x'))
        && source.reach != SourceCoverage::Nothing;
    let in_input =
        || oddities(&source.text).chain(source.text.matches(OPENED)).map(str::to_owned).collect();
    let mut found = oddities(value).chain(echo.then_some(OPENED));
    Some(match found.find(|oddity| !source.oddities.get_or_init(in_input).contains(*oddity))? {
        TOKEN => "holds tool-call markup; give the plain value",
        OPENED => "is the example's placeholder; give what the text says",
        _ => "holds a control character where a backslash was meant; double each backslash",
    })
}
