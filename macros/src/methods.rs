//! `#[tools]`, which writes a tool for each method and leaves all checks to the derives.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, ImplItem, ImplItemFn, ItemImpl, LitStr, Pat, Path, ReturnType, Token, Type,
    Visibility, parse_quote,
};

use crate::Errors;
use crate::expand::mentions;

/// `pub(crate) ShopTools, crate = path`
pub struct Arguments {
    vis: Visibility,
    name: Ident,
    krate: Path,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let vis = match input.parse()? {
            Visibility::Inherited => parse_quote!(pub),
            given => given,
        };
        let usage = input.error("name the enum of the tools, as in `#[tools(ShopTools)]`");
        let (name, mut krate) = (input.parse().map_err(|_| usage)?, parse_quote!(::deepseek_typed));
        if input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            input.parse::<Token![crate]>()?;
            input.parse::<Token![=]>()?;
            krate = input.parse()?;
        }
        Ok(Self { vis, name, krate })
    }
}

struct Parameter {
    attributes: Vec<Attribute>,
    name: Ident,
    /// The owned type of the field.
    ty: TokenStream,
    borrowed: bool,
}

struct Method {
    name: Ident,
    variant: Ident,
    /// Its doc comments and our attributes.
    attributes: Vec<Attribute>,
    conditions: Vec<Attribute>,
    parameters: Vec<Parameter>,
    waits: bool,
    mutates: bool,
}

pub fn expand(arguments: TokenStream, mut block: ItemImpl) -> TokenStream {
    let mut errors = Errors::default();
    let functions = block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(function) if function.sig.receiver().is_some() => Some(function),
        _ => None,
    });
    let methods: Vec<_> = functions.filter_map(|function| method(function, &mut errors)).collect();
    if methods.is_empty() && errors.len() == 0 {
        errors.on(&block.self_ty, "this block has no tools; each is a method that takes `&self`");
    }
    let items = match syn::parse2(arguments) {
        Ok(arguments) if !methods.is_empty() => toolset(&arguments, &block, &methods),
        Ok(_) => TokenStream::new(),
        Err(error) => error.into_compile_error(),
    };
    quote!(#errors #block #items)
}

/// Takes the attributes with one of these `names` off an item.
fn take(attributes: &mut Vec<Attribute>, names: &[&str]) -> Vec<Attribute> {
    attributes
        .extract_if(.., |attribute| names.iter().any(|name| attribute.path().is_ident(name)))
        .collect()
}

fn method(function: &mut ImplItemFn, errors: &mut Errors) -> Option<Method> {
    let (faults, signature) = (errors.len(), &mut function.sig);
    let mut attributes = take(&mut function.attrs.clone(), &["doc"]);
    attributes.extend(take(&mut function.attrs, &["deepseek"]));
    let receiver = signature.receiver()?.to_token_stream();
    if !receiver.to_string().starts_with('&') {
        errors.on(
            &receiver,
            "a tool takes `&self` or `&mut self`; move this method to another block",
        );
    }
    if signature.generics.type_params().next().is_some() {
        errors.on(
            &signature.generics,
            "a tool has one schema, so it cannot be generic; name the types",
        );
    }
    let parameters =
        signature.inputs.iter_mut().filter_map(|input| parameter(input, errors)).collect();
    let returns_future = matches!(&signature.output, ReturnType::Type(_, ty) if mentions(ty.to_token_stream(), &|word| word.ends_with("Future")));
    let name = signature.ident.clone();
    let words = name.unraw().to_string();
    let words = words.split('_').flat_map(|word| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
    });
    let variant = words.collect::<String>();
    let mut variant = syn::parse_str(&variant).unwrap_or_else(|_| format_ident!("Tool{variant}"));
    Ident::set_span(&mut variant, name.span());
    (errors.len() == faults).then(|| Method {
        name,
        variant,
        attributes,
        conditions: take(&mut function.attrs.clone(), &["cfg"]),
        parameters,
        waits: signature.asyncness.is_some() || returns_future,
        mutates: mentions(receiver, &|word| word == "mut"),
    })
}

