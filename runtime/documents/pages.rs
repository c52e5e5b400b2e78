//! The text of a document, with the place of each page in it.

use std::ops::Range;

use crate::protocol::ocr::PageText;

const PAGE_SEPARATOR: &str = "\n\n";

/// The text of a document, and where each of its pages stands in that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pages {
    text: String,
    pages: Vec<Page>,
}

/// One page of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Counted from 1.
    pub number: usize,
    /// Its bytes in [`Pages::text`].
    pub span: Range<usize>,
    /// `false` if the service read only a part of it, or left it out.
    pub complete: bool,
}

impl Pages {
    /// Joins the texts of all pages of a document, in order.
    pub(super) fn join(page_texts: Vec<PageText>) -> Self {
        let mut text = String::new();
        let mut pages = Vec::new();
        for (index, page) in page_texts.into_iter().enumerate() {
            if index > 0 {
                text.push_str(PAGE_SEPARATOR);
            }
            let start = text.len();
            text.push_str(&page.text);
            pages.push(Page {
                number: index + 1,
                span: start..text.len(),
                complete: page.complete,
            });
        }
        Self { text, pages }
    }

    /// All pages, without layout tokens and with a blank line between two.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number, counted from 1, of the page that holds this byte of the text.
    #[must_use]
    pub fn page_of(&self, offset: usize) -> Option<usize> {
        let started = &self.pages[..self.pages.partition_point(|page| page.span.start <= offset)];
        started.last().filter(|_| offset < self.text.len()).map(|page| page.number)
    }

    /// Each page, in order.
    #[must_use]
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// The numbers of the pages whose text is incomplete.
    #[must_use]
    pub fn incomplete(&self) -> Vec<usize> {
        self.pages.iter().filter(|page| !page.complete).map(|page| page.number).collect()
    }
}
