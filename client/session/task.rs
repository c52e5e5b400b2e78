//! What the ask-again loop needs to know about the job in hand.

use deepseek_typed_runtime::Problem;

use super::revisions::Rejection;
use super::secrets::Secrets;
use crate::outcome::{ErrorKind, Result, Verdict};
use crate::protocol::{Message, Reply, Request};

/// What it takes to send the next request of a [`Task`], and to ask again.
///
/// It has no type of the caller's. So the code that sends is compiled once, and not for each type.
pub(crate) trait Conversation: Send + Sync {
    /// The name of the model that is asked.
    fn model(&self) -> &str;

    /// The messages so far.
    fn messages(&self) -> &[Message];

    /// The request for the conversation as it stands, with default overrides.
    fn request(&self) -> Result<Request<'_>>;

    /// Called once for each reply that was paid for, whatever becomes of it.
    fn count(&mut self, _reply: &Reply) {}

    /// Adds a bad reply to the conversation, followed by its correction.
    fn reject(&mut self, reply: Reply, rejection: &Rejection) -> Result<()>;

    /// A limit of the task's own that forbids another request.
    fn limit_reached(&self) -> Option<Limit> {
        None
    }
}

/// A conversation with a goal: one extraction, or one step of a chat.
///
/// A task owns the messages and knows what a good reply is. It does not count attempts or
/// handle replies that were cut off; `AskLoop` does.
pub(crate) trait Task: Conversation {
    /// What a good reply holds.
    type Finding;
    /// What the task ends with.
    type Output;

    /// Decides what a finished reply amounts to. It may change the reply to the form in which the
    /// conversation is to keep it.
    fn judge(&self, reply: &mut Reply) -> Verdict<Self::Finding>;

    /// Whether a finding that has passed every check is accepted. One with invalid parts is not, but
    /// it may be kept for [`fall_back`](Self::fall_back).
    fn is_flawless(_finding: &Self::Finding) -> bool {
        true
    }

    /// The best finding that was kept, once it is clear that no better one will come. Its invalid
    /// parts hold none of `secrets`, and `warning` is among its warnings.
    fn fall_back(&mut self, _secrets: &Secrets, _warning: Option<Problem>) -> Option<Self::Output> {
        None
    }

    /// Takes a good reply. `None` means that the task needs another one.
    fn accept(&mut self, reply: Reply, finding: Self::Finding) -> Result<Option<Self::Output>>;
}

/// A limit that has been reached.
pub(crate) struct Limit {
    pub kind: ErrorKind,
    /// Names the limit and the remedy.
    pub message: String,
}
