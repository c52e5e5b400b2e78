//! Parses the literals of `range` and `example`, and writes them as JSON.
//!
//! Const code can neither print nor parse a float. So the derive hands it each number in every
//! form that it needs.

use std::cmp::Ordering;

use regex_lite::Regex;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Lit, LitFloat, Token, bracketed, token};

use super::syntax::at_end_of_item;

/// A float below this fits an `i128` with room to spare.
const MAX_WHOLE_FLOAT: f64 = 1e30;

#[derive(Clone)]
pub struct Number {
    /// The number as JSON.
    pub text: String,
    /// The nearest float.
    pub float: f64,
    /// The exact value, if it has no fraction.
    pub whole: Option<i128>,
}

impl Number {
    fn from_float(float: f64) -> Self {
        let is_whole = float.fract() == 0.0 && float.abs() < MAX_WHOLE_FLOAT;
        let whole = if is_whole { Some(float as i128) } else { None };
        Self { text: format!("{float:?}"), float, whole }
    }

    /// Compares whole numbers exactly, and others as floats.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.whole, other.whole) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.float.total_cmp(&other.float),
        }
    }

    fn from_lit(lit: &Lit) -> syn::Result<Self> {
        match lit {
            Lit::Int(int) => {
                let whole: i128 = int.base10_parse()?;
                Ok(Self { text: whole.to_string(), float: whole as f64, whole: Some(whole) })
            }
            Lit::Float(float) if float.base10_parse::<f64>()?.is_finite() => {
                Self::from_float_lit(float)
            }
            _ => Err(Error::new(
                lit.span(),
                "expected a finite number without quotes, or a constant",
            )),
        }
    }

    fn from_float_lit(lit: &LitFloat) -> syn::Result<Self> {
        let mut number = Self::from_float(lit.base10_parse()?);

        // A `Decimal` is compared with the digits as written, which a float may have rounded.
        let digits = lit.base10_digits();
        if is_plain_decimal(digits) {
            number.text = digits.to_owned();
        }
        Ok(number)
    }
}

/// Whether a Rust float is JSON with no exponent: `0.10` is, and `1.`, `01.5` and `1e3` are not.
fn is_plain_decimal(digits: &str) -> bool {
    let Some((whole, fraction)) = digits.trim_start_matches('-').split_once('.') else {
        return false;
    };
    let has_leading_zero = whole.starts_with('0') && whole != "0";
    !has_leading_zero && !fraction.is_empty() && !fraction.contains(['e', 'E'])
}

impl Parse for Number {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Self::from_lit(&input.parse()?)
    }
}

/// The number at one end of a `range` or a `length`.
#[derive(Clone)]
pub enum Limit {
    Literal(Number),
    /// An expression such as `MAX - 1`, whose value only const code can read.
    Constant(Box<Expr>),
}

impl Parse for Limit {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let ahead = input.fork();
        let is_literal = ahead.parse::<Lit>().is_ok() && at_end_of_item(&ahead);
        if is_literal {
            return input.parse().map(Self::Literal);
        }
        input.parse().map(Self::Constant)
    }
}

/// The value of `example = ..`.
#[derive(Clone)]
pub enum Literal {
    Bool(bool),
    Number(Number),
    String(String),
    List(Vec<Literal>),
}

impl Parse for Literal {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(token::Bracket) {
            let content;
            bracketed!(content in input);
            let items = content.parse_terminated(Self::parse, Token![,])?;
            return Ok(Self::List(items.into_iter().collect()));
        }

        let expected =
            input.error("expected a string, a number, `true`, `false` or a list of these");
        match input.parse().map_err(|_| expected)? {
            Lit::Bool(flag) => Ok(Self::Bool(flag.value)),
            Lit::Str(text) => Ok(Self::String(text.value())),
            Lit::Char(ch) => Ok(Self::String(ch.value().into())),
            other => Number::from_lit(&other).map(Self::Number),
        }
    }
}

impl Literal {
    pub fn to_json(&self) -> String {
        match self {
            Self::Bool(flag) => flag.to_string(),
            // `2.0` is written as `2`, which suits an integer as well as a float.
            Self::Number(Number { whole: Some(whole), .. }) => whole.to_string(),
            Self::Number(number) => number.text.clone(),
            Self::String(text) => json_string(text),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_json).collect();
                format!("[{}]", items.join(","))
            }
        }
    }

    /// Whether every string in this value matches `pattern`.
    pub fn matches(&self, pattern: &Regex) -> bool {
        match self {
            Self::String(text) => pattern.is_match(text),
            Self::List(items) => items.iter().all(|item| item.matches(pattern)),
            Self::Bool(_) | Self::Number(_) => true,
        }
    }
}

fn json_string(text: &str) -> String {
    let mut json = String::from('"');
    for ch in text.chars() {
        match ch {
            '"' => json.push_str("\\\""),
            '\\' => json.push_str("\\\\"),
            '\n' => json.push_str("\\n"),
            ..' ' => json.push_str(&format!("\\u{:04x}", u32::from(ch))),
            _ => json.push(ch),
        }
    }
    json.push('"');
    json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_json_and_keeps_its_digits_where_it_can() {
        let written = ["0.10", "-2.50", "1_000", "0xff", "1.", "01.5", "1.5e3", "2f64"];
        let texts = written.map(|number| syn::parse_str::<Number>(number).unwrap().text);
        assert_eq!(texts, ["0.10", "-2.50", "1000", "255", "1.0", "1.5", "1500.0", "2"]);
    }

    #[test]
    fn an_example_is_written_as_compact_json() {
        let example: Literal = syn::parse_str(r#"[2.0, true, 'x', "a\"\\\n\t"]"#).unwrap();
        assert_eq!(example.to_json(), r#"[2,true,"x","a\"\\\n\u0009"]"#);
    }
}
