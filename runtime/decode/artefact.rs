//! Spots text in a string that comes from the exchange with the model, and not from the input.
//!
//! A string value goes in, and the first artefact in it comes out. Such a string is valid JSON of
//! the right type, so no other check would catch it. Whatever the input has too counts as data.

use super::format_echo;
use super::locate::holds_special_token;
use crate::lean::contains;
use crate::lean::{Boxed, Set};
use crate::schema::format::PLACEHOLDER;
use crate::source::{Source, SourceCoverage};

/// The example's `<string>` without its closing bracket, so that it covers `<string or null>` too.
const PLACEHOLDER_START: &str = PLACEHOLDER.split_at(PLACEHOLDER.len() - 1).0;

/// Stands for any of the model's special tokens, in the set of what the input has.
const ANY_SPECIAL_TOKEN: &str = "<|";

/// The control characters that JSON reads `\b`, `\f`, `\r`, `\t` and `\n` as.
const ESCAPED_CONTROLS: [char; 5] = ['\u{8}', '\u{c}', '\r', '\t', '\n'];

/// The LaTeX commands that start with `\t` or `\n`, as they are once JSON has read that as an escape.
/// A tab or a line break before a word is common, so outside a formula only these count. Those
/// that leave a word or a single letter, such as `\to` and `\ne`, are not listed.
const LATEX_COMMANDS: &[&str] = &[
    "\tan",
    "\tanh",
    "\tau",
    "\tbinom",
    "\text",
    "\tfrac",
    "\therefore",
    "\theta",
    "\tilde",
    "\times",
    "\tiny",
    "\top",
    "\nabla",
    "\natural",
    "\nearrow",
    "\neg",
    "\neq",
    "\newline",
    "\nexists",
    "\ngeq",
    "\nleq",
    "\nmid",
    "\noindent",
    "\nolimits",
    "\nonumber",
    "\not",
    "\notin",
    "\nparallel",
    "\nsim",
];

/// The starts of whole families of such commands.
const LATEX_FAMILIES: &[&str] = &[
    "\textbf",
    "\textit",
    "\textrm",
    "\textsf",
    "\texttt",
    "\textsc",
    "\textsu",
    "\textcolor",
    "\textstyle",
    "\triangle",
    "\nsubset",
    "\nsupset",
    "\newcommand",
];

/// Commands that count only in a formula. Elsewhere, `\ne` may start the line "e.g. this".
const SHORT_LATEX_COMMANDS: &[&str] = &["\to", "\tag", "\tt", "\ne", "\ni", "\nu"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Artefact {
    /// The model wrote `"\frac"` for `"\\frac"`, and JSON read a form feed and `rac`.
    LostBackslash,
    /// A backslash too many or too few, as the input shows, that was not repaired.
    WrongEscapes,
    /// A piece of the model's own markup, such as `<｜DSML｜parameter`.
    SpecialToken,
    /// The `<string>` from the example in the prompt.
    Placeholder,
    /// The `json_object` from the request's response format, as the value of a key `type`.
    FormatEcho,
}

impl Artefact {
    /// The first artefact in `value` that the input does not have too.
    pub(super) fn find(value: &str, source: &Source) -> Option<Self> {
        let input_lacks = |text: &str| !input_has(source, text);

        if commands_without_backslash(value).any(input_lacks) {
            return Some(Self::LostBackslash);
        }
        if holds_special_token(value) && input_lacks(ANY_SPECIAL_TOKEN) {
            return Some(Self::SpecialToken);
        }
        // With no input at all, there was no prompt of ours to echo.
        let had_prompt = source.reach != SourceCoverage::Nothing;
        if had_prompt && is_placeholder(value) && input_lacks(PLACEHOLDER_START) {
            return Some(Self::Placeholder);
        }
        None
    }

    /// What the model is told.
    pub(super) fn message(self) -> &'static str {
        match self {
            Self::LostBackslash => {
                "holds a control character where a backslash was meant; double each backslash"
            }
            Self::WrongEscapes => {
                "has other backslashes than the text; in JSON, write a backslash as `\\\\` and a line break as `\\n`"
            }
            Self::SpecialToken => "holds tool-call markup; give the plain value",
            Self::Placeholder => "is the example's placeholder; give what the text says",
            Self::FormatEcho => "repeats the response format; give what the text says",
        }
    }
}

/// Whether the input has the word `json_object`, which a reply may then have as data.
pub(super) fn input_names_format(source: &Source) -> bool {
    input_has(source, format_echo::VALUE)
}

