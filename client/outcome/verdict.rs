//! The decoder's verdict on a reply, with all the reasons that a request has to give up.

use deepseek_typed_runtime::Fatal;

use super::error::{Cause, Error, Result};
use super::kind::ErrorKind;

/// The loop in `session/` decides from it whether to finish, to ask again or to give up.
pub(crate) type Verdict<V> = deepseek_typed_runtime::Verdict<V, FatalError>;

/// Why asking the same again would not help.
#[derive(Clone)]
pub(crate) struct FatalError {
    pub kind: ErrorKind,
    /// The caller's own error, if one of its checks aborted.
    pub cause: Option<Cause>,
}

impl From<ErrorKind> for FatalError {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, cause: None }
    }
}

impl From<Fatal> for FatalError {
    fn from(fatal: Fatal) -> Self {
        Self::from(match fatal {
            Fatal::TooLarge => ErrorKind::TooLarge,
            Fatal::WrongType => ErrorKind::Config,
        })
    }
}

/// The value of `verdict`, or an error whose message is `lead` and then the problems.
pub(crate) fn into_value<V>(verdict: Verdict<V>, lead: &str) -> Result<V> {
    let Some(value) = verdict.value else {
        let kind = verdict.fatal.map_or(ErrorKind::Invalid, |fatal| fatal.kind);
        return Err(Error::rejected(kind, lead, verdict.problems));
    };
    Ok(value)
}
