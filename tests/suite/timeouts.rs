//! The deadline, the connect timeout and the stall timeout, over a real socket.

use std::time::Duration;

use deepseek_typed::ErrorKind;
use deepseek_typed::prelude::*;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::common::other_host::streamed;
use crate::server::{Piece, Response, Server, bytes, delta};
use crate::{Count, THREE, deepseek_at};

#[tokio::test]
async fn the_deadline_ends_a_request_that_is_never_idle() {
    let keep_alive_lines =
        (0..1000).flat_map(|_| [bytes("\n"), Piece::Pause(Duration::from_millis(10))]);
    let server = Server::script([Response::pieces(keep_alive_lines.collect())]);
    let client = deepseek_at(&server).deadline(Duration::from_millis(200)).build().unwrap();
    let error = Count::extract(&client, "three").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert!(error.to_string().contains("deadline"));
}

#[tokio::test]
async fn a_retry_that_would_come_after_the_deadline_is_not_waited_for() {
    let server = Server::script([Response::error(429, "wait").header("retry-after", "3600")]);
    let client = deepseek_at(&server).build().unwrap();
    assert_eq!(Count::extract(&client, "three").await.unwrap_err().kind(), ErrorKind::RateLimited);
}

#[tokio::test]
async fn a_connection_that_is_never_accepted_times_out() {
    // With its queue full, the listener leaves further attempts unanswered.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listener = socket.listen(1).unwrap();
    let address = listener.local_addr().unwrap();
    let connect =
        |_| std::net::TcpStream::connect_timeout(&address, Duration::from_millis(100)).ok();
    let _queue: Vec<_> = (0..64).map_while(connect).collect();
    let builder = Client::builder().base_url(format!("http://{address}")).max_retries(0);
    let client = builder
        .connect_timeout(Duration::from_millis(50))
        .deadline(Duration::from_secs(5))
        .build()
        .unwrap();
    let error = Count::extract(&client, "three").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout, "{error}");
    assert!(error.to_string().contains("connection"), "{error}");
}

#[tokio::test]
async fn a_body_that_stalls_after_its_headers_is_given_up() {
    for (status, start, kind) in [
        (503, "", ErrorKind::Unavailable),
        (200, "", ErrorKind::Timeout),
        (200, "{\"choices", ErrorKind::Timeout),
    ] {
        let server =
            Server::script([Response::pieces(vec![bytes(start), Piece::Hang]).status(status)]);
        let client = deepseek_at(&server).max_retries(0).stall_timeout(Duration::from_millis(50));
        assert_eq!(
            Count::extract(&client.build().unwrap(), "three").await.unwrap_err().kind(),
            kind
        );
    }
}

const MINUTE: Duration = Duration::from_secs(60);

/// A server that sends a piece every minute, and then `end`. The test's clock must be paused.
fn slow_server(minutes: usize, piece: fn() -> Piece, mut end: Response) -> Server {
    // A paused clock jumps to the next timer, which must not be a timeout while bytes are on the way.
    tokio::spawn(async {
        loop {
            sleep(Duration::from_millis(200)).await;
        }
    });
    end.pieces.splice(0..0, (0..minutes).flat_map(|_| [piece(), Piece::Pause(MINUTE)]));
    Server::script([end])
}

fn keep_alive() -> Piece {
    bytes("\n")
}

fn thought() -> Piece {
    delta(json!({"reasoning_content": "Hm. "}))
}

fn streamed_three() -> Response {
    Response::deltas([json!({"content": THREE})], "stop")
}

#[tokio::test(start_paused = true)]
async fn the_default_deadline_leaves_time_to_write_a_long_answer() {
    let server = slow_server(45, keep_alive, Response::content(THREE));
    let client = deepseek_at(&server).build().unwrap();
    let done = client.extractor::<Count>().max_tokens(131_072).extract("three").await.unwrap();
    assert_eq!(done.value.count, 3);
}

#[tokio::test(start_paused = true)]
async fn the_default_deadline_does_not_end_a_stream_that_is_being_written() {
    let server = slow_server(45, thought, streamed_three());
    let client = deepseek_at(&server).build().unwrap();
    assert_eq!(streamed(client.extractor()).await.unwrap().0, 3);
}

#[tokio::test(start_paused = true)]
async fn the_default_deadline_ends_a_request_that_only_waits() {
    let server = slow_server(45, keep_alive, streamed_three());
    let client = deepseek_at(&server).max_retries(0).build().unwrap();
    let start = Instant::now();

    assert_eq!(streamed(client.extractor()).await, Err(ErrorKind::Timeout));
    assert_eq!(start.elapsed().as_secs() / 60, 24);
}

#[tokio::test(start_paused = true)]
async fn a_deadline_that_was_set_ends_a_stream_that_is_being_written() {
    let server = slow_server(45, thought, streamed_three());
    let client = deepseek_at(&server).deadline(20 * MINUTE).max_retries(0).build().unwrap();
    let start = Instant::now();

    assert_eq!(streamed(client.extractor()).await, Err(ErrorKind::Timeout));
    assert_eq!(start.elapsed().as_secs() / 60, 20);
}
