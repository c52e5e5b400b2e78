//! Reads the path of a rule, such as `lines[].amount`, against a type's descriptor.
//!
//! A path that the type has comes out as a list of steps. Any other is an error that names the
//! nearest real path, because a misspelt rule that did nothing would silently change the score.

use std::collections::{BTreeMap, VecDeque};

use deepseek_typed_runtime::{Path, Segment, Shape, excerpt};

use super::descriptor::{ShapeKind, written_name};
use crate::outcome::Error;

/// The path of the whole value, where that is a scalar and so has no field to name.
const ROOT_PATH: &str = "value";

/// A recursive type has paths without end. A suggestion comes from this many, shortest first.
const MAX_CANDIDATES: usize = 2_000;

/// A path is cut to this many bytes for a message, and for the search for the nearest one.
pub(super) const MAX_PATH_SHOWN: usize = 120;

/// One step of a pattern, which may stand for many steps of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PatternStep {
    /// A field, a variant, or one key of a map.
    Key(String),
    /// Every key of a map, written `*`.
    AnyKey,
    /// Every item of a list, written `[]`.
    Item,
}

/// A place as a difference shows it, such as `lines[3].amount`.
pub(super) fn place_text(place: &Path) -> String {
    if place.is_root() { ROOT_PATH.to_owned() } else { place.to_string() }
}

/// The pattern that covers a place in every item, such as `lines[].amount`.
pub(super) fn field_text(place: &Path) -> String {
    if place.is_root() {
        return ROOT_PATH.to_owned();
    }
    let mut text = String::new();
    for segment in place.segments() {
        text += &PatternStep::from(segment).spelling();
    }
    text.strip_prefix('.').unwrap_or(&text).to_owned()
}

/// Splits `path` into steps. The whole value has no steps.
pub(super) fn resolve(path: &str, root: &'static Shape) -> Result<Vec<PatternStep>, Error> {
    if let Some(steps) = follow(path, root) {
        return Ok(steps);
    }
    if path == ROOT_PATH && has_root_path(root) {
        return Ok(Vec::new());
    }

    let path = excerpt(path, MAX_PATH_SHOWN);
    let remedy = match nearest_path(&path, root) {
        Some(nearest) => format!("the nearest path is `{nearest}`"),
        None => "it has no fields to score".to_owned(),
    };
    Err(Error::config(format!(
        "a scoring rule names `{path}`, which the type does not have or hides from the model; \
         {remedy}"
    )))
}

fn has_root_path(root: &'static Shape) -> bool {
    !matches!(ShapeKind::of(root), ShapeKind::Struct(_) | ShapeKind::Cited(_))
}

fn follow(path: &str, root: &'static Shape) -> Option<Vec<PatternStep>> {
    // With a dot in front, the first key is written like every other.
    let dotted = if path.starts_with('[') { path.to_owned() } else { format!(".{path}") };
    let mut rest = dotted.as_str();
    let mut shapes = vec![root];
    let mut steps = Vec::new();

    while !rest.is_empty() {
        let children = Children::of(&shapes);
        let (step, after) = children.read_step(rest)?;
        shapes = children.shapes_after(&step);
        steps.push(step);
        rest = after;
    }
    Some(steps)
}

/// The steps that lead on from one place in a type. Several variants of an enum may have the same
/// key, so a step can lead to several shapes.
#[derive(Default)]
struct Children {
    by_step: BTreeMap<PatternStep, Vec<&'static Shape>>,
    /// Whether the place is a map whose keys are not known in advance.
    takes_any_key: bool,
}

impl Children {
    fn of(shapes: &[&'static Shape]) -> Self {
        let mut children = Self::default();
        let mut pending = shapes.to_vec();
        let mut seen = Vec::new();

        while let Some(shape) = pending.pop() {
            if !insert_new(&mut seen, shape) {
                continue;
            }
            match ShapeKind::of(shape) {
                ShapeKind::Struct(fields) | ShapeKind::Cited(fields) => {
                    for field in fields {
                        if field.flattened {
                            children.add_unit_variants(field.shape);
                            pending.push(field.shape);
                        } else {
                            children.add_key(written_name(field), field.shape);
                        }
                    }
                }
                ShapeKind::Enum { variants, .. } => {
                    pending.extend(variants.iter().map(|variant| variant.shape));
                }
                ShapeKind::List(item) | ShapeKind::Tuple { item, .. } => {
                    children.add(PatternStep::Item, item)
                }
                ShapeKind::Map { key, value } => children.add_map(key, value),
                ShapeKind::AnyJson(part) => {
                    children.add(PatternStep::Item, part);
                    children.add_map(part, part);
                }
                ShapeKind::Scalar(_)
                | ShapeKind::Names(_)
                | ShapeKind::Decimal
                | ShapeKind::Quote => {}
            }
        }
        children
    }

    /// A flattened enum writes each variant without data as a key of the enclosing object.
    fn add_unit_variants(&mut self, flattened: &'static Shape) {
        match ShapeKind::of(flattened) {
            ShapeKind::Names(names) => {
                for name in names {
                    self.add_key(written_name(name), name.shape);
                }
            }
            ShapeKind::Enum { variants, .. } => {
                for variant in variants {
                    self.add_unit_variants(variant.shape);
                }
            }
            _ => {}
        }
    }

    fn add_map(&mut self, key: &'static Shape, value: &'static Shape) {
        self.add(PatternStep::AnyKey, value);
        let ShapeKind::Names(names) = ShapeKind::of(key) else {
            self.takes_any_key = true;
            return;
        };
        for name in names {
            self.add_key(written_name(name), value);
        }
    }

    fn add_key(&mut self, key: &str, shape: &'static Shape) {
        self.add(PatternStep::Key(key.to_owned()), shape);
    }

    fn add(&mut self, step: PatternStep, shape: &'static Shape) {
        insert_new(self.by_step.entry(step).or_default(), shape);
    }

    /// Reads the step that `path` starts with, and gives it with the rest of the path.
    fn read_step<'a>(&self, path: &'a str) -> Option<(PatternStep, &'a str)> {
        // A renamed field may have a dot in its name. In reverse order, `a.b` is tried before `a`.
        for step in self.by_step.keys().rev() {
            if let Some(rest) = path.strip_prefix(&step.spelling())
                && (rest.is_empty() || rest.starts_with(['.', '[']))
            {
                return Some((step.clone(), rest));
            }
        }

        let path = path.strip_prefix('.')?;
        let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        if !self.takes_any_key || key.is_empty() {
            return None;
        }
        Some((PatternStep::Key(key.to_owned()), rest))
    }

