//! Reads JSON without holding it to a type.

use super::limits::MAX_REPLY_BYTES;
use super::locate::locate;
use super::syntax;
use crate::json::{Node, Tree};
use crate::outcome::Repairs;
use crate::schema::Root;

/// A tree, with the node of one whole value in it.
pub struct Document<'a> {
    /// The tree.
    pub tree: Tree<'a>,
    /// The value.
    pub root: Node,
    /// What it took to read the value.
    pub repairs: Repairs,
}

impl<'a> Document<'a> {
    /// The value that is all of `json`.
    pub fn parse(json: &'a str) -> Option<Self> {
        let mut tree = Tree::over(json);
        let parsed = syntax::parse_whole(json, &mut tree, 0).ok()?;
        Some(Self { tree, root: parsed.node, repairs: parsed.repairs })
    }

    /// The only value in `reply`, which answers a request for a `root`.
    pub fn locate(reply: &'a str, root: &Root) -> Option<Self> {
        let mut tree = Tree::over(reply);
        let located = locate(reply, root, &mut tree).ok()?;
        let [candidate] = &located.candidates[..] else {
            return None;
        };
        Some(Self { tree, root: candidate.node, repairs: located.repairs })
    }
}

/// `text` with the keys of every object sorted, if it is an object or a list in strict JSON.
pub fn canonical_json(text: &str) -> Option<String> {
    if !text.starts_with(['{', '[']) || text.len() > MAX_REPLY_BYTES {
        return None;
    }
    let document = Document::parse(text).filter(|document| document.repairs.is_empty())?;
    Some(document.tree.canonical(document.root))
}
