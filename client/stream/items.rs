//! Gives out the items of a list while the reply is still arriving.
//!
//! The JSON of each finished item goes in, and the decoded item comes out. The promise to the user
//! is that the items since the last `Discarded` are those of the final list, in order. Early items
//! are a guess at that list, so this module remembers them and compares once the list is accepted.

use deepseek_typed_runtime::{Node, QuoteRecord, Tree};

use crate::session::KeptItems;

/// Decodes and validates the items of a list, one at a time and in order.
///
/// A reader has state, because a quote is placed in the input after those of the items before it.
pub(crate) trait ItemReader<I>: Send {
    /// Forgets the items read so far, so that the next is the first of a list.
    fn restart(&mut self);

    /// The item that `json` stands for, or `None` if it is invalid.
    fn read(&mut self, json: &str) -> Option<DecodedItem<I>>;

    /// The item for `node`, which has been validated already.
    fn build(&self, tree: &Tree, node: Node) -> Option<DecodedItem<I>>;
}

pub(crate) struct DecodedItem<I> {
    pub value: I,
    pub fingerprint: Fingerprint,
}

/// What two items have in common if they are equal.
#[derive(PartialEq)]
pub(crate) struct Fingerprint {
    /// The item's JSON after repairs.
    json: String,
    /// A later item can move a quote, as `New York` does `York`.
    quotes: Vec<QuoteRecord>,
}

impl Fingerprint {
    pub(crate) fn of(tree: &Tree, item: Node) -> Self {
        let quotes = tree.quotes(item, &mut Vec::new());
        Self { json: tree.json(item), quotes: quotes.into_iter().map(|(_, quote)| quote).collect() }
    }
}

/// The items of one reply that the user has been given.
pub(super) struct ItemTracker<I> {
    reader: Box<dyn ItemReader<I>>,
    given: Vec<Fingerprint>,
    flow: Flow,
}

#[derive(PartialEq)]
enum Flow {
    Open,
    /// An item was invalid. Those after it are held back, as they would arrive in its place.
    HeldBack,
}

impl<I> ItemTracker<I> {
    pub(super) fn new(reader: Box<dyn ItemReader<I>>) -> Self {
        Self { reader, given: Vec::new(), flow: Flow::Open }
    }

    /// Forgets the items given out, so that the next is the first of a list.
    pub(super) fn restart(&mut self) {
        self.reader.restart();
        self.given.clear();
        self.flow = Flow::Open;
    }

    /// Decodes the next items of the list, up to the first invalid one.
    pub(super) fn read(&mut self, jsons: &[String]) -> Vec<I> {
        let mut items = Vec::new();
        if self.flow == Flow::HeldBack {
            return items;
        }

        for json in jsons {
            let Some(item) = self.reader.read(json) else {
                self.flow = Flow::HeldBack;
                break;
            };
            self.given.push(item.fingerprint);
            items.push(item.value);
        }
        items
    }

    /// Whether the items given out are the start of `accepted`.
    ///
    /// They are not if the cursor followed a draft, as in `Maybe [9]? </think> [1, 2]`.
    pub(super) fn agrees_with(&self, accepted: &KeptItems) -> bool {
        let is_same =
            |(given, node): (&Fingerprint, &Node)| *given == Fingerprint::of(&accepted.tree, *node);
        self.given.len() <= accepted.nodes.len()
            && self.given.iter().zip(&accepted.nodes).all(is_same)
    }

    /// The items of `accepted` that come after those given out.
    pub(super) fn read_rest(&mut self, accepted: &KeptItems) -> Vec<I> {
        let mut items = Vec::new();
        for &node in accepted.nodes.iter().skip(self.given.len()) {
            let Some(item) = self.reader.build(&accepted.tree, node) else {
                break;
            };
            self.given.push(item.fingerprint);
            items.push(item.value);
        }
        items
    }
}
