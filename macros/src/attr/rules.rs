//! Parses the rules that a value must obey, such as `range(min = 1)` or `format = "email"`.
//!
//! Only what needs no knowledge of the field's type is checked here, such as that `min` is not
//! above `max`. Whether a rule suits the type is checked by const code in the runtime.

use proc_macro2::{Ident, Span, TokenStream};
use regex_lite::Regex;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, parenthesized, token};

use super::literal::{Limit, Literal};
use super::syntax::{expect_no_value, one_of, parse_equals, parse_separator, parse_string};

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
    pub at: Limit,
    pub exclusive: bool,
}

/// `range(..)`, with one bound or both.
#[derive(Clone, Default)]
pub struct Range {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
}

/// `length(..)`, with one bound or both.
#[derive(Clone)]
pub struct Length {
    pub min: Option<Count>,
    pub max: Option<Count>,
}

/// One end of a [`Length`].
#[derive(Clone)]
pub enum Count {
    Literal(usize),
    Constant(Box<Expr>),
}

impl Length {
    /// Whether the bounds that are literals allow `len`.
    pub fn admits(&self, len: usize) -> bool {
        let is_short = matches!(self.min, Some(Count::Literal(min)) if len < min);
        let is_long = matches!(self.max, Some(Count::Literal(max)) if len > max);
        !is_short && !is_long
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
    /// The length of each item of a list, which only schemars' `inner(length(..))` gives.
    pub item_length: Option<Rule<Length>>,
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
            self.item_length.as_ref().map(|rule| rule.span),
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

    /// Whether a literal in `length` rules out an empty list.
    pub fn forbids_empty(&self) -> bool {
        self.length.as_ref().is_some_and(|length| !length.value.admits(0))
    }

    /// The bounds that are constants.
    pub fn constants(&self) -> Vec<&Expr> {
        let mut constants = Vec::new();
        if let Some(Rule { value: range, .. }) = &self.range {
            for bound in range.min.iter().chain(&range.max) {
                if let Limit::Constant(constant) = &bound.at {
                    constants.push(&**constant);
                }
            }
        }
        for Rule { value: length, .. } in self.length.iter().chain(&self.item_length) {
            for count in length.min.iter().chain(&length.max) {
                if let Count::Constant(constant) = count {
                    constants.push(&**constant);
                }
            }
        }
        constants
    }

    /// Reads what follows `key`, which is the name of a rule.
    pub(super) fn parse_item(&mut self, key: &Ident, input: ParseStream) -> syn::Result<()> {
        let span = key.span();
        match key.to_string().as_str() {
            "range" => self.range = Some(Rule { span, value: parse_range(key, input)? }),
            "length" => self.length = Some(Rule { span, value: parse_length(key, input)? }),
            "pattern" => self.pattern = Some(Rule { span, value: parse_pattern(key, input)? }),
            "format" => self.format = Some(Rule { span, value: parse_format(key, input)? }),
            "choices" => {
                let name = parse_string(key, input)?.value();
                self.choices = Some(Rule { span, value: name.trim().to_owned() });
            }
            "example" => {
                parse_equals(key, "3", input)?;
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

        // Const code compares constants.
        let (Limit::Literal(least), Limit::Literal(most)) = (&min.at, &max.at) else {
            return Ok(());
        };

        let order = least.compare(most);
        if order.is_gt() || (order.is_eq() && (min.exclusive || max.exclusive)) {
            let message = format!(
                "nothing lies between min {} and max {}; swap or widen them",
                least.text, most.text,
            );
            return Err(Error::new(span, message));
        }
        Ok(())
    }

    /// The same bounds as counts. Fails, at `span`, if one is negative or has a fraction.
    pub fn into_length(self, span: Span) -> syn::Result<Length> {
        let to_count = |bound: Bound| match bound.at {
            Limit::Constant(constant) => Ok(Count::Constant(constant)),
            Limit::Literal(number) => match number.whole.map(usize::try_from) {
                Some(Ok(count)) => Ok(Count::Literal(count)),
                _ => Err(Error::new(span, "a `length` is a whole number, 0 or more")),
            },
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
        parse_equals(&name, "9", input)?;
        *end = Some(Bound { at: input.parse()?, exclusive: word.starts_with("exclusive") });
        parse_separator(input)?;
    }
    Ok(range)
}

fn bounds_usage(key: &Ident) -> Error {
    Error::new(key.span(), format!("expected `{key}(min = .., max = ..)`, with one bound or both"))
}

fn parse_pattern(key: &Ident, input: ParseStream) -> syn::Result<Regex> {
    let source = parse_string(key, input)?;
    Regex::new(&source.value())
        .map_err(|why| Error::new(source.span(), format!("not a valid regex-lite pattern: {why}")))
}

fn parse_format(key: &Ident, input: ParseStream) -> syn::Result<Format> {
    let name = parse_string(key, input)?;
    if let Some(format) = Format::named(&name.value()) {
        return Ok(format);
    }

    let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    let message = format!("unknown format; expected {}, or use `pattern`", one_of(&known));
    Err(Error::new(name.span(), message))
}
