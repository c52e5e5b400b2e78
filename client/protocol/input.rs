//! What the caller gives the model to read: a text, and any images.
//!
//! An image is checked before it is sent, so that a mistake gets an error that names the remedy.

use std::fmt;

use deepseek_typed_quotes::is_invisible;

use super::Host;
use super::content::{ImageUrl, Part};
use crate::outcome::{Error, ErrorKind};

/// The longest URL that DeepSeek fetches an image from.
const MAX_URL_BYTES: usize = 8192;

/// The media types that DeepSeek reads. Other hosts may read more.
const DEEPSEEK_MEDIA_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];

/// The largest image that DeepSeek takes, before it is encoded in base64.
const MAX_IMAGE_BYTES: usize = 32 << 20;

/// A text with any number of images, for the model to read.
///
/// Every method that takes an `Input` also takes a `&str`, a `String` or an [`Image`].
///
/// ```
/// use deepseek_typed::{Image, Input};
///
/// let text = Input::new("Read this receipt.");
/// assert_eq!(text, Input::from("Read this receipt."));
///
/// let with_image = text.clone().image(Image::url("https://example.com/receipt.png"));
/// assert_ne!(with_image, text);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// All the text. Where it came in several parts, each has a line of its own.
    pub(crate) text: String,
    /// The whole content in order, if it has an image or a file. Otherwise this is empty.
    parts: Vec<Part>,
}

impl Input {
    /// A text with no images yet.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), parts: Vec::new() }
    }

    /// Adds an image. DeepSeek reads images with `deepseek-flash` only.
    #[must_use]
    pub fn image(mut self, image: Image) -> Self {
        if self.is_only_text() && !self.text.is_empty() {
            self.parts.push(Part::Text { text: self.text.clone() });
        }
        self.parts.push(Part::ImageUrl { image_url: image.source });
        self
    }

    #[cfg(feature = "client")]
    pub(crate) fn from_parts(parts: Vec<Part>) -> Self {
        let mut texts = Vec::new();
        for part in &parts {
            if let Part::Text { text } = part {
                texts.push(text.as_str());
            }
        }
        let text = texts.join("\n");
        if texts.len() == parts.len() { Self::new(text) } else { Self { text, parts } }
    }

    pub(crate) fn is_only_text(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether it has neither an image nor any text to read.
    pub(crate) fn is_blank(&self) -> bool {
        self.is_only_text() && is_blank(&self.text)
    }

    /// The content in order, unless it [is only text](Self::is_only_text).
    pub(crate) fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The URL, the data or the id of each image and file.
    pub(crate) fn attachments(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(Part::attachment)
    }
}

/// Whether `text` shows nothing. For a scanned page, a PDF library gives a form feed.
pub(crate) fn is_blank(text: &str) -> bool {
    text.chars().all(|ch| ch.is_whitespace() || ch.is_control() || is_invisible(ch))
}

/// The error for a blank input. A model would answer that with an empty list, or make one up.
pub(crate) fn blank_input() -> Error {
    Error::config(
        "the input is blank; if it is the text of a scanned PDF, read the file with OCR \
         (`Client::ocr`), or send its pages as images",
    )
}

impl<T: AsRef<str>> From<T> for Input {
    fn from(text: T) -> Self {
        Self::new(text.as_ref())
    }
}

impl From<Image> for Input {
    fn from(image: Image) -> Self {
        Self::default().image(image)
    }
}

/// A JPEG, PNG, GIF or WebP image, to add to an [`Input`].
///
/// An image that the server would refuse makes the request a [`Config`](crate::ErrorKind::Config)
/// error, and nothing is sent. A file's path in place of a URL is one such mistake.
///
/// ```
/// use deepseek_typed::Image;
///
/// let image = Image::url(" https://example.com/receipt.png\n");
/// assert_eq!(image, Image::url("https://example.com/receipt.png"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    source: ImageUrl,
}

impl Image {
    /// An image that the server fetches from an `http` or `https` URL, or one in a `data:` URL.
    pub fn url(url: impl AsRef<str>) -> Self {
        Self { source: ImageUrl { url: url.as_ref().trim().to_owned(), detail: None } }
    }

    /// An image that is sent in the request, with a media type such as `image/png`.
    ///
    /// This needs the feature `client`. Without it, give [`Image::url`] a `data:` URL.
    ///
    /// ```
    /// use deepseek_typed::Image;
    ///
    /// let image = Image::bytes(b"GIF89a", "image/gif");
    /// assert_eq!(image, Image::url("data:image/gif;base64,R0lGODlh"));
    /// ```
    #[cfg(feature = "client")]
    pub fn bytes(bytes: impl AsRef<[u8]>, media_type: &str) -> Self {
        use base64::Engine;

        // `image/jpg` is not a media type, but it is what a file's extension suggests.
        let media_type = media_type.trim().to_ascii_lowercase().replace("image/jpg", "image/jpeg");
        let mut url = format!("data:{media_type};base64,");
        base64::engine::general_purpose::STANDARD.encode_string(bytes, &mut url);
        Self { source: ImageUrl { url, detail: None } }
    }
}

/// Fails if `host` would refuse the image at `url`.
pub(super) fn check_image(url: &str, host: Host) -> Result<(), Error> {
    match url.strip_prefix("data:") {
        Some(data) => check_data_url(data, host),
        None => check_web_url(url, host),
    }
}

/// Checks what follows `data:`, such as `image/gif;base64,R0lGODlh`.
fn check_data_url(data: &str, host: Host) -> Result<(), Error> {
    let (media_type, base64) = data.split_once(";base64,").unwrap_or_default();
    if base64.is_empty() {
        return Err(Error::config("an image has no bytes, or is not in base64"));
    }

    let is_readable = if host == Host::DeepSeek {
        DEEPSEEK_MEDIA_TYPES.contains(&media_type)
    } else {
        media_type.starts_with("image/")
    };
    if !is_readable {
        return Err(Error::config(
            "the media type of an image must be image/jpeg, image/png, image/gif or image/webp",
        ));
    }

    // Four characters of base64 hold three bytes.
    let image_bytes = base64.trim_end_matches('=').len() * 3 / 4;
    if host == Host::DeepSeek && image_bytes > MAX_IMAGE_BYTES {
        let message = "an image is over 32 MiB, the most that DeepSeek takes; scale it down";
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    Ok(())
}

fn check_web_url(url: &str, host: Host) -> Result<(), Error> {
    if !url.starts_with("http://") && !url.starts_with("https://") {
        return Err(Error::config(
            "an image URL must start with http:// or https://; for a file use `Image::bytes`",
        ));
    }
    if host == Host::DeepSeek && url.len() > MAX_URL_BYTES {
        return Err(Error::config(
            "an image URL is over 8,192 characters; send the image with `Image::bytes`",
        ));
    }
    Ok(())
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}
