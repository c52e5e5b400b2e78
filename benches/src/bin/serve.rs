//! Answers every request after a latency in milliseconds, until its input is closed. A streamed
//! request gets a reply of as many bytes as its text says. Under `/stormy`, one in ten gets a 429.

use std::time::Duration;

use benches::server::{Piece, Response, Server};
use benches::{clients, replies};
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let latency = Duration::from_millis(std::env::args().nth(1).unwrap().parse().unwrap());
    let rng = std::sync::Mutex::new(fastrand::Rng::with_seed(1));
    let server = Server::start(move |request| {
        if request.path.starts_with("/stormy") && rng.lock().unwrap().u8(..10) == 0 {
            return Response::error(429, "Too many requests.");
        }
        if request.raw.contains("\"stream\":true") {
            let reply = replies::clean(
                request.json()["messages"][1]["content"].as_str().unwrap().parse().unwrap(),
            );
            let pieces = reply
                .as_bytes()
                .chunks(8)
                .map(|piece| json!({"content": str::from_utf8(piece).unwrap()}));
            return Response::deltas(pieces, "stop");
        }
        let response = Response::content(clients::ANSWER);
        if latency.is_zero() { response } else { response.after(Piece::Pause(latency)) }
    });
    println!("{}", server.url);
    tokio::task::spawn_blocking(|| std::io::stdin().lines().count()).await.unwrap();
}
