//! Text from scans and documents, through DeepSeek's `/v1/tools/ocr`.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use reqwest::Url;
use serde::Deserialize;

use crate::client::trace::TraceSpan;
use crate::protocol::{Outgoing, RequestFailure};
use crate::turn::{RetryState, Turn};
use crate::{Client, Error, ErrorKind};

const MAX_FILE: usize = 100 << 20;

/// The text of a document, and where each of its pages stands in that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pages {
    text: String,
    pages: Vec<Page>,
}

/// One page of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Counted from 1.
    pub number: usize,
    /// Its bytes in [`Pages::text`].
    pub span: Range<usize>,
    /// `false` if the service read only a part of it, or left it out.
    pub complete: bool,
}

impl Pages {
    /// All pages, without layout tokens and with a blank line between two.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number, counted from 1, of the page that holds this byte of the text.
    #[must_use]
    pub fn page_of(&self, offset: usize) -> Option<usize> {
        let started = &self.pages[..self.pages.partition_point(|page| page.span.start <= offset)];
        started.last().filter(|_| offset < self.text.len()).map(|page| page.number)
    }

    /// Each page, in order.
    #[must_use]
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// The numbers of the pages whose text is incomplete.
    #[must_use]
    pub fn incomplete(&self) -> Vec<usize> {
        self.pages.iter().filter(|page| !page.complete).map(|page| page.number).collect()
    }
}

impl Client {
    /// Reads a PDF, an image, or a Word or PowerPoint file. The service tells which by `file_name`
    /// and `bytes`, and bills each page.
    ///
    /// This follows DeepSeek's documentation. No recording of the service exists to test it against.
    ///
    /// # Errors
    ///
    /// [`TooLarge`](ErrorKind::TooLarge) for a file over 100 MiB and [`Config`](ErrorKind::Config)
    /// for an empty one, both unsent, or the kind of whatever else stopped it.
    pub async fn ocr(
        &self,
        file_name: impl AsRef<str>,
        bytes: impl AsRef<[u8]>,
    ) -> Result<Pages, Error> {
        let (name, bytes) = (
            file_name.as_ref().trim().rsplit(['/', '\\']).next().unwrap_or_default(),
            bytes.as_ref(),
        );
        if bytes.len() > MAX_FILE {
            return Err(Error::new(
                ErrorKind::TooLarge,
                "the file is over 100 MiB, the most that the service reads; split it",
            ));
        }
        if name.is_empty() || bytes.is_empty() {
            return Err(Error::config("`ocr` needs a file with a name and some bytes"));
        }
        #[cfg(feature = "cache")]
        if self.0.cache.as_ref().is_some_and(|cache| cache.replays) {
            return Err(Error::config("`replay` never sends, and `cache` keeps no reply to `ocr`"));
        }
        let (url, (media_type, body)) = (url(&self.0.endpoint.url), form(name, bytes));
        let outgoing =
            Outgoing { url: &url, body, upload: Some(&media_type), optional: Vec::new() };
        let (mut turn, mut sends) =
            (Turn::new(self, 1, TraceSpan::extraction("ocr", "")), RetryState::default());
        loop {
            let reply = turn.send(outgoing.clone(), &mut sends).await?;
            let mut fault = match reply.and_then(|reply| read(&reply.message.content)) {
                Ok(pages) => return Ok(pages),
                Err(fault) => fault,
            };
            fault.detail = self.0.secrets.redact(fault.detail);
            // Each try is billed, and a file that took too long will take as long again.
            if fault.kind == ErrorKind::Timeout || fault.status == Some(504) {
                fault.kind = ErrorKind::Timeout;
                return Err(turn.with_record(fault.into_error("", sends.count)));
            }
            turn.recover(fault, &mut sends).await?;
        }
    }
}

/// The service's URL, beside the one for chats.
fn url(chat: &Url) -> Url {
    let strip = |path: &'_ str, endings: [&str; 2]| {
        endings.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path).to_owned()
    };
    let root = strip(&strip(chat.path(), ["/chat/completions", "/responses"]), ["/v1", "/beta"]);
    let mut url = chat.clone();
    url.set_path(&format!("{root}/v1/tools/ocr"));
    url
}

