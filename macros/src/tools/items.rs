//! Writes the items that `#[tools]` adds beside the impl block.
//!
//! For `#[tools(ShopTools)]` and a method `fn track(&self, id: u32)` they are, in short:
//!
//! ```text
//! #[derive(Deserialize, DeepSeekTool)] pub struct ShopToolsTrack { pub id: u32 }
//! #[derive(Toolset)] pub enum ShopTools { Track(ShopToolsTrack) }
//! impl ShopTools { pub async fn run(self, shop: &Shop) -> Result<String, String> }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Item, ItemImpl, LitStr};

use super::arguments::Arguments;
use super::method::{self, Method, Methods, Parameter};
use crate::attr::{deepseek_attributes, has_key};
use crate::errors::Errors;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    match syn::parse2(item.clone()) {
        Ok(Item::Impl(block)) => return expand_block(arguments, block),
        Ok(Item::Fn(function)) if function.sig.receiver().is_none() => errors.on(
            &function.sig.ident,
            "`#[tools]` goes on an impl block, not on a function; make this a method that takes \
             `&self` in `#[tools(MyTools)] impl MyType { .. }`, or derive `DeepSeekTool` on a \
             struct of its parameters",
        ),
        Ok(_) => errors.at(
            Span::call_site(),
            "`#[tools]` goes on the impl block whose methods are the tools; for a struct of \
             arguments derive `DeepSeekTool`, and for an enum of those derive `Toolset`",
        ),
        Err(error) => errors.add(error),
    }
    quote!(#errors #item)
}

fn expand_block(arguments: TokenStream, mut block: ItemImpl) -> TokenStream {
    let mut errors = Errors::default();
    let Methods { methods, takes_mut_self } = method::read_all(&mut block, &mut errors);
    if methods.is_empty() && errors.is_empty() {
        errors.on(&block.self_ty, "this block has no tools; each is a method that takes `&self`");
    }

    let items = match syn::parse2(arguments) {
        Err(error) => error.into_compile_error(),
        Ok(arguments) if methods.is_empty() => {
            Items { arguments, block: &block, methods, takes_mut_self }.stand_in()
        }
        Ok(arguments) => Items { arguments, block: &block, methods, takes_mut_self }.expand(),
    };
    // The block is kept after a mistake too, so that its callers get no errors of their own.
    quote!(#errors #block #items)
}

struct Items<'a> {
    arguments: Arguments,
    block: &'a ItemImpl,
    methods: Vec<Method>,
    /// Whether a tool takes `&mut self`. One with a mistake counts too.
    takes_mut_self: bool,
}

