//! The one loop that asks, judges the reply and asks again, as a state machine without I/O.
//!
//! A driver goes round these steps until it has a result:
//!
//! 1. If [`AskLoop::check_limits`] allows it, [`AskLoop::next_request`] gives the bytes to send.
//! 2. If the server refuses them, [`AskLoop::adapt_to`] may change the request. Back to 1.
//! 3. [`AskLoop::check_completed`] sets aside a reply that the server gave up on. Back to 1.
//! 4. [`AskLoop::judge`] gives a verdict on the reply. The driver may add checks of its own.
//! 5. [`AskLoop::record`] makes an [`Attempt`] of it, and says what comes next.
//!
//! If any step ends in an error, [`AskLoop::fall_back`] may still have a result.
//!
//! One loop serves one [`Task`]: an extraction, or one step of a chat. What a task finds in a good
//! reply, such as a value or a list of calls, is its `Finding`.

use std::time::Duration;

use deepseek_typed_runtime::lean::contains;
use deepseek_typed_runtime::{Problem, format_echo};

use super::correction::last_correction;
use super::extracted::Extracted;
use super::finish::{check_finish_reason, trim_loop};
use super::revisions::Rejection;
use super::secrets::Secrets;
use super::task::{Conversation, Task};
use crate::outcome::{Attempt, Error, ErrorKind, FatalError, FinishReason, Result, Usage, Verdict};
use crate::protocol::{
    Assistant, Dialect, EncodedRequest, MAX_OUTPUT, OptionalField, Reply, Request, RequestFailure,
    RetryOverrides,
};

/// After a reply was cut off, the limit on output is multiplied by this.
const LIMIT_GROWTH: u32 = 4;

/// The state of the loop: the replies so far, and what they have taught about the next request.
pub(crate) struct AskLoop {
    dialect: Dialect,
    secrets: Secrets,
    attempts: Vec<Attempt>,
    /// How many more replies may be judged. A reply that the server gave up on is not judged.
    attempts_left: u32,
    output_limit: OutputLimit,
    /// Set once the server has refused a limit that had grown with the input.
    growth_cap: Option<u32>,
    /// The limit at which a reply was last cut off, or 0.
    cut_off_at: u32,
    streaming: Streaming,
    /// The optional fields of the request that was sent last.
    sent_fields: Vec<OptionalField>,
    /// The optional fields that the server has refused.
    refused_fields: Vec<OptionalField>,
    /// Whether JSON mode has spoilt a reply, so that this loop does without it from then on.
    avoids_json_mode: bool,
}

/// What has become of our default limit on output.
#[derive(Clone, Copy, PartialEq)]
enum OutputLimit {
    Default,
    Raised(u32),
    /// Never raised. The reader of a long text has a cheaper remedy: it splits the chunk.
    Frozen,
}

#[derive(Clone, Copy, PartialEq)]
enum Streaming {
    Off,
    On,
    /// A stream could not be read, so this one request asks for a whole reply.
    Paused,
}

/// What only the driver knows about how a reply arrived. [`Attempt`] describes the fields.
#[derive(Clone, Default)]
pub(crate) struct Delivery {
    pub latency: Duration,
    pub resends: u32,
    pub trace_id: Option<String>,
    pub cached: bool,
}

/// What the driver is to do after a reply.
pub(crate) enum Next<O> {
    /// The task is finished.
    Done(O),
    /// The reply was accepted, and the task needs another. Send the next request.
    Continue,
    /// The reply was rejected, and its attempt says why. Send the next request.
    AskAgain,
}

impl AskLoop {
    pub(crate) fn new(dialect: Dialect, max_attempts: u32) -> Self {
        Self {
            dialect,
            secrets: Secrets::default(),
            attempts: Vec::new(),
            attempts_left: max_attempts,
            output_limit: OutputLimit::Default,
            growth_cap: None,
            cut_off_at: 0,
            streaming: Streaming::Off,
            sent_fields: Vec::new(),
            refused_fields: Vec::new(),
            avoids_json_mode: false,
        }
    }

    /// Never raises the limit on output, so that a reply which is cut off is an error at once.
    pub(super) fn freeze_output_limit(&mut self) {
        self.output_limit = OutputLimit::Frozen;
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.dialect
    }

    pub(crate) fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    pub(crate) fn usage(&self) -> Usage {
        self.attempts.iter().map(|attempt| attempt.usage).sum()
    }

