//! Checks that constraints suit the type that they are put on: `range` needs a number, and so on.
//!
//! On a `Cited`, constraints are meant for its value. On a list, `length` and `example` are meant
//! for the list, and the others for its items.

use super::common::{CheckResult, MAX_DEPTH, const_try, declared_view};
use crate::schema::format::Format;
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::Shape;
use crate::schema::view::View;

/// The view that `length` and `example` are meant for: the value of a `Cited`, or else `view`.
pub(super) const fn without_citation(view: View) -> View {
    match view.core.inheriting_value() {
        Some(value) => declared_view(value, &view.rules),
        None => view,
    }
}

/// The view that the other constraints are meant for: what is inside any lists and `Cited`s.
pub(super) const fn innermost_item(view: View) -> View {
    let mut view = without_citation(view);
    let mut depth = 0;
    while let Shape::List { item, .. } = view.core
        && depth < MAX_DEPTH
    {
        view = without_citation(declared_view(item, &view.rules.for_items()));
        depth += 1;
    }
    view
}

/// Checks the `rules` of one attribute against the `shape` that it is put on.
pub(super) const fn check_suits(rules: &Rules, shape: &'static Shape) -> CheckResult {
    // These two views have `rules` together with the type's own.
    let value = without_citation(declared_view(shape, rules));
    let item = innermost_item(value);
    // This one has only the type's own.
    let plain_item = innermost_item(declared_view(shape, &Rules::NONE));

    const_try!(check_range(rules, &item));
    const_try!(check_length(rules, &value));
    const_try!(check_choices(rules, &item));
    const_try!(check_pattern(rules, &plain_item));
    const_try!(check_format(rules, &plain_item));
    check_verbatim(rules, &item)
}

const fn check_range(rules: &Rules, item: &View) -> CheckResult {
    if rules.min.is_none() && rules.max.is_none() {
        return Ok(());
    }
    // The derive has compared literals, but cannot compare constants.
    if let (Some(min), Some(max)) = (rules.min, rules.max)
        && min.at.float > max.at.float
    {
        return Err("the `min` of this `range` is above its `max`; swap or widen them");
    }
    if matches!(item.core, Shape::Float { .. }) || item.core.is(Format::Decimal) {
        return Ok(());
    }

    let Shape::Integer(integer) = item.core else {
        return Err(
            "`range` needs a number or a list of numbers; for a string or the size of a list use `length`",
        );
    };
    if is_fractional(rules.min) || is_fractional(rules.max) {
        return Err("the `range` of an integer takes whole numbers");
    }

    let range = item.rules.integer_range(integer);
    let is_only_zero = range.min == 0 && range.max == 0;
    if range.min > range.max || (integer.nonzero && is_only_zero) {
        return Err("no value of this type is in the `range`; widen one of them");
    }
    Ok(())
}

const fn is_fractional(bound: Option<Bound>) -> bool {
    matches!(bound, Some(bound) if bound.at.whole.is_none())
}

pub(super) const fn check_length(rules: &Rules, value: &View) -> CheckResult {
    if !rules.limits_len() {
        return Ok(());
    }
    if !matches!(value.core, Shape::String(_) | Shape::List { size: None, .. }) {
        return Err("`length` needs a string, a list or a set; for a number use `range`");
    }
    if rules.min_len > rules.max_len {
        return Err("the `min` of this `length` is above its `max`; swap or widen them");
    }
    if value.rules.min_len > value.rules.max_len {
        return Err("no value has both this `length` and that of the type; widen one of them");
    }
    Ok(())
}

const fn check_choices(rules: &Rules, item: &View) -> CheckResult {
    if rules.choices.is_some() && !matches!(item.core, Shape::String(None)) {
        return Err("`choices` needs a `String`, or an `Option` or a list of them");
    }

    // Either of the two may come from the attribute, and the other from the type.
    if item.rules.choices.is_some()
        && (item.rules.pattern.is_some() || item.format().is_some() || item.rules.limits_len())
    {
        return Err("the `choices` say which strings are valid; remove the other constraint");
    }
    Ok(())
}

const fn check_pattern(rules: &Rules, plain_item: &View) -> CheckResult {
    if rules.pattern.is_none() {
        return Ok(());
    }
    if !matches!(plain_item.core, Shape::String(_)) {
        return Err("`pattern` needs a string or a list of strings");
    }
    if plain_item.rules.pattern.is_some() {
        return Err("this type has a `pattern` already; keep one of the two");
    }
    Ok(())
}

const fn check_format(rules: &Rules, plain_item: &View) -> CheckResult {
    if rules.format.is_none() {
        return Ok(());
    }
    if !matches!(plain_item.core, Shape::String(_)) {
        return Err("`format` needs a string or a list of strings");
    }
    if plain_item.format().is_some() {
        return Err("this type has a format already; remove `format`");
    }
    Ok(())
}

const fn check_verbatim(rules: &Rules, item: &View) -> CheckResult {
    let can_occur_in_text =
        matches!(item.core, Shape::String(_) | Shape::Integer(_) | Shape::Float { .. });
    if rules.verbatim.is_some() && !can_occur_in_text {
        return Err("`verbatim` needs a string, a number or a list of these");
    }
    Ok(())
}
