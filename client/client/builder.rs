//! The settings of a client, and the checks that they pass before one is built.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};

use super::background::{RunInTask, run_in_task};
#[cfg(feature = "cache")]
use super::cache::{Cache, CacheMode, CacheSettings};
use super::credentials::{Parameter, find_secrets};
use super::deadline::Deadline;
use super::endpoint::Endpoint;
use super::handle::{Client, Shared};
use super::spending::{Account, Budget};
use super::transport::{Http, Pools, Transport};
use crate::outcome::{Error, Prices, Result};
use crate::protocol::{Api, Codec, Host};
use crate::session::DEFAULT_MODEL;

const KEY_VARIABLE: &str = "DEEPSEEK_API_KEY";
const URL_VARIABLE: &str = "DEEPSEEK_BASE_URL";
const MODEL_VARIABLE: &str = "DEEPSEEK_MODEL";
const URL_SETTER: &str = "`base_url`";

const USER_AGENT: &str = concat!("deepseek-typed/", env!("CARGO_PKG_VERSION"));

/// The settings of a [`Client`]. Get one from [`Client::builder`].
///
/// White space around a key, a URL or a model name is ignored.
///
/// ```
/// use std::time::Duration;
///
/// use deepseek_typed::Client;
///
/// let client = Client::builder()
///     .api_key("sk-your-key")
///     .model("deepseek-flash")
///     .deadline(Duration::from_secs(60))
///     .build()?;
///
/// assert!(!format!("{client:?}").contains("sk-your-key"));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    api_key: String,
    base_url: String,
    /// The setter or the variable that `base_url` came from, to name in an error.
    base_url_setting: &'static str,
    model: String,
    host: Option<Host>,
    codec: &'static Codec,
    headers: Vec<Parameter>,
    max_retries: u32,
    deadline: Deadline,
    connect_timeout: Duration,
    stall_timeout: Duration,
    http_client: Option<reqwest::Client>,
    budget: Option<Budget>,
    run_in_task: Option<RunInTask>,
    #[cfg(feature = "cache")]
    cache: Option<CacheSettings>,
}

impl Default for ClientBuilder {
    fn default() -> Self {
        Self {
            api_key: String::new(),
            base_url: "https://api.deepseek.com".to_owned(),
            base_url_setting: URL_SETTER,
            model: DEFAULT_MODEL.to_owned(),
            host: None,
            codec: Codec::CHAT,
            headers: Vec::new(),
            max_retries: 4,
            // This is longer than the 15 minutes for which DeepSeek may queue a request.
            deadline: Deadline::Default,
            connect_timeout: Duration::from_secs(10),
            stall_timeout: Duration::from_secs(5 * 60),
            http_client: None,
            budget: None,
            run_in_task: None,
            #[cfg(feature = "cache")]
            cache: None,
        }
    }
}

impl Client {
    /// The default settings. They read no environment variable.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// A client for the key in `DEEPSEEK_API_KEY`. It also reads `DEEPSEEK_BASE_URL` and
    /// `DEEPSEEK_MODEL`, if they are set. To change other settings too, use [`ClientBuilder::env`].
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the variable that is missing or wrong.
    pub fn from_env() -> Result<Self, Error> {
        Self::builder().env().build()
    }
}

impl ClientBuilder {
    /// Takes `DEEPSEEK_API_KEY`, `DEEPSEEK_BASE_URL` and `DEEPSEEK_MODEL` from the environment. A
    /// variable that is missing or blank leaves its setting as it is.
    pub fn env(mut self) -> Self {
        if let Some(key) = read_variable(KEY_VARIABLE) {
            self.api_key = key;
        }
        if let Some(url) = read_variable(URL_VARIABLE) {
            self.base_url = url;
            self.base_url_setting = URL_VARIABLE;
        }
        if let Some(model) = read_variable(MODEL_VARIABLE) {
            self.model = model;
        }
        self
    }

