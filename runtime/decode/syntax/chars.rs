//! Classifies the characters and the bare words of loose JSON.

use crate::json::Node;

/// The ASCII for JSON's punctuation in its full-width form, which models write in Chinese replies.
/// Any other character is returned as it is.
pub(in crate::decode) fn to_ascii_punctuation(ch: char) -> char {
    match ch {
        '｛' => '{',
        '｝' => '}',
        '［' => '[',
        '］' => ']',
        '：' => ':',
        '，' => ',',
        _ => ch,
    }
}

/// Whether `ch` can open a string.
pub(in crate::decode) fn is_quote(ch: char) -> bool {
    matches!(ch, '"' | '\'' | '“' | '”' | '‘' | '＂')
}

/// The length in bytes of the unquoted key that `text` starts with, or 0 if there is none.
pub(in crate::decode) fn word_len(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_numeric() || first == '-') {
        return 0;
    }
    let is_in_word = |ch: char| ch.is_alphanumeric() || matches!(ch, '_' | '$' | '-');
    text.find(|ch| !is_in_word(ch)).unwrap_or(text.len())
}

/// Whether `text` starts with a comment in the style of JavaScript or Python.
pub(super) fn starts_with_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*") || text.starts_with("# ")
}

/// Whether `word` is a spelling of `true`, `false` or `null`.
pub(in crate::decode) fn is_literal(word: &str) -> bool {
    literal_node(word.as_bytes()).is_some()
}

pub(super) fn literal_node(word: &[u8]) -> Option<Node> {
    match word {
        b"true" | b"True" | b"TRUE" => Some(Node::True),
        b"false" | b"False" | b"FALSE" => Some(Node::False),
        b"null" | b"None" | b"Null" | b"NULL" => Some(Node::Null),
        _ => None,
    }
}
