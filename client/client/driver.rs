//! Drives the ask-again loop of `session/` over a client.
//!
//! The loop decides, and this file does the I/O: it gets each reply from the cache or the server,
//! waits for the caller's async checks, and reports to the stream and the trace.

use deepseek_typed_runtime::Problem;
use futures_util::future::BoxFuture;

#[cfg(feature = "cache")]
use super::cache::{Lookup, PendingWrites};
use super::endpoint::Endpoint;
use super::events::Signal;
use super::received::Received;
use super::sender::{Operation, Recovery, Sender};
use super::spending::Estimate;
use super::transport::HttpRequest;
use crate::outcome::{Error, Result, Verdict};
use crate::protocol::RequestFailure;
use crate::session::{AskLoop, Conversation, Next, Task};

/// A check that waits. It holds the verdict meanwhile, so that the future of the loop does not,
/// and is `Send` even for a value that is not.
pub(crate) trait AsyncCheck<V>: Sync {
    fn check(&self, verdict: Verdict<V>) -> BoxFuture<'static, Verdict<V>>;
}

/// The I/O side of one extraction, or of one turn of a chat.
pub(crate) struct Driver {
    pub sender: Sender,
    #[cfg(feature = "cache")]
    pending_writes: PendingWrites,
}

impl Driver {
    /// A driver for `ask_loop`, which it tells about the client's secrets and the stream.
    pub(crate) fn new(sender: Sender, ask_loop: &mut AskLoop) -> Self {
        ask_loop.redact_with(sender.client.secrets().clone());
        if sender.events.is_some() {
            ask_loop.ask_for_streams();
        }
        Self {
            #[cfg(feature = "cache")]
            pending_writes: PendingWrites::new(sender.client.clone()),
            sender,
        }
    }

    /// Says that the caller halves the text if it proves too long. That outcome is then a step
    /// towards a value, and a rerun finds it in the cache.
    pub(crate) fn expect_halving(&mut self) {
        #[cfg(feature = "cache")]
        self.pending_writes.expect_halving();
    }

    /// What the caller should know about a result although it is valid: that it was not stored.
    pub(crate) fn take_warning(&mut self) -> Option<Problem> {
        cfg_select! {
            feature = "cache" => self.pending_writes.take_warning(),
            _ => None,
        }
    }

    /// Asks until `task` is done, within the client's deadline.
    pub(crate) async fn run<K: Task>(
        &mut self,
        ask_loop: &mut AskLoop,
        task: &mut K,
        async_check: Option<&dyn AsyncCheck<K::Finding>>,
    ) -> Result<K::Output> {
        self.sender.restart_clock();
        let error = match self.ask_until_done(ask_loop, task, async_check).await {
            Ok(output) => return Ok(output),
            Err(error) => error,
        };

        if let Some(output) = ask_loop.fall_back(task, &error) {
            self.store_replies();
            return Ok(output);
        }
        self.store_replies_after(&error);
        Err(self.sender.conclude(error.with_attempts(ask_loop.attempts())))
    }

    async fn ask_until_done<K: Task>(
        &mut self,
        ask_loop: &mut AskLoop,
        task: &mut K,
        async_check: Option<&dyn AsyncCheck<K::Finding>>,
    ) -> Result<K::Output> {
        loop {
            ask_loop.check_limits(task)?;

            let Received { mut reply, delivery, .. } = self.get_reply(ask_loop, task).await?;
            let verdict = match async_check {
                Some(async_check) => {
                    let checking = async_check.check(AskLoop::judge(task, &mut reply));
                    checking.await
                }
                None => AskLoop::judge(task, &mut reply),
            };

            let next = ask_loop.record(task, reply, verdict, delivery);
            self.trace_attempts(ask_loop);
            match next? {
                Next::Done(output) => {
                    self.store_replies();
                    return Ok(output);
                }
                Next::Continue => self.store_replies(),
                Next::AskAgain => self.sender.signal(|| Signal::Discarded(first_problem(ask_loop))),
            }
        }
    }

