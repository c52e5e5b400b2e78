//! Finds the parts of a text to highlight for a quote.
//!
//! The span of a quote includes any column or footer that interrupts it, and its text does not. So
//! each line of its text is looked for in its span. That also works for a quote that was stored.

use std::ops::Range;

use deepseek_typed_quotes::Quote;

/// The bytes of `text` that hold the words of `quote`, in order. There are none if `text` does not
/// have them at the quote's span, as with a quote from another text.
pub(super) fn pieces_in(text: &str, quote: &Quote) -> Vec<Range<usize>> {
    find_pieces(text, quote).unwrap_or_default()
}

fn find_pieces(text: &str, quote: &Quote) -> Option<Vec<Range<usize>>> {
    let span = quote.span().filter(|span| !span.is_empty())?;
    let spanned = text.get(span.clone())?;
    if spanned == quote.text() {
        return Some(Vec::from_iter(Some(span)));
    }

    let (first, rest) = quote.text().split_once('\n')?;
    let (middle, last) = rest.rsplit_once('\n').unwrap_or(("", rest));
    let between = spanned.strip_prefix(first)?.strip_suffix(last)?;
    let last = span.end - last.len()..span.end;
    let last_column = column_of(text, last.start);

    let mut position = span.start + first.len();
    let end = position + between.len();
    let mut pieces = Vec::from_iter(Some(span.start..position));
    for words in middle.lines().map(str::trim).filter(|words| !words.is_empty()) {
        // Each is on a later line, where another column may have the same words.
        position += text[position..end].find(['\n', '\r', '\u{c}'])?;
        let earliest = position + text[position..end].find(words)?;
        let line_end = text[earliest..end].find('\n').map_or(end, |len| earliest + len);
        let line_start = earliest - column_of(text, earliest);
        let starts = text[earliest..line_end].match_indices(words).map(|(at, _)| earliest + at);
        let start = starts.min_by_key(|start| (start - line_start).abs_diff(last_column))?;
        position = start + words.len();
        pieces.push(start..position);
    }
    pieces.push(last);
    pieces.retain(|piece| !piece.is_empty());
    Some(pieces)
}

/// How many bytes of its line come before the byte `at`.
fn column_of(text: &str, at: usize) -> usize {
    text[..at].rsplit(['\n', '\r']).next().map_or(0, str::len)
}
