//! What was made of one reply: a value or its problems, and the repairs on the way.
//!
//! The decoder gives a first verdict, and each later check may turn it into a rejection. The loop
//! in `session/` then decides from it whether to finish, to ask again or to give up.

use super::error::{Cause, Error};
use super::kind::ErrorKind;
use super::problem::Problem;
use super::repair::Repairs;

#[derive(Clone)]
pub(crate) struct Verdict<V> {
    /// What the caller can go on with. It is `None` if the reply is rejected.
    pub value: Option<V>,
    pub repairs: Repairs,
    /// A verdict with a value can have problems too, as for a reply with one good call and one bad.
    pub problems: Vec<Problem>,
    /// Set if asking the same again would not help.
    pub fatal: Option<ErrorKind>,
    /// The caller's own error, if one of its checks aborted.
    pub cause: Option<Cause>,
}

impl<V> Verdict<V> {
    pub(crate) fn accept(value: V) -> Self {
        Self {
            value: Some(value),
            repairs: Repairs::default(),
            problems: Vec::new(),
            fatal: None,
            cause: None,
        }
    }

    /// Rejects the reply as a whole. The model is told `message`, and may be asked again.
    pub(crate) fn reject(message: &str) -> Self {
        Self::with_problems(vec![Problem::whole(message)])
    }

    /// Rejects the reply for these problems.
    pub(crate) fn with_problems(problems: Vec<Problem>) -> Self {
        Self { value: None, repairs: Repairs::default(), problems, fatal: None, cause: None }
    }

    /// Rejects the reply for a reason that no correction can remove.
    pub(crate) fn fail(kind: ErrorKind, message: &str) -> Self {
        Self { fatal: Some(kind), ..Self::reject(message) }
    }

    /// Passes the value, if there is one, to `step`, which may still reject it.
    pub(crate) fn and_then<W>(self, step: impl FnOnce(V) -> Result<W, Vec<Problem>>) -> Verdict<W> {
        let mut problems = self.problems;
        let value = match self.value.map(step) {
            Some(Ok(value)) => Some(value),
            Some(Err(more_problems)) => {
                problems.extend(more_problems);
                None
            }
            None => None,
        };
        Verdict { value, repairs: self.repairs, problems, fatal: self.fatal, cause: self.cause }
    }

    pub(crate) fn map<W>(self, change: impl FnOnce(V) -> W) -> Verdict<W> {
        self.and_then(|value| Ok(change(value)))
    }

    /// Rejects the value if `find_problems` finds any.
    pub(crate) fn check(self, find_problems: impl FnOnce(&V) -> Vec<Problem>) -> Self {
        self.and_then(|value| {
            let problems = find_problems(&value);
            if problems.is_empty() { Ok(value) } else { Err(problems) }
        })
    }

    /// The value, or an error whose message is `lead` and then the problems.
    pub(crate) fn into_result(self, lead: &str) -> Result<V, Error> {
        let Some(value) = self.value else {
            let kind = self.fatal.unwrap_or(ErrorKind::Invalid);
            return Err(Error::rejected(kind, lead, self.problems));
        };
        Ok(value)
    }
}
