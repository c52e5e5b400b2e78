//! The parts of a message that holds more than text, in the order in which the model reads them.
//!
//! A [`Part`] serialises as the Chat API writes it. A stored history holds that form too, so its
//! serde names must not change.

use std::fmt;

use deepseek_typed_runtime::excerpt;
use serde::{Deserialize, Serialize};

/// How much of an image's URL `Debug` shows. A `data:` URL holds the whole image.
const DEBUG_URL_CHARS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Part {
    Text { text: String },
    ImageUrl { image_url: ImageUrl },
    File(File),
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ImageUrl {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<ImageDetail>,
}

/// How far the server scales an image down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ImageDetail {
    Low,
    High,
    Original,
    Auto,
}

/// A `file` part, in the form in which it came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a file's `file_id`, `file_data` and `filename` must be strings")]
pub(crate) enum File {
    /// OpenAI's form, `{"type": "file", "file": {"file_id": ..}}`.
    Nested { file: FileFields },
    /// DeepSeek's form, `{"type": "file", "file_id": ..}`.
    Flat(FileFields),
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileFields {
    /// Names a file that was uploaded earlier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_id: Option<String>,
    /// The file itself, as a `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
}

impl Part {
    /// The URL of an image, or the data or the id of a file. `None` for text.
    pub(crate) fn attachment(&self) -> Option<&str> {
        match self {
            Self::Text { .. } => None,
            Self::ImageUrl { image_url } => Some(&image_url.url),
            Self::File(file) => {
                let fields = file.fields();
                fields.file_data.as_deref().or(fields.file_id.as_deref())
            }
        }
    }
}

impl File {
    pub(crate) fn fields(&self) -> &FileFields {
        match self {
            Self::Nested { file } | Self::Flat(file) => file,
        }
    }
}

impl FileFields {
    /// The file's `data:` URL, if that holds an image.
    pub(super) fn image_data(&self) -> Option<&str> {
        self.file_data.as_deref().filter(|data| data.starts_with("data:image/"))
    }
}

impl fmt::Debug for ImageUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", excerpt(&self.url, DEBUG_URL_CHARS))
    }
}

impl fmt::Debug for FileFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File")
            .field("file_id", &self.file_id)
            .field("filename", &self.filename)
            .finish_non_exhaustive()
    }
}
