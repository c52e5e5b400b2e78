//! Sends a scan or a document to DeepSeek's OCR service, and gives its pages.

use super::pages::Pages;
use crate::client::{
    Client, Endpoint, HttpRequest, Operation, Received, Recovery, Sender, TraceSpan,
};
use crate::outcome::{Error, ErrorKind, Result};
use crate::protocol::RequestFailure;
use crate::protocol::ocr::{self, Form, PageText};

const MAX_FILE_BYTES: usize = 100 << 20;
const GATEWAY_TIMEOUT: u16 = 504;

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
        match sender.send(&mut upload).await {
            Ok(page_texts) => Ok(Pages::join(page_texts)),
            Err(error) => Err(sender.conclude(error)),
        }
    }
}

/// The last part of a path, from Unix or from Windows. The service has no use for the rest.
fn without_folders(path: &str) -> &str {
    path.trim().rsplit(['/', '\\']).next().unwrap_or_default()
}

/// One file for the service, as an operation for the retry loop.
struct Upload {
    form: Form,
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
        // Each try is billed, and a file that took too long will take as long again.
        if failure.kind == ErrorKind::Timeout || failure.status == Some(GATEWAY_TIMEOUT) {
            failure.kind = ErrorKind::Timeout;
            return Ok(Recovery::GiveUp);
        }
        Ok(Recovery::Retry)
    }
}
