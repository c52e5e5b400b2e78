//! Writes the `const _` items that make `cargo check` run the runtime's checks.
//!
//! A derive cannot tell whether a field's type is a number, is empty or contains its owner. Const
//! code can, from the descriptors. Each call is placed on the user's own token, so that a panic in
//! it reads as a compile error there.
//!
//! A field whose type depends on a generic parameter is left out. The runtime checks it when the
//! schema of an instance is rendered.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::WherePredicate;

use super::generics::GenericInfo;
use super::{rules, shape};
use crate::model::{Body, Container, Field, Fields, Names, Payload, Tagging, Value, Variant};
use crate::schemars::not_honoured;
use crate::tokens::{first_span, is_simple_type, mentions, mentions_any, spanned_call};
use crate::warnings::Warnings;

/// The checks of one type. `generic` is `None` for a type without parameters.
pub fn container(container: &Container, generic: Option<&GenericInfo>) -> TokenStream {
    let Some(body) = &container.body else { return TokenStream::new() };

    let mut checks = Checks::new(&container.ident, generic);
    match body {
        Body::Struct(fields) => checks.fields(fields, Parent::Struct),
        Body::Content(content) => checks.content(content),
        Body::Enum { tagging, variants } => checks.variants(tagging, variants),
    }

    match generic {
        None if may_be_endless(body) => {
            checks.add("check_ends", &container.ident, checks.owner.clone());
        }
        Some(generic) if generic.is_recursive && accepts_any_arguments(container) => {
            // Whether a type ends does not depend on its arguments, so `()` will do for each.
            let ident = &container.ident;
            let units = container.generics.params.iter().map(|_| quote!(()));
            checks.add("check_ends", ident, quote!(<#ident<#(#units),*> as __d::Schema>::__SHAPE));
        }
        _ => {}
    }
    checks.items
}

/// Whether the type may always contain itself, in a way that the checks of its fields do not find.
fn may_be_endless(body: &Body) -> bool {
    match body {
        Body::Struct(fields) => fields.visible.iter().any(|field| field.flattened),
        Body::Content(content) => !is_simple(content),
        Body::Enum { variants, .. } => !variants.iter().any(Variant::is_unit),
    }
}

/// Whether all parameters are types with no bounds but the `Schema` bounds that we added.
fn accepts_any_arguments(container: &Container) -> bool {
    let generics = &container.generics;
    let unbounded = generics.type_params().filter(|parameter| parameter.bounds.is_empty());
    let all_unbounded = unbounded.count() == generics.params.len();

    let only_our_predicates = match &generics.where_clause {
        Some(clause) => clause.predicates.iter().all(is_schema_bound),
        None => true,
    };
    all_unbounded && only_our_predicates && !container.has_hook()
}

fn is_schema_bound(predicate: &WherePredicate) -> bool {
    mentions(predicate, "__d") && mentions(predicate, "Schema")
}

/// Sparing such a value its checks saves compile time. Its shape still comes from `Schema`.
fn is_simple(value: &Value) -> bool {
    is_simple_type(&value.ty)
}

/// What a list of named fields belongs to.
#[derive(Clone, Copy)]
enum Parent<'a> {
    Struct,
    /// A variant, with its tag if that is a key of the same object.
    Variant {
        tag: Option<&'a str>,
    },
}

/// Collects the checks of one type.
struct Checks<'a> {
    /// The shape of the type. A generic type has none without its arguments, so null stands in.
    owner: TokenStream,
    /// See [`GenericInfo::varying_names`].
    varying_names: &'a [String],
    items: TokenStream,
}