impl Items<'_> {
    fn expand(&self) -> TokenStream {
        let mut items = TokenStream::new();
        for method in &self.methods {
            items.extend(self.tool_struct(method));
        }
        items.extend(self.toolset_enum());
        items.extend(self.run_impl());
        items.extend(self.methods_impl());
        if !self.arguments.derives("Debug") {
            items.extend(self.debug_impl());
        }
        items
    }

    /// An enum for a block whose every method has a mistake, so that its users get no errors.
    fn stand_in(&self) -> TokenStream {
        let Arguments { vis, name, krate, .. } = &self.arguments;
        let (parameters, _, where_clause) = self.block.generics.split_for_impl();
        let reference = self.target_reference();
        let methods_impl = self.methods_impl();
        quote! {
            #[derive(Debug, #krate::Toolset)]
            #[deepseek(crate = #krate)]
            #vis enum #name { #[deepseek(other)] Other(#krate::RawCall) }
            impl #name {
                #vis async fn run #parameters(self, _: #reference) -> #krate::__private::ToolResult #where_clause {
                    ::core::unreachable!()
                }
            }
            #methods_impl
        }
    }

    /// `&Shop`, or `&mut Shop` if a method needs that.
    fn target_reference(&self) -> TokenStream {
        let target = &self.block.self_ty;
        if self.takes_mut_self { quote!(&mut #target) } else { quote!(&#target) }
    }

    /// Points serde's derives to our copy of serde, so that the user's crate needs none.
    fn serde_crate_attribute(&self) -> TokenStream {
        let krate = &self.arguments.krate;
        let path = quote!(#krate::__private::serde).to_string();
        quote!(#[serde(crate = #path)])
    }

    fn struct_name(&self, method: &Method) -> Ident {
        format_ident!("{}{}", self.arguments.name, method.variant, span = method.name.span())
    }

    /// The struct that holds the parameters of `method`.
    fn tool_struct(&self, method: &Method) -> TokenStream {
        let Arguments { vis, krate, .. } = &self.arguments;
        let Method { attributes, cfgs, parameters, .. } = method;
        let name = self.struct_name(method);
        let derives = self.arguments.derives_except(&["Deserialize"]);
        let serde_crate = self.serde_crate_attribute();
        let default_name = default_name_attribute(method);
        let fields = parameters.iter().map(|parameter| {
            let Parameter { attributes, name, field_type, .. } = parameter;
            let diagnostics = parameter.diagnostic_attributes(krate);
            quote!(#(#attributes)* #diagnostics pub #name: #field_type)
        });

        quote! {
            #(#cfgs)*
            #[derive(#krate::__private::serde::Deserialize, #krate::DeepSeekTool #(, #derives)*)]
            #serde_crate
            #[deepseek(crate = #krate)]
            #[allow(missing_docs, private_interfaces, unreachable_pub)]
            #default_name
            #(#attributes)*
            #vis struct #name { #(#fields),* }
        }
    }

    fn toolset_enum(&self) -> TokenStream {
        let Arguments { vis, name, derives, krate } = &self.arguments;
        let uses_serde =
            self.arguments.derives("Serialize") || self.arguments.derives("Deserialize");
        let serde_crate =
            if uses_serde { self.serde_crate_attribute() } else { TokenStream::new() };
        let target = self.block.self_ty.to_token_stream();
        let doc = format!("A call of one of the tools of `{target}`.");
        let variants = self.methods.iter().map(|method| {
            let Method { cfgs, variant, .. } = method;
            let tool = self.struct_name(method);
            quote!(#(#cfgs)* #variant(#tool))
        });

        quote! {
            #[doc = #doc]
            #[derive(#krate::Toolset #(, #derives)*)]
            #serde_crate
            #[deepseek(crate = #krate)]
            #[allow(missing_docs, unreachable_pub, clippy::large_enum_variant, clippy::enum_variant_names)]
            #vis enum #name { #(#variants),* }
        }
    }

    fn run_impl(&self) -> TokenStream {
        let Arguments { name, krate, .. } = &self.arguments;
        let (parameters, _, where_clause) = self.block.generics.split_for_impl();
        let reference = self.target_reference();
        let arms = self.methods.iter().map(|method| self.run_arm(method));

        quote! {
            impl #name {
                /// Runs the call, and gives its result or its error as the model is to read it.
                #[allow(private_interfaces, unreachable_pub, unused_imports, clippy::unused_async, clippy::missing_errors_doc)]
                pub async fn run #parameters(
                    self,
                    __target: #reference
                ) -> ::core::result::Result<::std::string::String, ::std::string::String> #where_clause {
                    use #krate::__private::{
                        HasNoCauses as _, Plain as _, PointsToError as _, ReturnedFuture as _, ReturnedValue as _
                    };
                    match self { #(#arms),* }
                }
            }
        }
    }

    /// Lets the runtime's `run_on` call `run`.
    fn methods_impl(&self) -> TokenStream {
        let Arguments { name, krate, .. } = &self.arguments;
        let (parameters, _, where_clause) = self.block.generics.split_for_impl();
        let target = &self.block.self_ty;
        let reference = self.target_reference();
        let methods_trait =
            if self.takes_mut_self { quote!(ExclusiveMethods) } else { quote!(SharedMethods) };
        let futures = self.futures_function();

        quote! {
            #[automatically_derived]
            impl #parameters #krate::__private::#methods_trait<#target> for #name #where_clause {
                fn __run(
                    self,
                    __target: #reference
                ) -> impl ::core::future::Future<Output = #krate::__private::ToolResult> {
                    self.run(__target)
                }
                #futures
            }
        }
    }

    /// Names the types of the async methods' futures; see `SharedMethods::__futures`.
    fn futures_function(&self) -> TokenStream {
        let krate = &self.arguments.krate;
        let target = &self.block.self_ty;
        let borrow =
            if self.takes_mut_self { quote!(&'__t mut #target) } else { quote!(&'__t #target) };
        let markers = self.methods.iter().filter(|method| method.is_async).map(|method| {
            let Method { name, cfgs, parameters, .. } = method;
            let values = parameters.iter().map(|_| quote!(#krate::__private::unreachable()));
            let call = quote!(#krate::__private::unreachable::<#borrow>().#name(#(#values),*));
            quote!(#(#cfgs)* #krate::__private::type_of(|| #call))
        });
        quote! {
            fn __futures<'__t>(_: ::core::marker::PhantomData<#borrow>) -> impl ::core::marker::Sized {
                (#(#markers,)* ::core::marker::PhantomData::<()>,)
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

        // A result that does not serialise is reported at the method's name.
        let span = name.span();
        let call = quote_spanned!(span=> __target.#name(#(#values),*));

        let returned = |value: TokenStream| {
            let output = quote_spanned!(span=> #private::MethodOutput(#private::Some(#value)));
            quote_spanned!(span=> #private::Returned(#output.__with_causes()))
        };

        // The name of a type does not show whether it is a future: `Reply` may be one, and
        // `OilFuture` is not. `__into_future` lets the compiler decide.
        let future = if method.is_async {
            call
        } else {
            let returned = returned(call);
            quote_spanned!(span=> #returned.__into_future())
        };
        let awaited = returned(quote_spanned!(span=> __future.await));
        let text = quote_spanned! {span=>
            let __future = #future;
            let __returned = #awaited;
            __returned.__text()
        };

        quote! {
            #(#cfgs)* Self::#variant(__call) => { #text }
        }
    }

    /// The `Debug` of an enum that does not derive it. Its parameters need not have that trait.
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
    if ours.any(|attribute| has_key(attribute, "name")) {
        return TokenStream::new();
    }
    let name = method_name_literal(method);
    quote!(#[deepseek(name = #name)])
}

fn method_name_literal(method: &Method) -> LitStr {
    LitStr::new(&method.name.unraw().to_string(), method.name.span())
}
