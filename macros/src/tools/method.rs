//! Reads the methods of a `#[tools]` block.
//!
//! The compiler does not allow our attributes on a method, or doc comments on a parameter. So they
//! are taken off the block here, and `items` puts them on the structs that it writes.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, ImplItem, ImplItemFn, ItemImpl, Pat, PatType, ReceiverKind, Type};

use crate::errors::Errors;
use crate::tokens::spelling;

/// A method that becomes a tool.
pub struct Method {
    pub name: Ident,
    /// The name of its variant in the enum.
    pub variant: Ident,
    /// Its doc comments and `#[deepseek(..)]` attributes.
    pub attributes: Vec<Attribute>,
    /// Its `#[cfg(..)]` attributes, which everything written for it repeats.
    pub cfgs: Vec<Attribute>,
    pub parameters: Vec<Parameter>,
    /// Whether it is an `async fn`. Any other method may return a future too.
    pub is_async: bool,
    pub takes_mut_self: bool,
}

/// A parameter of a method, which becomes a field of the tool's struct.
pub struct Parameter {
    pub attributes: Vec<Attribute>,
    pub name: Ident,
    /// The type of the field, which owns its value.
    pub field_type: TokenStream,
    /// Whether the method takes a reference to the field.
    pub is_borrowed: bool,
}

/// Reads each function of `block` that takes `self`. One with a mistake is left out.
pub fn read_all(block: &mut ItemImpl, errors: &mut Errors) -> Vec<Method> {
    let mut methods = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(function) = item
            && let Some(method) = read_method(function, errors)
        {
            methods.push(method);
        }
    }
    methods
}

fn read_method(function: &mut ImplItemFn, errors: &mut Errors) -> Option<Method> {
    let errors_before = errors.len();
    let receiver = function.sig.receiver()?;
    let takes_mut_self = matches!(receiver.kind, ReceiverKind::Reference(_, _, Some(_)));
    if !matches!(receiver.kind, ReceiverKind::Reference(..)) {
        let message = "a tool takes `&self` or `&mut self`; move this method to another block";
        errors.on(receiver, message);
    }
    if function.sig.generics.type_params().next().is_some() {
        let message = "a tool has one schema, so it cannot be generic; name the types";
        errors.on(&function.sig.generics, message);
    }

    let mut attributes = copy_attributes(&function.attrs, "doc");
    attributes.extend(take_attributes(&mut function.attrs, &["deepseek", "schemars"]));

    let mut parameters = Vec::new();
    for input in &mut function.sig.inputs {
        if let FnArg::Typed(input) = input
            && let Some(parameter) = read_parameter(input, errors)
        {
            parameters.push(parameter);
        }
    }

    if errors.len() > errors_before {
        return None;
    }
    Some(Method {
        name: function.sig.ident.clone(),
        variant: variant_name(&function.sig.ident),
        attributes,
        cfgs: copy_attributes(&function.attrs, "cfg"),
        parameters,
        is_async: function.sig.asyncness.is_some(),
        takes_mut_self,
    })
}

fn read_parameter(input: &mut PatType, errors: &mut Errors) -> Option<Parameter> {
    let attributes = take_attributes(&mut input.attrs, &["doc", "deepseek", "schemars", "serde"]);
    let Pat::Ident(pattern) = &*input.pat else {
        errors.on(&input.pat, "the model needs a name for this parameter; write `name: Type`");
        return None;
    };

    let field_type = match &*input.ty {
        Type::ImplTrait(ty) => {
            errors.on(ty, "a tool has one schema, so it cannot be generic; name the type");
            return None;
        }
        Type::Reference(reference) => owned_type(&reference.elem),
        owned => owned.to_token_stream(),
    };
    let is_borrowed = matches!(*input.ty, Type::Reference(_));
    Some(Parameter { attributes, name: pattern.ident.clone(), field_type, is_borrowed })
}

/// A type that can be deserialized and that derefs to `borrowed`, which may be unsized.
fn owned_type(borrowed: &Type) -> TokenStream {
    if spelling(borrowed) == "str" {
        return quote!(::std::string::String);
    }
    quote_spanned!(borrowed.span()=> ::std::boxed::Box<#borrowed>)
}

/// `TrackParcel` for `track_parcel`.
fn variant_name(method: &Ident) -> Ident {
    let mut name = String::new();
    for word in method.unraw().to_string().split('_') {
        let mut chars = word.chars();
        if let Some(first) = chars.next() {
            name.extend(first.to_uppercase());
            name.extend(chars);
        }
    }

    // `self_` and `_2fa` give `Self` and `2fa`, which are not identifiers.
    let mut variant: Ident = syn::parse_str(&name).unwrap_or_else(|_| format_ident!("Tool{name}"));
    variant.set_span(method.span());
    variant
}

fn copy_attributes(attributes: &[Attribute], name: &str) -> Vec<Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident(name)).cloned().collect()
}

/// Removes the attributes that have one of `names`, and returns them.
fn take_attributes(attributes: &mut Vec<Attribute>, names: &[&str]) -> Vec<Attribute> {
    let is_named =
        |attribute: &mut Attribute| names.iter().any(|name| attribute.path().is_ident(name));
    attributes.extract_if(.., is_named).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_method_name_gives_a_variant_name() {
        let methods = ["track_parcel", "r#type", "self_", "_2fa"];
        let variants =
            methods.map(|name| super::variant_name(&syn::parse_str(name).unwrap()).to_string());
        assert_eq!(variants, ["TrackParcel", "Type", "ToolSelf", "Tool2fa"]);
    }
}
