//! Parses the rules that a value must obey, such as `range(min = 1)` or `format = "email"`.
//!
//! Only what needs no knowledge of the field's type is checked here, such as that `min` is not
//! above `max`. Whether a rule suits the type is checked by const code in the runtime.

use proc_macro2::{Ident, Span, TokenStream};
use regex_lite::Regex;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Token, parenthesized, token};

use super::literal::{Literal, Number};
use super::syntax::{expect_no_value, one_of, parse_separator, parse_value};

/// A value of `format = ".."`.
#[derive(Clone, Copy)]
pub struct Format {
    /// As the user writes it.
    name: &'static str,
    /// The variant of the runtime's `Format`.
    pub variant: &'static str,
}

const FORMATS: &[Format] = &[
    Format { name: "email", variant: "Email" },
    Format { name: "hostname", variant: "Hostname" },
    Format { name: "ipv4", variant: "Ipv4" },
    Format { name: "ipv6", variant: "Ipv6" },
    Format { name: "uuid", variant: "Uuid" },
    Format { name: "uri", variant: "Uri" },
    Format { name: "date", variant: "Date" },
    Format { name: "time", variant: "Time" },
    Format { name: "date-time", variant: "DateTime" },
];

impl Format {
    /// An address of either version, which only schemars' `ip` asks for.
    pub const IP: Self = Self { name: "ip", variant: "Ip" };

    pub fn named(name: &str) -> Option<Self> {
        FORMATS.iter().find(|format| format.name == name).copied()
    }
}

/// One end of a [`Range`].
#[derive(Clone)]
pub struct Bound {
    pub at: Number,
    pub exclusive: bool,
}

/// `range(..)`, with one bound or both.
#[derive(Clone, Default)]
pub struct Range {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
}

/// `length(..)`, with one bound or both.
#[derive(Clone, Copy)]
pub struct Length {
    pub min: Option<usize>,
    pub max: Option<usize>,
}

impl Length {
    pub fn admits(self, len: usize) -> bool {
        self.min.is_none_or(|min| min <= len) && self.max.is_none_or(|max| len <= max)
    }
}

/// A rule, and the token that an error about it underlines.
#[derive(Clone)]
pub struct Rule<T> {
    pub span: Span,
    pub value: T,
}

/// The rules of one value.
#[derive(Clone, Default)]
pub struct Rules {
    pub range: Option<Rule<Range>>,
    pub length: Option<Rule<Length>>,
    pub pattern: Option<Rule<Regex>>,
    pub format: Option<Rule<Format>>,
    pub verbatim: Option<Span>,
    /// The name under which the choices are given at run time.
    pub choices: Option<Rule<String>>,
    pub example: Option<Rule<Literal>>,
}

impl Rules {
    /// The token that an error about the rules as a whole underlines, or `None` without rules.
    pub fn span(&self) -> Option<Span> {
        self.spans().next()
    }

    /// The token of each rule. The example comes first, as most errors are about it.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let spans = [
            self.example.as_ref().map(|rule| rule.span),
            self.length.as_ref().map(|rule| rule.span),
            self.range.as_ref().map(|rule| rule.span),
            self.format.as_ref().map(|rule| rule.span),
            self.pattern.as_ref().map(|rule| rule.span),
            self.verbatim,
            self.choices.as_ref().map(|rule| rule.span),
        ];
        spans.into_iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.span().is_none()
    }

    /// Whether `length` rules out an empty list.
    pub fn forbids_empty(&self) -> bool {
        let min = self.length.as_ref().and_then(|length| length.value.min);
        min.is_some_and(|min| min > 0)
    }

    /// Reads what follows `key`, which is the name of a rule.
    pub(super) fn parse_item(&mut self, key: &Ident, input: ParseStream) -> syn::Result<()> {
        let span = key.span();
        match key.to_string().as_str() {
            "range" => self.range = Some(Rule { span, value: parse_range(key, input)? }),
            "length" => self.length = Some(Rule { span, value: parse_length(key, input)? }),
            "pattern" => self.pattern = Some(Rule { span, value: parse_pattern(input)? }),
            "format" => self.format = Some(Rule { span, value: parse_format(input)? }),
            "choices" => {
                let name = parse_value::<LitStr>(input)?.value();
                self.choices = Some(Rule { span, value: name.trim().to_owned() });
            }
            "example" => {
                input.parse::<Token![=]>()?;
                self.example = Some(Rule { span: input.span(), value: input.parse()? });
            }
            "verbatim" => {
                expect_no_value(key, input)?;
                self.verbatim = Some(span);
            }
            _ => return Err(Error::new(span, format!("`{key}` is not a rule"))),
        }
        Ok(())
    }
}

