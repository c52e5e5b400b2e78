//! Reads the methods of a `#[tools]` block.
//!
//! The compiler does not allow our attributes on a method, or doc comments on a parameter. So they
//! are taken off the block here, and `items` puts them on the structs that it writes.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, ImplItem, ImplItemFn, ItemImpl, LitStr, Pat, PatType, Path, ReceiverKind,
    Type,
};

use crate::attr::{Doc, Subject, deepseek_attributes, has_key};
use crate::errors::Errors;
use crate::hints;
use crate::tokens::{
    first_span, is_simple_type, mentions, replace_self_in_attributes, spelling, wrapped_type,
};

const PARAMETER_ATTRIBUTES: &[&str] = &["doc", "deepseek", "schemars", "serde"];

/// The type of the field for a `&str`.
const OWNED_STR: &str = "::std::string::String";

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
}

/// The tools of a block.
#[derive(Default)]
pub struct Methods {
    /// Those without a mistake.
    pub methods: Vec<Method>,
    /// Whether any takes `&mut self`. One with a mistake counts, so that its callers still compile.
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

impl Parameter {
    /// Attributes that have serde and our derive reach the type through the runtime's `Argument`.
    /// For a `ctx: &Ctx`, both then say that the model gives every parameter.
    ///
    /// A parameter with attributes of its own is surely meant for the model, and an `Option` would
    /// no longer be optional to serde.
    pub fn diagnostic_attributes(&self, krate: &Path) -> TokenStream {
        let ty = &self.field_type;
        let only_described = self.attributes.iter().all(|found| found.path().is_ident("doc"));
        if !only_described
            || is_simple_type(ty)
            || spelling(ty) == OWNED_STR
            || mentions(ty, "Option")
        {
            return TokenStream::new();
        }

        // The error for a map or a date is better without them.
        if syn::parse2(ty.clone()).is_ok_and(|ty| hints::schema_trait(&ty).is_some()) {
            return TokenStream::new();
        }

        let span = first_span(ty);
        let reader = LitStr::new(&format!("{}::__private::read_argument", spelling(krate)), span);
        let form = quote_spanned!(span=> __d::Argument<#ty>);
        quote!(#[serde(deserialize_with = #reader)] #[deepseek(as = #form)])
    }
}

/// Reads each function of `block` that takes `self`. One with `skip` or a mistake is left out.
pub fn read_all(block: &mut ItemImpl, errors: &mut Errors) -> Methods {
    let mut found = Methods::default();
    for item in &mut block.items {
        let ImplItem::Fn(function) = item else { continue };
        let is_skipped = deepseek_attributes(&function.attrs).any(|ours| has_key(ours, "skip"));
        if !is_skipped && let Some(receiver) = function.sig.receiver() {
            found.takes_mut_self |= matches!(receiver.kind, ReceiverKind::Reference(_, _, Some(_)));
        }
        found.methods.extend(read_method(function, &block.self_ty, errors));
    }
    found
}

fn read_method(function: &mut ImplItemFn, owner: &Type, errors: &mut Errors) -> Option<Method> {
    let errors_before = errors.len();
    let mut attributes = copy_attributes(&function.attrs, "doc");
    attributes.extend(take_attributes(&mut function.attrs, &["deepseek", "schemars"]));
    if !is_tool(function, &attributes, errors) {
        for input in &mut function.sig.inputs {
            if let FnArg::Typed(input) = input {
                take_attributes(&mut input.attrs, PARAMETER_ATTRIBUTES);
            }
        }
        return None;
    }

    let receiver = function.sig.receiver()?;
    if !matches!(receiver.kind, ReceiverKind::Reference(..)) {
        let message = "a tool takes `&self` or `&mut self`; change that, or mark the method `#[deepseek(skip)]`";
        errors.on(receiver, message);
    }
    if function.sig.generics.type_params().next().is_some() {
        let message = "a tool has one schema, so it cannot be generic; name the types";
        errors.on(&function.sig.generics, message);
    }

    let mut parameters = Vec::new();
    for input in &mut function.sig.inputs {
        if let FnArg::Typed(input) = input
            && let Some(parameter) = read_parameter(input, owner, errors)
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
    })
}

/// Whether the model is to be offered `function`, which had these `attributes`.
fn is_tool(function: &ImplItemFn, attributes: &[Attribute], errors: &mut Errors) -> bool {
    let name = &function.sig.ident;
    if deepseek_attributes(attributes).any(|attribute| has_key(attribute, "skip")) {
        return false;
    }
    if function.sig.receiver().is_none() {
        if deepseek_attributes(attributes).next().is_some() {
            errors.on(name, format!("`{name}` is no tool, as it does not take `&self`; add that"));
        }
        return false;
    }

    let is_described = !Doc::read(attributes, Subject::Tool).is_empty()
        || attributes.iter().any(|attribute| has_key(attribute, "description"));
    if !is_described {
        let message = format!(
            "`{name}` would become a tool with no description; describe it in a doc comment \
             (`///`), or mark it `#[deepseek(skip)]` to keep it from the model"
        );
        errors.on(name, message);
    }
    is_described
}

fn read_parameter(input: &mut PatType, owner: &Type, errors: &mut Errors) -> Option<Parameter> {
    let mut attributes = take_attributes(&mut input.attrs, PARAMETER_ATTRIBUTES);
    replace_self_in_attributes(&mut attributes, &quote!(<#owner>));
    let Pat::Ident(pattern) = &*input.pat else {
        errors.on(&input.pat, "the model needs a name for this parameter; write `name: Type`");
        return None;
    };

    let field_type = match &*input.ty {
        Type::ImplTrait(ty) => {
            errors.on(ty, "a tool has one schema, so it cannot be generic; name the type");
            return None;
        }
        Type::Reference(reference) if reference.mutability.is_some() => {
            let message = "the model gives every parameter, so none can be `&mut`; keep state in \
                           `self`, and take `&mut self`";
            errors.on(reference, message);
            return None;
        }
        ty if matches!(wrapped_type(ty, &["Option", "Vec"]), Some(Type::Reference(_))) => {
            let message = "only a whole parameter can be borrowed; use an owned type inside this \
                           one, such as `String`";
            errors.on(ty, message);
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
