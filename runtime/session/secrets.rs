//! Keeps keys and other secrets out of errors, attempts and files.
//!
//! Servers echo what they were sent, as in `Incorrect API key provided: sk-...`. The client says
//! which strings are secret. A `Session` never sees a key, so its list is empty.

use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// The longest comes first, so that a secret which contains another is replaced whole.
    all: Arc<[Secret]>,
}

struct Secret {
    text: String,
    replacement: &'static str,
}

impl Secrets {
    #[cfg(feature = "client")]
    pub(crate) fn new(api_key: Option<String>, others: Vec<String>) -> Self {
        let api_key = api_key.map(|text| Secret { text, replacement: "[the key]" });
        let others = others.into_iter().map(|text| Secret { text, replacement: "[a secret]" });

        let mut all: Vec<Secret> = api_key.into_iter().chain(others).collect();
        all.sort_by_key(|secret| std::cmp::Reverse(secret.text.len()));
        Self { all: all.into() }
    }

    #[cfg(feature = "client")]
    pub(crate) fn occur_in(&self, text: &str) -> bool {
        self.all.iter().any(|secret| text.contains(&secret.text))
    }

    /// Replaces each secret in `text` by words that say what stood there.
    pub(crate) fn redact(&self, text: &mut String) {
        for secret in self.all.iter() {
            if text.contains(&secret.text) {
                *text = text.replace(&secret.text, secret.replacement);
            }
        }
    }
}
