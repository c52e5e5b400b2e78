//! Tells from the input whether a string of the model's has a backslash too many or too few.
//!
//! - Too few: the input has the path `C:\temp`, the model writes `"C:\temp"`, and JSON reads a tab.
//! - Too many: the input has a line break, the model writes `"one\\ntwo"`, and JSON reads `\n`.
//!
//! Both are valid JSON, and in source code either may be meant. So a string is changed only where
//! the input has the other spelling between the same words, and does not have this one.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::lean::{Set, contains, replace};

/// How far a word is looked for beside a character. The limit keeps the cost linear.
const MAX_CONTEXT_BYTES: usize = 32;

/// The longest ending that is taken for a file's extension.
const MAX_EXTENSION: usize = 4;

/// Each character that JSON must escape, after the letter of its escape.
const SHORT_ESCAPES: [(u8, char); 7] = [
    (b'n', '\n'),
    (b't', '\t'),
    (b'r', '\r'),
    (b'b', '\u{8}'),
    (b'f', '\u{c}'),
    (b'"', '"'),
    (b'\\', '\\'),
];

/// What the input shows about the escapes of a string.
pub(crate) enum Escapes {
    AsMeant,
    /// The model meant this string.
    Mended(String),
    /// A backslash was lost, and another one may have been.
    Unclear,
}

/// How the input writes a character that JSON must escape.
#[derive(Clone, Copy, Hash)]
enum Spelling {
    /// As the character itself, such as a tab.
    Itself,
    /// As a backslash and a letter, whatever they mean there.
    Escaped,
    /// As a backslash and a letter that are no escape, as in a path.
    Coincidence,
}

/// A character that JSON must escape, with the text on each side of it.
#[derive(Clone, Copy)]
struct Site<'a> {
    before: &'a str,
    ch: char,
    after: &'a str,
}

impl Site<'_> {
    /// A hash for each side that has a word. A string may end where the input goes on, so the
    /// sides are looked up one by one.
    fn keys(self, spelling: Spelling) -> Vec<u64> {
        let before = &self.before
            [self.before.ceil_char_boundary(self.before.len().saturating_sub(MAX_CONTEXT_BYTES))..];
        let after = &self.after[..self.after.floor_char_boundary(MAX_CONTEXT_BYTES)];
        let words = [nearest_word(&mut before.chars().rev()), nearest_word(&mut after.chars())];

        let mut keys = Vec::new();
        for (side, word) in words.iter().enumerate() {
            let Some(word) = word else { continue };
            let mut hasher = DefaultHasher::new();
            (spelling, self.ch, side, word).hash(&mut hasher);
            keys.push(hasher.finish());
        }
        keys
    }
}

/// The first word in `chars`, in lower case. Chinese has no spaces, so outside ASCII one letter
/// counts as a word.
fn nearest_word(chars: &mut dyn Iterator<Item = char>) -> Option<String> {
    let mut chars = chars.skip_while(|ch| !ch.is_alphanumeric());
    let first = chars.next()?;
    let mut word = String::from(first);
    if first.is_ascii() {
        word.extend(chars.take_while(char::is_ascii_alphanumeric));
    }
    word.make_ascii_lowercase();
    Some(word)
}

/// Each character of `text` that JSON must escape.
fn plain_sites(text: &str) -> impl Iterator<Item = Site<'_>> {
    let special = text.char_indices().filter(|(_, ch)| letter_for(*ch).is_some());
    special.map(|(at, ch)| Site { before: &text[..at], ch, after: &text[at + 1..] })
}

/// Each backslash of `text` that a letter follows which would make it an escape.
fn escaped_sites(text: &str) -> impl Iterator<Item = Site<'_>> {
    text.match_indices('\\').filter_map(|(at, _)| {
        let letter = text.as_bytes().get(at + 1)?;
        let (_, ch) = SHORT_ESCAPES.iter().find(|(known, _)| known == letter)?;
        Some(Site { before: &text[..at], ch: *ch, after: &text[at + 2..] })
    })
}

fn letter_for(ch: char) -> Option<char> {
    SHORT_ESCAPES.iter().find(|(_, known)| *known == ch).map(|(letter, _)| char::from(*letter))
}

/// Where the input has which spelling.
#[derive(Default)]
pub(super) struct EscapeIndex {
    /// The [keys](Site::keys) of every site.
    sites: Set<u64>,
    /// Every character of the input.
    chars: Set<char>,
    has_unicode_escapes: bool,
    /// Each path that is one word, and surely no string literal with escapes, in lower case.
    paths: Set<String>,
    /// The `nas\team` of each path such as `\\nas\team\report`.
    shares: Set<String>,
}

