//! Spans and events for the `tracing` crate. Without the feature `tracing`, [`TraceSpan`] has the
//! same methods and does nothing, so its callers need no feature gates.

#[cfg(not(feature = "tracing"))]
mod silent;
#[cfg(feature = "tracing")]
mod spans;

#[cfg(not(feature = "tracing"))]
pub(crate) use silent::TraceSpan;
#[cfg(feature = "tracing")]
pub(crate) use spans::TraceSpan;
