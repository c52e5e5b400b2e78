//! From the text of a reply to a value: find it, parse it, conform it to the shape, deserialize.
//!
//! A wrong value is the worst fault and a refusal costs one more request, so each repair is for
//! damage that has exactly one reading.

mod conform;
mod envelope;
#[cfg(feature = "client")]
pub(crate) mod leak;
mod markup;
pub(crate) mod names;
mod number;
#[cfg(feature = "client")]
pub(crate) mod partial;
mod scan;
mod source;
mod syntax;
mod untagged;

use serde::de::DeserializeOwned;

pub(crate) use source::Source;

use crate::attempt::{Repairs, excerpt};
use crate::schema::{Root, Schema};
use crate::tree::{self, Node, Refusal, Segment, Subtree, Tree};
use crate::{Error, ErrorKind, Problem, Repair};
use scan::{Candidate, Damage};
use syntax::Fault;

/// The most that a reply may take, in bytes.
pub(crate) const MAX_REPLY: usize = 16 << 20;
const MAX_DEPTH: usize = 128;
const MAX_PROBLEMS: usize = 64;

/// Decodes the text of a reply that you fetched yourself, with the same repairs and checks as
/// `extract`. There is no input to hold it against, so `verbatim` is not checked.
///
/// # Errors
///
/// [`ErrorKind::Invalid`] with every problem and its path, or [`ErrorKind::TooLarge`] for a text
/// over 16 MiB or nested over 128 levels.
///
/// ```
/// use deepseek_typed::prelude::*;
///
/// #[derive(serde::Deserialize, JsonOutput)]
/// struct Order {
///     quantity: u32,
/// }
///
/// let order: Order = deepseek_typed::parse("Here it is: {quantity: '12',}")?;
/// assert_eq!(order.quantity, 12);
/// assert!(deepseek_typed::parse::<Order>(r#"{"quantity": 12"#).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse<T: Schema + DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_with(text, true)
}

/// As [`parse`], with repairs off: the text must be JSON of exactly the type's form.
///
/// # Errors
///
/// As for [`parse`].
///
/// ```
/// assert_eq!(deepseek_typed::parse_exact::<u8>(r#"{"value": 12}"#)?, 12);
/// assert!(deepseek_typed::parse_exact::<u8>(r#"{"value": "12"}"#).is_err());
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
pub fn parse_exact<T: Schema + DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_with(text, false)
}

fn parse_with<T: Schema + DeserializeOwned>(text: &str, mending: bool) -> Result<T, Error> {
    let source = Source::default();
    let mut decoder = Decoder::new(&const { Root::of::<T>() }, &source, mending);
    let value =
        decoder.read(&[text]).and_then(|node| decoder.build(node, |value| T::deserialize(value)));
    value.ok_or_else(|| {
        Error::rejected(
            decoder.fatal.unwrap_or(ErrorKind::Invalid),
            "reply rejected",
            decoder.problems,
        )
    })
}