/// The media type and the bytes of the multipart form, which a transport carries as it does JSON.
fn form(name: &str, bytes: &[u8]) -> (String, Vec<u8>) {
    let random = || RandomState::new().hash_one(());
    let boundary = format!("{:016x}{:016x}", random(), random());
    let name = name.replace(|letter: char| letter == '"' || letter.is_control(), "_");
    let field = format!("--{boundary}\r\nContent-Disposition: form-data; name=");
    let head = format!(
        "{field}\"purpose\"\r\n\r\ntext_recognition\r\n{field}\"file\"; filename=\"{name}\"\r\nContent-Type: application/octet-stream\r\n\r\n"
    );
    let body = [head.as_bytes(), bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
    (format!("multipart/form-data; boundary={boundary}"), body)
}

#[derive(Deserialize)]
struct Recognised {
    error: Option<serde_json::Value>,
    page_count: Option<usize>,
    pages: Option<Vec<RecognisedPage>>,
}

#[derive(Deserialize)]
struct RecognisedPage {
    index: usize,
    text: Option<String>,
    finish_reason: Option<String>,
}

fn read(json: &str) -> Result<Pages, RequestFailure> {
    // Ten times what the service takes, so that a wrong count cannot use up the memory.
    const MAX_PAGES: usize = 10_000;
    let reply: Recognised =
        serde_json::from_str(json).map_err(|why| RequestFailure::unreadable(json, &why))?;
    let mut read = match (reply.error, reply.pages) {
        (Some(error), _) => return Err(failure(&error)),
        (_, Some(pages)) if pages.iter().all(|page| page.index < MAX_PAGES) => pages,
        _ => return Err(RequestFailure::not_a_reply(json)),
    };
    read.sort_by_key(|page| page.index);
    let count = read
        .last()
        .map_or(0, |last| last.index + 1)
        .max(reply.page_count.unwrap_or(0).min(MAX_PAGES));
    let (mut read, mut all) =
        (read.into_iter().peekable(), Pages { text: String::new(), pages: Vec::new() });
    for index in 0..count {
        all.text.push_str(if index == 0 { "" } else { "\n\n" });
        let (start, mut complete) = (all.text.len(), None);
        while let Some(page) = read.next_if(|page| page.index == index) {
            all.text.push_str(without_layout(page.text.as_deref().unwrap_or_default()).trim());
            complete = Some(
                complete != Some(false) && page.finish_reason.is_none_or(|reason| reason == "stop"),
            );
        }
        all.pages.push(Page {
            number: index + 1,
            span: start..all.text.len(),
            complete: complete == Some(true),
        });
    }
    Ok(all)
}

/// Inside a 200, only these two are worth a resend.
fn failure(error: &serde_json::Value) -> RequestFailure {
    let mut fault = RequestFailure::inside_ok(error);
    let words = fault.detail.to_lowercase();
    let says = |phrases: [&str; 2]| phrases.iter().any(|phrase| words.contains(phrase));
    fault.kind = match fault.kind {
        _ if says(["temporarily unavailable", "internal server error"]) => ErrorKind::Unavailable,
        _ if says(["timeout", "timed out"]) => ErrorKind::Timeout,
        kind if kind.is_transient() => ErrorKind::BadRequest,
        kind => kind,
    };
    fault
}

/// `<｜ref｜>Title<｜/ref｜><｜box｜>[[52, 40, 948, 96]]<｜/box｜>` as `Title`.
fn without_layout(text: &str) -> String {
    const BARS: [char; 2] = ['｜', '|'];
    let (mut plain, mut parts) = (String::new(), text.split('<'));
    plain.extend(parts.next());
    for part in parts {
        let token = part.strip_prefix(BARS).and_then(|rest| rest.split_once(BARS));
        match token.and_then(|(name, rest)| Some((name, rest.strip_prefix('>')?))) {
            // The coordinates, which may be cut off on an incomplete page.
            Some(("box" | "det", _)) => {}
            // Two blocks with nothing between them must not become one word.
            Some(("ref", words)) if !plain.is_empty() && !plain.ends_with(char::is_whitespace) => {
                plain.extend(["\n", words])
            }
            Some(("ref" | "/ref" | "/box" | "/det", words)) => plain.push_str(words),
            _ => plain.extend(["<", part]),
        }
    }
    plain
}
