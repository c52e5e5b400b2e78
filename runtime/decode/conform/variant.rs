//! Decides which variant of an enum with data a value is.
//!
//! The variants and a node go in, and an index comes out. The walk then conforms the node to that
//! variant alone, so that the model hears about the problems of the variant which it meant.

use super::choice::{is_new_name, wrong_choice};
use super::free_text;
use super::serde_model::{Nesting, SerdeModel, SerdeWork, Strictness, takes_unknown_tags};
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::{Node, Segment, Tree};
use crate::outcome::Fatal;
use crate::schema::names;
use crate::schema::shape::{Field, Shape, Tagging};

const LOOSE_VALUE: &str =
    "holds a date, a decimal or the like that would be misread; give it exactly in the stated form";

/// The index of the variant that `node` is meant to be.
pub(super) fn choose(
    state: &mut DecodeState,
    serde: &mut SerdeModel,
    tagging: Tagging,
    variants: &[Field],
    node: Node,
    nesting: Nesting,
) -> Option<usize> {
    serde.expect(SerdeWork::Copies);
    match tagging {
        Tagging::External => by_external_tag(&state.tree, variants, node, nesting),
        Tagging::Key(tag) => by_tag_key(state, tag, variants, node),
        Tagging::Untagged => {
            let best = by_best_fit(&state.tree, serde, variants, node, nesting);
            let earlier = &variants[..best.unwrap_or(variants.len())];
            misreading_variant(&state.tree, serde, variants, node, best)
                .or_else(|| respelling_variant(state, serde, earlier, node))
                .or(best)
        }
    }
}

/// The variant before `best` that serde would give a scalar to although it does not fit, as it gives
/// `2024-3-5` to a date. The scalar is held to this variant, which repairs or rejects it, unless it is
/// beyond repair and `best` takes it as free text.
fn misreading_variant(
    tree: &Tree,
    serde: &mut SerdeModel,
    variants: &[Field],
    node: Node,
    best: Option<usize>,
) -> Option<usize> {
    tree.scalar(node)?;
    let earlier = &variants[..best.unwrap_or(variants.len())];
    let is_parsed = |shape: &Shape| matches!(shape, Shape::String(Some(_)));
    if !earlier.iter().any(|variant| variant.shape.may_be(&is_parsed)) {
        return None;
    }
    let taken = serde.variant_taken(tree, variants, node, Nesting::Own)?;
    let shape = earlier.get(taken)?.shape;
    if serde.reads(tree, Strictness::Faithful, shape, node, Nesting::Own) {
        return None;
    }

    let takes_text = |best: usize| matches!(variants[best].shape.present(), Shape::String(None));
    let is_free_text = matches!(node, Node::String(_))
        && best.is_some_and(takes_text)
        && !serde.reads(tree, Strictness::Repaired, shape, node, Nesting::Own);
    if is_free_text { None } else { Some(taken) }
}

/// The first variant that reads a string once it is respelled. So `2026-03-05T19:00Z` is a date and
/// time, although chrono refuses it and a later `String` would take it as it is.
fn respelling_variant(
    state: &DecodeState,
    serde: &mut SerdeModel,
    variants: &[Field],
    node: Node,
) -> Option<usize> {
    // In a worked example, serde has written the variant that the caller meant.
    if !state.options.allow_repairs || state.options.kind == TextKind::Serialized {
        return None;
    }
    let text = state.tree.string(node)?;
    variants.iter().position(|variant| {
        let Shape::String(Some(syntax)) = variant.shape.present() else {
            return false;
        };
        syntax.format.respell(text).is_some()
            && serde.reads(&state.tree, Strictness::Repaired, variant.shape, node, Nesting::Own)
    })
}

/// Reads `{"circle": {..}}`, or `"point"` for a unit variant.
fn by_external_tag(tree: &Tree, variants: &[Field], node: Node, nesting: Nesting) -> Option<usize> {
    // The descriptor joins all unit variants into one choice, which comes first.
    let has_units = matches!(variants[0].shape, Shape::Choice { .. });
    let first_with_data = usize::from(has_units);
    let with_data = &variants[first_with_data..];

    if let Some(index) = named_by_key(tree, with_data, node) {
        return Some(first_with_data + index);
    }

    let names_variant_with_data = |name| with_data.iter().any(|variant| variant.answers_to(name));
    let lacks_its_data = tree.string(node).is_some_and(names_variant_with_data);
    let has_unit_form = nesting == Nesting::Flattened || !matches!(node, Node::Object(_));
    if has_units && has_unit_form && !lacks_its_data { Some(0) } else { None }
}

/// The variant whose name is a key of `object`. An exact key beats one in another letter case.
pub(super) fn named_by_key(tree: &Tree, variants: &[Field], object: Node) -> Option<usize> {
    let mut first_alike = None;
    for member in tree.members_of(object) {
        let key = tree.text(member.key);
        let Some(index) = names::find_variant(variants, key) else {
            continue;
        };
        if variants[index].answers_to(key) {
            return Some(index);
        }
        first_alike.get_or_insert(index);
    }
    first_alike
}