fn parameter(input: &mut FnArg, errors: &mut Errors) -> Option<Parameter> {
    let FnArg::Typed(input) = input else { return None };
    let attributes = take(&mut input.attrs, &["doc", "deepseek", "serde"]);
    let Pat::Ident(name) = &*input.pat else {
        errors.on(&input.pat, "the model needs a name for this parameter; write `name: Type`");
        return None;
    };
    let ty = match &*input.ty {
        Type::ImplTrait(ty) => {
            errors.on(ty, "a tool has one schema, so it cannot be generic; name the type");
            return None;
        }
        Type::Reference(reference) => match &reference.elem {
            text if text.to_token_stream().to_string() == "str" => quote!(::std::string::String),
            other => quote_spanned!(other.span()=> ::std::boxed::Box<#other>),
        },
        owned => owned.to_token_stream(),
    };
    Some(Parameter {
        attributes,
        name: name.ident.clone(),
        ty,
        borrowed: matches!(*input.ty, Type::Reference(_)),
    })
}

fn toolset(
    Arguments { vis, name: set, krate }: &Arguments,
    block: &ItemImpl,
    methods: &[Method],
) -> TokenStream {
    let private = quote!(#krate::__private);
    let serde = quote!(#private::serde).to_string();
    let (mut structs, mut variants, mut arms, mut labels) = (vec![], vec![], vec![], vec![]);
    for Method { name, variant, attributes, conditions, parameters, waits, .. } in methods {
        let ty = format_ident!("{set}{variant}", span = name.span());
        let tool = LitStr::new(&name.unraw().to_string(), name.span());
        let is_named = |attribute: &Attribute| {
            attribute.path().is_ident("deepseek")
                && mentions(attribute.meta.to_token_stream(), &|word| word == "name")
        };
        let named = (!attributes.iter().any(is_named)).then(|| quote!(#[deepseek(name = #tool)]));
        let fields = parameters
            .iter()
            .map(|Parameter { attributes, name, ty, .. }| quote!(#(#attributes)* pub #name: #ty));
        structs.push(quote! {
            #(#conditions)*
            #[derive(#private::serde::Deserialize, #krate::DeepSeekTool)]
            #[serde(crate = #serde)]
            #[deepseek(crate = #krate)]
            #[allow(missing_docs, private_interfaces, unreachable_pub)]
            #named
            #(#attributes)*
            #vis struct #ty { #(#fields),* }
        });
        variants.push(quote!(#(#conditions)* #variant(#ty)));
        labels.push(quote!(#(#conditions)* Self::#variant(_) => #tool));
        let values = parameters.iter().map(|Parameter { name, borrowed, .. }| {
            if *borrowed { quote!(&__call.#name) } else { quote!(__call.#name) }
        });
        let wait = waits.then(|| quote!(.await));
        let run = quote_spanned!(name.span()=> #private::Returned(__target.#name(#(#values),*) #wait).__text());
        arms.push(quote!(#(#conditions)* Self::#variant(__call) => #run));
    }
    let (target, (parameters, _, where_clause)) = (&block.self_ty, block.generics.split_for_impl());
    let mutable = methods.iter().any(|method| method.mutates).then(|| quote!(mut));
    let doc = format!("A call of one of the tools of `{}`.", target.to_token_stream());
    quote! {
        #(#structs)*

        #[doc = #doc]
        #[derive(#krate::Toolset)]
        #[deepseek(crate = #krate)]
        #[allow(missing_docs, unreachable_pub, clippy::large_enum_variant, clippy::enum_variant_names)]
        #vis enum #set { #(#variants),* }

        impl #set {
            /// Runs the call, and gives its result or its error as the model is to read it.
            #[allow(private_interfaces, unreachable_pub, unused_imports, clippy::unused_async, clippy::missing_errors_doc)]
            pub async fn run #parameters(self, __target: &#mutable #target) -> ::core::result::Result<::std::string::String, ::std::string::String> #where_clause {
                use #private::Plain as _;
                match self { #(#arms),* }
            }
        }

        /// Shows which method is called, and none of its arguments.
        impl ::core::fmt::Debug for #set {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(match self { #(#labels),* }).finish_non_exhaustive()
            }
        }
    }
}
