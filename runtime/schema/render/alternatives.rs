//! Lists the forms that a value can take, as one flat sequence.
//!
//! DeepSeek refuses an `anyOf` inside an `anyOf`, and has no `allOf`. So nested enums must become
//! one list of branches, and an object with flattened enums must be written once for each
//! combination of their variants:
//!
//! ```text
//! struct Order { id: u32, #[serde(flatten)] pay: Pay, #[serde(flatten)] ship: Ship }
//!
//! {id, card, post} | {id, card, pickup} | {id, cash, post} | {id, cash, pickup}
//! ```
//!
//! Each alternative is found by one walk from the value, which takes one variant at every enum that
//! it meets. An [`Odometer`] says which, and moves on to the next combination after each walk.

use super::context::Context;
use crate::schema::const_eval::{Stack, each};
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape, field};
use crate::schema::view::View;

/// How many enums and flattened types one alternative may pass through.
const MAX_PATH: usize = 128;
const TOO_DEEP: &str = "this schema nests too deeply; split it";

const FILLER: &Field = &field("", "", &Shape::Null);

/// One form of a value: an object with fixed keys, or a leaf.
pub(super) struct Alternative<'a> {
    /// The object or the leaf. It is never a union.
    pub view: &'a View,
    /// The variants and flattened fields that lead to it. Their doc comments describe it.
    pub path: &'a [&'static Field],
    /// The fields of an object in order, none of them flattened. They are kept as slices of the
    /// descriptor, so that there is no limit on their number.
    pub field_groups: &'a [&'static [Field]],
    /// The rules for a field that [inherits them](Field::inherits_rules).
    pub inherited: &'a Rules,
}

impl Alternative<'_> {
    /// Fails the compilation if this object has no keys. Only an outermost object may have none.
    ///
    /// The checks find an empty struct earlier, but not an empty variant such as `Done {}`.
    pub(super) const fn assert_has_keys(&self) {
        assert!(
            !self.field_groups.is_empty(),
            "DeepSeek refuses a nested object with no keys; give it a field"
        );
    }
}

/// An iterator over the alternatives of one value.
///
/// A plain `null` is not among them, so that it can be written once and last. Ask
/// [`include_null`](Self::include_null) after the others.
pub(super) struct Alternatives<'a> {
    value: &'a View,
    context: &'a Context<'a>,
    odometer: Odometer,
    is_finished: bool,
    include_null: bool,

    // What the latest walk found. See `Alternative` for their meaning.
    view: View,
    path: Stack<&'static Field, MAX_PATH>,
    field_groups: Stack<&'static [Field], MAX_PATH>,
    inherited: Rules,
}

impl<'a> Alternatives<'a> {
    pub(super) const fn of(value: &'a View, context: &'a Context<'a>) -> Self {
        Self {
            value,
            context,
            odometer: Odometer::new(),
            is_finished: false,
            include_null: value.nullable,
            view: *value,
            path: Stack::new(FILLER),
            field_groups: Stack::new(&[]),
            inherited: Rules::NONE,
        }
    }

    pub(super) const fn next(&mut self) -> Option<Alternative<'_>> {
        while !self.is_finished {
            let has_arrived = self.walk();
            self.is_finished = !self.odometer.advance();
            if !has_arrived {
                continue;
            }
            if self.is_plain_null() {
                self.include_null = true;
                continue;
            }

            return Some(Alternative {
                view: &self.view,
                path: self.path.as_slice(),
                field_groups: self.field_groups.as_slice(),
                inherited: &self.inherited,
            });
        }
        None
    }

    /// Whether the value, or any variant so far, may be null.
    pub(super) const fn include_null(&self) -> bool {
        self.include_null
    }

    /// Walks to the alternative that the odometer points at. Returns false if there is none, as
    /// behind an enum without variants.
    const fn walk(&mut self) -> bool {
        self.path.clear();
        self.field_groups.clear();

        let mut view = *self.value;
        while let Shape::Union { variants, .. } = view.core {
            let Some(variant) = self.odometer.choose(variants) else { return false };
            view = self.enter(variant);
            self.include_null |= view.nullable;
        }

        self.view = view;
        match view.core {
            Shape::Object(_) => self.collect_fields(&view),
            _ => true,
        }
    }

    /// Adds the fields of an object, or of something that is flattened into one. Returns false if
    /// it has no form with fields.
    const fn collect_fields(&mut self, view: &View) -> bool {
        match view.core {
            Shape::Object(fields) => {
                // One set of rules is enough: two such objects would have the same keys.
                if view.core.inheriting_value().is_some() {
                    self.inherited = view.rules;
                }

                let mut unread = self.add_leading_fields(fields);
                while let [flattened, rest @ ..] = unread {
                    let inner = self.enter(flattened);
                    if !self.collect_fields(&inner) {
                        return false;
                    }
                    unread = self.add_leading_fields(rest);
                }
                true
            }
            Shape::Union { variants, .. } => {
                let Some(variant) = self.odometer.choose(variants) else { return false };
                let inner = self.enter(variant);
                self.collect_fields(&inner)
            }
            // Serde flattens a unit variant into a key with the value null.
            Shape::Choice { names, .. } => {
                let Some(name) = self.odometer.choose(names) else { return false };
                self.field_groups.push(std::slice::from_ref(name), TOO_DEEP);
                true
            }
            _ => false,
        }
    }

    /// Adds the fields before the first flattened one, and returns the rest.
    const fn add_leading_fields(&mut self, fields: &'static [Field]) -> &'static [Field] {
        let mut count = 0;
        each!(field in fields => {
            if field.flattened {
                break;
            }
            count += 1;
        });
        if count == 0 {
            return fields;
        }

        let (leading, rest) = fields.split_at(count);
        self.field_groups.push(leading, TOO_DEEP);
        rest
    }

    /// Steps into a variant or a flattened field.
    const fn enter(&mut self, part: &'static Field) -> View {
        self.path.push(part, TOO_DEEP);
        View::of(part.shape, &Rules::NONE, self.context.generics)
    }

    /// Whether the walk ended at a null with no description. A described one is an alternative.
    const fn is_plain_null(&self) -> bool {
        if !matches!(self.view.core, Shape::Null) {
            return false;
        }
        each!(part in self.path.as_slice() => {
            if !part.doc.is_empty() || self.context.first_type_doc(part.shape).is_some() {
                return false;
            }
        });
        true
    }
}

