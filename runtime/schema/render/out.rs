//! A text buffer for const code.

use crate::schema::shape::{Text, each};

/// The most that one schema, example or prompt may take.
pub(crate) const MAX_TEXT: usize = 256 * 1024;

/// Writes while there is room, and counts on when there is none.
///
/// Only whole strings and ASCII are ever written, over zeros, so `bytes[..len]` is always UTF-8.
pub(crate) struct Out<Bytes: ?Sized = [u8]> {
    len: usize,
    room: usize,
    bytes: Bytes,
}

impl<const ROOM: usize> Out<[u8; ROOM]> {
    pub(crate) const fn new() -> Self {
        Self { len: 0, room: ROOM, bytes: [0; ROOM] }
    }
}

impl Out {
    /// Fails the compilation with a message made of `pieces`.
    #[track_caller]
    pub(crate) const fn fail(pieces: &[&str]) -> ! {
        let out: &mut Out = &mut Out::<[u8; 1024]>::new();
        each!(piece in pieces => if out.len + piece.len() <= out.room { out.push(piece) });
        panic!("{}", out.text())
    }

    /// How many bytes were written, or would have been with more room.
    pub(crate) const fn len(&self) -> usize {
        self.len
    }

    /// What was written; empty if it did not fit.
    #[allow(unsafe_code)]
    pub(crate) const fn text(&self) -> &str {
        let len = if self.len <= self.room { self.len } else { 0 };
        // The checked conversion costs const evaluation several steps a byte.
        // SAFETY: the fields are private, and every method keeps the type's invariant.
        unsafe { str::from_utf8_unchecked(self.bytes.split_at(len).0) }
    }

    #[allow(unsafe_code)]
    pub(crate) const fn push(&mut self, text: &str) {
        let (start, len) = (self.len, text.len());
        self.len += len;
        if self.len <= self.room {
            // Const evaluation costs per step, and a raw copy is one step whatever its length.
            // SAFETY: `room` is the length of `bytes`, so `start + len` is within them. They are
            // borrowed mutably, and so cannot overlap `text`.
            unsafe {
                let to = (&raw mut self.bytes as *mut u8).add(start);
                std::ptr::copy_nonoverlapping(text as *const str as *const u8, to, len);
            }
        }
    }

    pub(crate) const fn ascii(&mut self, byte: u8) {
        if self.len < self.room {
            self.bytes[self.len] = byte & 0x7f;
        }
        self.len += 1;
    }

    /// Takes back the `}` that was written last.
    pub(crate) const fn reopen(&mut self) {
        assert!(self.len > self.room || self.bytes[self.len - 1] == b'}');
        self.len -= 1;
    }

    /// Writes the inside of a JSON string.
    pub(crate) const fn escape(&mut self, text: Text) {
        if text.plain { self.push(text.raw) } else { self.escape_all(text.raw) }
    }

    pub(crate) const fn escape_all(&mut self, text: &str) {
        let (mut rest, mut plain) = (text, 0);
        each!(byte in text.as_bytes() => {
            if !matches!(*byte, b'"' | b'\\' | ..b' ') {
                plain += 1;
                continue;
            }
            let (before, after) = rest.split_at(plain);
            self.push(before);
            (rest, plain) = (after.split_at(1).1, 0);
            match *byte {
                b'"' => self.push("\\\""),
                b'\\' => self.push("\\\\"),
                b'\n' => self.push("\\n"),
                control => {
                    self.push("\\u00");
                    self.ascii(b'0' + control / 16);
                    self.ascii(b"0123456789abcdef"[control as usize % 16]);
                }
            }
        });
        self.push(rest);
    }

    /// Writes `text` between two pieces of syntax.
    pub(crate) const fn between(&mut self, before: &str, text: Text, after: &str) {
        self.push(before);
        self.escape(text);
        self.push(after);
    }

    pub(crate) const fn number(&mut self, number: i128) {
        if number < 0 {
            self.ascii(b'-');
        }
        let magnitude = number.unsigned_abs();
        let mut unit = 1;
        while magnitude / unit >= 10 {
            unit *= 10;
        }
        while unit > 0 {
            self.ascii(b'0' + (magnitude / unit % 10) as u8);
            unit /= 10;
        }
    }
}
