//! The settings of a client.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};

use super::transport::Transport;
#[cfg(feature = "cache")]
use super::transport::cache::Cache;
use super::transport::http::Http;
use super::transport::pools::Pools;
use super::{Client, Secrets, Shared};
use crate::protocol::Endpoint;
use crate::{Api, Error, Host};

/// The settings of a [`Client`]. White space around a key, a URL or a model name is ignored.
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    key: String,
    base_url: String,
    /// Where `base_url` came from, for errors.
    url_setting: &'static str,
    model: String,
    host: Option<Host>,
    api: Api,
    headers: Vec<(String, String)>,
    max_retries: u32,
    deadline: Duration,
    connect_timeout: Duration,
    stall_timeout: Duration,
    http: Option<reqwest::Client>,
    #[cfg(feature = "cache")]
    cache: Option<Cache>,
}

impl Default for ClientBuilder {
    fn default() -> Self {
        Self {
            key: String::new(),
            base_url: "https://api.deepseek.com".to_owned(),
            url_setting: "`base_url`",
            model: "deepseek-v4-pro".to_owned(),
            host: None,
            api: Api::Chat,
            headers: Vec::new(),
            max_retries: 4,
            // Longer than the 15 minutes for which DeepSeek may queue a request.
            deadline: Duration::from_secs(20 * 60),
            connect_timeout: Duration::from_secs(10),
            stall_timeout: Duration::from_secs(300),
            http: None,
            #[cfg(feature = "cache")]
            cache: None,
        }
    }
}

