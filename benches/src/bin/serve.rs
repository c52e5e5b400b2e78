//! Answers every request after a latency in milliseconds, until its input is closed. A streamed
//! request gets a reply of as many bytes as its text says. Under `/refusing`, one in ten gets a 429.

use std::time::Duration;

use benches::server::{Piece, Response, Server};
use benches::{clients, replies};
use serde_json::json;

/// A clean reply of about `bytes` bytes, in pieces of 8.
fn streamed_reply(bytes: usize) -> Response {
    let reply = replies::clean(bytes);
    let pieces = reply.as_bytes().chunks(8).map(|piece| str::from_utf8(piece).unwrap());
    Response::deltas(pieces.map(|piece| json!({"content": piece})), "stop")
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let latency = Duration::from_millis(std::env::args().nth(1).unwrap().parse().unwrap());
    let rng = std::sync::Mutex::new(fastrand::Rng::with_seed(1));
    let server = Server::start(move |request| {
        if request.path.starts_with("/refusing") && rng.lock().unwrap().u8(..10) == 0 {
            return Response::error(429, "Too many requests.");
        }
        if request.raw.contains("\"stream\":true") {
            let body = request.json();
            let text = body["messages"][1]["content"].as_str().unwrap();
            return streamed_reply(text.parse().unwrap());
        }
        let response = Response::content(clients::ANSWER);
        if latency.is_zero() { response } else { response.after(Piece::Pause(latency)) }
    });
    println!("{}", server.url);
    tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await.unwrap();
}
