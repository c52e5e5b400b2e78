//! The text of a document, with the place of each page in it.

use std::ops::Range;

use crate::protocol::is_blank;
use crate::protocol::ocr::{PageState, PageText};

const PAGE_SEPARATOR: &str = "\n\n";

/// The text of a document, and where each of its pages stands in that.
///
/// Make it from your own page texts with [`Pages::new`], or from a scan with
/// [`Client::ocr`](crate::Client::ocr). Extract from [`text`](Self::text), and
/// [`page_of`](Self::page_of) gives the page of any span.
///
/// ```
/// use deepseek_typed::{Quote, documents::Pages};
///
/// let pages = Pages::new(["Lease", "The rent is £900."]);
/// let rent: Quote = deepseek_typed::parse_against(r#"{"value": "£900"}"#, pages.text())?;
/// assert_eq!(pages.page_of(rent.span().unwrap().start), Some(2));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pages {
    text: String,
    pages: Vec<Page>,
}

/// One page of a document.
///
/// ```
/// let pages = deepseek_typed::documents::Pages::new(["One", "Two"]);
/// let second = &pages.pages()[1];
/// assert_eq!((second.number, &pages.text()[second.span.clone()]), (2, "Two"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Counted from 1.
    pub number: usize,
    /// Its bytes in [`Pages::text`].
    pub span: Range<usize>,
    /// `false` if it is blank, or if OCR read only a part of it or left it out.
    pub complete: bool,
    /// Whether it has no words. OCR is asked twice before a page counts as blank.
    pub blank: bool,
}

impl Pages {
    /// Joins the texts of a document's pages, such as a PDF library gives.
    ///
    /// The texts are not changed. Include empty pages, so that the numbers stay right. They are
    /// reported as [`blank`](Self::blank), since a scanned page has no text.
    pub fn new(page_texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut pages = Vec::new();
        for text in page_texts {
            let text = text.as_ref().to_owned();
            let state = if is_blank(&text) { PageState::Blank } else { PageState::Complete };
            pages.push(PageText { text, state });
        }
        Self::join(pages)
    }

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
                complete: page.state == PageState::Complete,
                blank: page.state == PageState::Blank,
            });
        }
        Self { text, pages }
    }

    /// The text of all pages, with a blank line between two. That of a scan has no layout tokens.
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

    /// The numbers of the pages that have no words. Look at them: such a page may be empty, hold only
    /// a picture, or be a scan whose words were not read.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let reading = r#"{"pages": [{"index": 0, "text": "Lease"}, {"index": 1, "text": ""}]}"#;
    /// let client = Mock::new().response(200, reading).response(200, reading).client();
    ///
    /// let pages = client.ocr("lease.pdf", b"%PDF").await?;
    /// assert_eq!(pages.blank(), [2]);
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn blank(&self) -> Vec<usize> {
        self.pages.iter().filter(|page| page.blank).map(|page| page.number).collect()
    }

    /// The numbers of the pages whose text may be incomplete, [`blank`](Self::blank) ones included.
    #[must_use]
    pub fn incomplete(&self) -> Vec<usize> {
        self.pages.iter().filter(|page| !page.complete).map(|page| page.number).collect()
    }
}

impl AsRef<str> for Pages {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_page_keeps_its_number() {
        let pages = Pages::new(["One", "", "Three"]);
        assert_eq!(pages.text(), "One\n\n\n\nThree");
        assert_eq!([2, 7, 12].map(|offset| pages.page_of(offset)), [Some(1), Some(3), None]);
        assert_eq!(pages.blank(), [2]);
    }
}
