//! What all the checks share.

/// An error is the message that the user will see: the mistake, and then its remedy.
pub(super) type CheckResult = Result<(), &'static str>;

/// How deeply lists and flattened types may nest before a check stops following them. Anything
/// deeper is taken to be a type that is its own content, which is reported where it is defined.
pub(super) const MAX_DEPTH: usize = 16;

/// The `?` operator, which const code cannot use.
macro_rules! const_try {
    ($result:expr) => {
        if let Err(error) = $result {
            return Err(error);
        }
    };
}
pub(super) use const_try;
