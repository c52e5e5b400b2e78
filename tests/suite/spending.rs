//! What a client has spent, and its budget.

use std::time::Duration;

use deepseek_typed::documents::Chunks;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Event, Prices, Usage};
use futures_util::{FutureExt, StreamExt};
use serde_json::json;

use crate::budget_hangs::{PRO, both_runtimes, must_end, until};
use crate::server::{Piece, Response, Server, delta};
use crate::{Count, THREE, deepseek_at};

/// An output token costs 0.001, and input is free.
const PRICES: Prices = Prices { cache_hit: 0.0, cache_miss: 0.0, output: 1000.0 };

fn output(tokens: u64) -> Usage {
    Usage { output: tokens, ..Usage::default() }
}

/// A valid reply of `tokens` output tokens, which takes `millis` to come.
fn slow_reply(tokens: u64, millis: u64) -> Response {
    let choice = json!({"message": {"content": THREE}, "finish_reason": "stop"});
    let body = json!({"choices": [choice], "usage": {"completion_tokens": tokens}});
    Response::new(200, body).after(Piece::Pause(Duration::from_millis(millis)))
}

/// A stream that gives 3,000 bytes of text, and then waits for the client to hang up.
fn endless_stream() -> Response {
    Response::pieces(vec![delta(json!({"content": "abc".repeat(1000)})), Piece::Hang])
}

#[tokio::test]
async fn a_wide_batch_stops_within_a_tenth_of_the_limit_and_delivers_all_that_was_paid_for() {
    // The quick replies are the cheap ones, so the first bills say little about the others.
    let server = Server::recording(|request| {
        if request.raw.contains("short") { slow_reply(10, 1) } else { slow_reply(400, 10) }
    });
    let client = deepseek_at(&server).budget(10.0, PRICES).build().unwrap();
    let texts = (0..5000).map(|key| (key, if key % 3 == 0 { "short" } else { "long" }));

    let results: Vec<_> =
        client.extractor::<Count>().max_tokens(500).batch(texts, 200).collect().await;

    let cost = client.spent().cost(PRICES);
    assert!((10.0..=11.0).contains(&cost), "spent {cost}");
    let delivered: Vec<_> = results.iter().filter_map(|(_, result)| result.as_ref().ok()).collect();
    assert_eq!(delivered.len(), server.requests().len());
    assert_eq!(delivered.iter().map(|done| done.paid()).sum::<Usage>(), client.spent());

    let mut errors = results.iter().filter_map(|(_, result)| result.as_ref().err());
    assert!(errors.all(|error| error.kind() == ErrorKind::Budget));
    assert!(results.len() < 300, "the batch took {} texts", results.len());
}

