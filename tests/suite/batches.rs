//! Many extractions at once, with `Extractor::batch`, and how a batch adapts to the server's limit.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, ErrorKind};
use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::deepseek_at;
use crate::server::{Piece, Request, Response, Server};

/// Answers with the number that is the request's text.
fn echo(request: &Request) -> Response {
    let body = request.json();
    let text = body["messages"][1]["content"].as_str().unwrap();
    Response::content(format!("{{\"value\": {text}}}"))
}

fn too_many_requests() -> Response {
    Response::error(429, "Too many requests.")
}

/// What a server has seen of the requests that it accepted.
#[derive(Debug, Default)]
struct Load {
    accepted: AtomicUsize,
    in_flight: AtomicUsize,
    /// The highest value of `in_flight`.
    peak: AtomicUsize,
    /// The sum of the values of `in_flight` just after each request was accepted.
    in_flight_sum: AtomicUsize,
}

impl Load {
    /// Accepts `request`, and counts it as in flight until it is echoed after `delay`.
    fn accept(self: &Arc<Self>, request: &Request, delay: Duration) -> Response {
        self.accepted.fetch_add(1, SeqCst);
        let in_flight = self.in_flight.fetch_add(1, SeqCst) + 1;
        self.peak.fetch_max(in_flight, SeqCst);
        self.in_flight_sum.fetch_add(in_flight, SeqCst);

        let load = Arc::clone(self);
        let finish = move || {
            load.in_flight.fetch_sub(1, SeqCst);
        };
        // Each `after` puts its piece first, so the pause comes before `finish`.
        echo(request).after(Piece::Run(Box::new(finish))).after(Piece::Pause(delay))
    }
}

/// A server that answers 429 above a limit on concurrent requests. `limit` gives that limit from
/// the number of requests accepted so far.
fn limited_server(load: &Arc<Load>, limit: fn(usize) -> usize) -> Server {
    let load = Arc::clone(load);
    Server::recording(move |request| {
        if load.in_flight.load(SeqCst) >= limit(load.accepted.load(SeqCst)) {
            return too_many_requests();
        }
        load.accept(request, Duration::from_millis(20))
    })
}

/// The result for one text of a batch.
#[derive(Debug, PartialEq)]
struct Outcome {
    key: u32,
    result: Result<u32, ErrorKind>,
}

impl Outcome {
    /// Whether the value is the one that belongs to the key.
    fn is_right(&self) -> bool {
        self.result == Ok(self.key)
    }
}

/// Extracts each number below `count` from its own digits, and gives the outcomes in order of key.
async fn run_batch(server: &Server, count: u32, concurrency: usize) -> Vec<Outcome> {
    let extractor = deepseek_at(server).max_retries(1).build().unwrap().extractor::<u32>();
    let texts = stream::iter(0..count).map(|key| (key, key.to_string()));
    let batch = extractor.batch(texts, concurrency).map(|(key, result)| Outcome {
        key,
        result: result.map(|done| done.value).map_err(|error| error.kind()),
    });

    let mut outcomes: Vec<Outcome> = tokio::spawn(batch.collect()).await.unwrap();
    outcomes.sort_by_key(|outcome| outcome.key);
    outcomes
}

fn count_successes(outcomes: &[Outcome]) -> usize {
    outcomes.iter().filter(|outcome| outcome.result.is_ok()).count()
}

#[tokio::test]
async fn a_batch_narrows_to_what_the_server_allows() {
    let server = limited_server(&Arc::default(), |_| 5);

    let outcomes = run_batch(&server, 300, 64).await;

    let all_right: Vec<_> = (0..300).map(|key| Outcome { key, result: Ok(key) }).collect();
    assert_eq!(outcomes, all_right);
    let requests = server.requests();
    assert!(requests.len() < 450, "{} requests", requests.len());

    // Retries too start with the same prompt, so that the server's prefix cache hits.
    let prefix = requests[0].raw.split_inclusive("\"role\":\"user\"").next().unwrap();
    assert!(prefix.contains("never guess"));
    assert!(requests.iter().all(|request| request.raw.starts_with(prefix)));
}

#[tokio::test]
async fn a_batch_widens_again_when_the_limit_is_lifted() {
    let load = Arc::default();
    let server = limited_server(&load, |accepted| if accepted < 30 { 2 } else { 99 });

    let outcomes = run_batch(&server, 500, 24).await;

    assert!(outcomes.iter().all(Outcome::is_right));
    assert!((12..=24).contains(&load.peak.load(SeqCst)), "{load:?}");
}

#[tokio::test]
async fn random_429s_do_not_narrow_a_batch() {
    let load = Arc::new(Load::default());
    let server_load = Arc::clone(&load);
    let rng = Mutex::new(fastrand::Rng::with_seed(1));
    let server = Server::recording(move |request| {
        let one_in_ten = rng.lock().unwrap().u8(..10) == 0;
        if one_in_ten {
            return too_many_requests();
        }
        server_load.accept(request, Duration::from_millis(100))
    });

    let outcomes = run_batch(&server, 400, 32).await;

    assert!(outcomes.iter().filter(|outcome| outcome.is_right()).count() >= 399);
    let mean_in_flight = load.in_flight_sum.load(SeqCst) / 400;
    assert!(mean_in_flight >= 12, "{load:?}");
}

