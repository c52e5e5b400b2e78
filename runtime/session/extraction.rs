//! One extraction as a [`Task`]: its messages so far, and the judging of each reply.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::correction::rejection;
use super::echo::{ECHO, Evidence};
use super::payload::decode_reply;
use super::prompt::PromptSettings;
use super::task::Task;
use crate::decode::Decoded;
use crate::json::{Node, Tree};
use crate::outcome::{Problem, Result, Verdict};
use crate::protocol::{Input, Message, Reply, Request};
use crate::quote::{Quotes, Source, SourceCoverage};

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

/// Where a chunk stands in its document.
pub(crate) struct ChunkPosition {
    /// The chunk's first byte in the document. Spans count from the document's start.
    pub offset: usize,
    /// A message to send before the chunk. The model reads it, but nothing is quoted from it.
    pub context: Option<String>,
}

impl ExtractionInput {
    pub(crate) fn whole(input: Input) -> Self {
        Self { input, chunk: None, keep_items: false }
    }

    /// The text that quotes are held against.
    pub(crate) fn source(&self) -> Source<'static> {
        let offset = self.chunk.as_ref().map_or(0, |chunk| chunk.offset);
        let has_images = !self.input.images.is_empty();
        let coverage =
            if has_images { SourceCoverage::Part } else { SourceCoverage::Whole(offset) };
        Source::new(self.input.text.clone(), coverage)
    }

    fn into_messages(self) -> Vec<Message> {
        let question = Message::User(self.input);
        match self.chunk.and_then(|chunk| chunk.context) {
            Some(context) => vec![Message::User(Input::new(context)), question],
            None => vec![question],
        }
    }
}

/// What an accepted reply holds.
pub(crate) struct Answer<T> {
    pub value: T,
    pub quotes: Quotes,
    /// The items of the list, if the input asked to keep them.
    pub items: Option<KeptItems>,
}

/// The items of an accepted list as serde read them: repaired, and with their quotes placed.
#[derive(Default)]
pub(crate) struct KeptItems {
    pub tree: Tree<'static>,
    pub nodes: Vec<Node>,
}

pub(crate) struct Extraction<T> {
    settings: Arc<PromptSettings>,
    checks: Vec<Check<T>>,
    source: Source<'static>,
    keep_items: bool,
    /// The input, and then each rejected reply with its correction.
    conversation: Vec<Message>,
    /// Whether the model has been told that it repeated the prompt's example.
    warned_of_echo: bool,
}

impl<T: DeserializeOwned> Extraction<T> {
    pub(super) fn new(
        settings: Arc<PromptSettings>,
        checks: Vec<Check<T>>,
        input: ExtractionInput,
    ) -> Self {
        Self {
            settings,
            checks,
            source: input.source(),
            keep_items: input.keep_items,
            conversation: input.into_messages(),
            warned_of_echo: false,
        }
    }

    fn is_echo(&self, decoded: &Decoded) -> bool {
        let Some(answer) = decoded.verdict.value else {
            return false;
        };
        let Ok(prompt) = self.settings.prompt() else {
            return false;
        };
        let Some(example) = &prompt.shown_example else {
            return false;
        };
        let evidence = Evidence { input: &self.source.text, insists: self.warned_of_echo };
        example.is_echoed_by(&decoded.tree, answer, &evidence)
    }

    fn run_checks(&self, value: &T) -> Vec<Problem> {
        self.checks.iter().filter_map(|check| check(value).err()).collect()
    }

    fn kept_items(&self, decoded: &Decoded) -> Option<KeptItems> {
        if !self.keep_items {
            return None;
        }
        let nodes = decoded.tree.children(decoded.verdict.value?).collect();
        Some(KeptItems { tree: decoded.tree.detached(), nodes })
    }

    /// The ids of all calls so far, those of the worked examples included.
    fn call_ids(&self) -> Result<HashSet<String>> {
        let messages = self.settings.prompt()?.examples.iter().chain(&self.conversation);
        Ok(messages.filter_map(Message::call_id).map(str::to_owned).collect())
    }
}

impl<T: DeserializeOwned> Task for Extraction<T> {
    type Finding = Answer<T>;
    type Output = Answer<T>;

    fn model(&self) -> &str {
        &self.settings.options.model
    }

    fn request(&self) -> Result<Request<'_>> {
        self.settings.request(&self.conversation)
    }

    fn judge(&mut self, reply: &mut Reply) -> Verdict<Answer<T>> {
        let options = self.settings.options.decoding(&self.source);
        let decoded = decode_reply(reply, self.settings.root, self.settings.mode(), options);
        if self.is_echo(&decoded) {
            self.warned_of_echo = true;
            return Verdict::reject(ECHO);
        }

        let built = decoded.build(|value| T::deserialize(value));
        let checked = built.check(|value| self.run_checks(value));
        checked.map(|value| Answer {
            value,
            quotes: decoded.quotes(),
            items: self.kept_items(&decoded),
        })
    }

    fn accept(&mut self, _reply: Reply, answer: Answer<T>) -> Result<Option<Answer<T>>> {
        Ok(Some(answer))
    }

    fn reject(&mut self, reply: Reply, correction: String) -> Result<()> {
        let mut message = reply.message;
        let call_ids = message.claim_ids(&mut self.call_ids()?);
        message.trim_runaway();

        self.conversation.push(Message::Assistant(message));
        self.conversation.extend(rejection(call_ids, correction));
        Ok(())
    }
}
