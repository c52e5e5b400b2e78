//! Writes a review page: a list beside the text, in which quotes, pages, failures and skipped
//! rows are marked.
//!
//! The page of quotes and the page of items differ only in their lists, and in how a highlight is
//! tied to its entry there.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;

use super::alignment::table_width;
use super::html::{Escaped, Palette};
use super::stretches::{Stretch, write_stretches};
use crate::documents::found::Failure;
use crate::documents::pages::Page;

/// The tooltip of a highlight names at most this many quotes, however many overlap there.
const MAX_TOOLTIP_NAMES: usize = 4;

/// Displays as one self-contained HTML file.
pub(super) struct ReviewPage<'a> {
    pub title: &'a str,
    /// The CSS of the list, which follows `base.css`.
    pub style: &'a str,
    pub script: Option<Script>,
    pub palette: &'a Palette,
    /// The HTML that stands beside the text.
    pub list: &'a dyn Display,
    pub text: &'a str,
    /// Where they overlap, the last one gives the colour.
    pub highlights: &'a [Highlight<'a>],
    pub pages: &'a [Page],
    pub failures: &'a [Failure],
    /// The rows that gave no item.
    pub skipped: &'a [Range<usize>],
}

/// The one script that a page may run.
pub(super) struct Script {
    pub code: &'static str,
    /// Its SHA-256, in Base64. The browser runs it only if this is right.
    pub hash: &'static str,
}

/// A quote that stands in the text.
pub(super) struct Highlight<'a> {
    /// There is at least one, and several if something interrupts the quote.
    pub pieces: Vec<Range<usize>>,
    pub colour: usize,
    pub link: Link<'a>,
}

/// How a highlight is tied to the list.
#[derive(Clone, Copy)]
pub(super) enum Link<'a> {
    /// The list links to an anchor before it, `q0` for the first highlight. A tooltip has its name.
    Anchor { name: &'a str },
    /// A click on it selects the card with this index.
    Card { index: usize, needs_attention: bool },
}

/// Something that has a span in the text, with its index among its kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Region {
    Failure(usize),
    Skipped(usize),
    Highlight(usize),
    /// Only its start matters, so its span is empty.
    PageStart(usize),
}

impl Display for ReviewPage<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_head(f)?;
        writeln!(f, "<body>\n<nav>{}</nav>", self.list)?;
        self.write_text(f)?;
        if let Some(script) = &self.script {
            writeln!(f, "<script>{}</script>", script.code)?;
        }
        writeln!(f, "</body></html>")
    }
}

impl ReviewPage<'_> {
    fn write_head(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Even if some text escaped its escaping, the browser would load and run nothing of it.
        let mut policy = String::from("default-src 'none'; style-src 'unsafe-inline'");
        if let Some(script) = &self.script {
            policy += &format!("; script-src 'sha256-{}'", script.hash);
        }

        writeln!(f, "<!doctype html>")?;
        writeln!(f, r#"<html lang="en"><head>"#)?;
        writeln!(f, r#"<meta charset="utf-8">"#)?;
        writeln!(f, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        writeln!(f, r#"<meta http-equiv="Content-Security-Policy" content="{policy}">"#)?;
        writeln!(f, "<title>{}</title>", Escaped(self.title))?;
        writeln!(f, "<style>\n{}\n{}", include_str!("base.css"), self.style)?;
        self.palette.write_classes(f)?;
        writeln!(f, "</style></head>")
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut regions = Vec::new();
        for (index, page) in self.pages.iter().enumerate() {
            regions.push((Region::PageStart(index), page.span.start..page.span.start));
        }
        for (index, (range, _)) in self.failures.iter().enumerate() {
            // The caller may have given another text than the one that failed.
            if self.text.get(range.clone()).is_some() {
                regions.push((Region::Failure(index), range.clone()));
            }
        }
        for (index, range) in self.skipped.iter().enumerate() {
            if self.text.get(range.clone()).is_some() {
                regions.push((Region::Skipped(index), range.clone()));
            }
        }
        for (index, highlight) in self.highlights.iter().enumerate() {
            for piece in &highlight.pieces {
                regions.push((Region::Highlight(index), piece.clone()));
            }
        }

        f.write_str("<main>")?;
        let table_width = table_width(self.text);
        if let Some(width) = table_width {
            write!(f, r#"<div class="aligned" style="--columns: {width}">"#)?;
        }
        write_stretches(self.text.len(), regions, |stretch| self.write_stretch(f, stretch))?;
        if table_width.is_some() {
            f.write_str("</div>")?;
        }
        f.write_str("</main>\n")
    }

    fn write_stretch(&self, f: &mut Formatter<'_>, stretch: Stretch<Region>) -> fmt::Result {
        for region in stretch.starting {
            self.write_start(f, *region, stretch.range.start)?;
        }

        // Failures and skipped rows sort before highlights, so each is at its own end of the set.
        let background = match stretch.covering.first() {
            Some(Region::Failure(_)) => Some("failed"),
            Some(Region::Skipped(_)) => Some("skipped"),
            _ => None,
        };
        if let Some(class) = background {
            write!(f, r#"<span class="{class}">"#)?;
        }

        let words = Escaped(&self.text[stretch.range.clone()]);
        if let Some(Region::Highlight(innermost)) = stretch.covering.last() {
            self.open_mark(f, &self.highlights[*innermost], &stretch)?;
            write!(f, "{words}</mark>")?;
        } else {
            write!(f, "{words}")?;
        }

        if background.is_some() {
            f.write_str("</span>")?;
        }
        Ok(())
    }

    fn open_mark(
        &self,
        f: &mut Formatter<'_>,
        highlight: &Highlight,
        stretch: &Stretch<Region>,
    ) -> fmt::Result {
        write!(f, r#"<mark class="f{}"#, highlight.colour)?;
        match highlight.link {
            Link::Anchor { .. } => {
                let names = self.innermost_names(stretch.covering);
                let shared = if names.len() > 1 { " shared" } else { "" };
                write!(f, r#"{shared}" title="{}">"#, Escaped(&names.join(", ")))
            }
            Link::Card { index, needs_attention } => {
                let warned = if needs_attention { " warned" } else { "" };
                let start = stretch.range.start;
                write!(f, r#"{warned}" data-at="{start}" data-card="{index}">"#)
            }
        }
    }

    fn innermost_names(&self, covering: &BTreeSet<Region>) -> Vec<&str> {
        let mut names = Vec::new();
        for region in covering.iter().rev().take(MAX_TOOLTIP_NAMES) {
            if let Region::Highlight(index) = region
                && let Link::Anchor { name } = self.highlights[*index].link
            {
                names.push(name);
            }
        }
        names
    }

    /// Marks the start of a region, `at` a byte of the text. CSS shows any label, so a copy of the text lacks it.
    fn write_start(&self, f: &mut Formatter<'_>, region: Region, at: usize) -> fmt::Result {
        match region {
            Region::PageStart(index) => {
                let page = &self.pages[index];
                let note = if page.complete { "" } else { " (incomplete)" };
                write!(f, r#"<span class="page" data-label="Page {}{note}"></span>"#, page.number)
            }
            Region::Failure(index) => {
                write!(f, r#"<span class="failed-start" id="failure-{index}"></span>"#)
            }
            Region::Skipped(index) => write!(f, r#"<a id="skipped-{index}"></a>"#),
            Region::Highlight(index) => match self.highlights[index].link {
                Link::Anchor { .. } if self.highlights[index].pieces[0].start == at => {
                    write!(f, r#"<a id="q{index}"></a>"#)
                }
                _ => Ok(()),
            },
        }
    }
}