impl EscapeIndex {
    pub(super) fn new(input: &str) -> Self {
        let mut index = Self {
            sites: Set::default(),
            chars: input.chars().collect(),
            has_unicode_escapes: input.split("\\u").skip(1).any(starts_with_code_unit),
            ..Self::default()
        };
        index.add(&mut plain_sites(input), Spelling::Itself);
        index.add(&mut escaped_sites(input), Spelling::Escaped);
        for line in input.lines().filter(|line| line.contains('\\')) {
            index.add_coincidences(line);
        }
        index
    }

    fn add(&mut self, sites: &mut dyn Iterator<Item = Site>, spelling: Spelling) {
        for site in sites {
            self.sites.extend(site.keys(spelling));
        }
    }

    fn add_coincidences(&mut self, line: &str) {
        // In JSON, as tools return it, `\n` is a line break, and a path has two backslashes.
        let is_json = contains(line, "\":") || line.trim_start().starts_with("[\"");
        let line = if is_json { &with_only_true_backslashes(line) } else { line };

        for (position, stretch) in line.split('"').enumerate() {
            let may_be_code = is_json || position % 2 == 1;
            let is_path = has_path(stretch);
            // People type `\n` for a line break even in prose, but `CORP\tom` has no tab.
            let is_no_escape = |site: &Site| is_path || (!may_be_code && site.ch != '\n');
            self.add(&mut escaped_sites(stretch).filter(is_no_escape), Spelling::Coincidence);

            for path in paths_in(stretch) {
                if let Some(share) = path.strip_prefix(r"\\").and_then(share_of) {
                    self.shares.insert(share.to_owned());
                }
                if is_json || !may_be_code {
                    self.paths.insert(path.to_ascii_lowercase());
                }
            }
        }
    }

    /// What the input shows about a value that has a backslash or a control character.
    pub(super) fn check(&self, value: &str) -> Escapes {
        if let Some(path) = self.path_meant_by(value) {
            return if path == value { Escapes::AsMeant } else { Escapes::Mended(path) };
        }
        let escapes = if value.contains(char::is_control) {
            self.restore_backslashes(value)
        } else {
            self.unescape(value).map_or(Escapes::AsMeant, Escapes::Mended)
        };

        let text = match &escapes {
            Escapes::AsMeant => value,
            Escapes::Mended(text) => text,
            Escapes::Unclear => return escapes,
        };
        self.restore_shares(text).map_or(escapes, Escapes::Mended)
    }

