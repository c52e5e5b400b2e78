//! Reads the pieces that all attributes are made of, and words the lists in their errors.

use proc_macro2::{Ident, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Token};

/// Reads `= value`.
pub fn parse_value<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// Reads `= path` or `= Type`. The code may be in quotes, as serde's attributes have it.
pub fn parse_code<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    if input.peek(LitStr) {
        return input.parse::<LitStr>()?.parse();
    }
    input.parse()
}

/// Checks that nothing follows the flag `key`.
pub fn expect_no_value(key: &Ident, input: ParseStream) -> syn::Result<()> {
    if !at_end_of_item(input) {
        return Err(Error::new(key.span(), format!("`{key}` takes no value")));
    }
    Ok(())
}

/// Moves to the next comma, so that the items after a faulty one are still read.
pub fn skip_rest_of_item(input: ParseStream) -> syn::Result<()> {
    while !at_end_of_item(input) {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

/// Reads the comma after an item. The last item needs none.
pub fn parse_separator(input: ParseStream) -> syn::Result<()> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(())
}

fn at_end_of_item(input: ParseStream) -> bool {
    input.is_empty() || input.peek(Token![,])
}

/// Lists words for a message, as in "`a`, `b` or `c`".
pub fn one_of(words: &[&str]) -> String {
    match words {
        [] => String::new(),
        [only] => format!("`{only}`"),
        [others @ .., last] => format!("`{}` or `{last}`", others.join("`, `")),
    }
}