/// The state of decoding one reply. A step that gives `None` has added to `problems`.
pub(crate) struct Decoder<'a> {
    root: &'a Root,
    source: &'a Source<'a>,
    mending: bool,
    pub tree: Tree<'a>,
    pub repairs: Repairs,
    pub problems: Vec<Problem>,
    /// Set for a problem that asking again would not cure.
    pub fatal: Option<ErrorKind>,
    path: Vec<Segment<'static>>,
    /// The value of each field of the objects on the path.
    slots: Vec<Option<Node>>,
    /// How many more bytes may be parsed out of strings, which bounds the cost of nested encoding.
    unquote_budget: usize,
    serde: untagged::Simulation,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(root: &'a Root, source: &'a Source<'a>, mending: bool) -> Self {
        let (tree, repairs, problems, path, slots, serde) = Default::default();
        Self {
            root,
            source,
            mending,
            tree,
            repairs,
            problems,
            fatal: None,
            path,
            slots,
            unquote_budget: 0,
            serde,
        }
    }

    /// The one value that `texts` hold, conformed to the root's shape.
    pub(crate) fn read(&mut self, texts: &[&'a str]) -> Option<Node> {
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        if bytes > MAX_REPLY {
            return self.give_up(ErrorKind::TooLarge, "the reply is over 16 MiB");
        }
        self.tree = Tree::over(texts.first().unwrap_or(&""));
        self.unquote_budget = 4 * bytes;
        let mut values = Vec::new();
        for text in texts {
            self.find(text.trim_start_matches('\u{feff}'), &mut values)?;
        }
        let node = self.agree(&values)?;
        if !self.mending && !self.repairs.is_empty() {
            self.repairs.iter().for_each(|repair| {
                self.problem(&format!("has {repair}; give plain JSON of the given form"))
            });
            self.repairs = Repairs::default();
            return None;
        }
        Some(node)
    }

    /// Deserializes a value that [`Self::read`] gave.
    pub(crate) fn build<T>(
        &mut self,
        node: Node,
        deserialize: impl FnOnce(Subtree) -> Result<T, Refusal>,
    ) -> Option<T> {
        deserialize(self.tree.at(node)).map_err(|refusal| self.refused(&refusal)).ok()
    }

    /// Adds the values in `text` that could be the answer, out of their wrappers.
    fn find(&mut self, text: &str, values: &mut Vec<Node>) -> Option<()> {
        let root = self.root;
        let is_field = |key: &str| root.wrapper == Some(key) || root.has_key(key);
        let (candidates, repairs) = match scan::values(text, &mut self.tree, &is_field) {
            Ok(found) => found,
            Err(damage) => return self.damaged(text, &damage),
        };
        self.repairs.join(repairs);
        let (before, several) = (values.len(), candidates.len() > 1);
        for &Candidate { node, tool } in &candidates {
            if let Some(other) = tool.filter(|tool| !root.is_named(tool)) {
                self.wrong_tool(other);
                return None;
            }
            let inner = self.unwrap(node);
            let bears = |node| {
                self.mentions(node, &is_field)
                    || (matches!(node, Node::Array(_)) && self.wants_list())
            };
            let unwrapped = inner != node && (root.wrapper.is_some() || bears(inner));
            if !several || ((unwrapped || bears(node)) && !envelope::is_schema(&self.tree, node)) {
                self.refuse_broken_wrapper(node, inner)?;
                values.push(inner);
            } else {
                self.repairs.add(Repair::Prose);
            }
        }
        if values.len() == before {
            self.problem(if text.trim().is_empty() {
                "the reply is empty"
            } else {
                "found no JSON value of the given form"
            });
            return None;
        }
        Some(())
    }

    /// Whether a key anywhere in `node` passes `test`.
    fn mentions(&self, node: Node, test: &dyn Fn(&str) -> bool) -> bool {
        match node {
            Node::Array(items) => {
                self.tree.items(items).iter().any(|item| self.mentions(*item, test))
            }
            Node::Object(members) => (self.tree.members(members).iter()).any(|member| {
                test(self.tree.text(member.key)) || self.mentions(member.value, test)
            }),
            _ => false,
        }
    }

    /// Conforms every value, and gives it if they are all the same.
    fn agree(&mut self, values: &[Node]) -> Option<Node> {
        self.path.extend(self.root.wrapper.map(Segment::Key));
        let (first, others) = values.split_first()?;
        let first = self.checked(*first)?;
        let canonical = if others.is_empty() { String::new() } else { self.tree.canonical(first) };
        for other in others {
            self.repairs.add(Repair::Repeated);
            if self.checked(*other).is_none_or(|other| self.tree.canonical(other) != canonical) {
                self.problems =
                    vec![Problem::whole("the reply holds two different answers; give exactly one")];
                return None;
            }
        }
        Some(first)
    }

    fn checked(&mut self, node: Node) -> Option<Node> {
        let node = self.conform(self.root.shape, node);
        (self.problems.is_empty() && self.affordable(self.root.shape, node)).then_some(node)
    }

    fn damaged<T>(&mut self, text: &str, damage: &Damage) -> Option<T> {
        match damage.fault {
            Fault::Deep => return self.too_deep(),
            Fault::Cut => self.problem("the JSON ends before it is complete"),
            Fault::Expected(what) => {
                let near =
                    excerpt(&text[text.floor_char_boundary(damage.at.saturating_sub(24))..], 48);
                self.problem(&format!("invalid JSON near `{near}`: expected {what}"));
            }
        }
        None
    }

    fn too_deep<T>(&mut self) -> Option<T> {
        self.give_up(ErrorKind::TooLarge, "the reply nests more than 128 levels deep")
    }

    fn give_up<T>(&mut self, kind: ErrorKind, message: &str) -> Option<T> {
        self.fatal = Some(kind);
        self.problem(message);
        None
    }

    /// Records a problem with the value at the current path.
    pub(crate) fn problem(&mut self, message: &str) {
        self.problem_under([], message);
    }

    fn problem_under<'b>(&mut self, further: impl IntoIterator<Item = Segment<'b>>, message: &str) {
        if self.problems.len() < MAX_PROBLEMS {
            let path = tree::path(self.path.iter().copied().chain(further));
            self.problems.push(Problem::new(&path, message));
        }
    }

    fn refused(&mut self, refusal: &Refusal) {
        self.problem_under(refusal.segments(), &refusal.to_string());
    }
}
