//! Gives each tool that is added at run time a name that the service takes.
//!
//! MCP servers have names such as `files.read`, of up to 128 characters. The service takes at most
//! 64, of letters, digits, `_` and `-`.

use std::borrow::Cow;

const MAX_SENT_BYTES: usize = 64;
const MAX_GIVEN_BYTES: usize = 128;

/// What MCP servers and their gateways put between the parts of a name.
const SEPARATORS: [char; 3] = ['.', '/', ':'];

/// Whether a caller may give a tool this name.
pub(super) fn can_be_given(name: &str) -> bool {
    let is_allowed = |ch: char| is_legal(ch) || SEPARATORS.contains(&ch);
    (1..=MAX_GIVEN_BYTES).contains(&name.len()) && name.chars().all(is_allowed)
}

/// The name under which the model knows the tool `name`. A legal name stays as it is.
///
/// Any other ends in a hash of the original, so `files.read` and `files/read` stay distinct. The
/// result depends on nothing but `name`. It stands in stored histories, and must never change.
pub(super) fn sent_name(name: &str) -> Cow<'_, str> {
    if name.len() <= MAX_SENT_BYTES && name.chars().all(is_legal) {
        return name.into();
    }
    let suffix = format!("_{:08x}", fnv1a(name));
    let legal_chars = name.chars().map(|ch| if is_legal(ch) { ch } else { '_' });
    let stem: String = legal_chars.take(MAX_SENT_BYTES - suffix.len()).collect();
    (stem + &suffix).into()
}

fn is_legal(ch: char) -> bool {
    ch.is_ascii_alphanumeric() || matches!(ch, '_' | '-')
}

/// The 32-bit FNV-1a hash. Unlike the standard library's, it is the same in every release.
fn fnv1a(text: &str) -> u32 {
    let mut hash: u32 = 0x811c_9dc5;
    for byte in text.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    hash
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_the_published_one() {
        assert_eq!(fnv1a("foobar"), 0xbf9c_f968);
    }

    #[test]
    fn long_names_that_differ_only_at_the_end_stay_distinct() {
        let first = "x".repeat(127) + "a";
        let second = "x".repeat(127) + "b";
        assert_eq!(sent_name(&first).len(), MAX_SENT_BYTES);
        assert_ne!(sent_name(&first), sent_name(&second));
    }
}
