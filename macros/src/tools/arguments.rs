//! Parses what is between the parentheses of `#[tools(..)]`.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::{Path, Token, Visibility, parse_quote};

/// `pub(crate) ShopTools, crate = path`, of which only the name is required.
pub struct Arguments {
    /// The visibility of the enum and its structs; `pub` by default.
    pub vis: Visibility,
    /// The name of the enum.
    pub name: Ident,
    /// The path of the runtime crate.
    pub krate: Path,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let vis = match input.parse()? {
            Visibility::Inherited => parse_quote!(pub),
            given => given,
        };
        let usage = input.error("name the enum of the tools, as in `#[tools(ShopTools)]`");
        let name = input.parse().map_err(|_| usage)?;

        let mut krate = parse_quote!(::deepseek_typed);
        let comma: Option<Token![,]> = input.parse()?;
        if comma.is_some() && !input.is_empty() {
            input.parse::<Token![crate]>()?;
            input.parse::<Token![=]>()?;
            krate = input.parse()?;
        }
        Ok(Self { vis, name, krate })
    }
}
