//! Makes the model's text from the Markdown of a doc comment. The model is billed for each token.
//!
//! Rust code, link definitions and the sections about calling Rust code go, and so does a heading
//! with nothing left under it. The wrapped lines of a paragraph are joined. Where lines have a
//! meaning, as in a list, a table or a block of anything but Rust, they stay as they are.

use super::code_blocks;
use super::links::{self, Definition};

/// What a doc comment describes.
#[derive(Clone, Copy)]
pub enum Subject {
    /// A value that the model writes.
    Data,
    /// A tool that the model calls. It needs to know how a call can fail, and what it can harm.
    Tool,
}

impl Subject {
    /// The headings of the sections that only a programmer needs, in lower case.
    fn dropped_sections(self) -> &'static [&'static str] {
        match self {
            Self::Data => &["errors", "panics", "safety"],
            Self::Tool => &["panics"],
        }
    }
}

const FENCE_MARKS: [char; 2] = ['`', '~'];
const MIN_FENCE_LEN: usize = 3;

/// The indentation that makes a block in Markdown.
const BLOCK_INDENTATION: usize = 4;
/// The indentation that is enough under a line such as `Arguments:`.
const INDENTATION_AFTER_COLON: usize = 2;

/// The text that the model should read. `lines` have no common margin, and a blank one is empty.
pub fn description(lines: &[&str], subject: Subject) -> String {
    let mut reader = Reader { unread: lines, parts: Vec::new(), definitions: Vec::new() };
    reader.read_all();

    let mut text = String::new();
    let mut separator = "";
    let mut pending_title = None;
    let mut in_dropped_section = false;
    for part in reader.parts {
        let (lines, next_separator) = match part {
            Part::Heading(title) => {
                let heading = title.to_lowercase();
                in_dropped_section = subject.dropped_sections().contains(&heading.as_str());
                pending_title = Some(title);
                continue;
            }
            _ if in_dropped_section => continue,
            Part::Prose(line) => (links::rewrite(&line, &reader.definitions), "\n"),
            // A block has lost its fence, so a blank line shows where it ends.
            Part::Block(lines) => (lines.join("\n"), "\n\n"),
        };

        text.push_str(separator);
        if let Some(title) = pending_title.take() {
            text.push_str(&links::rewrite(title, &reader.definitions));
            text.push('\n');
        }
        text.push_str(&lines);
        separator = next_separator;
    }
    text
}

enum Part<'a> {
    Heading(&'a str),
    /// A paragraph, an item of a list or a row of a table, on one line.
    Prose(String),
    Block(&'a [&'a str]),
}

/// Splits a comment into its parts.
struct Reader<'a> {
    unread: &'a [&'a str],
    parts: Vec<Part<'a>>,
    definitions: Vec<Definition<'a>>,
}

impl<'a> Reader<'a> {
    fn read_all(&mut self) {
        while let [line, rest @ ..] = self.unread {
            if line.is_empty() {
                self.unread = rest;
            } else if let Some(fence) = Fence::opened_by(line) {
                self.unread = rest;
                self.read_fenced_block(&fence);
            } else if indentation(line) >= BLOCK_INDENTATION && !self.continues_list(line) {
                let block = self.take_indented(BLOCK_INDENTATION);
                self.add_block("", block);
            } else if starts_table(self.unread) {
                let rows = self.take_while(|line| line.contains('|'));
                self.parts.extend(rows.iter().map(|row| Part::Prose(row.trim().to_owned())));
            } else if let Some(title) = heading_title(line) {
                self.unread = rest;
                self.parts.push(Part::Heading(title));
            } else if let Some(definition) = Definition::read(line) {
                self.unread = rest;
                self.definitions.push(definition);
            } else {
                self.unread = rest;
                self.read_prose(line);
            }
        }
    }

    fn continues_list(&self, line: &str) -> bool {
        let follows_item = matches!(self.parts.last(), Some(Part::Prose(last)) if is_item(last));
        follows_item && is_item(line)
    }

    fn read_fenced_block(&mut self, fence: &Fence) {
        let block = self.take_while(|line| !fence.is_closed_by(line));
        self.unread = self.unread.get(1..).unwrap_or_default();
        self.add_block(fence.language, block);
    }

    fn add_block(&mut self, language: &str, mut lines: &'a [&'a str]) {
        while let [others @ .., ""] = lines {
            lines = others;
        }
        if !lines.is_empty() && !code_blocks::is_rust(language, lines) {
            self.parts.push(Part::Block(lines));
        }
    }

    /// Reads the lines that `first` is wrapped onto, and any block that hangs under them.
    fn read_prose(&mut self, first: &str) {
        let mut prose = if is_item(first) { first.trim_end() } else { first.trim() }.to_owned();
        while let [line, rest @ ..] = self.unread
            && !is_row(first)
            && !starts_part(line)
            && !starts_table(self.unread)
        {
            let least =
                if prose.ends_with(':') { INDENTATION_AFTER_COLON } else { BLOCK_INDENTATION };
            // Markdown would join these lines too, but whoever indents them means a block.
            if !is_item(first) && indentation(line) >= indentation(first) + least {
                self.parts.push(Part::Prose(prose));
                let block = self.take_indented(indentation(first) + least);
                return self.add_block("text", block);
            }
            prose.push(' ');
            prose.push_str(line.trim());
            self.unread = rest;
        }
        self.parts.push(Part::Prose(prose));
    }

    fn take_indented(&mut self, least: usize) -> &'a [&'a str] {
        self.take_while(|line| line.is_empty() || indentation(line) >= least)
    }

    fn take_while(&mut self, belongs: impl Fn(&str) -> bool) -> &'a [&'a str] {
        let count = self.unread.iter().take_while(|line| belongs(line)).count();
        let (taken, rest) = self.unread.split_at(count);
        self.unread = rest;
        taken
    }
}

