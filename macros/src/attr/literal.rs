//! The literals of `range` and `example`.

use std::fmt::Write;

use syn::parse::{Parse, ParseStream};
use syn::{Lit, Token, bracketed, token};

#[derive(Clone)]
pub struct Number {
    /// As JSON.
    pub text: String,
    pub float: f64,
    pub whole: Option<i128>,
}

impl Number {
    pub fn from_float(float: f64) -> Self {
        let whole = (float.fract() == 0.0 && float.abs() < 1e30).then_some(float as i128);
        Self { text: format!("{float:?}"), float, whole }
    }

    fn from_lit(lit: &Lit) -> syn::Result<Self> {
        match lit {
            Lit::Int(int) => {
                let whole: i128 = int.base10_parse()?;
                Ok(Self { text: whole.to_string(), float: whole as f64, whole: Some(whole) })
            }
            Lit::Float(float) if float.base10_parse::<f64>()?.is_finite() => {
                // A `Decimal` is compared with the digits as they were written.
                let (digits, number) =
                    (float.base10_digits(), Self::from_float(float.base10_parse()?));
                let unsigned = digits.trim_start_matches('-');
                let is_plain = !digits.contains(['e', 'E'])
                    && !digits.ends_with('.')
                    && (unsigned.starts_with("0.") || !unsigned.starts_with('0'));
                Ok(if is_plain && digits.contains('.') {
                    Self { text: digits.to_owned(), ..number }
                } else {
                    number
                })
            }
            _ => Err(syn::Error::new(lit.span(), "expected a finite number")),
        }
    }
}

impl Parse for Number {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let error =
            input.error("expected a number, written out; a constant cannot go into a schema");
        Self::from_lit(&input.parse().map_err(|_| error)?)
    }
}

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
            let items;
            bracketed!(items in input);
            return Ok(Self::List(
                items.parse_terminated(Self::parse, Token![,])?.into_iter().collect(),
            ));
        }
        let error = input.error("expected a string, a number, `true`, `false` or a list of these");
        Ok(match input.parse().map_err(|_| error)? {
            Lit::Bool(value) => Self::Bool(value.value),
            Lit::Str(text) => Self::String(text.value()),
            Lit::Char(letter) => Self::String(letter.value().into()),
            lit => Self::Number(Number::from_lit(&lit)?),
        })
    }
}

impl Literal {
    pub fn json(&self) -> String {
        match self {
            Self::Bool(value) => value.to_string(),
            // Without a point, it suits an integer as well as a float.
            Self::Number(Number { whole: Some(whole), .. }) => whole.to_string(),
            Self::Number(number) => number.text.clone(),
            Self::List(items) => {
                format!("[{}]", items.iter().map(Self::json).collect::<Vec<_>>().join(","))
            }
            Self::String(text) => {
                let mut json = String::from('"');
                for letter in text.chars() {
                    let _ = match letter {
                        '"' | '\\' => write!(json, "\\{letter}"),
                        '\n' => write!(json, "\\n"),
                        ..' ' => write!(json, "\\u{:04x}", letter as u32),
                        _ => write!(json, "{letter}"),
                    };
                }
                json + "\""
            }
        }
    }

    pub fn every_string(&self, test: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::String(text) => test(text),
            Self::List(items) => items.iter().all(|item| item.every_string(test)),
            _ => true,
        }
    }
}
