//! One extraction as a [`Task`]: it builds the caller's value from each reply, and checks it.

use std::sync::Arc;

use deepseek_typed_quotes::Quotes;
use deepseek_typed_runtime::lean::Boxed;
use deepseek_typed_runtime::{Decoded, Node, Pieces, Problem, Source, SourceCoverage, Tree};
use serde::de::DeserializeOwned;

use super::dialogue::{Dialogue, Reviewed};
use super::prompt::PromptSettings;
use super::revisions::Rejection;
use super::secrets::Secrets;
use super::task::{Conversation, Task};
use crate::outcome::{Result, Verdict};
use crate::protocol::{Input, Message, Reply, Request, blank_input};

/// One of the caller's tests of a finished value.
pub(super) type Check<T> = Arc<dyn Fn(&T) -> Result<(), Problem> + Send + Sync>;

/// What the model is to read.
pub(crate) struct ExtractionInput {
    pub input: Input,
    /// Set if `input` is one chunk of a longer text.
    pub chunk: Option<ChunkPosition>,
    /// Whether the answer is to keep its list as JSON, as a stream of items and a chunk need.
    pub keep_items: bool,
}

/// Where a chunk stands in its document. Spans count from the document's start.
#[cfg_attr(not(feature = "documents"), expect(dead_code, reason = "only a long text has chunks"))]
pub(crate) enum ChunkPosition {
    /// It is one stretch of the document.
    Stretch {
        /// The chunk's first byte in the document.
        offset: usize,
        /// A message to send before the chunk. The model reads it, but nothing is quoted from it.
        context: Option<String>,
    },
    /// It is the excerpt of a second look.
    Excerpt(Pieces),
}

impl ExtractionInput {
    pub(crate) fn whole(input: Input) -> Self {
        Self { input, chunk: None, keep_items: false }
    }

    /// Fails if there is nothing to read. A long text is checked as a whole, and not by the chunk.
    pub(crate) fn check_not_blank(&self) -> Result<()> {
        if self.chunk.is_none() && self.input.is_blank() {
            return Err(blank_input());
        }
        Ok(())
    }

    /// The text that quotes are held against.
    pub(crate) fn source(&self) -> Source<'static> {
        let coverage = match &self.chunk {
            _ if !self.input.is_only_text() => SourceCoverage::Part,
            None => SourceCoverage::Whole(0),
            Some(ChunkPosition::Stretch { offset, .. }) => SourceCoverage::Whole(*offset),
            Some(ChunkPosition::Excerpt(_)) => SourceCoverage::Messages,
        };
        let mut source = Source::new(self.input.text.clone(), coverage);
        if let Some(ChunkPosition::Excerpt(pieces)) = &self.chunk {
            source.pieces = pieces.clone();
        }
        source
    }

    fn kind(&self) -> InputKind {
        InputKind {
            keep_items: self.keep_items,
            is_chunk: self.chunk.is_some(),
            is_second_look: matches!(self.chunk, Some(ChunkPosition::Excerpt(_))),
        }
    }

    fn into_dialogue(self, settings: Arc<PromptSettings>) -> Boxed<Dialogue> {
        let source = self.source();
        let mut messages = Vec::new();
        if let Some(ChunkPosition::Stretch { context: Some(context), .. }) = self.chunk {
            messages.push(Message::User(Input::new(context)));
        }
        messages.push(Message::User(self.input));
        Boxed::new(Dialogue::new(settings, source, messages))
    }
}

/// What an accepted reply holds.
pub(crate) struct Answer<T> {
    pub value: T,
    pub notes: Boxed<Notes>,
}

/// What comes with a value. It has no type of the caller's, so it is compiled once for all.
pub(crate) struct Notes {
    pub quotes: Quotes,
    /// Those of the `Checked` parts that are invalid.
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// The items of the list, if the input asked to keep them.
    #[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client asks to"))]
    pub items: Option<KeptItems>,
    /// Whether it passes without the caller's checks, as an empty list from a second look does. A
    /// check that wants items would push the model to add the rows that it left out on purpose.
    pub skips_checks: bool,
}

