//! An HTTP server on loopback that plays what a test tells it to. The test suite, the conformance
//! package and the benchmarks all include this file.
#![allow(dead_code, reason = "each package uses a part")]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub raw: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.raw).expect("a request is JSON")
    }
}

pub enum Piece {
    Bytes(Vec<u8>),
    Pause(Duration),
    Run(Box<dyn FnOnce() + Send>),
    /// Waits until the client hangs up.
    Hang,
    /// Drops the connection in mid-response.
    Break,
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub pieces: Vec<Piece>,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self::pieces(vec![Piece::Bytes(body.to_string().into_bytes())]).status(status)
    }

    pub fn pieces(pieces: Vec<Piece>) -> Self {
        Self { status: 200, headers: Vec::new(), pieces }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"error": {"message": message, "code": "invalid_request_error"}}))
    }

    /// A Chat reply that used 10 input tokens, 4 of them cached, and 5 output tokens.
    pub fn message(message: Value, finish_reason: &str) -> Self {
        let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
        Self::new(200, json!({"choices": [choice], "usage": usage()}))
    }

    pub fn content(content: impl ToString) -> Self {
        Self::message(json!({"role": "assistant", "content": content.to_string()}), "stop")
    }

    /// A streamed Chat reply with these deltas.
    pub fn deltas(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) -> Self {
        let last =
            json!({"choices": [{"delta": {}, "finish_reason": finish_reason}], "usage": usage()});
        Self::pieces(deltas.into_iter().map(delta).chain([event(last), event("[DONE]")]).collect())
    }

    pub fn status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn after(mut self, piece: Piece) -> Self {
        self.pieces.insert(0, piece);
        self
    }
}

fn usage() -> Value {
    json!({"prompt_tokens": 10, "prompt_cache_hit_tokens": 4, "prompt_cache_miss_tokens": 6, "completion_tokens": 5})
}

/// A piece of a response that holds `text` as it is.
pub fn bytes(text: &str) -> Piece {
    Piece::Bytes(text.into())
}

pub fn event(data: impl ToString) -> Piece {
    Piece::Bytes(format!("data: {}\n\n", data.to_string()).into_bytes())
}

pub fn delta(delta: Value) -> Piece {
    event(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}))
}

type Handler = dyn Fn(Request) -> Response + Send + Sync;

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    hang_ups: Arc<AtomicUsize>,
    connections: Arc<AtomicUsize>,
}

impl Server {
    /// Answers with `script` in order, and records the requests.
    pub fn script(script: impl IntoIterator<Item = Response>) -> Self {
        let script = Mutex::new(script.into_iter().collect::<Vec<_>>().into_iter());
        Self::recording(move |_| {
            script.lock().unwrap().next().unwrap_or_else(|| Response::error(418, "past the script"))
        })
    }

    pub fn recording(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let record = Arc::clone(&requests);
        let server = Self::start(move |request| {
            let response = handler(&request);
            record.lock().unwrap().push(request);
            response
        });
        Self { requests, ..server }
    }

    /// Serves on the current runtime until that ends.
    pub fn start(handler: impl Fn(Request) -> Response + Send + Sync + 'static) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = socket.listen(4096).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self {
            url,
            requests: Arc::default(),
            hang_ups: Arc::default(),
            connections: Arc::default(),
        };
        let (handler, hang_ups): (Arc<Handler>, _) =
            (Arc::new(handler), Arc::clone(&server.hang_ups));
        let connections = Arc::clone(&server.connections);
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                connections.fetch_add(1, Ordering::SeqCst);
                tokio::spawn(serve(stream, Arc::clone(&handler), Arc::clone(&hang_ups)));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.requests().iter().map(Request::json).collect()
    }

    /// How many clients have hung up on a [`Piece::Hang`].
    pub fn hang_ups(&self) -> usize {
        self.hang_ups.load(Ordering::SeqCst)
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

async fn serve(stream: TcpStream, handler: Arc<Handler>, hang_ups: Arc<AtomicUsize>) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut stream = BufReader::new(stream);
    loop {
        let response = handler(read_request(&mut stream).await?);
        let headers: String =
            response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut out = format!(
            "HTTP/1.1 {} X\r\ntransfer-encoding: chunked\r\n{headers}\r\n",
            response.status
        )
        .into_bytes();
        for piece in response.pieces {
            if !matches!(piece, Piece::Bytes(_) | Piece::Run(_)) {
                stream.write_all(&std::mem::take(&mut out)).await.ok()?;
            }
            match piece {
                Piece::Bytes(bytes) if bytes.is_empty() => {}
                Piece::Bytes(bytes) => out.extend(
                    [format!("{:x}\r\n", bytes.len()).as_bytes(), &bytes, b"\r\n"].concat(),
                ),
                Piece::Pause(duration) => tokio::time::sleep(duration).await,
                Piece::Run(action) => action(),
                Piece::Break => return None,
                Piece::Hang => {
                    let _ = stream.read_u8().await;
                    hang_ups.fetch_add(1, Ordering::SeqCst);
                    return None;
                }
            }
        }
        out.extend(b"0\r\n\r\n");
        stream.write_all(&out).await.ok()?;
    }
}

async fn read_request(stream: &mut BufReader<TcpStream>) -> Option<Request> {
    let mut line = String::new();
    stream.read_line(&mut line).await.ok()?;
    let mut request = Request {
        path: line.split(' ').nth(1)?.to_owned(),
        headers: Vec::new(),
        raw: String::new(),
    };
    loop {
        line.clear();
        stream.read_line(&mut line).await.ok()?;
        let Some((name, value)) = line.split_once(':') else { break };
        request.headers.push((name.to_lowercase(), value.trim().to_owned()));
    }
    let mut body = vec![0; request.header("content-length")?.parse().ok()?];
    stream.read_exact(&mut body).await.ok()?;
    request.raw = String::from_utf8(body).ok()?;
    Some(request)
}