impl Range {
    /// Fails, at `span`, if no number lies between the bounds.
    pub fn check_not_empty(&self, span: Span) -> syn::Result<()> {
        let Self { min: Some(min), max: Some(max) } = self else { return Ok(()) };

        let order = min.at.compare(&max.at);
        if order.is_gt() || (order.is_eq() && (min.exclusive || max.exclusive)) {
            let message = format!(
                "nothing lies between min {} and max {}; swap or widen them",
                min.at.text, max.at.text,
            );
            return Err(Error::new(span, message));
        }
        Ok(())
    }

    /// The same bounds as counts. Fails, at `span`, if one is negative or has a fraction.
    pub fn into_length(self, span: Span) -> syn::Result<Length> {
        let to_count = |bound: Bound| {
            let count = bound.at.whole.and_then(|whole| usize::try_from(whole).ok());
            count.ok_or_else(|| Error::new(span, "a `length` is a whole number, 0 or more"))
        };
        let min = self.min.map(to_count).transpose()?;
        let max = self.max.map(to_count).transpose()?;
        Ok(Length { min, max })
    }
}

fn parse_range(key: &Ident, input: ParseStream) -> syn::Result<Range> {
    parse_bounds(key, input, &["min", "max", "exclusive_min", "exclusive_max"])
}

fn parse_length(key: &Ident, input: ParseStream) -> syn::Result<Length> {
    parse_bounds(key, input, &["min", "max"])?.into_length(key.span())
}

/// Reads `(min = 1, max = 9)`. `names` are the bounds that `key` takes.
fn parse_bounds(key: &Ident, input: ParseStream, names: &[&str]) -> syn::Result<Range> {
    if !input.peek(token::Paren) {
        return Err(bounds_usage(key));
    }
    let content;
    parenthesized!(content in input);

    // The content is taken whole and parsed apart. Otherwise syn would report a mistake in it a
    // second time, as leftover tokens.
    let tokens: TokenStream = content.parse()?;
    let parser = |content: ParseStream| parse_bound_list(key, content, names);
    let range = parser.parse2(tokens)?;

    if range.min.is_none() && range.max.is_none() {
        return Err(bounds_usage(key));
    }
    range.check_not_empty(key.span())?;
    Ok(range)
}

fn parse_bound_list(key: &Ident, input: ParseStream, names: &[&str]) -> syn::Result<Range> {
    let mut range = Range::default();
    while !input.is_empty() {
        let name: Ident = input.parse().map_err(|_| bounds_usage(key))?;
        let word = name.to_string();
        if !names.contains(&word.as_str()) {
            return Err(Error::new(name.span(), format!("`{key}` takes {}", one_of(names))));
        }

        let end = if word.ends_with("min") { &mut range.min } else { &mut range.max };
        if end.is_some() {
            return Err(Error::new(name.span(), "this bound is given twice; keep one"));
        }
        *end = Some(Bound { at: parse_value(input)?, exclusive: word.starts_with("exclusive") });
        parse_separator(input)?;
    }
    Ok(range)
}

fn bounds_usage(key: &Ident) -> Error {
    Error::new(key.span(), format!("expected `{key}(min = .., max = ..)`, with one bound or both"))
}

fn parse_pattern(input: ParseStream) -> syn::Result<Regex> {
    let source: LitStr = parse_value(input)?;
    Regex::new(&source.value())
        .map_err(|why| Error::new(source.span(), format!("not a valid regex-lite pattern: {why}")))
}

fn parse_format(input: ParseStream) -> syn::Result<Format> {
    let name: LitStr = parse_value(input)?;
    if let Some(format) = Format::named(&name.value()) {
        return Ok(format);
    }

    let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    let message = format!("unknown format; expected {}, or use `pattern`", one_of(&known));
    Err(Error::new(name.span(), message))
}
