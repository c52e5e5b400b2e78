//! From the text of a reply to a value: locate it, parse it, and conform it to the shape.
//!
//! A wrong value is the worst fault and a refusal costs one more request. So a reply is accepted
//! only if every byte of it is accounted for, and each repair is for damage with one reading.

mod answer;
mod artefact;
mod conform;
pub(crate) mod locate;
pub(crate) mod parse;
pub(crate) mod partial;
mod syntax;

use crate::json::{self, DeserializeError, Node, Segment, Subtree, Tree};
use crate::outcome::Repairs;
use crate::outcome::Verdict;
use crate::quote::Source;
use crate::schema::Root;
use crate::schema::choices::Choices;
use crate::{ErrorKind, Problem, Repair};

/// The most that a reply may take, in bytes.
const MAX_REPLY: usize = 16 << 20;
/// Far more than any context holds, and few enough for the offsets of a folded text.
const MAX_INPUT: usize = 256 << 20;
pub(crate) const MAX_DEPTH: usize = 128;
const MAX_PROBLEMS: usize = 64;
const MISDECLARED: &str = "; the reply has the declared form, so correct `#[deepseek(as = ..)]`";

/// What kind of text is being decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextKind {
    /// A whole reply.
    Reply,
    /// A value that is still arriving. It is coerced as far as it goes, and nothing is a problem.
    Unfinished,
    /// More items of the list that was decoded last, so their quotes come after that list's.
    MoreItems,
    /// What serde wrote of a value, with its hidden fields, maps and stored quotes.
    Serialized,
}

/// All that bears on decoding, apart from the type and the reply.
#[derive(Clone, Copy)]
pub(crate) struct DecodeOptions<'a> {
    /// The text that the model read, against which quotes and `verbatim` values are checked.
    pub source: &'a Source<'a>,
    /// Whether damage that has one reading is repaired, or reported as a problem.
    pub allow_repairs: bool,
    /// The repairs that the caller made to get at the texts.
    pub applied_repairs: Repairs,
    pub kind: TextKind,
    /// The lists for fields with `#[deepseek(choices = "..")]`.
    pub choices: &'a [Choices],
}

impl<'a> DecodeOptions<'a> {
    /// The options for a whole reply about `source`, with repairs on and no run-time choices.
    pub(crate) fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            allow_repairs: true,
            applied_repairs: Repairs::default(),
            kind: TextKind::Reply,
            choices: &[],
        }
    }
}

pub(crate) struct Decoded<'a> {
    pub tree: Tree<'a>,
    /// The node of the value, as serde should see it.
    pub verdict: Verdict<Node>,
    wrapper: Option<&'static str>,
    unfinished: bool,
}

impl Decoded<'_> {
    pub(crate) fn unread(verdict: Verdict<Node>) -> Self {
        Self { tree: Tree::default(), verdict, wrapper: None, unfinished: false }
    }

    pub(crate) fn quotes(&self) -> crate::quote::Quotes {
        let (node, mut at) = (self.verdict.value, Vec::from_iter(self.wrapper.map(Segment::Key)));
        let read = |(path, span)| Some((path, serde_json::from_str(self.tree.text(span)).ok()?));
        self.tree.quotes(node.unwrap_or(Node::Null), &mut at).into_iter().filter_map(read).collect()
    }

    /// Hands the value to serde.
    pub(crate) fn build<T>(
        &self,
        read: impl FnOnce(Subtree) -> Result<T, DeserializeError>,
    ) -> Verdict<T> {
        let mut misdeclared = false;
        let verdict = self.verdict.clone().and_then(|node| {
            read(self.tree.at(node)).map_err(|refusal| {
                misdeclared = refusal.misdeclared() && !self.unfinished;
                let path = self.wrapper.map(Segment::Key).into_iter().chain(refusal.segments());
                let advice = if misdeclared { MISDECLARED } else { "" };
                vec![Problem::new(&json::path(path), &format!("{refusal}{advice}"))]
            })
        });
        Verdict { fatal: verdict.fatal.or(misdeclared.then_some(ErrorKind::Config)), ..verdict }
    }
}

