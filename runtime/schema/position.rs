//! What a type says about the value at one path in it.
//!
//! A path does not say which variant of an enum it leads through. So a position holds every shape
//! that the value may have there.

use super::format::Format;
use super::root::Root;
use super::rules::Rules;
use super::shape::{Field, Shape};
use super::view::View;
use crate::outcome::Segment;
use crate::source::{Declarations, Literal};

/// What a type allows at one path.
#[derive(Clone, Default)]
pub struct Position {
    /// An enum is followed by its variants, and an object by what is flattened into it.
    views: Vec<View>,
    /// Whether null stands for the default of a field here.
    is_defaulted: bool,
    is_key_of_map: bool,
}

impl Position {
    /// The position of a whole value of `shape`.
    pub fn root(shape: &'static Shape) -> Self {
        let mut position = Self::default();
        position.add(shape, &Rules::NONE);
        position
    }

    /// The position of an item or a field. `None` if the type has no such part.
    pub(crate) fn child(&self, segment: Segment) -> Option<Self> {
        let mut child = Self::default();
        for view in &self.views {
            match (view.core, segment) {
                (Shape::List { item, .. }, Segment::Index(_)) => {
                    child.add(item, &view.rules.for_items());
                }
                (Shape::Object(fields), Segment::Key(key)) => {
                    for field in own_fields(fields).filter(|field| field.key.raw == key) {
                        let rules = if field.inherits_rules { &view.rules } else { &Rules::NONE };
                        child.add(field.shape, rules);
                        child.is_defaulted |= field.defaulted;
                        child.is_key_of_map |= view.core.is_entry() && !field.inherits_rules;
                    }
                }
                _ => {}
            }
        }
        if child.views.is_empty() { None } else { Some(child) }
    }

    /// The position that `path` leads to from here.
    pub fn at<'a>(self, path: impl IntoIterator<Item = Segment<'a>>) -> Option<Self> {
        path.into_iter().try_fold(self, |position, segment| position.child(segment))
    }

    /// The fields that an object here may have. Several variants may each have one of a name.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &'static Field> {
        self.views.iter().flat_map(|view| match view.core {
            Shape::Object(fields) => own_fields(fields),
            _ => own_fields(&[]),
        })
    }

    /// Whether `null` is a value here.
    pub fn takes_null(&self) -> bool {
        let is_null = |view: &View| view.nullable || matches!(view.core, Shape::Null);
        self.is_defaulted || self.views.iter().any(is_null)
    }

    pub(crate) fn is_set(&self) -> bool {
        self.views.iter().any(|view| matches!(view.core, Shape::List { unique: true, .. }))
    }

    pub(crate) fn may_be_quote(&self) -> bool {
        self.views.iter().any(|view| view.core.is(Format::Quote))
    }

    pub(crate) fn may_be_object(&self) -> bool {
        self.views.iter().any(|view| matches!(view.core, Shape::Object(_)))
    }

    /// Whether a string here is in the model's own words, and not a choice, a copy or a code.
    pub(crate) fn is_free_text(&self) -> bool {
        self.views.iter().any(|View { core, rules, .. }| {
            let is_bound = self.is_key_of_map
                || rules.verbatim.is_some()
                || rules.choices.is_some()
                || rules.pattern.is_some()
                || rules.format.is_some();
            matches!(core, Shape::String(None)) && !is_bound
        })
    }

    /// The one view here that is `wanted`. There is none if the variants of an enum offer several.
    pub(crate) fn only_view(&self, wanted: fn(&Shape) -> bool) -> Option<&View> {
        let mut views = self.views.iter().filter(|view| wanted(view.core));
        let first = views.next()?;
        if views.next().is_none() { Some(first) } else { None }
    }

    fn add(&mut self, shape: &'static Shape, rules: &Rules) {
        let view = View::of(shape, rules, &[]);
        let is_known = self.views.iter().any(|known| is_same(known, &view));
        if is_known {
            return;
        }
        self.views.push(view);

        match view.core {
            Shape::Recur { resolve, .. } => self.add(resolve(), &view.rules),
            Shape::Union { variants, .. } => {
                for variant in *variants {
                    self.add(variant.shape, &view.rules);
                }
            }
            Shape::Object(fields) => {
                for field in fields.iter().filter(|field| field.flattened) {
                    self.add(field.shape, &Rules::NONE);
                }
            }
            _ => {}
        }
    }
}

impl Declarations for Root {
    fn literal_at(&self, path: &[Segment]) -> Literal {
        let position = Position::root(self.shape).at(path.iter().copied()).unwrap_or_default();
        position.views.iter().find_map(View::format).map_or(Literal::Words, Format::literal)
    }

    fn is_verbatim_at(&self, path: &[Segment]) -> bool {
        let position = Position::root(self.shape).at(path.iter().copied()).unwrap_or_default();
        position.views.iter().any(|view| view.rules.verbatim.is_some())
    }
}

/// Whether two views are of the same derived type. The variants of a recursive enum lead to the
/// same types again and again, which would otherwise double the views at each level.
fn is_same(first: &View, second: &View) -> bool {
    let has_parts = !first.core.parts().is_empty();
    has_parts && std::ptr::eq(first.core, second.core) && first.nullable == second.nullable
}

fn own_fields(fields: &'static [Field]) -> impl Iterator<Item = &'static Field> {
    fields.iter().filter(|field| !field.flattened)
}
