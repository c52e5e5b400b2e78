//! The manual: one page for each task, and reference pages with the exact rules.
//!
//! Start with the first task. Each task begins with a program that runs without a key.
//!
//! # Tasks
//!
//! 1. [Extract your first value](first_value)
//! 2. [Extract a table from a long document](long_documents)
//! 3. [Process many texts on a budget](batches)
//! 4. [Lower the bill](costs)
//! 5. [Give a model tools](chats)
//! 6. [Test and measure](testing)
//! 7. [Use another host or HTTP client](hosts)
//! 8. [Move from schemars, rig or rstructor](migrating)
//! 9. [Understand an error](errors)
//!
//! # Reference
//!
//! - [Types and attributes](types)
//! - [Modes and options](modes)
//! - [Quotes, numbers and dates](quotes)
//! - [Repairs](repairs)
//! - [Corrections, checked parts and patches](good_parts)
//! - [Streams](streams)
//! - [Scoring](scoring)
//! - [The cache and secrets](caching)
//! - [Traces](tracing)
//! - [Retries, timeouts and limits](limits)
//! - [The live check](live_check)

/// Makes a module of each file in `docs/`.
///
/// A page links to another as `[text][first-value]`, and defines that label at its end as
/// `first-value.md`, which suits a reader of the files. In Markdown the first definition of a label
/// counts, so those put before the page here send a reader of the rustdoc to the module instead.
macro_rules! pages {
    ($($module:ident: $file:literal,)*) => {
        pages!(@each [$($module: $file,)*] $($module: $file,)*);
    };
    (@each $all:tt $($module:ident: $file:literal,)*) => {
        $(pages!(@one $all $module: $file);)*
    };
    (@one [$($other:ident: $label:literal,)*] $module:ident: $file:literal) => {
        $(#[doc = concat!("[", $label, "]: crate::guide::", stringify!($other))])*
        #[doc = ""]
        #[doc = include_str!(concat!("../docs/", $file, ".md"))]
        pub mod $module {}
    };
}

pages! {
    first_value: "first-value",
    long_documents: "long-documents",
    batches: "batches",
    costs: "costs",
    chats: "chats",
    testing: "testing",
    hosts: "hosts",
    migrating: "migrating",
    errors: "errors",
    types: "types",
    modes: "modes",
    quotes: "quotes",
    repairs: "repairs",
    good_parts: "good-parts",
    streams: "streams",
    scoring: "scoring",
    caching: "caching",
    tracing: "tracing",
    limits: "limits",
    live_check: "live-check",
}
