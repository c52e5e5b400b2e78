//! Turns a request into the name of its file in the cache.
//!
//! A key is the digest of all that decides the answer: the URL, the custom headers and the body.
//! Credentials are left out, so that a replay needs none. The key is a stored format, which
//! `tests/fixtures/cache-v1` pins.

use std::collections::BTreeMap;

use deepseek_typed_runtime::canonical_json;
use reqwest::Url;
use sha2::{Digest, Sha256};

use crate::client::credentials::{Parameter, public_origin, query_parameters};
use crate::client::endpoint::Endpoint;
use crate::outcome::Result;
use crate::protocol::{Message, Request};

#[derive(Clone, PartialEq)]
pub(crate) struct CacheKey {
    pub(super) digest: String,
}

/// The two keys under which one request may be stored. For most requests they are equal.
pub(super) struct RequestKeys {
    /// It is the same for requests that differ only in the order of their headers, or of the keys in
    /// a tool's result. New entries are stored under it.
    pub canonical: CacheKey,
    /// Migration: the key of the request exactly as it is sent, which the first release with a
    /// cache used. Entries are looked up under it, and never stored.
    pub literal: CacheKey,
}

/// The client's custom headers, in the forms that the two keys have them.
pub(super) struct KeyHeaders {
    canonical: String,
    literal: String,
}

impl KeyHeaders {
    pub(super) fn new(headers: &[Parameter]) -> Self {
        let mut literal = String::new();
        // As in a request, a later header replaces an earlier one of its name.
        let mut by_name = BTreeMap::new();
        for header in headers.iter().filter(|header| !header.is_credential) {
            let name = header.name.to_lowercase();
            let line = format!("{name}:{}\n", header.value);
            literal += &line;
            by_name.insert(name, line);
        }
        Self { canonical: by_name.into_values().collect(), literal }
    }
}

impl RequestKeys {
    pub(super) fn new(
        request: &Request,
        endpoint: &Endpoint,
        headers: &KeyHeaders,
    ) -> Result<Self> {
        let encoded = endpoint.dialect.encode(request)?;
        let url = endpoint.url(encoded.route);
        let literal = key_of(url, &headers.literal, &encoded.body);

        let canonical = match with_canonical_results(request.conversation) {
            Some(conversation) => {
                let reordered = Request { conversation: &conversation, ..*request };
                key_of(url, &headers.canonical, &endpoint.dialect.encode(&reordered)?.body)
            }
            None if headers.canonical == headers.literal => literal.clone(),
            None => key_of(url, &headers.canonical, &encoded.body),
        };
        Ok(Self { canonical, literal })
    }
}

/// The messages with the keys of each JSON result sorted, since a `HashMap` serialises in another
/// order on every run. `None` if that changes nothing.
fn with_canonical_results(messages: &[Message]) -> Option<Vec<Message>> {
    let mut changed: Option<Vec<Message>> = None;
    for (index, message) in messages.iter().enumerate() {
        if let Message::Result { id, content, .. } = message
            && content.is_only_text()
            && let Some(sorted) = canonical_json(&content.text)
            && sorted != content.text
        {
            let copy = changed.get_or_insert_with(|| messages.to_vec());
            copy[index] = Message::result(id.clone(), sorted);
        }
    }
    changed
}

fn key_of(url: &Url, headers: &str, body: &[u8]) -> CacheKey {
    let address = public_origin(url) + url.path();
    let mut query = String::new();
    for parameter in query_parameters(url).filter(|parameter| !parameter.is_credential) {
        query += &format!("{}={}\n", parameter.name, parameter.value);
    }
    CacheKey { digest: digest(&[address.as_bytes(), query.as_bytes(), headers.as_bytes(), body]) }
}

/// The SHA-256 of `parts`, in hexadecimal. Each part has its length before it, so that no byte can
/// pass from one part to the next.
pub(super) fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
