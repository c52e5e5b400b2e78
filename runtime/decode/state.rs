//! What all stages of decoding one reply share: its tree, its problems and its repairs.
//!
//! State that only one stage needs belongs to that stage.

use super::limits::MAX_REPLY_BYTES;
use super::options::DecodeOptions;
use super::problem_log::{Checkpoint, ProblemLog, Rejected};
use super::repair_log::RepairLog;
use super::syntax::{self, SyntaxError};
use super::{artefact, format_echo};
use crate::json::{ByteRange, Node, Tree};
use crate::outcome::Repair;
use crate::schema::Root;

/// How many times over a reply may be parsed again because its strings hold JSON. Without a limit,
/// JSON that is encoded again at every level would take quadratic time.
const MAX_REPARSES: usize = 4;

pub(super) struct DecodeState<'a, 'reply> {
    pub root: &'a Root,
    pub options: &'a DecodeOptions<'a>,
    pub tree: Tree<'reply>,
    pub problems: ProblemLog,
    pub repairs: RepairLog,
    /// The answer before it was conformed, once the reply is known to have one.
    pub written: Option<Node>,
    /// Each list that was made of a table, with the header of that table.
    pub headers: Vec<(Node, Node)>,
    /// Whether the text that the tree points into has a `<`, with which markup would start.
    has_angle_bracket: bool,
    /// The answer as far as it could be conformed. A reply that is rejected for its form has none.
    pub conformed: Option<Node>,
    /// How many more bytes [`Self::parse_embedded_json`] may parse.
    embedded_bytes_left: usize,
}

/// A moment that a [`DecodeState`] can return to, in order to conform a value again.
#[derive(Clone, Copy)]
pub(super) struct Savepoint {
    problems: Checkpoint,
    embedded_bytes_left: usize,
}

impl<'a, 'reply> DecodeState<'a, 'reply> {
    pub(super) fn new(
        root: &'a Root,
        texts: &[&'reply str],
        options: &'a DecodeOptions<'a>,
    ) -> Self {
        let reply_bytes: usize = texts.iter().map(|text| text.len()).sum();
        let first_text = texts.first().copied().unwrap_or_default();
        Self {
            root,
            options,
            tree: Tree::over(first_text),
            has_angle_bracket: has_angle_bracket(first_text),
            problems: ProblemLog::new(options.kind),
            repairs: RepairLog { applied: options.applied_repairs, allowed: options.allow_repairs },
            written: None,
            headers: Vec::new(),
            conformed: None,
            embedded_bytes_left: MAX_REPARSES * reply_bytes.min(MAX_REPLY_BYTES),
        }
    }

    /// The header of the answer, if that was written as a table.
    pub(super) fn header(&self) -> Option<Node> {
        let (_, header) = self.headers.iter().rfind(|(list, _)| Some(*list) == self.written)?;
        Some(*header)
    }

    /// Whether the string at `span` may have an artefact or a wrong escape.
    #[inline]
    pub(super) fn is_suspect(&self, span: ByteRange) -> bool {
        // A string that was not copied has no escape and no control character, unless it is from
        // the markup of a call. So most strings need not be read again.
        let is_plain = !self.has_angle_bracket && self.tree.is_in_reply(span);
        if is_plain && span.len() != format_echo::VALUE.len() {
            return false;
        }
        artefact::is_suspect(self.tree.text(span))
    }

    /// Rejects the reply for holding no one answer, and drops the problems with its parts.
    pub(super) fn reject_whole(&mut self, message: &str) -> Rejected {
        self.conformed = None;
        self.problems.reject_whole(message)
    }

    pub(super) fn savepoint(&self) -> Savepoint {
        Savepoint {
            problems: self.problems.checkpoint(),
            embedded_bytes_left: self.embedded_bytes_left,
        }
    }

    /// Forgets the problems since `savepoint`. Repairs stay, as the same value needs the same ones.
    pub(super) fn roll_back(&mut self, savepoint: Savepoint) {
        self.problems.forget_since(savepoint.problems);
        self.embedded_bytes_left = savepoint.embedded_bytes_left;
    }

    /// The object or list that `node` holds as JSON text, as in `"{\"city\": \"Oslo\"}"`.
    ///
    /// Returns `None` if `node` is no such string, or if repairs are off.
    pub(super) fn parse_embedded_json(&mut self, node: Node) -> Option<Node> {
        let text = self.tree.string(node)?.trim();
        let unquoted = text.strip_prefix('"').unwrap_or(text);
        if !self.repairs.allowed || !unquoted.starts_with(['{', '[']) {
            return None;
        }
        self.embedded_bytes_left = self.embedded_bytes_left.checked_sub(text.len())?;

        let text = text.to_owned();
        let depth = self.problems.path().len();
        let parsed = match syntax::parse_whole(&text, &mut self.tree, depth) {
            Ok(parsed) => parsed,
            Err(SyntaxError::TooDeep) => {
                self.problems.give_up_on_depth();
                return None;
            }
            Err(_) => return None,
        };
        self.repairs.record_all(parsed.repairs);
        self.repairs.record(Repair::DoubleEncoded);

        match parsed.node {
            Node::String(_) => self.parse_embedded_json(parsed.node),
            container => Some(container),
        }
    }

    /// The object or list that `node` holds as JSON text, or else `node` itself.
    #[inline]
    pub(super) fn embedded_json_or_self(&mut self, node: Node) -> Node {
        match node {
            Node::Object(_) | Node::Array(_) => node,
            _ => self.parse_embedded_json(node).unwrap_or(node),
        }
    }
}

/// As `contains`. With no early end, the compiler tests many bytes at once.
fn has_angle_bracket(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | (byte == b'<'))
}
