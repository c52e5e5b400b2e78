//! What reading a response gives, in a form that belongs to neither API.

use super::Assistant;
use crate::outcome::{FinishReason, Usage};

/// The most that a body, a collected stream or one event may take. The longest reply that DeepSeek
/// can write is a few MiB.
pub(super) const MAX_REPLY_BYTES: usize = 16 << 20;

/// The model's answer to one request.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Reply {
    pub message: Assistant,
    pub finish: FinishReason,
    pub usage: Usage,
    /// The server's id of the response.
    pub id: Option<String>,
    /// The model that answered, which may differ from the one that was asked for.
    pub model: Option<String>,
    /// Why the model declined. It is empty if the model did not.
    pub refusal: String,
}

/// A piece of a reply that is still arriving.
#[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client streams"))]
pub(crate) enum Delta<'a> {
    Reasoning(&'a str),
    Text(&'a str),
    Arguments {
        /// A number that tells this call from the others of the reply.
        call: usize,
        name: &'a str,
        text: &'a str,
    },
}

/// Takes each [`Delta`] as it is read.
pub(crate) type Emit<'a> = &'a mut (dyn FnMut(Delta) + Send);

/// How much more of a body is of use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BodyNeeded {
    /// The outcome depends on the rest.
    All,
    /// The outcome is known, and stands if the rest is lost. The rest may add the usage, or the
    /// words of an error.
    Optional,
    Nothing,
}
