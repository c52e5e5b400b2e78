//! Many extractions at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use deepseek_typed::ErrorKind;
use deepseek_typed::testing::Mock;
use futures_util::{StreamExt, stream};

use crate::deepseek_at;
use crate::server::{Piece, Request, Response, Server};

/// Answers with the number in the text.
fn echo(request: &Request) -> Response {
    let text = request.json()["messages"][1]["content"].as_str().unwrap().to_owned();
    Response::content(format!("{{\"value\": {text}}}"))
}

/// Takes `limit(requests served)` at once, and records the most that it had in flight.
fn limited(limit: fn(usize) -> usize) -> (Server, Arc<AtomicUsize>) {
    let [in_flight, served, peak] = [(); 3].map(|()| Arc::new(AtomicUsize::new(0)));
    let observed = Arc::clone(&peak);
    let server = Server::recording(move |request| {
        if in_flight.load(SeqCst) >= limit(served.load(SeqCst)) {
            return Response::error(429, "Too many requests.");
        }
        served.fetch_add(1, SeqCst);
        peak.fetch_max(in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
        let in_flight = Arc::clone(&in_flight);
        echo(request)
            .after(Piece::Run(Box::new(move || _ = in_flight.fetch_sub(1, SeqCst))))
            .after(Piece::Pause(Duration::from_millis(20)))
    });
    (server, observed)
}

async fn numbers(
    server: &Server,
    count: u32,
    concurrency: usize,
) -> Vec<(u32, Result<u32, ErrorKind>)> {
    let extractor = deepseek_at(server).max_retries(1).build().unwrap().extractor::<u32>();
    let results =
        extractor.batch(stream::iter(0..count).map(|key| (key, key.to_string())), concurrency);
    let results =
        results.map(|(key, done)| (key, done.map(|done| done.value).map_err(|error| error.kind())));
    let mut results: Vec<_> = tokio::spawn(results.collect()).await.unwrap();
    results.sort_by_key(|(key, _)| *key);
    results
}

#[tokio::test]
async fn a_batch_narrows_to_what_the_server_allows() {
    let (server, _) = limited(|_| 5);
    assert_eq!(
        numbers(&server, 300, 64).await,
        (0..300).map(|key| (key, Ok(key))).collect::<Vec<_>>()
    );
    let requests = server.requests();
    println!("{} requests", requests.len());
    assert!(requests.len() < 450, "{}", requests.len());
    let prefix = requests[0].raw.split_inclusive("\"role\":\"user\"").next().unwrap();
    assert!(
        prefix.contains("never guess")
            && requests.iter().all(|request| request.raw.starts_with(prefix))
    );
}

#[tokio::test]
async fn a_batch_widens_again() {
    let (server, peak) = limited(|served| if served < 30 { 2 } else { 99 });
    assert!(numbers(&server, 500, 24).await.iter().all(|(key, value)| *value == Ok(*key)));
    assert!((12..=24).contains(&peak.load(SeqCst)), "{peak:?}");
}

#[tokio::test]
async fn a_server_that_takes_nothing_fails_each_key() {
    let server = Server::recording(|_| {
        Response::error(429, "Too many requests.").header("retry-after", "0")
    });
    assert_eq!(
        numbers(&server, 20, 8).await,
        (0..20).map(|key| (key, Err(ErrorKind::RateLimited))).collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn an_empty_account_ends_the_batch_with_what_was_in_flight() {
    let served = AtomicUsize::new(0);
    let server = Server::recording(move |request| {
        if served.fetch_add(1, SeqCst) < 10 {
            echo(request)
        } else {
            Response::error(402, "Insufficient Balance")
        }
    });
    let results = numbers(&server, u32::MAX, 4).await;
    assert!(results.iter().map(|(key, _)| *key).eq(0..results.len() as u32));
    assert_eq!(results.iter().filter(|(_, value)| value.is_ok()).count(), 10);
    assert!(
        server.requests().len() <= 14
            && results.iter().any(|(_, value)| *value == Err(ErrorKind::Balance))
    );
}

#[tokio::test]
async fn input_is_pulled_lazily_and_one_failure_stops_nothing() {
    let (server, pulled) = (Server::recording(echo), AtomicUsize::new(0));
    let texts = stream::iter(250..)
        .inspect(|_| _ = pulled.fetch_add(1, SeqCst))
        .map(|key: u32| (key, key.to_string()));
    let results = deepseek_at(&server).build().unwrap().extractor::<u8>().batch(texts, 0);
    let valid: Vec<_> = results.take(8).map(|(_, done)| done.is_ok()).collect().await;
    assert_eq!((valid, pulled.load(SeqCst)), ([vec![true; 6], vec![false; 2]].concat(), 8));
}

#[tokio::test]
async fn a_stray_denial_fails_one_key_and_a_long_run_ends_the_batch() {
    let passing = serde_json::json!({"error": {"code": 402, "message": "Wait.", "metadata": {"limit_source": "openrouter_in_flight_budget"}}});
    let served = AtomicUsize::new(0);
    let server = Server::recording(move |request| match served.fetch_add(1, SeqCst) {
        3 => Response::new(403, "<html>Blocked</html>"),
        7 => Response::new(402, &passing).header("retry-after", "0"),
        ..60 => echo(request),
        _ => Response::new(403, "<html>Blocked</html>"),
    });
    let results = numbers(&server, 1000, 4).await;
    assert_eq!(results.iter().filter(|(_, value)| value.is_ok()).count(), 58);
    assert!(
        results.len() < 90
            && results.iter().all(|(key, value)| [Ok(*key), Err(ErrorKind::Auth)].contains(value))
    );
}

#[tokio::test]
async fn refusals_at_random_do_not_narrow_a_batch() {
    let (rng, in_flight) =
        (std::sync::Mutex::new(fastrand::Rng::with_seed(1)), Arc::new(AtomicUsize::new(0)));
    let levels = Arc::new(AtomicUsize::new(0));
    let sum = Arc::clone(&levels);
    let server = Server::recording(move |request| {
        if rng.lock().unwrap().u8(..10) == 0 {
            return Response::error(429, "Too many requests.");
        }
        sum.fetch_add(in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
        let in_flight = Arc::clone(&in_flight);
        let done = Piece::Run(Box::new(move || _ = in_flight.fetch_sub(1, SeqCst)));
        echo(request).after(done).after(Piece::Pause(Duration::from_millis(100)))
    });
    let results = numbers(&server, 400, 32).await;
    assert!(results.iter().filter(|(key, value)| *value == Ok(*key)).count() >= 399);
    assert!(levels.load(SeqCst) / 400 >= 12, "{levels:?}");
}

#[tokio::test]
async fn a_batch_takes_a_collection_an_iterator_or_a_stream() {
    let extractor = Mock::new().respond(|_| r#"{"value": 1}"#).client().extractor::<u8>();
    let texts = vec![(1, "a".to_owned()), (2, "b".to_owned())];
    assert_eq!(extractor.batch(texts.iter().map(|(key, text)| (key, text)), 2).count().await, 2);
    assert_eq!(extractor.batch::<_, i32, String>(stream::iter(texts.clone()), 2).count().await, 2);
    assert_eq!(tokio::spawn(extractor.batch(texts, 2).count()).await.unwrap(), 2);
}