/// Counts through the combinations of variants, with the last enum turning fastest.
///
/// Which enums a walk meets depends on the variants that it took before. So a wheel is added when a
/// walk first meets its enum, and dropped when it has shown every variant.
struct Odometer {
    wheels: Stack<Wheel, MAX_PATH>,
    /// How many wheels the current walk has read.
    read: usize,
}

#[derive(Clone, Copy)]
struct Wheel {
    /// The current variant, and then those that are still to come. It is never empty.
    variants: &'static [Field],
}

impl Odometer {
    const fn new() -> Self {
        Self { wheels: Stack::new(Wheel { variants: &[] }), read: 0 }
    }

    /// The variant to take at the next enum of the current walk.
    const fn choose(&mut self, variants: &'static [Field]) -> Option<&'static Field> {
        if variants.is_empty() {
            return None;
        }
        if self.read == self.wheels.len() {
            self.wheels.push(Wheel { variants }, TOO_DEEP);
        }

        let wheel = self.wheels.as_slice()[self.read];
        self.read += 1;
        wheel.variants.first()
    }

    /// Ends a walk, and moves to the next combination. Returns false if there is none.
    const fn advance(&mut self) -> bool {
        self.read = 0;
        while let Some(wheel) = self.wheels.pop() {
            if let [_, to_come @ ..] = wheel.variants
                && !to_come.is_empty()
            {
                self.wheels.push(Wheel { variants: to_come }, TOO_DEEP);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::render::plan::Plan;
    use crate::schema::root::Root;
    use crate::schema::shape::Tagging;

    const fn key(name: &'static str) -> Field {
        field(name, "", &Shape::Bool)
    }

    const fn variant(shape: &'static Shape) -> Field {
        field("", "", shape)
    }

    const fn union(variants: &'static [Field]) -> Shape {
        Shape::Union { tagging: Tagging::Untagged, variants }
    }

    const CARD: &Shape = &Shape::Object(&[key("card")]);
    const CASH: &Shape = &Shape::Object(&[key("cash")]);
    const PAY: &Shape = &union(&[variant(CARD), variant(CASH)]);
    const SHIP: &Shape = &Shape::Choice { names: &[key("post"), key("pickup")], other: None };

    /// Each alternative as its keys, or as `leaf`. A plain null comes last.
    fn listed(shape: &'static Shape) -> Vec<String> {
        let root = Root::new(shape, shape);
        let plan = Plan::of(shape);
        let context = Context::new(&root, &plan, &[]);
        let view = View::bare(shape);

        let mut alternatives = Alternatives::of(&view, &context);
        let mut listed = Vec::new();
        while let Some(alternative) = alternatives.next() {
            let fields = alternative.field_groups.iter().copied().flatten();
            let keys: Vec<_> = fields.map(|field| field.key.raw).collect();
            listed.push(if keys.is_empty() { "leaf".to_owned() } else { keys.join(" ") });
        }
        if alternatives.include_null() {
            listed.push("null".to_owned());
        }
        listed
    }

    #[test]
    fn flattened_enums_multiply_and_keys_keep_their_order() {
        const ORDER: &Shape =
            &Shape::Object(&[variant(PAY).flattened(), key("id"), variant(SHIP).flattened()]);
        assert_eq!(
            listed(ORDER),
            ["card id post", "card id pickup", "cash id post", "cash id pickup"]
        );
    }

    #[test]
    fn nested_enums_become_one_list() {
        const NESTED: &Shape = &union(&[variant(&Shape::Bool), variant(PAY), variant(CARD)]);
        assert_eq!(listed(NESTED), ["leaf", "card", "cash", "card"]);
    }

    #[test]
    fn plain_nulls_are_merged_into_one() {
        const NULLS: &Shape = &union(&[variant(&Shape::Null), variant(&Shape::Option(CARD))]);
        assert_eq!(listed(NULLS), ["card", "null"]);
    }

    #[test]
    fn a_described_null_is_an_alternative() {
        const DESCRIBED: &Shape = &union(&[field("", "Not known", &Shape::Null), variant(CARD)]);
        assert_eq!(listed(DESCRIBED), ["leaf", "card"]);
    }
}
