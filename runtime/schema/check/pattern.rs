//! Matches a regex in const code, for an example whose `pattern` is on another type and so out of
//! its derive's sight. It follows the set of places in the text that the pattern so far can reach.

use crate::schema::shape::each;

/// Bit `n` stands for the place before byte `n` of the text.
type Places = u128;

struct Matcher<'a> {
    pattern: &'a [u8],
    text: &'a [u8],
    /// Set by syntax that is not followed here: flags, rare escapes and operations on classes.
    unsure: bool,
}

/// False only if the valid regex `pattern` surely matches nowhere in `text`.
pub const fn may_match(pattern: &str, text: &str) -> bool {
    let mut matcher = Matcher { pattern: pattern.as_bytes(), text: text.as_bytes(), unsure: false };
    text.len() > 126 || matcher.group(0, (2 << text.len()) - 1).1 != 0 || matcher.unsure
}

/// The character at `at`, and the place after it.
const fn letter(bytes: &[u8], at: usize) -> (u32, usize) {
    let len = bytes[at].leading_ones() as usize + bytes[at].is_ascii() as usize;
    // Unshifted bytes order characters as their code points do.
    let mut code = 0;
    each!(byte in bytes.split_at(at).1.split_at(len).0 => code = code << 8 | *byte as u32);
    (code, at + len)
}

impl Matcher<'_> {
    const fn rest(&self, at: usize) -> &[u8] {
        self.pattern.split_at(at).1
    }

    /// Follows alternatives up to a `)` or the end, and gives that place in the pattern too.
    const fn group(&mut self, mut at: usize, from: Places) -> (usize, Places) {
        let (mut done, mut here) = (0, from);
        loop {
            match self.rest(at) {
                [] | [b')', ..] => return (at + 1, done | here),
                [b'|', ..] => (at, done, here) = (at + 1, done | here, from),
                _ => (at, here) = self.repeated(at, here),
            }
        }
    }

    const fn repeated(&mut self, atom: usize, from: Places) -> (usize, Places) {
        let (mut at, once) = self.atom(atom, from);
        let (min, max) = match self.rest(at) {
            [b'?', ..] => (0, 1),
            [b'*', ..] => (0, usize::MAX),
            [b'+', ..] => (1, usize::MAX),
            [b'{', ..] => {
                let (mut counts, mut side) = ([0; 2], 0);
                while self.pattern[at] != b'}' {
                    match self.pattern[at] {
                        b',' => side = 1,
                        digit @ b'0'..=b'9' => {
                            counts[side] = counts[side] * 10 + (digit - b'0') as usize
                        }
                        _ => {}
                    }
                    at += 1;
                }
                (counts[0], if self.pattern[at - 1] == b',' { usize::MAX } else { counts[side] })
            }
            _ => return (at, once),
        };
        let (mut count, mut here, mut reached) = (0, from, 0);
        while here != 0 && count <= max {
            if count >= min {
                (here, reached) = (here & !reached, here | reached);
            }
            (count, here) = (count + 1, self.atom(atom, here).1);
        }
        (at + 1 + matches!(self.rest(at + 1), [b'?', ..]) as usize, reached)
    }

    const fn atom(&mut self, at: usize, from: Places) -> (usize, Places) {
        match self.rest(at) {
            [b'(', b'?', b':', ..] => return self.group(at + 3, from),
            [b'(', b'?', ..] | [b'?' | b'*' | b'+' | b'{', ..] => self.unsure = true,
            [b'(', ..] => return self.group(at + 1, from),
            [b'^', ..] => return (at + 1, from & 1),
            [b'$', ..] => return (at + 1, from & 1 << self.text.len()),
            _ => {}
        }
        let (mut todo, mut reached) = (from & !(1 << self.text.len()), 0);
        while todo != 0 {
            let place = todo.trailing_zeros() as usize;
            todo &= todo - 1;
            if self.text[place] & 0xC0 != 0x80 {
                let (code, after) = letter(self.text, place);
                reached |= (self.class(at, code).1 as Places) << after;
            }
        }
        (self.class(at, 0).0, reached)
    }

    /// The end of the pattern for one character at `at`, and whether it takes `code`.
    const fn class(&mut self, mut at: usize, code: u32) -> (usize, bool) {
        let negated = match self.rest(at) {
            [b'.', ..] => return (at + 1, code != b'\n' as u32),
            [b'[', rest @ ..] => matches!(rest, [b'^', ..]),
            _ => return self.single(at, code),
        };
        at += 1 + negated as usize;
        let (first, mut found) = (at, false);
        while at < self.pattern.len() && (at == first || self.pattern[at] != b']') {
            let (low, after) = letter(self.pattern, at);
            let takes;
            (at, takes) = match (self.pattern[at], self.rest(after)) {
                (b'[', _)
                | (_, [b'-', b'\\' | b'-', ..])
                | (b'\\', [_, b'-', ..=b'\\' | b'^'.., ..]) => {
                    self.unsure = true;
                    (after, true)
                }
                (..b'\\' | b']'.., [b'-', ..=b'\\' | b'^'.., ..]) => {
                    let (high, end) = letter(self.pattern, after + 1);
                    (end, low <= code && code <= high)
                }
                _ => self.single(at, code),
            };
            found |= takes;
        }
        (if at < self.pattern.len() { at + 1 } else { at }, found != negated)
    }

    const fn single(&mut self, at: usize, code: u32) -> (usize, bool) {
        let [b'\\', escaped, ..] = *self.rest(at) else {
            let (own, end) = letter(self.pattern, at);
            return (end, own == code);
        };
        let byte = if code < 128 { code as u8 } else { 128 };
        let takes = match escaped {
            b'd' | b'D' => byte.is_ascii_digit(),
            b'w' | b'W' => byte.is_ascii_alphanumeric() || byte == b'_',
            b's' | b'S' => matches!(byte, b' ' | b'\t'..=b'\r'),
            _ => {
                self.unsure |= escaped.is_ascii_alphanumeric() || matches!(escaped, b'<' | b'>');
                byte == escaped
            }
        };
        (at + 2, takes != escaped.is_ascii_uppercase())
    }
}
