//! One pool of connections for each Tokio runtime that uses a client.
//!
//! A connection is driven by the runtime that made it, and hangs while that runtime is idle. So a
//! client that is shared between runtimes, as a `static` in tests is, cannot share connections.

use std::sync::Mutex;
use std::time::Duration;

use deepseek_typed_runtime::lock;
use reqwest::ClientBuilder;
use reqwest::redirect::Policy;
use tokio::runtime::Id as RuntimeId;

use super::failure::from_reqwest;
use crate::client::endpoint::Endpoint;
use crate::outcome::ErrorKind;
use crate::protocol::RequestFailure;

/// How many runtimes keep their pool. Beyond that, the oldest loses it.
const MAX_POOLS: usize = 64;

pub(crate) struct Pools {
    connect_timeout: Duration,
    skip_proxies: bool,
    is_plain_http: bool,
    /// The caller's own pool, which then serves every runtime.
    callers_pool: Option<reqwest::Client>,
    /// The newest comes first.
    pools: Mutex<Vec<Pool>>,
}

struct Pool {
    /// `None` until its first request.
    runtime: Option<RuntimeId>,
    client: reqwest::Client,
}

impl Pools {
    /// Builds the first pool at once, so that bad TLS or proxy settings show early.
    pub(crate) fn new(
        callers_pool: Option<reqwest::Client>,
        connect_timeout: Duration,
        endpoint: &Endpoint,
    ) -> Result<Self, RequestFailure> {
        let this = Self {
            connect_timeout,
            skip_proxies: endpoint.is_loopback(),
            is_plain_http: endpoint.server().scheme() == "http",
            callers_pool,
            pools: Mutex::default(),
        };
        let first = Pool { runtime: None, client: this.build_client()? };
        lock(&this.pools).push(first);
        Ok(this)
    }

    pub(super) fn for_runtime(
        &self,
        runtime: RuntimeId,
    ) -> Result<reqwest::Client, RequestFailure> {
        let mut pools = lock(&self.pools);
        let is_usable = |pool: &&mut Pool| pool.runtime.is_none_or(|owner| owner == runtime);
        if let Some(pool) = pools.iter_mut().find(is_usable) {
            pool.runtime = Some(runtime);
            return Ok(pool.client.clone());
        }

        let client = self.build_client()?;
        pools.insert(0, Pool { runtime: Some(runtime), client: client.clone() });
        pools.truncate(MAX_POOLS);
        Ok(client)
    }

    fn build_client(&self) -> Result<reqwest::Client, RequestFailure> {
        if let Some(client) = &self.callers_pool {
            return Ok(client.clone());
        }
        let mut built = self.builder().build();
        // A system with no CA certificates can still reach a server over plain HTTP. They are tried
        // first even then, since a proxy on the way may speak TLS.
        if built.is_err() && self.is_plain_http {
            built = without_certificates(self.builder()).build();
        }
        let summary = "cannot set up HTTP, which for https:// needs the system's CA certificates";
        built.map_err(|error| from_reqwest(ErrorKind::Config, summary, error))
    }

    fn builder(&self) -> ClientBuilder {
        // A redirect would turn the POST into a GET, whose error hides the cause.
        let builder = reqwest::Client::builder()
            .connect_timeout(self.connect_timeout)
            .redirect(Policy::none());
        if self.skip_proxies { builder.no_proxy() } else { builder }
    }
}

/// Makes `builder` trust no certificate, so that it loads none.
fn without_certificates(builder: ClientBuilder) -> ClientBuilder {
    #[cfg(any(feature = "rustls", feature = "native-tls"))]
    let builder = builder.tls_certs_only([]);
    builder
}