/// Whether `line` cannot continue a paragraph.
fn starts_part(line: &str) -> bool {
    line.is_empty()
        || is_item(line)
        || is_row(line)
        || Fence::opened_by(line).is_some()
        || (indentation(line) < INDENTATION_AFTER_COLON && heading_title(line).is_some())
        || Definition::read(line).is_some()
}

/// Whether `lines` start with the head of a table, whose rows need no bar at their start.
fn starts_table(lines: &[&str]) -> bool {
    let [head, rule, ..] = lines else { return false };
    let is_rule = rule.contains('-') && rule.chars().all(|ch| matches!(ch, '|' | '-' | ':' | ' '));
    head.contains('|') && rule.contains('|') && is_rule
}

/// Whether `line` starts an item of a list, as `- a`, `12. a` and `b) a` do.
fn is_item(line: &str) -> bool {
    let Some((marker, _)) = line.trim_start().split_once(' ') else { return false };
    match marker.strip_suffix(['.', ')']) {
        Some(letter) if matches!(letter.as_bytes(), [b'a'..=b'h']) => true,
        Some(number) => !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()),
        None => matches!(marker, "-" | "*" | "+" | "•"),
    }
}

/// Whether `line` belongs to a table or a quotation.
fn is_row(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('|') || line.starts_with("> ")
}

fn indentation(line: &str) -> usize {
    let blanks = line.chars().take_while(|ch| matches!(ch, ' ' | '\t'));
    blanks.map(|blank| if blank == '\t' { BLOCK_INDENTATION } else { 1 }).sum()
}

/// The line that opened a code block.
struct Fence<'a> {
    /// Its backticks or tildes.
    marks: &'a str,
    language: &'a str,
    indentation: usize,
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let text = line.trim();
        let language = text.trim_start_matches(FENCE_MARKS);
        let marks = &text[..text.len() - language.len()];
        // A line with further backticks only starts with inline code.
        if marks.len() < MIN_FENCE_LEN || language.contains('`') {
            return None;
        }
        Some(Self { marks, language: language.trim(), indentation: indentation(line) })
    }

    fn is_closed_by(&self, line: &str) -> bool {
        let text = line.trim();
        text.starts_with(self.marks)
            && text.trim_start_matches(FENCE_MARKS).is_empty()
            && indentation(line) < self.indentation + BLOCK_INDENTATION
    }
}

/// The title in `## Title`. `#1 in sales` is no heading.
fn heading_title(line: &str) -> Option<&str> {
    let after_marks = line.trim_start().strip_prefix('#')?.trim_start_matches('#');
    after_marks.strip_prefix(' ').map(str::trim)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_part_is_kept_or_dropped() {
        let cases = [
            ("One\ntwo.\n\n\nThree:\n- a\n  wrapped\n* b", "One two.\nThree:\n- a wrapped\n* b"),
            ("Do:\n1. a\n    - b\n\n    - c\n2) d", "Do:\n1. a\n    - b\n    - c\n2) d"),
            ("Adds.\n# Examples\n```\n# use a::b;\nadd();\n```", "Adds."),
            ("Adds.\n\n    let sum = add();\n\nDone.", "Adds.\nDone."),
            ("~~~text\n# a\n\n  [B]\n~~~\nDone.", "# a\n\n  [B]\n\nDone."),
            ("As in:\n\n    a\n      b\n\nDone.", "As in:\n    a\n      b\n\nDone."),
            ("Keys:\n  a: one\n  b: two", "Keys:\n  a: one\n  b: two"),
            ("````\n```\na\n```\n````", "```\na\n```"),
            ("```\nnever closed", "never closed"),
            ("| a |\n|---|\nDone.", "| a |\n|---|\nDone."),
            ("Keys:\na | b\n--- | ---\n1 | 2\nDone.", "Keys:\na | b\n--- | ---\n1 | 2\nDone."),
            ("Either:\na) one\nb) two", "Either:\na) one\nb) two"),
            ("# Panics\nAt zero.\n# Units\nCents.", "Units\nCents."),
        ];
        for (comment, expected) in cases {
            let lines: Vec<_> = comment.lines().collect();
            assert_eq!(super::description(&lines, super::Subject::Data), expected);
        }
    }
}
