//! The first limit on output grows with the input, so that a long answer is paid for once.

use deepseek_typed::documents::Chunks;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Extractor, Thinking, Usage};
use futures_util::StreamExt;
use serde_json::json;

use crate::budget_hangs::{PRO, must_end};
use crate::caching::{caching_client, fresh_folder};
use crate::common::other_host;
use crate::server::{Response, Server};

const ANSWER: &str = r#"{"items": [4]}"#;

/// A table whose rows take about 16 tokens each as objects.
fn table(rows: usize) -> String {
    (0..rows).map(|row| format!("bolt {row},{},{}\n", row % 40, row * 7 % 900)).collect()
}

fn extractor(client: &Client) -> Extractor<Vec<u8>> {
    client.extractor()
}

fn first_limit(extractor: Extractor<Vec<u8>>, text: &str) -> u64 {
    extractor.request(text).unwrap()["max_tokens"].as_u64().unwrap()
}

fn limits(bodies: Vec<serde_json::Value>) -> Vec<u64> {
    bodies.iter().map(|body| body["max_tokens"].as_u64().unwrap()).collect()
}

/// A host that gives `refusal` for a limit over `most`, and whose answer takes `needed` tokens.
fn host(most: u64, needed: u64, refusal: (u16, &'static str)) -> Server {
    Server::recording(move |request| match request.json()["max_tokens"].as_u64().unwrap() {
        limit if limit > most => Response::error(refusal.0, refusal.1),
        limit if limit < needed => Response::message(json!({"content": "{\"items"}), "length"),
        _ => Response::content(ANSWER),
    })
}

const TOO_HIGH: (u16, &str) = (400, "max_tokens is too large");

#[tokio::test]
async fn an_answer_of_40_000_tokens_fits_at_once() {
    let server = host(393_216, 40_000, TOO_HIGH);
    let done = extractor(&other_host::client(&server)).extract(table(2500)).await.unwrap();
    assert_eq!(done.attempts.len(), 1);
}

#[test]
fn a_short_text_keeps_the_usual_limit_and_a_huge_one_gets_the_most() {
    let client = Mock::new().client();
    let prose = "The van came at nine, and left again before noon. ".repeat(100);
    assert_eq!(first_limit(extractor(&client), &prose), 8192);
    assert_eq!(first_limit(extractor(&client).thinking(Thinking::High), &prose), 65_536);
    assert_eq!(first_limit(extractor(&client), &table(50_000)), 393_216);
}

#[test]
fn the_room_for_the_answer_comes_on_top_of_that_for_thinking() {
    let client = Mock::new().client();
    let plain = first_limit(extractor(&client), &table(2500));
    let thinking = first_limit(extractor(&client).thinking(Thinking::High), &table(2500));
    assert_eq!(thinking - plain, 65_536 - 8192);
}

#[test]
fn neither_a_limit_that_was_set_nor_a_worked_example_makes_it_grow() {
    let client = Mock::new().client();
    assert_eq!(first_limit(extractor(&client).max_tokens(100), &table(2500)), 100);
    assert_eq!(first_limit(extractor(&client).example(table(2500), ANSWER), "4"), 8192);
}

#[tokio::test]
async fn a_grown_limit_is_raised_like_any_other_and_never_sent_twice() {
    let server = host(393_216, u64::MAX, TOO_HIGH);
    let extractor = extractor(&other_host::client(&server)).max_attempts(9);
    let error = extractor.extract(table(2500)).await.unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Truncated);
    let limits = limits(server.bodies());
    assert_eq!(limits, [limits[0], 4 * limits[0], 393_216]);
}

#[tokio::test]
async fn a_host_that_refuses_the_grown_limit_gets_the_usual_ones() {
    let refusals = [
        TOO_HIGH,
        (400, "invalid request"),
        (400, "This model's maximum context length is 65536 tokens."),
        (402, "This request requires more credits, or fewer max_tokens."),
        (413, "Request too large for this model"),
    ];
    for refusal in refusals {
        let server = host(32_768, 20_000, refusal);
        let done = extractor(&other_host::client(&server)).extract(table(2500)).await.unwrap();

        assert_eq!(limits(server.bodies())[1..], [8192, 32_768], "{refusal:?}");
        assert_eq!(done.attempts.len(), 2, "{refusal:?}");
    }
}

#[tokio::test]
async fn a_raised_limit_that_is_refused_gives_way_to_one_above_the_last() {
    let server = host(131_072, 100_000, TOO_HIGH);
    extractor(&other_host::client(&server)).extract(table(1500)).await.unwrap();

    let limits = limits(server.bodies());
    assert_eq!(limits, [limits[0], 4 * limits[0], 131_072]);
}

#[tokio::test]
async fn a_rerun_after_a_refused_limit_comes_from_the_cache() {
    let mock = Mock::new().error(TOO_HIGH.0, TOO_HIGH.1);
    let mock = mock.message(json!({"content": "{"}), "length").reply(ANSWER);
    let extractor = extractor(&caching_client(&mock, &fresh_folder("refused-limit")));
    for _run in 0..2 {
        assert_eq!(extractor.extract(table(2500)).await.unwrap().value, [4]);
    }
    assert_eq!(mock.requests().len(), 3);
}

#[tokio::test]
async fn a_stored_reply_that_had_the_usual_limit_still_leads_to_the_next() {
    let usage = Usage { output: 8192, ..Usage::default() };
    let mock = Mock::new().usage(usage).error(TOO_HIGH.0, TOO_HIGH.1);
    let mock = mock.message(json!({"content": "{"}), "length").reply(ANSWER);
    let extractor = extractor(&caching_client(&mock, &fresh_folder("usual-limit")));
    for _run in 0..2 {
        assert_eq!(extractor.extract(table(20_000)).await.unwrap().value, [4]);
    }
    assert_eq!(limits(mock.requests()), [393_216, 8192, 32_768]);
}

#[tokio::test]
async fn a_chunk_gets_room_too_and_is_halved_if_that_is_not_enough() {
    let mock = Mock::new().message(json!({"content": "{"}), "length").reply(ANSWER).reply(ANSWER);
    let found = extractor(&mock.client()).extract_long(table(2500), Chunks::new(100_000)).await;

    assert_eq!(found.into_result().unwrap(), [4, 4]);
    let limits = limits(mock.requests());
    assert!(limits[0] > 40_000 && limits[1] < limits[0] && limits[2] < limits[0], "{limits:?}");
}

#[tokio::test]
async fn a_batch_whose_limits_each_pass_the_budget_still_runs() {
    let mock = Mock::new().respond(|_| ANSWER).usage(Usage { output: 5, ..Usage::default() });
    let client = mock.client_with(Client::builder().budget(0.10, PRO)).unwrap();
    let extractor = extractor(&client);

    let batch = extractor.batch((0..4).map(|key| (key, table(2500))), 4);
    let results: Vec<_> = must_end(batch.collect()).await;
    assert_eq!(results.iter().filter(|(_, result)| result.is_ok()).count(), 4);
}
