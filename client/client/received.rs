//! A reply as the server or the cache gives it.

use crate::protocol::Reply;
use crate::session::Delivery;

/// A response that holds a reply.
pub(crate) struct Received {
    pub reply: Reply,
    pub delivery: Delivery,
    /// The body as it came, if the client has a cache to store it in.
    #[cfg(feature = "cache")]
    pub body: Option<Vec<u8>>,
}
