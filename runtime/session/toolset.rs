//! A set of tools as one type.
#![allow(missing_docs, reason = "but for two types, reachable only through the hidden module")]

use std::fmt::Display;

use serde::Serialize;

use crate::json::{DeserializeError, Subtree};
use crate::schema::Tool;
use crate::schema::render::Out;
use crate::schema::shape::{each, hash};

/// The tools of a chat: an enum with one variant for each, a lone
/// [`DeepSeekTool`](trait@crate::DeepSeekTool), [`RawCall`] for those known at run time, or `()` for none.
///
/// Implement it with [the derive](macro@crate::Toolset), or with [`tools`](macro@crate::tools).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    note = "for one tool, derive `DeepSeekTool`; if it derives `JsonOutput` or `Schema`, replace that derive",
    note = "for several, derive `Toolset` on an enum of them; `()` has no tools"
)]
pub trait Toolset: Sized {
    #[doc(hidden)]
    const __SET: Set;

    /// Builds the call, if it is of a tool in this set.
    #[doc(hidden)]
    fn __call(called: Called<'_>) -> Option<Result<Self, DeserializeError>>;
}

/// A call of a tool that was added with `Chat::tool`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawCall {
    /// The name that the tool was added under.
    pub name: String,
    /// A JSON object with no key twice. It has not been checked against the tool's schema.
    pub arguments: serde_json::Value,
}

#[derive(Clone, Copy)]
pub enum Called<'a> {
    Typed(&'a str, Subtree<'a>),
    Raw(&'a RawCall),
}

pub enum Set {
    /// Its name, the hash of that, and a function, so that no text is rendered for a check of names.
    One(&'static str, u64, fn() -> &'static Tool),
    Many(&'static [Set]),
    Other,
}

impl Toolset for () {
    const __SET: Set = Set::Many(&[]);

    fn __call(_: Called<'_>) -> Option<Result<Self, DeserializeError>> {
        None
    }
}

impl Toolset for RawCall {
    const __SET: Set = Set::Other;

    fn __call(called: Called<'_>) -> Option<Result<Self, DeserializeError>> {
        if let Called::Raw(call) = called { Some(Ok(call.clone())) } else { None }
    }
}

pub(crate) const MAX_TOOLS: usize = 128;

impl Set {
    pub const fn of<T: crate::DeepSeekTool>() -> Self {
        Self::One(T::NAME, hash(T::NAME, 1), || const { &Tool::of::<T>() })
    }

    pub(crate) fn tools(&self) -> Vec<&'static Tool> {
        match self {
            Self::One(.., tool) => vec![tool()],
            Self::Many(sets) => sets.iter().flat_map(Self::tools).collect(),
            Self::Other => Vec::new(),
        }
    }

    /// How many members are `like` this one, or with `None` how many are tools.
    pub(crate) const fn count(&self, like: Option<&Self>) -> usize {
        let mut count = 0;
        match (self, like) {
            (Self::Many(sets), _) => each!(set in sets => count += set.count(like)),
            (Self::One(_, ours, _), Some(Self::One(_, theirs, _))) => {
                count += (*ours == *theirs) as usize
            }
            (Self::One(..), None) | (Self::Other, Some(Self::Other)) => count += 1,
            _ => {}
        }
        count
    }

    /// Checks the variant at `index` against those before it.
    #[track_caller]
    pub const fn check(variants: &'static [Self], index: usize) {
        let so_far = Self::Many(variants.split_at(index + 1).0);
        let count = so_far.count(None);
        assert!(count <= MAX_TOOLS, "a request takes at most 128 tools; split this toolset");
        variants[index].check_among(&so_far);
    }

    #[track_caller]
    const fn check_among(&self, all: &Self) {
        const REMEDY: &str = "`; rename one with `#[deepseek(name = \"..\")]`";
        match self {
            Self::Many(sets) => each!(set in sets => set.check_among(all)),
            _ if all.count(Some(self)) == 1 => {}
            Self::One(name, ..) => Out::fail(&["two tools are named `", name, REMEDY]),
            Self::Other => panic!("two variants are marked `other`; keep one"),
        }
    }
}

/// A tool's result as the model gets it: a string as it is, anything else as JSON.
pub fn result_text(output: impl Serialize) -> Result<String, String> {
    let json = serde_json::to_string(&output)
        .map_err(|why| format!("the tool's result does not serialise: {why}"))?;
    Ok(if json.starts_with('"') { serde_json::from_str(&json).unwrap_or(json) } else { json })
}

/// What a method of `#[tools]` gave. An inherent method wins over a trait's, which tells a `Result`
/// from any other value even behind an alias.
pub struct Returned<T>(pub T);

impl<V, E> Returned<Result<V, E>> {
    pub fn __text(self) -> Result<String, String>
    where
        V: Serialize,
        E: Display,
    {
        self.0.map_err(|why| why.to_string()).and_then(result_text)
    }
}

pub trait Plain {
    fn __text(self) -> Result<String, String>;
}

impl<T: Serialize> Plain for Returned<T> {
    fn __text(self) -> Result<String, String> {
        result_text(self.0)
    }
}
