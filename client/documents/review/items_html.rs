//! Writes the list of the page of items: a card for each, which `items.js` joins to the text.
//!
//! It does so by byte offsets. Each quote in a card has its pieces in `data-span`, and each highlight
//! in the text has its start in `data-at`. So the page grows with the number of quotes, however
//! they overlap.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};
use std::ops::Range;

use deepseek_typed_runtime::{InvalidPart, Problem};

use super::cards::{Card, Row};
use super::html::{Escaped, Palette, counted};
use super::page::{Highlight, Link, ReviewPage, Script};
use super::pieces::pieces_in;
use crate::documents::found::Failure;
use crate::documents::pages::Pages;

/// A test gives the new hash after a change.
const SCRIPT: Script =
    Script { code: include_str!("items.js"), hash: "xZFlB0T7Tqa2eBhTQptoMCFfc6ThZ11HUvWIu0Epa5c=" };

/// All that the page shows.
pub(super) struct ItemsContent<'a> {
    pub title: &'a str,
    pub text: &'a str,
    pub pages: Option<&'a Pages>,
    pub cards: &'a [Card<'a>],
    pub failures: &'a [Failure],
    pub skipped: &'a [Range<usize>],
}

pub(super) fn render(content: ItemsContent) -> String {
    let mut palette = Palette::default();
    let mut highlights = Vec::new();
    for (card_index, card) in content.cards.iter().enumerate() {
        let needs_attention = card.needs_attention();
        for row in &card.rows {
            let Some(quote) = row.quote else { continue };
            let colour = palette.add(&row.name.to_string());
            let pieces = pieces_in(content.text, quote);
            if !pieces.is_empty() {
                let link = Link::Card { index: card_index, needs_attention };
                highlights.push(Highlight { pieces, colour, link });
            }
        }
    }
    // Where quotes overlap, the last in this order gives the colour: the innermost.
    highlights
        .sort_by_key(|highlight| (highlight.pieces[0].start, Reverse(highlight.pieces[0].end)));

    let page = ReviewPage {
        title: content.title,
        style: include_str!("items.css"),
        script: Some(SCRIPT),
        palette: &palette,
        list: &CardList { content: &content, palette: &palette },
        text: content.text,
        highlights: &highlights,
        pages: content.pages.map_or(&[], Pages::pages),
        failures: content.failures,
        skipped: content.skipped,
    };
    page.to_string()
}

/// Displays as all that stands beside the text.
struct CardList<'a> {
    content: &'a ItemsContent<'a>,
    palette: &'a Palette,
}

impl fmt::Display for CardList<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "<h1>{}</h1>", Escaped(self.content.title))?;
        self.write_summary(f)?;
        self.write_failures(f)?;
        self.write_skipped(f)?;
        writeln!(f, r#"<ol id="cards">"#)?;
        for card in self.content.cards {
            self.write_card(f, card)?;
        }
        f.write_str("</ol>")
    }
}

impl CardList<'_> {
    fn write_summary(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ItemsContent { cards, failures, .. } = self.content;
        let items = cards.iter().filter(|card| !card.path.is_root()).count();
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

    /// Lists the rows that gave no item. The list starts closed, since most of them are totals.
    fn write_skipped(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ItemsContent { text, skipped, .. } = self.content;
        if skipped.is_empty() {
            return Ok(());
        }

        let count = counted(skipped.len(), "skipped row");
        writeln!(f, r#"<details id="skipped"><summary>{count}</summary>"#)?;
        for (index, range) in skipped.iter().enumerate() {
            write!(f, r##"<a href="#skipped-{index}">"##)?;
            if let Some(pages) = self.page_numbers(range) {
                write!(f, "<b>{pages}</b> ")?;
            }
            writeln!(f, "{}</a>", Escaped(text.get(range.clone()).unwrap_or_default()))?;
        }
        writeln!(f, "</details>")
    }

    fn write_card(&self, f: &mut Formatter<'_>, card: &Card) -> fmt::Result {
        let class = if card.needs_attention() { r#" class="warned""# } else { "" };
        let path = card.path.to_string();
        let name = if card.path.is_root() { "Document" } else { &path };
        write!(f, r#"<li{class} tabindex="0"><h2>{}"#, Escaped(name))?;
        if let Some(pages) = self.extent(card).and_then(|extent| self.page_numbers(&extent)) {
            write!(f, " <span>{pages}</span>")?;
        }
        f.write_str("</h2><dl>")?;

        for row in &card.rows {
            match row.invalid {
                Some(part) => write_invalid(f, &path, &row.name.to_string(), part)?,
                None => self.write_row(f, row)?,
            }
        }
        f.write_str("</dl>")?;

        for warning in &card.warnings {
            f.write_str(r#"<p class="warning">"#)?;
            write_problem(f, &path, warning)?;
            f.write_str("</p>")?;
        }
        f.write_str("</li>\n")
    }

    fn write_row(&self, f: &mut Formatter<'_>, row: &Row) -> fmt::Result {
        write!(f, r#"<dt>{}</dt><dd dir="auto">"#, Escaped(&row.name.to_string()))?;
        if let Some(value) = row.value {
            write!(f, "{}", Escaped(value))?;
            if row.quote.is_some() {
                f.write_str(" <i>from</i> ")?;
            }
        }

        if let Some(quote) = row.quote {
            let words = Escaped(quote.text());
            let pieces = pieces_in(self.content.text, quote);
            if pieces.is_empty() {
                write!(f, "<q>{words}</q> <i>no span in this text</i>")?;
            } else {
                let colour = self.palette.colour_of(&row.name.to_string());
                let ends = |piece: &Range<usize>| format!("{} {}", piece.start, piece.end);
                let spans = Vec::from_iter(pieces.iter().map(ends)).join(",");
                write!(f, r#"<q class="f{colour}" data-span="{spans}">{words}</q>"#)?;
            }
        } else if row.value.is_none() {
            f.write_str("<i>none</i>")?;
        }
        f.write_str("</dd>")
    }

    /// From the start of a card's first quote to the end of its last.
    fn extent(&self, card: &Card) -> Option<Range<usize>> {
        let spans = card
            .rows
            .iter()
            .filter_map(|row| row.quote)
            .flat_map(|quote| pieces_in(self.content.text, quote));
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

#[cfg(all(test, feature = "cache"))]
mod tests {
    use base64::Engine;
    use base64::prelude::BASE64_STANDARD;
    use sha2::{Digest, Sha256};

    use super::SCRIPT;

    #[test]
    fn the_policy_allows_the_script() {
        // A browser hashes the script after it has turned CRLF into LF.
        let hash = Sha256::digest(SCRIPT.code.replace("\r\n", "\n"));
        assert_eq!(BASE64_STANDARD.encode(hash), SCRIPT.hash, "update the hash of `SCRIPT`");
    }
}
