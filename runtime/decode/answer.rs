//! Settles on one answer among the values that a reply holds.

use super::Decoder;
use super::locate::{Candidate, LocateError, locate};
use super::syntax::SyntaxError;
use crate::decode::TextKind;
use crate::json::{Node, Segment};
use crate::outcome::excerpt;
use crate::schema::shape::Shape;
use crate::{Problem, Repair};

impl Decoder<'_, '_> {
    pub(super) fn answer(&mut self, texts: &[&str]) -> Option<Node> {
        let is_list = matches!(self.root.shape.present(), Shape::List { .. });
        let (mut values, mut unwrapped_list) = (Vec::new(), false);
        for text in texts {
            for Candidate { node, tool } in self.candidates(text)? {
                if let Some(other) = tool.filter(|tool| !self.root.is_named(tool)) {
                    return self.refuse(&self.root.wrong_tool(other));
                }
                let inner = self.unwrap(node)?;
                let lone = is_list && !matches!(inner, Node::Array(_) | Node::Null);
                // The other items may be in the prose, or after it.
                if lone && self.repairs.has(Repair::Prose) {
                    return self.refuse("expected a list, got one item beside other text");
                }
                unwrapped_list |= lone || (is_list && inner == node);
                values.push(inner);
            }
        }
        if unwrapped_list && values.len() > 1 {
            return self.refuse("the reply holds several values; give every item in one list");
        }
        self.agree(&values)
    }

    /// The values in `text`, of which there is at least one.
    fn candidates<'t>(&mut self, text: &'t str) -> Option<Vec<Candidate<'t>>> {
        let LocateError { flaw, at } = match locate(text, self.root, &mut self.tree) {
            Ok(_) if text.trim().is_empty() => return self.refuse("the reply is empty"),
            Ok((found, _)) if found.is_empty() => {
                return self.refuse("found no JSON value of the given form");
            }
            Ok((found, repairs)) => {
                self.repairs.join(repairs);
                return Some(found);
            }
            Err(doubt) => doubt,
        };
        let near = excerpt(&text[text.floor_char_boundary(at.saturating_sub(24))..], 48);
        self.refuse(&match flaw {
            SyntaxError::Deep => return self.too_deep(),
            SyntaxError::Cut => "the JSON ends before it is complete".to_owned(),
            SyntaxError::Expected(what) => format!("invalid JSON near `{near}`: expected {what}"),
            SyntaxError::Stray(what) => {
                format!("{what} near `{near}`; give one JSON value and nothing else")
            }
        })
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
        // The same item given twice may be one item or two.
        if self.repairs.has(Repair::LoneItem) && self.repairs.has(Repair::Repeated) {
            return self
                .refuse("an item is given twice outside a list; give every item in one list");
        }
        Some(first)
    }

    fn checked(&mut self, node: Node) -> Option<Node> {
        if self.context.kind != TextKind::MoreItems {
            self.context.source.restart();
        }
        let node = self.conform(self.root.shape, node);
        (self.problems.is_empty() && self.affordable(self.root.shape, node)).then_some(node)
    }
}
