//! Programs in which one request waits for the budget while nobody polls another. All must end.

use std::pin::pin;
use std::time::Duration;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Event, Extractor, Prices, Reject, Usage};
use futures_util::{FutureExt, StreamExt, stream};
use serde_json::json;
use tokio::runtime::{Builder, Runtime};

use crate::chats::{OSLO, Tools};
use crate::server::{Piece, Response, Server, delta};
use crate::{Count, THREE, deepseek_at};

/// The prices of `deepseek-v4-pro` in dollars.
pub const PRO: Prices = Prices { cache_hit: 0.044, cache_miss: 1.32, output: 3.96 };

/// Answers after a moment, and never if the text is "hang".
fn slow_server() -> Server {
    Server::recording(|request| {
        if request.raw.contains("\"hang\"") {
            return Response::pieces(vec![delta(json!({"content": "{"})), Piece::Hang]);
        }
        let mut response = Response::content(THREE);
        if request.json()["stream"] == true {
            response = Response::deltas([json!({"content": THREE})], "stop");
        }
        response.pieces.insert(1, Piece::Pause(Duration::from_millis(5)));
        response
    })
}

fn one_dollar(server: &Server) -> Client {
    deepseek_at(server).budget(1.0, PRO).build().unwrap()
}

/// An extractor whose worst case is 79 cents, so that each request must wait for any other.
fn one_at_a_time(client: &Client) -> Extractor<Count> {
    client.extractor().max_tokens(200_000)
}

pub async fn must_end<T>(program: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), program).await.expect("it hangs")
}

