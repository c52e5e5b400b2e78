//! Marks the parts of a decoded answer, from the paths of its problems.

use super::strays::Strays;
use super::value::{Content, Mark, Marked, MarkedField, Row, Standing, hash_of};
use crate::decode::decoded::Decoded;
use crate::json::{Node, Tree};
use crate::lean::{Set, replace};
use crate::outcome::{Path, Segment};
use crate::schema::position::Position;
use crate::schema::shape::Shape;
use crate::schema::{Root, names};

/// What is known of an answer beside the problems that the decoder found in it.
#[derive(Default)]
pub(super) struct Reservations {
    /// Where serde or a check rejected it. Nothing after that place has been checked. The empty
    /// path stands for the whole answer.
    pub objection: Option<Path>,
    /// The innermost list or object that was still open at a syntax error.
    pub unfinished: Option<Path>,
}

/// The answer of `decoded`, if it has one. `objection` is the path at which serde or a check
/// rejected what the decoder had accepted.
pub fn mark(decoded: &Decoded, root: &Root, objection: Option<Path>) -> Option<Marked> {
    mark_with(decoded, root, &Reservations { objection, unfinished: None })
}

pub(super) fn mark_with(
    decoded: &Decoded,
    root: &Root,
    reservations: &Reservations,
) -> Option<Marked> {
    let mut marker = Marker {
        tree: &decoded.tree,
        strays: Strays::of(decoded, root),
        reservations,
        rejected: Set::default(),
        bad_rows: Set::default(),
        is_past_objection: reservations.objection == Some(Path::default()),
    };
    if let Some(trouble) = &decoded.trouble {
        let problems = trouble.problems.iter().map(|problem| &problem.location);
        for path in problems.chain(&trouble.unread) {
            marker.note_rejected(path);
        }
        marker.is_past_objection |= trouble.may_have_more;
    }
    if let Some(objection) = &reservations.objection {
        marker.note_rejected(objection);
    }

    let path = Path::new(root.wrapper.map(Segment::Key));
    Some(marker.value(decoded.conformed?, &Position::root(root.shape), &path, Mark::Good))
}

struct Marker<'a> {
    tree: &'a Tree<'a>,
    strays: Strays,
    reservations: &'a Reservations,
    /// The paths of the problems.
    rejected: Set<&'a Path>,
    /// The innermost row around each problem.
    bad_rows: Set<Path>,
    is_past_objection: bool,
}

impl<'a> Marker<'a> {
    fn note_rejected(&mut self, path: &'a Path) {
        self.rejected.insert(path);
        self.bad_rows.extend(path.outwards().find(Path::is_list_item));
    }

    /// Marks `node`. It gets the mark `inherited` unless more is known of it.
    fn value(&mut self, node: Node, position: &Position, path: &Path, inherited: Mark) -> Marked {
        // An invalid `Checked` part still has good values.
        let node = self.tree.original(node).unwrap_or(node);
        let mark = self.mark_at(path, inherited);
        let node = match mark {
            Mark::Bad => self.strays.take_in_place_of(node, position, self.tree).unwrap_or(node),
            Mark::Good | Mark::Doubtful => node,
        };
        let mark_inside = if mark == Mark::Good { Mark::Good } else { Mark::Doubtful };

        let content = match node {
            Node::Null => Content::Null,
            Node::Object(_) if position.may_be_object() => {
                Content::Object(self.fields(node, position, path, mark_inside))
            }
            Node::Array(items) | Node::Entries(items)
                if let Some(item_position) = position.child(Segment::Index(0)) =>
            {
                let items = self.tree.items(items);
                let mark_inside = match Length::of(items.len(), position) {
                    // That says nothing against the rows that are there.
                    Length::TooShort => inherited,
                    Length::TooLong => Mark::Doubtful,
                    Length::Allowed => mark_inside,
                };
                let mut rows = self.rows(items, &item_position, path, mark_inside);
                // The decoder drops a set's repeats only once all of its rows are valid.
                if position.is_set() {
                    let mut seen = Set::default();
                    rows.retain(|row| seen.insert(row.value.fingerprint));
                }
                Content::List(rows)
            }
            Node::String(text) | Node::Bytes(text) if position.is_free_text() => {
                Content::Text(self.tree.text(text).to_owned())
            }
            Node::Embedded(parts) => {
                Content::Fact(self.tree.canonical(self.tree.embedded_parts(parts).value))
            }
            // A bare list in place of the object around it, or the cells of a row that did not fit.
            Node::Array(_) if mark == Mark::Bad && position.may_be_object() => {
                let fields = self.stray_fields(position, path);
                if fields.is_empty() {
                    Content::Fact(self.tree.canonical(node))
                } else {
                    Content::Object(fields)
                }
            }
            _ => Content::Fact(self.tree.canonical(node)),
        };

        self.is_past_objection |= self.reservations.objection.as_ref() == Some(path);
        let fingerprint = fingerprint(position, &content);
        Marked { content, mark, is_nullable: position.takes_null(), fingerprint }
    }

