//! Decodes the HTML entities that are left in text taken from web pages, such as `&amp;`.

/// The bytes of HTML's longest entity.
const MAX_LEN: usize = "&CounterClockwiseContourIntegral;".len();

/// An entity that was read.
pub(super) struct Entity {
    pub ch: char,
    /// Its bytes, from the `&` to the `;`.
    pub len: usize,
}

/// The entity that `text` starts with, if it starts with one that stands for one character.
pub(super) fn entity_at(text: &str) -> Option<Entity> {
    let len = text.bytes().take(MAX_LEN).position(|byte| byte == b';')? + 1;
    // What is no entity comes back unchanged, and so as more than one character.
    let ch = html_escape::decode_html_entities(&text[..len]).parse().ok()?;
    Some(Entity { ch, len })
}
