//! Transient failures, after which the same request is sent again.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::ErrorKind;
use deepseek_typed::prelude::*;
use serde_json::json;

use crate::server::{Piece, Response, Server, bytes};
use crate::{Count, THREE, deepseek_at};

const QUEUE_TIMEOUT: &str =
    "We were unable to start processing your request within the 900-second timeout limit.";

/// Each way in which a request can fail for now, with the kind of error if it keeps failing so.
fn transient_failures() -> Vec<(Response, ErrorKind)> {
    let error_inside_a_200 = json!({"error": {"code": 429, "message": "slow down"}});
    vec![
        (Response::error(408, "slow"), ErrorKind::Timeout),
        (Response::error(429, "Too many requests."), ErrorKind::RateLimited),
        (Response::error(500, "oops"), ErrorKind::Unavailable),
        (Response::new(502, "<html>Bad Gateway</html>"), ErrorKind::Unavailable),
        (Response::pieces(vec![Piece::Break]).status(503), ErrorKind::Unavailable),
        (Response::pieces(vec![bytes("{\"choices\": ["), Piece::Break]), ErrorKind::Transport),
        (Response::new(200, "{\"choices\": ["), ErrorKind::Transport),
        (Response::new(200, "<html>Welcome</html>"), ErrorKind::Transport),
        (Response::new(200, "\n\n"), ErrorKind::Unavailable),
        (Response::new(200, json!({"choices": []})), ErrorKind::Unavailable),
        (Response::error(200, QUEUE_TIMEOUT).after(bytes("\n\n")), ErrorKind::Unavailable),
        (Response::new(200, error_inside_a_200), ErrorKind::RateLimited),
    ]
}

#[tokio::test]
async fn after_a_transient_failure_the_same_request_is_sent_and_no_attempt_is_used() {
    for (failure, _) in transient_failures() {
        let server = Server::script([failure.header("retry-after", "0"), Response::content(THREE)]);
        let client = deepseek_at(&server).build().unwrap();

        let done = client.extractor::<Count>().max_attempts(1).extract("three").await.unwrap();

        assert_eq!(done.value.count, 3);
        assert_eq!(done.attempts.len(), 1);
        let requests = server.requests();
        assert_eq!(requests[0].raw, requests[1].raw);
    }
}

#[tokio::test]
async fn when_the_retries_run_out_the_error_has_the_kind_of_the_last_failure() {
    const A_PAST_DATE: &str = "Thu, 01 Jan 1970 00:00:00 GMT";
    for (failure, kind) in transient_failures() {
        let first_failure = Response::error(503, "busy").header("retry-after", A_PAST_DATE);
        let server = Server::script([first_failure, failure]);
        let client = deepseek_at(&server).max_retries(1).build().unwrap();

        let error = Count::extract(&client, "three").await.unwrap_err();

        assert_eq!(error.kind(), kind, "{error:?}");
        assert!(error.is_transient(), "{error:?}");
        assert!(error.to_string().contains("sent 2 times"), "{error:?}");
    }
}

#[tokio::test]
async fn an_error_gives_the_wait_that_the_server_asked_for() {
    let server = Server::script([
        Response::error(429, "Slow down.").header("retry-after", "120"),
        Response::error(429, "Slow down."),
    ]);
    let client = deepseek_at(&server).max_retries(0).build().unwrap();

    let asked = Count::extract(&client, "three").await.unwrap_err();
    assert_eq!(asked.retry_after(), Some(std::time::Duration::from_secs(120)));
    assert_eq!(Count::extract(&client, "three").await.unwrap_err().retry_after(), None);
}
