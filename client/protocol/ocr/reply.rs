//! Reads the OCR service's response into the text of each page.

use serde::Deserialize;
use serde_json::Value;

use super::layout::plain_text;
use crate::outcome::ErrorKind;
use crate::protocol::RequestFailure;
use crate::protocol::hosts::contains_any;
use crate::protocol::surrogates::replace_lone_halves;

/// A timeout has the type `gateway_timeout_error`, and a message such as "OCR did not finish in time".
const TIMEOUT: &[&str] = &["timeout", "timed out", "did not finish"];

const OUTAGE: &[&str] = &["temporarily unavailable", "internal server error"];

/// Ten times what the service takes, so that a wrong page count cannot use up the memory.
const MAX_PAGES: usize = 10_000;

/// What the service read on one page.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PageText {
    /// The text, without layout tokens.
    pub text: String,
    pub state: PageState,
}

/// How much of a page was read, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PageState {
    /// The response has no entry for it.
    #[default]
    Missing,
    /// The service reported success, and gave no words. That happens to pages that have some.
    Blank,
    /// The service stopped before the end of the page.
    Partial,
    Complete,
}

impl PageText {
    fn add(&mut self, part: &OcrPage) {
        let text = plain_text(part.text.as_deref().unwrap_or_default());
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(&text);

        let is_finished = part.finish_reason.as_ref().is_none_or(|reason| reason == "stop");
        self.state = if !is_finished || self.state == PageState::Partial {
            PageState::Partial
        } else if self.text.is_empty() {
            PageState::Blank
        } else {
            PageState::Complete
        };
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
    let response: OcrResponse = serde_json::from_str(&replace_lone_halves(json))
        .map_err(|error| RequestFailure::unreadable(json, &error))?;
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
    let mut pages = vec![PageText::default(); count];
    for part in &parts {
        pages[part.index].add(part);
    }
    Ok(pages)
}

/// Classifies an error that came with the status 200. Only an outage is worth a retry. A password,
/// an unknown format, too many pages or a timeout would fail again.
fn failure_inside_ok(error: &Value) -> RequestFailure {
    let mut failure = RequestFailure::inside_ok(error);
    if contains_any(&failure.clues, TIMEOUT) {
        failure.kind = ErrorKind::Timeout;
    } else if contains_any(&failure.clues, OUTAGE) {
        failure.kind = ErrorKind::Unavailable;
    } else if failure.kind.is_transient() {
        failure.kind = ErrorKind::BadRequest;
    }
    failure
}
