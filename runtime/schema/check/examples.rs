//! Checks that the model will be shown a valid example for a constrained value.
//!
//! Either the user gave an `example`, which must then obey the type and its constraints, or the
//! renderer must be able to make one up.

use super::common::{CheckResult, const_try, declared_view};
use super::constraints::{innermost_item, without_citation};
use crate::schema::const_eval::{each, same_text};
use crate::schema::format::Format;
use crate::schema::rules::{Integer, Literal, Rules};
use crate::schema::shape::{Field, Shape};
use crate::schema::view::View;

const NEEDS_EXAMPLE: &str = "no example can be made up for these constraints; add `example = ..`";
const OUT_OF_RANGE: &str = "the example is outside the range of this field";
const WRONG_LENGTH: &str = "the example does not have the length that this field needs";

/// Checks the `rules` of one attribute, which is put on `shape`.
pub(super) const fn check_has_example(rules: &Rules, shape: &'static Shape) -> CheckResult {
    let mut value = without_citation(declared_view(shape, rules));
    if let Some(example) = value.rules.example {
        // The derive has already matched the example against a pattern in the same attribute.
        if rules.pattern.is_some() {
            value.rules.pattern = None;
        }
        return check_literal(&example.value, &value);
    }

    // A made-up list repeats one item, which a set does not allow.
    if matches!(value.core, Shape::List { unique: true, .. }) && value.rules.min_len > 1 {
        return Err(NEEDS_EXAMPLE);
    }

    let item = innermost_item(value);
    match item.rules.example {
        Some(example) => check_literal(&example.value, &item),
        None if can_be_made_up(&item) => Ok(()),
        None => Err(NEEDS_EXAMPLE),
    }
}

/// Whether the value that `render/example.rs` makes up for `item` obeys its rules.
const fn can_be_made_up(item: &View) -> bool {
    match item.format() {
        Some(Format::Decimal) => match item.rules.float_sample() {
            // The sample may have an exponent, which a decimal may not.
            Some(sample) => Format::Decimal.accepts(sample),
            None => false,
        },
        // A quote is shown as free text, which can take any length.
        Some(Format::Quote) => true,
        Some(format) => item.rules.admits_len(format.sample().len()),
        None => !matches!(item.core, Shape::Float { .. }) || item.rules.float_sample().is_some(),
    }
}

/// Checks that `literal` is a valid value for `view`.
const fn check_literal(literal: &Literal, view: &View) -> CheckResult {
    match view.core {
        Shape::Bool => match literal {
            Literal::Bool => Ok(()),
            _ => Err("the example must be `true` or `false`"),
        },
        Shape::Integer(integer) => check_integer(literal, integer, &view.rules),
        Shape::Float { .. } => match literal {
            Literal::Number(number) if view.rules.admits(number.float) => Ok(()),
            Literal::Number(_) => Err(OUT_OF_RANGE),
            _ => Err("the example must be a number"),
        },
        Shape::String(_) | Shape::Choice { .. } => {
            let Literal::String(text, chars) = literal else {
                return Err("the example must be a string");
            };
            match view.core {
                Shape::Choice { names, .. } => check_name(text, names),
                _ => check_string(text, chars, view),
            }
        }
        Shape::List { item, size, .. } => check_list(literal, item, *size, &view.rules),
        Shape::Union { variants, .. } => {
            each!(variant in variants => {
                if check_literal(literal, &declared_view(variant.shape, &Rules::NONE)).is_ok() {
                    return Ok(());
                }
            });
            Err("the example fits no variant of this enum")
        }
        _ => Err("this type takes no example; put examples on its fields"),
    }
}

const fn check_integer(literal: &Literal, integer: &Integer, rules: &Rules) -> CheckResult {
    const NOT_WHOLE: &str = "the example must be a whole number";
    let Literal::Number(number) = literal else { return Err(NOT_WHOLE) };
    let Some(whole) = number.whole else { return Err(NOT_WHOLE) };

    let range = rules.integer_range(integer);
    if whole < range.min || whole > range.max || (integer.nonzero && whole == 0) {
        return Err(OUT_OF_RANGE);
    }
    Ok(())
}

const fn check_string(text: &str, chars: &[char], view: &View) -> CheckResult {
    if !view.rules.admits_len(chars.len()) {
        return Err(WRONG_LENGTH);
    }
    if let Some(pattern) = view.rules.pattern
        && !pattern.parsed.may_match(chars)
    {
        return Err("the example does not match the `pattern` of this field's type");
    }
    if let Some(format) = view.format()
        && !format.accepts(text)
    {
        return Err("the example is not in the format of this field");
    }
    if view.core.is(Format::Decimal) && !view.rules.admits(approximate_value(text)) {
        return Err(OUT_OF_RANGE);
    }
    Ok(())
}

/// The value of a well-formed decimal. Const code cannot call `str::parse`.
const fn approximate_value(decimal: &str) -> f64 {
    let mut digits = 0.0;
    let mut divisor = 1.0;
    let mut in_fraction = false;
    each!(byte in decimal.as_bytes() => match *byte {
        b'-' => divisor = -1.0,
        b'.' => in_fraction = true,
        digit => {
            digits = digits * 10.0 + (digit - b'0') as f64;
            if in_fraction {
                divisor *= 10.0;
            }
        }
    });
    digits / divisor
}

const fn check_name(text: &str, names: &[Field]) -> CheckResult {
    each!(name in names => {
        if same_text(name.key.raw, text) {
            return Ok(());
        }
    });
    Err("the example is not one of the enum's names, as serde spells them")
}

const fn check_list(
    literal: &Literal,
    item: &'static Shape,
    size: Option<usize>,
    rules: &Rules,
) -> CheckResult {
    let Literal::List(literals) = literal else {
        return Err("the example must be a list, as in `example = [..]`");
    };
    let has_wrong_size = matches!(size, Some(size) if size != literals.len());
    if has_wrong_size || !rules.admits_len(literals.len()) {
        return Err(WRONG_LENGTH);
    }

    let item = declared_view(item, &rules.for_items());
    each!(literal in literals => const_try!(check_literal(literal, &item)));
    Ok(())
}
