//! A client for a host that is not DeepSeek, and a helper that streams from it.

use deepseek_typed::prelude::*;
use deepseek_typed::{ErrorKind, Event, Extractor, Usage};
use futures_util::StreamExt;

use crate::Count;
use crate::server::Server;

/// A client for the model `m` that never retries.
pub fn client(server: &Server) -> Client {
    Client::builder().base_url(&server.url).model("m").max_retries(0).build().unwrap()
}

/// Streams an extraction to its end, and gives the count and the usage, or the kind of error.
pub async fn streamed(extractor: Extractor<Count>) -> Result<(u8, Usage), ErrorKind> {
    match extractor.stream("three").collect::<Vec<_>>().await.pop().unwrap() {
        Ok(Event::Done(done)) => Ok((done.value.count, done.usage)),
        other => Err(other.unwrap_err().kind()),
    }
}
