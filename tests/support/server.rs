//! An HTTP server on loopback that plays what a test tells it to. The test suite, the conformance
//! package and the benchmarks all include this file.
#![allow(dead_code, reason = "each package uses a part")]

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};

/// A request as the server received it.
#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The body.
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

/// One thing that the server does while it sends a body.
pub enum Piece {
    /// Sends these bytes as one HTTP chunk.
    Bytes(Vec<u8>),
    Pause(Duration),
    /// Calls a function, so that a test can learn how far the response has got.
    Run(Box<dyn FnOnce() + Send>),
    /// Waits until the client hangs up.
    Hang,
    /// Drops the connection in mid-response.
    Break,
}

/// What the server does in answer to one request.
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

    /// An error in the form that OpenAI-compatible hosts use.
    pub fn error(status: u16, message: &str) -> Self {
        Self::new(status, json!({"error": {"message": message, "code": "invalid_request_error"}}))
    }

    /// A Chat reply that used 10 input tokens, 4 of them cached, and 5 output tokens.
    pub fn message(message: Value, finish_reason: &str) -> Self {
        let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
        Self::new(200, json!({"choices": [choice], "usage": usage()}))
    }

    /// A finished Chat reply with this text, and the usage of [`Self::message`].
    pub fn content(content: impl ToString) -> Self {
        Self::message(json!({"role": "assistant", "content": content.to_string()}), "stop")
    }

    /// A streamed Chat reply with these deltas.
    pub fn deltas(deltas: impl IntoIterator<Item = Value>, finish_reason: &str) -> Self {
        let last =
            json!({"choices": [{"delta": {}, "finish_reason": finish_reason}], "usage": usage()});
        let mut pieces: Vec<_> = deltas.into_iter().map(delta).collect();
        pieces.push(event(last));
        pieces.push(event("[DONE]"));
        Self::pieces(pieces)
    }

    pub fn status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// Makes the body so far come after `piece`.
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

/// One server-sent event with this data.
pub fn event(data: impl ToString) -> Piece {
    Piece::Bytes(format!("data: {}\n\n", data.to_string()).into_bytes())
}

/// One event of a streamed Chat reply that has not finished.
pub fn delta(delta: Value) -> Piece {
    event(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}))
}

/// How many connections may wait to be accepted. A wide batch opens all of its own at once.
const BACKLOG: u32 = 4096;

type Handler = dyn Fn(Request) -> Response + Send + Sync;

/// A running server, and what it has seen.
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

    /// Answers with what `handler` gives, and records the requests.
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

    /// Answers with what `handler` gives, and records nothing. Like the other constructors, it
    /// serves on the current runtime until that ends.
    pub fn start(handler: impl Fn(Request) -> Response + Send + Sync + 'static) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = socket.listen(BACKLOG).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self {
            url,
            requests: Arc::default(),
            hang_ups: Arc::default(),
            connections: Arc::default(),
        };

        let handler: Arc<Handler> = Arc::new(handler);
        let hang_ups = Arc::clone(&server.hang_ups);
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

    /// The JSON body of each request.
    pub fn bodies(&self) -> Vec<Value> {
        self.requests().iter().map(Request::json).collect()
    }

    /// How many clients have hung up on a [`Piece::Hang`].
    pub fn hang_ups(&self) -> usize {
        self.hang_ups.load(Ordering::SeqCst)
    }

    /// How many connections have been accepted.
    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

/// Answers the requests of one connection until either side ends it.
async fn serve(
    stream: TcpStream,
    handler: Arc<Handler>,
    hang_ups: Arc<AtomicUsize>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = BufReader::new(stream);
    while let Some(request) = read_request(&mut stream).await {
        match write_response(&mut stream, handler(request)).await? {
            Ending::Complete => {}
            Ending::Broken => break,
            Ending::ClientHungUp => {
                hang_ups.fetch_add(1, Ordering::SeqCst);
                break;
            }
        }
    }
    Ok(())
}

/// How a response ended.
enum Ending {
    Complete,
    /// At a [`Piece::Break`].
    Broken,
    /// At a [`Piece::Hang`].
    ClientHungUp,
}

/// Plays `response`. Bytes are collected until the next wait, so a plain response is one write.
async fn write_response(
    stream: &mut BufReader<TcpStream>,
    response: Response,
) -> io::Result<Ending> {
    let mut unsent = head(&response).into_bytes();
    for piece in response.pieces {
        match piece {
            // An empty chunk would end the body.
            Piece::Bytes(bytes) if bytes.is_empty() => {}
            Piece::Bytes(bytes) => push_chunk(&mut unsent, &bytes),
            Piece::Run(action) => action(),
            Piece::Pause(duration) => {
                stream.write_all(&unsent).await?;
                unsent.clear();
                tokio::time::sleep(duration).await;
            }
            Piece::Break => {
                stream.write_all(&unsent).await?;
                return Ok(Ending::Broken);
            }
            Piece::Hang => {
                stream.write_all(&unsent).await?;
                // The client has nothing more to send, so this read fails when it hangs up.
                stream.read_u8().await.ok();
                return Ok(Ending::ClientHungUp);
            }
        }
    }

    push_chunk(&mut unsent, b"");
    stream.write_all(&unsent).await?;
    Ok(Ending::Complete)
}

/// The status line, the headers and the blank line after them.
fn head(response: &Response) -> String {
    let mut head = format!("HTTP/1.1 {} X\r\ntransfer-encoding: chunked\r\n", response.status);
    for (name, value) in &response.headers {
        head.push_str(&format!("{name}: {value}\r\n"));
    }
    head.push_str("\r\n");
    head
}

/// Appends `bytes` in HTTP's chunked encoding.
fn push_chunk(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend_from_slice(format!("{:x}\r\n", bytes.len()).as_bytes());
    out.extend_from_slice(bytes);
    out.extend_from_slice(b"\r\n");
}

/// The next request, or `None` if the connection has ended or does not carry one.
async fn read_request(stream: &mut BufReader<TcpStream>) -> Option<Request> {
    let mut line = String::new();
    stream.read_line(&mut line).await.ok()?;
    let path = line.split(' ').nth(1)?.to_owned();
    let mut request = Request { path, headers: Vec::new(), raw: String::new() };

    loop {
        line.clear();
        stream.read_line(&mut line).await.ok()?;
        let Some((name, value)) = line.split_once(':') else { break };
        request.headers.push((name.to_lowercase(), value.trim().to_owned()));
    }

    let length = request.header("content-length")?.parse().ok()?;
    let mut body = vec![0; length];
    stream.read_exact(&mut body).await.ok()?;
    request.raw = String::from_utf8(body).ok()?;
    Some(request)
}
