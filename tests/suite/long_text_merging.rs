//! What `extract_long` sends with a chunk, and how it joins what two chunks say about one item.

use deepseek_typed::documents::{Chunks, Found};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Quote};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Cut into two chunks, which share the second sentence.
const VISIT: &str = "It began on day 3. Ada Byron stayed with us. It ended on day 9.";

const TABLE: &str = "# Accounts\n\n| payee | sum |\n|---|---|\n| Ada | 5 |\n| Bob | 6 |\n";

#[derive(Debug, Deserialize, Schema)]
#[deepseek(validate = Stay::ends_after_it_begins)]
struct Stay {
    guest: Quote,
    first_day: Option<u32>,
    last_day: Option<u32>,
}

impl Stay {
    fn ends_after_it_begins(&self) -> Result<(), &'static str> {
        match (self.first_day, self.last_day) {
            (Some(first), Some(last)) if last < first => Err("it ends before it begins"),
            _ => Ok(()),
        }
    }
}

/// Extracts from the two chunks of [`VISIT`], which give these lists.
async fn from_two_chunks<I: Schema + DeserializeOwned>(first: Value, second: Value) -> Found<I> {
    let mock = Mock::new().reply(json!({"items": first})).reply(json!({"items": second}));
    let chunks = Chunks::new(50).overlap(20).concurrency(1);
    mock.client().extractor::<Vec<I>>().extract_long(VISIT, chunks).await
}

fn warned_paths<I>(found: &Found<I>) -> Vec<&str> {
    let mut paths: Vec<_> = found.warnings().iter().map(|warning| warning.path.as_str()).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

#[tokio::test]
async fn two_halves_make_one_item() {
    let found: Found<Stay> = from_two_chunks(
        json!([{"guest": "Ada", "first_day": 3}]),
        json!([{"guest": "Ada Byron", "last_day": 9}]),
    )
    .await;

    let [stay] = found.items() else { panic!("{found:?}") };
    assert_eq!(
        (stay.guest.span(), stay.first_day, stay.last_day),
        (Some(19..28), Some(3), Some(9))
    );
    assert_eq!(found.quotes(), [("items[0].guest".to_owned(), stay.guest.clone())]);
    assert_eq!(found.warnings(), []);
}

#[tokio::test]
async fn halves_whose_whole_is_invalid_are_both_kept_with_a_warning() {
    let found: Found<Stay> = from_two_chunks(
        json!([{"guest": "Ada Byron", "first_day": 9}]),
        json!([{"guest": "Ada Byron", "last_day": 3}]),
    )
    .await;

    let days: Vec<_> = found.items().iter().map(|stay| (stay.first_day, stay.last_day)).collect();
    assert_eq!(days, [(Some(9), None), (None, Some(3))]);
    assert_eq!(warned_paths(&found), ["items[0]", "items[1]"]);
}

#[tokio::test]
async fn items_that_differ_are_both_kept_with_a_warning() {
    let found: Found<Stay> = from_two_chunks(
        json!([{"guest": "Ada Byron", "first_day": 3}]),
        json!([{"guest": "Ada Byron", "first_day": 9}]),
    )
    .await;

    let days: Vec<_> = found.items().iter().map(|stay| stay.first_day).collect();
    assert_eq!(days, [Some(3), Some(9)]);
    assert_eq!(warned_paths(&found), ["items[0]", "items[1]"]);
}

#[tokio::test]
async fn a_warning_has_the_path_of_the_merged_list() {
    let found: Found<Quote> =
        from_two_chunks(json!(["began", "Ada"]), json!(["Ada", "ended", "ended"])).await;

    assert_eq!(found.items().len(), 4);
    assert_eq!(warned_paths(&found), ["items[3]"]);
    assert!(found.warnings()[0].message.contains("items[2]"), "{:?}", found.warnings());
}

#[tokio::test]
async fn a_default_and_a_map_are_filled_like_a_null() {
    #[derive(Deserialize, Schema)]
    struct Guest {
        name: Quote,
        #[serde(default)]
        nights: u32,
        #[deepseek(entries)]
        days: std::collections::BTreeMap<String, u32>,
    }

    let found: Found<Guest> = from_two_chunks(
        json!([{"name": "Ada", "nights": null, "days": [{"key": "began", "value": 3}]}]),
        json!([{"name": "Ada", "nights": 6, "days": []}]),
    )
    .await;

    let [guest] = found.items() else { panic!("{} items", found.items().len()) };
    assert_eq!((guest.name.text(), guest.nights, guest.days["began"]), ("Ada", 6, 3));
}

#[tokio::test]
async fn the_context_is_a_message_of_its_own_before_the_chunk() {
    let mock = Mock::new().respond(|_| r#"{"items": []}"#);
    let extractor = mock.client().extractor::<Vec<String>>();
    let found = extractor.extract_long(TABLE, Chunks::new(50).concurrency(1)).await;
    assert!(found.failures().is_empty());

    let [first, second] = &mock.requests()[..] else { panic!("{:?}", mock.requests()) };
    let (first_chunk, second_chunk) = TABLE.split_at(TABLE.find("| Bob").unwrap());
    assert_eq!(*first, extractor.request(first_chunk).unwrap());

    let [system, context, chunk] = &second["messages"].as_array().unwrap()[..] else {
        panic!("{second}")
    };
    assert_eq!(*system, first["messages"][0]);
    assert_eq!(context["role"], "user");
    assert!(
        context["content"].as_str().unwrap().ends_with("# Accounts\n\n| payee | sum |\n|---|---|")
    );
    assert_eq!(*chunk, json!({"role": "user", "content": second_chunk}));
}

#[tokio::test]
async fn a_quote_from_the_context_is_rejected() {
    let mock = Mock::new().respond(|_| r#"{"items": ["Accounts"]}"#);
    let extractor = mock.client().extractor::<Vec<Quote>>();
    let found = extractor.extract_long(TABLE, Chunks::new(50).overlap(0)).await;

    assert_eq!(found.items().len(), 1);
    let [(range, error)] = found.failures() else { panic!("{found:?}") };
    assert_eq!((&TABLE[range.clone()], error.kind()), ("| Bob | 6 |\n", ErrorKind::Invalid));
}

#[tokio::test]
async fn progress_counts_the_halves_of_a_chunk_in_its_place() {
    let mock = Mock::new()
        .message(json!({"content": "{\"items\": ["}), "length")
        .respond(|_| r#"{"items": []}"#);
    let (sender, reports) = std::sync::mpsc::channel();
    let chunks =
        Chunks::new(100).progress(move |ended, total| sender.send((ended, total)).unwrap());

    let extraction = mock.client().extractor::<Vec<Quote>>();
    let found = tokio::spawn(async move { extraction.extract_long(VISIT, chunks).await });

    assert!(found.await.unwrap().failures().is_empty());
    assert_eq!(Vec::from_iter(reports), [(1, 2), (2, 2)]);
}