    fn mark_at(&self, path: &Path, inherited: Mark) -> Mark {
        // A `validate` may well fail on a value whose end is missing.
        if self.rejected.contains(path) && !self.is_unfinished(path) {
            return Mark::Bad;
        }
        if self.is_past_objection { Mark::Doubtful } else { inherited }
    }

    fn fields(
        &mut self,
        object: Node,
        position: &Position,
        path: &Path,
        inherited: Mark,
    ) -> Vec<MarkedField> {
        let mut fields: Vec<MarkedField> = Vec::new();
        for field in position.fields() {
            let key = field.key.raw;
            if fields.iter().any(|earlier| earlier.key == key) {
                continue;
            }
            let path = path.child(Segment::Key(key));
            // Any other field that the object lacks belongs to another variant.
            let is_left_out = field.defaulted || self.rejected.contains(&path);
            let node = self.tree.get(object, key).or(is_left_out.then_some(Node::Null));

            if let Some(node) = node
                && let Some(position) = position.child(Segment::Key(key))
            {
                let value = self.value(node, &position, &path, inherited);
                fields.push(MarkedField { key, value });
            }
        }
        fields
    }

    /// The fields of an object that is not there, as far as stray lists fit them.
    fn stray_fields(&mut self, position: &Position, path: &Path) -> Vec<MarkedField> {
        let mut fields = Vec::new();
        for field in position.fields() {
            let key = field.key.raw;
            if let Some(position) = position.child(Segment::Key(key))
                && let Some(list) = self.strays.take_in_place_of(Node::Null, &position, self.tree)
            {
                let path = path.child(Segment::Key(key));
                let value = self.value(list, &position, &path, Mark::Doubtful);
                fields.push(MarkedField { key, value });
            }
        }
        fields
    }

    fn rows(
        &mut self,
        items: &[Node],
        position: &Position,
        list: &Path,
        inherited: Mark,
    ) -> Vec<Row> {
        let mut rows = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let path = list.child(Segment::Index(index));
            let value = self.value(*item, position, &path, inherited);
            let standing = if self.is_unfinished(&path) {
                Standing::Unfinished
            } else if self.bad_rows.contains(&path) {
                Standing::Bad
            } else if value.mark == Mark::Good {
                Standing::Good
            } else {
                Standing::Doubtful
            };
            rows.push(Row { value, standing });
        }
        rows
    }

    /// Whether the syntax error lies inside the value at `path`. The path of the error has its keys
    /// as the model spelled them.
    fn is_unfinished(&self, path: &Path) -> bool {
        let Some(unfinished) = &self.reservations.unfinished else {
            return false;
        };
        let mut written = unfinished.segments();
        path.segments().all(|segment| match (segment, written.next()) {
            (Segment::Key(key), Some(Segment::Key(written))) => names::alike(key, written),
            (_, written) => written == Some(segment),
        })
    }
}

/// How the length of a list compares with what its type asks for.
enum Length {
    TooShort,
    Allowed,
    TooLong,
}

impl Length {
    fn of(length: usize, position: &Position) -> Self {
        let Some(view) = position.only_view(|shape| matches!(shape, Shape::List { .. })) else {
            return Self::Allowed;
        };
        let allowed = match *view.core {
            Shape::List { size: Some(size), .. } => size..=size,
            _ => view.rules.min_len..=view.rules.max_len,
        };
        if length < *allowed.start() {
            Self::TooShort
        } else if length > *allowed.end() {
            Self::TooLong
        } else {
            Self::Allowed
        }
    }
}

fn fingerprint(position: &Position, content: &Content) -> u64 {
    match content {
        Content::Null => hash_of("null"),
        // The same words may be placed elsewhere in another reply, and take that place's spelling.
        Content::Fact(json) if position.may_be_quote() => {
            let mut one_line = json.to_string();
            for escape in ["\\n", "\\r", "\\t"] {
                one_line = replace(&one_line, escape, " ");
            }
            let words = one_line.trim_end_matches(['"', '.', ',', ';', ':']).to_lowercase();
            hash_of(Vec::from_iter(words.split_whitespace()))
        }
        Content::Fact(json) => hash_of(("fact", json)),
        Content::Text(text) => hash_of(("text", text)),
        Content::Object(fields) => {
            let fields = fields.iter().map(|field| (field.key, field.value.fingerprint));
            hash_of(("object", Vec::from_iter(fields)))
        }
        Content::List(rows) => {
            hash_of(("list", Vec::from_iter(rows.iter().map(|row| row.value.fingerprint))))
        }
    }
}
