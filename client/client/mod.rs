//! All I/O: sockets, clocks, files and traces.
//!
//! From the top down:
//!
//! - [`Driver`] runs the ask-again loop of `session/`, with the cache in front of it.
//! - [`Sender`] gets one request answered, through retries and within the deadline.
//! - `flight` sends it once, when the limiter and the budget allow.
//! - `transport/` carries bytes, over HTTP or from a mock's script.
//!
//! [`Client`] holds the settings and the connections that they all share.

mod background;
mod backoff;
#[cfg(feature = "blocking")]
mod blocking;
mod builder;
#[cfg(feature = "cache")]
mod cache;
mod credentials;
mod deadline;
mod driver;
mod endpoint;
mod events;
mod flight;
mod handle;
mod incoming;
mod limiter;
mod meter;
#[cfg(feature = "testing")]
mod mock;
mod received;
mod sender;
mod spending;
mod trace;
mod transport;

#[cfg(feature = "blocking")]
pub(crate) use blocking::block_on;
pub use builder::ClientBuilder;
pub(crate) use driver::{AsyncCheck, Driver};
pub(crate) use events::{EventQueue, Signal};
pub use handle::Client;
pub(crate) use limiter::ConcurrencyLimiter;
pub(crate) use meter::LostUsage;
#[cfg(feature = "testing")]
pub use mock::Mock;
pub(crate) use sender::Sender;
pub(crate) use trace::TraceSpan;
#[cfg(feature = "documents")]
pub(crate) use {
    endpoint::Endpoint,
    received::Received,
    sender::{Operation, Recovery},
    transport::HttpRequest,
};
