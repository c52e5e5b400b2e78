//! A rejected answer as the model wrote it, from which a patch or a fall-back starts.

use deepseek_typed_runtime::{Decoded, Document, PartCounts, Problem, Repairs};

/// A reply whose JSON could be read, and that has problems. It owns its text, so it can be kept for
/// as long as an extraction runs.
#[derive(Clone)]
pub(crate) struct Draft {
    /// The answer as strict JSON, inside the root's wrapper. No value in it has been coerced.
    pub json: String,
    /// What it took to read the reply. Some repairs bear on what the JSON means, so whoever decodes
    /// `json` passes them on.
    pub repairs: Repairs,
    pub problems: Vec<Problem>,
    parts: PartCounts,
}

impl Draft {
    /// The draft of a reply. There is none if the reply has no problem, or no one readable value.
    pub(crate) fn of(decoded: &Decoded) -> Option<Self> {
        Some(Self {
            parts: decoded.part_counts()?,
            json: decoded.written_json()?,
            repairs: decoded.verdict.repairs,
            problems: decoded.all_problems().to_vec(),
        })
    }

    /// Whether the caller would rather have this than `other`: it has more good parts, or as many
    /// and fewer invalid ones.
    pub(crate) fn is_better_than(&self, other: &Self) -> bool {
        if self.parts.good != other.parts.good {
            return self.parts.good > other.parts.good;
        }
        self.parts.invalid < other.parts.invalid
    }

    pub(super) fn document(&self) -> Option<Document<'_>> {
        Document::parse(&self.json)
    }
}
