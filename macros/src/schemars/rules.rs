//! Turns schemars' validation attributes into this crate's rules.
//!
//! Each function gives the rule, or the remedy that a warning should offer. Whether a rule suits
//! the type of its field is decided later, by const code in the runtime.

use regex_lite::Regex;

use super::items::Item;
use crate::attr::{Bound, Format, Length, Limit, Range};
use crate::tokens::is_constant;

/// What the user can do about an attribute that is not honoured.
pub type Remedy = String;

/// The bounds of `range(..)` or `length(..)`.
pub struct Bounds {
    pub range: Range,
    /// The bounds that may be known only at run time, such as `max = limit()`. The others still apply.
    pub unreadable: Vec<Item>,
}

/// Reads `min`, `max` and `equal`.
pub fn bounds(item: &Item) -> Result<Bounds, Remedy> {
    let key = &item.key;
    let Some(nested) = item.nested() else {
        return Err(format!("write `{key}(min = .., max = ..)`"));
    };

    let mut range = Range::default();
    let mut unreadable = Vec::new();
    for limit in nested {
        let bound = number(&limit).map(|at| Bound { at, exclusive: false });
        match limit.key.to_string().as_str() {
            "min" if bound.is_some() => range.min = bound,
            "max" if bound.is_some() => range.max = bound,
            "equal" if bound.is_some() => range = Range { min: bound.clone(), max: bound },
            _ => unreadable.push(limit),
        }
    }

    range.check_not_empty(key.span()).map_err(|error| error.to_string())?;
    Ok(Bounds { range, unreadable })
}

/// Schemars takes a number or a constant in quotes too, as in `min = "1"`.
fn number(item: &Item) -> Option<Limit> {
    let limit = match item.string() {
        Some(quoted) => quoted.parse().ok()?,
        None => syn::parse2(item.value.clone()).ok()?,
    };
    match &limit {
        Limit::Constant(expression) if !is_constant(expression) => None,
        _ => Some(limit),
    }
}

pub fn length(item: &Item, range: Range) -> Result<Length, Remedy> {
    range.into_length(item.key.span()).map_err(|error| error.to_string())
}

/// Reads `regex(pattern = "..")`, or `pattern("..")` of schemars 1.x.
///
/// In `regex = "NAME"` and `regex(path = "NAME")` of schemars 0.8 the string names a static, whose
/// value a derive cannot see.
pub fn pattern(item: &Item) -> Result<Regex, Remedy> {
    let source = if item.key == "pattern" {
        item.string()
    } else {
        let nested = item.nested().unwrap_or_default();
        nested.iter().find(|inner| inner.key == "pattern").and_then(Item::string)
    };
    let Some(source) = source else {
        return Err("write the pattern out, as in `regex(pattern = \"^[A-Z]+$\")`".to_owned());
    };

    Regex::new(&source.value()).map_err(|why| {
        format!(
            "regex-lite cannot read it ({why}); check the value in `#[deepseek(validate = ..)]`"
        )
    })
}

/// The format that a flag such as `email` stands for.
pub fn format(key: &str) -> Option<Format> {
    match key {
        "email" | "ipv4" | "ipv6" => Format::named(key),
        "url" => Format::named("uri"),
        "ip" => Some(Format::IP),
        _ => None,
    }
}