impl ClientBuilder {
    /// Takes `DEEPSEEK_API_KEY`, `DEEPSEEK_BASE_URL` and `DEEPSEEK_MODEL`, where set and not blank.
    pub fn env(mut self) -> Self {
        let read = |name| {
            let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        if let Some(url) = read("DEEPSEEK_BASE_URL") {
            (self.base_url, self.url_setting) = (url, "DEEPSEEK_BASE_URL");
        }
        self.key = read("DEEPSEEK_API_KEY").unwrap_or(self.key);
        self.model = read("DEEPSEEK_MODEL").unwrap_or(self.model);
        self
    }

    /// The API key, which only [`Host::DeepSeek`] needs.
    pub fn api_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into().trim().to_owned(), ..self }
    }

    /// The URL that `/chat/completions` or `/responses` is added to. Default: `https://api.deepseek.com`.
    pub fn base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: url.into(), url_setting: "`base_url`", ..self }
    }

    /// The kind of server. Default: by the base URL.
    pub fn host(self, host: Host) -> Self {
        Self { host: Some(host), ..self }
    }

    /// Default: [`Api::Chat`].
    pub fn api(self, api: Api) -> Self {
        Self { api, ..self }
    }

    /// The model, unless an extractor or a chat names another. Default: `deepseek-v4-pro`.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: model.into().trim().to_owned(), ..self }
    }

    /// A header for every request. It replaces an earlier one of that name, and is never printed.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// How often one request is sent again after transient faults. Default: 4.
    pub fn max_retries(self, resends: u32) -> Self {
        Self { max_retries: resends, ..self }
    }

    /// The time for one extraction or one step of a chat, with all its requests and waits.
    /// Default: 20 minutes.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// The time to make a connection. Default: 10 seconds.
    pub fn connect_timeout(self, timeout: Duration) -> Self {
        Self { connect_timeout: timeout, ..self }
    }

    /// How long a body may be silent after its headers before the request is sent again. Default: 5 minutes.
    pub fn stall_timeout(self, timeout: Duration) -> Self {
        Self { stall_timeout: timeout, ..self }
    }

    /// Your own pool, for a proxy or other TLS settings. Its connect timeout and its
    /// proxy rules replace ours. Use it on one runtime, or for blocking calls alone: a connection
    /// that was made on a runtime which is now idle does not move.
    pub fn http_client(self, http: reqwest::Client) -> Self {
        Self { http: Some(http), ..self }
    }

    /// Answers a request from `folder` if it was made before, and else sends it. Replies are stored
    /// once they have led to a value. Several processes may share the folder.
    #[cfg(feature = "cache")]
    pub fn cache(self, folder: impl AsRef<std::path::Path>) -> Self {
        Self { cache: Some(Cache::new(folder.as_ref(), false)), ..self }
    }

    /// Answers only from what [`cache`](Self::cache) stored in `folder`. It never sends and needs no
    /// key. Any other request is a [`Config`](crate::ErrorKind::Config) error.
    #[cfg(feature = "cache")]
    pub fn replay(self, folder: impl AsRef<std::path::Path>) -> Self {
        Self { cache: Some(Cache::new(folder.as_ref(), true)), ..self }
    }

    /// Checks the settings; it sends nothing.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the setting that is missing or wrong.
    pub fn build(self) -> Result<Client, Error> {
        let (endpoint, sends) = (self.endpoint()?, !self.replays());
        let has_tls = self.http.is_some() || cfg!(any(feature = "rustls", feature = "native-tls"));
        if sends && endpoint.host == Host::DeepSeek && self.key.is_empty() {
            return Err(Error::config(
                "no API key: set DEEPSEEK_API_KEY for `Client::from_env`, or call `api_key` on the builder",
            ));
        }
        if sends && endpoint.url.scheme() == "https" && !has_tls {
            return Err(Error::config(
                "an https URL needs the feature `rustls` or `native-tls`, or your own `http_client`",
            ));
        }
        let (headers, stall_timeout) = (self.header_map()?, self.stall_timeout);
        let pools = Pools::new(self.http.clone(), self.connect_timeout, endpoint.is_loopback());
        let pools = pools.map_err(|fault| fault.into_error("", 1))?;
        self.finish(Transport::Http(Http { pools, headers, stall_timeout }))
    }

    fn replays(&self) -> bool {
        cfg_select! {
            feature = "cache" => self.cache.as_ref().is_some_and(|cache| cache.replays),
            _ => false,
        }
    }

    fn endpoint(&self) -> Result<Endpoint, Error> {
        if self.model.is_empty() {
            return Err(Error::config("`model` is empty"));
        }
        let refuse =
            |why| format!("{} {why}; expected one like https://api.deepseek.com", self.url_setting);
        Endpoint::new(&self.base_url, self.host, self.api).map_err(refuse).map_err(Error::config)
    }

    pub(crate) fn finish(self, transport: Transport) -> Result<Client, Error> {
        let endpoint = self.endpoint()?;
        Ok(Client(Arc::new(Shared {
            secrets: Secrets::new(&self.key, &self.headers, &endpoint.url),
            endpoint,
            model: self.model,
            max_retries: self.max_retries,
            deadline: self.deadline,
            refused: Mutex::default(),
            transport,
            #[cfg(feature = "cache")]
            cache: self.cache.map(|cache| cache.open(&self.headers)).transpose()?,
        })))
    }

    fn header_map(&self) -> Result<HeaderMap, Error> {
        let secret = |value: &str| {
            let mut value = HeaderValue::from_str(value.trim()).ok()?;
            value.set_sensitive(true);
            Some(value)
        };
        let mut headers = HeaderMap::new();
        let agent = concat!("deepseek-typed/", env!("CARGO_PKG_VERSION"));
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(header::USER_AGENT, HeaderValue::from_static(agent));
        if !self.key.is_empty() {
            let plain = self.key.bytes().all(|it| it.is_ascii_graphic() && !b"\"'".contains(&it));
            let value = secret(&format!("Bearer {}", self.key)).filter(|_| plain).ok_or_else(|| {
                Error::config("the API key (`api_key`, DEEPSEEK_API_KEY) has a space, a quote or a character outside ASCII; copy it again")
            })?;
            headers.insert(header::AUTHORIZATION, value);
        }
        for (number, (name, value)) in (1..).zip(&self.headers) {
            let refuse = |what| Error::config(format!("`header` number {number} {what}"));
            let name: HeaderName =
                name.trim().parse().map_err(|_| refuse("has an invalid name"))?;
            let value = secret(value).ok_or_else(|| refuse("has an invalid value"))?;
            headers.try_insert(name, value).map_err(|_| refuse("is one too many"))?;
        }
        Ok(headers)
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClientBuilder {{ api: {:?}, model: {:?}, .. }}", self.api, self.model)
    }
}
