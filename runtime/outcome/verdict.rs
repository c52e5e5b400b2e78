//! What was made of one reply.

use crate::outcome::Cause;
use crate::outcome::Repairs;
use crate::{Error, ErrorKind, Problem};

#[derive(Clone)]
pub(crate) struct Verdict<V> {
    /// What the caller can go on with. A reply with one good call and one bad has problems too.
    pub value: Option<V>,
    pub repairs: Repairs,
    pub problems: Vec<Problem>,
    /// Set where asking the same again would not help.
    pub fatal: Option<ErrorKind>,
    pub cause: Option<Cause>,
}

impl<V> Verdict<V> {
    /// The value, or an error that reads `lead` and then the problems.
    pub(crate) fn into_result(self, lead: &str) -> Result<V, Error> {
        let kind = self.fatal.unwrap_or(ErrorKind::Invalid);
        self.value.ok_or_else(|| Error::rejected(kind, lead, self.problems))
    }

    /// Goes on with the value, which `step` may still turn down.
    pub(crate) fn and_then<W>(self, step: impl FnOnce(V) -> Result<W, Vec<Problem>>) -> Verdict<W> {
        let Self { value, repairs, mut problems, fatal, cause } = self;
        let value = value.and_then(|value| step(value).map_err(|why| problems.extend(why)).ok());
        Verdict { value, repairs, problems, fatal, cause }
    }

    pub(crate) fn accept(value: V) -> Self {
        Self { value: Some(value), problems: Vec::new(), ..Self::refusal("") }
    }

    pub(crate) fn refusal(message: &str) -> Self {
        let problems = vec![Problem::whole(message)];
        Self { value: None, repairs: Repairs::default(), problems, fatal: None, cause: None }
    }

    pub(crate) fn failure(kind: ErrorKind, message: &str) -> Self {
        Self { fatal: Some(kind), ..Self::refusal(message) }
    }

    /// Turns the value down if the caller's checks have any objection to it.
    pub(crate) fn unless(self, objections: impl FnOnce(&V) -> Vec<String>) -> Self {
        self.and_then(|value| match &objections(&value)[..] {
            [] => Ok(value),
            all => Err(all.iter().map(|why| Problem::whole(why)).collect()),
        })
    }

    pub(crate) fn map<W>(self, change: impl FnOnce(V) -> W) -> Verdict<W> {
        self.and_then(|value| Ok(change(value)))
    }
}
