//! Texts that are cut into chunks, with `Extractor::extract_long`.

use std::ops::Range;

use deepseek_typed::documents::Chunks;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Quote};
use serde_json::{Value, json};

use crate::deepseek_at;
use crate::server::{Response, Server};

const TERMS: [&str; 4] = ["red fox", "fox", "owl", "熊猫"];

/// Each term in `text`; of two that start alike or nest, the longer.
fn mentions(text: &str) -> Vec<Range<usize>> {
    let mut all: Vec<_> = TERMS
        .iter()
        .flat_map(|term| text.match_indices(term).map(|(at, term)| at..at + term.len()))
        .collect();
    all.sort_by_key(|span| span.start);
    all.dedup_by(|later, earlier| later.start < earlier.end);
    all
}

fn piece(request: &Value) -> &str {
    request["messages"][1]["content"].as_str().unwrap()
}

fn listed(text: &str) -> Value {
    json!({"items": Vec::from_iter(mentions(text).into_iter().map(|span| &text[span]))})
}

fn story(seed: u64, breaks: &[&str]) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let words = ["red fox", "fox", "owl", "熊猫", "Saw", "the", "3.5", "一只"];
    (0..600)
        .flat_map(|_| [words[rng.usize(..words.len())], breaks[rng.usize(..breaks.len())]])
        .collect()
}

fn spans(quotes: &[Quote]) -> Vec<Range<usize>> {
    quotes.iter().filter_map(Quote::span).collect()
}

#[tokio::test]
async fn each_mention_comes_once_in_order_with_its_span_in_the_whole_text() {
    let layouts: [&[&str]; 3] =
        [&[" "], &[" ", " ", " ", ". ", "。", "\n"], &[" ", " ", " ", " ", ", ", ".\r\n\r\n"]];
    for (seed, size) in (0..30).zip([150, 200, 333, 1000, 100_000].into_iter().cycle()) {
        let text = story(seed, layouts[seed as usize % 3]);
        let mock = Mock::new().respond(|request| listed(piece(request)));
        let found =
            mock.client().extractor::<Vec<Quote>>().extract_long(&text, Chunks::new(size)).await;
        let (path, last) = found.quotes().last().cloned().unwrap();
        let items = found.into_result().unwrap();
        assert_eq!(spans(&items), mentions(&text), "seed {seed}");
        assert_eq!((path, &last), (format!("items[{}]", items.len() - 1), &items[items.len() - 1]));
        assert!(mock.requests().iter().all(|request| piece(request).len() <= size));
    }
}

#[tokio::test]
async fn cuts_fall_at_paragraphs_then_sentences_and_without_quotes_nothing_overlaps() {
    for (text, size, pieces) in [
        ("One two. Three.\n\nFour. Five six.", 26, &["One two. Three.\n\n", "Four. Five six."][..]),
        ("One two three. Four, e.g. five.", 28, &["One two three. ", "Four, e.g. five."]),
        ("他来了。她说：“好。”我们走吧，好吗", 40, &["他来了。她说：“好。”", "我们走吧，好吗"]),
        ("ééééé", 5, &["éé", "éé", "é"]),
    ] {
        let mock = Mock::new().respond(|request| json!({"items": [piece(request)]}));
        let found =
            mock.client().extractor::<Vec<String>>().extract_long(text, Chunks::new(size)).await;
        assert_eq!(found.into_result().unwrap(), pieces);
    }
}

#[tokio::test]
async fn a_cut_reply_is_split_and_a_failure_costs_only_its_own_chunk() {
    let server = Server::recording(|request| match piece(&request.json()) {
        text if text.contains("poison") => Response::error(400, "Content Exists Risk"),
        text if text.len() > 400 => {
            Response::message(json!({"content": "{\"items\": [\"f"}), "length")
        }
        text => Response::content(listed(text)),
    });
    let text = story(1, &[" ", ". "]) + " poison " + &story(2, &[" ", ". "]);
    let extractor = deepseek_at(&server).build().unwrap().extractor::<Vec<Quote>>();
    let found = extractor.extract_long(&text, Chunks::new(1500).concurrency(3)).await;
    let (items, failures, usage) = found.clone().into_parts();
    let failed = |span: &Range<usize>| {
        failures.iter().any(|(range, _)| range.start < span.end && span.start < range.end)
    };
    let safe = |spans: Vec<_>| Vec::from_iter(spans.into_iter().filter(|span| !failed(span)));
    assert_eq!(safe(spans(&items)), safe(mentions(&text)));
    assert!(items.len() > 300 && matches!(failures.len(), 1 | 2));
    assert!(failures.iter().all(|(range, error)| text[range.clone()].contains("poison")
        && error.kind() == ErrorKind::Filtered));
    assert_eq!(usage.output as usize, 5 * (server.requests().len() - failures.len()));
    assert!(
        found
            .into_result()
            .unwrap_err()
            .to_string()
            .starts_with(&format!("bytes {:?}", failures[0].0))
    );
}

#[tokio::test]
async fn what_cannot_succeed_ends_soon_and_names_every_range() {
    let text = story(3, &[" "]);
    for (status, kind, most) in [(200, ErrorKind::Truncated, 63), (401, ErrorKind::Auth, 1)] {
        let server = Server::recording(move |_| {
            Response::message(json!({"content": "{"}), "length").status(status)
        });
        let extractor = deepseek_at(&server).build().unwrap().extractor::<Vec<Quote>>();
        let size = if status == 200 { 10_000 } else { 500 };
        let (_, failures, _) =
            extractor.extract_long(&text, Chunks::new(size).concurrency(1)).await.into_parts();
        let covered = failures
            .iter()
            .fold(0, |end, (range, _)| if range.start <= end { range.end } else { end });
        assert!(
            covered == text.len()
                && server.requests().len() <= most
                && failures.iter().all(|(_, error)| error.kind() == kind)
        );
    }
    for chunks in [Chunks::new(0), Chunks::new(100).overlap(100)] {
        let found =
            Mock::new().client().extractor::<Vec<Quote>>().extract_long(&text, chunks).await;
        assert_eq!(found.into_result().unwrap_err().kind(), ErrorKind::Config);
    }
}
