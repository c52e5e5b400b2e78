//! The tags that a model writes around its reasoning, its calls and its answer.

const MAX_TAG: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Reasoning,
    /// Part of a call, which the tool's name may follow.
    Call,
    /// A call whose arguments are `Parameter`s, or JSON.
    Invoke,
    Parameter,
    /// It says no more than "here it is", or "that was all".
    Frame,
}

/// Every tag that has a meaning, in extraction and in chats. Any other is prose.
const TAGS: &[(Role, &[&str])] = &[
    (Role::Reasoning, &["think", "thinking", "thought", "reasoning"]),
    (Role::Call, &["tool_call", "tool_calls", "tool_use", "function_call", "function_calls"]),
    (Role::Invoke, &["invoke"]),
    (Role::Parameter, &["parameter"]),
    (Role::Frame, &["answer", "json", "output", "response", "result", "function"]),
];

/// How the model's own tokens start, after their bars. Bars make even an unlisted word a tag.
const TOKENS: &[(Role, &[&str])] =
    &[(Role::Call, &["DSML", "tool▁", "tool_"]), (Role::Frame, &["end▁of▁", "begin▁of▁"])];

pub(super) struct Tag<'a> {
    pub role: Role,
    pub closing: bool,
    /// Whether it is one of the model's own tokens, as `<｜DSML｜invoke>` is.
    pub barred: bool,
    pub word: &'a str,
    attributes: &'a str,
    pub len: usize,
}

fn is_bar(letter: char) -> bool {
    matches!(letter, '｜' | '|' | '‖' | '¦' | '│' | '∣' | '丨')
}

fn is_padding(letter: char) -> bool {
    is_bar(letter) || letter == ' '
}

fn look_up(table: &[(Role, &[&str])], test: impl Fn(&str) -> bool) -> Option<Role> {
    table.iter().find(|(_, words)| words.iter().any(|word| test(word))).map(|(role, _)| *role)
}

/// The role of the token that goes on from a `<` with `body`.
fn token(body: &str) -> Option<Role> {
    let body = body.trim_start_matches(['/', ' ']).strip_prefix(is_bar)?;
    let word = body.trim_start_matches(is_padding);
    look_up(TOKENS, |start| word.starts_with(start))
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    pub(super) fn at(text: &'a str) -> Option<Self> {
        let inside = text[..text.floor_char_boundary(MAX_TAG)].strip_prefix('<')?;
        let inside =
            &inside[..inside.find(['<', '>']).filter(|end| inside[*end..].starts_with('>'))?];
        let (closing, token) = (inside.trim_start().starts_with('/'), token(inside));
        let body = inside.trim_start_matches(['/', ' ']).trim_matches(is_padding);
        let body = body.trim_start_matches("DSML").trim_start_matches(is_padding);
        let (word, attributes) = body.split_once(char::is_whitespace).unwrap_or((body, ""));
        let listed = look_up(TAGS, |known| known.eq_ignore_ascii_case(word));
        let role = listed.or(token).or(word.starts_with("function=").then_some(Role::Call))?;
        let len = inside.len() + 2;
        Some(Self { role, closing, barred: token.is_some(), word, attributes, len })
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        loop {
            let (key, value) = rest.split_once('=')?;
            let quote =
                value.trim_start().chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
            let (value, after) = value.trim_start()[1..].split_once(quote)?;
            if key.trim() == name {
                return Some(value);
            }
            rest = after;
        }
    }

    /// The tool that `<invoke name="f">` or `<function=f>` names.
    pub(super) fn tool(&self) -> Option<&'a str> {
        self.word.strip_prefix("function=").or_else(|| self.attribute("name"))
    }
}

/// Every tag in `text`, with its offset.
pub(super) fn tags(text: &str) -> impl Iterator<Item = (usize, Tag<'_>)> {
    text.match_indices('<').filter_map(|(at, _)| Some((at, Tag::at(&text[at..])?)))
}

/// The length of the block of reasoning that `text` starts with, if it is closed. Only a tag of the
/// same word closes it.
pub(super) fn block_len(text: &str, opener: &Tag) -> Option<usize> {
    let mut depth = 0;
    let mut own = tags(text).filter(|(_, tag)| tag.word.eq_ignore_ascii_case(opener.word));
    own.find_map(|(at, tag)| {
        depth += if tag.closing { -1 } else { 1 };
        (depth == 0).then_some(at + tag.len)
    })
}

/// The first tag of reasoning in `text`, if it closes a block that the prompt opened.
pub(super) fn unopened_closer(text: &str) -> Option<(usize, Tag<'_>)> {
    tags(text).find(|(_, tag)| tag.role == Role::Reasoning).filter(|(_, tag)| tag.closing)
}

/// Whether `text` holds one of the model's own tokens, whole or torn.
pub(in crate::decode) fn holds_token(text: &str) -> bool {
    text.match_indices('<').any(|(at, _)| token(&text[at + 1..]).is_some())
}
