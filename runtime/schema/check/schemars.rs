//! Picks the schemars rules of a field that suit its type, and drops the others.
//!
//! A `#[deepseek(..)]` rule that does not suit is a compile error. A `#[schemars(..)]` rule never
//! is, since it was not written for this crate. The derive puts what is picked here into the
//! descriptor, and warns of the rest.
//!
//! Unlike the checks, this runs while the definition of the field's owner is being evaluated.
//! Reading that definition, or one that waits for it, would be a const cycle. So the only
//! definitions that are read are those of newtypes, and those read none themselves.

use super::common::{MAX_DEPTH, declared_view};
use super::{constraints, examples};
use crate::schema::format::Format;
use crate::schema::rules::{Example, Literal, Rules};
use crate::schema::shape::Shape;

/// The greatest least `length` that is honoured. `EXAMPLE` shows that many characters or items, and
/// its size is limited. A list of structs or enums takes far more room than one of scalars.
const MAX_MIN_LEN: usize = 2048;
const MAX_MIN_LEN_OF_STRUCTS: usize = 64;

/// How many options, lists and newtypes may be around a scalar.
const MAX_LAYERS: usize = 2 * MAX_DEPTH;

/// Which definitions may be read.
#[derive(Clone, Copy)]
pub enum Reach {
    /// Those of newtypes. This is for the field of a struct or a variant.
    IntoNewtypes,
    /// None. This is for the content of a newtype.
    OwnShape,
}

impl Reach {
    /// The shape directly inside a wrapper, if `shape` is one that may be looked into.
    const fn unwrap(self, shape: &Shape) -> Option<&'static Shape> {
        match shape {
            Shape::Option(inner) | Shape::Ruled { inner, .. } | Shape::Checked { inner, .. } => {
                Some(inner)
            }
            Shape::Named(link) if link.newtype && matches!(self, Self::IntoNewtypes) => {
                Some(link.def().shape)
            }
            _ => None,
        }
    }
}

/// Those of the schemars rules `theirs` that suit `shape`, beside the field's own rules `ours`.
pub const fn suitable_rules(
    theirs: &Rules,
    ours: &Rules,
    shape: &'static Shape,
    reach: Reach,
) -> Rules {
    let mut kept = Rules { from_schemars: true, ..Rules::NONE };
    if !holds_scalars(shape, reach) {
        if suits_list_of_structs(theirs, ours, shape, reach) {
            kept.min_len = theirs.min_len;
            kept.max_len = theirs.max_len;
        }
        return kept;
    }

    // Each kind of rule is tried together with those that were kept before it.
    let with_range = Rules { min: theirs.min, max: theirs.max, sample: theirs.sample, ..kept };
    if suits(&with_range, ours, shape) {
        kept = with_range;
    }
    let with_format = Rules { format: theirs.format, ..kept };
    if suits(&with_format, ours, shape) {
        kept = with_format;
    }
    let with_pattern =
        Rules { pattern: theirs.pattern, pattern_sample: theirs.pattern_sample, ..kept };
    if suits(&with_pattern, ours, shape) {
        kept = with_pattern;
    }
    let with_length = Rules { min_len: theirs.min_len, max_len: theirs.max_len, ..kept };
    if theirs.min_len <= MAX_MIN_LEN && suits(&with_length, ours, shape) {
        kept = with_length;
    }
    let with_item_length =
        Rules { min_item_len: theirs.min_item_len, max_item_len: theirs.max_item_len, ..kept };
    if suits_items(&with_item_length, shape) && suits(&with_item_length, ours, shape) {
        kept = with_item_length;
    }
    kept
}

/// Whether `shape` is a list whose items can have the length that `rules` has for them.
const fn suits_items(rules: &Rules, shape: &'static Shape) -> bool {
    let list = constraints::without_citation(declared_view(shape, rules));
    let Shape::List { item, .. } = list.core else { return false };
    let item_rules = rules.for_items();
    let item = constraints::without_citation(declared_view(item, &item_rules));

    // A made-up list repeats one item, which a set does not allow.
    let is_set = matches!(item.core, Shape::List { unique: true, .. });
    let max_shown = if is_set { 1 } else { MAX_MIN_LEN };
    item_rules.min_len <= max_shown && constraints::check_length(&item_rules, &item).is_ok()
}

/// Whether `kept`, which came from [`suitable_rules`], has the one kind of rule that `rule` has.
pub const fn is_kept(rule: &Rules, kept: &Rules) -> bool {
    if rule.min.is_some() || rule.max.is_some() {
        return kept.min.is_some() || kept.max.is_some();
    }
    if rule.pattern.is_some() {
        return kept.pattern.is_some();
    }
    if rule.format.is_some() {
        return kept.format.is_some();
    }
    if rule.limits_item_len() {
        return kept.limits_item_len();
    }
    !rule.limits_len() || kept.limits_len()
}

/// `ruled` itself, or the shape inside it if none of its schemars rules was kept.
pub const fn without_empty_rules(ruled: &'static Shape) -> &'static Shape {
    let Shape::Ruled { rules, inner } = ruled else { return ruled };
    let has_range = rules.min.is_some() || rules.max.is_some();
    let has_length = rules.limits_len() || rules.limits_item_len();
    if has_range || has_length || rules.pattern.is_some() || rules.format.is_some() {
        return ruled;
    }
    inner
}

/// Whether the checks would accept `candidate` if the user had written it beside `ours`.
const fn suits(candidate: &Rules, ours: &Rules, shape: &'static Shape) -> bool {
    let both = ours.and(candidate);
    constraints::check_suits(&both, shape).is_ok()
        && examples::check_has_example(&both, shape).is_ok()
}

/// Whether `shape` is a number or a string inside any lists and wrappers that are within `reach`.
/// The checks can then run on it, since they read no other definition.
const fn holds_scalars(mut shape: &'static Shape, reach: Reach) -> bool {
    let mut layers = 0;
    while layers < MAX_LAYERS {
        shape = match shape {
            Shape::Integer(_) | Shape::Float { .. } | Shape::Bool => return true,
            // To schemars, the rules of a `json_string` are about the value and not its text.
            Shape::String(_) => return !shape.is(Format::Json),
            Shape::List { item, .. } => item,
            // A `Cited` or an entry of a map, whose rules are meant for the value.
            Shape::Object([_, value]) if value.inherits_rules => value.shape,
            _ => {
                let Some(inner) = reach.unwrap(shape) else { return false };
                inner
            }
        };
        layers += 1;
    }
    false
}

/// Whether `shape` is a list that can have the `length` in `theirs`, whatever its items are.
const fn suits_list_of_structs(
    theirs: &Rules,
    ours: &Rules,
    mut shape: &'static Shape,
    reach: Reach,
) -> bool {
    let mut all = ours.and(theirs);
    let mut layers = 0;
    while let Some(inner) = reach.unwrap(shape)
        && layers < MAX_LAYERS
    {
        if let Shape::Ruled { rules, .. } = shape {
            all = all.and(rules);
        }
        shape = inner;
        layers += 1;
    }

    let Shape::List { size: None, unique, .. } = shape else { return false };
    if let Some(Example { value: Literal::List(items), .. }) = all.example {
        return all.admits_len(items.len());
    }
    // A made-up list repeats one item, which a set does not allow.
    let max_shown = if *unique { 1 } else { MAX_MIN_LEN_OF_STRUCTS };
    all.min_len <= all.max_len && theirs.min_len <= max_shown
}
