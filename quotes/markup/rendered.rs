//! A text without its marks, and the way between its offsets and those of the original.

use std::ops::Range;
use std::sync::Arc;

use super::marks::marks;

/// A text as its reader sees it.
pub(crate) struct Rendered {
    original: Arc<str>,
    /// It shares the original's bytes if that has no marks.
    text: Arc<str>,
    replacements: Vec<Replacement>,
}

/// The bytes of one mark, and those of what stands for it.
struct Replacement {
    original: Range<usize>,
    rendered: Range<usize>,
}

/// Where an offset of the original is in the rendered text.
pub(crate) enum Position {
    At(usize),
    /// It is inside the mark that starts at this offset of the original.
    InsideMark {
        start: usize,
    },
}

impl Rendered {
    pub(crate) fn new(original: &str) -> Self {
        let mut text = String::new();
        let mut replacements = Vec::new();
        let mut copied = 0;
        for mark in marks(original) {
            text.push_str(&original[copied..mark.span.start]);
            let start = text.len();
            if let Some(ch) = mark.replacement(original) {
                text.push(ch);
            }
            copied = mark.span.end;
            replacements.push(Replacement { original: mark.span, rendered: start..text.len() });
        }

        let original: Arc<str> = original.into();
        if replacements.is_empty() {
            return Self { text: Arc::clone(&original), original, replacements };
        }
        text.push_str(&original[copied..]);
        Self { original, text: text.into(), replacements }
    }

    /// The text as it is written.
    pub(crate) fn original(&self) -> &Arc<str> {
        &self.original
    }

    /// The text without its marks.
    pub(crate) fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub(crate) fn has_marks(&self) -> bool {
        !self.replacements.is_empty()
    }

    /// The bytes of each mark in the original.
    pub(crate) fn mark_spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.replacements.iter().map(|replacement| replacement.original.clone())
    }

    /// The bytes of the original that `span` of the rendered text comes from.
    pub(crate) fn original_span(&self, span: Range<usize>) -> Range<usize> {
        let start = match self.last_where(|mark| mark.rendered.start <= span.start) {
            None => span.start,
            Some(mark) if span.start < mark.rendered.end => mark.original.start,
            Some(mark) => mark.original.end + (span.start - mark.rendered.end),
        };
        let end = match self.last_where(|mark| mark.rendered.start < span.end) {
            None => span.end,
            Some(mark) => mark.original.end + span.end.saturating_sub(mark.rendered.end),
        };
        start..end
    }

    pub(crate) fn position_of(&self, at: usize) -> Position {
        match self.last_where(|mark| mark.original.start < at) {
            None => Position::At(at),
            Some(mark) if at < mark.original.end => {
                Position::InsideMark { start: mark.original.start }
            }
            Some(mark) => Position::At(mark.rendered.end + (at - mark.original.end)),
        }
    }

    /// The last replacement of those at the start for which `holds` is true.
    fn last_where(&self, holds: impl Fn(&Replacement) -> bool) -> Option<&Replacement> {
        self.replacements[..self.replacements.partition_point(holds)].last()
    }
}

#[cfg(test)]
mod tests {
    use super::Rendered;
    use crate::unicode::SEAM;

    fn render(text: &str) -> String {
        Rendered::new(text).text().replace(SEAM, "")
    }

    #[test]
    fn marks_are_removed() {
        let cases = [
            ("is **not** _due_, ***ever***", "is not due, ever"),
            ("un**safe** 很**重要**的", "unsafe 很重要的"),
            (
                "see [the `guide`](https://a.org/g_(1) \"A (b\") ![logo](a.png)",
                "see the guide logo",
            ),
            ("# Fees\n> - one\n* two", " Fees\n  one\n two"),
            ("|a|b|", "\ta\tb\t"),
            ("AT&amp;T caf&eacute; can&#39;t &#x35;", "AT&T café can't 5"),
            ("5 &Omega; in &Lstrok;&oacute;d&zacute; &a &lt;", "5 Ω in Łódź &a <"),
            ("<b>a</b><br/>H<sub>2</sub>O 10<sup>3</sup>", "a\tH2O 10^3"),
            (r"\(t\) $x$ Er\(^{3+}\) 5\% a\_b", "t x Er3+ 5% a_b"),
        ];
        let wrong: Vec<_> = cases.iter().filter(|(text, plain)| render(text) != *plain).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn what_only_looks_like_a_mark_stays() {
        let texts = [
            "2*3*4",
            "2 * 3 * 4",
            "x**2 + y**2",
            "5* or 4* hotels",
            "snake_case_name",
            "~~not~~",
            "<del>not</del>",
            "$5 or $6",
            "5$, or 6$",
            "we'll",
            "- 5",
            "> 5",
            "[1](not valid)",
            "a <b and c> d",
            "R&D; &nope;",
            "*a\n\nb*",
        ];
        let changed: Vec<_> = texts.iter().filter(|text| Rendered::new(text).has_marks()).collect();
        assert!(changed.is_empty(), "{changed:#?}");
    }

    #[test]
    fn a_span_leads_back_to_the_original() {
        let text = "**A**&amp;\u{200b}B c";
        let rendered = Rendered::new(text);
        let plain = rendered.text();
        let span = plain.find('A').unwrap()..plain.find(' ').unwrap();
        assert_eq!(&text[rendered.original_span(span)], "A**&amp;\u{200b}B");
    }
}
