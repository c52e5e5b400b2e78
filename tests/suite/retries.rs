//! Transient failures, after which the same request is sent again.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::ErrorKind;
use deepseek_typed::prelude::*;
use serde_json::json;

use crate::server::{Piece, Response, Server, bytes};
use crate::{Count, THREE, deepseek_at};

const QUEUE_TIMEOUT: &str =
    "We were unable to start processing your request within the 900-second timeout limit.";

fn transient_faults() -> Vec<(Response, ErrorKind)> {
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
        (
            Response::new(200, json!({"error": {"code": 429, "message": "slow down"}})),
            ErrorKind::RateLimited,
        ),
    ]
}

#[tokio::test]
async fn a_transient_fault_is_resent_unchanged() {
    for (fault, _) in transient_faults() {
        let server = Server::script([fault.header("retry-after", "0"), Response::content(THREE)]);
        let done = deepseek_at(&server)
            .build()
            .unwrap()
            .extractor::<Count>()
            .max_attempts(1)
            .extract("three")
            .await
            .unwrap();
        assert_eq!((done.value.count, done.attempts.len()), (3, 1));
        assert_eq!(server.requests()[0].raw, server.requests()[1].raw);
    }
}

#[tokio::test]
async fn a_transient_fault_that_lasts_has_its_kind() {
    for (fault, kind) in transient_faults() {
        let server = Server::script([
            Response::error(503, "busy").header("retry-after", "Thu, 01 Jan 1970 00:00:00 GMT"),
            fault,
        ]);
        let error = Count::extract(&deepseek_at(&server).max_retries(1).build().unwrap(), "three")
            .await
            .unwrap_err();
        assert!(
            error.kind() == kind
                && error.is_transient()
                && error.to_string().contains("sent 2 times"),
            "{error:?}"
        );
    }
}
