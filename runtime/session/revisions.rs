//! What an extraction remembers of its rejected replies, so that their good parts are not lost.
//!
//! It decides three things: whether to ask for a patch or for the whole answer, whether a new reply
//! has lost good parts of the last, and which reply the caller gets if no reply is wholly valid.
//!
//! `extraction.rs` calls it in this order for each reply:
//!
//! 1. `read_patch`, to learn whether the reply is a patch or a whole answer.
//! 2. `note_patched` or `note_whole`, once that has been decoded. A whole answer is also held to the
//!    earlier ones, with `find_loss_in` and `graft`.
//! 3. `keep_current`, if its only problems are inside `Checked` parts. Those are the parts that the
//!    caller's type allows to be invalid, so such a reply is of use as it is.
//! 4. `reject_current`, if the model is to be asked again.
//!
//! When the attempts run out, `take_best` gives the reply to fall back on.

use super::patch_request::patch_request;
use crate::decode::{Decoded, Draft, PatchReading, Patched};
use crate::outcome::Problem;
use crate::schema::Root;

pub(super) struct Revisions {
    /// Whether a correction may ask for a patch. It is turned off for good by a patch that is
    /// unusable, that mends nothing, or that removes an item.
    may_request_patch: bool,
    /// The draft of the reply that is being judged, until it has been accepted or rejected. A reply
    /// has none if it is valid, or if it cannot be read.
    current: Option<Draft>,
    /// The latest rejected answer. The model was told what is wrong with it, so the next reply has
    /// to keep its good parts.
    baseline: Option<Baseline>,
    /// The best answer so far whose only problems are in `Checked` parts. It may be older than the
    /// baseline. Good parts are put back from it, since it is what the caller would get otherwise.
    best: Option<Draft>,
}

struct Baseline {
    draft: Draft,
    /// Whether the model was ever asked for a patch of it. If so, a patch is still read after a
    /// later correction has asked for the whole answer.
    takes_patch: bool,
}

impl Revisions {
    pub(super) fn new(may_request_patch: bool) -> Self {
        Self { may_request_patch, current: None, baseline: None, best: None }
    }

    /// Reads `content` as a patch, if one was asked for.
    pub(super) fn read_patch(&self, content: &str, root: &Root) -> PatchReading {
        match &self.baseline {
            Some(baseline) if baseline.takes_patch => baseline.draft.read_patch(content, root),
            _ => PatchReading::SomethingElse,
        }
    }

    /// Takes the result of decoding a patched draft.
    pub(super) fn note_patched(&mut self, patched: &Patched, decoded: &Decoded) {
        self.current = Draft::of(decoded);
        let problems_before = self.baseline.as_ref().map_or(0, |old| old.draft.problem_count());
        let is_no_better =
            self.current.as_ref().is_some_and(|draft| draft.problem_count() >= problems_before);
        // After a removal, a path would no longer name the row that the model wrote there.
        if is_no_better || patched.has_moved_items {
            self.may_request_patch = false;
        }
        self.forget_baseline_if_valid(decoded);
    }

    /// Takes the result of decoding a whole answer.
    pub(super) fn note_whole(&mut self, decoded: &Decoded) {
        self.current = Draft::of(decoded);
        self.forget_baseline_if_valid(decoded);
    }

    /// If one of the caller's checks rejects a valid answer, any part of it may have to go.
    fn forget_baseline_if_valid(&mut self, decoded: &Decoded) {
        if decoded.verdict.value.is_some() && decoded.verdict.problems.is_empty() {
            self.baseline = None;
        }
    }

    /// What a whole answer has lost of the baseline's good parts, if anything.
    pub(super) fn find_loss_in(&self, decoded: &Decoded) -> Option<Problem> {
        self.baseline.as_ref()?.draft.find_loss_in(decoded)
    }

    /// The problems that a reply which could not be used has left as they were.
    pub(super) fn open_problems(&self) -> Vec<Problem> {
        self.baseline.as_ref().map(|baseline| baseline.draft.problems()).unwrap_or_default()
    }

    /// The JSON of a whole answer, with the parts put back that an earlier answer had right.
    pub(super) fn graft(&self, decoded: &Decoded) -> Option<String> {
        let best = self.best.as_ref()?;
        Draft::of(decoded)?.graft_from(best)
    }

    /// Keeps the current reply for the caller, unless an earlier one was at least as good.
    pub(super) fn keep_current(&mut self) {
        let Some(current) = &self.current else {
            return;
        };
        if self.best.as_ref().is_none_or(|best| current.is_better_than(best)) {
            self.best = Some(current.clone());
        }
    }

    pub(super) fn take_best(&mut self) -> Option<Draft> {
        self.best.take()
    }

    /// Notes that the current reply is rejected. Gives the request for a patch, if that is the way
    /// to ask again.
    pub(super) fn reject_current(&mut self) -> Option<String> {
        let Some(draft) = self.current.take() else {
            // The model was asked for a patch, and gave nothing that could be used.
            if self.baseline.as_ref().is_some_and(|baseline| baseline.takes_patch) {
                self.may_request_patch = false;
            }
            return None;
        };

        let mut request = None;
        if self.may_request_patch && draft.suits_a_patch() {
            request = patch_request(&draft);
        }
        // Without a patch or a `Checked` part, each reply stands on its own.
        if request.is_some() || self.baseline.is_some() || self.best.is_some() {
            self.baseline = Some(Baseline { draft, takes_patch: request.is_some() });
        }
        request
    }
}