impl<'a> Checks<'a> {
    fn new(ident: &Ident, generic: Option<&'a GenericInfo>) -> Self {
        let items = TokenStream::new();
        match generic {
            Some(generic) => {
                Self { owner: shape::null(), varying_names: &generic.varying_names, items }
            }
            None => {
                let owner = quote!(<#ident as __d::Schema>::__SHAPE);
                Self { owner, varying_names: &[], items }
            }
        }
    }

    /// Adds a call of the runtime's `function`, whose failure underlines `place`.
    fn add(&mut self, function: &str, place: &impl ToTokens, arguments: TokenStream) {
        let span = first_span(place);
        let function = Ident::new(function, span);
        let call = spanned_call(place, quote_spanned!(span=> __d::#function), arguments);
        self.items.extend(quote!(const _: () = #call;));
    }

    /// As [`Self::add`], where only the span of the place is at hand.
    fn add_at(&mut self, function: &str, span: Span, arguments: TokenStream) {
        self.add(function, &Ident::new("_", span), arguments);
    }

    /// Whether `value` has the same type and bounds in every instance, and so can be checked here.
    fn is_concrete(&self, value: &Value) -> bool {
        if self.varying_names.is_empty() {
            return true;
        }
        let mut constants = value.rules.constants();
        constants.extend(value.schemars.iter().flat_map(|schemars| schemars.rules.constants()));
        !mentions_any(&value.ty, self.varying_names)
            && !constants.iter().any(|constant| mentions_any(constant, self.varying_names))
    }

    fn needs_type_check(&self, value: &Value) -> bool {
        self.is_concrete(value) && !is_simple(value)
    }

    /// Checks that each rule suits the type, and then that the example obeys them all.
    fn rules(&mut self, value: &Value) {
        if !self.is_concrete(value) {
            return;
        }
        self.schemars_rules(value);
        let Some(span) = value.rules.span() else { return };

        let shape = shape::of_type(&value.ty);
        for rule in rules::each(&value.rules) {
            let alone = rule.alone();
            self.add_at("check_rule", rule.span, quote!(#alone, #shape));
        }
        let all = rules::all(&value.rules);
        self.add_at("check_example", span, quote!(#all, #shape));
    }

    /// Warns of each schemars rule that the runtime's const code drops.
    fn schemars_rules(&mut self, value: &Value) {
        let Some(schemars) = &value.schemars else { return };
        let kept = rules::suitable(schemars, &value.rules, &shape::of_type(&value.ty));

        let mut warnings = Warnings::default();
        for rule in rules::each(&schemars.rules) {
            let key = rule.key;
            let remedy = format!(
                "it does not suit the field's type or its other attributes; write it as \
                 `#[deepseek({key} ..)]`, which applies it or says why not"
            );
            let alone = rule.alone();
            let is_kept = quote!(__d::is_kept(#alone, #kept));
            warnings.unless(is_kept, rule.span, &not_honoured(key, &remedy));
        }
        warnings.to_tokens(&mut self.items);
    }

    /// Checks the content of a newtype or an untagged variant, which has no JSON around it.
    fn content(&mut self, value: &Value) {
        self.rules(value);
        if self.needs_type_check(value) {
            let owner = &self.owner;
            let shape = shape::of_type(&value.ty);
            self.add("check_content", &value.ty, quote!(#owner, #shape));
        }
    }

    /// Checks a value that every value of the owner contains, which must therefore end.
    fn required(&mut self, value: &Value) {
        self.rules(value);
        if self.needs_type_check(value) {
            let owner = &self.owner;
            let shape = shape::of_type(&value.ty);
            let forbids_empty = match &value.rules.length {
                Some(length) => {
                    let min = rules::least_count(&length.value);
                    quote!(#min != 0)
                }
                None => quote!(false),
            };
            self.add("check_field", &value.ty, quote!(#owner, #shape, #forbids_empty));
        }
    }

    /// Checks a value that the owner can do without: one with a default, or one in a variant.
    fn optional(&mut self, value: &Value) {
        self.rules(value);
        if self.needs_type_check(value) {
            self.add("check_nested", &value.ty, shape::of_type(&value.ty));
        }
    }

    /// Checks a value whose keys join an object that already has the entries `taken`.
    fn flattened(&mut self, value: &Value, taken: &[TokenStream]) {
        self.rules(value);
        if self.is_concrete(value) {
            let owner = &self.owner;
            let shape = shape::of_type(&value.ty);
            self.add("check_flatten", &value.ty, quote!(#owner, &[#(#taken),*], #shape));
        }
    }

    fn fields(&mut self, fields: &Fields, parent: Parent) {
        for field in fields.visible.iter().filter(|field| !field.flattened) {
            if matches!(parent, Parent::Struct) && field.default.is_none() {
                self.required(&field.value);
            } else {
                self.optional(&field.value);
            }
        }

        let flattened: Vec<&Field> =
            fields.visible.iter().filter(|field| field.flattened).collect();
        if flattened.is_empty() {
            return;
        }
        let mut taken = own_keys(fields, parent);
        for field in flattened {
            self.flattened(&field.value, &taken);
            if self.is_concrete(&field.value) {
                taken.push(shape::field_entry(field));
            }
        }
    }

    fn variants(&mut self, tagging: &Tagging, variants: &[Variant]) {
        for variant in variants {
            self.variant(variant, variant.internal_tag(tagging));
        }

        // To find the variant, serde first copies the value of such an enum into a buffer.
        let is_buffered = matches!(tagging, Tagging::Internal { .. })
            || variants.iter().any(|variant| variant.untagged);
        if is_buffered {
            for variant in variants {
                self.buffered_variant(variant, variant.internal_tag(tagging));
            }
        }
    }

    fn variant(&mut self, variant: &Variant, tag: Option<&str>) {
        match &variant.payload {
            Payload::Unit => {}
            Payload::Fields(fields) => self.fields(fields, Parent::Variant { tag }),
            Payload::Content(content) => match tag {
                Some(tag) => self.flattened(content, &[shape::key_entry(tag, shape::null())]),
                None if variant.untagged => self.content(content),
                None => self.optional(content),
            },
        }
    }

    /// Checks that a variant can be read from serde's buffer. `check_flatten` has done so for what
    /// is flattened, which includes the content beside an internal tag.
    fn buffered_variant(&mut self, variant: &Variant, tag: Option<&str>) {
        match &variant.payload {
            Payload::Fields(fields) => {
                for field in fields.visible.iter().filter(|field| !field.flattened) {
                    self.buffered(&field.value);
                }
            }
            Payload::Content(content) if tag.is_none() => self.buffered(content),
            Payload::Content(_) | Payload::Unit => {}
        }
    }

    fn buffered(&mut self, value: &Value) {
        if self.needs_type_check(value) {
            self.add("check_buffered", &value.ty, shape::of_type(&value.ty));
        }
    }
}

/// An entry for each key that an object has before anything is flattened into it.
fn own_keys(fields: &Fields, parent: Parent) -> Vec<TokenStream> {
    let name_only = |names: &Names| shape::undescribed_entry(names, shape::null());

    let mut keys = Vec::new();
    if let Parent::Variant { tag: Some(tag) } = parent {
        keys.push(shape::key_entry(tag, shape::null()));
    }
    // Serde would put the value of a flattened key into a hidden field of the same name.
    keys.extend(fields.hidden.iter().map(name_only));
    for field in fields.visible.iter().filter(|field| !field.flattened) {
        keys.push(name_only(&field.names));
    }
    keys
}
