//! Requests and their responses, and the file that they are saved in.
//!
//! The file has one [`Exchange`] to a line, in the form of the recordings that
//! `tests/conformance` replays.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

pub const CHAT_PATH: &str = "/chat/completions";
pub const BETA_PATH: &str = "/beta/chat/completions";
pub const OCR_PATH: &str = "/v1/tools/ocr";

/// A `POST` that has yet to be sent.
pub struct Request {
    pub path: String,
    pub content_type: String,
    pub body: Vec<u8>,
}

/// One request with its response.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Exchange {
    /// The check that sent it, such as `stream/deepseek-flash`.
    pub source: String,
    /// Counted from 1 within a source.
    pub turn: usize,
    pub path: String,
    /// The JSON that was sent, byte for byte. An upload has none.
    pub request: Option<Box<RawValue>>,
    pub status: u16,
    /// The few headers of the response that the library reads.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Exchange {
    /// Whether the service took the request and reported no error.
    pub fn is_answered(&self) -> bool {
        self.status == 200 && self.error_message().is_none()
    }

    /// Whether the request failed for a reason that says nothing about what was in it.
    pub fn is_outage(&self) -> bool {
        match self.status {
            401..=403 | 408 | 429 | 500.. => true,
            // OCR also reports a file that it cannot read with the status 200.
            200 => self.path != OCR_PATH && self.error_message().is_some(),
            _ => false,
        }
    }

    /// The message of an error in the body, or in any event of a stream.
    pub fn error_message(&self) -> Option<String> {
        let documents = json_documents(&self.body);
        let mut errors = documents.iter().map(|document| &document["error"]);
        let error = errors.find(|error| !error.is_null())?;
        Some(error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned))
    }

    /// The status and the service's words, to show for a failure.
    pub fn describe_failure(&self) -> String {
        let words = self.error_message().unwrap_or_else(|| self.body.clone());
        format!("HTTP {}: {words}", self.status)
    }

    /// The body, or the last event of a stream. It is null if there is no JSON.
    pub fn json(&self) -> Value {
        json_documents(&self.body).pop().unwrap_or_default()
    }

    /// The message of a Chat reply that was not streamed.
    pub fn message(&self) -> Value {
        self.json()["choices"][0]["message"].clone()
    }
}

/// The JSON of a plain body, or that of each event of a stream.
pub fn json_documents(body: &str) -> Vec<Value> {
    if let Ok(whole) = serde_json::from_str(body) {
        return vec![whole];
    }
    let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    events.filter_map(|data| serde_json::from_str(data).ok()).collect()
}

/// Creates a file for traffic, and its folder. It fails if the file exists.
pub fn create(path: &Path) -> Result<File, String> {
    let failed = |error: io::Error| {
        format!("cannot create {}: {error}; name a new file with --save", path.display())
    };
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    File::create_new(path).map_err(failed)
}

pub fn append(file: &mut File, exchange: &Exchange) -> io::Result<()> {
    let line = serde_json::to_string(exchange)?;
    writeln!(file, "{line}")
}

pub fn read(path: &Path) -> Result<Vec<Exchange>, String> {
    let name = path.display();
    let text = fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let exchanges = serde_json::Deserializer::from_str(&text).into_iter();
    let exchanges: Result<Vec<Exchange>, serde_json::Error> = exchanges.collect();
    exchanges.map_err(|error| format!("{name} is not saved traffic: {error}"))
}
