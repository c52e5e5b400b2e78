//! The state of a scan through a reply: where it is, and what it has seen so far.

use crate::decode::syntax::{Parsed, SyntaxError};
use crate::json::Node;
use crate::outcome::{Repair, Repairs};

/// A value that may be the answer.
pub(in crate::decode) struct Candidate<'a> {
    pub node: Node,
    /// The tool that the markup before the value names.
    pub tool: Option<&'a str>,
}

/// Why a part of a reply cannot be accounted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::decode) enum ScanError {
    Syntax(SyntaxError),
    /// `count: 5` after an object that has a `count`.
    PossibleSecondAnswer,
    /// `I cannot write {"a": 1} here.`
    ValueInSentence,
    /// `The cities are Oslo and Porto. [1]`
    BracketsInProse,
    /// `{"a": 1}<think>No, it is 2.</think>`
    ReasoningAfterAnswer,
    /// `<parameter name="a">` outside a call that can be read.
    ParameterOutsideCall,
    /// A DSML call with a tag that is missing or out of place.
    MalformedCall,
}

impl From<SyntaxError> for ScanError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error)
    }
}

/// What a reply is made of, apart from frames and white space.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Prose,
    Value,
}

/// Whether the scan is inside a code fence, and so whether the next fence opens or closes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fence {
    Outside,
    Inside,
}

pub(super) struct Scan<'a> {
    pub text: &'a str,
    /// The offset of the next byte to read.
    pub at: usize,
    pub candidates: Vec<Candidate<'a>>,
    pub repairs: Repairs,

    pub last: Option<Content>,
    pub last_in_line: Option<Content>,
    pub has_prose: bool,
    /// The offset of the first value that counts only if the reply has no prose, such as `[1]`.
    pub doubtful_brackets: Option<usize>,
    /// The kind of surplus closing bracket that has followed the last value.
    pub surplus_closer: Option<char>,

    pub fence: Fence,
    /// Whether a fence or a tag such as `<answer>` has opened, and no content has followed yet.
    pub frame_just_opened: bool,
    /// The tool that the next value is for.
    pub pending_tool: Option<&'a str>,
    /// Whether the last call was written as `name(`, so that a `)` may follow its value.
    pub call_has_parenthesis: bool,
    /// The square brackets that are open in the prose, as in `see [1`.
    pub open_brackets: Option<OpenBrackets>,
}

#[derive(Clone, Copy)]
pub(super) struct OpenBrackets {
    /// The offset of the outermost one.
    pub start: usize,
    pub depth: usize,
}

impl<'a> Scan<'a> {
    /// A scan of `text` from the offset `at`, which has seen nothing yet.
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Self {
            text,
            at,
            candidates: Vec::new(),
            repairs: Repairs::default(),
            last: None,
            last_in_line: None,
            has_prose: false,
            doubtful_brackets: None,
            surplus_closer: None,
            fence: Fence::Outside,
            frame_just_opened: false,
            pending_tool: None,
            call_has_parenthesis: false,
            open_brackets: None,
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn skip_white_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    /// Moves past `len` bytes that it takes a `repair` to ignore.
    pub(super) fn skip(&mut self, len: usize, repair: Repair) {
        self.at += len;
        self.repairs.add(repair);
    }

    /// Moves past `len` bytes of prose.
    pub(super) fn skip_prose(&mut self, len: usize) {
        self.skip(len, Repair::Prose);
        self.has_prose = true;
        self.note(Content::Prose);
    }

    /// Records a value that the scan has just moved past.
    pub(super) fn add_value(&mut self, value: Parsed) {
        self.repairs.join(value.repairs);
        self.candidates.push(Candidate { node: value.node, tool: self.pending_tool.take() });
        self.surplus_closer = None;
        self.note(Content::Value);
    }

    fn note(&mut self, content: Content) {
        self.last = Some(content);
        self.last_in_line = Some(content);
        self.frame_just_opened = false;
    }
}
