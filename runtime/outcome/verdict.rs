//! What was made of one reply: a value or its problems, and the repairs on the way.
//!
//! The decoder gives a first verdict, and each later check may turn it into a rejection.

use super::problem::Problem;
use super::repair::Repairs;

/// Why the decoder gave up on a reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fatal {
    /// The reply or the input is past a limit of size or nesting.
    TooLarge,
    /// The type cannot read what it asks for, which is the program's mistake.
    WrongType,
}

/// A value of type `V`, or its problems. A caller that has further reasons to give up names them
/// in an `F` of its own.
#[derive(Clone)]
pub struct Verdict<V, F = Fatal> {
    /// What the caller can go on with. It is `None` if the reply is rejected.
    pub value: Option<V>,
    /// What it took to read the reply.
    pub repairs: Repairs,
    /// A verdict with a value can have problems too, as for a reply with one good call and one bad.
    pub problems: Vec<Problem>,
    /// Set if asking the same again would not help.
    pub fatal: Option<F>,
}

impl<V, F> Verdict<V, F> {
    /// Accepts `value`, with no repairs.
    pub fn accept(value: V) -> Self {
        Self { value: Some(value), repairs: Repairs::default(), problems: Vec::new(), fatal: None }
    }

    /// Rejects the reply as a whole. The model is told `message`, and may be asked again.
    pub fn reject(message: &str) -> Self {
        Self::with_problems(vec![Problem::whole(message)])
    }

    /// Rejects the reply for these problems.
    pub(crate) fn with_problems(problems: Vec<Problem>) -> Self {
        Self { value: None, repairs: Repairs::default(), problems, fatal: None }
    }

    /// Rejects the reply for a reason that no correction can remove.
    pub fn fail(reason: impl Into<F>, message: &str) -> Self {
        Self { fatal: Some(reason.into()), ..Self::reject(message) }
    }

    /// Passes the value, if there is one, to `step`, which may still reject it.
    pub fn and_then<W>(self, step: impl FnOnce(V) -> Result<W, Vec<Problem>>) -> Verdict<W, F> {
        let mut problems = self.problems;
        let value = match self.value.map(step) {
            Some(Ok(value)) => Some(value),
            Some(Err(more_problems)) => {
                problems.extend(more_problems);
                None
            }
            None => None,
        };
        Verdict { value, repairs: self.repairs, problems, fatal: self.fatal }
    }

    /// Changes the value, if there is one.
    pub fn map<W>(self, change: impl FnOnce(V) -> W) -> Verdict<W, F> {
        self.and_then(|value| Ok(change(value)))
    }

    /// Rejects the value if `find_problems` finds any.
    pub fn check(self, find_problems: impl FnOnce(&V) -> Vec<Problem>) -> Self {
        self.and_then(|value| {
            let problems = find_problems(&value);
            if problems.is_empty() { Ok(value) } else { Err(problems) }
        })
    }
}
