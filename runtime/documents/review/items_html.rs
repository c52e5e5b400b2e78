//! Writes the page of items: a list of cards beside the text.
//!
//! `items.js` joins the two by byte offsets. Each quote in a card has its span in `data-span`, and
//! each highlight in the text has its start in `data-at`. So the page grows with the number of
//! quotes, however they overlap.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};
use std::ops::Range;

use super::cards::{Card, Row};
use super::html::{Escaped, Head, Palette, counted, span_in};
use super::stretches::{Stretch, write_stretches};
use crate::decode::InvalidPart;
use crate::documents::found::Failure;
use crate::documents::pages::{Page, Pages};
use crate::outcome::Problem;

const SCRIPT: &str = include_str!("items.js");

/// The browser runs the script only if it has this hash. A test gives the new one after a change.
const SCRIPT_HASH: &str = "AN85DI0UruVx6bG+J3KFzLq47CCgjIUngdIm1JG6+ZQ=";

/// All that the page shows.
pub(super) struct Content<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub pages: Option<&'a Pages>,
    pub cards: &'a [Card<'a>],
    pub failures: &'a [Failure],
}

pub(super) fn render(content: Content) -> String {
    let mut palette = Palette::default();
    let mut highlights = Vec::new();
    for (card_index, card) in content.cards.iter().enumerate() {
        for row in &card.rows {
            let Some(quote) = row.quote else { continue };
            let colour = palette.add(&row.name);
            if let Some(span) = span_in(content.text, quote) {
                highlights.push(Highlight { span, card_index, colour });
            }
        }
    }
    // Where quotes overlap, the last in this order gives the colour: the innermost.
    highlights.sort_by_key(|highlight| (highlight.span.start, Reverse(highlight.span.end)));

    Document { content, palette, highlights }.to_string()
}

/// A quote that stands in the text.
struct Highlight {
    span: Range<usize>,
    card_index: usize,
    colour: usize,
}

/// Something that has a span in the text, with its index among its kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Region {
    Failure(usize),
    Highlight(usize),
    /// Only its start matters, so its span is empty.
    PageStart(usize),
}

/// Displays as the whole page.
struct Document<'a> {
    content: Content<'a>,
    palette: Palette,
    highlights: Vec<Highlight>,
}

impl fmt::Display for Document<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let head = Head {
            title: self.content.title,
            style: include_str!("items.css"),
            palette: &self.palette,
            script_hash: Some(SCRIPT_HASH),
        };
        writeln!(f, "{head}<body>")?;

        writeln!(f, "<nav><h1>{}</h1>", Escaped(self.content.title))?;
        self.write_summary(f)?;
        self.write_failures(f)?;
        writeln!(f, r#"<ol id="cards">"#)?;
        for card in self.content.cards {
            self.write_card(f, card)?;
        }
        writeln!(f, "</ol></nav>")?;

        self.write_text(f)?;
        writeln!(f, "<script>{SCRIPT}</script>\n</body></html>")
    }
}

