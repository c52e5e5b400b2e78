//! Reduces a finished value to a flat list of its scalars and quotes, and the items that hold them.

use std::ops::Range;

use deepseek_typed_runtime::{Exact, Finished, Literal, Matches, Node, Path, Search, Segment};

pub(super) struct Outline<'a> {
    /// In the order of the value.
    pub leaves: Vec<Leaf<'a>>,
    /// The value itself, and then each item of a list, an outer one before those inside it.
    pub items: Vec<Item>,
}

pub(super) struct Item {
    /// Such as `lines[2]`.
    pub path: Path,
    /// Equal for the items of one list. The value itself has none.
    pub list: Option<ListId>,
    /// The indices of its leaves at any depth.
    pub leaves: Range<usize>,
    /// The indices of those that are not in a list of their own.
    pub own_leaves: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ListId {
    /// The index of its first item.
    pub first_item: usize,
}

pub(super) struct Leaf<'a> {
    pub path: Path,
    /// The words, the digits, or `true` or `false`.
    pub text: &'a str,
    pub kind: Kind,
    /// Whether it is a `verbatim` number or date.
    pub is_verbatim_figure: bool,
}

pub(super) enum Kind {
    Quote { span: Range<usize>, occurrences: usize },
    Words,
    Number,
    Date,
    Flag,
}

/// Equal for two leaves that say the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Identity<'a> {
    Place { start: usize, end: usize },
    Number(Option<Exact>),
    Text(&'a str),
}

impl<'a> Leaf<'a> {
    /// The span, if it is a quote.
    pub(super) fn span(&self) -> Option<&Range<usize>> {
        match &self.kind {
            Kind::Quote { span, .. } => Some(span),
            _ => None,
        }
    }

    /// How many places the text has for it, if it is a quote, and otherwise 0.
    pub(super) fn occurrences(&self) -> usize {
        match self.kind {
            Kind::Quote { occurrences, .. } => occurrences,
            _ => 0,
        }
    }

    /// Every place where the text has it.
    pub(super) fn find(&self, search: &dyn Search) -> Option<Matches> {
        match self.kind {
            Kind::Quote { .. } | Kind::Words => search.find(self.text),
            Kind::Number => search.find_number(self.text),
            Kind::Date => search.find_date(self.text),
            Kind::Flag => None,
        }
    }

    pub(super) fn identity(&self) -> Identity<'a> {
        match &self.kind {
            Kind::Quote { span, .. } => Identity::Place { start: span.start, end: span.end },
            Kind::Number => Identity::Number(Exact::of(self.text)),
            _ => Identity::Text(self.text),
        }
    }
}

impl<'a> Outline<'a> {
    pub(super) fn of(value: &'a Finished<'a>, offset: usize) -> Self {
        let whole =
            Item { path: Path::default(), list: None, leaves: 0..0, own_leaves: Vec::new() };
        let mut walk = Walk {
            value,
            offset,
            path: Vec::new(),
            outline: Self { leaves: Vec::new(), items: vec![whole] },
        };
        walk.add(value.node, 0);
        walk.outline
    }

    pub(super) fn own_leaves(&self, item: &Item) -> impl Iterator<Item = &Leaf<'a>> {
        item.own_leaves.iter().map(|index| &self.leaves[*index])
    }
}

struct Walk<'a> {
    value: &'a Finished<'a>,
    offset: usize,
    /// Without the wrapper.
    path: Vec<Segment<'a>>,
    outline: Outline<'a>,
}

impl<'a> Walk<'a> {
    /// Adds `node`, which is directly in the item with the index `item`.
    fn add(&mut self, node: Node, item: usize) {
        let tree = self.value.tree;
        if let Some(elements) = node.items() {
            self.add_list(tree.items(elements));
            return;
        }
        for member in tree.members_of(node) {
            let key = Segment::Key(tree.text(member.key));
            self.path.push(key);
            self.add(member.value, item);
            self.path.pop();
        }
        if let Some(leaf) = self.leaf(node) {
            self.outline.items[item].own_leaves.push(self.outline.leaves.len());
            self.outline.leaves.push(leaf);
        }
    }

    fn add_list(&mut self, elements: &[Node]) {
        let list = Some(ListId { first_item: self.outline.items.len() });
        for (index, element) in elements.iter().enumerate() {
            self.path.push(Segment::Index(index));
            let item = self.outline.items.len();
            let first = self.outline.leaves.len();
            let path = self.current_path();
            self.outline.items.push(Item {
                path,
                list,
                leaves: first..first,
                own_leaves: Vec::new(),
            });

            self.add(*element, item);
            self.outline.items[item].leaves.end = self.outline.leaves.len();
            self.path.pop();
        }
    }

    fn leaf(&self, node: Node) -> Option<Leaf<'a>> {
        let tree = self.value.tree;
        let text = match node {
            Node::True => "true",
            Node::False => "false",
            _ => tree.scalar(node)?,
        };
        let kind = match node {
            Node::Quote(index) => {
                let quote = tree.quote(index);
                let Range { start, end } = quote.span()?;
                let offset = self.offset;
                let span = start.saturating_sub(offset)..end.saturating_sub(offset);
                Kind::Quote { span, occurrences: quote.occurrences }
            }
            Node::True | Node::False => Kind::Flag,
            Node::Number(_) => Kind::Number,
            _ => match self.value.declared.literal_at(&self.path) {
                Literal::Words => Kind::Words,
                Literal::Number => Kind::Number,
                Literal::Date => Kind::Date,
            },
        };
        let is_verbatim_figure = matches!(kind, Kind::Number | Kind::Date)
            && self.value.declared.is_verbatim_at(&self.path);
        Some(Leaf { path: self.current_path(), text, kind, is_verbatim_figure })
    }

    fn current_path(&self) -> Path {
        let wrapper = self.value.wrapper.map(Segment::Key);
        Path::new(wrapper.into_iter().chain(self.path.iter().copied()))
    }
}
