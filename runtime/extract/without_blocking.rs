//! Stands in for the blocking methods of extraction while the feature `blocking` is off.
//!
//! The compiler would say only that there is no such method. A call of a stand-in fails too, with an
//! error that names the feature.

use super::extractor::Extractor;
use crate::outcome::Result;
use crate::session::Extracted;

/// No type has this trait.
#[diagnostic::on_unimplemented(
    message = "the blocking methods need deepseek-typed's feature `blocking`",
    label = "this call needs the feature",
    note = "enable it with `cargo add deepseek-typed --features blocking`, or await the method without `_blocking`"
)]
pub trait BlockingFeature {
    /// The body of a stand-in, which can never run.
    fn unreachable(&self) -> !;
}

#[doc(hidden)]
impl<T> Extractor<T> {
    pub fn extract_blocking(&self, text: impl BlockingFeature) -> Result<Extracted<T>> {
        text.unreachable()
    }
}
