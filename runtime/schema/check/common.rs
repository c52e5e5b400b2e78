//! What all the checks share.

use crate::schema::rules::Rules;
use crate::schema::shape::Shape;
use crate::schema::view::View;

/// An error is the message that the user will see: the mistake, and then its remedy.
pub(super) type CheckResult = Result<(), &'static str>;

/// How deeply lists and flattened types may nest before a check stops following them. Anything
/// deeper is taken to be a type that is its own content, which is reported where it is defined.
pub(super) const MAX_DEPTH: usize = 16;

/// The view of `shape` under `rules`, without the schemars rules of any newtypes in it. Those must
/// never turn an attribute of another type into an error.
pub(super) const fn declared_view(shape: &'static Shape, rules: &Rules) -> View {
    let mut view = View::of(shape, rules, &[]);
    if !view.rules.from_schemars {
        return view;
    }

    view.rules = *rules;
    let mut wrapper = shape;
    let mut newtypes = 0;
    while newtypes < MAX_DEPTH {
        match wrapper {
            Shape::Option(inner) | Shape::Checked { inner, .. } => wrapper = inner,
            Shape::Ruled { rules, inner } => {
                if !rules.from_schemars {
                    view.rules = view.rules.and(rules);
                }
                wrapper = inner;
            }
            Shape::Named(link) => {
                wrapper = link.def().shape;
                newtypes += 1;
            }
            _ => break,
        }
    }
    view
}

/// The `?` operator, which const code cannot use.
macro_rules! const_try {
    ($result:expr) => {
        if let Err(error) = $result {
            return Err(error);
        }
    };
}
pub(super) use const_try;
