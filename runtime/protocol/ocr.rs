//! DeepSeek's OCR service as bytes: a file goes in as a multipart form, and the text of each page
//! comes out.

use std::hash::{BuildHasher, RandomState};

use serde::Deserialize;
use serde_json::Value;

use super::RequestFailure;
use crate::outcome::ErrorKind;

/// The service's path, below the server's root.
pub(crate) const PATH: &str = "/v1/tools/ocr";

/// Ten times what the service takes, so that a wrong page count cannot use up the memory.
const MAX_PAGES: usize = 10_000;

/// The bars of a layout token. DeepSeek's own is the full-width one.
const BARS: [char; 2] = ['｜', '|'];

/// The body of a request, with the media type that names its boundary.
pub(crate) struct Form {
    pub media_type: String,
    pub body: Vec<u8>,
}

/// What the service read on one page.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PageText {
    /// The text, without layout tokens.
    pub text: String,
    /// `false` if the service read only a part of the page, or left it out.
    pub complete: bool,
}

/// Writes the form that asks for the text of a file.
pub(crate) fn encode(file_name: &str, bytes: &[u8]) -> Form {
    let random = || RandomState::new().hash_one(());
    let boundary = format!("{:016x}{:016x}", random(), random());
    let file_name = file_name.replace(|ch: char| ch == '"' || ch.is_control(), "_");

    let head = format!(
        "--{boundary}\r\n\
         Content-Disposition: form-data; name=\"purpose\"\r\n\
         \r\n\
         text_recognition\r\n\
         --{boundary}\r\n\
         Content-Disposition: form-data; name=\"file\"; filename=\"{file_name}\"\r\n\
         Content-Type: application/octet-stream\r\n\
         \r\n"
    );
    let tail = format!("\r\n--{boundary}--\r\n");
    Form {
        media_type: format!("multipart/form-data; boundary={boundary}"),
        body: [head.as_bytes(), bytes, tail.as_bytes()].concat(),
    }
}

#[derive(Deserialize)]
struct OcrResponse {
    error: Option<Value>,
    page_count: Option<usize>,
    pages: Option<Vec<OcrPage>>,
}

#[derive(Deserialize)]
struct OcrPage {
    index: usize,
    text: Option<String>,
    finish_reason: Option<String>,
}

/// Reads the body of a 200. The result has one entry for each page of the document, in order,
/// also for a page that the service left out or gave in several parts.
pub(crate) fn read(json: &str) -> Result<Vec<PageText>, RequestFailure> {
    let response: OcrResponse =
        serde_json::from_str(json).map_err(|error| RequestFailure::unreadable(json, &error))?;
    if let Some(error) = &response.error {
        return Err(failure_inside_ok(error));
    }
    let Some(parts) = response.pages else {
        return Err(RequestFailure::not_a_reply(json));
    };
    if parts.iter().any(|part| part.index >= MAX_PAGES) {
        return Err(RequestFailure::not_a_reply(json));
    }

    let stated_count = response.page_count.unwrap_or(0).min(MAX_PAGES);
    let count = parts.iter().map(|part| part.index + 1).fold(stated_count, usize::max);
    let mut pages: Vec<Option<PageText>> = vec![None; count];
    for part in parts {
        let page =
            pages[part.index].get_or_insert(PageText { text: String::new(), complete: true });
        let text = without_layout(part.text.as_deref().unwrap_or_default());
        page.text.push_str(text.trim());
        page.complete &= part.finish_reason.is_none_or(|reason| reason == "stop");
    }
    Ok(pages.into_iter().map(Option::unwrap_or_default).collect())
}

/// Classifies an error that came with the status 200. Each try is billed, so only an outage is
/// worth a retry.
fn failure_inside_ok(error: &Value) -> RequestFailure {
    let mut failure = RequestFailure::inside_ok(error);
    let detail = failure.detail.to_lowercase();
    if detail.contains("temporarily unavailable") || detail.contains("internal server error") {
        failure.kind = ErrorKind::Unavailable;
    } else if detail.contains("timeout") || detail.contains("timed out") {
        failure.kind = ErrorKind::Timeout;
    } else if failure.kind.is_transient() {
        failure.kind = ErrorKind::BadRequest;
    }
    failure
}

/// A layout token such as `<｜ref｜>`, and the text up to the next `<`.
struct LayoutToken<'a> {
    name: &'a str,
    following: &'a str,
}

impl<'a> LayoutToken<'a> {
    /// Reads the token at the start of `text`, whose `<` has been removed.
    fn parse(text: &'a str) -> Option<Self> {
        let (name, rest) = text.strip_prefix(BARS)?.split_once(BARS)?;
        Some(Self { name, following: rest.strip_prefix('>')? })
    }
}

/// Turns `<｜ref｜>Title<｜/ref｜><｜box｜>[[52, 40, 948, 96]]<｜/box｜>` into `Title`.
fn without_layout(text: &str) -> String {
    let mut parts = text.split('<');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match LayoutToken::parse(part) {
            // Coordinates follow. On an incomplete page, their closing token may be missing.
            Some(LayoutToken { name: "box" | "det", .. }) => {}
            Some(LayoutToken { name: "ref", following }) => {
                // Two blocks with nothing between them must not become one word.
                if plain.ends_with(|ch: char| !ch.is_whitespace()) {
                    plain.push('\n');
                }
                plain.push_str(following);
            }
            Some(LayoutToken { name: "/ref" | "/box" | "/det", following }) => {
                plain.push_str(following);
            }
            _ => {
                plain.push('<');
                plain.push_str(part);
            }
        }
    }
    plain
}
