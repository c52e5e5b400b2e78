//! Whether constraints and examples suit the type that they are put on.

use super::{MAX_DEPTH, Mistake, may_match};
use crate::schema::format::{Format, char_count};
use crate::schema::rules::{Bound, Literal, Number, Rules};
use crate::schema::shape::{Shape, each, hash};
use crate::schema::view::View;

/// The view of the value in a `Cited`, or else `view` itself.
const fn uncited(view: View) -> View {
    if let Some(value) = view.core.heir() { View::of(value, &view.rules, &[]) } else { view }
}

/// The view of the values in a list, or in a list of lists.
const fn innermost(view: View, depth: usize) -> View {
    match uncited(view) {
        View { core: Shape::List { item, .. }, rules, .. } if depth < MAX_DEPTH => {
            innermost(View::of(item, &rules.for_items(), &[]), depth + 1)
        }
        view => view,
    }
}

pub(super) const fn unsuited(rules: &Rules, shape: &'static Shape) -> Mistake {
    let ruled = uncited(View::of(shape, rules, &[]));
    let (own, item) = (innermost(View::bare(shape), 0).rules, innermost(ruled, 0));
    if rules.min.is_some() || rules.max.is_some() {
        rule_out!(unsuited_range(rules, &item));
    }
    if rules.min_len.is_some() || rules.max_len.is_some() {
        if !matches!(ruled.core, Shape::String(_) | Shape::List { size: None, .. }) {
            return Some("`length` needs a string, a list or a set; for a number use `range`");
        }
        if matches!((ruled.rules.min_len, ruled.rules.max_len), (Some(min), Some(max)) if min > max)
        {
            return Some("no value has both this `length` and that of the type; widen one of them");
        }
    }
    match item.core {
        _ if rules.choices.is_some() && !matches!(item.core, Shape::String(None)) => {
            Some("`choices` needs a `String`, or an `Option` or a list of them")
        }
        _ if item.rules.choices.is_some()
            && (item.rules.pattern.is_some()
                || item.format().is_some()
                || item.rules.min_len.is_some()
                || item.rules.max_len.is_some()) =>
        {
            Some("the `choices` say which strings are valid; remove the other constraint")
        }
        Shape::String(_) if rules.pattern.is_some() && own.pattern.is_some() => {
            Some("this type has a `pattern` already; keep one of the two")
        }
        Shape::String(syntax)
            if rules.format.is_some() && (syntax.is_some() || own.format.is_some()) =>
        {
            Some("this type has a format already; remove `format`")
        }
        Shape::String(_) => None,
        _ if rules.pattern.is_some() => Some("`pattern` needs a string or a list of strings"),
        _ if rules.format.is_some() => Some("`format` needs a string or a list of strings"),
        Shape::Integer(_) | Shape::Float { .. } => None,
        _ if rules.verbatim => Some("`verbatim` needs a string, a number or a list of these"),
        _ => None,
    }
}

const fn unsuited_range(rules: &Rules, item: &View) -> Mistake {
    const fn fractional(bound: Option<Bound>) -> bool {
        matches!(bound, Some(Bound { at: Number { whole: None, .. }, .. }))
    }
    match item.core {
        core if matches!(core, Shape::Float { .. }) || core.is(Format::Decimal) => None,
        Shape::Integer(_) if fractional(rules.min) || fractional(rules.max) => {
            Some("the `range` of an integer takes whole numbers")
        }
        Shape::Integer(integer) => {
            let (min, max) = item.rules.span_of(integer);
            let empty = min > max || (integer.nonzero && min == 0 && max == 0);
            if empty {
                Some("no value of this type is in the `range`; widen one of them")
            } else {
                None
            }
        }
        _ => Some(
            "`range` needs a number or a list of numbers; for a string or the size of a list use `length`",
        ),
    }
}

