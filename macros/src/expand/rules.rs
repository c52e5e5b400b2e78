//! Writes the rules of a value as a constant of the runtime's type `Rules`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use regex_lite::Regex;
use syn::{Expr, Type};

use crate::attr::{Bound, Count, Length, Limit, Literal, Number, Range, Rules};
use crate::model::SchemarsRules;
use crate::pattern::{self, Expression};
use crate::tokens::{any_ident, first_span, needs_escapes, option, spanned_call, spelling};

/// One rule, as the fields of the runtime's `Rules` that it sets.
pub struct RuleTokens {
    /// The token that an error about this rule underlines.
    pub span: Span,
    /// The rule's key in `#[deepseek(..)]`.
    pub key: &'static str,
    fields: TokenStream,
}

impl RuleTokens {
    /// A `&Rules` that holds this rule and no other.
    pub fn alone(&self) -> TokenStream {
        constant(&self.fields)
    }
}

/// A `&Rules` that holds all of `rules`, and their example.
pub fn all(rules: &Rules) -> TokenStream {
    let mut fields = TokenStream::new();
    for rule in each(rules) {
        fields.extend(rule.fields);
    }
    if let Some(example) = &rules.example {
        let json = example.value.to_json();
        let value = literal(&example.value);
        fields.extend(quote!(example: __d::Some(__d::Example { json: #json, value: #value }),));
    }
    constant(&fields)
}

/// A `&Rules` that compares map keys of these types as Rust values. The runtime's `map_keys` module
/// explains the three references.
pub fn key_checks(key_types: &[Type]) -> TokenStream {
    let checks = key_types.iter().map(|key| {
        quote! {
            __d::KeyCheck {
                key_id: <#key as __d::Schema>::__ID,
                repeats: |__keys| {
                    use __d::{RepeatsByHash as _, RepeatsByOrd as _, RepeatsUnknown as _};
                    (&&&__d::KeyType::<#key>::NEW).repeats(__keys)
                },
            }
        }
    });
    constant(&quote!(key_checks: &[#(#checks),*],))
}

/// A `&Rules` that holds those of the schemars rules that suit `shape`, and agree with `ours`.
pub fn suitable(schemars: &SchemarsRules, ours: &Rules, shape: &TokenStream) -> TokenStream {
    let mut fields = TokenStream::new();
    for rule in each(&schemars.rules) {
        fields.extend(rule.fields);
    }
    if let Some(sample) = &schemars.pattern_sample {
        fields.extend(quote!(pattern_sample: __d::Some(#sample),));
    }

    let theirs = constant(&fields);
    let ours = all(ours);
    let reach = if schemars.in_newtype { quote!(OwnShape) } else { quote!(IntoNewtypes) };
    quote!(&const { __d::suitable_rules(#theirs, #ours, #shape, __d::Reach::#reach) })
}

/// Each of `rules` by itself. The example is not among them.
pub fn each(rules: &Rules) -> Vec<RuleTokens> {
    let mut each = Vec::new();
    let mut add = |key, span, fields| each.push(RuleTokens { span, key, fields });

    if let Some(range) = &rules.range {
        add("range", range.span, range_fields(&range.value));
    }
    if let Some(length) = &rules.length {
        add("length", length.span, length_fields(&length.value));
    }
    if let Some(length) = &rules.item_length {
        let (min, max) = (least_count(&length.value), greatest_count(&length.value));
        add("length", length.span, quote!(min_item_len: #min, max_item_len: #max,));
    }
    if let Some(pattern) = &rules.pattern {
        add("pattern", pattern.span, pattern_field(&pattern.value));
    }
    if let Some(format) = &rules.format {
        let variant = Ident::new(format.value.variant, Span::call_site());
        add("format", format.span, quote!(format: __d::Some(__d::Format::#variant),));
    }
    if let Some(span) = rules.verbatim {
        add("verbatim", span, quote!(verbatim: __d::Some(__d::new_search),));
    }
    if let Some(choices) = &rules.choices {
        let name = &choices.value;
        add("choices", choices.span, quote!(choices: __d::Some(#name),));
    }
    each
}

/// A `&Rules` that runs `hook`, the body of a closure whose argument is `__value`.
pub fn validated(hook: &TokenStream) -> TokenStream {
    constant(&quote!(validate: __d::Some(|__value| #hook),))
}

/// The rules that mark a value as read by other code than that of its shape.
pub fn custom_reader() -> TokenStream {
    constant(&quote!(has_custom_reader: true,))
}

fn constant(fields: &TokenStream) -> TokenStream {
    quote!(&const { __d::Rules { #fields ..__d::Rules::NONE } })
}

fn range_fields(range: &Range) -> TokenStream {
    let min = bound(range.min.as_ref());
    let max = bound(range.max.as_ref());
    quote! {
        min: #min,
        max: #max,
        sample: (const { &__d::Printed::between(#min, #max) }).number(),
    }
}

fn length_fields(length: &Length) -> TokenStream {
    let (min, max) = (least_count(length), greatest_count(length));
    quote!(min_len: #min, max_len: #max,)
}

/// The lower end of `length`, as a `usize`.
pub fn least_count(length: &Length) -> TokenStream {
    length.min.as_ref().map_or_else(|| quote!(0usize), count)
}

fn greatest_count(length: &Length) -> TokenStream {
    length.max.as_ref().map_or_else(|| quote!(::core::primitive::usize::MAX), count)
}

fn count(count: &Count) -> TokenStream {
    match count {
        Count::Literal(count) => count.into_token_stream(),
        Count::Constant(constant) => {
            let printed = printed(constant);
            quote_spanned!(first_span(constant)=> #printed.count())
        }
    }
}

/// An expression of the runtime's type `Printed`, for the number that `constant` is.
fn printed(constant: &Expr) -> TokenStream {
    // Arithmetic on literals alone, such as `24 * 60`, has no type until it is given one.
    let has_type = any_ident(constant, &|_| true);
    let ty = match spelling(constant) {
        _ if has_type => quote!(_),
        text if text.contains(['u', 'i', 'f']) => quote!(_),
        text if text.contains('.') => quote!(::core::primitive::f64),
        _ => quote!(::core::primitive::i128),
    };
    let span = first_span(constant);
    let function = quote_spanned!(span=> __d::constant::<#ty>);
    let wrapped = spanned_call(constant, function, constant.to_token_stream());
    quote_spanned!(span=> #wrapped.print())
}

/// The pattern in three forms: a tree for const code, text for the schema, and a matcher for replies.
fn pattern_field(regex: &Regex) -> TokenStream {
    let source = regex.as_str();
    let plain = !needs_escapes(source);
    let parsed = expression(&pattern::parse(source));
    quote! {
        pattern: __d::Some(__d::Pattern {
            parsed: &#parsed,
            source: __d::Text { raw: #source, plain: #plain },
            matches: |__text| {
                static __REGEX: __d::Regex = __d::Regex::new();
                __REGEX.matches(#source, __text)
            },
        }),
    }
}

fn number(number: &Number) -> TokenStream {
    let Number { text, float, whole } = number;
    let whole = option(*whole);
    quote!(__d::Number { text: #text, float: #float, whole: #whole })
}

/// An `Option` of the runtime's `Bound`.
fn bound(bound: Option<&Bound>) -> TokenStream {
    let Some(Bound { at, exclusive }) = bound else { return quote!(__d::None) };
    match at {
        Limit::Literal(literal) => {
            let at = number(literal);
            quote!(__d::Some(__d::Bound { at: #at, exclusive: #exclusive }))
        }
        Limit::Constant(constant) => {
            let printed = printed(constant);
            quote!((const { &#printed }).bound(#exclusive))
        }
    }
}

fn literal(value: &Literal) -> TokenStream {
    match value {
        Literal::Bool(_) => quote!(__d::Literal::Bool),
        Literal::String(text) => {
            // Const code cannot split a string into characters.
            let chars = text.chars();
            quote!(__d::Literal::String(#text, &[#(#chars),*]))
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
    match parsed {
        Expression::Letter(inside, ranges) => {
            let ranges = ranges.iter().map(|(first, last)| quote!((#first, #last)));
            quote!(__d::Expression::Letter(#inside, &[#(#ranges),*]))
        }
        Expression::Start => quote!(__d::Expression::Start),
        Expression::End => quote!(__d::Expression::End),
        Expression::Sequence(parts) => {
            let parts = parts.iter().map(expression);
            quote!(__d::Expression::Sequence(&[#(#parts),*]))
        }
        Expression::Either(parts) => {
            let parts = parts.iter().map(expression);
            quote!(__d::Expression::Either(&[#(#parts),*]))
        }
        Expression::Repeated(part, min, max) => {
            let part = expression(part);
            quote!(__d::Expression::Repeated(&#part, #min, #max))
        }
    }
}