/// The list.
impl Document<'_> {
    fn write_summary(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Content { cards, failures, .. } = self.content;
        let items = cards.iter().filter(|card| !card.path.is_empty()).count();
        let warnings: usize = cards.iter().map(|card| card.warnings.len()).sum();
        let invalid_parts: usize = cards.iter().map(Card::invalid_part_count).sum();

        let mut counts = Vec::new();
        if items > 0 || cards.is_empty() {
            counts.push(counted(items, "item"));
        }
        if invalid_parts > 0 {
            counts.push(counted(invalid_parts, "invalid part"));
        }
        counts.push(counted(warnings, "warning"));
        if !failures.is_empty() {
            counts.push(counted(failures.len(), "failed chunk"));
        }
        writeln!(f, r#"<p class="summary">{}</p>"#, counts.join(" · "))?;

        if warnings > 0 || invalid_parts > 0 {
            let or_invalid = if invalid_parts > 0 { " or invalid parts" } else { "" };
            write!(f, r#"<input type="checkbox" id="only-warned">"#)?;
            writeln!(
                f,
                r#"<label for="only-warned">Only items with warnings{or_invalid}</label>"#
            )?;
        }
        Ok(())
    }

    fn write_failures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, (range, error)) in self.content.failures.iter().enumerate() {
            write!(f, r##"<a class="failure" href="#failure-{index}"><b>Failed: "##)?;
            if let Some(pages) = self.page_numbers(range) {
                write!(f, "{pages}, ")?;
            }
            writeln!(f, "bytes {range:?}</b> {}</a>", Escaped(&error.to_string()))?;
        }
        Ok(())
    }

    fn write_card(&self, f: &mut Formatter<'_>, card: &Card) -> fmt::Result {
        let class = if card.needs_attention() { r#" class="warned""# } else { "" };
        let name = if card.path.is_empty() { "Document" } else { &card.path };
        write!(f, r#"<li{class} tabindex="0"><h2>{}"#, Escaped(name))?;
        if let Some(pages) = self.extent(card).and_then(|extent| self.page_numbers(&extent)) {
            write!(f, " <span>{pages}</span>")?;
        }
        f.write_str("</h2><dl>")?;

        for row in &card.rows {
            match row.invalid {
                Some(part) => write_invalid(f, &card.path, &row.name, part)?,
                None => self.write_row(f, row)?,
            }
        }
        f.write_str("</dl>")?;

        for warning in &card.warnings {
            f.write_str(r#"<p class="warning">"#)?;
            write_problem(f, &card.path, warning)?;
            f.write_str("</p>")?;
        }
        f.write_str("</li>\n")
    }

    fn write_row(&self, f: &mut Formatter<'_>, row: &Row) -> fmt::Result {
        write!(f, r#"<dt>{}</dt><dd dir="auto">"#, Escaped(&row.name))?;
        if let Some(value) = row.value {
            write!(f, "{}", Escaped(value))?;
            if row.quote.is_some() {
                f.write_str(" <i>from</i> ")?;
            }
        }

        if let Some(quote) = row.quote {
            let words = Escaped(quote.text());
            match span_in(self.content.text, quote) {
                Some(Range { start, end }) => {
                    let colour = self.palette.colour_of(&row.name);
                    write!(f, r#"<q class="f{colour}" data-span="{start} {end}">{words}</q>"#)?;
                }
                None => write!(f, "<q>{words}</q> <i>no span in this text</i>")?,
            }
        } else if row.value.is_none() {
            f.write_str("<i>none</i>")?;
        }
        f.write_str("</dd>")
    }

    /// From the start of a card's first quote to the end of its last.
    fn extent(&self, card: &Card) -> Option<Range<usize>> {
        let spans = card.rows.iter().filter_map(|row| span_in(self.content.text, row.quote?));
        spans.reduce(|all, span| all.start.min(span.start)..all.end.max(span.end))
    }

    /// `page 2` or `pages 2–3`, if the text has pages.
    fn page_numbers(&self, range: &Range<usize>) -> Option<String> {
        let pages = self.content.pages?;
        let first = pages.page_of(range.start)?;
        let last = pages.page_of(range.end.checked_sub(1)?)?;
        Some(if first == last {
            format!("page {first}")
        } else {
            format!("pages {first}–{last}")
        })
    }
}

/// Writes the row of an invalid part: what the model wrote, and each problem.
fn write_invalid(
    f: &mut Formatter<'_>,
    card_path: &str,
    name: &str,
    part: &InvalidPart,
) -> fmt::Result {
    write!(f, r#"<dt>{}</dt><dd class="invalid">"#, Escaped(name))?;
    write!(f, "<b>Invalid</b> <code>{}</code>", Escaped(part.json()))?;
    for problem in part.problems() {
        f.write_str("<p>")?;
        write_problem(f, card_path, problem)?;
        f.write_str("</p>")?;
    }
    f.write_str("</dd>")
}

/// Writes a problem with its path inside the card.
fn write_problem(f: &mut Formatter<'_>, card_path: &str, problem: &Problem) -> fmt::Result {
    let inner_path = problem.path.strip_prefix(card_path).unwrap_or(&problem.path);
    if !inner_path.is_empty() {
        write!(f, "{}: ", Escaped(inner_path.trim_start_matches('.')))?;
    }
    write!(f, "{}", Escaped(&problem.message))
}

/// The text.
impl Document<'_> {
    fn pages(&self) -> &[Page] {
        self.content.pages.map_or(&[], Pages::pages)
    }

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Content { text, failures, .. } = self.content;

        let mut regions = Vec::new();
        for (index, page) in self.pages().iter().enumerate() {
            regions.push((Region::PageStart(index), page.span.start..page.span.start));
        }
        for (index, (range, _)) in failures.iter().enumerate() {
            // The caller may have given another text than the one that failed.
            if text.get(range.clone()).is_some() {
                regions.push((Region::Failure(index), range.clone()));
            }
        }
        for (index, highlight) in self.highlights.iter().enumerate() {
            regions.push((Region::Highlight(index), highlight.span.clone()));
        }

        f.write_str("<main>")?;
        write_stretches(text.len(), regions, |stretch| self.write_stretch(f, stretch))?;
        f.write_str("</main>\n")
    }

    fn write_stretch(&self, f: &mut Formatter<'_>, stretch: Stretch<Region>) -> fmt::Result {
        for region in stretch.starting {
            self.write_label(f, *region)?;
        }

        // Failures sort before highlights, so each is found at its own end of the set.
        let has_failed = matches!(stretch.covering.first(), Some(Region::Failure(_)));
        if has_failed {
            f.write_str(r#"<span class="failed">"#)?;
        }

        let start = stretch.range.start;
        let words = Escaped(&self.content.text[stretch.range]);
        if let Some(Region::Highlight(index)) = stretch.covering.last() {
            let Highlight { card_index, colour, .. } = self.highlights[*index];
            let needs_attention = self.content.cards[card_index].needs_attention();
            let warned = if needs_attention { " warned" } else { "" };
            write!(f, r#"<mark class="f{colour}{warned}" data-at="{start}" "#)?;
            write!(f, r#"data-card="{card_index}">{words}</mark>"#)?;
        } else {
            write!(f, "{words}")?;
        }

        if has_failed {
            f.write_str("</span>")?;
        }
        Ok(())
    }

    /// Marks the start of a page or a failure. CSS shows the label, so a copy of the text lacks it.
    fn write_label(&self, f: &mut Formatter<'_>, region: Region) -> fmt::Result {
        match region {
            Region::PageStart(index) => {
                let page = &self.pages()[index];
                let note = if page.complete { "" } else { " (incomplete)" };
                write!(f, r#"<span class="page" data-label="Page {}{note}"></span>"#, page.number)
            }
            Region::Failure(index) => {
                write!(f, r#"<span class="failed-start" id="failure-{index}"></span>"#)
            }
            Region::Highlight(_) => Ok(()),
        }
    }
}

#[cfg(all(test, feature = "cache"))]
mod tests {
    use base64::Engine;
    use base64::prelude::BASE64_STANDARD;
    use sha2::{Digest, Sha256};

    use super::{SCRIPT, SCRIPT_HASH};

    #[test]
    fn the_policy_allows_the_script() {
        // A browser hashes the script after it has turned CRLF into LF.
        let hash = Sha256::digest(SCRIPT.replace("\r\n", "\n"));
        assert_eq!(BASE64_STANDARD.encode(hash), SCRIPT_HASH, "update `SCRIPT_HASH`");
    }
}
