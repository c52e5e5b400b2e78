//! The messages of one extraction, and the reading of each reply in their light.
//!
//! Nothing here depends on the caller's type, so it is compiled once for all of them.

use std::collections::HashSet;
use std::sync::Arc;

use deepseek_typed_runtime::{DecodeOptions, Decoded, Problem, Repairs, Source, decode};

use super::correction::{Retry, correction, correction_messages};
use super::echo::{ECHO, Evidence};
use super::payload::decode_reply;
use super::prompt::{Mode, PromptSettings};
use super::revisions::{Rejection, Revisions};
use super::secrets::Secrets;
use crate::outcome::Result;
use crate::protocol::{Message, Reply, Request};
use crate::revise::{Patch, PatchReading, RejectedAnswer};

pub(super) struct Dialogue {
    pub settings: Arc<PromptSettings>,
    pub source: Source<'static>,
    /// The input, and then each rejected reply with its correction.
    pub messages: Vec<Message>,
    /// Whether the model has been told that it repeated the prompt's example.
    warned_of_echo: bool,
    revisions: Revisions,
}

/// A reply that has been held to the earlier ones.
pub(super) struct Reviewed<'a> {
    pub decoded: Decoded<'a>,
    /// One for each row or value that the corrections have removed.
    pub warnings: Vec<Problem>,
}

/// A reply as a whole answer. A patch has been merged into the answer that it mends.
struct Reading<'a> {
    decoded: Decoded<'a>,
    patch: Option<Patch>,
    is_echo: bool,
}

impl Dialogue {
    pub(super) fn new(
        settings: Arc<PromptSettings>,
        source: Source<'static>,
        messages: Vec<Message>,
    ) -> Self {
        let may_request_patch =
            settings.allow_patches && matches!(settings.mode(), Mode::Json | Mode::Rows);
        let revisions = Revisions::new(settings.root, may_request_patch);
        Self { settings, source, messages, warned_of_echo: false, revisions }
    }

    pub(super) fn request(&self) -> Result<Request<'_>> {
        self.settings.request(&self.messages)
    }

    pub(super) fn review<'a>(&self, reply: &'a Reply) -> Reviewed<'a> {
        let Reading { mut decoded, patch, .. } = self.read(reply);
        let warnings = self.revisions.review(&mut decoded, patch.as_ref());
        Reviewed { decoded, warnings }
    }

    /// Adds a rejected reply to the messages, followed by its correction.
    pub(super) fn reject(&mut self, reply: Reply, rejection: &Rejection) -> Result<()> {
        // The rows of a loop are no good rows, so the next reply is not held to them.
        let patch_request = if rejection.is_loop { None } else { self.remember(&reply, rejection) };

        let mut message = reply.message;
        let retry = match Retry::after(&message) {
            Retry::Answer if self.settings.mode() == Mode::Rows => Retry::Table,
            retry => retry,
        };
        let text = patch_request
            .unwrap_or_else(|| correction(rejection.problems, rejection.repeats, retry));
        let call_ids = message.claim_ids(&mut self.call_ids()?);
        message.trim_runaway();

        self.messages.push(Message::Assistant(message));
        self.messages.extend(correction_messages(call_ids, text));
        Ok(())
    }

    /// Notes what the next reply has to keep. Gives the request for a patch, if one is to be made.
    fn remember(&mut self, reply: &Reply, rejection: &Rejection) -> Option<String> {
        let reading = self.read(reply);
        self.warned_of_echo |= reading.is_echo;

        // The decoder had a value, so the last problem is that of serde or of a check.
        let is_overruled = reading.decoded.verdict.value.is_some() && !rejection.is_usable;
        let objection = rejection.problems.last().filter(|_| is_overruled);
        let answer = RejectedAnswer {
            decoded: &reading.decoded,
            patch: reading.patch.as_ref(),
            objection: objection.map(|problem| problem.location.clone()),
            options: decode_options(&self.settings, &self.source),
        };
        self.revisions.add(answer, rejection)
    }

    /// The best reply whose only problems are in `Checked` parts, with no secret in those parts.
    ///
    /// It is kept as JSON and decoded again here. To hold the caller's value across requests would
    /// make the extraction's future `Send` only if that value is.
    pub(super) fn take_best(&mut self, secrets: &Secrets) -> Option<Reviewed<'static>> {
        let best = self.revisions.take_best()?;
        let redact = |text: &mut String| secrets.redact(text);
        let options = DecodeOptions { redact: &redact, ..self.options_for(best.draft.repairs) };

        let decoded = decode(self.settings.root, &[&best.draft.json], &options).detached();
        Some(Reviewed { decoded, warnings: best.warnings })
    }

    fn read<'a>(&self, reply: &'a Reply) -> Reading<'a> {
        let root = self.settings.root;
        let mut reading = match self.revisions.read_patch(&reply.message.content) {
            PatchReading::Patch(patch) => {
                let options = self.options_for(patch.repairs);
                let decoded = decode(root, &[&patch.merged_json], &options).detached();
                return Reading { decoded, patch: Some(patch), is_echo: false };
            }
            PatchReading::Unusable(problem) => {
                let decoded = Decoded::unread(problem);
                Reading { decoded, patch: None, is_echo: false }
            }
            PatchReading::SomethingElse => {
                let options = decode_options(&self.settings, &self.source);
                let decoded = decode_reply(reply, root, self.settings.mode(), options);
                Reading { is_echo: self.is_echo(&decoded), decoded, patch: None }
            }
        };
        if reading.is_echo {
            reading.decoded = Decoded::unread(Problem::whole(ECHO));
        }
        reading
    }

    /// The options for JSON that we wrote from replies, which needed `repairs`.
    fn options_for(&self, repairs: Repairs) -> DecodeOptions<'_> {
        DecodeOptions { applied_repairs: repairs, ..decode_options(&self.settings, &self.source) }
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

    /// The ids of all calls so far, those of the worked examples included.
    fn call_ids(&self) -> Result<HashSet<String>> {
        let messages = self.settings.prompt()?.examples.iter().chain(&self.messages);
        Ok(messages.filter_map(Message::call_id).map(str::to_owned).collect())
    }
}

fn decode_options<'a>(settings: &'a PromptSettings, source: &'a Source) -> DecodeOptions<'a> {
    DecodeOptions { keep_good_parts: true, ..settings.decoding(source) }
}
