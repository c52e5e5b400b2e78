//! DeepSeek's OCR service as bytes: a file goes in as a multipart form, and the text of each page
//! comes out.

mod form;
mod layout;
mod reply;

pub(crate) use form::{PATH, UploadForm, encode};
pub(crate) use reply::{PageState, PageText, read};