#[tokio::test]
async fn a_host_that_counts_far_more_than_we_estimate_is_held_to_the_limit_too() {
    let server = Server::recording(|_| slow_reply(500, 2));
    let client = deepseek_at(&server).budget(10.0, PRICES).build().unwrap();

    let extractor = client.extractor::<Count>().max_tokens(1);
    let tasks: Vec<_> = (0..100).map(|_| tokio::spawn(extractor.extract("three"))).collect();
    for task in tasks {
        task.await.unwrap().ok();
    }
    assert_eq!(client.spent(), output(10_000));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hundred_batches_pass_the_limit_by_one_request_at_most() {
    let server = Server::start(|_| slow_reply(8000, 2));
    let client = deepseek_at(&server).budget(1.0, PRO).build().unwrap();

    let batch = |_| client.extractor::<Count>().batch((0..20).map(|key| (key, "three")), 8);
    let tasks: Vec<_> = (0..100).map(batch).map(|batch| tokio::spawn(batch.count())).collect();
    for task in tasks {
        must_end(task).await.unwrap();
    }
    let cost = client.spent().cost(PRO);
    assert!((1.0..1.0 + output(8000).cost(PRO)).contains(&cost), "spent {cost}");
}

/// A reply that bills `input` tokens.
fn reply_to_input(input: usize) -> Response {
    let choice = json!({"message": {"content": THREE}, "finish_reason": "stop"});
    let usage = json!({"prompt_tokens": input, "completion_tokens": 5});
    let response = Response::new(200, json!({"choices": [choice], "usage": usage}));
    response.after(Piece::Pause(Duration::from_millis(5)))
}

#[tokio::test]
async fn tables_with_a_token_for_each_byte_are_held_to_the_limit() {
    let table = "1,2,3\t4,5\t".repeat(10_000);
    let tokens = table.len();
    let server = Server::start(move |_| reply_to_input(tokens));
    let client = deepseek_at(&server).budget(1.0, PRO).build().unwrap();

    let texts = (0..50).map(|key| (key, &table));
    must_end(client.extractor::<Count>().batch(texts, 50).count()).await;

    // Each costs 13.2 cents, so the eighth passes the limit.
    assert_eq!(client.spent().cache_miss, 8 * tokens as u64);
}

#[tokio::test]
async fn a_large_text_takes_neither_money_nor_concurrency_from_later_ones() {
    let server = Server::recording(|request| match request.raw.len() {
        _ if request.raw.contains("\"hang\"") => Response::pieces(vec![Piece::Hang]),
        bytes => reply_to_input(bytes / 4),
    });
    let client = deepseek_at(&server).budget(1.0, PRO).build().unwrap();
    let extractor = client.extractor::<Count>();
    extractor.extract("word ".repeat(240_000)).await.unwrap();

    // 60 cents are left, which cover the worst case of 17 requests.
    let mut hanging: Vec<_> = (0..15).map(|_| Box::pin(extractor.extract("hang"))).collect();
    assert!(hanging.iter_mut().all(|request| request.now_or_never().is_none()));

    let batch = extractor.batch((0..50).map(|key| (key, "three")), 16);
    assert_eq!(must_end(batch.map(|(_, result)| result.unwrap()).count()).await, 50);
}

#[tokio::test]
async fn a_request_that_is_abandoned_at_its_deadline_counts_all_of_its_output() {
    let server = Server::recording(|_| Response::pieces(vec![Piece::Hang]));
    let settings = deepseek_at(&server).deadline(Duration::from_millis(100));
    let client = settings.budget(1.0, PRICES).build().unwrap();
    let extractor = client.extractor::<Count>().max_tokens(1000);

    assert_eq!(extractor.extract("three").await.unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(client.spent().output, 1000);
    assert_eq!(extractor.extract("three").await.unwrap_err().kind(), ErrorKind::Budget);
}

#[tokio::test]
async fn a_request_that_is_dropped_before_any_output_is_counted_by_its_time() {
    let server = Server::recording(|_| Response::pieces(vec![Piece::Hang]));
    let client = deepseek_at(&server).build().unwrap();
    let mut request = Box::pin(client.extractor::<Count>().max_tokens(20).extract("three"));

    assert!(request.as_mut().now_or_never().is_none());
    tokio::time::sleep(Duration::from_millis(50)).await;
    drop(request);
    assert_eq!(client.spent().output, 20);
}

#[tokio::test]
async fn a_table_without_usage_is_estimated_above_what_tables_take() {
    let client = Mock::new().reply(THREE).client();
    let table = "| bolt | 12 | 3.50 | 42.00 |\n".repeat(1000);
    Count::extract(&client, &table).await.unwrap();

    assert!(client.spent().cache_miss as f64 > table.len() as f64 / 1.7);
}

#[tokio::test]
async fn the_reader_of_a_batch_can_send_requests_of_its_own() {
    let server = Server::recording(|_| slow_reply(10, 1));
    let client = deepseek_at(&server).budget(1.0, PRICES).build().unwrap();

    let mut batch = client.extractor::<Count>().batch((0..4).map(|key| (key, "three")), 4);
    while let Some((_, result)) = batch.next().await {
        result.unwrap();
        Count::extract(&client, "three").await.unwrap();
    }
    assert_eq!(client.spent(), output(80));
}

#[tokio::test]
async fn the_reader_of_a_batch_can_run_a_batch_or_a_long_text_of_its_own() {
    let server = Server::recording(|_| Response::content(json!({"items": [3]})));
    let client = deepseek_at(&server).budget(1.0, PRICES).build().unwrap();
    let extractor = client.extractor::<Vec<u8>>();

    let read_all = async {
        let mut batch = extractor.batch((0..4).map(|key| (key, "three")), 4);
        while let Some((_, result)) = batch.next().await {
            result.unwrap();
            assert_eq!(extractor.batch([(0, "three"), (1, "three")], 2).count().await, 2);
            assert_eq!(extractor.extract_long("three", Chunks::new(100)).await.items(), [3]);
        }
    };
    tokio::time::timeout(Duration::from_secs(30), read_all).await.expect("it must not hang");
}

#[tokio::test]
async fn clones_share_one_budget_for_extractions_and_chats() {
    let mock = Mock::new().usage(output(500)).reply(THREE).reply("Hello.");
    let client = mock.client_with(Client::builder().budget(1.0, PRICES)).unwrap();
    Count::extract(&client.clone(), "three").await.unwrap();

    let mut chat = client.chat::<()>();
    chat.say("Hi.").await.unwrap();
    assert_eq!(chat.say("More.").await.unwrap_err().kind(), ErrorKind::Budget);
    assert_eq!(mock.requests().len(), 2);
}

#[tokio::test]
async fn rejected_replies_are_spent_and_refused_requests_are_not() {
    let mock = Mock::new().usage(output(7)).error(503, "busy").reply("No.").reply("No.");
    let client = mock.client();
    let error = client.extractor::<Count>().max_attempts(2).extract("three").await.unwrap_err();

    assert_eq!(client.spent(), output(14));
    assert_eq!(error.paid(), output(14));
}

#[tokio::test]
async fn a_reply_without_usage_is_estimated() {
    let client = Mock::new().reply(THREE).client();
    let done = client.extractor::<Count>().extract("word ".repeat(3000)).await.unwrap();

    assert_eq!(done.usage, Usage::default());
    assert!((5000..5300).contains(&client.spent().cache_miss), "{:?}", client.spent());
    assert_eq!(client.spent().output, 8);
}

#[tokio::test]
async fn a_chat_cannot_escape_its_limit_by_dropping_streams() {
    let server = Server::recording(|_| endless_stream());
    let client = deepseek_at(&server).build().unwrap();
    let mut chat = client.chat::<()>().max_total_tokens(1500);

    for _ in 0..2 {
        let mut events = chat.stream("Go on.", |()| async { Ok::<_, String>(()) });
        assert!(matches!(events.recv().await, Some(Ok(Event::Text(_)))));
    }

    assert_eq!(chat.usage().output, 2000);
    assert_eq!(chat.usage(), client.spent());
    assert_eq!(chat.say("Go on.").await.unwrap_err().kind(), ErrorKind::Budget);
}

#[test]
fn a_chat_counts_a_reply_that_arrived_whole_before_its_stream_was_dropped() {
    for runtime in both_runtimes() {
        runtime.block_on(must_end(async {
            let server =
                Server::recording(|_| Response::deltas([json!({"content": "Hi"})], "stop"));
            let client = deepseek_at(&server).budget(1.0, PRO).build().unwrap();
            let mut chat = client.chat::<()>();

            let mut events = chat.stream("Hi.", |()| async { Ok::<_, String>(()) });
            events.recv().await.unwrap().unwrap();
            until(|| client.spent().output == 5).await;
            drop(events);

            assert_eq!(chat.usage(), client.spent());
        }));
    }
}

#[tokio::test]
async fn a_request_whose_connection_closes_before_any_response_is_counted() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut connection, _) = listener.accept().unwrap();
        std::io::Read::read_exact(&mut connection, &mut [0]).unwrap();
        std::thread::sleep(Duration::from_millis(50));
    });
    let client = Client::builder().base_url(url).model("any").max_retries(0).build().unwrap();
    let extractor = client.extractor::<Count>().max_tokens(20);

    let error = must_end(extractor.extract("three")).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Transport);
    assert_eq!(client.spent().output, 20);
    server.join().unwrap();
}

#[test]
fn a_budget_that_would_mean_nothing_is_refused() {
    let free = Prices::default();
    for (limit, prices) in
        [(f64::NAN, free), (-1.0, free), (1.0, Prices { output: f64::NAN, ..free })]
    {
        let error = Mock::new().client_with(Client::builder().budget(limit, prices)).unwrap_err();
        assert!(error.to_string().contains("`budget`"), "{error}");
    }
}