    /// Fails if a limit of the task forbids another request.
    pub(crate) fn check_limits(&self, task: &dyn Conversation) -> Result<()> {
        match task.limit_reached() {
            Some(limit) => Err(self.give_up(limit.kind, &limit.message)),
            None => Ok(()),
        }
    }

    /// The request to send now.
    pub(crate) fn next_request(&mut self, task: &dyn Conversation) -> Result<EncodedRequest> {
        let mut left_out = self.refused_fields.clone();
        if self.avoids_json_mode {
            left_out.push(OptionalField::JsonMode);
        }
        let mut request = self.request(task)?;
        request.overrides.refused = &left_out;

        let mut encoded = self.dialect.encode(&request)?;
        self.sent_fields = std::mem::take(&mut encoded.optional_fields);
        Ok(encoded)
    }

    /// The task's request, with all that has been learnt so far.
    pub(crate) fn request<'a>(&'a self, task: &'a dyn Conversation) -> Result<Request<'a>> {
        let raised_limit = match self.output_limit {
            OutputLimit::Raised(tokens) => Some(tokens),
            OutputLimit::Default | OutputLimit::Frozen => None,
        };
        let overrides = RetryOverrides {
            raised_limit,
            growth_cap: self.growth_cap,
            refused: &self.refused_fields,
            stream: self.streaming == Streaming::On,
        };
        Ok(Request { overrides, ..task.request()? })
    }

    /// Changes the next request so that it may avoid `failure`, and says whether that was possible.
    ///
    /// # Errors
    ///
    /// `Truncated` if the server refused a limit on output that we had raised.
    pub(crate) fn adapt_to(
        &mut self,
        task: &dyn Conversation,
        failure: &RequestFailure,
    ) -> Result<bool> {
        let refused_field = failure.refused_field(&self.sent_fields, self.dialect.host);
        if failure.may_be_about_output_limit(&self.sent_fields) && self.shrink_output_limit(task)? {
            return Ok(true);
        }
        if self.refuses_raised_limit(failure, refused_field) {
            let lead = format!("the server refused a higher `max_tokens` ({failure})");
            return Err(self.give_up(ErrorKind::Truncated, &lead));
        }
        if let Some(field) = refused_field {
            self.refused_fields.push(field);
            return Ok(true);
        }
        if failure.garbled && self.streaming == Streaming::On {
            self.streaming = Streaming::Paused;
            return Ok(true);
        }
        Ok(false)
    }

    /// Takes back what a long input has added to the limit on output, and says whether that has
    /// lowered it. What is left is a limit that a short text could have, and that no reply has filled.
    fn shrink_output_limit(&mut self, task: &dyn Conversation) -> Result<bool> {
        let request = self.request(task)?;
        let Some(mut limit) = request.raisable_limit() else {
            return Ok(false);
        };
        while limit <= self.cut_off_at {
            limit *= LIMIT_GROWTH;
        }
        if limit >= request.output_limit() {
            return Ok(false);
        }
        self.growth_cap = Some(limit);
        Ok(true)
    }

    fn refuses_raised_limit(
        &self,
        failure: &RequestFailure,
        refused_field: Option<OptionalField>,
    ) -> bool {
        if !matches!(self.output_limit, OutputLimit::Raised(_)) {
            return false;
        }
        if let Some(field) = refused_field {
            return field == OptionalField::OutputLimit;
        }
        // The server names no field. But it answered the same request with a lower limit.
        let last_finish = self.judged_attempts().next_back().map(|attempt| &attempt.finish_reason);
        let was_just_cut_off = last_finish == Some(&FinishReason::Length);
        was_just_cut_off
            && matches!(failure.kind, ErrorKind::BadRequest | ErrorKind::ContextTooLong)
    }

    /// Fails if the server gave up on `reply`. Such a reply is paid for, so it is recorded. But it
    /// is the server's fault, and uses up none of the model's attempts.
    pub(crate) fn check_completed(
        &mut self,
        task: &mut dyn Conversation,
        reply: &Reply,
        delivery: &Delivery,
    ) -> Result<(), RequestFailure> {
        let FinishReason::Interrupted(reason) = &reply.finish else {
            return Ok(());
        };
        let summary = "the server gave up on the reply";
        let failure = RequestFailure::new(ErrorKind::Unavailable, summary, reason);
        self.add_attempt(task, reply, &Verdict::reject(&failure.to_string()), delivery.clone());
        Err(failure)
    }