pub(super) const fn example(rules: &Rules, shape: &'static Shape) -> Mistake {
    let view = uncited(View::of(shape, rules, &[]));
    if let Some(example) = view.rules.example {
        // The derive has matched the example against a pattern that stands beside it.
        let rules = Rules {
            pattern: if rules.pattern.is_some() { None } else { view.rules.pattern },
            ..view.rules
        };
        return misfit(&example.value, &View { rules, ..view });
    }
    let item = innermost(view, 0);
    if let Some(example) = item.rules.example {
        rule_out!(misfit(&example.value, &item));
    }
    let distinct = matches!(view.core, Shape::List { unique: true, .. });
    let derivable = match item.core {
        _ if distinct && matches!(view.rules.min_len, Some(2..)) => false,
        _ if item.rules.example.is_some() => true,
        Shape::Float { .. } => item.rules.float_sample().is_some(),
        core if core.is(Format::Decimal) => {
            matches!(item.rules.float_sample(), Some(sample) if Format::Decimal.accepts(sample))
        }
        Shape::String(_) => match item.format() {
            Some(Format::Quote) | None => true,
            Some(format) => item.rules.admits_len(format.sample().len()),
        },
        _ => true,
    };
    if derivable {
        None
    } else {
        Some("no example can be made up for these constraints; add `example = ..`")
    }
}

/// The value of a decimal, which const code cannot parse.
const fn roughly(decimal: &str) -> f64 {
    let (mut digits, mut scale, mut step) = (0.0, 1.0, 1.0);
    each!(byte in decimal.as_bytes() => match *byte {
        b'-' => scale = -1.0,
        b'.' => step = 10.0,
        digit => (digits, scale) = (digits * 10.0 + (digit - b'0') as f64, scale * step),
    });
    digits / scale
}

const fn misfit(literal: &Literal, view: &View) -> Mistake {
    const OUT_OF_RANGE: Mistake = Some("the example is outside the range of this field");
    const WRONG_LENGTH: Mistake =
        Some("the example does not have the length that this field needs");
    match (view.core, literal) {
        (Shape::Bool, Literal::Bool) => {}
        (Shape::Integer(integer), Literal::Number(Number { whole: Some(whole), .. })) => {
            let (min, max) = view.rules.span_of(integer);
            if *whole < min || *whole > max || (integer.nonzero && *whole == 0) {
                return OUT_OF_RANGE;
            }
        }
        (Shape::Float { .. }, Literal::Number(number)) if view.rules.admits(number.float) => {}
        (Shape::Float { .. }, Literal::Number(_)) => return OUT_OF_RANGE,
        (Shape::String(_), Literal::String(text)) => {
            if !view.rules.admits_len(char_count(text)) {
                return WRONG_LENGTH;
            }
            if matches!(view.rules.pattern, Some(pattern) if !may_match(pattern.source.raw, text)) {
                return Some("the example does not match the `pattern` of this field's type");
            }
            if matches!(view.format(), Some(format) if !format.accepts(text)) {
                return Some("the example is not in the format of this field");
            }
            if view.core.is(Format::Decimal) && !view.rules.admits(roughly(text)) {
                return OUT_OF_RANGE;
            }
        }
        (Shape::Choice { names, .. }, Literal::String(text)) => {
            let wanted = hash(text, 1);
            each!(name in names => if hash(name.key.raw, 1) == wanted { return None });
            return Some("the example is not one of the enum's names, as serde spells them");
        }
        (Shape::List { item, size, .. }, Literal::List(literals)) => {
            if !view.rules.admits_len(literals.len())
                || matches!(size, Some(size) if *size != literals.len())
            {
                return WRONG_LENGTH;
            }
            let item = View::of(item, &view.rules.for_items(), &[]);
            each!(literal in literals => rule_out!(misfit(literal, &item)));
        }
        (Shape::Union { variants, .. }, _) => {
            each!(variant in variants => if misfit(literal, &View::bare(variant.shape)).is_none() {
                return None;
            });
            return Some("the example fits no variant of this enum");
        }
        (Shape::Bool, _) => return Some("the example must be `true` or `false`"),
        (Shape::Integer(_), _) => return Some("the example must be a whole number"),
        (Shape::Float { .. }, _) => return Some("the example must be a number"),
        (Shape::String(_) | Shape::Choice { .. }, _) => {
            return Some("the example must be a string");
        }
        (Shape::List { .. }, _) => {
            return Some("the example must be a list, as in `example = [..]`");
        }
        _ => return Some("this type takes no example; put examples on its fields"),
    }
    None
}
