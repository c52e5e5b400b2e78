//! What an extraction remembers of its rejected replies.
//!
//! From them it knows what the next reply has to keep, whether that may be a patch, and which reply
//! the caller gets if none is wholly valid. Only [`Revisions::add`] records anything.

use deepseek_typed_runtime::{Decoded, Problem, Root};

use super::patch_request::patch_request;
use crate::revise::{Baselines, Draft, Patch, PatchReading, RejectedAnswer, Review};

pub(super) struct Revisions {
    root: &'static Root,
    baselines: Baselines,
    /// The problems of the latest baseline. A reply that could not take its place leaves them open.
    open_problems: Vec<Problem>,
    /// Whether a correction may ask for a patch. It is turned off for good by a patch that is
    /// unusable, that mends nothing or that removes an item, and by a reply in its place that is
    /// unreadable or loses good rows.
    may_request_patch: bool,
    /// The latest baseline, if a patch of it was asked for and the model has given no answer since.
    awaiting_patch: Option<Draft>,
    best: Option<UsableAnswer>,
}

/// An answer whose only problems are in `Checked` parts, so that the caller may have it as it is.
pub(super) struct UsableAnswer {
    pub draft: Draft,
    /// What the corrections before it removed.
    pub warnings: Vec<Problem>,
}

/// Why a reply was not accepted.
pub(crate) struct Rejection<'a> {
    pub problems: &'a [Problem],
    /// How many replies just before this one had the same problems.
    pub repeats: usize,
    /// Whether it has passed every check, and only some of its `Checked` parts are invalid.
    pub is_usable: bool,
    /// Whether it repeated itself until it was cut off.
    pub is_loop: bool,
}

impl Revisions {
    pub(super) fn new(root: &'static Root, may_request_patch: bool) -> Self {
        Self {
            root,
            baselines: Baselines::new(root),
            open_problems: Vec::new(),
            may_request_patch,
            awaiting_patch: None,
            best: None,
        }
    }

    /// Reads `content` as a patch, if one is awaited.
    pub(super) fn read_patch(&self, content: &str) -> PatchReading {
        match &self.awaiting_patch {
            Some(draft) => draft.read_patch(content, self.root),
            None => PatchReading::SomethingElse,
        }
    }

    /// Rejects `decoded` if it has lost good parts. Gives a warning for each thing it has removed,
    /// of which a rejected reply has none.
    pub(super) fn review(&self, decoded: &mut Decoded, patch: Option<&Patch>) -> Vec<Problem> {
        match self.baselines.review(decoded, patch) {
            Review::Kept { warnings } if decoded.has_answer() => return warnings,
            Review::Kept { .. } => {}
            Review::Lost { problems } => decoded.reject_for(problems),
        }
        for problem in &self.open_problems {
            if !decoded.verdict.problems.contains(problem) {
                decoded.verdict.problems.push(problem.clone());
            }
        }
        Vec::new()
    }

    /// Remembers a rejected answer. Gives the request for a patch, if that is the way to ask again.
    pub(super) fn add(&mut self, answer: RejectedAnswer, rejection: &Rejection) -> Option<String> {
        let RejectedAnswer { decoded, patch, .. } = answer;
        let review = self.baselines.add(answer);
        let draft = Draft::of(decoded);

        let Some(Review::Kept { warnings }) = review else {
            if self.awaiting_patch.is_some() {
                self.may_request_patch = false;
            }
            // The paths of a later patch would mean this answer's rows, and not the baseline's.
            if decoded.has_answer() {
                self.awaiting_patch = None;
            }
            return None;
        };
        if decoded.has_answer() {
            self.open_problems = rejection.problems.to_vec();
        }
        let before_patch = self.awaiting_patch.take();
        let draft = draft?;

        if let Some(patch) = patch
            && let Some(before_patch) = before_patch
        {
            let is_better = draft.problems.len() < before_patch.problems.len();
            // After a removal, a path would no longer name the row that the model wrote there.
            if !is_better || patch.removes_items() {
                self.may_request_patch = false;
            }
        }
        if rejection.is_usable
            && self.best.as_ref().is_none_or(|best| draft.is_better_than(&best.draft))
        {
            self.best = Some(UsableAnswer { draft: draft.clone(), warnings });
        }

        // A patch cannot mend what a check objects to.
        let has_only_its_own_problems = rejection.problems == draft.problems;
        if !self.may_request_patch || !has_only_its_own_problems {
            return None;
        }
        let request = patch_request(&draft.bad_parts()?)?;
        self.awaiting_patch = Some(draft);
        Some(request)
    }

    pub(super) fn take_best(&mut self) -> Option<UsableAnswer> {
        self.best.take()
    }
}
