//! The result of decoding: a tree and a verdict on it, from which serde builds the caller's value.

use super::limits::MAX_PROBLEMS_SHOWN;
use super::options::TextKind;
use super::parts::PartCounts;
use super::problem_log::Trouble;
use super::state::DecodeState;
use super::table::COLUMNS_KEY;
use crate::json::{self, DeserializeError, Node, Segment, Subtree, Tree};
use crate::lean::Boxed;
use crate::outcome::{Fatal, Path, Problem, QuoteRecord, Verdict};
use crate::schema::Root;
use crate::source::{Finished, Source};

const MISDECLARED_ADVICE: &str =
    "the reply has the declared form, so correct `#[deepseek(as = ..)]`";

/// A reply that has been decoded, whether it was accepted or not.
pub struct Decoded<'a> {
    /// Holds every node of the reply.
    pub tree: Tree<'a>,
    /// Its value is the node in `tree` that serde should read.
    pub verdict: Verdict<Node>,
    /// The value as the model wrote it, if the reply has exactly one.
    pub(super) written: Option<Node>,
    /// The names of the columns, if that value was a table.
    header: Option<Node>,
    /// The value as far as it could be conformed, whether it is valid or not.
    pub(super) conformed: Option<Node>,
    /// The texts of a reply that was rejected for its form. They may still hold good rows.
    pub(super) unread_texts: Vec<String>,
    /// Where the problems are, if there are any.
    pub(super) trouble: Option<Boxed<Trouble>>,
    /// The key around a value that is no object. Every path starts with it.
    pub(super) wrapper: Option<&'static str>,
    pub(super) kind: TextKind,
}

impl<'a> Decoded<'a> {
    /// The result of decoding `texts`. There is a `value` if the caller can go on with it.
    pub(super) fn of(state: DecodeState<'_, 'a>, value: Option<Node>, texts: &[&str]) -> Self {
        let header = state.header();
        let fatal = state.problems.fatal();
        let trouble = state.problems.into_trouble().map(Boxed::new);
        let mut problems = Vec::new();
        if let Some(trouble) = &trouble {
            // A value with invalid parts comes with every problem. A rejection only needs a few.
            let shown = if value.is_some() { usize::MAX } else { MAX_PROBLEMS_SHOWN };
            problems.extend(trouble.problems.iter().take(shown).cloned());
        }
        let mut unread_texts = Vec::new();
        if state.conformed.is_none() && fatal.is_none() {
            unread_texts.extend(texts.iter().map(|text| (*text).to_owned()));
        }

        Self {
            tree: state.tree,
            verdict: Verdict { value, repairs: state.repairs.applied, fatal, problems },
            written: state.written,
            header,
            conformed: state.conformed,
            unread_texts,
            trouble,
            wrapper: state.root.wrapper,
            kind: state.options.kind,
        }
    }

    /// A reply that was rejected before its text was looked at.
    pub fn unread(problem: Problem) -> Self {
        Self {
            tree: Tree::default(),
            verdict: Verdict::with_problems(vec![problem]),
            written: None,
            header: None,
            conformed: None,
            unread_texts: Vec::new(),
            trouble: None,
            wrapper: None,
            kind: TextKind::Reply,
        }
    }

    /// Whether the reply holds a readable value, be it valid or not.
    pub fn has_answer(&self) -> bool {
        self.conformed.is_some()
    }

    /// The answer as the model wrote it, in strict JSON and inside the root's wrapper.
    ///
    /// The rows of a table are objects. Its header stays beside them, for the rows that did not fit
    /// it and for those that a patch adds.
    pub fn written_json(&self) -> Option<String> {
        let written = self.written.filter(|_| self.has_answer())?;
        let json = self.wrapped_json(written);
        let Some(header) = self.header else {
            return Some(json);
        };
        let members = json.strip_prefix('{')?;
        Some(format!("{{{}:{},{members}", json::quote(COLUMNS_KEY), self.tree.json(header)))
    }

    /// Every problem that the decoder found. The verdict on a rejected reply has only the first few.
    pub fn all_problems(&self) -> &[Problem] {
        self.trouble.as_ref().map_or(&[], |trouble| &trouble.problems)
    }

    /// How many `Checked` parts are good and how many invalid, if the decoder found any problem.
    pub fn part_counts(&self) -> Option<PartCounts> {
        self.trouble.as_ref().map(|trouble| trouble.parts)
    }

    /// The same result, which does not borrow the reply.
    pub fn detached(self) -> Decoded<'static> {
        Decoded {
            tree: self.tree.detached(),
            verdict: self.verdict,
            written: self.written,
            header: self.header,
            conformed: self.conformed,
            unread_texts: self.unread_texts,
            trouble: self.trouble,
            wrapper: self.wrapper,
            kind: self.kind,
        }
    }

    /// Rejects the reply for `problems`, which go before any that it has already.
    pub fn reject_for(&mut self, mut problems: Vec<Problem>) {
        self.verdict.value = None;
        problems.append(&mut self.verdict.problems);
        self.verdict.problems = problems;
        self.verdict.problems.truncate(MAX_PROBLEMS_SHOWN);
    }

    /// The JSON of `value`, inside the object that the model writes around it, if there is one.
    pub(crate) fn wrapped_json(&self, value: Node) -> String {
        let json = self.tree.json(value);
        match self.wrapper {
            Some(key) => format!("{{{}:{json}}}", json::quote(key)),
            None => json,
        }
    }

    /// Every quote in the value, with its path.
    pub fn quotes(&self) -> Vec<(Path, QuoteRecord)> {
        let Some(value) = self.verdict.value else {
            return Vec::new();
        };
        self.tree.quotes(value, &mut Vec::from_iter(self.wrapper.map(Segment::Key)))
    }

    /// The parts of the value that a person should look at. It was decoded as `root`, against `source`.
    pub fn warnings(&self, root: &Root, source: &Source) -> Vec<Problem> {
        let Some(node) = self.verdict.value else {
            return Vec::new();
        };
        source.warnings(&Finished { tree: &self.tree, node, wrapper: root.wrapper, declared: root })
    }

    /// Hands the value to serde. If `deserialize` fails, its error becomes a problem.
    pub fn build<T, F: From<Fatal>>(
        &self,
        deserialize: impl FnOnce(Subtree) -> Result<T, DeserializeError>,
    ) -> Verdict<T, F> {
        let mut misdeclared = false;
        let mut verdict = self.verdict.clone().and_then(|node| {
            deserialize(self.tree.at(node)).map_err(|error| {
                misdeclared = self.is_misdeclared(&error);
                vec![self.problem_for(&error)]
            })
        });
        if misdeclared {
            verdict.fatal.get_or_insert(Fatal::WrongType);
        }
        let Verdict { value, repairs, problems, fatal } = verdict;
        Verdict { value, repairs, problems, fatal: fatal.map(F::from) }
    }

    /// Whether the type reads another form than it declares, which is the program's mistake. An
    /// unfinished value has not been checked, so there the same error proves nothing.
    fn is_misdeclared(&self, error: &DeserializeError) -> bool {
        error.misdeclared() && self.kind != TextKind::Unfinished
    }

    fn problem_for(&self, error: &DeserializeError) -> Problem {
        let wrapper = self.wrapper.map(Segment::Key);
        let path = Path::new(wrapper.into_iter().chain(error.segments()));
        if self.is_misdeclared(error) {
            Problem::at(path, &format!("{error}; {MISDECLARED_ADVICE}"))
        } else {
            Problem::at(path, &error.to_string())
        }
    }
}