/// The one value that `texts` hold, conformed to the root's shape. Several texts must agree.
pub(crate) fn decode<'a>(root: &Root, texts: &[&'a str], context: &DecodeOptions) -> Decoded<'a> {
    let bytes: usize = texts.iter().map(|text| text.len()).sum();
    let mut decoder = Decoder {
        root,
        context,
        tree: Tree::over(texts.first().unwrap_or(&"")),
        repairs: context.applied_repairs,
        problems: Vec::new(),
        fatal: None,
        path: Vec::new(),
        slots: Vec::new(),
        unquote_budget: 4 * bytes.min(MAX_REPLY),
        quoted: 0,
        choices: None,
        serde: conform::Memo::default(),
    };
    let value = match bytes {
        _ if context.source.text.len() > MAX_INPUT => {
            decoder.give_up(ErrorKind::TooLarge, "the input is over 256 MiB")
        }
        ..=MAX_REPLY => decoder.answer(texts).and_then(|node| decoder.allow_repairs(node)),
        _ => decoder.give_up(ErrorKind::TooLarge, "the reply is over 16 MiB"),
    };
    let Decoder { tree, repairs, problems, fatal, .. } = decoder;
    let verdict = Verdict { value, repairs, problems, fatal, cause: None };
    Decoded {
        tree,
        verdict,
        wrapper: root.wrapper,
        unfinished: context.kind == TextKind::Unfinished,
    }
}

/// An object that no type describes, and so none of whose damage has one reading.
pub(crate) fn untyped(text: &str) -> Option<serde_json::Value> {
    let mut tree = Tree::over(text);
    let (node, _) = syntax::whole(text, &mut tree, 0).ok()?;
    let value = serde_json::from_str(text).ok().filter(serde_json::Value::is_object)?;
    (!tree.repeats_a_key(node)).then_some(value)
}

/// The state of decoding one reply. A step that gives `None` has added to `problems`.
struct Decoder<'a, 'r> {
    root: &'a Root,
    context: &'a DecodeOptions<'a>,
    tree: Tree<'r>,
    repairs: Repairs,
    problems: Vec<Problem>,
    fatal: Option<ErrorKind>,
    path: Vec<Segment<'static>>,
    /// The value of each field of the objects on the path.
    slots: Vec<Option<Node>>,
    /// How many more bytes may be parsed out of strings, which bounds the cost of nested encoding.
    unquote_budget: usize,
    /// The bytes that quotes have taken from the input.
    quoted: usize,
    /// The values that a string may have here.
    choices: Option<&'a Choices>,
    serde: conform::Memo,
}

impl Decoder<'_, '_> {
    /// Records a repair, or says that repairs are off.
    fn mend(&mut self, repair: Repair) -> Option<()> {
        self.context.allow_repairs.then(|| self.repairs.add(repair))
    }

    /// With repairs off, turns those that were needed to find the value into problems.
    fn allow_repairs(&mut self, node: Node) -> Option<Node> {
        if !self.context.allow_repairs {
            for repair in std::mem::take(&mut self.repairs).iter() {
                self.problem(&format!("has {repair}; give plain JSON of the given form"));
            }
        }
        self.problems.is_empty().then_some(node)
    }

    fn too_deep<T>(&mut self) -> Option<T> {
        self.give_up(ErrorKind::TooLarge, "the reply nests more than 128 levels deep")
    }

    fn give_up<T>(&mut self, kind: ErrorKind, message: &str) -> Option<T> {
        self.fatal = Some(kind);
        self.refuse(message)
    }

    fn refuse<T>(&mut self, message: &str) -> Option<T> {
        self.problem(message);
        None
    }

    /// Records a problem with the value at the current path.
    fn problem(&mut self, message: &str) {
        self.problem_under([], message);
    }

    fn problem_under<'b>(&mut self, further: impl IntoIterator<Item = Segment<'b>>, message: &str) {
        if self.problems.len() < MAX_PROBLEMS && self.context.kind != TextKind::Unfinished {
            let path = json::path(self.path.iter().copied().chain(further));
            self.problems.push(Problem::new(&path, message));
        }
    }

    /// Whether the value is finished, and has had no problem since there were `before`.
    fn is_sound(&self, before: usize) -> bool {
        self.problems.len() == before && self.context.kind != TextKind::Unfinished
    }
}
