//! A user's first program, with only this crate, serde and tokio, against a server on loopback.

use std::io::{Read, Write};
use std::net::TcpListener;

use deepseek_typed::prelude::*;

/// A customer's order.
#[derive(Debug, PartialEq, serde::Deserialize, JsonOutput)]
struct Order {
    customer: String,
    #[deepseek(range(min = 1, max = 99))]
    quantity: u32,
}

fn answer_once(listener: &TcpListener) -> std::io::Result<String> {
    let (mut stream, _) = listener.accept()?;
    let (mut request, mut byte) = (Vec::new(), [0]);
    while !request.ends_with(b"8192}") {
        stream.read_exact(&mut byte)?;
        request.extend(byte);
    }
    let body = r#"{"choices": [{"message": {"content": "{customer: 'Ada', quantity: '12'}"}, "finish_reason": "stop"}]}"#;
    write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{body}", body.len())?;
    Ok(String::from_utf8_lossy(&request).into_owned())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    let server = std::thread::spawn(move || answer_once(&listener));

    let client = Client::builder().base_url(url).deadline(std::time::Duration::from_secs(60)).build()?;
    let order = Order::extract(&client, "Ada wants a dozen.").await?;
    assert_eq!(order, Order { customer: "Ada".into(), quantity: 12 });
    assert!(server.join().unwrap()?.contains("integer (1 to 99)"));
    println!("{order:?}");
    Ok(())
}
