//! A text buffer for const code.

use crate::schema::shape::{Text, each};

/// The most that one schema, example or prompt may take.
pub(crate) const MAX_TEXT: usize = 256 * 1024;

/// Writes while there is room, and counts on when there is none.
pub(crate) struct Out<'a> {
    buffer: &'a mut [u8],
    room: usize,
    pub len: usize,
}

impl<'a> Out<'a> {
    pub(crate) const fn new(buffer: &'a mut [u8]) -> Self {
        Self { room: buffer.len(), buffer, len: 0 }
    }

    /// Fails the compilation with a message made of `pieces`.
    #[track_caller]
    pub(crate) const fn fail(pieces: &[&str]) -> ! {
        let mut buffer = [0; 1024];
        let mut out = Out::new(&mut buffer);
        each!(piece in pieces => if out.len + piece.len() <= out.room { out.push(piece) });
        let len = out.len;
        panic!("{}", text_of(&buffer, len))
    }

    #[allow(unsafe_code)]
    pub(crate) const fn push(&mut self, text: &str) {
        let (start, len) = (self.len, text.len());
        self.len += len;
        if self.len <= self.room {
            // Const evaluation costs per step, and a raw copy is one step whatever its length.
            // SAFETY: `start + len` is within the buffer, which is borrowed mutably and so cannot
            // overlap `text`.
            unsafe {
                let to = (&raw mut *self.buffer as *mut u8).add(start);
                std::ptr::copy_nonoverlapping(text as *const str as *const u8, to, len);
            }
        }
    }

    /// Writes one byte of a text whose other bytes follow.
    pub(crate) const fn byte(&mut self, byte: u8) {
        if self.len < self.room {
            self.buffer[self.len] = byte;
        }
        self.len += 1;
    }

    /// Writes the inside of a JSON string.
    pub(crate) const fn escape(&mut self, text: Text) {
        if text.plain {
            return self.push(text.raw);
        }
        each!(byte in text.raw.as_bytes() => match *byte {
            b'"' => self.push("\\\""),
            b'\\' => self.push("\\\\"),
            b'\n' => self.push("\\n"),
            b'\r' => self.push("\\r"),
            b'\t' => self.push("\\t"),
            control @ ..b' ' => {
                self.push("\\u00");
                self.byte(b'0' + control / 16);
                self.byte(b"0123456789abcdef"[control as usize % 16]);
            }
            byte => self.byte(byte),
        });
    }

    /// Writes `text` between two pieces of syntax.
    pub(crate) const fn between(&mut self, before: &str, text: Text, after: &str) {
        self.push(before);
        self.escape(text);
        self.push(after);
    }

    pub(crate) const fn number(&mut self, number: i128) {
        if number < 0 {
            self.byte(b'-');
        }
        let magnitude = number.unsigned_abs();
        let mut unit = 1;
        while magnitude / unit >= 10 {
            unit *= 10;
        }
        while unit > 0 {
            self.byte(b'0' + (magnitude / unit % 10) as u8);
            unit /= 10;
        }
    }
}

/// The first `len` bytes of a buffer that an [`Out`] filled without running out of room.
#[allow(unsafe_code)]
pub(super) const fn text_of(buffer: &[u8], len: usize) -> &str {
    // The checked conversion costs const evaluation several steps a byte.
    // SAFETY: `Out` is given whole strings, ASCII, or all the bytes of a string in order.
    unsafe { str::from_utf8_unchecked(buffer.split_at(len).0) }
}
