//! The tree that scoring compares: a value, less all that does not count.
//!
//! It has no hidden or ignored fields, no null members and no spans. It knows which lists are
//! ordered and which fields have a rule, so the code that compares two trees needs no descriptor.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::rules::RuleFn;

/// A value, or a part of one.
pub(super) struct Comparable {
    pub content: Content,
    /// The same for parts that are equal, whatever the order of their lists.
    pub fingerprint: u64,
    /// How many parts this is made of, itself included.
    pub size: usize,
    /// Whether a user's function judges this part, or any part inside it.
    pub has_rule: bool,
    /// Whether this part, or any part inside it, is invalid.
    pub has_invalid: bool,
    /// Whether this part, or any part inside it, is a list whose items have to be paired.
    pub has_list: bool,
}

/// One of the two values that are compared. In an evaluation the left one is the label.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
}

pub(super) enum Content {
    /// A null at the root or in a list. In an object, a null member is left out.
    Null,
    Leaf(Leaf),
    /// An invalid `Checked` part, in its stored form. It equals nothing, not even itself.
    Invalid(Value),
    /// A list or a set, whose order does not count.
    List(Vec<Comparable>),
    /// A tuple or an array, whose order counts.
    Tuple(Vec<Comparable>),
    /// A struct or a map. Members of two objects correspond if they have the same key here.
    Object(BTreeMap<String, Member>),
}

pub(super) struct Member {
    /// The key as it was written, for paths.
    pub name: String,
    pub value: Comparable,
}

/// A part that is right or wrong as a whole: a scalar, or anything that has a rule.
pub(super) struct Leaf {
    /// What the user is shown, and what a rule is given.
    pub json: Value,
    /// A spelling that is the same for equal values, such as `1.5` for the decimal `1.50`.
    pub canonical: String,
    pub rule: Option<RuleFn>,
}

impl Leaf {
    /// Whether `answer` is right, if this is the label.
    pub fn accepts(&self, answer: &Self) -> bool {
        match &self.rule {
            Some(rule) => rule(&self.json, &answer.json),
            None => self.canonical == answer.canonical,
        }
    }
}

impl Comparable {
    pub fn new(content: Content) -> Self {
        let mut size = 1;
        let mut has_rule = matches!(&content, Content::Leaf(leaf) if leaf.rule.is_some());
        let mut has_invalid = matches!(content, Content::Invalid(_));
        let mut has_list = matches!(content, Content::List(_));
        for child in content.children() {
            has_list |= child.has_list;
            size += child.size;
            has_rule |= child.has_rule;
            has_invalid |= child.has_invalid;
        }
        Self { fingerprint: content.fingerprint(), size, has_rule, has_invalid, has_list, content }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Leaf(leaf) => leaf.json.clone(),
            Content::Invalid(json) => json.clone(),
            Content::List(items) | Content::Tuple(items) => {
                items.iter().map(Self::to_json).collect()
            }
            Content::Object(members) => {
                members.values().map(|member| (&member.name, member.value.to_json())).collect()
            }
        }
    }
}

impl Content {
    fn children(&self) -> Vec<&Comparable> {
        match self {
            Self::Null | Self::Leaf(_) | Self::Invalid(_) => Vec::new(),
            Self::List(items) | Self::Tuple(items) => items.iter().collect(),
            Self::Object(members) => members.values().map(|member| &member.value).collect(),
        }
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let mut children: Vec<u64> =
            self.children().iter().map(|child| child.fingerprint).collect();

        match self {
            Self::Null | Self::Tuple(_) | Self::Invalid(_) => {}
            Self::Leaf(leaf) => leaf.canonical.hash(&mut hasher),
            Self::List(_) => children.sort_unstable(),
            Self::Object(members) => {
                for key in members.keys() {
                    key.hash(&mut hasher);
                }
            }
        }

        std::mem::discriminant(self).hash(&mut hasher);
        children.hash(&mut hasher);
        hasher.finish()
    }
}
