//! The rejected answers that a new one is held to.

use deepseek_typed_runtime::lean::Map;
use deepseek_typed_runtime::{
    DecodeOptions, Decoded, MAX_PROBLEMS_SHOWN, Marked, Path, Problem, Root, Segment, mark, salvage,
};

use super::comparison::compare;
use super::patch::Patch;

/// The rejected answers to one question, oldest first. Each has all the good parts of the one before.
pub(crate) struct Baselines {
    root: &'static Root,
    answers: Vec<Marked>,
}

/// What a new answer has made of the earlier ones.
pub(crate) enum Review {
    /// It has every good part. There is a warning for each row or value that it has removed.
    Kept { warnings: Vec<Problem> },
    /// It has lost good parts, and the model is to be told of these problems.
    Lost { problems: Vec<Problem> },
}

/// A reply that the model is asked to correct.
pub(crate) struct RejectedAnswer<'a> {
    pub decoded: &'a Decoded<'a>,
    /// The patch that made it of the latest baseline, if the reply was one.
    pub patch: Option<&'a Patch>,
    /// The path at which serde or a check rejected what the decoder had accepted.
    pub objection: Option<Path>,
    /// Those that it was decoded with.
    pub options: DecodeOptions<'a>,
}

impl Baselines {
    pub(crate) fn new(root: &'static Root) -> Self {
        Self { root, answers: Vec::new() }
    }

    /// Holds the answer of `decoded` to the earlier ones. A reply without an answer has lost nothing,
    /// since it is rejected anyway.
    pub(crate) fn review(&self, decoded: &Decoded, patch: Option<&Patch>) -> Review {
        if !self.answers.is_empty()
            && let Some(answer) = mark(decoded, self.root, None)
        {
            return self.review_marked(&answer, patch);
        }
        Review::Kept { warnings: Vec::new() }
    }

    /// Makes `rejected` the latest baseline, unless it has lost good parts. `None` if no answer can
    /// be made out in it.
    pub(crate) fn add(&mut self, rejected: RejectedAnswer) -> Option<Review> {
        let answer = if rejected.decoded.has_answer() {
            mark(rejected.decoded, self.root, rejected.objection)?
        } else {
            salvage(rejected.decoded, self.root, &rejected.options)?
        };

        let review = self.review_marked(&answer, rejected.patch);
        if let Review::Kept { .. } = review {
            self.answers.push(answer);
        }
        Some(review)
    }

    fn review_marked(&self, answer: &Marked, patch: Option<&Patch>) -> Review {
        let Some((latest, earlier)) = self.answers.split_last() else {
            return Review::Kept { warnings: Vec::new() };
        };
        let root = Path::new(self.root.wrapper.map(Segment::Key));

        let mut differences = compare(latest, answer, &root, patch.map(|patch| &patch.edits));
        if !differences.losses.is_empty() {
            differences.losses.truncate(MAX_PROBLEMS_SHOWN);
            return Review::Lost { problems: differences.losses };
        }

        // What an earlier correction removed is still gone, unless this answer has brought it back.
        let mut warnings = differences.removals;
        for baseline in earlier.iter().rev() {
            warnings = union(compare(baseline, answer, &root, None).removals, warnings);
        }
        Review::Kept { warnings }
    }
}

/// `first`, and then what `second` has beyond it. Two equal rows that were removed are two warnings.
fn union(mut first: Vec<Problem>, second: Vec<Problem>) -> Vec<Problem> {
    let mut unmatched: Map<String, usize> = Map::default();
    for warning in &first {
        *unmatched.get_or_insert_with(warning.to_string(), || 0) += 1;
    }
    for warning in second {
        match unmatched.get_mut(&warning.to_string()) {
            Some(count) if *count > 0 => *count -= 1,
            _ => first.push(warning),
        }
    }
    first
}