    /// The API key. Only [`Host::DeepSeek`] needs one.
    #[inline]
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        self.api_key = key.into().trim().to_owned();
        self
    }

    /// The URL that `/chat/completions` or `/responses` is added to. The default is
    /// `https://api.deepseek.com`.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = url.into();
        self.base_url_setting = URL_SETTER;
        self
    }

    /// The kind of server. By default, the base URL decides.
    pub fn host(mut self, host: Host) -> Self {
        self.host = Some(host);
        self
    }

    /// The API to use. The default is [`Api::Chat`].
    #[inline]
    pub fn api(mut self, api: Api) -> Self {
        self.codec = Codec::of(api);
        self
    }

    /// The model, unless an extractor or a chat names another. The default is `deepseek-v4-pro`.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.model = model.into().trim().to_owned();
        self
    }

    /// A header for every request. It replaces an earlier one of that name.
    ///
    /// A header with the name of a credential, such as `Authorization`, `X-Api-Key` or
    /// `X-Auth-Token`, counts as a [`secret_header`](Self::secret_header). With any other name, each
    /// value has its own entries in a cache. The value is still redacted if the name says that it may
    /// be secret, as `X-Gateway-Key` does.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push(Parameter::new(name.into().trim(), value.into().trim()));
        self
    }

    /// A header for every request, whose value is a credential of your own naming.
    ///
    /// The value is redacted from errors, attempts and cache files. It is no part of a cache key, so
    /// a replay does not need it.
    ///
    /// ```
    /// use deepseek_typed::{Client, testing::Mock};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let settings = Client::builder().secret_header("X-Gate", "open-sesame");
    /// let client = Mock::new().error(401, "open-sesame has expired").client_with(settings)?;
    ///
    /// let error = client.extractor::<u8>().extract("a dozen").await.unwrap_err();
    /// assert!(error.to_string().contains("[a secret] has expired"));
    /// # Ok(()) }
    /// ```
    pub fn secret_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push(Parameter::credential(name.into().trim(), value.into().trim()));
        self
    }

    /// The most that this client and its clones may spend, in the currency of `prices`.
    ///
    /// Once [`Client::spent`] has reached `limit`, each further request is a
    /// [`Budget`](crate::ErrorKind::Budget) error, and a batch ends. Replies that are on their way
    /// are still delivered, and a cache still answers.
    ///
    /// A request starts when its worst case fits beside those in flight, or when no other is in
    /// flight. The worst case is its input and all of its `max_tokens`. So the limit is passed by one
    /// request at most, and a lower `max_tokens` lets more requests run at once.
    ///
    /// Each request runs in a task of its own, so it ends even if nobody polls its future or reads its
    /// stream. Dropping those still cancels it.
    ///
    /// One list of prices serves every model, so give those of the dearest that you use. OCR is
    /// billed by the page and is not counted, but it too is refused once the budget is spent.
    ///
    /// ```
    /// use deepseek_typed::testing::Mock;
    /// use deepseek_typed::{Client, ErrorKind, Prices, Usage};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), deepseek_typed::Error> {
    /// let prices = Prices { cache_hit: 0.1, cache_miss: 1.0, output: 4.0 };
    /// let each_reply = Usage { output: 250_000, ..Usage::default() };
    /// let mock = Mock::new().usage(each_reply).respond(|_| r#"{"value": 12}"#);
    /// let client = mock.client_with(Client::builder().budget(2.0, prices))?;
    ///
    /// let extractor = client.extractor::<u8>();
    /// extractor.extract("a dozen").await?;
    /// extractor.extract("twelve").await?;
    /// assert_eq!(client.spent().cost(prices), 2.0);
    /// assert_eq!(extractor.extract("12").await.unwrap_err().kind(), ErrorKind::Budget);
    /// # Ok(()) }
    /// ```
    #[inline]
    pub fn budget(mut self, limit: f64, prices: Prices) -> Self {
        self.budget = Some(Budget { limit, prices });
        self.run_in_task = Some(run_in_task);
        self
    }

    /// How often one request is retried after a transient failure. The default is 4.
    pub fn max_retries(mut self, retries: u32) -> Self {
        self.max_retries = retries;
        self
    }

    /// The time for one extraction or one step of a chat, with all its requests and waits.
    ///
    /// The default is 20 minutes, and does not count the time in which a reply is being written. One
    /// that you set counts all of it.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.deadline = Deadline::Fixed(deadline);
        self
    }

    /// The time to make a connection. The default is 10 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.connect_timeout = timeout;
        self
    }

    /// How long a response may be silent after its headers, before the request is retried. The
    /// default is 5 minutes.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.stall_timeout = timeout;
        self
    }

    /// Your own connection pool, for a proxy or other TLS settings. Its connect timeout and its
    /// proxy rules replace ours.
    ///
    /// Use it on one Tokio runtime, or for blocking calls alone. A connection that was made on a
    /// runtime which is now idle does not move.
    pub fn http_client(mut self, http: reqwest::Client) -> Self {
        self.http_client = Some(http);
        self
    }

    /// Answers a request from `folder` if it was made before, and otherwise sends it.
    ///
    /// Replies that led to no value are kept for [`replay`](Self::replay) alone, so a rerun asks
    /// again. Several processes may share the folder. Clients with different API keys then share its
    /// entries too.
    ///
    /// [`build`](Self::build) fails if the folder cannot be written. A write that fails later is among
    /// the [`warnings`](crate::Extracted::warnings) of its result.
    #[cfg(feature = "cache")]
    pub fn cache(mut self, folder: impl AsRef<std::path::Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        self.cache = Some(CacheSettings { folder, mode: CacheMode::ReadAndWrite });
        self
    }

    /// Answers only from what [`cache`](Self::cache) stored in `folder`.
    ///
    /// The client never sends, and needs no key. What failed when it was recorded fails in the same
    /// way. Any other request is a
    /// [`Config`](crate::ErrorKind::Config) error.
    #[cfg(feature = "cache")]
    pub fn replay(mut self, folder: impl AsRef<std::path::Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        self.cache = Some(CacheSettings { folder, mode: CacheMode::Replay });
        self
    }

    /// Checks the settings, and builds the client. It sends nothing.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), naming the setting that is missing or wrong.
    pub fn build(self) -> Result<Client, Error> {
        let endpoint = self.endpoint()?;
        if !self.only_replays() {
            self.check_can_send(&endpoint)?;
        }

        let headers = self.header_map()?;
        let pools = Pools::new(self.http_client.clone(), self.connect_timeout, &endpoint)
            .map_err(|failure| failure.into_error("", 1))?;
        let http =
            Http { pools, headers, stall_timeout: self.stall_timeout, deadline: self.deadline };
        self.build_on(Transport::Http(http))
    }

    /// Builds a client whose requests go to `transport`.
    pub(super) fn build_on(self, transport: Transport) -> Result<Client> {
        let endpoint = self.endpoint()?;
        if let Some(budget) = &self.budget {
            budget.check()?;
        }
        let shared = Shared {
            secrets: find_secrets(&self.api_key, &self.headers, endpoint.server()),
            endpoint,
            model: self.model.into(),
            max_retries: self.max_retries,
            deadline: self.deadline,
            refused_fields: Mutex::default(),
            account: Account::new(self.budget),
            run_in_task: self.run_in_task,
            transport,
            #[cfg(feature = "cache")]
            cache: self.cache.map(|settings| Cache::open(settings, &self.headers)).transpose()?,
        };
        Ok(Client { shared: Arc::new(shared) })
    }

    fn only_replays(&self) -> bool {
        cfg_select! {
            feature = "cache" => self.cache.as_ref().is_some_and(|cache| cache.mode == CacheMode::Replay),
            _ => false,
        }
    }

    fn endpoint(&self) -> Result<Endpoint> {
        if self.model.is_empty() {
            return Err(Error::config("`model` is empty"));
        }
        Endpoint::new(&self.base_url, self.host, self.codec).map_err(|reason| {
            let setting = self.base_url_setting;
            Error::config(format!("{setting} {reason}; expected one like https://api.deepseek.com"))
        })
    }

    /// Fails if every request to `endpoint` would fail for want of a key or of TLS.
    fn check_can_send(&self, endpoint: &Endpoint) -> Result<()> {
        if endpoint.dialect.host == Host::DeepSeek && self.api_key.is_empty() {
            return Err(Error::config(
                "no API key: set DEEPSEEK_API_KEY for `Client::from_env`, or call `api_key` on \
                 the builder",
            ));
        }
        let has_tls =
            self.http_client.is_some() || cfg!(any(feature = "rustls", feature = "native-tls"));
        if endpoint.server().scheme() == "https" && !has_tls {
            return Err(Error::config(
                "an https URL needs the feature `rustls` or `native-tls`, or your own `http_client`",
            ));
        }
        Ok(())
    }

    fn header_map(&self) -> Result<HeaderMap> {
        let mut headers = HeaderMap::new();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        if !self.api_key.is_empty() {
            headers.insert(header::AUTHORIZATION, authorization(&self.api_key)?);
        }

        // An error gives the header's number, since its name or its value may be a secret.
        for (index, header) in self.headers.iter().enumerate() {
            let error = |what| Error::config(format!("`header` number {} {what}", index + 1));
            let name: HeaderName = header.name.parse().map_err(|_| error("has an invalid name"))?;
            let value = sensitive(&header.value).ok_or_else(|| error("has an invalid value"))?;
            headers.try_insert(name, value).map_err(|_| error("is one too many"))?;
        }
        Ok(headers)
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("api", &self.codec.api)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}

/// The value of an environment variable, unless it is missing or blank.
fn read_variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?;
    let value = value.to_string_lossy().trim().to_owned();
    if value.is_empty() { None } else { Some(value) }
}

/// The `Authorization` header. A key with a quote or a space in it was copied wrongly.
fn authorization(api_key: &str) -> Result<HeaderValue> {
    let is_plain = api_key.chars().all(|ch| ch.is_ascii_graphic() && !matches!(ch, '"' | '\''));
    match sensitive(&format!("Bearer {api_key}")) {
        Some(value) if is_plain => Ok(value),
        _ => Err(Error::config(
            "the API key (`api_key`, DEEPSEEK_API_KEY) has a space, a quote or a character \
             outside ASCII; copy it again",
        )),
    }
}

/// A header value that reqwest's logs and `Debug` output leave out.
fn sensitive(value: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(value).ok()?;
    value.set_sensitive(true);
    Some(value)
}
