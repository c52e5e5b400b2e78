//! Reads the pieces that all attributes are made of, and words the lists in their errors.

use proc_macro2::{Ident, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, LitStr, Meta, Token};

/// Reads the `=` after `key`. `usage` is a value to show if it is missing.
pub fn parse_equals(key: &Ident, usage: &str, input: ParseStream) -> syn::Result<()> {
    if input.parse::<Option<Token![=]>>()?.is_none() || at_end_of_item(input) {
        let message = format!("`{key}` needs `=` and a value, as in `{key} = {usage}`");
        return Err(Error::new(key.span(), message));
    }
    Ok(())
}

/// Reads `= "text"`.
pub fn parse_string(key: &Ident, input: ParseStream) -> syn::Result<LitStr> {
    parse_equals(key, "\"..\"", input)?;
    let usage = input.error(format!("`{key}` takes a string that is written out, in quotes"));
    input.parse().map_err(|_| usage)
}

/// Reads `= path` or `= Type`. The code may be in quotes, as serde's attributes have it.
pub fn parse_code<T: Parse>(key: &Ident, usage: &str, input: ParseStream) -> syn::Result<T> {
    parse_equals(key, usage, input)?;
    if input.peek(LitStr) {
        return input.parse::<LitStr>()?.parse();
    }
    let error = input.error(format!("`{key}` takes a name alone, as in `{key} = {usage}`"));
    match input.parse() {
        Ok(code) if at_end_of_item(input) => Ok(code),
        _ => Err(error),
    }
}

/// Whether `key` starts one of the items in an attribute such as `#[deepseek(a, b = 1)]`.
pub fn has_key(attribute: &Attribute, key: &str) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let mut starts_item = true;
    for token in list.tokens.clone() {
        if starts_item && matches!(&token, TokenTree::Ident(ident) if ident == key) {
            return true;
        }
        starts_item = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ',');
    }
    false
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

pub fn at_end_of_item(input: ParseStream) -> bool {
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
