//! Rewrites the type of a field that has `#[deepseek(json_string)]`.
//!
//! The model writes such a value as a string that holds JSON. The type is replaced by the runtime's
//! `JsonString<T>`, whose schema is that string. `Option` and `Vec` have schemas of their own, so
//! they stay outside: `Vec<Value>` is a list of such strings.

use syn::spanned::Spanned;
use syn::{Type, parse_quote_spanned};

use crate::tokens::{last_segment, type_arguments};

/// Wraps the innermost type of `ty` in `JsonString`, and returns that innermost type.
pub fn wrap(ty: &mut Type) -> Type {
    if let Some(segment) = last_segment(ty)
        && (segment.ident == "Option" || segment.ident == "Vec")
        && let [inner] = type_arguments(segment).as_mut_slice()
    {
        return wrap(inner);
    }

    let content = ty.clone();
    *ty = parse_quote_spanned!(content.span()=> __d::JsonString<#content>);
    content
}

#[cfg(test)]
mod tests {
    use crate::tokens::spelling;

    #[test]
    fn options_and_lists_stay_outside_the_string() {
        let mut ty = syn::parse_str("Option<Vec<Map<String, Vec<u8>>>>").unwrap();
        let content = super::wrap(&mut ty);
        assert_eq!(spelling(&content), "Map<String,Vec<u8>>");
        assert_eq!(spelling(&ty), "Option<Vec<__d::JsonString<Map<String,Vec<u8>>>>>");
    }
}
