//! The page of quotes: a text with its highlights, beside a list that links to each.
//!
//! It needs only pairs of a name and a [`Quote`], so it also suits values from `parse_against`.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use deepseek_typed_quotes::Quote;

use super::html::{Escaped, Palette, counted};
use super::page::{Highlight, Link, ReviewPage};
use super::pieces::pieces_in;

/// The list shows this many bytes of a quote. The text shows all of it.
const MAX_LISTED_BYTES: usize = 300;

/// A quote under a name, for [`review_page`].
///
/// It is implemented for pairs such as [`Extracted::quotes`](crate::Extracted::quotes) gives, and
/// for references to them.
///
/// ```
/// use deepseek_typed::{Quote, documents::Labelled};
///
/// let city: Quote = deepseek_typed::parse_against(r#"{"value": "Oslo"}"#, "We met in Oslo.")?;
/// assert_eq!(("city", &city).labelled(), ("city", &city));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub trait Labelled {
    /// The name and the quote.
    fn labelled(&self) -> (&str, &Quote);
}

impl<P: AsRef<str>, Q: Borrow<Quote>> Labelled for (P, Q) {
    fn labelled(&self) -> (&str, &Quote) {
        let (name, quote) = self;
        (name.as_ref(), quote.borrow())
    }
}

impl<L: Labelled> Labelled for &L {
    fn labelled(&self) -> (&str, &Quote) {
        L::labelled(self)
    }
}

/// Makes an HTML page that shows `text` with its quotes highlighted, and a list that links to each.
///
/// The page needs no other file and has no script. Each field has its own colour. Where quotes
/// overlap, the one that starts last gives the colour, and a double line shows the overlap. A
/// quote that has no span in this text is listed, and says so.
///
/// To review whole items, use [`ItemsPage`](crate::documents::ItemsPage).
///
/// ```
/// use deepseek_typed::{Quote, documents::review_page};
///
/// let text = "Rent: <b>900</b> a month.";
/// let rent: Quote = deepseek_typed::parse_against(r#"{"value": "900"}"#, text)?;
/// let html = review_page(text, [("rent", &rent)]);
/// assert!(html.contains("900</mark>&lt;/b&gt;"));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn review_page(text: &str, quotes: impl IntoIterator<Item = impl Labelled>) -> String {
    let quotes = Vec::from_iter(quotes);

    let mut palette = Palette::default();
    let mut listed = Vec::new();
    for labelled in &quotes {
        let (name, quote) = labelled.labelled();
        let colour = palette.add(name);
        listed.push(ListedQuote { name, quote, colour, pieces: pieces_in(text, quote) });
    }

    // The text's order, an outer quote before an inner one, and quotes without a span last.
    listed.sort_by_key(|listed| match listed.quote.span() {
        Some(span) if !listed.pieces.is_empty() => (span.start, Reverse(span.end)),
        _ => (usize::MAX, Reverse(0)),
    });

    let page = ReviewPage {
        title: "Quotes to review",
        style: include_str!("quotes.css"),
        script: None,
        palette: &palette,
        list: &QuoteList(&listed),
        text,
        highlights: &Vec::from_iter(listed.iter().map_while(ListedQuote::highlight)),
        pages: &[],
        failures: &[],
        skipped: &[],
    };
    page.to_string()
}

struct ListedQuote<'a> {
    name: &'a str,
    quote: &'a Quote,
    colour: usize,
    /// Empty unless the text has the quote at its span.
    pieces: Vec<Range<usize>>,
}

impl ListedQuote<'_> {
    fn highlight(&self) -> Option<Highlight<'_>> {
        if self.pieces.is_empty() {
            return None;
        }
        Some(Highlight {
            pieces: self.pieces.clone(),
            colour: self.colour,
            link: Link::Anchor { name: self.name },
        })
    }
}

/// Displays as all that stands beside the text. A quote's index is the number in its anchor.
struct QuoteList<'a>(&'a [ListedQuote<'a>]);

impl fmt::Display for QuoteList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "<h1>{}</h1><ol>", counted(self.0.len(), "quote"))?;
        for (index, listed) in self.0.iter().enumerate() {
            write_list_entry(f, index, listed)?;
        }
        f.write_str("</ol>")
    }
}

fn write_list_entry(f: &mut fmt::Formatter<'_>, index: usize, listed: &ListedQuote) -> fmt::Result {
    write!(f, r#"<li class="f{}"><a"#, listed.colour)?;
    if !listed.pieces.is_empty() {
        write!(f, r##" href="#q{index}""##)?;
    }

    write!(f, "><b>{}</b> <i>", Escaped(listed.name))?;
    let occurrences = listed.quote.occurrences();
    if listed.pieces.is_empty() {
        f.write_str("no span in this text")?;
    } else if occurrences > 1 {
        write!(f, "one of {occurrences} places")?;
    }

    let words = listed.quote.text();
    let first_words = &words[..words.floor_char_boundary(MAX_LISTED_BYTES)];
    writeln!(f, r#"</i><span dir="auto">{}</span></a></li>"#, Escaped(first_words))
}
