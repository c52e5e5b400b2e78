//! Reads a reply that gives only the bad parts of a draft, and merges it into the draft.
//!
//! A patch is one object that maps paths to new values:
//!
//! ```text
//! {"lines[17].quantity": 2, "lines[41]": {"part": "bolt", "quantity": 4}, "lines[50]": null}
//! ```
//!
//! A key is a rejected path, or a list item around one. Any other key spoils the whole patch. The
//! merged answer is then held to the draft like any other, so no good value can change.

use deepseek_typed_runtime::{
    Document, MAX_PROBLEMS_SHOWN, Node, Path, Position, Problem, Repairs, Root, Segment, names,
};

use super::draft::Draft;
use super::edit::{self, Edit, Edits};

/// A shorter answer costs about as little to give again as the request for a patch does.
const MIN_ANSWER_BYTES: usize = 400;

/// The answer must be at least this many times as long as its bad parts.
const MIN_ANSWER_TO_BAD_RATIO: usize = 3;

/// What a reply to the request for a patch turns out to be.
pub(crate) enum PatchReading {
    Patch(Patch),
    /// It is meant as a patch, and breaks a rule.
    Unusable(Problem),
    /// It may be the whole answer.
    SomethingElse,
}

pub(crate) struct Patch {
    /// The draft with the patch merged into it. It has yet to be decoded.
    pub merged_json: String,
    /// Those of the draft and of the patch.
    pub repairs: Repairs,
    pub(super) edits: Edits,
}

/// A path that a patch is asked for.
pub(crate) struct BadPart {
    pub path: Path,
    pub problems: Vec<Problem>,
    /// The innermost row at the path or around it.
    pub row: Option<WrittenRow>,
}

pub(crate) struct WrittenRow {
    pub path: Path,
    pub json: String,
}

impl Patch {
    /// Whether later items are no longer where the model wrote them.
    pub(crate) fn removes_items(&self) -> bool {
        self.edits.0.iter().any(|(path, edit)| path.is_list_item() && matches!(edit, Edit::Remove))
    }
}

impl Draft {
    /// The parts to ask for, in the order of their problems. `None` unless a patch can mend this
    /// draft and is worth asking for.
    pub(crate) fn bad_parts(&self) -> Option<Vec<BadPart>> {
        if self.json.len() < MIN_ANSWER_BYTES || self.problems.len() >= MAX_PROBLEMS_SHOWN {
            return None;
        }
        let document = self.document()?;
        let json_at =
            |path: &Path| Some(document.tree.json(document.tree.find(document.root, path)?));

        let mut parts: Vec<BadPart> = Vec::new();
        let mut bad_bytes = 0;
        for problem in &self.problems {
            let path = &problem.location;
            if let Some(part) = parts.iter_mut().find(|part| part.path == *path) {
                part.problems.push(problem.clone());
                continue;
            }
            if !can_be_edited(&document, path) {
                return None;
            }
            bad_bytes += json_at(path).map_or(0, |json| json.len());

            let row_path = path.outwards().find(Path::is_list_item);
            let row = row_path.and_then(|path| Some(WrittenRow { json: json_at(&path)?, path }));
            parts.push(BadPart { path: path.clone(), problems: vec![problem.clone()], row });
        }
        if bad_bytes * MIN_ANSWER_TO_BAD_RATIO <= self.json.len() { Some(parts) } else { None }
    }

    /// Reads `reply` as a patch of this draft.
    pub(crate) fn read_patch(&self, reply: &str, root: &Root) -> PatchReading {
        let Some(patch) = Document::locate(reply, root) else {
            return PatchReading::SomethingElse;
        };

        let allowed = self.allowed_keys();
        if !is_meant_as_patch(&patch, &allowed) {
            return PatchReading::SomethingElse;
        }
        let Some(document) = self.document() else {
            return PatchReading::SomethingElse;
        };
        let edits = match edits_of(&patch, &allowed, root) {
            Ok(edits) => edits,
            Err(problem) => return PatchReading::Unusable(problem),
        };

        let mut repairs = self.repairs;
        repairs.join(patch.repairs);
        PatchReading::Patch(Patch { merged_json: edit::apply(&document, &edits), repairs, edits })
    }

    fn allowed_keys(&self) -> AllowedKeys {
        let mut allowed = Vec::new();
        for Problem { location, .. } in &self.problems {
            allowed.push((location.to_string(), location.clone()));
            for item in location.outwards().filter(Path::is_list_item) {
                allowed.push((item.to_string(), item));
            }
        }
        AllowedKeys(allowed)
    }
}

/// Each key that a patch may have, with the path that it stands for. A patch is asked for few.
struct AllowedKeys(Vec<(String, Path)>);

impl AllowedKeys {
    fn get(&self, key: &str) -> Option<&Path> {
        self.0.iter().rfind(|(allowed, _)| allowed == key).map(|(_, path)| path)
    }
}

fn edits_of(patch: &Document, allowed: &AllowedKeys, root: &Root) -> Result<Edits, Problem> {
    let mut edits: Vec<(Path, Edit)> = Vec::new();
    for member in patch.tree.members_of(patch.root) {
        let key = patch.tree.text(member.key);
        let Some(path) = allowed.get(key) else {
            return Err(Problem::new(key, "this path was not asked for"));
        };
        if edits.iter().any(|(other, _)| other.is_within(path) || path.is_within(other)) {
            return Err(Problem::at(path.clone(), "this part is given twice; give it once"));
        }

        let edit = if member.value == Node::Null && !takes_null_at(root, path) {
            Edit::Remove
        } else {
            Edit::Replace(patch.tree.json(member.value))
        };
        edits.push((path.clone(), edit));
    }
    Ok(Edits(edits))
}

fn takes_null_at(root: &Root, path: &Path) -> bool {
    let position = Position::root(root.object).at(path.segments());
    position.is_some_and(|position| position.takes_null())
}

/// Whether a patch can put a value at `location`: the draft has that item or key, or has the object
/// from which the key is missing.
///
/// Paths are spelled as the type has them, and the draft as the model wrote it. So `order.total`
/// cannot be edited if the model wrote `Total`, or gave `order` as JSON inside a string.
fn can_be_edited(document: &Document, location: &Path) -> bool {
    let Some((parent, last_step)) = location.split_last() else {
        return false;
    };
    let Some(parent) = document.tree.find(document.root, &parent) else {
        return false;
    };
    match last_step {
        Segment::Index(index) => {
            document.tree.children(parent).count() > index && parent.items().is_some()
        }
        Segment::Key(key) => {
            let mut keys = document
                .tree
                .members_of(parent)
                .iter()
                .map(|member| document.tree.text(member.key));
            matches!(parent, Node::Object(_))
                && !keys.any(|written| written != key && names::alike(written, key))
        }
    }
}

/// Tells a patch from a whole answer, since the model may send either.
///
/// With `total` and `lines[3]` rejected, `{"total": 5}` is a patch, because every key was asked for.
/// `{"lines[4]": null}` is a patch too, if a wrong one, because no field has such a name.
/// `{"total": 5, "lines": []}` is a whole answer.
fn is_meant_as_patch(patch: &Document, allowed: &AllowedKeys) -> bool {
    let members = patch.tree.members_of(patch.root);
    let keys: Vec<&str> = members.iter().map(|member| patch.tree.text(member.key)).collect();
    let is_path =
        |key: &&str| key.contains('[') || (key.contains('.') && allowed.get(key).is_some());

    matches!(patch.root, Node::Object(_))
        && (keys.iter().all(|key| allowed.get(key).is_some()) || keys.iter().any(is_path))
}
