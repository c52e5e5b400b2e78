//! Keeps the outcomes of requests in a folder, with one file for each.
//!
//! The file is a stored format. The folders `tests/fixtures/cache-*` pin it.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};

use super::key::{CacheKey, KeyHeaders, digest};
use crate::client::credentials::Parameter;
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
    pub(super) headers: KeyHeaders,
}

/// What a file holds. Its name ends accordingly.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntryKind {
    /// The body of a response that a rerun may use.
    Reply,
    /// The body of a response that led to no value. Only a replay reads it.
    FailedReply,
    /// The error that a request ended in. Only a replay reads it.
    Error,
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
    /// Opens the folder. Unless it is only replayed, it is created, and must take a file.
    pub(in crate::client) fn open(settings: CacheSettings, headers: &[Parameter]) -> Result<Self> {
        let cache = Self { settings, headers: KeyHeaders::new(headers) };
        if cache.only_replays() {
            return Ok(cache);
        }

        let folder = cache.folder().display();
        fs::create_dir_all(cache.folder()).map_err(|error| {
            Error::config(format!("cannot make the `cache` folder {folder}: {error}"))
        })?;
        cache.try_a_write().map_err(|error| {
            Error::config(format!(
                "cannot write to the `cache` folder {folder}: {error}; to only read it, use `replay`"
            ))
        })?;
        Ok(cache)
    }

    fn try_a_write(&self) -> io::Result<()> {
        let draft = self.draft_path();
        let written = fs::write(&draft, "{}");
        let removed = fs::remove_file(draft);
        written.and(removed)
    }

    /// A name that no other thread or process writes to.
    fn draft_path(&self) -> PathBuf {
        let unique = RandomState::new().hash_one(std::process::id());
        self.folder().join(format!(".{unique:x}.part"))
    }

    pub(super) fn folder(&self) -> &Path {
        &self.settings.folder
    }

    pub(crate) fn has_entries(&self) -> bool {
        fs::read_dir(self.folder()).is_ok_and(|mut entries| entries.next().is_some())
    }

    pub(crate) fn only_replays(&self) -> bool {
        self.settings.mode == CacheMode::Replay
    }

    pub(super) fn path(&self, key: &CacheKey, kind: EntryKind) -> PathBuf {
        let ending = match kind {
            EntryKind::Reply => "json",
            EntryKind::FailedReply => "failed.json",
            EntryKind::Error => "error.json",
        };
        self.settings.folder.join(format!("{}.{ending}", key.digest))
    }

    pub(super) fn get(&self, key: &CacheKey, kind: EntryKind) -> Result<String, ReadError> {
        let bytes = fs::read(self.path(key, kind)).map_err(ReadError::Io)?;
        let file: CacheFile = serde_json::from_slice(&bytes).map_err(|_| ReadError::Damaged)?;
        if file.version != VERSION {
            return Err(ReadError::UnknownVersion(file.version));
        }
        if file.digest != file_digest(key, &file.body) {
            return Err(ReadError::Damaged);
        }
        Ok(file.body)
    }

    /// Stores `body` under `key`, in place of any failure that was stored there.
    pub(super) fn put(&self, key: &CacheKey, kind: EntryKind, body: String) -> io::Result<()> {
        let file = CacheFile { version: VERSION, digest: file_digest(key, &body), body };
        let json = serde_json::to_vec(&file).unwrap_or_default();

        // The file is written under another name and renamed, so a reader sees all of it or none.
        let draft = self.draft_path();
        let written =
            fs::write(&draft, json).and_then(|()| fs::rename(&draft, self.path(key, kind)));
        if written.is_err() {
            fs::remove_file(draft).ok();
        }

        for older in [EntryKind::FailedReply, EntryKind::Error] {
            if older != kind {
                fs::remove_file(self.path(key, older)).ok();
            }
        }
        written
    }

    /// Turns the reply under `key` into a failed one, so that a rerun asks again.
    pub(super) fn mark_failed(&self, key: &CacheKey) {
        fs::rename(self.path(key, EntryKind::Reply), self.path(key, EntryKind::FailedReply)).ok();
    }
}

fn file_digest(key: &CacheKey, body: &str) -> String {
    digest(&[key.digest.as_bytes(), body.as_bytes()])
}