/// Reads `{"type": "circle", ..}`, where `tag` is `type`. A missing or unknown tag is logged.
fn by_tag_key(
    state: &mut DecodeState,
    tag: &'static str,
    variants: &[Field],
    node: Node,
) -> Option<usize> {
    if !matches!(node, Node::Object(_)) {
        return None;
    }
    let value = value_of_tag(&state.tree, node, tag);
    if let Some(name) = value.and_then(|value| state.tree.string(value))
        && let Some(index) = by_tag_name(state, variants, name)
    {
        return Some(index);
    }

    let mut tags = variants.iter().map(|variant| variant.key.raw);
    let message = match value {
        Some(value) => wrong_choice(state, tags, names::plain_form_for(variants), value),
        None => format!("this key is missing; it must be one of {}", names::quoted(&mut tags)),
    };
    state.problems.report_under([Segment::Key(tag)], &message);
    None
}

fn value_of_tag(tree: &Tree, object: Node, tag: &str) -> Option<Node> {
    if let Some(value) = tree.get(object, tag) {
        return Some(value);
    }
    let mut members = tree.members_of(object).iter();
    let in_other_case = members.find(|member| names::alike(tree.text(member.key), tag))?;
    Some(in_other_case.value)
}

fn by_tag_name(state: &DecodeState, variants: &[Field], name: &str) -> Option<usize> {
    if let Some(index) = names::find_variant(variants, name) {
        return Some(index);
    }
    let other = variants.iter().position(takes_unknown_tags)?;
    is_new_name(state, variants, name).then_some(other)
}

/// Among the untagged variants that have room for the most of `node`, the first that reads it.
fn by_best_fit(
    tree: &Tree,
    serde: &mut SerdeModel,
    variants: &[Field],
    node: Node,
    nesting: Nesting,
) -> Option<usize> {
    serde.expect(SerdeWork::Backtracks);
    let fits: Vec<_> = variants.iter().map(|variant| fit(tree, variant.shape, node)).collect();
    let best_fit = *fits.iter().max()?;
    let mut closest = (0..variants.len()).filter(|index| fits[*index] == best_fit);

    // A variant that reads the value only by breaking a constraint comes last. It is still chosen
    // over none, so that the broken constraint is what gets reported.
    for strictness in [Strictness::Schema, Strictness::Repaired, Strictness::Serde] {
        for index in closest.clone() {
            if serde.reads(tree, strictness, variants[index].shape, node, nesting) {
                return Some(index);
            }
        }
    }
    if best_fit > 0 { closest.next() } else { None }
}

/// How much of `node` a shape has room for: 1 for the right kind of container, and 1 more for each
/// key that it knows. A scalar scores 0.
fn fit(tree: &Tree, shape: &'static Shape, node: Node) -> usize {
    match (shape.present(), node) {
        (Shape::Union { variants, .. }, _) => {
            variants.iter().map(|variant| fit(tree, variant.shape, node)).max().unwrap_or(0)
        }
        (Shape::List { .. }, Node::Array(_)) => 1,
        (Shape::Object(_), Node::Object(members)) => {
            let keys = tree.members(members).iter().map(|member| tree.text(member.key));
            1 + keys.filter(|key| names::has_key(shape, key)).count()
        }
        _ => 0,
    }
}

/// Writes `500` as `500.0` if it is meant for a float. Serde would otherwise give it to an earlier
/// integer variant, whose `range` it cannot see.
pub(super) fn mark_as_float(tree: &mut Tree, variant_shape: &'static Shape, node: Node) -> Node {
    if matches!(variant_shape.present(), Shape::Float { .. })
        && let Some(digits) = tree.scalar(node)
        && !digits.contains(['.', 'e', 'E'])
    {
        let with_point = format!("{digits}.0");
        return Node::Number(tree.add_text(&with_point));
    }
    node
}

/// Gives up if serde would not read `node` as the `chosen` untagged variant. Serde takes the first
/// variant that reads, whatever keys it has to drop, and only the program can change that.
///
/// A date or the like that leads serde astray is steered past, or else the model is asked to mend it.
/// Returns the node that serde should see.
pub(super) fn confirm(
    state: &mut DecodeState,
    serde: &mut SerdeModel,
    variants: &[Field],
    chosen: usize,
    node: Node,
    nesting: Nesting,
) -> Node {
    let Some(taken) = serde.variant_taken(&state.tree, variants, node, nesting) else {
        return node;
    };
    if taken >= chosen {
        return node;
    }
    if !serde.reads(&state.tree, Strictness::Faithful, variants[taken].shape, node, nesting) {
        if nesting == Nesting::Own
            && let Some(steered) = free_text::steer(&mut state.tree, serde, variants, chosen, node)
        {
            return steered;
        }
        state.problems.report(LOOSE_VALUE);
        return node;
    }
    let meant = variants[chosen].key.raw;
    let taken = variants[taken].key.raw;
    let message = format!(
        "serde would misread this `{meant}` as the earlier variant `{taken}`, as it skips unknown \
         keys and sees no `#[deepseek]` constraint; list `{meant}` first, give `{taken}` a \
         `try_from`, or give the enum a tag"
    );
    state.problems.give_up(Fatal::WrongType, &message);
    node
}
