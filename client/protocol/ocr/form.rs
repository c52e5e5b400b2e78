//! Writes a file as the multipart form that the OCR service takes.

use std::hash::{BuildHasher, RandomState};

/// The service's path, below the server's root.
pub(crate) const PATH: &str = "/v1/tools/ocr";

/// The body of a request, with the media type that names its boundary.
pub(crate) struct UploadForm {
    pub media_type: String,
    pub body: Vec<u8>,
}

/// Writes the form that asks for the text of a file.
pub(crate) fn encode(file_name: &str, bytes: &[u8]) -> UploadForm {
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
    UploadForm {
        media_type: format!("multipart/form-data; boundary={boundary}"),
        body: [head.as_bytes(), bytes, tail.as_bytes()].concat(),
    }
}
