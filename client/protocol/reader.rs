//! Turns the bytes of a response, however they are split, into a [`Reply`] or a [`RequestFailure`].
//!
//! The body's first bytes decide how it is read, and not the request or the content type. A host may
//! answer a request for a stream with one JSON body, and the other way round.

use deepseek_typed_runtime::lean::Boxed;

use super::event_stream::EventStream;
use super::reply::MAX_REPLY_BYTES;
use super::{Assistant, BodyNeeded, Codec, Emit, Reply, RequestFailure, ResponseHead};

/// As much of an error's body as is of any use.
const MAX_ERROR_BYTES: usize = 64 << 10;

/// Reads one response. Set [`head`](Self::head), [`feed`](Self::feed) it the body, and then
/// [`finish`](Self::finish).
pub(crate) struct ResponseReader {
    codec: &'static Codec,
    pub head: ResponseHead,
    /// Whether a JSON body is itself the reply's content, as for OCR.
    pub unparsed: bool,
    /// The body of a response whose status is not a success.
    error_body: Vec<u8>,
    body: SuccessBody,
}

/// The body of a response whose status is a success.
enum SuccessBody {
    /// Nothing that tells the format has come yet.
    Awaited(KeepAlive),
    Json(Vec<u8>),
    Events(Boxed<EventStream>),
}

impl ResponseReader {
    pub(crate) fn new(codec: &'static Codec) -> Self {
        Self {
            codec,
            head: ResponseHead::default(),
            unparsed: false,
            error_body: Vec::new(),
            body: SuccessBody::Awaited(KeepAlive::BetweenLines),
        }
    }

    /// Takes the next bytes of the body, and says how many more are wanted.
    pub(crate) fn feed(&mut self, bytes: &[u8], emit: Emit) -> Result<BodyNeeded, RequestFailure> {
        if !self.head.is_success() {
            return Ok(self.feed_error_body(bytes));
        }

        match &mut self.body {
            SuccessBody::Awaited(keep_alive) => {
                let content = keep_alive.skip(bytes);
                let Some(first) = content.first() else {
                    return Ok(BodyNeeded::All);
                };
                // A line of an event stream starts with a field's name, such as `data` or `event`.
                self.body = if first.is_ascii_alphabetic() {
                    SuccessBody::Events(Boxed::new(EventStream::new((self.codec.new_collector)())))
                } else {
                    SuccessBody::Json(Vec::new())
                };
                self.feed(content, emit)
            }
            SuccessBody::Json(body) => {
                if body.len() + bytes.len() > MAX_REPLY_BYTES {
                    return Err(RequestFailure::too_large());
                }
                body.extend_from_slice(bytes);
                Ok(BodyNeeded::All)
            }
            SuccessBody::Events(stream) => stream.feed(bytes, emit),
        }
    }

    fn feed_error_body(&mut self, bytes: &[u8]) -> BodyNeeded {
        self.error_body.extend_from_slice(bytes);
        if self.error_body.len() < MAX_ERROR_BYTES {
            BodyNeeded::Optional
        } else {
            BodyNeeded::Nothing
        }
    }

    /// Ends the response.
    pub(crate) fn finish(self, emit: Emit) -> Result<Reply, RequestFailure> {
        if !self.head.is_success() {
            let body = String::from_utf8_lossy(&self.error_body);
            return Err(RequestFailure::of_status(&self.head, &body));
        }

        let json = match self.body {
            SuccessBody::Awaited(_) => return Err(RequestFailure::no_answer()),
            SuccessBody::Events(stream) => return stream.into_inner().finish(emit),
            SuccessBody::Json(body) => {
                String::from_utf8(body).map_err(|_| RequestFailure::not_utf8())?
            }
        };
        if self.unparsed {
            let message = Assistant { content: json, ..Assistant::default() };
            return Ok(Reply { message, ..Reply::default() });
        }
        (self.codec.read_whole)(&json, emit)
    }
}

/// Skips what comes before the content. While a request is queued, DeepSeek sends blank lines, or in
/// a stream the comment `: keep-alive`.
#[derive(Clone, Copy, PartialEq)]
enum KeepAlive {
    BetweenLines,
    InComment,
}

impl KeepAlive {
    /// Returns `bytes` from the first byte of content on, which is nothing if they hold none.
    fn skip<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

        for (offset, byte) in bytes.iter().enumerate() {
            let is_blank = matches!(byte, b' ' | b'\t') || BYTE_ORDER_MARK.contains(byte);
            if matches!(byte, b'\n' | b'\r') {
                *self = Self::BetweenLines;
            } else if *byte == b':' {
                *self = Self::InComment;
            } else if *self == Self::BetweenLines && !is_blank {
                return &bytes[offset..];
            }
        }
        &[]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::ErrorKind;

    const WHOLE: &str = r#"{"choices": [{"message": {"content": "é"}, "finish_reason": "stop"}]}"#;
    const STARTED: &str = "data: {\"choices\": [{\"delta\": {\"content\": \"é\"}}]}\n\n";
    const FINISHED: &str = "data: {\"choices\": [{\"finish_reason\": \"stop\"}]}\n\n";

    /// Reads `body` one byte at a time, and gives the content or the kind of the failure.
    fn read(body: &str) -> Result<String, ErrorKind> {
        let mut reader = ResponseReader::new(Codec::CHAT);
        reader.head.status = 200;
        for byte in body.bytes() {
            reader.feed(&[byte], &mut |_| {}).map_err(|failure| failure.kind)?;
        }
        let reply = reader.finish(&mut |_| {}).map_err(|failure| failure.kind)?;
        Ok(reply.message.content)
    }

    #[test]
    fn keep_alive_lines_may_come_before_either_format() {
        let waiting = "\u{feff}\r\n \n: keep-alive\n\n";
        assert_eq!(read(&format!("{waiting}{WHOLE}")).unwrap(), "é");
        assert_eq!(read(&format!("{waiting}{STARTED}{FINISHED}data: [DONE]\n\n")).unwrap(), "é");
    }

    #[test]
    fn keep_alive_lines_alone_are_no_answer() {
        assert_eq!(read("\n\n: keep-alive\n"), Err(ErrorKind::Unavailable));
    }

    #[test]
    fn a_stream_may_break_off_after_its_finish_reason() {
        assert_eq!(read(&format!("{STARTED}{FINISHED}data: {{\"usa")).unwrap(), "é");
    }

    #[test]
    fn a_stream_without_a_finish_reason_is_a_failure() {
        assert_eq!(read(STARTED), Err(ErrorKind::Transport));
        assert_eq!(read(&format!("{STARTED}data: [DONE]\n\n")), Err(ErrorKind::Transport));
    }
}
