//! The kind of answer that ends a turn: free text, or a value of a type.

use std::fmt::Display;
use std::sync::Arc;

use deepseek_typed_runtime::{DeserializeError, Problem, Schema, Subtree, Tool, names};
use serde::de::DeserializeOwned;

/// A turn ends with an `A`.
pub(super) enum Goal<A> {
    /// Free text. The function shows the compiler that `A` is `String` here.
    Text(fn(String) -> A),
    Typed(TypedAnswer<A>),
}

impl Goal<String> {
    pub(super) const TEXT: Self = Self::Text(|text| text);
}

impl<A> Goal<A> {
    pub(super) fn typed(&self) -> Option<&TypedAnswer<A>> {
        match self {
            Self::Typed(answer) => Some(answer),
            Self::Text(_) => None,
        }
    }
}

pub(super) struct TypedAnswer<A> {
    /// The name of the tool that gives the answer. It differs from every other tool's.
    pub tool_name: String,
    pub tool: &'static Tool,
    pub channel: AnswerChannel,
    /// The identity of `A`, to pick the checks that are meant for it.
    pub type_id: u64,
    pub deserialize: fn(Subtree) -> Result<A, DeserializeError>,
}

/// How the model is asked to give a typed answer. Strict tools cannot go with `response_format`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AnswerChannel {
    /// As the call of one more tool.
    Tool,
    /// As JSON in the content. Tools stand at the start of a prompt, so to add one in mid-chat
    /// would lose the service's cache of the whole conversation.
    Content,
}

/// A name for the answer's tool that cannot be mistaken for any of `taken`.
pub(super) fn unused_tool_name(preferred: &str, taken: &[&str]) -> String {
    let mut name = preferred.to_owned();
    let mut serial = 0;
    while taken.iter().any(|other| names::alike(other, &name)) {
        serial += 1;
        name = format!("final_answer_{serial}");
    }
    name
}

/// Reads an answer and tests it.
type ErasedCheck = Arc<dyn Fn(Subtree) -> Option<Problem> + Send + Sync>;

/// One of the caller's tests of a typed answer. A chat holds those for all types in one list, so
/// each reads the answer for itself.
#[derive(Clone)]
pub(super) struct AnswerCheck {
    pub type_id: u64,
    check: ErasedCheck,
}

impl AnswerCheck {
    pub(super) fn new<A: Schema + DeserializeOwned, E: Display>(
        check: impl Fn(&A) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        let check = move |answer: Subtree| {
            // An answer that cannot be read is rejected before any check runs.
            let answer = A::deserialize(answer).ok()?;
            let error = check(&answer).err()?;
            Some(Problem::whole(&error.to_string()))
        };
        Self { type_id: A::__ID, check: Arc::new(check) }
    }

    pub(super) fn find_problem(&self, answer: Subtree) -> Option<Problem> {
        (self.check)(answer)
    }
}
