//! Strikes the client's secrets from what a server says.

use reqwest::Url;

/// Any header or query value of this length is taken for a secret. A shorter one is a placeholder
/// or a setting, and may be part of any word, unless its name says that it is a credential.
const LONG: usize = 8;
const SHORTEST: usize = 4;

/// Each secret, the longest first, and what stands in for it.
pub(crate) struct Secrets(Vec<(String, &'static str)>);

/// Whether a header or a query parameter of this name says who asks, and not what is asked.
pub(crate) fn is_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words = ["auth", "key", "token", "secret", "password", "cookie", "sig", "code"];
    words.iter().any(|word| name.contains(word))
}

impl Secrets {
    pub(super) fn new(key: &str, headers: &[(String, String)], url: &Url) -> Self {
        let pairs = url.query().unwrap_or_default().split('&');
        let as_typed = pairs.map(|pair| pair.split_once('=').unwrap_or(("", pair)));
        let decoded: Vec<_> = url.query_pairs().collect();
        let named = (headers.iter().map(|(name, value)| (&**name, value.trim())))
            .chain(as_typed)
            .chain(decoded.iter().map(|(name, value)| (&**name, &**value)))
            .chain([("password", url.password().unwrap_or_default()), ("", url.username())]);
        let mut all: Vec<_> =
            (key.len() >= LONG).then(|| (key.to_owned(), "[the key]")).into_iter().collect();
        for (name, value) in named {
            let least = if is_credential(name) { SHORTEST } else { LONG };
            // `Bearer abc`, `session=abc; user=def`
            let parts =
                value.split([' ', ';', '=']).filter(|it| it.len() >= LONG && is_credential(name));
            let secrets = parts.chain((value.len() >= least).then_some(value));
            all.extend(secrets.map(|secret| (secret.to_owned(), "[a secret]")));
        }
        all.sort_by_key(|(secret, _)| usize::MAX - secret.len());
        Self(all)
    }

    pub(crate) fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|(secret, _)| text.contains(secret))
    }

    pub(crate) fn redact(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (secret, stand_in)| {
            if text.contains(secret) { text.replace(secret, stand_in) } else { text }
        })
    }
}
