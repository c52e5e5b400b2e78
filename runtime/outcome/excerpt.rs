//! Shortens text from outside so that it can stand in a one-line message.

/// At most `max_chars` characters of `text`, with each control character replaced by a space. An
/// ellipsis marks a cut.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let end = text.char_indices().nth(max_chars).map_or(text.len(), |(end, _)| end);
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
    fn the_limit_is_in_characters_and_a_cut_is_marked() {
        assert_eq!(excerpt("café", 4), "café");
        assert_eq!(excerpt("café", 3), "caf…");
        assert_eq!(excerpt("北京市朝阳区", 3), "北京市…");
    }

    #[test]
    fn line_breaks_become_spaces() {
        assert_eq!(excerpt("one\r\ntwo", 40), "one  two");
    }
}
