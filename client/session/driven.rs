//! [`Session`]: one extraction whose requests the caller sends.

use std::fmt;
use std::mem::take;

use serde::de::DeserializeOwned;

use deepseek_typed_runtime::lean::Boxed;

use super::ask_loop::{AskLoop, Delivery, Next};
use super::extracted::Extracted;
use super::extraction::{Answer, Extraction};
use super::task::Conversation;
use crate::outcome::{Attempt, Error, Result};
use crate::protocol::{Assistant, Reply, RequestFailure, ResponseReader, Route};

/// One extraction without I/O, for a program that has its own HTTP client or SDK.
///
/// A session writes each request, judges each response and words the corrections. You send the
/// requests. They are the same, byte for byte, as those of an `Extractor`, which drives a session
/// too. It needs no feature, and so no reqwest, no Tokio and no clock.
///
/// ```
/// use deepseek_typed::{JsonOutput, Session};
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct Order {
///     quantity: u32,
/// }
///
/// /// Stands for your HTTP client. It gets the first reply wrong, and the second right.
/// fn post(path: &str, body: &str) -> String {
///     assert_eq!(path, "/chat/completions");
///     let quantity = if body.contains("rejected") { "12" } else { "1.5" };
///     let content = format!(r#"{{"quantity": {quantity}}}"#);
///     serde_json::json!({"choices": [{"message": {"content": content}}]}).to_string()
/// }
///
/// let mut session = Session::<Order>::builder().start("Ada would like a dozen hinges.")?;
/// let done = loop {
///     let request = session.request()?;
///     let response = post(request.path(), request.body());
///     if let Some(done) = session.receive(&response)? {
///         break done;
///     }
/// };
///
/// assert_eq!(done.value.quantity, 12);
/// assert_eq!(done.attempts.len(), 2);
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
///
/// # What is left to you
///
/// Headers, timeouts, HTTP retries and caching are yours. A session never sees your key, so it
/// cannot redact one that the server repeats in an error.
///
/// # Resuming
///
/// A session is deterministic, and has no stored form. To resume one, store the text and the
/// responses. Then start a new session, and call `request` and `receive` once for each response.
pub struct Session<T> {
    pub(crate) ask_loop: Boxed<AskLoop>,
    pub(crate) extraction: Extraction<T>,
    state: SessionState,
    /// The server's error for the request that is open, if it has sent one.
    last_failure: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum SessionState {
    /// The caller has yet to take the next request.
    Ready,
    AwaitingResponse,
    /// It has given its value, or an error that no further request could avoid.
    Ended,
}

/// An HTTP request for you to send: a `POST` with `Content-Type: application/json`.
///
/// ```
/// use deepseek_typed::Session;
///
/// let request = Session::<u8>::builder().start("a dozen")?.request()?;
///
/// let url = format!("https://api.deepseek.com{}", request.path());
/// assert_eq!(url, "https://api.deepseek.com/chat/completions");
/// assert!(request.body().starts_with(r#"{"model":"deepseek-v4-pro""#));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionRequest {
    route: Route,
    body: String,
}

impl SessionRequest {
    /// The path to add to the server's base URL: `/chat/completions` or `/responses`.
    ///
    /// For DeepSeek, the base URL is `https://api.deepseek.com` without `/v1`, and strict tools go
    /// to `/beta/chat/completions`. The base URL of another host usually ends in `/v1`.
    #[must_use]
    pub fn path(&self) -> &str {
        self.route.path()
    }

    /// The JSON text to send. Send it as it is: a round trip through `serde_json::Value` would sort
    /// the keys, and so reorder the fields that the model writes.
    #[must_use]
    pub fn body(&self) -> &str {
        &self.body
    }
}

impl<T: DeserializeOwned> Session<T> {
    /// The request to send next. Until a response arrives, each call gives the same one.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if the session has ended.
    pub fn request(&mut self) -> Result<SessionRequest, Error> {
        if self.state == SessionState::Ended {
            return Err(has_ended());
        }
        self.ask_loop.check_limits(&self.extraction)?;
        let encoded = self.ask_loop.next_request(&self.extraction)?;
        self.state = SessionState::AwaitingResponse;

        let body = String::from_utf8_lossy(&encoded.body).into_owned();
        Ok(SessionRequest { route: encoded.route, body })
    }

    /// Takes the JSON body of the server's response to the last [`request`](Self::request).
    ///
    /// It gives the value if the reply is accepted. `None` means that there is another request to
    /// send: a correction, or the same question in a form that suits the server better.
    ///
    /// # Errors
    ///
    /// - [`Invalid`](crate::ErrorKind::Invalid) once `max_attempts` replies have been rejected,
    ///   `Truncated` if a reply is cut off and `max_tokens` cannot be raised, or `Filtered`. The
    ///   session has then ended.
    /// - The server's own error, if the body holds one or is no reply. This uses up no attempt. If
    ///   the error [is transient](Error::is_transient), wait and send the request again.
    /// - [`Config`](crate::ErrorKind::Config) if no request is waiting for a response.
    pub fn receive(&mut self, body: &str) -> Result<Option<Extracted<T>>, Error> {
        // The status is unknown, so an error that the body holds must not claim one.
        self.receive_with_status(200, body).map_err(|error| error.with_status(None))
    }

    /// As [`receive`](Self::receive), for a response whose HTTP status you know. Errors then get
    /// the kind that a `Client` would give them.
    ///
    /// ```
    /// use deepseek_typed::{ErrorKind, Session};
    ///
    /// let mut session = Session::<u8>::builder().start("a dozen")?;
    /// let request = session.request()?;
    ///
    /// let error = session.receive_with_status(429, "Slow down.").unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::RateLimited);
    /// assert_eq!(session.request()?, request); // It can be sent again.
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `receive`.
    pub fn receive_with_status(
        &mut self,
        status: u16,
        body: &str,
    ) -> Result<Option<Extracted<T>>, Error> {
        self.check_awaiting_response()?;
        let outcome = match self.read(status, body) {
            Ok(reply) => self.take_reply(reply),
            Err(failure) => self.take_failure(failure),
        };
        outcome.map_err(|error| error.with_attempts(self.attempts()))
    }

    /// Takes the text of the model's message, for an SDK that hands you nothing else.
    ///
    /// The session then knows no token counts, and takes the reply as finished. JSON that was cut
    /// off is still rejected.
    ///
    /// # Errors
    ///
    /// As for [`receive`](Self::receive).
    pub fn receive_text(&mut self, content: &str) -> Result<Option<Extracted<T>>, Error> {
        self.check_awaiting_response()?;
        let message = Assistant { content: content.to_owned(), ..Assistant::default() };
        let outcome = self.take_reply(Reply { message, ..Reply::default() });
        outcome.map_err(|error| error.with_attempts(self.attempts()))
    }

    /// Gives up on further requests, and gives the best value so far whose only problems are in
    /// [`Checked`](crate::Checked) parts. Call it when your own retries have run out.
    ///
    /// ```
    /// use deepseek_typed::{Checked, Session};
    ///
    /// let mut session = Session::<Vec<Checked<u8>>>::builder().start("4, and a few")?;
    /// session.request()?;
    /// assert!(session.receive_text(r#"{"items": [4, "a few"]}"#)?.is_none());
    ///
    /// let done = session.into_best().expect("one item is valid");
    /// assert_eq!(done.value[0], Checked::Valid(4));
    /// assert_eq!(done.problems()[0].path, "items[1]");
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    #[must_use]
    pub fn into_best(mut self) -> Option<Extracted<T>> {
        if self.state == SessionState::Ended {
            return None;
        }
        let answer =
            self.ask_loop.settle_for_best(&mut self.extraction, self.last_failure.as_ref())?;
        Some(self.finish(answer))
    }

    /// The replies so far, each with its problems. They move to the result when there is one.
    #[must_use]
    pub fn attempts(&self) -> &[Attempt] {
        self.ask_loop.attempts()
    }

    pub(super) fn new(ask_loop: AskLoop, extraction: Extraction<T>) -> Self {
        Self {
            ask_loop: Boxed::new(ask_loop),
            extraction,
            state: SessionState::Ready,
            last_failure: None,
        }
    }

    /// Ends the session with the answer that its loop has accepted.
    pub(crate) fn finish(&mut self, mut answer: Answer<T>) -> Extracted<T> {
        self.state = SessionState::Ended;
        let mut extracted = self.ask_loop.finish(answer.value);
        let secrets = self.ask_loop.secrets();
        extracted.quotes = take(&mut answer.notes.quotes);
        extracted.problems = secrets.redacted(take(&mut answer.notes.problems));
        extracted.warnings = secrets.redacted(take(&mut answer.notes.warnings));
        extracted
    }

    fn check_awaiting_response(&self) -> Result<()> {
        match self.state {
            SessionState::AwaitingResponse => Ok(()),
            SessionState::Ready => {
                Err(Error::config("no request is waiting for a response; call `request` first"))
            }
            SessionState::Ended => Err(has_ended()),
        }
    }

    fn read(&mut self, status: u16, body: &str) -> Result<Reply, RequestFailure> {
        let mut reader = ResponseReader::new(self.ask_loop.dialect().codec);
        reader.head.status = status;
        reader.feed(body.as_bytes(), &mut |_| {})?;
        let reply = reader.finish(&mut |_| {})?;

        self.ask_loop.check_completed(&mut self.extraction, &reply, &Delivery::default())?;
        Ok(reply)
    }

    fn take_reply(&mut self, mut reply: Reply) -> Result<Option<Extracted<T>>> {
        self.last_failure = None;
        let verdict = AskLoop::judge(&self.extraction, &mut reply);
        match self.ask_loop.record(&mut self.extraction, reply, verdict, Delivery::default()) {
            Ok(Next::Done(answer)) => Ok(Some(self.finish(answer))),
            Ok(Next::Continue | Next::AskAgain) => {
                self.state = SessionState::Ready;
                Ok(None)
            }
            Err(error) => self.end_with(error),
        }
    }

    /// Ends the session with an earlier reply that has some invalid parts, or else with `error`.
    fn end_with(&mut self, error: Error) -> Result<Option<Extracted<T>>> {
        self.state = SessionState::Ended;
        match self.ask_loop.fall_back(&mut self.extraction, &error) {
            Some(answer) => Ok(Some(self.finish(answer))),
            None => Err(error),
        }
    }

    fn take_failure(&mut self, failure: RequestFailure) -> Result<Option<Extracted<T>>> {
        match self.ask_loop.adapt_to(&self.extraction, &failure) {
            Ok(true) => {
                self.state = SessionState::Ready;
                Ok(None)
            }
            // The request stays open, so that the caller can send it again.
            Ok(false) => {
                let error = failure.into_error(self.extraction.model(), 1);
                self.last_failure = Some(error.clone());
                Err(error)
            }
            Err(error) => self.end_with(error),
        }
    }
}

fn has_ended() -> Error {
    Error::config("this session has ended with a value or an error; start a new one")
}

impl<T> fmt::Debug for Session<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("state", &self.state)
            .field("attempts", &self.ask_loop.attempts().len())
            .finish_non_exhaustive()
    }
}
