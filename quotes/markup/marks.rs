//! Finds the marks of a text in one pass, and says what stands in place of each.

use std::ops::Range;

use deepseek_typed_runtime::lean::sort_by_key;

use super::entities::entity_at;
use crate::unicode::{
    SEAM, SOFT_HYPHEN, is_currency, is_dash, is_digit, is_invisible, is_quotation_mark,
    is_word_char,
};

/// The longest HTML tag or link target that is looked for, in bytes.
const MAX_TAG_LEN: usize = 2048;

/// Tags that only style their text. `<del>` and `<s>` are absent, because they take it back.
const STYLE_TAGS: [&str; 12] =
    ["a", "b", "code", "em", "font", "i", "ins", "mark", "small", "span", "strong", "u"];
/// Tags that part their text from the text around it.
const BLOCK_TAGS: [&str; 9] = ["br", "div", "li", "ol", "p", "td", "th", "tr", "ul"];

/// One mark of the text.
pub(super) struct Mark {
    pub span: Range<usize>,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MarkKind {
    /// It styles words, and may stand inside one, as in `un**safe**`.
    Style,
    /// It shows nothing, and words end at it: a quotation mark, or the `\(` of a formula.
    Delimiter,
    /// It is as if it were not there: an invisible character, or the backslash of an escape.
    Nothing,
    /// It stands for this character.
    Char(char),
}

impl Mark {
    /// The character that stands for this mark of `text` in the rendered text.
    pub(super) fn replacement(&self, text: &str) -> Option<char> {
        let is_inside_word = text[..self.span.start].ends_with(char::is_alphabetic)
            && text[self.span.end..].starts_with(char::is_alphabetic);
        match self.kind {
            MarkKind::Nothing => None,
            MarkKind::Style if is_inside_word => None,
            MarkKind::Style | MarkKind::Delimiter => Some(SEAM),
            MarkKind::Char(ch) => Some(ch),
        }
    }
}

/// The marks of `text`, in order. They do not overlap.
pub(super) fn marks(text: &str) -> Vec<Mark> {
    let mut scanner = Scanner { text, ..Scanner::default() };
    scanner.start_line();
    while let Some(ch) = scanner.rest().chars().next() {
        scanner.step(ch);
    }
    sort_by_key(&mut scanner.marks, |mark| mark.span.start);
    scanner.marks
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    position: usize,
    marks: Vec<Mark>,
    open: OpenMarks,
    in_table_row: bool,
}

/// What has opened in this paragraph and not yet closed. It is a mark only if it does close.
#[derive(Default)]
struct OpenMarks {
    stars: Vec<Range<usize>>,
    underscores: Vec<Range<usize>>,
    dollars: Vec<Range<usize>>,
    brackets: Vec<usize>,
    /// For each open brace, whether it is that of a LaTeX script, as in `x^{2}`.
    braces: Vec<bool>,
    formula: bool,
}

impl<'a> Scanner<'a> {
    fn before(&self) -> &'a str {
        &self.text[..self.position]
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Records the next `len` bytes as a mark, and moves past them.
    #[inline(never)]
    fn take(&mut self, len: usize, kind: MarkKind) {
        self.marks.push(Mark { span: self.position..self.position + len, kind });
        self.position += len;
    }

    /// Reads what starts with `ch`, and moves on by one character at least.
    fn step(&mut self, ch: char) {
        let start = self.position;
        match ch {
            '\n' => {
                self.position += 1;
                self.start_line();
            }
            '&' => self.entity(),
            '<' => self.tag(),
            '\\' => self.backslash(),
            '^' | '_' if self.open.formula || self.rest()[1..].starts_with('{') => self.script(),
            '*' | '_' | '$' => self.paired_run(ch),
            '{' => self.open.braces.push(false),
            '}' => self.closing_brace(),
            '[' => self.open.brackets.push(start),
            ']' => self.link_end(),
            '|' => self.pipe(),
            _ => self.character(ch, ch.len_utf8()),
        }
        if self.position == start {
            self.position += ch.len_utf8();
        }
    }

