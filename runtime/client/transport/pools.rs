//! Pools of connections. A connection is driven by the runtime that made it, and hangs while that
//! one is idle, so each runtime has a pool of its own.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::runtime::Id;

use super::http::failure;
use crate::ErrorKind;
use crate::wire::Fault;

/// How many runtimes keep their pool.
const KEPT: usize = 64;

pub(in crate::client) enum Pools {
    Callers(reqwest::Client),
    Ours {
        connect_timeout: Duration,
        loopback: bool,
        /// The first is made early to check the settings, and belongs to no runtime until it is used.
        pools: Mutex<Vec<(Option<Id>, reqwest::Client)>>,
    },
}

fn pool(connect_timeout: Duration, loopback: bool) -> Result<reqwest::Client, Fault> {
    // A redirect would turn the POST into a GET, whose error hides the cause.
    let builder = reqwest::Client::builder()
        .connect_timeout(connect_timeout)
        .redirect(reqwest::redirect::Policy::none());
    let builder = if loopback { builder.no_proxy() } else { builder };
    builder.build().map_err(|why| failure(ErrorKind::Config, "cannot set up HTTP".to_owned(), why))
}

impl Pools {
    pub(in crate::client) fn new(connect_timeout: Duration, loopback: bool) -> Result<Self, Fault> {
        let pools = Mutex::new(vec![(None, pool(connect_timeout, loopback)?)]);
        Ok(Self::Ours { connect_timeout, loopback, pools })
    }

    pub(super) fn of(&self, runtime: Id) -> Result<reqwest::Client, Fault> {
        let (mut pools, new) = match self {
            Self::Callers(pool) => return Ok(pool.clone()),
            Self::Ours { connect_timeout, loopback, pools } => {
                (pools.lock().unwrap_or_else(PoisonError::into_inner), || {
                    pool(*connect_timeout, *loopback)
                })
            }
        };
        if let Some((owner, pool)) =
            pools.iter_mut().find(|(owner, _)| owner.is_none_or(|id| id == runtime))
        {
            *owner = Some(runtime);
            return Ok(pool.clone());
        }
        pools.insert(0, (Some(runtime), new()?));
        pools.truncate(KEPT);
        Ok(pools[0].1.clone())
    }
}
