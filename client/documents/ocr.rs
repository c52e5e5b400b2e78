//! Sends a scan or a document to DeepSeek's OCR service, and gives its pages.

use super::pages::Pages;
use crate::client::{
    Client, Endpoint, HttpRequest, Operation, Received, Recovery, Sender, TraceSpan,
};
use crate::outcome::{Error, ErrorKind, Result};
use crate::protocol::RequestFailure;
use crate::protocol::ocr::{self, PageState, PageText, UploadForm};

const MAX_FILE_BYTES: usize = 100 << 20;
const REQUEST_TIMEOUT: u16 = 408;
const GATEWAY_TIMEOUT: u16 = 504;

impl Client {
    /// Reads a PDF, an image, or a Word or PowerPoint file. The service tells which by `file_name`
    /// and `bytes`, and bills each page.
    ///
    /// The service sometimes returns a page blank and reports success. The file is then sent once
    /// more, **which bills every page twice**. [`Pages::blank`] lists the pages that stay blank.
    ///
    /// A failure is retried only if it was free. After a connection that broke or timed out, the
    /// service goes on and bills the file, so you get the error.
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
        let file_name = without_folders(file_name.as_ref());
        let bytes = bytes.as_ref();
        if bytes.len() > MAX_FILE_BYTES {
            let message = "the file is over 100 MiB, the most that the service reads; split it";
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        if file_name.is_empty() || bytes.is_empty() {
            return Err(Error::config("`ocr` needs a file with a name and some bytes"));
        }
        if self.only_replays() {
            return Err(Error::config("`replay` never sends, and `cache` keeps no reply to `ocr`"));
        }

        let mut upload = Upload { form: ocr::encode(file_name, bytes) };
        let mut sender = Sender::new(self.clone(), TraceSpan::extraction("ocr", ""));
        let mut pages = match sender.send(&mut upload).await {
            Ok(pages) => pages,
            Err(error) => return Err(sender.conclude(error)),
        };

        // The first reading has been paid for, so it is returned even if the second fails.
        if pages.iter().any(|page| page.state == PageState::Blank)
            && let Ok(second_reading) = sender.send(&mut upload).await
        {
            keep_better_pages(&mut pages, second_reading);
        }
        Ok(Pages::join(pages))
    }
}

/// Takes from a second reading each page that it read more of. It may have blank pages of its own.
fn keep_better_pages(pages: &mut [PageText], second_reading: Vec<PageText>) {
    for (page, second) in pages.iter_mut().zip(second_reading) {
        let has_more = page.text.is_empty() || second.state > page.state;
        if has_more && !second.text.is_empty() {
            *page = second;
        }
    }
}

/// The last part of a path, from Unix or from Windows. The service has no use for the rest.
fn without_folders(path: &str) -> &str {
    path.trim().rsplit(['/', '\\']).next().unwrap_or_default()
}

/// One file for the service, as an operation for the retry loop.
struct Upload {
    form: UploadForm,
}

impl Operation for Upload {
    type Output = Vec<PageText>;

    /// The service has no choice of model.
    fn model(&self) -> &str {
        ""
    }

    fn request<'e>(&mut self, endpoint: &'e Endpoint) -> Result<HttpRequest<'e>> {
        Ok(HttpRequest {
            url: &endpoint.ocr,
            body: self.form.body.clone(),
            upload_type: Some(self.form.media_type.clone()),
        })
    }

    fn read(&mut self, received: Received) -> Result<Vec<PageText>, RequestFailure> {
        ocr::read(&received.reply.message.content)
    }

    fn recover(&mut self, failure: &mut RequestFailure) -> Result<Recovery> {
        if failure.is_unsent {
            return Ok(Recovery::Retry);
        }
        let Some(status) = failure.status else {
            // The service has reported no failure. It goes on after a disconnect, and bills that.
            if failure.kind.is_transient() {
                failure.summary += " (not retried, since the service may bill the file)";
            }
            return Ok(Recovery::GiveUp);
        };

        if status == GATEWAY_TIMEOUT {
            failure.kind = ErrorKind::Timeout;
        }
        // A file that took too long to read will take as long again. A slow upload may not.
        if failure.kind == ErrorKind::Timeout && status != REQUEST_TIMEOUT {
            return Ok(Recovery::GiveUp);
        }
        Ok(Recovery::Retry)
    }
}
