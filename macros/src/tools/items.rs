//! Writes the items that `#[tools]` adds beside the impl block.
//!
//! For `#[tools(ShopTools)]` and a method `fn track(&self, id: u32)` they are, in short:
//!
//! ```text
//! #[derive(Deserialize, DeepSeekTool)] pub struct ShopToolsTrack { pub id: u32 }
//! #[derive(Toolset)] pub enum ShopTools { Track(ShopToolsTrack) }
//! impl ShopTools { pub async fn run(self, shop: &Shop) -> Result<String, String> }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{ItemImpl, LitStr};

use super::arguments::Arguments;
use super::method::{self, Method, Parameter};
use crate::attr::deepseek_attributes;
use crate::errors::Errors;
use crate::tokens::mentions;

pub fn expand(arguments: TokenStream, mut block: ItemImpl) -> TokenStream {
    let mut errors = Errors::default();
    let methods = method::read_all(&mut block, &mut errors);
    if methods.is_empty() && errors.is_empty() {
        errors.on(&block.self_ty, "this block has no tools; each is a method that takes `&self`");
    }

    let items = match syn::parse2(arguments) {
        Err(error) => error.into_compile_error(),
        Ok(_) if methods.is_empty() => TokenStream::new(),
        Ok(arguments) => Items { arguments, block: &block, methods }.expand(),
    };
    // The block is kept after a mistake too, so that its callers get no errors of their own.
    quote!(#errors #block #items)
}

struct Items<'a> {
    arguments: Arguments,
    block: &'a ItemImpl,
    methods: Vec<Method>,
}

impl Items<'_> {
    fn expand(&self) -> TokenStream {
        let mut items = TokenStream::new();
        for method in &self.methods {
            items.extend(self.tool_struct(method));
        }
        items.extend(self.toolset_enum());
        items.extend(self.run_impl());
        items.extend(self.debug_impl());
        items
    }

    fn struct_name(&self, method: &Method) -> Ident {
        format_ident!("{}{}", self.arguments.name, method.variant, span = method.name.span())
    }

    /// The struct that holds the parameters of `method`.
    fn tool_struct(&self, method: &Method) -> TokenStream {
        let Arguments { vis, krate, .. } = &self.arguments;
        let Method { attributes, cfgs, parameters, .. } = method;
        let name = self.struct_name(method);
        let serde_path = quote!(#krate::__private::serde).to_string();
        let default_name = default_name_attribute(method);
        let fields = parameters.iter().map(|Parameter { attributes, name, field_type, .. }| {
            quote!(#(#attributes)* pub #name: #field_type)
        });

        quote! {
            #(#cfgs)*
            #[derive(#krate::__private::serde::Deserialize, #krate::DeepSeekTool)]
            #[serde(crate = #serde_path)]
            #[deepseek(crate = #krate)]
            #[allow(missing_docs, private_interfaces, unreachable_pub)]
            #default_name
            #(#attributes)*
            #vis struct #name { #(#fields),* }
        }
    }

    fn toolset_enum(&self) -> TokenStream {
        let Arguments { vis, name, krate } = &self.arguments;
        let target = self.block.self_ty.to_token_stream();
        let doc = format!("A call of one of the tools of `{target}`.");
        let variants = self.methods.iter().map(|method| {
            let Method { cfgs, variant, .. } = method;
            let tool = self.struct_name(method);
            quote!(#(#cfgs)* #variant(#tool))
        });

        quote! {
            #[doc = #doc]
            #[derive(#krate::Toolset)]
            #[deepseek(crate = #krate)]
            #[allow(missing_docs, unreachable_pub, clippy::large_enum_variant, clippy::enum_variant_names)]
            #vis enum #name { #(#variants),* }
        }
    }

    fn run_impl(&self) -> TokenStream {
        let Arguments { name, krate, .. } = &self.arguments;
        let (parameters, _, where_clause) = self.block.generics.split_for_impl();
        let target = &self.block.self_ty;
        let needs_mut = self.methods.iter().any(|method| method.takes_mut_self);
        let reference = if needs_mut { quote!(&mut #target) } else { quote!(&#target) };
        let arms = self.methods.iter().map(|method| self.run_arm(method));

        quote! {
            impl #name {
                /// Runs the call, and gives its result or its error as the model is to read it.
                #[allow(private_interfaces, unreachable_pub, unused_imports, clippy::unused_async, clippy::missing_errors_doc)]
                pub async fn run #parameters(
                    self,
                    __target: #reference
                ) -> ::core::result::Result<::std::string::String, ::std::string::String> #where_clause {
                    use #krate::__private::Plain as _;
                    match self { #(#arms),* }
                }
            }
        }
    }

    /// The match arm that calls `method` and turns what it returns into text.
    fn run_arm(&self, method: &Method) -> TokenStream {
        let Method { name, variant, cfgs, parameters, .. } = method;
        let krate = &self.arguments.krate;
        let private = quote!(#krate::__private);
        let values = parameters.iter().map(|Parameter { name, is_borrowed, .. }| {
            if *is_borrowed { quote!(&__call.#name) } else { quote!(__call.#name) }
        });
        let wait = if method.is_async { quote!(.await) } else { TokenStream::new() };

        // A result that does not serialise is reported at the method's name.
        let text = quote_spanned! {name.span()=>
            #private::Returned(__target.#name(#(#values),*) #wait).__text()
        };
        quote!(#(#cfgs)* Self::#variant(__call) => #text)
    }

    /// The types of the parameters need not have `Debug`, so the arguments cannot be shown.
    fn debug_impl(&self) -> TokenStream {
        let name = &self.arguments.name;
        let arms = self.methods.iter().map(|method| {
            let Method { cfgs, variant, .. } = method;
            let label = method_name_literal(method);
            quote!(#(#cfgs)* Self::#variant(_) => #label)
        });

        quote! {
            /// Shows which method is called, and none of its arguments.
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.debug_struct(match self { #(#arms),* }).finish_non_exhaustive()
                }
            }
        }
    }
}

/// Names the tool after its method, unless the user has named it.
fn default_name_attribute(method: &Method) -> TokenStream {
    let mut ours = deepseek_attributes(&method.attributes);
    if ours.any(|attribute| mentions(&attribute.meta, "name")) {
        return TokenStream::new();
    }
    let name = method_name_literal(method);
    quote!(#[deepseek(name = #name)])
}

fn method_name_literal(method: &Method) -> LitStr {
    LitStr::new(&method.name.unraw().to_string(), method.name.span())
}
