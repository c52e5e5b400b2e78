//! Writes constraints as const data.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::shape::needs_escapes;
use crate::attr::{Bound, Literal, Number, Rules};
use crate::pattern::{self, Expression};

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__d::None), |value| quote!(__d::Some(#value)))
}

pub fn all(rules: &Rules) -> TokenStream {
    let mut fields: TokenStream = each(rules).into_iter().map(|(_, fields)| fields).collect();
    if let Some((_, example)) = &rules.example {
        let (json, value) = (example.json(), literal(example));
        fields.extend(quote!(example: __d::Some(__d::Example { json: #json, value: #value }),));
    }
    only(&fields)
}

pub fn only(fields: &TokenStream) -> TokenStream {
    quote!(&const { __d::Rules { #fields ..__d::Rules::NONE } })
}

/// The span and the fields of each constraint.
pub fn each(rules: &Rules) -> Vec<(Span, TokenStream)> {
    let mut each = Vec::new();
    if let Some((span, min, max)) = &rules.range {
        let sample = option(sample(min.as_ref(), max.as_ref()).as_ref().map(number));
        let (min, max) = (option(min.as_ref().map(bound)), option(max.as_ref().map(bound)));
        each.push((*span, quote!(min: #min, max: #max, sample: #sample,)));
    }
    if let Some((span, min, max)) = rules.length {
        let max =
            max.map_or_else(|| quote!(::core::primitive::usize::MAX), ToTokens::into_token_stream);
        let min = min.unwrap_or(0);
        each.push((span, quote!(min_len: #min, max_len: #max,)));
    }
    if let Some((span, regex)) = &rules.pattern {
        let source = regex.as_str();
        let plain = !needs_escapes(Some(source));
        let parsed = expression(&pattern::parse(source));
        let pattern = quote!(__d::Pattern {
            parsed: &#parsed,
            source: __d::Text { raw: #source, plain: #plain },
            matches: |__text| {
                static __REGEX: __d::Regex = __d::Regex::new();
                __REGEX.matches(#source, __text)
            },
        });
        each.push((*span, quote!(pattern: __d::Some(#pattern),)));
    }
    if let Some((span, format)) = rules.format {
        let format = Ident::new(format, Span::call_site());
        each.push((span, quote!(format: __d::Some(__d::Format::#format),)));
    }
    each.extend(rules.verbatim.map(|span| (span, quote!(verbatim: true,))));
    each.extend(
        rules.choices.iter().map(|(span, name)| (*span, quote!(choices: __d::Some(#name),))),
    );
    each
}

/// A number inside the range.
fn sample(min: Option<&Bound>, max: Option<&Bound>) -> Option<Number> {
    let float = match (min, max) {
        (Some(min), Some(max)) => min.at.float / 2.0 + max.at.float / 2.0,
        (Some(bound), None) | (None, Some(bound)) if !bound.exclusive => bound.at.float,
        (Some(min), None) => min.at.float + min.at.float.abs().max(1.0),
        (None, Some(max)) => max.at.float - max.at.float.abs().max(1.0),
        (None, None) => return None,
    };
    float.is_finite().then(|| Number::from_float(float))
}

fn number(number: &Number) -> TokenStream {
    let Number { text, float, whole } = number;
    let whole = option(*whole);
    quote!(__d::Number { text: #text, float: #float, whole: #whole })
}

fn bound(bound: &Bound) -> TokenStream {
    let (at, exclusive) = (number(&bound.at), bound.exclusive);
    quote!(__d::Bound { at: #at, exclusive: #exclusive })
}

fn literal(value: &Literal) -> TokenStream {
    match value {
        Literal::Bool(_) => quote!(__d::Literal::Bool),
        Literal::String(text) => {
            let letters = text.chars();
            quote!(__d::Literal::String(#text, &[#(#letters),*]))
        }
        Literal::Number(value) => {
            let value = number(value);
            quote!(__d::Literal::Number(#value))
        }
        Literal::List(items) => {
            let items = items.iter().map(literal);
            quote!(__d::Literal::List(&[#(#items),*]))
        }
    }
}

fn expression(parsed: &Expression) -> TokenStream {
    let all = |variant: TokenStream, parts: &[Expression]| {
        let parts = parts.iter().map(expression);
        quote!(#variant(&[#(#parts),*]))
    };
    let variant = match parsed {
        Expression::Letter(inside, ranges) => {
            let ranges = ranges.iter().map(|(low, high)| quote!((#low, #high)));
            quote!(Letter(#inside, &[#(#ranges),*]))
        }
        Expression::Start => quote!(Start),
        Expression::End => quote!(End),
        Expression::Sequence(parts) => all(quote!(Sequence), parts),
        Expression::Either(parts) => all(quote!(Either), parts),
        Expression::Repeated(part, min, max) => {
            let part = expression(part);
            quote!(Repeated(&#part, #min, #max))
        }
    };
    quote!(__d::Expression::#variant)
}