pub async fn until(condition: impl Fn() -> bool) {
    while !condition() {
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}

pub fn both_runtimes() -> [Runtime; 2] {
    [Builder::new_current_thread().enable_all().build().unwrap(), Runtime::new().unwrap()]
}

/// Runs `program` on both kinds of runtime, with requests that fit side by side and that do not.
fn must_always_end(program: impl AsyncFn(Extractor<Count>)) {
    for runtime in both_runtimes() {
        runtime.block_on(must_end(async {
            let server = slow_server();
            program(one_dollar(&server).extractor()).await;
            program(one_at_a_time(&one_dollar(&server))).await;
        }));
    }
}

#[test]
fn a_loop_over_buffered_extractions_can_extract() {
    must_always_end(async |extractor| {
        let mut results = stream::iter(0..6).map(|_| extractor.extract("a")).buffer_unordered(2);
        while let Some(result) = results.next().await {
            result.unwrap();
            extractor.extract("b").await.unwrap();
        }
    });
}

#[test]
fn two_buffered_stages_can_be_chained() {
    must_always_end(async |extractor| {
        let first = stream::iter(0..9).map(|_| extractor.extract("a")).buffer_unordered(3);
        let second = first.map(|done| extractor.extract(done.unwrap().value.count.to_string()));
        assert_eq!(second.buffer_unordered(2).map(Result::unwrap).count().await, 9);
    });
}

#[test]
fn a_fallback_runs_beside_an_extraction_that_is_no_longer_polled() {
    must_always_end(async |extractor| {
        let mut primary = pin!(extractor.extract("a"));
        tokio::select! {
            biased;
            _ = &mut primary => panic!("no reply comes at once"),
            () = async {} => assert_eq!(extractor.extract("b").await.unwrap().value.count, 3),
        }
        assert_eq!(primary.await.unwrap().value.count, 3);
    });
}

#[tokio::test]
async fn a_fallback_that_fits_does_not_wait_for_a_first_request_that_hangs() {
    let server = slow_server();
    let extractor = one_dollar(&server).extractor::<Count>();
    let mut primary = pin!(extractor.extract("hang"));
    assert!(primary.as_mut().now_or_never().is_none());

    must_end(extractor.extract("b")).await.unwrap();
}

#[test]
fn the_check_and_the_reader_of_a_batch_can_both_extract() {
    must_always_end(async |extractor| {
        let inner = extractor.clone();
        let checked = extractor.clone().check_async(move |_| {
            inner.extract("b").map(|result| result.map(drop).map_err(Reject::abort))
        });
        let mut results = checked.batch((0..8).map(|key| (key, "a")), 4);
        while let Some((_, result)) = results.next().await {
            result.unwrap();
            extractor.extract("c").await.unwrap();
        }
    });
}

#[test]
fn the_reader_of_a_stream_can_extract_and_stream() {
    must_always_end(async |extractor| {
        let mut events = extractor.stream("a");
        while let Some(event) = events.recv().await {
            event.unwrap();
            extractor.extract("b").await.unwrap();
            assert_eq!(extractor.stream("c").map(Result::unwrap).count().await, 3);
        }
    });
}

#[tokio::test]
async fn forty_streams_that_nobody_reads_block_nothing() {
    let server = slow_server();
    let client = one_dollar(&server);
    let mut chats: Vec<_> = (0..40).map(|_| client.chat::<()>()).collect();

    let mut streams = Vec::new();
    for chat in &mut chats {
        let mut events = chat.stream("Hi.", |()| async { Ok::<_, String>(()) });
        assert!(matches!(must_end(events.recv()).await, Some(Ok(Event::Text(_)))));
        streams.push(events);
    }
    for mut events in streams {
        assert!(matches!(must_end(events.recv()).await, Some(Ok(Event::Done(_)))));
    }
}

#[tokio::test]
async fn a_tools_handler_can_extract() {
    let call = json!({"id": "a", "function": {"name": "weather", "arguments": OSLO}});
    let calls = Response::message(json!({"tool_calls": [call]}), "tool_calls");
    let server = Server::script([calls, Response::content(THREE), Response::content("Three.")]);
    let client = one_dollar(&server);

    let handler = |_| one_at_a_time(&client).extract("a").map(|done| done.map(|it| it.value.count));
    must_end(client.chat::<Tools>().send("How warm is it?", handler)).await.unwrap();
    assert_eq!(server.bodies()[2]["messages"][2]["content"], "3");
}

#[tokio::test]
async fn dropping_cancels_a_request_whether_it_is_in_flight_or_waiting() {
    let server = slow_server();
    let client = one_dollar(&server);
    let extractor = one_at_a_time(&client);

    let mut in_flight = extractor.stream("hang");
    must_end(in_flight.recv()).await.unwrap().unwrap();
    assert!(extractor.extract("never sent").now_or_never().is_none());
    drop(in_flight);
    assert_eq!(client.spent().output, 1, "it is booked at once");

    let mut future = Box::pin(extractor.extract("hang"));
    assert!(future.as_mut().now_or_never().is_none());
    must_end(until(|| server.requests().len() == 2)).await;
    drop(future);

    must_end(until(|| server.hang_ups() == 2)).await;
    must_end(extractor.extract("a")).await.unwrap();
    assert_eq!(server.requests().len(), 3);
}

/// Runs `program` on a thread that has no runtime.
fn must_end_without_a_runtime(program: impl FnOnce() + Send + 'static) {
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        program();
        sender.send(()).unwrap();
    });
    ended.recv_timeout(Duration::from_secs(30)).expect("it hangs or fails");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_from_a_runtime_that_stands_still_does_not_block_a_blocking_call() {
    let extractor = one_at_a_time(&one_dollar(&slow_server()));
    must_end_without_a_runtime(move || {
        let idle = Builder::new_current_thread().enable_all().build().unwrap();
        let mut events = extractor.stream("a");
        idle.block_on(events.recv()).unwrap().unwrap();

        extractor.extract_blocking("b").unwrap();
    });
}

#[test]
fn a_mock_with_a_budget_needs_no_runtime_and_serves_many_threads() {
    must_end_without_a_runtime(|| {
        let mock = Mock::new().usage(Usage { output: 1, ..Usage::default() }).respond(|_| THREE);
        let client = mock.client_with(Client::builder().budget(1.0, PRO)).unwrap();
        let extractor = one_at_a_time(&client);
        extractor.extract("a").now_or_never().unwrap().unwrap();

        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    for _ in 0..25 {
                        let mut unpolled = pin!(extractor.extract("a"));
                        unpolled.as_mut().now_or_never();
                        extractor.extract_blocking("b").unwrap();
                    }
                });
            }
        });
        assert_eq!(client.spent().output, 201);
    });
}
