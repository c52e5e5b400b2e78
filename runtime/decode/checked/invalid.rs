//! What is kept of a part that did not pass validation.

use serde::{Deserialize, Serialize};

use crate::json::{Member, Node, Tree};
use crate::outcome::Problem;

/// An invalid part is written as an object with this one key, both in the decoder's tree and when
/// it is stored. No Rust field has such a name, so it cannot be mistaken for a valid value.
pub const INVALID_KEY: &str = "$invalid";

/// What the model wrote for a [`Checked`](crate::Checked) part that is invalid, and what is wrong
/// with it.
///
/// ```
/// use deepseek_typed::Checked;
///
/// let counts: Vec<Checked<u32>> = deepseek_typed::parse(r#"{"items": [4, 2.5]}"#)?;
/// let part = counts[1].invalid().expect("2.5 is no whole number");
///
/// assert_eq!(part.json(), "2.5");
/// assert_eq!(part.problems()[0].to_string(), "items[1]: expected a whole number, got 2.5");
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvalidPart {
    json: String,
    problems: Vec<Problem>,
}

impl InvalidPart {
    /// The part as compact JSON text, with the keys and the digits that the model wrote. It is
    /// `null` for a key that the model left out.
    #[must_use]
    pub fn json(&self) -> &str {
        &self.json
    }

    /// What is wrong with the part. Each path starts at the root of the whole value.
    #[must_use]
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// A part of which the model wrote `json`.
    #[doc(hidden)]
    pub fn new(json: String, problems: Vec<Problem>) -> Self {
        Self { json, problems }
    }

    pub(crate) fn redact(&mut self, redact: &dyn Fn(&mut String)) {
        redact(&mut self.json);
        for problem in &mut self.problems {
            problem.redact(redact);
        }
    }

    /// Adds the part to `tree` in its stored form, from which serde builds a `Checked::Invalid`.
    #[doc(hidden)]
    pub fn add_to(&self, tree: &mut Tree) -> Node {
        let mut problems = Vec::new();
        for problem in &self.problems {
            let path = add_string(tree, &problem.path);
            let message = add_string(tree, &problem.message);
            problems.push(add_object(tree, &[("path", path), ("message", message)]));
        }
        let json = add_string(tree, &self.json);
        let problems = tree.add_array(&problems);

        let part = add_object(tree, &[("json", json), ("problems", problems)]);
        let node = add_object(tree, &[(INVALID_KEY, part)]);

        let paths = self.problems.iter().map(|problem| problem.location.clone());
        tree.note_problem_paths(node, paths.collect());
        node
    }

    /// The reverse of [`Self::add_to`].
    #[doc(hidden)]
    #[inline]
    pub fn from_tree(tree: &Tree, node: Node) -> Option<Self> {
        let [only] = tree.members_of(node) else {
            return None;
        };
        let mut part = Self::deserialize(tree.at(only.value)).ok()?;
        for (problem, path) in part.problems.iter_mut().zip(tree.problem_paths(node)) {
            problem.location = path.clone();
        }
        Some(part)
    }

    /// The part that `json` is the stored form of, if it is one.
    #[doc(hidden)]
    #[inline]
    pub fn from_stored(json: &serde_json::Value) -> Option<Self> {
        let object = json.as_object().filter(|object| object.len() == 1)?;
        Self::deserialize(object.get(INVALID_KEY)?).ok()
    }

    /// Whether `node` has the form that [`Self::add_to`] gives.
    pub(crate) fn is_at(tree: &Tree, node: Node) -> bool {
        matches!(tree.members_of(node), [only] if tree.text(only.key) == INVALID_KEY)
    }
}

fn add_string(tree: &mut Tree, text: &str) -> Node {
    Node::String(tree.add_text(text))
}

fn add_object(tree: &mut Tree, pairs: &[(&str, Node)]) -> Node {
    let members: Vec<Member> =
        pairs.iter().map(|&(key, value)| Member { key: tree.add_text(key), value }).collect();
    tree.add_object(&members)
}
