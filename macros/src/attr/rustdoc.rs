//! Drops the lines of a doc comment that only a programmer needs, as the model is billed for each.
//!
//! Doctests, link definitions and the sections about calling Rust code go. Other code blocks and
//! other headings stay, without their Markdown marks. A heading with nothing left under it goes.

use super::links;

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

/// A code block whose language starts with one of these is a doctest. So is one with no language.
const DOCTEST_LANGUAGES: &[&str] =
    &["rust", "ignore", "no_run", "should_panic", "compile_fail", "edition"];

const FENCE_MARKS: [char; 2] = ['`', '~'];
const MIN_FENCE_LEN: usize = 3;

/// The lines that the model should read. `lines` are trimmed, and an empty one ends a paragraph.
pub fn prose(lines: &[String], subject: Subject) -> Vec<&str> {
    let mut prose = Prose::default();
    let mut open_fence: Option<Fence> = None;

    for line in lines {
        if let Some(fence) = &open_fence {
            if fence.is_closed_by(line) {
                open_fence = None;
            } else if !fence.is_doctest {
                prose.add_line(line);
            }
        } else if let Some(fence) = Fence::opened_by(line) {
            open_fence = Some(fence);
        } else if let Some(title) = heading_title(line) {
            prose.start_section(title, subject);
        } else if !links::is_definition(line) {
            prose.add_line(line);
        }
    }
    prose.lines
}

/// The lines that were kept so far.
#[derive(Default)]
struct Prose<'a> {
    lines: Vec<&'a str>,
    /// The title of the current section, until its first line of text is kept.
    pending_title: Option<&'a str>,
    in_dropped_section: bool,
}

impl<'a> Prose<'a> {
    fn start_section(&mut self, title: &'a str, subject: Subject) {
        let heading = title.to_lowercase();
        self.in_dropped_section = subject.dropped_sections().contains(&heading.as_str());
        self.pending_title = Some(title);
    }

    fn add_line(&mut self, line: &'a str) {
        if self.in_dropped_section {
            return;
        }
        if !line.is_empty()
            && let Some(title) = self.pending_title.take()
        {
            // The title becomes a paragraph of its own.
            self.lines.extend(["", title, ""]);
        }
        self.lines.push(line);
    }
}

/// The line that opened a code block.
struct Fence<'a> {
    /// Its backticks or tildes.
    marks: &'a str,
    is_doctest: bool,
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let language = line.trim_start_matches(FENCE_MARKS);
        let marks = &line[..line.len() - language.len()];
        // A line with further backticks only starts with inline code.
        if marks.len() < MIN_FENCE_LEN || language.contains('`') {
            return None;
        }

        let language = language.trim();
        let is_doctest =
            language.is_empty() || DOCTEST_LANGUAGES.iter().any(|word| language.starts_with(word));
        Some(Self { marks, is_doctest })
    }

    fn is_closed_by(&self, line: &str) -> bool {
        line.starts_with(self.marks) && line.trim_start_matches(FENCE_MARKS).is_empty()
    }
}

/// The title in `## Title`. `#1 in sales` is no heading.
fn heading_title(line: &str) -> Option<&str> {
    let after_marks = line.strip_prefix('#')?.trim_start_matches('#');
    after_marks.strip_prefix(' ').map(str::trim)
}

#[cfg(test)]
mod tests {
    /// The lines of `comment` that are kept, without the empty ones.
    fn kept(comment: &str) -> Vec<String> {
        let lines: Vec<_> = comment.lines().map(str::to_owned).collect();
        let prose = super::prose(&lines, super::Subject::Data);
        prose.into_iter().filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    #[test]
    fn a_doctest_goes_with_its_heading() {
        assert_eq!(kept("Adds.\n# Examples\n```\n# hidden\nadd();\n```"), ["Adds."]);
    }

    #[test]
    fn a_block_in_another_language_stays_without_its_fence() {
        assert_eq!(kept("~~~text\n# not a heading\n~~~"), ["# not a heading"]);
    }

    #[test]
    fn a_dropped_section_ends_at_the_next_heading() {
        assert_eq!(kept("# Panics\nAt zero.\n# Units\nCents."), ["Units", "Cents."]);
    }
}
