//! Finds the maps in the type of a field with `entries`.

use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, Type, parse_quote_spanned};

/// The standard types that a map with a name of its own may stand inside.
const WRAPPERS: &[&str] = &["Option", "Vec", "Box", "Rc", "Arc"];

/// `ty` with each map replaced by the runtime's stand-in for its entries.
pub fn replace_maps(mut ty: Type) -> Type {
    if !by_name(&mut ty) {
        innermost(&mut ty);
    }
    ty
}

/// The last name of a path, and its type arguments.
fn parts(ty: &mut Type) -> (String, Vec<&mut Type>) {
    let last = match ty {
        Type::Group(group) => return parts(&mut group.elem),
        Type::Path(path) => path.path.segments.last_mut(),
        _ => None,
    };
    let Some(last) = last else { return (String::new(), Vec::new()) };
    let PathArguments::AngleBracketed(arguments) = &mut last.arguments else {
        return (last.ident.to_string(), Vec::new());
    };
    let types = arguments.args.iter_mut().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    });
    (last.ident.to_string(), types.collect())
}

/// Replaces each `..Map<K, V>` at any depth, and says whether there was one.
fn by_name(ty: &mut Type) -> bool {
    let span = ty.span();
    let (name, mut arguments) = parts(ty);
    let inside =
        arguments.iter_mut().map(|argument| by_name(argument)).filter(|found| *found).count();
    let ([key, value, ..], true) = (&arguments[..], name.ends_with("Map")) else {
        return inside > 0;
    };
    *ty = parse_quote_spanned!(span=> __d::Entries<#key, #value>);
    true
}

fn innermost(ty: &mut Type) {
    let span = ty.span();
    let (name, mut arguments) = parts(ty);
    match &mut arguments[..] {
        [inner] if WRAPPERS.contains(&&*name) => innermost(inner),
        _ => *ty = parse_quote_spanned!(span=> <#ty as __d::Map>::Entries),
    }
}
