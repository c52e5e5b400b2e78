//! Pools of connections. A connection is driven by the runtime that made it, and hangs while that
//! one is idle, so each runtime has a pool of its own.

use std::sync::Mutex;
use std::time::Duration;

use reqwest::{Client, redirect::Policy};
use tokio::runtime::Id;

use super::http::failure;
use crate::ErrorKind;
use crate::lock::lock;
use crate::protocol::RequestFailure;

/// How many runtimes keep their pool.
const KEPT: usize = 64;

pub(crate) struct Pools {
    connect: Duration,
    /// Whether proxies are skipped.
    direct: bool,
    /// The caller's own, which serves every runtime.
    own: Option<Client>,
    /// The first is made early to check the settings, and belongs to no runtime until it is used.
    pools: Mutex<Vec<(Option<Id>, Client)>>,
}

impl Pools {
    pub(crate) fn new(
        own: Option<Client>,
        connect: Duration,
        direct: bool,
    ) -> Result<Self, RequestFailure> {
        let pools = Self { connect, direct, own, pools: Mutex::default() };
        lock(&pools.pools).push((None, pools.pool()?));
        Ok(pools)
    }

    fn pool(&self) -> Result<Client, RequestFailure> {
        // A redirect would turn the POST into a GET, whose error hides the cause.
        let builder = Client::builder().connect_timeout(self.connect).redirect(Policy::none());
        let builder = if self.direct { builder.no_proxy() } else { builder };
        let pool = self.own.clone().map_or_else(|| builder.build(), Ok);
        pool.map_err(|why| failure(ErrorKind::Config, "cannot set up HTTP".to_owned(), why))
    }

    pub(super) fn of(&self, runtime: Id) -> Result<Client, RequestFailure> {
        let mut pools = lock(&self.pools);
        for (owner, pool) in pools.iter_mut() {
            if *owner.get_or_insert(runtime) == runtime {
                return Ok(pool.clone());
            }
        }
        pools.insert(0, (Some(runtime), self.pool()?));
        pools.truncate(KEPT);
        Ok(pools[0].1.clone())
    }
}
