//! The settings of a client.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::{
    AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT,
};

use super::transport::Transport;
use super::transport::http::Http;
use super::transport::pools::Pools;
use super::{Client, Secrets, Shared};
use crate::wire::Endpoint;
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
    /// The folder of the cache, and whether to replay from it.
    cache: Option<(PathBuf, bool)>,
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
            cache: None,
        }
    }
}

impl ClientBuilder {
    /// Takes `DEEPSEEK_API_KEY`, `DEEPSEEK_BASE_URL` and `DEEPSEEK_MODEL`, where set and not blank.
    pub fn env(mut self) -> Self {
        let read = |name| {
            std::env::var_os(name)
                .map(|value| value.to_string_lossy().trim().to_owned())
                .filter(|value| !value.is_empty())
        };
        if let Some(url) = read("DEEPSEEK_BASE_URL") {
            (self.base_url, self.url_setting) = (url, "DEEPSEEK_BASE_URL");
        }
        self.key = read("DEEPSEEK_API_KEY").unwrap_or(self.key);
        self.model = read("DEEPSEEK_MODEL").unwrap_or(self.model);
        self
    }

    /// The API key, which only [`Host::DeepSeek`] needs.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        key.into().trim().clone_into(&mut self.key);
        self
    }

    /// The URL that `/chat/completions` or `/responses` is added to. Default: `https://api.deepseek.com`.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        (self.base_url, self.url_setting) = (url.into(), "`base_url`");
        self
    }

    /// The kind of server. Default: by the base URL.
    pub fn host(mut self, host: Host) -> Self {
        self.host = Some(host);
        self
    }

    /// Default: [`Api::Chat`].
    pub fn api(mut self, api: Api) -> Self {
        self.api = api;
        self
    }

    /// The model, unless an extractor or a chat names another. Default: `deepseek-v4-pro`.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        model.into().trim().clone_into(&mut self.model);
        self
    }

    /// A header for every request. It replaces an earlier one of that name, and is never printed.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// How often one request is sent again after transient faults. Default: 4.
    pub fn max_retries(mut self, resends: u32) -> Self {
        self.max_retries = resends;
        self
    }

    /// The time for one extraction or one step of a chat, with all its requests and waits.
    /// Default: 20 minutes.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = deadline;
        self
    }

    /// The time to make a connection. Default: 10 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// How long a body may be silent after its headers before the request is sent again. Default: 5 minutes.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.stall_timeout = timeout;
        self
    }

    /// Your own pool, for a proxy or other TLS settings. Its connect timeout and its
    /// proxy rules replace ours. Use it on one runtime, or for blocking calls alone: a connection
    /// that was made on a runtime which is now idle does not move.
    pub fn http_client(mut self, http: reqwest::Client) -> Self {
        self.http = Some(http);
        self
    }

    /// Answers a request from `folder` if it was made before, and else sends it. Replies are stored
    /// once they have led to a value. Several processes may share the folder.
    #[cfg(feature = "cache")]
    pub fn cache(mut self, folder: impl AsRef<std::path::Path>) -> Self {
        self.cache = Some((folder.as_ref().to_owned(), false));
        self
    }

    /// Answers only from what [`cache`](Self::cache) stored in `folder`. It never sends and needs no
    /// key. Any other request is a [`Config`](crate::ErrorKind::Config) error.
    #[cfg(feature = "cache")]
    pub fn replay(mut self, folder: impl AsRef<std::path::Path>) -> Self {
        self.cache = Some((folder.as_ref().to_owned(), true));
        self
    }

    /// Checks the settings; it sends nothing.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the setting that is missing or wrong.
    pub fn build(mut self) -> Result<Client, Error> {
        let endpoint = self.endpoint()?;
        if endpoint.host == Host::DeepSeek && self.key.is_empty() && !self.replays() {
            return Err(Error::config(
                "no API key: set DEEPSEEK_API_KEY for `Client::from_env`, or call `api_key` on the builder",
            ));
        }
        let headers = self.header_map()?;
        let pools = self.pools(&endpoint)?;
        let http = Http { pools, headers, stall_timeout: self.stall_timeout };
        self.finish(endpoint, Transport::Http(http))
    }

    #[cfg(feature = "testing")]
    pub(crate) fn build_scripted(
        self,
        script: super::transport::script::Script,
    ) -> Result<Client, Error> {
        let endpoint = self.endpoint()?;
        self.finish(endpoint, Transport::Script(script))
    }

    fn replays(&self) -> bool {
        matches!(self.cache, Some((_, true)))
    }

    fn endpoint(&self) -> Result<Endpoint, Error> {
        if self.model.is_empty() {
            return Err(Error::config("`model` is empty"));
        }
        Endpoint::new(&self.base_url, self.url_setting, self.host, self.api)
    }

    fn finish(self, endpoint: Endpoint, transport: Transport) -> Result<Client, Error> {
        #[cfg(feature = "cache")]
        let cache = self
            .cache
            .map(|(folder, replays)| {
                super::transport::cache::Cache::open(folder, replays, &self.headers)
            })
            .transpose()?;
        let (secrets, refused) =
            (Secrets::new(&self.key, &self.headers, &endpoint.url), Mutex::default());
        let Self { model, max_retries, deadline, .. } = self;
        Ok(Client(Arc::new(Shared {
            endpoint,
            model,
            max_retries,
            deadline,
            secrets,
            refused,
            transport,
            #[cfg(feature = "cache")]
            cache,
        })))
    }

    fn pools(&mut self, endpoint: &Endpoint) -> Result<Pools, Error> {
        if let Some(own) = self.http.take() {
            return Ok(Pools::Callers(own));
        }
        if endpoint.url.scheme() == "https"
            && !self.replays()
            && cfg!(not(any(feature = "rustls", feature = "native-tls")))
        {
            return Err(Error::config(
                "an https URL needs the feature `rustls` or `native-tls`, or your own `http_client`",
            ));
        }
        Pools::new(self.connect_timeout, endpoint.is_loopback())
            .map_err(|fault| fault.into_error("", 1))
    }

    fn header_map(&self) -> Result<HeaderMap, Error> {
        let secret = |value: &str| {
            let mut value = HeaderValue::from_str(value.trim()).ok()?;
            value.set_sensitive(true);
            Some(value)
        };
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(
            USER_AGENT,
            HeaderValue::from_static(concat!("deepseek-typed/", env!("CARGO_PKG_VERSION"))),
        );
        if !self.key.is_empty() {
            let plain = self
                .key
                .bytes()
                .all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\''));
            let value = secret(&format!("Bearer {}", self.key)).filter(|_| plain).ok_or_else(|| {
                Error::config("the API key (`api_key`, DEEPSEEK_API_KEY) has a space, a quote or a character outside ASCII; copy it again")
            })?;
            headers.insert(AUTHORIZATION, value);
        }
        for (index, (name, value)) in self.headers.iter().enumerate() {
            let refuse =
                |what: &str| Error::config(format!("`header` number {} {what}", index + 1));
            let name =
                HeaderName::try_from(name.trim()).map_err(|_| refuse("has an invalid name"))?;
            let value = secret(value).ok_or_else(|| refuse("has an invalid value"))?;
            headers.try_insert(name, value).map_err(|_| refuse("is one too many"))?;
        }
        Ok(headers)
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("api", &self.api)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
