//! The public builder of the page of items. It gathers what the page shows, and `items_html`
//! writes that.

use std::collections::HashSet;
use std::ops::Range;

use deepseek_typed_runtime::{Path, Root, Schema, Segment};
use serde::Serialize;

use super::cards::{Card, cards};
use super::items_html::{ItemsContent, render};
use super::serialized;
use crate::documents::found::{Failure, Found, LIST_KEY};
use crate::documents::pages::Pages;
use crate::documents::value::ItemValue;
use crate::outcome::Error;
use crate::session::Extracted;

/// Makes an HTML page on which a person checks each extracted item against the text.
///
/// The page lists every item with all its values, its page number and its warnings. A click on an
/// item highlights its quotes together. The parts of the text that failed are marked, and so are
/// the [skipped](Found::skipped) rows.
/// An invalid [`Checked`](crate::Checked) part is shown with its JSON and its problems.
///
/// It is one file that loads nothing, and it has a light, a dark and a narrow layout. The values
/// are shown as they serialize, so the type must implement `Serialize`.
///
/// ```
/// use deepseek_typed::documents::{Chunks, ItemsPage, Pages};
/// use deepseek_typed::{Quote, prelude::*, testing::Mock};
///
/// #[derive(serde::Deserialize, serde::Serialize, Schema)]
/// struct Payment {
///     payee: Quote,
///     amount: u32,
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
/// let client = Mock::new().reply(r#"{"items": [{"payee": "Ada", "amount": 5}]}"#).client();
/// let pages = Pages::new(["Accounts for March", "We paid Ada five pounds."]);
/// let found = client.extractor::<Vec<Payment>>().extract_long(&pages, Chunks::new(8_000)).await;
///
/// let html = ItemsPage::with_pages(&pages).title("Payments").render_found(&found)?;
/// assert!(html.contains("page 2") && html.contains(">Ada</mark>"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ItemsPage<'a> {
    text: &'a str,
    pages: Option<&'a Pages>,
    title: String,
}

impl<'a> ItemsPage<'a> {
    /// Starts a page for the text that the items were extracted from.
    ///
    /// A quote that this text does not have at its span is listed, and says so.
    pub fn new(text: &'a str) -> Self {
        Self { text, pages: None, title: "Items to review".to_owned() }
    }

    /// Starts a page for the text of `pages`. It shows where each page starts, and on which page
    /// each item stands.
    pub fn with_pages(pages: &'a Pages) -> Self {
        Self { pages: Some(pages), ..Self::new(pages.text()) }
    }

    /// Sets the title, such as the document's name. The default is "Items to review".
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Gives the HTML for the result of [`extract_long`](crate::Extractor::extract_long).
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the items cannot be serialized as JSON.
    pub fn render_found<I: Serialize>(&self, found: &Found<I>) -> Result<String, Error> {
        let items = read_value(found.items())?;
        let list_path = Path::new([Segment::Key(LIST_KEY)]);
        Ok(self.render(
            &cards(&items, &list_path, found.warnings()),
            found.failures(),
            found.skipped(),
        ))
    }

    /// Gives the HTML for the result of [`extract`](crate::Extractor::extract).
    ///
    /// Each element of a list of objects or quotes is an item, such as a line of an invoice. The
    /// other values are shown together, before the items.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the value cannot be serialized as JSON.
    ///
    /// ```
    /// use deepseek_typed::{Quote, documents::ItemsPage, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let client = Mock::new().reply(r#"{"items": ["Oslo", "Rome"]}"#).client();
    /// let text = "We flew from Oslo to Rome.";
    /// let done = client.extractor::<Vec<Quote>>().extract(text).await?;
    ///
    /// let html = ItemsPage::new(text).render_extracted(&done)?;
    /// assert!(html.contains("2 items"));
    /// # Ok(()) }
    /// ```
    pub fn render_extracted<T>(&self, done: &Extracted<T>) -> Result<String, Error>
    where
        T: Schema + Serialize,
    {
        let root = const { Root::of::<T>() };
        let root_path = Path::new(root.wrapper.map(Segment::Key));
        let value = read_value(&done.value)?;

        let mut warnings = done.warnings().to_vec();
        // A result that was stored has lost the places of its warnings, so they are found again.
        if warnings.iter().all(|warning| warning.location.is_root()) {
            let found = value.warnings(self.text, &root);
            let known: HashSet<&str> = found.iter().map(|warning| warning.path.as_str()).collect();
            warnings.retain(|warning| !known.contains(warning.path.as_str()));
            warnings.extend(found);
        }
        Ok(self.render(&cards(&value, &root_path, &warnings), &[], &[]))
    }

    fn render(&self, cards: &[Card], failures: &[Failure], skipped: &[Range<usize>]) -> String {
        render(ItemsContent {
            title: &self.title,
            text: self.text,
            pages: self.pages,
            cards,
            failures,
            skipped,
        })
    }
}

fn read_value(value: &(impl Serialize + ?Sized)) -> Result<ItemValue, Error> {
    let json = serde_json::value::to_raw_value(value);
    json.and_then(|json| serialized::read(&json)).map_err(|why| {
        Error::config(format!("the page cannot show a value that does not serialize: {why}"))
    })
}