    fn shapes_after(&self, step: &PatternStep) -> Vec<&'static Shape> {
        let shapes = self.by_step.get(step).or_else(|| self.by_step.get(&PatternStep::AnyKey));
        shapes.cloned().unwrap_or_default()
    }
}

impl From<Segment<'_>> for PatternStep {
    fn from(segment: Segment) -> Self {
        match segment {
            Segment::Key(key) => Self::Key(key.to_owned()),
            Segment::Index(_) => Self::Item,
        }
    }
}

impl PatternStep {
    /// The step as it is written after another.
    fn spelling(&self) -> String {
        match self {
            Self::Key(key) => format!(".{key}"),
            Self::AnyKey => ".*".to_owned(),
            Self::Item => "[]".to_owned(),
        }
    }
}

/// Adds `shape` unless it is there already, and says whether it was added.
fn insert_new(shapes: &mut Vec<&'static Shape>, shape: &'static Shape) -> bool {
    let is_new = !shapes.iter().any(|known| std::ptr::eq(*known, shape));
    if is_new {
        shapes.push(shape);
    }
    is_new
}

fn nearest_path(wanted: &str, root: &'static Shape) -> Option<String> {
    let wanted = wanted.to_lowercase();
    all_paths(root).into_iter().min_by_key(|candidate| {
        let candidate = candidate.to_lowercase();
        // Leaving out the parents counts as one slip, so `amount` is near to `lines[].amount`.
        let last_key = candidate.rsplit('.').next().unwrap_or_default();
        edit_distance(&wanted, &candidate).min(edit_distance(&wanted, last_key) + 1)
    })
}

/// The type's paths, those of fewer steps first.
fn all_paths(root: &'static Shape) -> Vec<String> {
    let mut paths = Vec::new();
    let mut pending = VecDeque::from([(String::new(), vec![root])]);

    while paths.len() < MAX_CANDIDATES
        && let Some((parent, shapes)) = pending.pop_front()
    {
        for (step, shapes) in Children::of(&shapes).by_step {
            let dotted = format!("{parent}{}", step.spelling());
            paths.push(dotted.strip_prefix('.').unwrap_or(&dotted).to_owned());
            if dotted.len() < MAX_PATH_SHOWN {
                pending.push_back((dotted, shapes));
            }
        }
    }

    if has_root_path(root) {
        paths.push(ROOT_PATH.to_owned());
    }
    paths
}

/// How many characters must be added, removed or replaced to turn one text into the other.
fn edit_distance(from: &str, to: &str) -> usize {
    let to: Vec<char> = to.chars().collect();
    let mut previous: Vec<usize> = (0..=to.len()).collect();

    for (row, from_char) in from.chars().enumerate() {
        let mut current = vec![row + 1];
        for (column, to_char) in to.iter().enumerate() {
            let replace = previous[column] + usize::from(from_char != *to_char);
            let remove = previous[column + 1] + 1;
            let add = current[column] + 1;
            current.push(replace.min(remove).min(add));
        }
        previous = current;
    }
    previous[to.len()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use deepseek_typed_quotes::Cited;
    use deepseek_typed_runtime::Schema;

    #[test]
    fn a_path_is_split_into_steps() {
        let steps = resolve("[].value[]", Vec::<Cited<Vec<u8>>>::__SHAPE).unwrap();
        assert_eq!(
            steps,
            [PatternStep::Item, PatternStep::Key("value".to_owned()), PatternStep::Item]
        );
    }

    #[test]
    fn value_is_the_root_unless_the_type_has_such_a_field() {
        assert_eq!(resolve("value", u8::__SHAPE).unwrap(), []);
        assert_eq!(resolve("value", Cited::<u8>::__SHAPE).unwrap().len(), 1);
    }

    #[test]
    fn each_edit_counts_as_one() {
        assert_eq!(edit_distance("kitten", "sitting"), 3);
        assert_eq!(edit_distance("", "日本"), 2);
    }
}