    /// The path of the input that the whole of `value` is, but for the number of its backslashes.
    /// That needs no word after a backslash, as `C:\b\n.txt` has none.
    fn path_meant_by(&self, value: &str) -> Option<String> {
        if self.paths.is_empty() || value.contains(' ') {
            return None;
        }
        let mut as_written = String::with_capacity(value.len());
        for ch in value.chars() {
            match letter_for(ch) {
                Some(letter) if ch.is_control() => as_written.extend(['\\', letter]),
                _ => as_written.push(ch),
            }
        }
        // The input may have the value as it is, too.
        if plain_sites(value).any(|site| site.ch.is_control() && self.has(site, Spelling::Itself)) {
            return None;
        }
        let halved = replace(value, r"\\", r"\");
        [as_written, halved].into_iter().find(|path| self.has_path(path))
    }

    #[inline(never)]
    fn has_path(&self, path: &str) -> bool {
        self.paths.contains(&path.to_ascii_lowercase())
    }

    /// `text` with both backslashes before each network share of the input's. JSON reads them as one.
    fn restore_shares(&self, text: &str) -> Option<String> {
        if self.shares.is_empty() {
            return None;
        }
        let mut mended = String::with_capacity(text.len() + 1);
        for word in text.split_inclusive(|ch: char| ch.is_whitespace() || matches!(ch, '"' | '\''))
        {
            let share = word.strip_prefix('\\').and_then(share_of);
            let is_known = self.has_path(trim_punctuation(word));
            if share.is_some_and(|share| self.shares.contains(share)) && !is_known {
                mended.push('\\');
            }
            mended.push_str(word);
        }
        (mended != text).then_some(mended)
    }

    /// Whether the input has `site` in this spelling, beside each word that the site has.
    #[inline(never)]
    fn has(&self, site: Site, spelling: Spelling) -> bool {
        let keys = site.keys(spelling);
        !keys.is_empty() && keys.iter().all(|key| self.sites.contains(key))
    }

    /// Puts back each backslash of the input's that JSON has read as the start of an escape.
    fn restore_backslashes(&self, value: &str) -> Escapes {
        let mut mended = String::with_capacity(value.len());
        let mut is_in_path = false;
        for (at, ch) in value.char_indices() {
            let after = &value[at + ch.len_utf8()..];
            let site = Site { before: &mended, ch, after };
            // No one means a backspace in a word that has lost a backslash, as in `\bword\b`.
            if is_in_path && ch == '\u{8}' {
                mended.push_str(r"\b");
                continue;
            }
            let lost_letter = letter_for(ch).filter(|_| {
                ch.is_control()
                    && after.starts_with(|next: char| next.is_alphanumeric() || next == '_')
                    && !self.has(site, Spelling::Itself)
            });

            if let Some(letter) = lost_letter {
                if self.has(site, Spelling::Coincidence) {
                    mended.extend(['\\', letter]);
                    is_in_path = true;
                    continue;
                }
                // The input has `C:\temp`, and the model has added `\notes.txt` or a new line.
                if is_in_path && after.starts_with(char::is_lowercase) {
                    return Escapes::Unclear;
                }
            }
            is_in_path &= !ch.is_whitespace();
            mended.push(ch);
        }
        if mended == value { Escapes::AsMeant } else { Escapes::Mended(mended) }
    }

    /// `value` with its escapes read once more, if the input bears out every one of them.
    fn unescape(&self, value: &str) -> Option<String> {
        // A bare quote or line break shows that the text was not escaped twice, and fails here.
        let unescaped: String = serde_json::from_str(&format!("\"{value}\"")).ok()?;

        let is_copied = escaped_sites(value).any(|site| self.has(site, Spelling::Escaped))
            || (self.has_unicode_escapes && contains(value, "\\u"));
        // No writer of JSON needs `\/`, but a regular expression does.
        if is_copied || contains(value, "\\/") {
            return None;
        }
        let written: Set<char> = value.chars().collect();
        let is_known = |ch| written.contains(&ch) || self.chars.contains(&ch);
        let is_in_input = unescaped.chars().all(is_known)
            && plain_sites(&unescaped).all(|site| self.has(site, Spelling::Itself));
        is_in_input.then_some(unescaped)
    }
}

fn starts_with_code_unit(text: &str) -> bool {
    text.as_bytes().first_chunk::<4>().is_some_and(|unit| unit.iter().all(u8::is_ascii_hexdigit))
}

/// A line of JSON with each `\\` as one backslash, and a space for any other.
fn with_only_true_backslashes(json: &str) -> String {
    let pieces: Vec<String> = json.split("\\\\").map(|piece| replace(piece, "\\", " ")).collect();
    pieces.join("\\")
}

/// Whether a word of `text` is a path of Windows.
fn has_path(text: &str) -> bool {
    text.split_whitespace().filter(|word| word.contains('\\')).any(is_path)
}

/// The words of `text` that are paths, without the punctuation around them.
fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .map(trim_punctuation)
        .filter(|word| word.contains('\\') && is_path(word))
}

#[inline(never)]
fn trim_punctuation(word: &str) -> &str {
    let word = word.trim_start_matches(['(', '`', '\'']);
    word.trim_end_matches(|ch: char| !ch.is_alphanumeric() && ch != '\\')
}

/// The `nas\team` of `nas\team\report`. The literal `"\\d\\w"` has none, as its backslashes are doubled.
#[inline(never)]
fn share_of(path: &str) -> Option<&str> {
    let (server, rest) = path.split_once('\\')?;
    let share_len = rest.find(|ch: char| !ch.is_alphanumeric()).unwrap_or(rest.len());
    let is_share = server.len() > 1 && share_len > 0;
    is_share.then(|| &path[..server.len() + 1 + share_len])
}

#[inline(never)]
fn is_path(word: &str) -> bool {
    let word = word.trim_end_matches(|ch: char| !ch.is_alphanumeric());
    let mut parts = word.split('\\');
    let first = parts.next().unwrap_or_default();

    // The root may follow other text without a space, as in Chinese or in `--out=C:\temp`.
    let is_rooted = match first.as_bytes() {
        // These are more often the labels of a question and its answers.
        [.., b'A' | b'B' | b'Q', b':'] => false,
        [.., before, _, b':'] if before.is_ascii_alphanumeric() => false,
        [.., drive, b':'] => drive.is_ascii_alphabetic(),
        [b'.' | b'~'] | [b'.', b'.'] | [b'%', .., b'%'] => true,
        _ => word.starts_with("\\\\"),
    };
    // src\Models\new
    let cannot_be_escaped = parts.any(|part| {
        part.len() > 1 && part.starts_with(|ch: char| ch.is_alphabetic() && !"bfnrtux".contains(ch))
    });
    // logs\new.txt
    let has_extension = word.rsplit_once('.').is_some_and(|(_, ending)| {
        ending.len() <= MAX_EXTENSION && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    is_rooted || cannot_be_escaped || has_extension
}
