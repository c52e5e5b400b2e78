//! Keeps the bodies of responses in a folder, one file for each request.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::client::secrets::is_credential;
use crate::protocol::Outgoing;

const VERSION: u32 = 1;

#[derive(Clone)]
pub(crate) struct Cache {
    pub folder: PathBuf,
    /// Nothing is sent, written or removed.
    pub replays: bool,
    /// The custom headers that may change an answer, one to a line.
    headers: String,
}

/// The digest of all that decides a request's answer. Credentials are left out, so that a replay
/// needs none.
#[derive(Clone)]
pub(crate) struct Key(String);

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    /// The digest of the key and the body, which shows a file that was changed or renamed.
    digest: String,
    body: String,
}

fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Cache {
    pub(crate) fn new(folder: &Path, replays: bool) -> Self {
        Self { folder: folder.to_owned(), replays, headers: String::new() }
    }

    pub(crate) fn open(self, headers: &[(String, String)]) -> Result<Self, Error> {
        let folder = self.folder.display();
        let failed = |why| Error::config(format!("cannot make the `cache` folder {folder}: {why}"));
        (!self.replays).then(|| fs::create_dir_all(&self.folder)).transpose().map_err(failed)?;
        let telling = headers.iter().filter(|(name, _)| !is_credential(name));
        let line = |(name, value): &(String, String)| {
            format!("{}:{}\n", name.trim().to_lowercase(), value.trim())
        };
        Ok(Self { headers: telling.map(line).collect(), ..self })
    }

    pub(crate) fn key(&self, Outgoing { url, body, .. }: &Outgoing) -> Key {
        let query = url.query_pairs().filter(|(name, _)| !is_credential(name));
        let query: String = query.map(|(name, value)| format!("{name}={value}\n")).collect();
        let place = url.origin().ascii_serialization() + url.path();
        Key(digest(&[place.as_bytes(), query.as_bytes(), self.headers.as_bytes(), body]))
    }

    pub(crate) fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(format!("{}.json", key.0))
    }

    /// The body, or why there is none.
    pub(crate) fn get(&self, key: &Key) -> Result<String, String> {
        let bytes = fs::read(self.path(key)).map_err(|why| why.to_string())?;
        let entry: Entry = serde_json::from_slice(&bytes).map_err(|_| "it is damaged")?;
        if entry.version != VERSION {
            return Err(format!("it has format version {}", entry.version));
        }
        let is_whole = entry.digest == digest(&[key.0.as_bytes(), entry.body.as_bytes()]);
        is_whole.then_some(entry.body).ok_or("it is damaged".to_owned())
    }

    /// A reader sees all of an entry or none. A write that fails must not cost the answer.
    pub(crate) fn put(&self, key: &Key, body: String) {
        let digest = digest(&[key.0.as_bytes(), body.as_bytes()]);
        let json = serde_json::to_vec(&Entry { version: VERSION, digest, body });
        let unique = RandomState::new().hash_one(std::process::id());
        let draft = self.folder.join(format!(".{unique:x}.part"));
        let written = fs::write(&draft, json.unwrap_or_default());
        if written.and_then(|()| fs::rename(&draft, self.path(key))).is_err() {
            let _ = fs::remove_file(draft);
        }
    }

    pub(crate) fn remove(&self, key: &Key) {
        let _ = fs::remove_file(self.path(key));
    }
}
