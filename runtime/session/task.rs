//! What the ask-again loop needs to know about the job in hand.

use crate::outcome::{ErrorKind, Result, Verdict};
use crate::protocol::{Reply, Request};

/// A conversation with a goal: one extraction, or one step of a chat.
///
/// A task owns the messages and knows what a good reply is. It does not count attempts, word
/// corrections or handle replies that were cut off; `AskLoop` does.
pub(crate) trait Task {
    /// What a good reply holds.
    type Finding;
    /// What the task ends with.
    type Output;

    /// The name of the model that is asked.
    fn model(&self) -> &str;

    /// The request for the conversation as it stands, with default overrides.
    fn request(&self) -> Result<Request<'_>>;

    /// Decides what a finished reply amounts to. It may change the reply to the form in which the
    /// conversation is to keep it.
    fn judge(&mut self, reply: &mut Reply) -> Verdict<Self::Finding>;

    /// Looks at a finding that has passed every check, and gives it back to have it accepted.
    ///
    /// A finding may be usable and yet have invalid parts. The task then keeps it for
    /// [`fall_back`](Self::fall_back) and gives `None`, so that the model is asked again.
    fn hold_if_flawed(&mut self, finding: Self::Finding) -> Option<Self::Finding> {
        Some(finding)
    }

    /// The best finding that was held, once it is clear that no better one will come.
    fn fall_back(&mut self) -> Option<Self::Output> {
        None
    }

    /// Takes a good reply. `None` means that the task needs another one.
    fn accept(&mut self, reply: Reply, finding: Self::Finding) -> Result<Option<Self::Output>>;

    /// Adds a bad reply to the conversation, followed by `correction`.
    fn reject(&mut self, reply: Reply, correction: String) -> Result<()>;

    /// Called once for each reply that was paid for, whatever becomes of it.
    fn count(&mut self, _reply: &Reply) {}

    /// A limit of the task's own that forbids another request.
    fn limit_reached(&self) -> Option<Limit> {
        None
    }
}

/// A limit that has been reached.
pub(crate) struct Limit {
    pub kind: ErrorKind,
    /// Names the limit and the remedy.
    pub message: String,
}
