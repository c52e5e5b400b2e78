//! Finds the secrets among a client's settings, and gives a URL without them.
//!
//! Gateways take their keys in custom headers, in the query or before the host name. This file is
//! the one place that says which of those are secret: for redaction, for errors and for cache keys.

use reqwest::Url;

use deepseek_typed_runtime::lean::{contains, replace};

use crate::session::Secrets;

/// A shorter API key is a placeholder, such as the `ollama` that local servers suggest. A shorter
/// part of a credential is a scheme or a cookie's name. Either may be part of any word.
const MIN_TOKEN_BYTES: usize = 8;

/// The least length of a whole credential that is redacted.
const MIN_CREDENTIAL_BYTES: usize = 4;

/// A name is a credential's if it is one of these, with or without a vendor's prefix. So
/// `Helicone-Auth` and `X-Goog-Api-Key` are, and `X-Author` and `X-Routing-Key` are not.
const CREDENTIAL_NAMES: [&str; 17] = [
    "access-key",
    "api-key",
    "apikey",
    "auth",
    "auth-key",
    "authorization",
    "cookie",
    "credential",
    "functions-key",
    "password",
    "private-key",
    "secret",
    "secret-key",
    "signature",
    "subscription-key",
    "token",
    "virtual-key",
];

/// These are credentials only without a prefix. Azure uses `code` and `sig` in a query.
const BARE_CREDENTIAL_NAMES: [&str; 3] = ["code", "key", "sig"];

/// A name may be a secret's if a word of it starts or ends with one of these, as in `X-Gateway-Key`
/// and `X-Passphrase`. Its value is redacted. But it may also decide the answer, as `X-Routing-Key`
/// does, so it stays in the cache key.
const SECRET_STEMS: [&str; 18] = [
    "access", "auth", "bearer", "cookie", "cred", "csrf", "hmac", "jwt", "key", "licence",
    "license", "otp", "pass", "private", "pwd", "session", "sig", "xsrf",
];

/// These count anywhere in a name, as in `X-MyApiKeyValue`.
const SECRET_WORDS: [&str; 4] = ["apikey", "passw", "secret", "token"];

/// A header with such a value is a switch, whatever its name: `X-Cache-Bypass: true`. To take the
/// value for a secret would keep every reply that has a boolean out of the cache.
const SWITCH_VALUES: [&str; 7] = ["auto", "disabled", "enabled", "false", "none", "null", "true"];

/// These words only look as if they had such a stem.
const ORDINARY_WORDS: [&str; 6] = ["author", "credit", "credits", "keyword", "keywords", "signal"];

/// A name that ends in one of these words describes a secret and holds none, as `X-Token-Limit`.
const DESCRIBING_WORDS: [&str; 7] = ["count", "limit", "method", "mode", "ttl", "type", "version"];

/// A header that the caller added, or a parameter of the base URL's query.
#[derive(Clone)]
pub(super) struct Parameter {
    pub name: String,
    pub value: String,
    /// Whether it says who asks, and not what is asked.
    pub is_credential: bool,
}

impl Parameter {
    /// A parameter that is a credential if its name says so.
    pub(super) fn new(name: &str, value: &str) -> Self {
        Self { is_credential: is_credential_name(name), ..Self::credential(name, value) }
    }

    pub(super) fn credential(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), value: value.to_owned(), is_credential: true }
    }

    /// The strings in the value that must not be shown.
    fn secrets(&self) -> Vec<&str> {
        // A server never sees the spaces around a header's value.
        let value = self.value.trim();
        let is_secret = self.is_credential || may_be_secret_name(&self.name);
        let is_switch = SWITCH_VALUES.iter().any(|switch| value.eq_ignore_ascii_case(switch));
        if !is_secret || is_switch || value.len() < MIN_CREDENTIAL_BYTES {
            return Vec::new();
        }
        let mut secrets = vec![value];
        // A server may repeat only the token of `Bearer abc`, `id="abc"; user=def` or `team:abc`.
        let parts = value.split([' ', ';', '=', ',', ':', '"']);
        secrets.extend(parts.filter(|part| part.len() >= MIN_TOKEN_BYTES));
        secrets
    }
}

fn is_credential_name(name: &str) -> bool {
    let name = replace(&name.to_ascii_lowercase(), "_", "-");
    let is_known = |known: &&str| match name.strip_suffix(known) {
        Some(prefix) => prefix.is_empty() || prefix.ends_with('-'),
        None => false,
    };
    CREDENTIAL_NAMES.iter().any(is_known) || BARE_CREDENTIAL_NAMES.contains(&name.as_str())
}

