//! A `String` of fixed capacity, for const code.

use super::loops::each;
use super::text::Text;

/// The most bytes that one schema, example or prompt may take.
pub(crate) const MAX_TEXT: usize = 256 * 1024;

/// The most bytes of a compile error that is put together from pieces.
const MAX_MESSAGE: usize = 1024;

/// A buffer that stores text while it has room, and only counts it from then on. So a first pass
/// into a small buffer tells how large a second one must be.
///
/// Make a `Buffer<[u8; N]>`, and write to it as a `&mut Buffer`.
///
/// # Invariants
///
/// - `capacity` is the length of `bytes`.
/// - While `len <= capacity`, `bytes[..len]` is UTF-8, because only whole strings and ASCII bytes
///   are appended, and `len` never falls.
pub struct Buffer<Bytes: ?Sized = [u8]> {
    len: usize,
    capacity: usize,
    bytes: Bytes,
}

impl<const CAPACITY: usize> Buffer<[u8; CAPACITY]> {
    pub(crate) const fn new() -> Self {
        Self { len: 0, capacity: CAPACITY, bytes: [0; CAPACITY] }
    }
}

impl Buffer {
    /// Fails the compilation with a message made of `pieces`, since const code has no `format!`.
    #[track_caller]
    pub const fn fail(pieces: &[&str]) -> ! {
        let message: &mut Buffer = &mut Buffer::<[u8; MAX_MESSAGE]>::new();
        each!(piece in pieces => {
            if message.len + piece.len() <= message.capacity {
                message.push(piece);
            }
        });
        panic!("{}", message.text())
    }

    /// How many bytes were written, or would have been with more room.
    pub(crate) const fn len(&self) -> usize {
        self.len
    }

    /// Whether the text has passed [`MAX_TEXT`]. A writer stops then, since its text is refused.
    pub(crate) const fn is_over_limit(&self) -> bool {
        self.len > MAX_TEXT
    }

    /// What was written, or nothing if it did not fit.
    #[allow(unsafe_code, reason = "the checked conversion costs the evaluator steps for each byte")]
    pub(crate) const fn text(&self) -> &str {
        if self.len > self.capacity {
            return "";
        }
        let written = self.bytes.split_at(self.len).0;
        // SAFETY: the fields are private, and every method keeps the type's invariants.
        unsafe { str::from_utf8_unchecked(written) }
    }

    #[allow(unsafe_code, reason = "a raw copy costs the evaluator one step, whatever its length")]
    pub(crate) const fn push(&mut self, text: &str) {
        let start = self.len;
        let added = text.len();
        self.len += added;
        if self.len > self.capacity {
            return;
        }

        // SAFETY: `capacity` is the length of `bytes`, so `start + added` is within them. They are
        // borrowed mutably, and so cannot overlap `text`.
        unsafe {
            let target = (&raw mut self.bytes as *mut u8).add(start);
            std::ptr::copy_nonoverlapping(text as *const str as *const u8, target, added);
        }
    }

    /// Writes one ASCII character. It is cheaper than [`push`](Self::push).
    pub(crate) const fn push_ascii(&mut self, byte: u8) {
        if self.len < self.capacity {
            // The mask keeps the text UTF-8 whatever the caller passes.
            self.bytes[self.len] = byte & 0x7f;
        }
        self.len += 1;
    }

    pub(crate) const fn push_integer(&mut self, number: i128) {
        if number < 0 {
            self.push_ascii(b'-');
        }

        let magnitude = number.unsigned_abs();
        let mut place = 1;
        while magnitude / place >= 10 {
            place *= 10;
        }
        while place > 0 {
            self.push_ascii(b'0' + (magnitude / place % 10) as u8);
            place /= 10;
        }
    }

    /// Writes `text` as a JSON string, with its quotes.
    pub(crate) const fn push_quoted(&mut self, text: Text) {
        self.push_ascii(b'"');
        if text.plain {
            self.push(text.raw);
        } else {
            self.push_escaped(text.raw);
        }
        self.push_ascii(b'"');
    }

    /// Writes `text` as the inside of a JSON string.
    pub(crate) const fn push_escaped(&mut self, text: &str) {
        let mut unwritten = text;
        let mut plain_bytes = 0;
        each!(byte in text.as_bytes() => {
            if !matches!(*byte, b'"' | b'\\' | ..b' ') {
                plain_bytes += 1;
                continue;
            }

            let (plain, rest) = unwritten.split_at(plain_bytes);
            self.push(plain);
            self.push_escape(*byte);
            unwritten = rest.split_at(1).1;
            plain_bytes = 0;
        });
        self.push(unwritten);
    }

    const fn push_escape(&mut self, byte: u8) {
        const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";
        match byte {
            b'"' => self.push(r#"\""#),
            b'\\' => self.push(r"\\"),
            b'\n' => self.push(r"\n"),
            control => {
                self.push(r"\u00");
                self.push_ascii(HEX_DIGITS[control as usize / 16]);
                self.push_ascii(HEX_DIGITS[control as usize % 16]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_does_not_fit_is_counted_and_not_shown() {
        let buffer: &mut Buffer = &mut Buffer::<[u8; 4]>::new();
        buffer.push("blå");
        assert_eq!(buffer.text(), "blå");

        buffer.push("bær");
        assert_eq!(buffer.len(), 8);
        assert_eq!(buffer.text(), "");
    }

    #[test]
    fn a_quoted_text_reads_back_as_json() {
        let raw = "\"å\"\\\n\t\u{1f} end";
        let buffer: &mut Buffer = &mut Buffer::<[u8; 64]>::new();
        buffer.push_quoted(Text { raw, plain: false });
        assert_eq!(serde_json::from_str::<String>(buffer.text()).unwrap(), raw);
    }

    #[test]
    fn integers_are_written_as_display_writes_them() {
        for number in [0, 9, 10, -1, i128::MIN, i128::MAX] {
            let buffer: &mut Buffer = &mut Buffer::<[u8; 64]>::new();
            buffer.push_integer(number);
            assert_eq!(buffer.text(), number.to_string());
        }
    }
}
