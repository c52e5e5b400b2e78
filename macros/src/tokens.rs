//! Small tools for searching and writing tokens, which all the macros share.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, GenericArgument, Meta, Path, PathArguments, PathSegment, Type, UnOp};

/// The path of the runtime crate: what `crate = ..` gave, or else its usual name.
pub fn crate_path(given: Option<&Path>) -> TokenStream {
    match given {
        Some(path) => path.to_token_stream(),
        None => quote!(::deepseek_typed),
    }
}

/// Puts `items` in a block that leaks no names, and in which `__d` is the runtime's `__private`.
///
/// Every `__d::` in this crate's output relies on it.
pub fn private_scope(krate: Option<&Path>, items: TokenStream) -> TokenStream {
    let krate = crate_path(krate);
    quote! {
        const _: () = {
            use #krate::__private as __d;
            #items
        };
    }
}

/// Writes an `Option`, with names that the user's own `Some` or `None` cannot shadow.
pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(__d::Some(#value)),
        None => quote!(__d::None),
    }
}

/// Whether `text` changes when it is written into a JSON string.
///
/// Const code is slow for each byte that it looks at, so the derive tells it what it can just copy.
pub fn needs_escapes(text: &str) -> bool {
    text.contains(|ch| matches!(ch, '"' | '\\' | ..' '))
}

/// Writes `function(arguments)` so that an error in the call underlines `place`.
///
/// The compiler underlines a call from its first token to its closing parenthesis. The caller gives
/// `function` the span where `place` starts, and this gives the parentheses the span where it ends.
pub fn spanned_call(
    place: &impl ToTokens,
    function: TokenStream,
    arguments: TokenStream,
) -> TokenStream {
    let mut arguments = Group::new(Delimiter::Parenthesis, arguments);
    arguments.set_span(last_span(place));
    quote!(#function #arguments)
}

pub fn first_span(tokens: &impl ToTokens) -> Span {
    let first = tokens.to_token_stream().into_iter().next();
    first.map_or_else(Span::call_site, |token| token.span())
}

fn last_span(tokens: &impl ToTokens) -> Span {
    let last = tokens.to_token_stream().into_iter().last();
    last.map_or_else(Span::call_site, |token| token.span())
}

/// Whether the identifier `word` occurs in `tokens`, at any depth.
pub fn mentions(tokens: &impl ToTokens, word: &str) -> bool {
    any_ident(tokens, &|ident| ident == word)
}

/// Whether any of the identifiers `words` occurs in `tokens`, at any depth.
pub fn mentions_any(tokens: &impl ToTokens, words: &[String]) -> bool {
    any_ident(tokens, &|ident| words.iter().any(|word| word == ident))
}

/// Whether an identifier in `tokens`, at any depth, passes `test`.
pub fn any_ident(tokens: &impl ToTokens, test: &impl Fn(&str) -> bool) -> bool {
    tokens.to_token_stream().into_iter().any(|token| match token {
        TokenTree::Ident(ident) => test(&ident.to_string()),
        TokenTree::Group(group) => any_ident(&group.stream(), test),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

/// Writes `name` for each `Self`, for tokens that move out of the type's own impl.
pub fn replace_self(tokens: TokenStream, name: &impl ToTokens) -> TokenStream {
    replace_ident(tokens, "Self", name)
}

/// Writes `replacement` for each identifier `word`, at any depth.
pub fn replace_ident(tokens: TokenStream, word: &str, replacement: &impl ToTokens) -> TokenStream {
    let mut replaced = TokenStream::new();
    for token in tokens {
        match token {
            TokenTree::Ident(ident) if ident == word => {
                for mut part in replacement.to_token_stream() {
                    part.set_span(ident.span());
                    part.to_tokens(&mut replaced);
                }
            }
            TokenTree::Group(group) => {
                let inside = replace_ident(group.stream(), word, replacement);
                let mut copy = Group::new(group.delimiter(), inside);
                copy.set_span(group.span());
                copy.to_tokens(&mut replaced);
            }
            other => other.to_tokens(&mut replaced),
        }
    }
    replaced
}

/// The tokens as text without spaces, so that two spellings of a type or path can be compared.
pub fn spelling(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().split_whitespace().collect()
}

/// Whether `expression` is arithmetic on names and literals, which the compiler can surely work out.
pub fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Field(field) => is_constant(&field.base),
        Expr::Group(group) => is_constant(&group.expr),
        Expr::Paren(paren) => is_constant(&paren.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_constant(&unary.expr),
        _ => false,
    }
}

/// A type spelled with these words alone is one of the standard library's, and holds no other.
const SIMPLE_TYPES: &[&str] = &[
    "String", "Option", "Vec", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "isize",
    "u8", "u16", "u32", "u64", "usize",
];

/// Whether `ty` surely has a schema, and cannot be empty, recursive or too wide for serde.
pub fn is_simple_type(ty: &impl ToTokens) -> bool {
    !any_ident(ty, &|word| !SIMPLE_TYPES.contains(&word))
}

/// `T`, if `ty` is one of the `wrappers` around it, such as `Option<T>`.
pub fn wrapped_type<'a>(ty: &'a Type, wrappers: &[&str]) -> Option<&'a Type> {
    let segment = type_path(ty)?.segments.last()?;
    let PathArguments::AngleBracketed(brackets) = &segment.arguments else { return None };
    match brackets.args.first()? {
        GenericArgument::Type(inner) if wrappers.iter().any(|name| segment.ident == name) => {
            Some(inner)
        }
        _ => None,
    }
}

/// The path that `ty` is, if it is one.
pub fn type_path(ty: &Type) -> Option<&Path> {
    match ty {
        Type::Group(group) => type_path(&group.elem),
        Type::Path(path) => Some(&path.path),
        _ => None,
    }
}

/// Writes `name` for each `Self` in our attributes and in schemars', which leave the type's impl.
pub fn replace_self_in_attributes(attributes: &mut [Attribute], name: &impl ToTokens) {
    for attribute in attributes {
        if let Meta::List(list) = &mut attribute.meta
            && (list.path.is_ident("deepseek") || list.path.is_ident("schemars"))
        {
            list.tokens = replace_self(list.tokens.clone(), name);
        }
    }
}

/// `Vec<T>` in `std::vec::Vec<T>`.
pub fn last_segment(ty: &mut Type) -> Option<&mut PathSegment> {
    match ty {
        Type::Group(group) => last_segment(&mut group.elem),
        Type::Path(path) => path.path.segments.last_mut(),
        _ => None,
    }
}

/// The types between the angle brackets, without lifetimes and constants.
pub fn type_arguments(segment: &mut PathSegment) -> Vec<&mut Type> {
    let PathArguments::AngleBracketed(brackets) = &mut segment.arguments else {
        return Vec::new();
    };
    let types = brackets.args.iter_mut().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    types.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_inside_brackets_but_not_inside_another_word() {
        assert!(mentions(&quote!(Vec<[(Self, u8); 2]>), "Self"));
        assert!(!mentions(&quote!(Vec<SelfTest>), "Self"));
    }

    #[test]
    fn self_is_replaced_at_any_depth() {
        let replaced = replace_self(quote!(Box<[Self; 2]>), &quote!(Tree<T>));
        assert_eq!(spelling(&replaced), "Box<[Tree<T>;2]>");
    }
}
