//! A small HTTP server on loopback that hands the library's requests to the gateway.
//!
//! The library's `Client` takes it for DeepSeek. So the checks run the same code as any program,
//! and still each request is priced and recorded, even one that the library decides on by itself.

use std::collections::BTreeMap;
use std::io;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use crate::gateway::SharedGateway;
use crate::traffic::{Exchange, Request};

/// Far more than any check sends.
const MAX_REQUEST_BYTES: u64 = 1 << 20;

/// A running relay. It stops when it is dropped.
pub struct Relay {
    pub url: String,
    listening: JoinHandle<()>,
}

impl Relay {
    /// Only a request that has `key` is passed on, so no other program can spend through the relay.
    pub async fn start(gateway: SharedGateway, key: &str) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}", listener.local_addr()?);
        let authorization = format!("Bearer {key}");

        let listening = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                // If this fails, the client sees its connection close, and reports that.
                tokio::spawn(serve(stream, gateway.clone(), authorization.clone()));
            }
        });
        Ok(Self { url, listening })
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

/// Answers one request, and closes the connection.
async fn serve(
    mut stream: TcpStream,
    gateway: SharedGateway,
    authorization: String,
) -> io::Result<()> {
    let request = read_request(&mut stream, &authorization).await?;
    let outcome = gateway.lock().await.forward(&request).await;
    let exchange = outcome.unwrap_or_else(|reason| Exchange {
        status: 503,
        body: json!({"error": {"message": reason}}).to_string(),
        ..Exchange::default()
    });
    stream.write_all(response_text(&exchange).as_bytes()).await
}

async fn read_request(stream: &mut TcpStream, authorization: &str) -> io::Result<Request> {
    let mut reader = BufReader::new(stream.take(MAX_REQUEST_BYTES));
    let mut line = String::new();
    reader.read_line(&mut line).await?;
    let path = line.split(' ').nth(1).unwrap_or_default().to_owned();

    let mut headers = BTreeMap::new();
    loop {
        line.clear();
        reader.read_line(&mut line).await?;
        let Some((name, value)) = line.split_once(':') else {
            break;
        };
        headers.insert(name.to_ascii_lowercase(), value.trim().to_owned());
    }
    let header = |name: &str| headers.get(name).map_or("", String::as_str);
    if header("authorization") != authorization {
        return Err(io::ErrorKind::PermissionDenied.into());
    }

    let length = header("content-length").parse().map_err(io::Error::other)?;
    let mut body = Vec::new();
    reader.take(length).read_to_end(&mut body).await?;
    Ok(Request { path, content_type: header("content-type").to_owned(), body })
}

fn response_text(exchange: &Exchange) -> String {
    let mut text = format!("HTTP/1.1 {} Relayed\r\nconnection: close\r\n", exchange.status);
    for (name, value) in &exchange.headers {
        text += &format!("{name}: {value}\r\n");
    }
    text += &format!("content-length: {}\r\n\r\n", exchange.body.len());
    text + &exchange.body
}
