//! Turns the base URL, as people type it, into the URL of each route.

use std::net::IpAddr;

use reqwest::Url;

use super::credentials::public_origin;
use crate::protocol::{Codec, Dialect, Host, Route};

const DEEPSEEK_DOMAIN: &str = "api.deepseek.com";

/// People paste the URL of a route where the base URL is wanted.
const ROUTE_ENDINGS: [&str; 2] = ["/chat/completions", "/responses"];

/// DeepSeek serves the same root under these prefixes.
const VERSION_ENDINGS: [&str; 2] = ["/v1", "/beta"];

/// The server that a client talks to.
pub(crate) struct Endpoint {
    pub(super) dialect: Dialect,
    chat: Url,
    beta_chat: Url,
    responses: Url,
    #[cfg(feature = "documents")]
    pub ocr: Url,
}

/// Why a base URL cannot be used. The URL itself stays out of errors, as it may hold a secret.
#[derive(Debug)]
pub(super) enum BadUrl {
    Malformed(<Url as std::str::FromStr>::Err),
    NotHttp,
}

impl std::fmt::Display for BadUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Malformed(error) => write!(f, "is not a URL ({error})"),
            Self::NotHttp => f.write_str("does not start with http:// or https://"),
        }
    }
}

impl Endpoint {
    /// With no `host`, the URL's domain decides which it is.
    pub(super) fn new(
        base_url: &str,
        host: Option<Host>,
        codec: &'static Codec,
    ) -> Result<Self, BadUrl> {
        let base = Url::parse(base_url.trim()).map_err(BadUrl::Malformed)?;
        if !matches!(base.scheme(), "http" | "https") {
            return Err(BadUrl::NotHttp);
        }
        let host = host_of(&base, host);

        let given_path = without_ending(base.path(), &ROUTE_ENDINGS);
        let server_root = without_ending(given_path, &VERSION_ENDINGS);
        // Another host's path is used as given.
        let root = if host == Host::DeepSeek { server_root } else { given_path };
        // DeepSeek's paths are in lower case, whatever was typed.
        let version = given_path[root.len()..].to_ascii_lowercase();

        let url_with = |prefix: &str, path: &str| {
            let mut url = base.clone();
            url.set_path(&format!("{prefix}{path}"));
            url
        };
        Ok(Self {
            dialect: Dialect { host, codec },
            chat: url_with(&format!("{root}{version}"), Route::Chat.path()),
            beta_chat: url_with(root, Route::BetaChat.path()),
            responses: url_with(root, Route::Responses.path()),
            #[cfg(feature = "documents")]
            ocr: url_with(server_root, crate::protocol::ocr::PATH),
        })
    }

    pub(super) fn url(&self, route: Route) -> &Url {
        match route {
            Route::Chat => &self.chat,
            Route::BetaChat => &self.beta_chat,
            Route::Responses => &self.responses,
        }
    }

    /// A URL on the server, for all but its path: the scheme, the domain and any credentials.
    pub(super) fn server(&self) -> &Url {
        &self.chat
    }

    /// The server's address in a form that may be shown.
    pub(super) fn origin(&self) -> String {
        public_origin(self.server())
    }

    /// Whether the server is on this machine, so that no proxy could reach it.
    pub(super) fn is_loopback(&self) -> bool {
        let name = self.server().host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
        match name.parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Err(_) => name == "localhost" || name.ends_with(".localhost"),
        }
    }
}

/// A host that was `chosen` stands. But `Compatible` only says that the server is not DeepSeek's,
/// so the URL may still tell more.
fn host_of(url: &Url, chosen: Option<Host>) -> Host {
    let domain = url.host_str().unwrap_or_default().trim_end_matches('.');
    match chosen {
        None if domain == DEEPSEEK_DOMAIN => Host::DeepSeek,
        None | Some(Host::Compatible) => compatible_host_at(domain),
        Some(host) => host,
    }
}

fn compatible_host_at(domain: &str) -> Host {
    let labels: Vec<&str> = domain.split('.').collect();
    match labels[..] {
        [.., "together", "xyz" | "ai"] => Host::Together,
        [.., "novita", "ai"] => Host::Novita,
        // A region has a name such as `dashscope-intl`.
        [.., service, "aliyuncs", "com"] if service.starts_with("dashscope") => Host::DashScope,
        _ => Host::Compatible,
    }
}

/// `path` without the slashes at its end, and without one of `endings` in any letter case.
fn without_ending<'a>(path: &'a str, endings: &[&str]) -> &'a str {
    let path = path.trim_end_matches('/');
    let lower_case = path.to_ascii_lowercase();
    match endings.iter().find(|ending| lower_case.ends_with(**ending)) {
        Some(ending) => &path[..path.len() - ending.len()],
        None => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(base_url: &str) -> Endpoint {
        Endpoint::new(base_url, None, Codec::CHAT).unwrap()
    }

    #[test]
    fn beta_replaces_deepseeks_version_prefix() {
        let endpoint = endpoint("https://api.deepseek.com/V1/");
        assert_eq!(endpoint.url(Route::Chat).path(), "/v1/chat/completions");
        assert_eq!(endpoint.url(Route::BetaChat).path(), "/beta/chat/completions");
    }

    #[test]
    fn a_pasted_route_is_not_doubled() {
        let endpoint = endpoint("http://localhost:8000/v1/chat/completions");
        assert_eq!(endpoint.url(Route::Chat).path(), "/v1/chat/completions");
        assert_eq!(endpoint.url(Route::Responses).path(), "/v1/responses");
    }

    #[test]
    fn the_origin_has_no_credentials() {
        let endpoint = endpoint("https://ada:hunter2@gateway.example/v1?key=abcd");
        assert_eq!(endpoint.origin(), "https://gateway.example");
    }
}
