//! Parses what is between the parentheses of `#[tools(..)]`.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::{Path, Token, Visibility, parenthesized, parse_quote};

mod keyword {
    syn::custom_keyword!(derive);
}

/// `pub(crate) ShopTools, derive(Clone), crate = path`, of which only the name is required.
pub struct Arguments {
    /// The visibility of the enum and its structs; `pub` by default.
    pub vis: Visibility,
    /// The name of the enum.
    pub name: Ident,
    /// What the user wants derived for the enum, and so for its structs too.
    pub derives: Vec<Path>,
    /// The path of the runtime crate.
    pub krate: Path,
}

impl Arguments {
    /// Whether the user derives `name`, by that name alone or by a longer path.
    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|path| is_named(path, name))
    }

    /// The user's derives, without any of `names`.
    pub fn derives_except(&self, names: &[&str]) -> Vec<&Path> {
        let is_wanted = |path: &&Path| !names.iter().any(|name| is_named(path, name));
        self.derives.iter().filter(is_wanted).collect()
    }

    fn parse_option(&mut self, input: ParseStream) -> syn::Result<()> {
        if input.parse::<Option<Token![crate]>>()?.is_some() {
            input.parse::<Token![=]>()?;
            self.krate = input.parse()?;
        } else if input.parse::<Option<keyword::derive>>()?.is_some() {
            let content;
            parenthesized!(content in input);
            self.derives.extend(content.parse_terminated(Path::parse_mod_style, Token![,])?);
        } else {
            return Err(input.error("expected `derive(..)` or `crate = path`"));
        }
        Ok(())
    }
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let vis = match input.parse()? {
            Visibility::Inherited => parse_quote!(pub),
            given => given,
        };
        let message = "name the enum of the tools, as in `#[tools(ShopTools)]`";
        let usage = syn::Error::new(input.span(), message);
        let name = input.parse().map_err(|_| usage)?;

        let krate = parse_quote!(::deepseek_typed);
        let mut arguments = Self { vis, name, derives: Vec::new(), krate };
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                arguments.parse_option(input)?;
            }
        }
        Ok(arguments)
    }
}

fn is_named(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}