#[tokio::test]
async fn a_server_that_takes_nothing_fails_each_key() {
    let server = Server::recording(|_| too_many_requests().header("retry-after", "0"));

    let outcomes = run_batch(&server, 20, 8).await;

    let all_limited: Vec<_> =
        (0..20).map(|key| Outcome { key, result: Err(ErrorKind::RateLimited) }).collect();
    assert_eq!(outcomes, all_limited);
}

#[tokio::test]
async fn an_empty_account_ends_the_batch_with_what_was_in_flight() {
    let served = AtomicUsize::new(0);
    let server = Server::recording(move |request| match served.fetch_add(1, SeqCst) {
        ..10 => echo(request),
        _ => Response::error(402, "Insufficient Balance"),
    });

    let outcomes = run_batch(&server, u32::MAX, 4).await;

    let keys = outcomes.iter().map(|outcome| outcome.key);
    assert!(keys.eq(0..outcomes.len() as u32), "a key that was taken is missing");
    assert_eq!(count_successes(&outcomes), 10);
    assert!(outcomes.iter().any(|outcome| outcome.result == Err(ErrorKind::Balance)));
    assert!(server.requests().len() <= 10 + 4);
}

#[tokio::test]
async fn a_batch_gives_the_error_that_ended_it_even_if_that_text_has_a_best_reply() {
    for concurrency in [1, 4] {
        let mock = Mock::new().reply(r#"{"items": [4]}"#).reply(r#"{"items": [4, 2.5]}"#);
        let client = mock.error(402, "Insufficient Balance").client();
        let texts = (0..1000).map(|key| (key, "four"));

        let batch = client.extractor::<Vec<Checked<u8>>>().batch(texts, concurrency);
        let results: Vec<_> = batch.map(|(_, result)| result).collect().await;

        assert!(results[0].is_ok() && results[1].is_ok());
        assert_eq!(results.last().unwrap().as_ref().unwrap_err().kind(), ErrorKind::Balance);
        assert!(results.len() <= 2 + concurrency);
    }
}

#[tokio::test]
async fn one_403_fails_only_its_key_but_a_long_run_of_them_ends_the_batch() {
    let blocked = || Response::new(403, "<html>Blocked</html>");
    // OpenRouter sends this 402 while too much is in flight, so it is retried.
    let temporary_402 = json!({"error": {
        "code": 402,
        "message": "Wait.",
        "metadata": {"limit_source": "openrouter_in_flight_budget"},
    }});
    let served = AtomicUsize::new(0);
    let server = Server::recording(move |request| match served.fetch_add(1, SeqCst) {
        3 => blocked(),
        7 => Response::new(402, &temporary_402).header("retry-after", "0"),
        ..60 => echo(request),
        _ => blocked(),
    });

    let outcomes = run_batch(&server, 1000, 4).await;

    assert_eq!(count_successes(&outcomes), 58);
    assert!(outcomes.len() < 90);
    for outcome in outcomes {
        assert!(outcome.is_right() || outcome.result == Err(ErrorKind::Auth), "{outcome:?}");
    }
}

#[tokio::test]
async fn input_is_pulled_lazily_and_one_failure_stops_nothing() {
    let server = Server::recording(echo);
    let extractor = deepseek_at(&server).build().unwrap().extractor::<u8>();
    let pulled = AtomicUsize::new(0);
    // The first six numbers fit a `u8`, and the rest do not.
    let endless_texts = stream::iter(250..).map(|key: u32| {
        pulled.fetch_add(1, SeqCst);
        (key, key.to_string())
    });

    let first_eight = extractor.batch(endless_texts, 0).take(8);
    let succeeded: Vec<bool> = first_eight.map(|(_, result)| result.is_ok()).collect().await;

    assert_eq!(succeeded, [true, true, true, true, true, true, false, false]);
    assert_eq!(pulled.load(SeqCst), 8);
}

#[tokio::test]
async fn a_batch_takes_a_collection_an_iterator_or_a_stream() {
    let extractor = Mock::new().respond(|_| r#"{"value": 1}"#).client().extractor::<u8>();
    let texts = vec![(1, "a".to_owned()), (2, "b".to_owned())];

    let from_iterator = extractor.batch(texts.iter().map(|(key, text)| (key, text)), 2);
    assert_eq!(from_iterator.count().await, 2);

    let from_stream = extractor.batch::<_, i32, String>(stream::iter(texts.clone()), 2);
    assert_eq!(from_stream.count().await, 2);

    let from_collection = extractor.batch(texts, 2);
    assert_eq!(tokio::spawn(from_collection.count()).await.unwrap(), 2);
}