    /// Decides what a completed reply amounts to.
    pub(crate) fn judge<K: Task>(task: &K, reply: &mut Reply) -> Verdict<K::Finding> {
        match check_finish_reason(reply, task.messages()) {
            Some(verdict) => verdict.map(|never| match never {}),
            None => task.judge(reply),
        }
    }

    /// Records a reply with its verdict, and decides what comes next.
    ///
    /// # Errors
    ///
    /// If the reply is rejected, and asking again is useless or no attempt is left.
    pub(crate) fn record<K: Task>(
        &mut self,
        task: &mut K,
        reply: Reply,
        verdict: Verdict<K::Finding>,
        delivery: Delivery,
    ) -> Result<Next<K::Output>> {
        let Verdict { value: finding, repairs, problems, fatal } = verdict;
        let verdict = Verdict { value: finding.is_some().then_some(()), repairs, problems, fatal };
        self.use_attempt(task, &reply, &verdict, delivery);

        let Some(finding) = finding.filter(K::is_flawless) else {
            return self.reject(task, reply, verdict).map(|()| Next::AskAgain);
        };
        Ok(task.accept(reply, finding)?.map_or(Next::Continue, Next::Done))
    }

    fn use_attempt(
        &mut self,
        task: &mut dyn Conversation,
        reply: &Reply,
        verdict: &Verdict<()>,
        delivery: Delivery,
    ) {
        self.attempts_left = self.attempts_left.saturating_sub(1);
        if self.streaming == Streaming::Paused {
            self.streaming = Streaming::On;
        }
        self.add_attempt(task, reply, verdict, delivery);
    }

    /// Prepares to ask again after a reply that was not accepted, or fails if that cannot be done.
    fn reject(
        &mut self,
        task: &mut dyn Conversation,
        mut reply: Reply,
        verdict: Verdict<()>,
    ) -> Result<()> {
        let is_usable = verdict.value.is_some();
        let may_ask_again = match verdict.fatal.as_ref().map(|fatal| fatal.kind) {
            None => {
                self.avoids_json_mode |= shows_fault_of_json_mode(&reply.message);
                let repeats = self.count_repeats();
                let is_loop = trim_loop(&mut reply);
                let problems = &verdict.problems;
                task.reject(reply, &Rejection { problems, repeats, is_usable, is_loop })?;
                self.attempts_left > 0
            }
            Some(ErrorKind::Truncated) => {
                self.attempts_left > 0 && self.raise_output_limit(task)?
            }
            Some(_) => false,
        };
        if may_ask_again {
            return Ok(());
        }

        let FatalError { kind, cause } = verdict.fatal.unwrap_or(ErrorKind::Invalid.into());
        Err(self.give_up(kind, &self.rejection_lead(kind)).with_cause(cause))
    }

    /// The result to give in place of `error`: an earlier reply with some invalid parts, if the task
    /// has kept one. An error of the program's own is never hidden in this way.
    pub(crate) fn fall_back<K: Task>(&self, task: &mut K, error: &Error) -> Option<K::Output> {
        if matches!(error.kind(), ErrorKind::Aborted | ErrorKind::Config) {
            return None;
        }
        self.settle_for_best(task, Some(error))
    }

    /// The best reply that the task has kept. It warns of the `error` that ended the corrections,
    /// unless that only says that the attempts ran out.
    pub(super) fn settle_for_best<K: Task>(
        &self,
        task: &mut K,
        error: Option<&Error>,
    ) -> Option<K::Output> {
        let error = error.filter(|error| error.kind() != ErrorKind::Invalid);
        let warning = error.map(|error| {
            Problem::whole(&format!("an error ended the corrections: {:?}: {error}", error.kind()))
        });
        task.fall_back(&self.secrets, warning)
    }

