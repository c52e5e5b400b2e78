//! Recognises the tags that a model writes around its reasoning, its calls and its answer.
//!
//! Text goes in, and a [`Tag`] comes out if it is one that has a meaning here. Any other tag is
//! prose. There are two kinds: XML-like tags such as `<think>`, and the model's special tokens, which
//! have bars, such as `<｜tool▁sep｜>`.

/// The longest tag, with its attributes. The limit keeps the search for `>` short.
const MAX_TAG_BYTES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TagRole {
    Reasoning,
    /// A part of a call, which the tool's name may follow.
    Call,
    /// A call whose arguments are `Parameter`s, or JSON.
    Invoke,
    Parameter,
    /// It says no more than "here it is", or "that was all".
    Frame,
}

/// The names of tags, which match in any letter case.
const TAG_NAMES: &[(TagRole, &[&str])] = &[
    (TagRole::Reasoning, &["think", "thinking", "thought", "reasoning"]),
    (TagRole::Call, &["tool_call", "tool_calls", "tool_use", "function_call", "function_calls"]),
    (TagRole::Invoke, &["invoke"]),
    (TagRole::Parameter, &["parameter"]),
    (TagRole::Frame, &["answer", "json", "output", "response", "result", "function"]),
];

/// How DeepSeek's special tokens start, after their bar.
const TOKEN_PREFIXES: &[(TagRole, &[&str])] =
    &[(TagRole::Call, &["DSML", "tool▁", "tool_"]), (TagRole::Frame, &["end▁of▁", "begin▁of▁"])];

/// How the name of a tag such as `<function=save>` starts. Qwen's models write calls that way.
const FUNCTION_PREFIX: &str = "function=";

/// The tokens without bars with which Llama 2, Mistral and Gemma end their turn.
const PLAIN_STOP_TOKENS: &[&str] = &["/s", "eos", "end_of_turn"];

pub(super) struct Tag<'a> {
    pub role: TagRole,
    pub is_closing: bool,
    /// Whether it is one of the model's special tokens, as `<｜DSML｜invoke>` is.
    pub is_special_token: bool,
    /// Its first word, without bars or `DSML`.
    pub name: &'a str,
    attributes: &'a str,
    /// Its length in bytes, with the angle brackets.
    pub len: usize,
}

impl<'a> Tag<'a> {
    pub(super) fn at_start_of(text: &'a str) -> Option<Self> {
        let inside = inside_angle_brackets(text)?;
        let token_role = role_of_special_token(inside);

        let body = inside.trim_start_matches(['/', ' ']).trim_matches(is_padding);
        let body = body.trim_start_matches("DSML").trim_start_matches(is_padding);
        let (name, attributes) = body.split_once(char::is_whitespace).unwrap_or((body, ""));

        let listed_role = find_role(TAG_NAMES, &|known| known.eq_ignore_ascii_case(name));
        let role = match listed_role.or(token_role) {
            Some(role) => role,
            None if name.starts_with(FUNCTION_PREFIX) => TagRole::Call,
            None => return None,
        };
        Some(Self {
            role,
            is_closing: inside.trim_start().starts_with('/'),
            is_special_token: token_role.is_some(),
            name,
            attributes,
            len: inside.len() + "<>".len(),
        })
    }

    /// The value of an attribute, which must be in quotes.
    pub(super) fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        loop {
            let (key, quoted) = rest.split_once('=')?;
            let quoted = quoted.trim_start();
            let quote = quoted.chars().next().filter(|ch| matches!(ch, '"' | '\''))?;
            let (value, after) = quoted[1..].split_once(quote)?;
            if key.trim() == name {
                return Some(value);
            }
            rest = after;
        }
    }

    /// The tool that `<invoke name="save">` or `<function=save>` names.
    pub(super) fn tool(&self) -> Option<&'a str> {
        self.name.strip_prefix(FUNCTION_PREFIX).or_else(|| self.attribute("name"))
    }
}

/// A tag and its place in a text.
pub(super) struct FoundTag<'a> {
    pub tag: Tag<'a>,
    pub start: usize,
}

impl FoundTag<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.tag.len
    }
}

pub(super) fn tags_in(text: &str) -> impl Iterator<Item = FoundTag<'_>> {
    text.match_indices('<').filter_map(|(start, _)| {
        let tag = Tag::at_start_of(&text[start..])?;
        Some(FoundTag { tag, start })
    })
}

/// Whether `text` holds one of the model's special tokens, even one that is cut off.
pub(in crate::decode) fn holds_special_token(text: &str) -> bool {
    text.match_indices('<').any(|(at, _)| role_of_special_token(&text[at + 1..]).is_some())
}

/// The length of the token that `text` starts with, if it is one that any model could end its turn
/// with. Most have the form `<|word|>`.
pub(super) fn stop_token_len(text: &str) -> Option<usize> {
    let inside = inside_angle_brackets(text)?;
    let between_bars = inside.strip_prefix(is_bar).and_then(|rest| rest.strip_suffix(is_bar));
    let is_token = match between_bars {
        Some(name) => !name.contains(char::is_whitespace),
        None => PLAIN_STOP_TOKENS.contains(&inside),
    };
    is_token.then_some(inside.len() + "<>".len())
}

/// What stands between the `<` that `text` starts with and its `>`.
fn inside_angle_brackets(text: &str) -> Option<&str> {
    let text = &text[..text.floor_char_boundary(MAX_TAG_BYTES)];
    let rest = text.strip_prefix('<')?;
    let end = rest.find(['<', '>'])?;
    rest[end..].starts_with('>').then_some(&rest[..end])
}

/// The role of the special token that `text` starts with, given from just after its `<`.
fn role_of_special_token(text: &str) -> Option<TagRole> {
    let after_bar = text.trim_start_matches(['/', ' ']).strip_prefix(is_bar)?;
    let name = after_bar.trim_start_matches(is_padding);
    find_role(TOKEN_PREFIXES, &|prefix| name.starts_with(prefix))
}

#[inline(never)]
fn find_role(table: &[(TagRole, &[&str])], matches: &dyn Fn(&str) -> bool) -> Option<TagRole> {
    for (role, words) in table {
        if words.iter().any(|word| matches(word)) {
            return Some(*role);
        }
    }
    None
}

/// DeepSeek's bar is `｜`. A model that spells a token out may write any character that looks like it.
fn is_bar(ch: char) -> bool {
    matches!(ch, '｜' | '|' | '‖' | '¦' | '│' | '∣' | '丨')
}

fn is_padding(ch: char) -> bool {
    is_bar(ch) || ch == ' '
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dsml_tag_gives_its_role_and_attributes() {
        let text = "<｜DSML｜parameter name=\"city\" string='true'>";
        let tag = Tag::at_start_of(text).unwrap();

        assert_eq!(tag.role, TagRole::Parameter);
        assert!(tag.is_special_token);
        assert_eq!(tag.len, text.len());
        assert_eq!(tag.attribute("name"), Some("city"));
        assert_eq!(tag.attribute("string"), Some("true"));
    }

    #[test]
    fn unknown_and_unclosed_tags_are_prose() {
        let found: Vec<_> =
            tags_in("<b>1 < 2</b> <think </THINK>").map(|found| found.tag.name).collect();
        assert_eq!(found, ["THINK"]);
    }

    #[test]
    fn a_special_token_counts_even_when_it_is_cut_off() {
        assert!(holds_special_token("Oslo</|DSML|para"));
        assert!(!holds_special_token("f <| x"));
    }
}
