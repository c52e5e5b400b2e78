//! Keeps the bodies of responses in a folder, with one file for each request.
//!
//! The key and the file are stored formats. `tests/fixtures/cache-v1` pins both.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::{fmt, fs, io};

use reqwest::Url;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::client::credentials::{Parameter, public_origin, query_parameters};
use crate::outcome::{Error, Result};

const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CacheMode {
    ReadAndWrite,
    /// Nothing is sent, written or removed.
    Replay,
}

#[derive(Clone)]
pub(crate) struct CacheSettings {
    pub folder: PathBuf,
    pub mode: CacheMode,
}

pub(crate) struct Cache {
    settings: CacheSettings,
    /// The custom headers that may change an answer, one to a line. They are part of every key.
    headers: String,
}

/// The digest of all that decides a request's answer. Credentials are left out, so that a replay
/// needs none.
pub(crate) struct CacheKey {
    digest: String,
}

#[derive(Serialize, Deserialize)]
struct CacheFile {
    version: u32,
    /// The digest of the key and the body, which shows if the file was changed or renamed.
    digest: String,
    body: String,
}

/// Why the cache has no body for a key.
pub(super) enum ReadError {
    Io(io::Error),
    Damaged,
    UnknownVersion(u32),
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Damaged => f.write_str("it is damaged"),
            Self::UnknownVersion(version) => write!(f, "it has format version {version}"),
        }
    }
}

impl Cache {
    /// Opens the folder, and creates it unless it is only replayed.
    pub(in crate::client) fn open(settings: CacheSettings, headers: &[Parameter]) -> Result<Self> {
        if settings.mode == CacheMode::ReadAndWrite {
            fs::create_dir_all(&settings.folder).map_err(|error| {
                let folder = settings.folder.display();
                Error::config(format!("cannot make the `cache` folder {folder}: {error}"))
            })?;
        }

        let mut lines = String::new();
        for header in headers.iter().filter(|header| !header.is_credential()) {
            lines += &format!("{}:{}\n", header.name.to_lowercase(), header.value);
        }
        Ok(Self { settings, headers: lines })
    }

    pub(crate) fn only_replays(&self) -> bool {
        self.settings.mode == CacheMode::Replay
    }

    pub(super) fn key(&self, url: &Url, body: &[u8]) -> CacheKey {
        let address = public_origin(url) + url.path();
        let mut query = String::new();
        for parameter in query_parameters(url).filter(|parameter| !parameter.is_credential()) {
            query += &format!("{}={}\n", parameter.name, parameter.value);
        }
        let parts = [address.as_bytes(), query.as_bytes(), self.headers.as_bytes(), body];
        CacheKey { digest: digest(&parts) }
    }

    pub(super) fn path(&self, key: &CacheKey) -> PathBuf {
        self.settings.folder.join(format!("{}.json", key.digest))
    }

    /// The body of the response that is stored under `key`.
    pub(super) fn get(&self, key: &CacheKey) -> Result<String, ReadError> {
        let bytes = fs::read(self.path(key)).map_err(ReadError::Io)?;
        let file: CacheFile = serde_json::from_slice(&bytes).map_err(|_| ReadError::Damaged)?;
        if file.version != VERSION {
            return Err(ReadError::UnknownVersion(file.version));
        }
        if file.digest != file_digest(key, &file.body) {
            return Err(ReadError::Damaged);
        }
        Ok(file.body)
    }

    /// Stores `body` under `key`. A write that fails must not cost the answer, so it is ignored.
    pub(super) fn put(&self, key: &CacheKey, body: String) {
        let file = CacheFile { version: VERSION, digest: file_digest(key, &body), body };
        let json = serde_json::to_vec(&file).unwrap_or_default();

        // The file is written under another name and renamed, so a reader sees all of it or none.
        let unique = RandomState::new().hash_one(std::process::id());
        let draft = self.settings.folder.join(format!(".{unique:x}.part"));
        let written = fs::write(&draft, json).and_then(|()| fs::rename(&draft, self.path(key)));
        if written.is_err() {
            fs::remove_file(draft).ok();
        }
    }

    pub(super) fn remove(&self, key: &CacheKey) {
        fs::remove_file(self.path(key)).ok();
    }
}

fn file_digest(key: &CacheKey, body: &str) -> String {
    digest(&[key.digest.as_bytes(), body.as_bytes()])
}

/// The SHA-256 of `parts`, in hexadecimal. Each part has its length before it, so that no byte can
/// pass from one part to the next.
fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
