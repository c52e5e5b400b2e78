//! Gives out the items of a list while the reply is still arriving.
//!
//! The JSON of each finished item goes in, and the decoded item comes out. The promise to the user
//! is that the items since the last `Discarded` are those of the final list, in order. Early items
//! are a guess at that list, so this module remembers them and compares once the list is accepted.

/// Decodes the JSON of the next item, or with `None` starts a new list. It gives the item, and its
/// JSON as the accepted list would have it.
pub(crate) type ItemReader<I> = Box<dyn FnMut(Option<&str>) -> Option<(I, String)> + Send>;

/// The items of one reply that the user has been given.
pub(super) struct ItemTracker<I> {
    reader: ItemReader<I>,
    /// The JSON of each item given out, as the accepted list would have it.
    given: Vec<String>,
    flow: Flow,
}

#[derive(PartialEq)]
enum Flow {
    Open,
    /// An item was invalid. Those after it are held back, as they would arrive in its place.
    HeldBack,
}

impl<I> ItemTracker<I> {
    pub(super) fn new(reader: ItemReader<I>) -> Self {
        Self { reader, given: Vec::new(), flow: Flow::Open }
    }

    /// Forgets the items given out, so that the next is the first of a list.
    pub(super) fn restart(&mut self) {
        (self.reader)(None);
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
            let Some((item, json)) = (self.reader)(Some(json)) else {
                self.flow = Flow::HeldBack;
                break;
            };
            self.given.push(json);
            items.push(item);
        }
        items
    }

    /// Whether the items given out are the start of `accepted`.
    ///
    /// They are not if the cursor followed a draft, as in `Maybe [9]? </think> [1, 2]`.
    pub(super) fn agrees_with(&self, accepted: &[String]) -> bool {
        accepted.starts_with(&self.given)
    }

    /// Decodes the items of `accepted` that come after those given out.
    pub(super) fn read_rest(&mut self, accepted: &[String]) -> Vec<I> {
        self.flow = Flow::Open;
        let rest = accepted.get(self.given.len()..).unwrap_or_default();
        self.read(rest)
    }
}