/// The items of an accepted list as serde read them: repaired, and with their quotes placed.
#[derive(Default)]
#[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client asks for them"))]
pub(crate) struct KeptItems {
    pub tree: Tree<'static>,
    pub nodes: Vec<Node>,
}

impl Notes {
    fn of(reviewed: &Reviewed, dialogue: &Dialogue, kind: InputKind) -> Boxed<Self> {
        let decoded = &reviewed.decoded;
        let problems = decoded.verdict.problems.iter().map(Problem::without_null_offer).collect();
        let quotes = decoded.quotes().into_iter();
        let quotes = quotes.map(|(path, quote)| (path.to_string(), quote.into())).collect();

        let mut warnings = reviewed.warnings.clone();
        if !kind.is_chunk {
            warnings.append(&mut decoded.warnings(dialogue.settings.root, &dialogue.source));
        }
        let items = if kind.keep_items { KeptItems::of(decoded) } else { None };
        let is_empty = items.as_ref().is_some_and(|items| items.nodes.is_empty());
        let skips_checks = kind.is_second_look && is_empty;
        Boxed::new(Self { quotes, problems, warnings, items, skips_checks })
    }
}

impl KeptItems {
    fn of(decoded: &Decoded) -> Option<Self> {
        let nodes = decoded.tree.children(decoded.verdict.value?).collect();
        Some(Self { tree: decoded.tree.detached(), nodes })
    }
}

pub(crate) struct Extraction<T> {
    dialogue: Boxed<Dialogue>,
    checks: Vec<Check<T>>,
    kind: InputKind,
}

#[derive(Clone, Copy)]
struct InputKind {
    keep_items: bool,
    /// The quotes of a chunk get their warnings later, in the joined list.
    is_chunk: bool,
    is_second_look: bool,
}

impl<T: DeserializeOwned> Extraction<T> {
    pub(super) fn new(
        settings: Arc<PromptSettings>,
        checks: Vec<Check<T>>,
        input: ExtractionInput,
    ) -> Self {
        let kind = input.kind();
        Self { dialogue: input.into_dialogue(settings), checks, kind }
    }

    fn build(&self, reviewed: Reviewed) -> Verdict<Answer<T>> {
        let verdict = reviewed.decoded.build(|value| T::deserialize(value));
        verdict
            .map(|value| Answer { value, notes: Notes::of(&reviewed, &self.dialogue, self.kind) })
    }

    fn run_checks(&self, answer: &Answer<T>) -> Vec<Problem> {
        if answer.notes.skips_checks {
            return Vec::new();
        }
        self.checks.iter().filter_map(|check| check(&answer.value).err()).collect()
    }
}

impl<T: DeserializeOwned> Conversation for Extraction<T> {
    fn model(&self) -> &str {
        &self.dialogue.settings.options.model
    }

    fn messages(&self) -> &[Message] {
        &self.dialogue.messages
    }

    fn request(&self) -> Result<Request<'_>> {
        self.dialogue.request()
    }

    fn reject(&mut self, reply: Reply, rejection: &Rejection) -> Result<()> {
        self.dialogue.reject(reply, rejection)
    }
}

impl<T: DeserializeOwned> Task for Extraction<T> {
    type Finding = Answer<T>;
    type Output = Answer<T>;

    fn judge(&self, reply: &mut Reply) -> Verdict<Answer<T>> {
        self.build(self.dialogue.review(reply)).check(|answer| self.run_checks(answer))
    }

    fn is_flawless(answer: &Answer<T>) -> bool {
        answer.notes.problems.is_empty()
    }

    fn fall_back(&mut self, secrets: &Secrets, warning: Option<Problem>) -> Option<Answer<T>> {
        let mut best = self.dialogue.take_best(secrets)?;
        best.warnings.extend(warning);
        self.build(best).value
    }

    fn accept(&mut self, _reply: Reply, answer: Answer<T>) -> Result<Option<Answer<T>>> {
        Ok(Some(answer))
    }
}
