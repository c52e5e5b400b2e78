//! The HTML page that shows items beside their text.

use std::collections::BTreeMap;

use deepseek_typed::documents::{Chunks, Found, ItemsPage, Pages};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Cited, ErrorKind, Quote};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Deserialize, Serialize, Schema)]
struct Payment {
    payee: Quote,
    amount: Cited<f64>,
    note: Option<String>,
}

/// The part of `html` between the first `start` and the next `end`.
fn between<'a>(html: &'a str, start: &str, end: &str) -> &'a str {
    html.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// The words that a browser shows for `html`, still escaped, with `separator` for each tag.
fn without_tags(html: &str, separator: &str) -> String {
    let parts = html.split('<').map(|part| part.rsplit('>').next().unwrap());
    parts.collect::<Vec<_>>().join(separator)
}

/// The words of each card.
fn cards(html: &str) -> Vec<String> {
    let list = between(html, r#"<ol id="cards">"#, "</ol>");
    let words = |card| without_tags(card, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    list.split("</li>").map(words).filter(|card| !card.is_empty()).collect()
}

fn three_pages() -> Pages {
    Pages::new(["We paid Ada £5 in cash.", "This page is unreadable.", "We paid Bob £6 by card."])
}

/// The first and the last page give a payment, the last one twice. The second page fails.
async fn payments_in(pages: &Pages) -> Found<Payment> {
    let ada = json!({"payee": "Ada", "amount": {"quote": "£5", "value": 5}, "note": "cash"});
    let bob = json!({"payee": "Bob", "amount": {"quote": "£6", "value": 6}, "note": null});
    let mock = Mock::new()
        .reply(json!({"items": [ada]}))
        .error(400, "No <b>reading</b> this")
        .reply(json!({"items": [bob, bob]}));
    let chunks = Chunks::new(30).overlap(0).concurrency(1);
    mock.client().extractor::<Vec<Payment>>().extract_long(pages, chunks).await
}

#[tokio::test]
async fn each_item_shows_its_page_all_its_values_and_its_warnings() {
    let pages = three_pages();
    let found = payments_in(&pages).await;
    let html = ItemsPage::with_pages(&pages).render_found(&found).unwrap();

    let cards = cards(&html);
    assert_eq!(cards[0], "items[0] page 1 payee Ada amount 5.0 from £5 note cash");
    assert_eq!(cards[1], "items[1] page 3 payee Bob amount 6.0 from £6 note none");
    assert!(cards[2].ends_with(&found.warnings()[0].message), "{cards:?}");
    assert!(html.contains("3 items · 1 warning · 1 failed chunk"));
    assert!(between(&html, "<main>", "</main>").contains(r#"warned" data-at="60""#));
}

#[tokio::test]
async fn a_quote_in_a_card_names_the_bytes_of_its_highlight() {
    let pages = three_pages();
    let html = ItemsPage::new(pages.text()).render_found(&payments_in(&pages).await).unwrap();

    assert!(html.contains(r#"data-span="8 11">Ada</q>"#));
    assert!(html.contains(r#"data-at="8" data-card="0">Ada</mark>"#));
    assert!(!html.contains("page 1") && !html.contains("Page 1"));
}

#[tokio::test]
async fn a_failed_range_is_listed_and_marked_in_the_text() {
    let pages = three_pages();
    let html = ItemsPage::with_pages(&pages).render_found(&payments_in(&pages).await).unwrap();

    let listed = between(&html, r##"href="#failure-0">"##, "</a>");
    assert!(listed.contains("page 2, bytes 26..52") && listed.contains("No &lt;b&gt;reading"));
    let text = between(&html, "<main>", "</main>");
    assert_eq!(between(text, r#"class="failed">"#, "</span>"), "This page is unreadable.\n\n");
    assert!(text.contains(r#"id="failure-0""#));
    assert_eq!(without_tags(text, ""), pages.text());
}

#[tokio::test]
async fn another_text_gets_no_highlights() {
    let found = payments_in(&three_pages()).await;
    let html = ItemsPage::new("另一个文本").render_found(&found).unwrap();

    assert_eq!(between(&html, "<main>", "</main>"), "另一个文本");
    assert!(cards(&html)[0].contains("Ada no span in this text"));
}

#[tokio::test]
async fn a_struct_shows_its_own_values_and_then_the_elements_of_its_lists() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Trip {
        stops: Vec<Quote>,
        traveller: Quote,
    }

    let text = "Ada went to Oslo.";
    let mock = Mock::new().reply(json!({"stops": ["Oslo", "Oslo"], "traveller": "Ada"}));
    let done = mock.client().extractor::<Trip>().extract(text).await.unwrap();
    let html = ItemsPage::new(text).render_extracted(&done).unwrap();

    let warned = "stops[1] Oslo repeats every span of `stops[0]`";
    assert_eq!(cards(&html), ["Document traveller Ada", "stops[0] Oslo", warned]);
}

#[tokio::test]
async fn the_text_the_title_the_keys_and_the_values_stay_text() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Note {
        words: Quote,
        #[deepseek(entries)]
        labels: BTreeMap<String, String>,
    }

    let markup = "</script></title>\"'><img src=x>";
    let labels = json!([{"key": markup, "value": markup}]);
    let mock = Mock::new().reply(json!({"items": [{"words": "src=x", "labels": labels}]}));
    let done = mock.client().extractor::<Vec<Note>>().extract(markup).await.unwrap();
    let html = ItemsPage::new(markup).title(markup).render_extracted(&done).unwrap();

    assert!(!html.contains("<img") && !html.contains("\"'"));
    assert_eq!((html.matches("</script>").count(), html.matches("</title>").count()), (1, 1));
    assert_eq!(html.matches("&lt;img").count(), 5);
}

#[tokio::test]
async fn a_value_that_does_not_serialize_is_a_clear_error() {
    #[derive(Deserialize, Schema)]
    struct Secret(#[expect(dead_code)] String);

    impl Serialize for Secret {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("it is secret"))
        }
    }

    let mock = Mock::new().reply(json!({"value": "a word"}));
    let done = mock.client().extractor::<Secret>().extract("A word.").await.unwrap();
    let error = ItemsPage::new("A word.").render_extracted(&done).unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().ends_with("it is secret"), "{error}");
}

#[tokio::test]
async fn the_page_grows_only_with_the_text_and_the_items() {
    const ITEMS: usize = 5_000;
    let mock = Mock::new().reply(json!({"items": vec!["one place"; ITEMS]}));
    let text = "All items have one place.";
    let done = mock.client().extractor::<Vec<Quote>>().extract(text).await.unwrap();
    let html = ItemsPage::new(text).render_extracted(&done).unwrap();

    assert_eq!(cards(&html).len(), ITEMS);
    assert!(html.len() < 400 * ITEMS, "{} bytes", html.len());
}
