//! Whether constraints and examples suit the type that they are put on.

use super::{MAX_DEPTH, Mistake, mistake};
use crate::schema::format::Format;
use crate::schema::rules::{Bound, Literal, Number, Rules};
use crate::schema::shape::{Shape, each, hash};
use crate::schema::view::View;

/// The message of the first condition that holds.
macro_rules! refuse {
    ($($condition:expr => $message:expr,)*) => { $(if $condition { Some($message) } else)* { None } };
}

/// The view of the value in a `Cited`, or else `view` itself.
const fn uncited(view: View) -> View {
    if let Some(value) = view.core.inheriting_value() {
        View::of(value, &view.rules, &[])
    } else {
        view
    }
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
    let (own, item) = (innermost(View::bare(shape), 0), innermost(ruled, 0));
    let (is_string, is_plain) =
        (matches!(item.core, Shape::String(_)), matches!(item.core, Shape::String(None)));
    let is_number = matches!(item.core, Shape::Integer(_) | Shape::Float { .. });
    let has_length = matches!(ruled.core, Shape::String(_) | Shape::List { size: None, .. });
    let narrowed =
        item.rules.pattern.is_some() || item.format().is_some() || item.rules.limits_len();
    if rules.min.is_some() || rules.max.is_some() {
        rule_out!(unsuited_range(rules, &item));
    }
    let (pattern, format, length) =
        (rules.pattern.is_some(), rules.format.is_some(), rules.limits_len());
    let crossed = ruled.rules.min_len > ruled.rules.max_len;
    refuse! {
        length && !has_length => "`length` needs a string, a list or a set; for a number use `range`",
        length && crossed => "no value has both this `length` and that of the type; widen one of them",
        rules.choices.is_some() && !is_plain => "`choices` needs a `String`, or an `Option` or a list of them",
        item.rules.choices.is_some() && narrowed => "the `choices` say which strings are valid; remove the other constraint",
        pattern && !is_string => "`pattern` needs a string or a list of strings",
        pattern && own.rules.pattern.is_some() => "this type has a `pattern` already; keep one of the two",
        format && !is_string => "`format` needs a string or a list of strings",
        format && own.format().is_some() => "this type has a format already; remove `format`",
        rules.verbatim && !is_string && !is_number => "`verbatim` needs a string, a number or a list of these",
    }
}

const fn unsuited_range(rules: &Rules, item: &View) -> Mistake {
    const fn fractional(bound: Option<Bound>) -> bool {
        matches!(bound, Some(Bound { at: Number { whole: None, .. }, .. }))
    }
    let Shape::Integer(integer) = item.core else {
        let is_number = matches!(item.core, Shape::Float { .. }) || item.core.is(Format::Decimal);
        return refuse!(!is_number => "`range` needs a number or a list of numbers; for a string or the size of a list use `length`",);
    };
    let (min, max) = item.rules.span_of(integer);
    refuse! {
        fractional(rules.min) || fractional(rules.max) => "the `range` of an integer takes whole numbers",
        min > max || (integer.nonzero && min == 0 && max == 0) => "no value of this type is in the `range`; widen one of them",
    }
}

pub(super) const fn example(rules: &Rules, shape: &'static Shape) -> Mistake {
    let view = uncited(View::of(shape, rules, &[]));
    if let Some(example) = view.rules.example {
        // The derive has matched the example against a pattern that stands beside it.
        let pattern = if rules.pattern.is_some() { None } else { view.rules.pattern };
        return misfit(&example.value, &View { rules: Rules { pattern, ..view.rules }, ..view });
    }
    let item = innermost(view, 0);
    let derivable = match (item.format(), item.rules.float_sample()) {
        _ if matches!(view.core, Shape::List { unique: true, .. }) && view.rules.min_len > 1 => {
            false
        }
        _ if let Some(example) = item.rules.example => return misfit(&example.value, &item),
        (Some(Format::Decimal), sample) => {
            matches!(sample, Some(it) if Format::Decimal.accepts(it))
        }
        (Some(Format::Quote), _) => true,
        (Some(format), _) => item.rules.admits_len(format.sample().len()),
        (None, sample) => sample.is_some() || !matches!(item.core, Shape::Float { .. }),
    };
    mistake(!derivable, "no example can be made up for these constraints; add `example = ..`")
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

const fn misfit(literal: &Literal, view @ View { rules, .. }: &View) -> Mistake {
    const OUT_OF_RANGE: &str = "the example is outside the range of this field";
    const WRONG_LENGTH: &str = "the example does not have the length that this field needs";
    match (view.core, literal) {
        (Shape::Bool, Literal::Bool) => None,
        (Shape::Integer(integer), Literal::Number(Number { whole: Some(whole), .. })) => {
            let (min, max) = rules.span_of(integer);
            mistake(*whole < min || *whole > max || (integer.nonzero && *whole == 0), OUT_OF_RANGE)
        }
        (Shape::Float { .. }, Literal::Number(it)) => {
            mistake(!rules.admits(it.float), OUT_OF_RANGE)
        }
        (Shape::String(_), Literal::String(text, letters)) => refuse! {
            !rules.admits_len(letters.len()) => WRONG_LENGTH,
            matches!(rules.pattern, Some(it) if !it.parsed.may_match(letters)) => "the example does not match the `pattern` of this field's type",
            matches!(view.format(), Some(it) if !it.accepts(text)) => "the example is not in the format of this field",
            view.core.is(Format::Decimal) && !rules.admits(roughly(text)) => OUT_OF_RANGE,
        },
        (Shape::Choice { names, .. }, Literal::String(text, _)) => {
            each!(name in names => if hash(name.key.raw, 1) == hash(text, 1) { return None });
            Some("the example is not one of the enum's names, as serde spells them")
        }
        (Shape::List { item, size, .. }, Literal::List(all)) => {
            let fits = rules.admits_len(all.len()) && !matches!(size, Some(it) if *it != all.len());
            rule_out!(mistake(!fits, WRONG_LENGTH));
            each!(literal in all => rule_out!(misfit(literal, &View::of(item, &rules.for_items(), &[]))));
            None
        }
        (Shape::Union { variants, .. }, _) => {
            each!(it in variants => if misfit(literal, &View::bare(it.shape)).is_none() { return None });
            Some("the example fits no variant of this enum")
        }
        (Shape::Bool, _) => Some("the example must be `true` or `false`"),
        (Shape::Integer(_), _) => Some("the example must be a whole number"),
        (Shape::Float { .. }, _) => Some("the example must be a number"),
        (Shape::String(_) | Shape::Choice { .. }, _) => Some("the example must be a string"),
        (Shape::List { .. }, _) => Some("the example must be a list, as in `example = [..]`"),
        _ => Some("this type takes no example; put examples on its fields"),
    }
}
