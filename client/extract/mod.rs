//! The public API of extraction: the derives' traits, the `Extractor`, its batches and its streams.
//!
//! All of it is a thin layer that starts a session and has the client drive it.

#[cfg(feature = "client")]
mod async_check;
#[cfg(feature = "client")]
mod batch;
#[cfg(feature = "client")]
mod extractor;
#[cfg(feature = "client")]
mod running;
#[cfg(feature = "client")]
mod stream;
mod traits;
#[cfg(all(feature = "client", not(feature = "blocking")))]
mod without_blocking;

pub use traits::{
    DeepSeekTool, JsonOutput, KeepOneDerive_JsonOutputIncludesSchema_DeepSeekToolIncludesBoth,
    call_of,
};
#[cfg(feature = "client")]
pub use {async_check::Reject, batch::Texts, extractor::Extractor};
#[cfg(feature = "documents")]
pub(crate) use {extractor::Job, running::RunningJobs};