    /// Reads a quotation mark or an invisible character, which is written in `len` bytes.
    fn character(&mut self, ch: char, len: usize) {
        // A soft hyphen stays, because it may break a word at the end of a line.
        if is_invisible(ch) && ch != SOFT_HYPHEN {
            self.take(len, MarkKind::Nothing);
        } else if is_quotation_mark(ch) && !self.is_inside_word(len) {
            self.take(len, MarkKind::Delimiter);
        }
    }

    /// Whether the next `len` bytes are inside a word or a number, as in `we'll` and `1'234`.
    fn is_inside_word(&self, len: usize) -> bool {
        self.before().ends_with(is_word_char) && self.rest()[len..].starts_with(is_word_char)
    }

    fn entity(&mut self) {
        let Some(entity) = entity_at(self.rest()) else {
            return;
        };
        let start = self.position;
        self.character(entity.ch, entity.len);
        if self.position == start {
            self.take(entity.len, MarkKind::Char(entity.ch));
        }
    }

    /// Reads the marks of a heading, a block quote or a list item at the start of a line.
    fn start_line(&mut self) {
        let line = self.rest().split('\n').next().unwrap_or_default().trim();
        if line.is_empty() {
            self.open = OpenMarks::default();
        }
        self.in_table_row = line.starts_with('|') && line.ends_with('|');

        loop {
            let content = self.rest().trim_start_matches([' ', '\t']);
            let Some(len) = line_marker_len(content) else {
                return;
            };
            self.position = self.text.len() - content.len();
            self.take(len, MarkKind::Nothing);
        }
    }

    fn pipe(&mut self) {
        let is_blank = |ch: Option<char>| ch.is_none_or(char::is_whitespace);
        let stands_alone =
            is_blank(self.before().chars().next_back()) && is_blank(self.rest().chars().nth(1));
        if self.in_table_row || stands_alone {
            self.take(1, MarkKind::Char('\t'));
        }
    }

    /// Reads a run of `*`, `_` or `$`, which is a mark only if another closes it.
    fn paired_run(&mut self, ch: char) {
        let before = self.before();
        let after = self.rest().trim_start_matches(ch);
        let run = self.position..self.text.len() - after.len();
        self.position = run.end;

        let follows_text = before.ends_with(|ch: char| !ch.is_whitespace());
        let precedes_text = after.starts_with(|ch: char| !ch.is_whitespace());
        // Only two stars style part of a word. Those of `2*3*4` and `x**2 + y**2` are operators.
        let is_between_letters =
            before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic);
        let styles_part_of_word = ch == '*' && run.len() > 1 && is_between_letters;
        if before.ends_with(is_word_char) && after.starts_with(is_word_char) && !styles_part_of_word
        {
            return;
        }

        let (open, kind) = match ch {
            '*' => (&mut self.open.stars, MarkKind::Style),
            '_' => (&mut self.open.underscores, MarkKind::Style),
            // The signs of `$5 or 6$` and `US$ 5` are money.
            _ if after.starts_with(is_digit)
                || (dollar_is_money(before) && self.open.dollars.is_empty()) =>
            {
                return;
            }
            _ => (&mut self.open.dollars, MarkKind::Delimiter),
        };
        let could_close = follows_text && !before.ends_with(['(', '[']);
        if could_close && let Some(opener) = open.pop() {
            self.marks.push(Mark { span: opener, kind });
            self.marks.push(Mark { span: run, kind });
        } else if precedes_text {
            open.push(run);
        }
    }

    /// Reads an escape such as `\*`, or a delimiter of a LaTeX formula.
    fn backslash(&mut self) {
        match self.rest().chars().nth(1) {
            Some(bracket @ ('(' | ')' | '[' | ']')) => {
                self.open.formula = matches!(bracket, '(' | '[');
                self.take(2, MarkKind::Delimiter);
            }
            Some(escaped) if escaped.is_ascii_punctuation() => {
                self.take(1, MarkKind::Nothing);
                self.position += 1;
            }
            _ => {}
        }
    }

    /// Reads the start of a LaTeX superscript or subscript, as in `Er^{3+}`.
    fn script(&mut self) {
        let has_brace = self.rest()[1..].starts_with('{');
        if has_brace {
            self.open.braces.push(true);
        }
        let len = if has_brace { 2 } else { 1 };
        let kind =
            if self.rest().starts_with('^') { self.superscript(len) } else { MarkKind::Delimiter };
        self.take(len, kind);
    }

