//! Reduces a value to what placing needs: its quotes, grouped by object, and the hints beside them.

use std::ops::Range;

use deepseek_typed_runtime::lean::Map;
use deepseek_typed_runtime::{Matches, Node, Search, Unplaced};

/// The most hints that one object gives. More would cost time and tell nothing new.
const MAX_HINTS: usize = 12;

/// A field of the type. The same field of all the items of a list has one id.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FieldId(usize);

impl FieldId {
    /// The ids count up from 0.
    pub(super) fn index(self) -> usize {
        self.0
    }
}

/// Gives each field its id. The value itself has the default one.
#[derive(Default)]
pub(super) struct FieldIds {
    by_parent_and_key: Map<(FieldId, String), FieldId>,
}

impl FieldIds {
    fn of(&mut self, parent: FieldId, key: &str) -> FieldId {
        let unused = FieldId(self.by_parent_and_key.len() + 1);
        *self.by_parent_and_key.get_or_insert_with((parent, key.to_owned()), || unused)
    }
}

/// A quote, a plain string or a number that the text has.
#[derive(Clone)]
pub(super) struct Term {
    pub node: Node,
    pub field: FieldId,
    /// There is at least one.
    pub matches: Matches,
    /// Its position among the scalars of the whole value. A text tends to have them in this order.
    pub order: usize,
}

impl Term {
    /// How many of its matches overlap `bytes`.
    #[inline(never)]
    pub(super) fn count_in(&self, bytes: &Range<usize>) -> usize {
        self.matches.overlapping(bytes).len()
    }
}

/// One object or list item, which has a quote at some depth.
#[derive(Default)]
pub(super) struct Group {
    pub quotes: Vec<Term>,
    /// Plain strings and numbers, which help to find the row and get no place themselves.
    pub hints: Vec<Term>,
    pub children: Vec<Child>,
    /// Whether a quote at any depth has several matches.
    is_ambiguous: bool,
}

pub(super) enum Child {
    Object(Group),
    List(Vec<Group>),
}

impl Child {
    pub(super) fn groups(&self) -> &[Group] {
        match self {
            Self::Object(group) => std::slice::from_ref(group),
            Self::List(items) => items,
        }
    }

    /// The first `limit` quotes at any depth.
    pub(super) fn first_quotes(&self, limit: usize) -> Vec<&Term> {
        let mut quotes = Vec::new();
        self.collect_quotes(limit, &mut quotes);
        quotes
    }

    fn collect_quotes<'a>(&'a self, limit: usize, quotes: &mut Vec<&'a Term>) {
        for group in self.groups() {
            if quotes.len() == limit {
                return;
            }
            quotes.extend(group.quotes.iter().take(limit - quotes.len()));
            for child in &group.children {
                child.collect_quotes(limit, quotes);
            }
        }
    }
}

/// A plain string or number that has not been looked for. Most never need to be.
struct Scalar {
    node: Node,
    field: FieldId,
    order: usize,
}

/// Builds the groups of one value.
pub(super) struct Outliner<'a> {
    pub value: &'a Unplaced<'a>,
    pub search: &'a dyn Search,
    pub fields: &'a mut FieldIds,
    /// How many scalars have been read.
    pub order: usize,
}

impl Outliner<'_> {
    /// The group of `node`, if it has a quote that the text has.
    pub(super) fn group(&mut self, node: Node, field: FieldId) -> Option<Group> {
        self.group_or_scalars(node, field, &mut Vec::new())
    }

    /// As `group`. If there is none, the strings and numbers of `node` are added to `outer`.
    fn group_or_scalars(
        &mut self,
        node: Node,
        field: FieldId,
        outer: &mut Vec<Scalar>,
    ) -> Option<Group> {
        let mut group = Group::default();
        let mut scalars = Vec::new();
        if let Node::Object(members) = node {
            for member in self.value.tree.members(members) {
                let field = self.fields.of(field, self.value.tree.text(member.key));
                self.add(member.value, field, &mut group, &mut scalars);
            }
        } else {
            self.add(node, field, &mut group, &mut scalars);
        }

        if group.quotes.is_empty() && group.children.is_empty() {
            outer.append(&mut scalars);
            return None;
        }
        if group.is_ambiguous {
            for scalar in &scalars {
                if group.hints.len() < MAX_HINTS
                    && let Some(hint) = self.hint(scalar, &group.quotes)
                {
                    group.hints.push(hint);
                }
            }
        }
        Some(group)
    }

    fn add(&mut self, node: Node, field: FieldId, group: &mut Group, scalars: &mut Vec<Scalar>) {
        self.order += 1;
        match node {
            Node::Quote(_) => {
                if let Some(matches) = self.value.matches.get(&node).cloned() {
                    group.is_ambiguous |= matches.len() > 1;
                    group.quotes.push(Term { node, field, matches, order: self.order });
                }
            }
            Node::String(_) | Node::Bytes(_) | Node::Number(_) => {
                scalars.push(Scalar { node, field, order: self.order })
            }
            Node::Object(_) => {
                if let Some(inner) = self.group_or_scalars(node, field, scalars) {
                    group.add_object(inner);
                }
            }
            Node::Array(items) | Node::Entries(items) => {
                let tree = self.value.tree;
                let mut groups = Vec::new();
                for item in tree.items(items) {
                    if let Some(inner) = self.group(*item, field) {
                        group.is_ambiguous |= inner.is_ambiguous;
                        groups.push(inner);
                    }
                }
                if !groups.is_empty() {
                    group.children.push(Child::List(groups));
                }
            }
            _ => {}
        }
    }

    /// `scalar` as a hint, if the text has it. One that only repeats part of the object's single
    /// quote, as the value of a `Cited` does, tells nothing.
    fn hint(&self, scalar: &Scalar, quotes: &[Term]) -> Option<Term> {
        let text = self.value.tree.scalar(scalar.node)?;
        // A `Decimal` is a string, and `"1234.5"` may be written `1,234.50`.
        let matches = match scalar.node {
            Node::Number(_) => self.search.find_number(text)?,
            _ => self.search.find_number(text).or_else(|| self.search.find(text))?,
        };

        if let [quote] = quotes
            && !matches.overlapping(&quote.matches[0]).is_empty()
        {
            return None;
        }
        Some(Term { node: scalar.node, field: scalar.field, matches, order: scalar.order })
    }
}

impl Group {
    /// Its quotes, and then its hints.
    pub(super) fn terms(&self) -> Vec<&Term> {
        self.quotes.iter().chain(&self.hints).collect()
    }

    /// An object with nothing but one quote, such as a `Cited`, counts as a field of this one.
    fn add_object(&mut self, mut inner: Group) {
        self.is_ambiguous |= inner.is_ambiguous;
        if inner.quotes.len() == 1 && inner.hints.is_empty() && inner.children.is_empty() {
            self.quotes.append(&mut inner.quotes);
        } else {
            self.children.push(Child::Object(inner));
        }
    }
}
