//! Shortens text from outside so that it can stand in a one-line message.

/// At most `max_bytes` of `text`, with each control character replaced by a space. An ellipsis
/// marks a cut.
pub(crate) fn excerpt(text: &str, max_bytes: usize) -> String {
    let end = text.floor_char_boundary(max_bytes);
    let mut excerpt = text[..end].replace(char::is_control, " ");
    if end < text.len() {
        excerpt.push('…');
    }
    excerpt
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn a_cut_is_marked_and_never_splits_a_character() {
        assert_eq!(excerpt("café", 5), "café");
        assert_eq!(excerpt("café", 4), "caf…");
    }

    #[test]
    fn line_breaks_become_spaces() {
        assert_eq!(excerpt("one\r\ntwo", 40), "one  two");
    }
}