    /// Ends the loop with the task's result.
    pub(crate) fn finish<T>(&mut self, value: T) -> Extracted<T> {
        let usage = self.usage();
        let attempts = std::mem::take(&mut self.attempts);
        Extracted {
            value,
            usage,
            attempts,
            quotes: Vec::new(),
            problems: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Raises the limit on output for the next request, and says whether that was possible.
    fn raise_output_limit(&mut self, task: &dyn Conversation) -> Result<bool> {
        if self.output_limit == OutputLimit::Frozen {
            return Ok(false);
        }
        let request = self.request(task)?;
        let Some(limit) = request.raisable_limit() else {
            return Ok(false);
        };
        // The cache's key leaves out the room for the input, so a stored reply may have had none.
        let had_no_room =
            |attempt: &Attempt| attempt.cached && attempt.usage.output == u64::from(limit);
        self.cut_off_at = if self.attempts.last().is_some_and(had_no_room) {
            limit
        } else {
            request.output_limit()
        };
        if self.cut_off_at >= MAX_OUTPUT {
            return Ok(false);
        }
        self.growth_cap = self.growth_cap.map(|cap| cap * LIMIT_GROWTH);
        self.output_limit = OutputLimit::Raised((limit * LIMIT_GROWTH).min(MAX_OUTPUT));
        Ok(true)
    }

    /// How many attempts in a row before the last had the same problems as it.
    fn count_repeats(&self) -> usize {
        let mut latest_first = self.judged_attempts().rev();
        let Some(last) = latest_first.next() else {
            return 0;
        };
        latest_first.take_while(|attempt| attempt.problems == last.problems).count()
    }

    /// The attempts without those that the server gave up on, which say nothing about the model.
    fn judged_attempts(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        let attempts = self.attempts.iter();
        attempts.filter(|attempt| !matches!(attempt.finish_reason, FinishReason::Interrupted(_)))
    }

    pub(super) fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn add_attempt(
        &mut self,
        task: &mut dyn Conversation,
        reply: &Reply,
        verdict: &Verdict<()>,
        delivery: Delivery,
    ) {
        task.count(reply);

        let mut raw = raw_text(reply);
        self.secrets.redact(&mut raw);
        let mut reasoning = reply.message.reasoning.clone();
        let mut correction = last_correction(task.messages());
        for text in reasoning.iter_mut().chain(&mut correction) {
            self.secrets.redact(text);
        }
        let model = reply.model.as_deref().unwrap_or(task.model());

        self.attempts.push(Attempt {
            correction,
            raw,
            reasoning,
            finish_reason: reply.finish.clone(),
            repairs: verdict.repairs.iter().collect(),
            problems: self.secrets.redacted(verdict.problems.clone()),
            usage: reply.usage,
            model: model.to_owned(),
            latency: delivery.latency,
            resends: delivery.resends,
            trace_id: delivery.trace_id,
            cached: delivery.cached,
        });
    }

    fn rejection_lead(&self, kind: ErrorKind) -> String {
        if kind == ErrorKind::Config {
            // The reply fits the schema, but the `Deserialize` of the user's type disagrees.
            return "the type cannot read a valid reply".to_owned();
        }
        match self.attempts.len() {
            1 => "reply rejected after 1 attempt".to_owned(),
            count => format!("reply rejected after {count} attempts"),
        }
    }

    /// An error whose message is `lead`, and then the problems of the last reply.
    ///
    /// A client redacts the server's words as they arrive, so `lead` may quote them.
    fn give_up(&self, kind: ErrorKind, lead: &str) -> Error {
        let problems = self.attempts.last().map(|attempt| attempt.problems.clone());
        Error::rejected(kind, lead, problems.unwrap_or_default())
    }
}

/// What a client adds to the loop, and learns from it.
#[cfg(feature = "client")]
impl AskLoop {
    /// Keeps `secrets` out of the attempts and their problems.
    pub(crate) fn redact_with(&mut self, secrets: Secrets) {
        self.secrets = secrets;
    }

    /// Asks for each reply as a stream.
    pub(crate) fn ask_for_streams(&mut self) {
        self.streaming = Streaming::On;
    }

    pub(crate) fn refused_fields(&self) -> &[OptionalField] {
        &self.refused_fields
    }

    /// Leaves out `fields`, which the server is already known to refuse.
    pub(crate) fn set_refused_fields(&mut self, fields: Vec<OptionalField>) {
        self.refused_fields = fields;
    }
}

/// Whether `message` is blank, runs on in white space, or repeats the response format. DeepSeek does
/// all three in JSON mode, and is likely to do so again.
fn shows_fault_of_json_mode(message: &Assistant) -> bool {
    let content = &message.content;
    message.calls.is_empty()
        && (content.trim().is_empty()
            || message.ran_away()
            || contains(content, format_echo::VALUE))
}

/// The arguments of the reply's calls, one to a line, or else its content.
fn raw_text(reply: &Reply) -> String {
    let calls = &reply.message.calls;
    if calls.is_empty() {
        return reply.message.content.clone();
    }
    let arguments: Vec<&str> = calls.iter().map(|call| call.arguments.as_str()).collect();
    arguments.join("\n")
}
