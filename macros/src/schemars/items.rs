//! Splits attributes such as `#[schemars(skip, title = "A", range(min = 1))]` into their items.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, LitStr, Token, parenthesized, token};

use crate::tokens::spelling;

/// One item of a list: `key`, `!key`, `key = value` or `key(..)`.
pub struct Item {
    /// Schemars 1.x writes `!key` to disregard serde's attribute of that name.
    pub negated: bool,
    pub key: Ident,
    /// What follows the `=` or is between the parentheses. It is empty for a bare key.
    pub value: TokenStream,
}

impl Item {
    /// The items of one attribute, or `None` if it is not a list of items.
    pub fn of_attribute(attribute: &Attribute) -> Option<Vec<Self>> {
        attribute.parse_args_with(parse_list).ok()
    }

    /// The items between this item's parentheses, or `None` if it holds something else.
    pub fn nested(&self) -> Option<Vec<Self>> {
        parse_list.parse2(self.value.clone()).ok()
    }

    /// The value, if it is a string literal.
    pub fn string(&self) -> Option<LitStr> {
        syn::parse2(self.value.clone()).ok()
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.negated == other.negated
            && self.key == other.key
            && spelling(&self.value) == spelling(&other.value)
    }
}

impl Parse for Item {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let negated = input.parse::<Option<Token![!]>>()?.is_some();
        let key = Ident::parse_any(input)?;

        let mut value = TokenStream::new();
        if input.peek(token::Paren) {
            let content;
            parenthesized!(content in input);
            value = content.parse()?;
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            // The value may have commas of its own, as in `sample::<A, B>()`.
            value = input.parse::<Expr>()?.into_token_stream();
        }
        Ok(Self { negated, key, value })
    }
}

fn parse_list(input: ParseStream) -> syn::Result<Vec<Item>> {
    let items = Punctuated::<Item, Token![,]>::parse_terminated(input)?;
    Ok(items.into_iter().collect())
}
