//! What the caller gives the model to read: a text, and any images.
//!
//! An image is checked before it is sent, so that a mistake gets an error that names the remedy.

use std::fmt;

use super::Host;
use crate::outcome::{Error, excerpt};

/// The longest URL that DeepSeek fetches an image from.
const MAX_URL_BYTES: usize = 8192;

/// The media types that DeepSeek reads. Other hosts may read more.
const DEEPSEEK_MEDIA_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];

/// How much of an image's URL `Debug` shows. A `data:` URL holds the whole image.
const DEBUG_URL_CHARS: usize = 64;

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
    pub(crate) text: String,
    pub(crate) images: Vec<Image>,
}

impl Input {
    /// A text with no images yet.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }

    /// Adds an image. DeepSeek reads images with `deepseek-flash` only.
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
    pub(crate) url: String,
}

impl Image {
    /// An image that the server fetches from an `http` or `https` URL, or one in a `data:` URL.
    pub fn url(url: impl AsRef<str>) -> Self {
        Self { url: url.as_ref().trim().to_owned() }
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
        Self { url }
    }

    /// Fails if `host` would refuse this image.
    pub(super) fn check(&self, host: Host) -> Result<(), Error> {
        match self.url.strip_prefix("data:") {
            Some(data) => check_data_url(data, host),
            None => check_web_url(&self.url, host),
        }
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
        write!(f, "Image({})", excerpt(&self.url, DEBUG_URL_CHARS))
    }
}
