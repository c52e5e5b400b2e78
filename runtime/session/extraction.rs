//! One extraction as a [`Task`]: its messages so far, and the judging of each reply.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::correction::rejection;
use super::echo::{ECHO, Evidence};
use super::payload::decode_reply;
use super::prompt::{Mode, PromptSettings};
use super::revisions::Revisions;
use super::task::Task;
use crate::decode::{DecodeOptions, Decoded, PatchReading, decode};
use crate::json::{Node, Tree};
use crate::outcome::{Problem, Repairs, Result, Verdict};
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
        let has_images = !self.input.is_only_text();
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
    /// Those of the `Checked` parts that are invalid.
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// The items of the list, if the input asked to keep them.
    #[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client asks to"))]
    pub items: Option<KeptItems>,
}

/// The items of an accepted list as serde read them: repaired, and with their quotes placed.
#[derive(Default)]
#[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only a client asks for them"))]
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
    revisions: Revisions,
}

impl<T: DeserializeOwned> Extraction<T> {
    pub(super) fn new(
        settings: Arc<PromptSettings>,
        checks: Vec<Check<T>>,
        input: ExtractionInput,
    ) -> Self {
        let may_request_patch = settings.allow_patches && settings.mode() == Mode::Json;
        Self {
            revisions: Revisions::new(may_request_patch),
            settings,
            checks,
            source: input.source(),
            keep_items: input.keep_items,
            conversation: input.into_messages(),
            warned_of_echo: false,
        }
    }

    fn decode_options(&self) -> DecodeOptions<'_> {
        DecodeOptions { keep_good_parts: true, ..self.settings.options.decoding(&self.source) }
    }

    /// Decodes JSON that we have put together from replies, which needed `repairs`.
    fn decode_merged<'a>(&self, json: &'a str, repairs: Repairs) -> Decoded<'a> {
        let options = DecodeOptions { applied_repairs: repairs, ..self.decode_options() };
        decode(self.settings.root, &[json], &options)
    }

    /// Judges a reply that is meant as the whole answer.
    fn judge_whole(&mut self, reply: &Reply) -> Verdict<Answer<T>> {
        let options = self.decode_options();
        let decoded = decode_reply(reply, self.settings.root, self.settings.mode(), options);
        if self.is_echo(&decoded) {
            self.warned_of_echo = true;
            return Verdict::reject(ECHO);
        }
        if let Some(loss) = self.revisions.find_loss_in(&decoded) {
            return self.reject_unusable(loss);
        }

        let grafted_json = self.revisions.graft(&decoded);
        let decoded = match &grafted_json {
            Some(json) => self.decode_merged(json, decoded.verdict.repairs),
            None => decoded,
        };
        self.revisions.note_whole(&decoded);

        let mut verdict = self.build_and_check(&decoded);
        if !decoded.has_answer() {
            verdict.problems.extend(self.revisions.open_problems());
        }
        verdict
    }

    /// Rejects a reply that cannot take the place of the last. The last one's problems still stand.
    fn reject_unusable(&self, problem: Problem) -> Verdict<Answer<T>> {
        let mut problems = vec![problem];
        problems.extend(self.revisions.open_problems());
        Verdict::with_problems(problems)
    }

    fn build_and_check(&self, decoded: &Decoded) -> Verdict<Answer<T>> {
        self.build(decoded).check(|answer| self.run_checks(&answer.value))
    }

    fn build(&self, decoded: &Decoded) -> Verdict<Answer<T>> {
        decoded.build(|value| T::deserialize(value)).map(|value| {
            let quotes = decoded.quotes();
            Answer {
                value,
                warnings: self.source.warnings(&quotes),
                quotes,
                problems: decoded
                    .verdict
                    .problems
                    .iter()
                    .map(Problem::without_null_offer)
                    .collect(),
                items: self.kept_items(decoded),
            }
        })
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
        match self.revisions.read_patch(&reply.message.content, self.settings.root) {
            PatchReading::Patch(patched) => {
                let decoded = self.decode_merged(&patched.json, patched.repairs);
                self.revisions.note_patched(&patched, &decoded);
                self.build_and_check(&decoded)
            }
            PatchReading::Unusable(problem) => self.reject_unusable(problem),
            PatchReading::SomethingElse => self.judge_whole(reply),
        }
    }

    fn hold_if_flawed(&mut self, answer: Answer<T>) -> Option<Answer<T>> {
        if answer.problems.is_empty() {
            return Some(answer);
        }
        self.revisions.keep_current();
        None
    }

    /// The reply is kept as JSON and decoded again here. To hold a `T` across requests would make
    /// the extraction's future `Send` only if `T` is.
    fn fall_back(&mut self) -> Option<Answer<T>> {
        let best = self.revisions.take_best()?;
        self.build(&self.decode_merged(&best.json, best.repairs)).value
    }

    fn accept(&mut self, _reply: Reply, answer: Answer<T>) -> Result<Option<Answer<T>>> {
        Ok(Some(answer))
    }

    fn reject(&mut self, reply: Reply, correction: String) -> Result<()> {
        let correction = self.revisions.reject_current().unwrap_or(correction);

        let mut message = reply.message;
        let call_ids = message.claim_ids(&mut self.call_ids()?);
        message.trim_runaway();

        self.conversation.push(Message::Assistant(message));
        self.conversation.extend(rejection(call_ids, correction));
        Ok(())
    }
}
