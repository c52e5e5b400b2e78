//! Finds the secrets among a client's settings, and gives a URL without them.
//!
//! Gateways take their keys in custom headers, in the query or before the host name. This file is
//! the one place that says which of those are secret: for redaction, for errors and for cache keys.

use reqwest::Url;

use crate::session::Secrets;

/// A value of this length is taken for a secret, whatever its name. A shorter one is a placeholder
/// or a setting, and may be part of any word.
const MIN_SECRET_BYTES: usize = 8;

/// The least length of a secret whose name says that it is a credential.
const MIN_CREDENTIAL_BYTES: usize = 4;

/// A name that contains one of these is that of a credential.
const CREDENTIAL_WORDS: [&str; 8] =
    ["auth", "key", "token", "secret", "password", "cookie", "sig", "code"];

/// A header that the caller added, or a parameter of the base URL's query.
#[derive(Clone)]
pub(super) struct Parameter {
    pub name: String,
    pub value: String,
}

impl Parameter {
    pub(super) fn new(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), value: value.to_owned() }
    }

    /// Whether it says who asks, and not what is asked.
    pub(super) fn is_credential(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
    }

    /// The strings in the value that must not be shown.
    fn secrets(&self) -> Vec<&str> {
        let mut secrets = Vec::new();
        let mut min_bytes = MIN_SECRET_BYTES;
        if self.is_credential() {
            min_bytes = MIN_CREDENTIAL_BYTES;
            // A server may repeat only the token of `Bearer abc` or `session=abc; user=def`.
            let parts = self.value.split([' ', ';', '=']);
            secrets.extend(parts.filter(|part| part.len() >= MIN_SECRET_BYTES));
        }
        if self.value.len() >= min_bytes {
            secrets.push(&self.value);
        }
        secrets
    }
}

/// All that a client with these settings must keep out of what it shows and stores.
pub(super) fn find_secrets(api_key: &str, headers: &[Parameter], url: &Url) -> Secrets {
    let mut parameters = headers.to_vec();
    // A server may repeat a value of the query with or without its percent escapes.
    for pair in url.query().unwrap_or_default().split('&') {
        let (name, value) = pair.split_once('=').unwrap_or(("", pair));
        parameters.push(Parameter::new(name, value));
    }
    parameters.extend(query_parameters(url));
    parameters.push(Parameter::new("password", url.password().unwrap_or_default()));
    parameters.push(Parameter::new("user", url.username()));

    let others = parameters.iter().flat_map(Parameter::secrets).map(str::to_owned).collect();
    let api_key = (api_key.len() >= MIN_SECRET_BYTES).then(|| api_key.to_owned());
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
    fn a_short_setting_is_no_secret() {
        assert_eq!(redacted(&[], "http://host/v1?version=2024", "in 2024"), "in 2024");
    }
}