    /// What stands for the next `len` bytes, which raise what follows. A power keeps a caret, so
    /// that `10^{-3}` does not read as the range `10-3`.
    fn superscript(&self, len: usize) -> MarkKind {
        if self.before().ends_with(is_digit) || self.rest()[len..].starts_with(is_dash) {
            return MarkKind::Char('^');
        }
        MarkKind::Delimiter
    }

    fn closing_brace(&mut self) {
        if self.open.braces.pop() == Some(true) {
            self.take(1, MarkKind::Delimiter);
        }
    }

    /// Reads the `](target)` of a link, and with it the `[` that opened the link.
    fn link_end(&mut self) {
        let Some(opener) = self.open.brackets.pop() else {
            return;
        };
        let Some(len) = link_target_len(&self.rest()[1..]) else {
            return;
        };
        let is_image = self.text[..opener].ends_with('!');
        let start = if is_image { opener - 1 } else { opener };
        self.marks.push(Mark { span: start..opener + 1, kind: MarkKind::Delimiter });
        self.take(1 + len, MarkKind::Delimiter);
    }

    fn tag(&mut self) {
        let inside = &self.rest()[1..];
        let Some(end) =
            inside.bytes().take(MAX_TAG_LEN).position(|byte| matches!(byte, b'<' | b'>'))
        else {
            return;
        };
        if !inside[end..].starts_with('>') {
            return;
        }
        let len = end + 2;
        let content = inside[..end].trim_end_matches(['/', ' ']);
        let (name, attributes) = content.split_once(' ').unwrap_or((content, ""));
        // `a <b and c> d` is a comparison.
        if !attributes.is_empty() && !attributes.contains('=') {
            return;
        }

        let name = name.to_ascii_lowercase();
        let kind = match name.trim_start_matches('/') {
            "sup" if name == "sup" => self.superscript(len),
            "sup" | "sub" => MarkKind::Delimiter,
            name if STYLE_TAGS.contains(&name) => MarkKind::Style,
            name if BLOCK_TAGS.contains(&name) => MarkKind::Char('\t'),
            _ => return,
        };
        self.take(len, kind);
    }
}

/// Whether a dollar sign after `before` belongs to an amount, as in `6$` and `US$`.
fn dollar_is_money(before: &str) -> bool {
    before.ends_with(|ch: char| is_digit(ch) || ch.is_ascii_uppercase())
}

/// The bytes of the `#`, `>` or bullet that `line` starts with.
fn line_marker_len(line: &str) -> Option<usize> {
    let first = line.chars().next()?;
    let len = match first {
        '#' => line.len() - line.trim_start_matches('#').len(),
        '>' | '-' | '+' | '*' | '•' | '◦' | '▪' | '●' => first.len_utf8(),
        _ => return None,
    };
    let content = line[len..].strip_prefix([' ', '\t'])?.trim_start_matches(' ');

    // Before a number these may be its sign or a comparison, as in `- 5` and `> 5`.
    let precedes_number = content.starts_with(|ch| is_digit(ch) || is_currency(ch));
    if precedes_number && matches!(first, '>' | '-' | '+') {
        return None;
    }
    Some(len)
}

/// The bytes of the `(target)` that `text` starts with. A target has no spaces before its title,
/// so `[1](not valid)` is no link.
fn link_target_len(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 0;
    let mut in_title = false;
    for (offset, byte) in inside.bytes().enumerate().take(MAX_TAG_LEN) {
        match byte {
            b'\n' | b']' => return None,
            b'"' => in_title = !in_title,
            _ if in_title => {}
            b' ' if !inside[offset..].starts_with(" \"") => return None,
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' => return is_address(&inside[..offset]).then_some(offset + 2),
            _ => {}
        }
    }
    None
}

/// Whether `target` could be an address. In `x[i](-5)` and `[a](2)` it is part of a formula.
fn is_address(target: &str) -> bool {
    target.contains(|ch: char| ch.is_alphabetic() || matches!(ch, '/' | '#'))
}
