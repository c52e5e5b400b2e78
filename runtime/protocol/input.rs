//! What the caller gives the model to read.

use std::fmt;

use base64::Engine;

use super::Host;
use crate::Error;

/// A text with any number of images. Every method that takes one also takes `&str` or `String`.
///
/// ```
/// use deepseek_typed::{Image, Input};
///
/// let input = Input::new("Read this receipt.").image(Image::url("https://example.com/receipt.png"));
/// assert_ne!(input, Input::from("Read this receipt."));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Input {
    pub(crate) text: String,
    pub(crate) images: Vec<Image>,
}

impl Input {
    /// A text with no images yet.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }

    /// Adds an image. DeepSeek reads them with `deepseek-flash` only.
    #[must_use]
    pub fn image(mut self, image: Image) -> Self {
        self.images.push(image);
        self
    }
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

/// A JPEG, PNG, GIF or WebP image.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    pub(crate) url: String,
}

impl Image {
    /// An image that the server fetches, or a `data:` URL.
    pub fn url(url: impl AsRef<str>) -> Self {
        Self { url: url.as_ref().trim().to_owned() }
    }

    /// An image that is sent in the request, with a media type such as `image/png`.
    pub fn bytes(bytes: impl AsRef<[u8]>, media_type: &str) -> Self {
        let media_type = media_type.trim().to_ascii_lowercase().replace("image/jpg", "image/jpeg");
        let mut url = format!("data:{media_type};base64,");
        base64::engine::general_purpose::STANDARD.encode_string(bytes, &mut url);
        Self { url }
    }

    pub(super) fn check(&self, host: Host) -> Result<(), Error> {
        const MAX_URL: usize = 8192;
        const TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];
        let (data, picky) = (self.url.strip_prefix("data:"), host == Host::DeepSeek);
        let fault = match data.map(|data| data.split_once(";base64,").unwrap_or_default()) {
            Some((_, "")) => "an image has no bytes, or is not in base64",
            Some((kind, _)) if !TYPES.contains(&kind) && (picky || !kind.starts_with("image/")) => {
                "the media type of an image must be image/jpeg, image/png, image/gif or image/webp"
            }
            None if !self.url.starts_with("http://") && !self.url.starts_with("https://") => {
                "an image URL must start with http:// or https://; for a file use `Image::bytes`"
            }
            None if picky && self.url.len() > MAX_URL => {
                "an image URL is over 8,192 characters; send the image with `Image::bytes`"
            }
            _ => return Ok(()),
        };
        Err(Error::config(fault))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", crate::outcome::excerpt(&self.url, 64))
    }
}
