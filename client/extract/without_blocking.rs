//! Stands in for the blocking methods of extraction while the feature `blocking` is off.
//!
//! The compiler would say only that there is no such method. A call of a stand-in fails too, with an
//! error that names the feature.

use deepseek_typed_runtime::derived::BlockingFeature;

use super::extractor::Extractor;
use crate::outcome::Result;
use crate::session::Extracted;

#[doc(hidden)]
impl<T> Extractor<T> {
    pub fn extract_blocking(&self, text: impl BlockingFeature) -> Result<Extracted<T>> {
        text.unreachable()
    }
}