    /// The reply to the next request. An `async fn` would be compiled again in each crate that
    /// awaits it, so the future is boxed here.
    #[inline(never)]
    fn get_reply<'a>(
        &'a mut self,
        ask_loop: &'a mut AskLoop,
        task: &'a mut dyn Conversation,
    ) -> BoxFuture<'a, Result<Received>> {
        Box::pin(self.ask_cache_or_server(ask_loop, task))
    }

    async fn ask_cache_or_server(
        &mut self,
        ask_loop: &mut AskLoop,
        task: &mut dyn Conversation,
    ) -> Result<Received> {
        self.sender.trace_id = None;
        ask_loop.set_refused_fields(self.sender.client.refused_fields(task.model()));

        #[cfg(feature = "cache")]
        match self.pending_writes.look_up(
            &self.sender.span,
            self.sender.events.as_ref(),
            ask_loop,
            task,
        )? {
            Lookup::Hit(received) => return Ok(*received),
            Lookup::Miss(key) => {
                self.sender.cache_key = Some(key.clone());
                let mut outcome = self.ask_server(ask_loop, task).await;
                self.pending_writes.hold(key, &mut outcome);
                return outcome;
            }
            Lookup::NoCache => {}
        }
        self.ask_server(ask_loop, task).await
    }

    async fn ask_server(
        &mut self,
        ask_loop: &mut AskLoop,
        task: &mut dyn Conversation,
    ) -> Result<Received> {
        let refused_before = ask_loop.refused_fields().len();
        let attempts_before = ask_loop.attempts().len();

        let outcome = self.sender.send(&mut Question { ask_loop, task }).await;

        if ask_loop.attempts().len() > attempts_before {
            self.trace_attempts(ask_loop);
        }
        // Only an answer shows that these fields were what the server minded.
        if outcome.is_ok() && ask_loop.refused_fields().len() > refused_before {
            self.sender.client.remember_refused_fields(task.model(), ask_loop.refused_fields());
        }
        outcome
    }

    fn trace_attempts(&self, ask_loop: &AskLoop) {
        self.sender.span.record_totals(ask_loop.attempts());
    }

    /// Stores the replies that have led to an accepted one.
    fn store_replies(&mut self) {
        #[cfg(feature = "cache")]
        self.pending_writes.store();
    }

    /// Stores the replies of a task that has ended in an error.
    fn store_replies_after(&mut self, _error: &Error) {
        #[cfg(feature = "cache")]
        self.pending_writes.store_after(_error);
    }
}

/// Why the last reply was rejected, in short.
fn first_problem(ask_loop: &AskLoop) -> String {
    let problem = ask_loop.attempts().last().and_then(|attempt| attempt.problems.first());
    problem.map(Problem::to_string).unwrap_or_default()
}

/// The loop's next request, as an operation for the retry loop.
struct Question<'a> {
    ask_loop: &'a mut AskLoop,
    task: &'a mut dyn Conversation,
}

impl Operation for Question<'_> {
    type Output = Received;

    fn model(&self) -> &str {
        self.task.model()
    }

    fn request<'e>(&mut self, endpoint: &'e Endpoint) -> Result<HttpRequest<'e>> {
        let encoded = self.ask_loop.next_request(self.task)?;
        Ok(HttpRequest { url: endpoint.url(encoded.route), body: encoded.body, upload_type: None })
    }

    fn estimate(&self, sent: &HttpRequest) -> Option<Estimate> {
        let request = self.ask_loop.request(self.task).ok()?;
        Some(Estimate::of(&request, &sent.body))
    }

    fn is_streamed(&self) -> bool {
        self.ask_loop.request(self.task).is_ok_and(|request| request.overrides.stream)
    }

    fn read(&mut self, received: Received) -> Result<Received, RequestFailure> {
        self.ask_loop.check_completed(self.task, &received.reply, &received.delivery)?;
        Ok(received)
    }

    fn recover(&mut self, failure: &mut RequestFailure) -> Result<Recovery> {
        let is_changed = self.ask_loop.adapt_to(self.task, failure)?;
        Ok(if is_changed { Recovery::SendChanged } else { Recovery::Retry })
    }
}
