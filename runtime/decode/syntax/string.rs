//! Parses a string, and tells its closing quote from a bare one inside it.

use super::{Parser, Place, SyntaxError, is_quote, narrow, starts_with_key};
use crate::Repair;
use crate::json::ByteRange;

const STRAY_QUOTE: SyntaxError = SyntaxError::Expected("quotes inside a string to be escaped");

/// What a quote inside a value does.
enum Role {
    Ends,
    OpensPair,
    ClosesPair,
    /// An inch mark or an apostrophe.
    Stands,
}

impl Parser<'_, '_> {
    #[inline(always)]
    pub(super) fn string(&mut self, opener: char, place: Place) -> Result<ByteRange, SyntaxError> {
        self.at += opener.len_utf8();
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        let len = if opener == '"' { plain_len(rest) } else { 0 };
        if opener == '"' && matches!(rest[len..], [b'"', b',' | b':' | b'}' | b']', ..]) {
            self.at += len + 1;
            return Ok(self.span.part(start, len));
        }
        self.string_into_scratch(opener, place)?;
        Ok(self.tree.add_text(&self.scratch))
    }

    #[inline(never)]
    fn string_into_scratch(&mut self, opener: char, place: Place) -> Result<(), SyntaxError> {
        self.scratch.clear();
        let closer = match opener {
            '“' => '”',
            '‘' => '’',
            _ => opener,
        };
        if opener != '"' {
            self.repairs.add(Repair::Quotes);
        }
        let mut pairs_open = 0_usize;
        loop {
            let rest = self.rest();
            let len = if closer == '"' { plain_len(rest.as_bytes()) } else { 0 };
            self.scratch.push_str(&rest[..len]);
            self.at += len;
            let letter = self.rest().chars().next().ok_or(SyntaxError::Cut)?;
            self.at += letter.len_utf8();
            match letter {
                // \n, \u00e9
                '\\' => {
                    self.escape(closer)?;
                    continue;
                }
                _ if letter == closer => {
                    match self.role(closer, place, pairs_open > 0)? {
                        Role::Ends => return Ok(()),
                        Role::OpensPair => pairs_open += 1,
                        Role::ClosesPair => pairs_open -= 1,
                        Role::Stands => {}
                    }
                    self.repairs.add(Repair::InnerQuote);
                }
                // “the “best” one”
                _ if letter == opener => pairs_open += 1,
                // With mixed delimiters, the string could swallow the keys that follow it.
                '"' if closer != '\'' => return Err(STRAY_QUOTE),
                // A string that is the whole answer ends on its line, or is prose.
                '\n' if place == Place::Root => return Err(SyntaxError::Cut),
                // A raw tab or line break
                ..' ' => self.repairs.add(Repair::ControlCharacter),
                _ => {}
            }
            self.scratch.push(letter);
        }
    }

    /// The role of the quote just read.
    fn role(&self, quote: char, place: Place, pair_open: bool) -> Result<Role, SyntaxError> {
        let rest = self.rest();
        let ahead = rest.trim_start();
        let (before, touching) = (self.scratch.chars().next_back(), rest.chars().next());
        let in_word = before.is_some_and(char::is_alphanumeric)
            && touching.is_some_and(char::is_alphanumeric);
        let next = ahead.chars().next().map(narrow);
        let comment = ["//", "/*", "# "].iter().any(|start| ahead.starts_with(start));
        let delimited = comment || matches!(next, None | Some(',' | ':' | '}' | ']'));
        let spaced_quote = next.is_some_and(is_quote) && touching != next;
        // An item with a space at its edge may be half of one string, as in Python.
        let next_entry = rest[..rest.len() - ahead.len()].contains('\n')
            && match place {
                Place::Item => spaced_quote && before != Some(' ') && !ahead.starts_with("\" "),
                _ => spaced_quote && starts_with_key(ahead),
            };
        Ok(match quote {
            _ if matches!(place, Place::Root | Place::Key) => Role::Ends,
            // 'it's'
            '\'' | '’' if in_word => Role::Stands,
            // “the “best” one”
            '”' | '’' if pair_open => Role::ClosesPair,
            // "a", or "a" with the next entry on a line of its own
            _ if !pair_open && (delimited || next_entry || quote != '"') => Role::Ends,
            // From here on, a bare straight quote. "a" "b", "3" #8 screws"
            _ if spaced_quote || next == Some('#') => return Err(STRAY_QUOTE),
            // "say "hi" twice"
            _ if pair_open => {
                let after_comma = ahead.strip_prefix([',', '，']);
                let goes_on = place == Place::Member
                    && after_comma.is_some_and(|after| !starts_with_key(after));
                let hugs = before.is_some_and(|before| !before.is_whitespace() && before != ':');
                if hugs && (!delimited || goes_on) {
                    Role::ClosesPair
                } else {
                    return Err(STRAY_QUOTE);
                }
            }
            // "a 27" screen". In a list, an inch mark cannot be told from the end of an item.
            _ if before.is_some_and(|before| before.is_ascii_digit()) && place == Place::Member => {
                Role::Stands
            }
            // "say "hi
            _ if touching.is_some_and(char::is_alphanumeric) => Role::OpensPair,
            // "say "$5
            _ if before == Some(' ')
                && touching.is_some_and(|letter| !letter.is_whitespace() && letter != '"') =>
            {
                Role::OpensPair
            }
            _ => return Err(STRAY_QUOTE),
        })
    }

    fn escape(&mut self, closer: char) -> Result<(), SyntaxError> {
        let letter = self.rest().chars().next().ok_or(SyntaxError::Cut)?;
        self.at += letter.len_utf8();
        let meant = match letter {
            '"' | '\\' | '/' => letter,
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => self.code_point()?,
            _ if letter == '\'' || letter == closer => {
                self.repairs.add(Repair::Quotes);
                letter
            }
            _ => return Err(SyntaxError::Expected("a backslash inside a string to be doubled")),
        };
        self.scratch.push(meant);
        Ok(())
    }

    fn code_point(&mut self) -> Result<char, SyntaxError> {
        const MALFORMED: SyntaxError = SyntaxError::Expected("a valid `\\u` escape");
        let unit = |at: usize| {
            let hex = self.text.as_bytes().get(at..at + 4).ok_or(SyntaxError::Cut)?;
            let add =
                |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
            hex.iter().try_fold(0, add).ok_or(MALFORMED)
        };
        let first = unit(self.at)?;
        let paired =
            (0xD800..0xDC00).contains(&first) && self.text[self.at + 4..].starts_with("\\u");
        let second = if paired { Some(unit(self.at + 6)?) } else { None };
        self.at += if paired { 10 } else { 4 };
        let mut letters = char::decode_utf16([first].into_iter().chain(second));
        letters.next().and_then(Result::ok).ok_or(MALFORMED)
    }
}

/// How many bytes come before the first quote, backslash or control character.
#[inline]
fn plain_len(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Eight bytes at a time: a subtraction borrows into the top bit of each byte below the limit.
    let below =
        |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let (words, tail) = bytes.as_chunks();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let hits = equal(b'"') | equal(b'\\') | below(word, b' ');
        if hits != 0 {
            return index * 8 + hits.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | 0..b' ')).count()
}