fn may_be_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words: Vec<&str> = name.split(|ch: char| !ch.is_ascii_alphabetic()).collect();
    if words.last().is_some_and(|last| DESCRIBING_WORDS.contains(last)) {
        return false;
    }
    if SECRET_WORDS.iter().any(|word| contains(&name, word)) {
        return true;
    }
    let has_stem =
        |word: &str| SECRET_STEMS.iter().any(|stem| word.starts_with(stem) || word.ends_with(stem));
    words.iter().any(|word| has_stem(word) && !ORDINARY_WORDS.contains(word))
}

/// All that a client with these settings must keep out of what it shows and stores.
pub(super) fn find_secrets(api_key: &str, headers: &[Parameter], url: &Url) -> Secrets {
    let mut parameters = headers.to_vec();
    // A server may repeat a value of the query with or without its percent escapes.
    for pair in url.query().unwrap_or_default().split('&') {
        if let Some((name, value)) = pair.split_once('=') {
            parameters.push(Parameter::new(name, value));
        }
    }
    parameters.extend(query_parameters(url));
    // In `https://token@host`, the user's name is the secret.
    let login = url.password().unwrap_or(url.username());
    parameters.push(Parameter::credential("login", login));

    let mut others = Vec::new();
    for parameter in &parameters {
        others.extend(parameter.secrets().into_iter().map(str::to_owned));
    }
    let api_key = (api_key.len() >= MIN_TOKEN_BYTES).then(|| api_key.to_owned());
    Secrets::new(api_key, others)
}

/// The parameters of the URL's query, decoded.
pub(super) fn query_parameters(url: &Url) -> impl Iterator<Item = Parameter> {
    url.query_pairs().map(|(name, value)| Parameter::new(&name, &value))
}

/// The scheme, host and port of `url`: the part that cannot hold a secret, and so may be shown.
pub(super) fn public_origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(headers: &[Parameter], url: &str, text: &str) -> String {
        let mut text = text.to_owned();
        find_secrets("", headers, &Url::parse(url).unwrap()).redact(&mut text);
        text
    }

    #[test]
    fn names_are_matched_whole() {
        for name in ["Authorization", "X-API-Key", "api_key", "X-Auth-Token", "Cookie", "code"] {
            assert!(is_credential_name(name), "{name}");
        }
        for name in ["X-Country-Code", "X-Routing-Key", "X-Author", "X-Token-Limit", "X-Design"] {
            assert!(!is_credential_name(name), "{name}");
        }
    }

    #[test]
    fn a_value_is_redacted_if_its_name_may_be_a_secrets() {
        let shown = |name| redacted(&[Parameter::new(name, "abcd")], "http://host", "abcd");
        for name in ["X-Gateway-Key", "XGatewayKey", "X-Gate-Pass", "x_token_2", "X-Access-Code"] {
            assert_eq!(shown(name), "[a secret]", "{name}");
        }
        for name in ["X-Country-Code", "X-Author", "X-Token-Limit", "X-Design", "X-Auth-Type"] {
            assert_eq!(shown(name), "abcd", "{name}");
        }
    }

    #[test]
    fn a_name_may_have_its_secret_word_anywhere() {
        for name in ["X-MyApiKeyValue", "X-Clientsecretvalue", "X-License", "X-OTP", "X-CSRF"] {
            assert!(may_be_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_switch_is_no_secret() {
        let headers = [Parameter::new("X-Cache-Bypass", "True")];
        assert_eq!(redacted(&headers, "http://host", "True"), "True");
    }

    #[test]
    fn a_token_is_secret_without_what_stands_around_it() {
        for value in ["\tabcdefgh ", "team:abcdefgh", "abcdefgh,ijklmnop", r#"id="abcdefgh""#] {
            let headers = [Parameter::new("X-Gateway-Key", value)];
            assert_eq!(redacted(&headers, "http://host", "abcdefgh"), "[a secret]", "{value}");
        }
    }

    #[test]
    fn a_token_is_secret_without_its_scheme() {
        let headers = [Parameter::new("Authorization", "Bearer abcdefgh")];
        assert_eq!(redacted(&headers, "http://host", "bad token abcdefgh"), "bad token [a secret]");
    }

    #[test]
    fn a_query_value_is_secret_with_and_without_its_escapes() {
        let url = "http://host/v1?key=ab%2Fcd";
        assert_eq!(redacted(&[], url, "ab%2Fcd or ab/cd"), "[a secret] or [a secret]");
    }

    #[test]
    fn a_setting_is_no_secret_however_long() {
        let headers = [Parameter::new("X-Team", "customer")];
        let text = "customer of 2024-10-21";
        assert_eq!(redacted(&headers, "http://host/v1?api-version=2024-10-21", text), text);
    }
}
