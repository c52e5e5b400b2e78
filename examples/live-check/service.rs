//! Sends a request to the service, and gives its response with the key redacted.
//!
//! This is the only file that talks to another machine.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use deepseek_typed::reqwest::{self, Url, header, redirect};

use crate::redact::Redactor;
use crate::traffic::Request;

/// Other headers are dropped, since they may hold cookies or name the account.
const KEPT_HEADERS: [&str; 3] = ["content-type", "retry-after", "x-ds-trace-id"];

const USER_AGENT: &str = concat!("deepseek-typed/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A little over the 180 seconds that OCR may take.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(200);

/// Several times the longest stream that a check asks for.
const MAX_BODY_BYTES: usize = 4 << 20;

pub struct Service {
    http: reqwest::Client,
    root: Url,
    key: String,
    redactor: Redactor,
}

pub struct Response {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Service {
    pub fn new(root: &Url, key: &str) -> Result<Self, Box<dyn Error>> {
        // A redirect would send a request that the budget has not counted.
        let mut builder = reqwest::Client::builder()
            .redirect(redirect::Policy::none())
            .user_agent(USER_AGENT)
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT);
        if matches!(root.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        Ok(Self {
            http: builder.build()?,
            root: root.clone(),
            key: key.to_owned(),
            redactor: Redactor::new(key)?,
        })
    }

    /// The error says why no whole response came.
    pub async fn send(&self, request: &Request) -> Result<Response, String> {
        let mut url = self.root.clone();
        url.set_path(&format!("{}{}", self.root.path().trim_end_matches('/'), request.path));
        let post = self
            .http
            .post(url)
            .bearer_auth(&self.key)
            .header(header::CONTENT_TYPE, &request.content_type)
            .body(request.body.clone());
        let mut response = post.send().await.map_err(|error| self.describe(error))?;

        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.describe(error))? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err("the response is over 4 MiB".to_owned());
            }
        }

        Ok(Response {
            status: response.status().as_u16(),
            headers: self.kept_headers(response.headers()),
            body: self.redactor.redact_body(&String::from_utf8_lossy(&body)),
        })
    }

    fn kept_headers(&self, headers: &header::HeaderMap) -> BTreeMap<String, String> {
        let mut kept = BTreeMap::new();
        for name in KEPT_HEADERS {
            if let Some(value) = headers.get(name).and_then(|value| value.to_str().ok()) {
                kept.insert(name.to_owned(), self.redactor.redact(value));
            }
        }
        kept
    }

    /// The innermost cause, which is the one that tells a person what to fix.
    fn describe(&self, error: reqwest::Error) -> String {
        let error = error.without_url();
        let mut cause: &dyn Error = &error;
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        self.redactor.redact(&cause.to_string())
    }
}
