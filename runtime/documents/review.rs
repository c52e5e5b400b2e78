//! One HTML page that shows a text with its quotes.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Write};
use std::ops::Range;

use crate::Quote;

/// A quote under a name: a pair such as [`Extracted::quotes`](crate::Extracted::quotes) gives, or
/// a reference to one.
pub trait Labelled {
    /// The name and the quote.
    fn labelled(&self) -> (&str, &Quote);
}

impl<P: AsRef<str>, Q: Borrow<Quote>> Labelled for (P, Q) {
    fn labelled(&self) -> (&str, &Quote) {
        (self.0.as_ref(), self.1.borrow())
    }
}

impl<L: Labelled> Labelled for &L {
    fn labelled(&self) -> (&str, &Quote) {
        L::labelled(self)
    }
}

/// Text that stays text in an element and in an attribute.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\0' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(letter),
        })
    }
}

struct Entry<'a> {
    path: &'a str,
    quote: &'a Quote,
    /// The number of its field, which picks the colour.
    field: usize,
    /// `None` unless the text has the quote there.
    span: Option<Range<usize>>,
}

/// `lines[2].total` as `lines[].total`.
fn field_of(path: &str) -> String {
    let mut parts = path.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |field, part| {
        field + "[" + part.trim_start_matches(|digit: char| digit.is_ascii_digit())
    })
}

/// A page with `text`, its quotes highlighted in a colour for each field, and a list that links to
/// each. It needs no other file and has no script.
///
/// Where quotes overlap, the one that starts last gives the colour, and a double line shows it.
/// A quote that has no span in this text is listed, and says so.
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
    let (quotes, mut fields) = (Vec::from_iter(quotes), HashMap::new());
    let entries = quotes.iter().map(|labelled| {
        let ((path, quote), next) = (labelled.labelled(), fields.len());
        let span = quote
            .span()
            .filter(|span| !span.is_empty() && text.get(span.clone()) == Some(quote.text()));
        Entry { path, quote, field: *fields.entry(field_of(path)).or_insert(next), span }
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| {
        entry.span.as_ref().map_or((usize::MAX, 0), |span| (span.start, usize::MAX - span.end))
    });
    let mut html = String::with_capacity(text.len() + 4096);
    // A `String` takes any write.
    let _ = write_page(&mut html, text, &entries, fields.len());
    html
}

fn write_page(html: &mut String, text: &str, entries: &[Entry], fields: usize) -> fmt::Result {
    html.push_str(include_str!("review-head.html"));
    for field in 0..fields {
        // Steps of the golden angle keep any number of hues apart.
        writeln!(html, ".f{field} {{ --hue: {} }}", (95 + field * 137) % 360)?;
    }
    let plural = if entries.len() == 1 { "" } else { "s" };
    write!(html, "</style></head><body>\n<nav><h1>{} quote{plural}</h1><ol>\n", entries.len())?;
    for (number, Entry { path, quote, field, span }) in entries.iter().enumerate() {
        let (link, note) = match (span, quote.occurrences()) {
            (None, _) => (String::new(), "no span in this text".to_owned()),
            (_, ..=1) => (format!(" href=\"#q{number}\""), String::new()),
            (_, count) => (format!(" href=\"#q{number}\""), format!("one of {count} places")),
        };
        let words = &quote.text()[..quote.text().floor_char_boundary(300)];
        let (path, words) = (Escaped(path), Escaped(words));
        writeln!(
            html,
            "<li class=\"f{field}\"><a{link}><b>{path}</b> <i>{note}</i><span dir=\"auto\">{words}</span></a></li>"
        )?;
    }
    html.push_str("</ol></nav>\n<main>");
    write_text(html, text, entries)?;
    html.write_str("</main>\n</body></html>\n")
}

/// Elements cannot overlap, so each stretch between two ends of spans gets a mark of its own.
fn write_text(html: &mut String, text: &str, entries: &[Entry]) -> fmt::Result {
    let spans = entries
        .iter()
        .enumerate()
        .filter_map(|(number, entry)| Some((number, entry.span.clone()?)));
    let mut edges: Vec<_> = spans
        .flat_map(|(number, span)| [(span.start, true, number), (span.end, false, number)])
        .collect();
    edges.sort_unstable();
    let (mut written, mut open) = (0, BTreeSet::<usize>::new());
    for (at, starts, number) in edges {
        let stretch = Escaped(&text[std::mem::replace(&mut written, at)..at]);
        match open.last().map(|top| &entries[*top]) {
            Some(Entry { field, .. }) if !stretch.0.is_empty() => {
                let paths: Vec<_> =
                    open.iter().rev().take(4).map(|number| entries[*number].path).collect();
                let shared = if open.len() > 1 { " shared" } else { "" };
                write!(
                    html,
                    "<mark class=\"f{field}{shared}\" title=\"{}\">{stretch}</mark>",
                    Escaped(&paths.join(", "))
                )?;
            }
            _ => write!(html, "{stretch}")?,
        }
        if starts {
            write!(html, "<a id=\"q{number}\"></a>")?;
            open.insert(number);
        } else {
            open.remove(&number);
        }
    }
    write!(html, "{}", Escaped(&text[written..]))
}
