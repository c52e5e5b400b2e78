//! [`Client`]: a cheap handle on the settings and connections that all requests share.

use std::fmt;
use std::sync::{Arc, Mutex};

use deepseek_typed_runtime::lock;

use super::background::RunInTask;
#[cfg(feature = "cache")]
use super::cache::Cache;
use super::deadline::Deadline;
use super::endpoint::Endpoint;
use super::spending::Account;
use super::transport::Transport;
use crate::outcome::Usage;
use crate::protocol::{Dialect, OptionalField};
use crate::session::Secrets;

/// A connection pool and its settings, from which extractors and chats are made.
///
/// Make one and share it. Cloning is cheap, and clones share the pool. It needs the feature
/// `client`, which is on by default.
///
/// ```
/// use deepseek_typed::{Client, ErrorKind};
///
/// let local = Client::builder().base_url("http://127.0.0.1:11434/v1").model("smollm2").build();
/// assert!(local.is_ok());
///
/// // DeepSeek's own service needs a key.
/// let error = Client::builder().build().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Config);
/// assert!(error.to_string().contains("DEEPSEEK_API_KEY"));
/// ```
#[derive(Clone)]
pub struct Client {
    pub(super) shared: Arc<Shared>,
}

/// What the clones of a client have in common.
pub(super) struct Shared {
    pub endpoint: Endpoint,
    pub model: Arc<str>,
    pub max_retries: u32,
    pub deadline: Deadline,
    pub secrets: Secrets,
    /// Each optional field that the server has refused, after the model that it was refused for.
    pub refused_fields: Mutex<Vec<(String, OptionalField)>>,
    pub account: Account,
    /// Set with a budget.
    pub run_in_task: Option<RunInTask>,
    pub transport: Transport,
    #[cfg(feature = "cache")]
    pub cache: Option<Cache>,
}

impl Client {
    /// The tokens that this client and its clones have been billed for so far.
    ///
    /// It includes rejected replies, and requests that were cancelled or broke off. It leaves out
    /// replies from the client's cache. Where the service reported no usage, it has
    /// [an estimate](crate::guide::batches#see-what-was-spent) that errs on the high side. A request
    /// that timed out counts all of its `max_tokens`.
    ///
    /// [`ClientBuilder::budget`](crate::ClientBuilder::budget) has an example.
    #[must_use]
    pub fn spent(&self) -> Usage {
        self.shared.account.spent()
    }

    /// Whether `error` says that a `Mock` has no reply left.
    #[cfg(feature = "documents")]
    pub(crate) fn is_end_of_script(&self, error: &crate::Error) -> bool {
        let is_mock = !matches!(self.shared.transport, Transport::Http(_));
        is_mock && error.kind() == crate::ErrorKind::Config
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.shared.secrets
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.shared.endpoint.dialect
    }

    /// The model to ask, unless an extractor or a chat names another.
    pub(crate) fn default_model(&self) -> Arc<str> {
        Arc::clone(&self.shared.model)
    }

    /// Whether the client answers only from its cache, and must never send.
    #[cfg(feature = "documents")]
    pub(crate) fn only_replays(&self) -> bool {
        cfg_select! {
            feature = "cache" => self.shared.cache.as_ref().is_some_and(Cache::only_replays),
            _ => false,
        }
    }

    /// Whether the cache may still answer some texts once the budget is spent.
    pub(crate) fn may_answer_past_budget(&self) -> bool {
        cfg_select! {
            feature = "cache" => {
                self.shared.account.has_budget()
                    && self.shared.cache.as_ref().is_some_and(Cache::has_entries)
            }
            _ => false,
        }
    }

    /// The optional fields that the server is known to refuse for `model`.
    pub(crate) fn refused_fields(&self, model: &str) -> Vec<OptionalField> {
        let refused = lock(&self.shared.refused_fields);
        refused.iter().filter(|(own, _)| own == model).map(|(_, field)| *field).collect()
    }

    pub(super) fn remember_refused_fields(&self, model: &str, fields: &[OptionalField]) {
        let mut refused = lock(&self.shared.refused_fields);
        for field in fields {
            let refusal = (model.to_owned(), *field);
            if !refused.contains(&refusal) {
                refused.push(refusal);
            }
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("server", &self.shared.endpoint.origin())
            .field("host", &self.dialect().host)
            .field("api", &self.dialect().codec.api)
            .field("model", &self.shared.model)
            .finish_non_exhaustive()
    }
}
