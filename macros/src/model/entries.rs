//! Rewrites the type of a field that has `#[deepseek(entries)]`.
//!
//! A map has no strict schema, so the model writes a list of keys and values. Each map in the type
//! is replaced by the runtime's `Entries<K, V>`, whose schema is that list.

use syn::spanned::Spanned;
use syn::{Type, parse_quote_spanned};

use crate::tokens::{last_segment, type_arguments};

/// The standard types that are looked through, in search of a map behind an alias.
const WRAPPERS: &[&str] = &["Option", "Vec", "Box", "Rc", "Arc"];

/// `ty` with each map replaced by its entries.
pub fn replace_maps(mut ty: Type) -> Type {
    let found = replace_named_maps(&mut ty);
    if !found {
        replace_aliased_map(&mut ty);
    }
    ty
}

/// Replaces each type such as `HashMap<K, V>` or `IndexMap<K, V>`, and says whether there was one.
fn replace_named_maps(ty: &mut Type) -> bool {
    let span = ty.span();
    let Some(segment) = last_segment(ty) else { return false };
    let is_map = segment.ident.to_string().ends_with("Map");
    let mut arguments = type_arguments(segment);

    let mut found = false;
    for argument in &mut arguments {
        found |= replace_named_maps(argument);
    }

    if is_map && let [key, value, ..] = arguments.as_slice() {
        *ty = parse_quote_spanned!(span=> __d::Entries<#key, #value>);
        return true;
    }
    found
}

/// Takes the innermost type for a map, as `Labels` in `Option<Labels>`. The runtime's `Map` trait
/// finds its key and value, or reports that it is no map.
fn replace_aliased_map(ty: &mut Type) {
    if let Some(segment) = last_segment(ty)
        && WRAPPERS.iter().any(|wrapper| segment.ident == wrapper)
        && let [inner] = type_arguments(segment).as_mut_slice()
    {
        replace_aliased_map(inner);
        return;
    }
    *ty = parse_quote_spanned!(ty.span()=> <#ty as __d::Map>::Entries);
}

/// The key type of each map in a type that [`replace_maps`] has returned.
pub fn key_types(ty: &Type) -> Vec<Type> {
    let mut keys = Vec::new();
    collect_key_types(&mut ty.clone(), &mut keys);
    keys
}

fn collect_key_types(ty: &mut Type, keys: &mut Vec<Type>) {
    let span = ty.span();
    let aliased_map = match ty {
        Type::Path(path) => path.qself.as_ref().map(|qself| qself.ty.clone()),
        _ => None,
    };
    let Some(segment) = last_segment(ty) else { return };
    let is_entries = segment.ident == "Entries";
    let arguments = type_arguments(segment);

    if is_entries {
        if let Some(map) = aliased_map {
            keys.push(parse_quote_spanned!(span=> <#map as __d::Map>::Key));
        } else if let [key, _value] = arguments.as_slice() {
            keys.push(Type::clone(key));
        }
    }
    for argument in arguments {
        collect_key_types(argument, keys);
    }
}

#[cfg(test)]
mod tests {
    use crate::tokens::spelling;

    fn replaced(ty: &str) -> String {
        spelling(&super::replace_maps(syn::parse_str(ty).unwrap()))
    }

    #[test]
    fn maps_are_replaced_at_any_depth() {
        assert_eq!(
            replaced("Vec<HashMap<u8, BTreeMap<String, bool>, Hasher>>"),
            "Vec<__d::Entries<u8,__d::Entries<String,bool>>>",
        );
    }

    #[test]
    fn an_alias_is_found_inside_wrappers() {
        assert_eq!(replaced("Option<Labels>"), "Option<<Labelsas__d::Map>::Entries>");
    }
}