fn input_has(source: &Source, lookalike: &str) -> bool {
    source.oddities.get_or_init(|| Boxed::new(lookalikes_in(&source.text))).contains(lookalike)
}

/// A quick test that clears nearly every string of artefacts and of wrong escapes. It does not stop
/// at the first hit, because the compiler can then vectorise it.
#[inline]
pub(super) fn is_suspect(value: &str) -> bool {
    let is_suspect = |byte: u8| (byte < b' ') | (byte == b'<') | (byte == b'\\');
    value.bytes().fold(false, |found, byte| found | is_suspect(byte)) || value == format_echo::VALUE
}

/// All in the input that would be an artefact in a reply.
fn lookalikes_in(input: &str) -> Set<String> {
    let mut found: Set<String> =
        controls_with_letters(input).map(|(_, text)| text.to_owned()).collect();
    if holds_special_token(input) {
        found.insert(ANY_SPECIAL_TOKEN.to_owned());
    }
    if contains(input, PLACEHOLDER_START) {
        found.insert(PLACEHOLDER_START.to_owned());
    }
    if contains(&input.to_ascii_lowercase(), format_echo::VALUE) {
        found.insert(format_echo::VALUE.to_owned());
    }
    found
}

/// Whether `value` is the example's placeholder. The example pads it with `x` to a minimum length.
fn is_placeholder(value: &str) -> bool {
    let Some(rest) = value.strip_prefix(PLACEHOLDER_START) else {
        return false;
    };
    rest.split_once('>').is_some_and(|(_, padding)| padding.bytes().all(|byte| byte == b'x'))
}

/// Each control character that JSON has an escape for, with its offset and the letters after it.
fn controls_with_letters(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices(ESCAPED_CONTROLS).filter_map(|(at, _)| {
        let letter_count = text[at + 1..].bytes().take_while(u8::is_ascii_alphabetic).count();
        (letter_count > 0).then(|| (at, &text[at..=at + letter_count]))
    })
}

/// Each control character with the letters after it, where they were probably a LaTeX command.
fn commands_without_backslash(text: &str) -> impl Iterator<Item = &str> {
    let has_formula = has_formula(text);
    let is_latex = move |before: &str, command: &str| match command.as_bytes() {
        [b'\t' | b'\n', ..] => {
            LATEX_COMMANDS.contains(&command)
                || LATEX_FAMILIES.iter().any(|start| command.starts_with(start))
                || (has_formula && SHORT_LATEX_COMMANDS.contains(&command))
                || needs_operand(before)
        }
        [b'\r', first_letter, ..] => first_letter.is_ascii_lowercase(),
        // No text has a backspace or a form feed before a letter.
        _ => true,
    };
    controls_with_letters(text)
        .filter(move |(at, command)| is_latex(&text[..*at], command))
        .map(|(_, command)| command)
}

/// Whether `text` has LaTeX's notation for a formula. A price such as `$5` does not count.
fn has_formula(text: &str) -> bool {
    let opens_formula = |(at, _): (usize, &str)| text[at + 1..].starts_with(char::is_alphabetic);
    text.contains(['^', '\\']) || contains(text, "_{") || text.match_indices('$').any(opens_formula)
}

/// Whether `text` ends in the `A^` or `x_{` of a formula, which no white space would follow.
fn needs_operand(text: &str) -> bool {
    let base = ["^", "^{", "_{"].iter().find_map(|operator| text.strip_suffix(operator));
    base.is_some_and(|base| {
        base.ends_with(|ch: char| ch.is_alphanumeric() || matches!(ch, ')' | '}'))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(value: &str, input: &str) -> Option<Artefact> {
        Artefact::find(value, &Source::new(input, SourceCoverage::Messages))
    }

    #[test]
    fn each_kind_of_artefact_is_found() {
        assert_eq!(find("2 \times 3", "two by three"), Some(Artefact::LostBackslash));
        assert_eq!(find("Oslo</｜DSML｜parameter>", "Oslo"), Some(Artefact::SpecialToken));
        assert_eq!(find("<string>xx", "Oslo"), Some(Artefact::Placeholder));
    }

    #[test]
    fn what_the_input_has_too_is_data() {
        assert_eq!(find("<string>", "The type is List<string>."), None);
        assert_eq!(find("id\text", "id\text\n1\t204"), None);
    }

    #[test]
    fn tabs_and_line_breaks_between_words_are_data() {
        assert_eq!(find("name\tvalue\r\nnext line", ""), None);
    }
}
