//! Parses the constraints of a field, and checks what can be checked without knowing its type.

use proc_macro2::{Ident, Span};
use regex_lite::Regex;
use syn::parse::ParseStream;
use syn::{Error, LitStr, Token, parenthesized};

use super::{Literal, Number, one_of, value};
use crate::Errors;

/// The names that `format` takes, with the runtime's name for each.
const FORMATS: &[(&str, &str)] = &[
    ("email", "Email"),
    ("hostname", "Hostname"),
    ("ipv4", "Ipv4"),
    ("ipv6", "Ipv6"),
    ("uuid", "Uuid"),
    ("uri", "Uri"),
    ("date", "Date"),
    ("time", "Time"),
    ("date-time", "DateTime"),
];

#[derive(Clone)]
pub struct Bound {
    pub at: Number,
    pub exclusive: bool,
}

/// Each constraint comes with the span that an error about it points at.
#[derive(Clone, Default)]
pub struct Rules {
    pub range: Option<(Span, Option<Bound>, Option<Bound>)>,
    pub length: Option<(Span, Option<usize>, Option<usize>)>,
    pub pattern: Option<(Span, Regex)>,
    pub format: Option<(Span, &'static str)>,
    pub verbatim: Option<Span>,
    pub choices: Option<(Span, String)>,
    pub example: Option<(Span, Literal)>,
}

impl Rules {
    /// The span of some constraint, if there is one.
    pub fn span(&self) -> Option<Span> {
        let spans = [
            self.example.as_ref().map(|rule| rule.0),
            self.length.map(|rule| rule.0),
            self.range.as_ref().map(|rule| rule.0),
            self.format.map(|rule| rule.0),
            self.pattern.as_ref().map(|rule| rule.0),
            self.verbatim,
            self.choices.as_ref().map(|rule| rule.0),
        ];
        spans.into_iter().flatten().next()
    }

    pub(super) fn item(&mut self, key: &Ident, input: ParseStream) -> syn::Result<()> {
        let span = key.span();
        match key.to_string().as_str() {
            "range" => {
                let (min, max) =
                    bounds(key, input, &["min", "max", "exclusive_min", "exclusive_max"])?;
                self.range = Some((span, min, max));
            }
            "length" => {
                let (min, max) = bounds(key, input, &["min", "max"])?;
                let count = |bound: Bound| {
                    let count = bound.at.whole.and_then(|whole| usize::try_from(whole).ok());
                    count.ok_or_else(|| Error::new(span, "a `length` is a whole number, 0 or more"))
                };
                self.length =
                    Some((span, min.map(count).transpose()?, max.map(count).transpose()?));
            }
            "pattern" => {
                let source: LitStr = value(input)?;
                let regex = Regex::new(&source.value()).map_err(|why| {
                    Error::new(source.span(), format!("not a valid regex-lite pattern: {why}"))
                })?;
                self.pattern = Some((span, regex));
            }
            "format" => {
                let name: LitStr = value(input)?;
                let Some((_, format)) = FORMATS.iter().find(|(known, _)| *known == name.value())
                else {
                    let known: Vec<_> = FORMATS.iter().map(|(known, _)| *known).collect();
                    let message =
                        format!("unknown format; expected {}, or use `pattern`", one_of(&known));
                    return Err(Error::new(name.span(), message));
                };
                self.format = Some((span, format));
            }
            "choices" => {
                self.choices = Some((span, value::<LitStr>(input)?.value().trim().to_owned()))
            }
            "example" => {
                input.parse::<Token![=]>()?;
                self.example = Some((input.span(), input.parse()?));
            }
            _ if input.is_empty() || input.peek(Token![,]) => self.verbatim = Some(span),
            _ => return Err(Error::new(span, "`verbatim` takes no value")),
        }
        Ok(())
    }

    pub(super) fn check_pattern_example(&self, example_given: bool, errors: &mut Errors) {
        let Some((pattern, regex)) = &self.pattern else { return };
        match &self.example {
            Some((span, example)) if !example.every_string(&|text| regex.is_match(text)) => {
                errors.at(*span, "the example does not match the `pattern`");
            }
            None if !example_given => {
                errors.at(*pattern, "no example can be made up for a pattern; add `example = \"..\"` that matches it");
            }
            _ => {}
        }
    }
}

fn bounds(
    key: &Ident,
    input: ParseStream,
    names: &[&str],
) -> syn::Result<(Option<Bound>, Option<Bound>)> {
    let usage = || {
        Error::new(
            key.span(),
            format!("expected `{key}(min = .., max = ..)`, with one bound or both"),
        )
    };
    if !input.peek(syn::token::Paren) {
        return Err(usage());
    }
    let content;
    parenthesized!(content in input);
    // Taken whole, so that a mistake inside is not reported a second time as leftover tokens.
    let tokens: proc_macro2::TokenStream = content.parse()?;
    let (mut min, mut max) = (None::<Bound>, None::<Bound>);
    let each_bound = |content: ParseStream| {
        while !content.is_empty() {
            let name: Ident = content.parse().map_err(|_| usage())?;
            let word = name.to_string();
            if !names.contains(&word.as_str()) {
                return Err(Error::new(name.span(), format!("`{key}` takes {}", one_of(names))));
            }
            let side = if word.ends_with("min") { &mut min } else { &mut max };
            if side.is_some() {
                return Err(Error::new(name.span(), "this bound is given twice; keep one"));
            }
            *side = Some(Bound { at: value(content)?, exclusive: word.starts_with("exclusive") });
            if !content.is_empty() {
                content.parse::<Token![,]>()?;
            }
        }
        Ok(())
    };
    syn::parse::Parser::parse2(each_bound, tokens)?;
    match (&min, &max) {
        (None, None) => Err(usage()),
        (Some(min), Some(max)) if leave_no_room(min, max) => {
            let (min, max) = (&min.at.text, &max.at.text);
            Err(Error::new(
                key.span(),
                format!("nothing lies between min {min} and max {max}; swap or widen them"),
            ))
        }
        _ => Ok((min, max)),
    }
}

fn leave_no_room(min: &Bound, max: &Bound) -> bool {
    let order = match (min.at.whole, max.at.whole) {
        (Some(min), Some(max)) => min.cmp(&max),
        _ => min.at.float.total_cmp(&max.at.float),
    };
    order.is_gt() || (order.is_eq() && (min.exclusive || max.exclusive))
}
