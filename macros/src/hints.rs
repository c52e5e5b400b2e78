//! Picks the trait through which a type is asked for its shape.
//!
//! Every type with a schema has all of these traits. They differ in the error for a type that has
//! none, and the name of the type tells which remedy is the likely one.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use crate::tokens::{type_path, wrapped_type};

/// The name of the trait for `ty`, if it has a better one than `Schema`.
pub fn schema_trait(mut ty: &Type) -> Option<TokenStream> {
    while let Some(inner) = wrapped_type(ty, &["Option", "Vec", "Box", "Rc", "Arc", "Cited"]) {
        ty = inner;
    }
    let segments = &type_path(ty)?.segments;
    let first = segments.first()?;
    let last = segments.last()?;

    let module = first.ident.to_string();
    let has_arguments = !last.arguments.is_none();
    let name = match (module.as_str(), last.ident.to_string().as_str()) {
        (_, "HashMap" | "BTreeMap" | "IndexMap") => quote!(SchemaOfMap),
        ("serde_json" | "Value", "Value" | "Map") => quote!(SchemaOfJson),
        (_, "NaiveDate" | "NaiveTime" | "NaiveDateTime") => quote!(SchemaOfChrono),
        (_, "DateTime") if has_arguments => quote!(SchemaOfChrono),
        ("jiff" | "civil", "Date" | "Time" | "DateTime" | "Timestamp") | (_, "ZonedDateTime") => {
            quote!(SchemaOfJiff)
        }
        ("time", "Date" | "Time") | (_, "OffsetDateTime" | "PrimitiveDateTime") => {
            quote!(SchemaOfTime)
        }
        (_, "Uuid") => quote!(SchemaOfUuid),
        (_, "Url") => quote!(SchemaOfUrl),
        (_, "Decimal") => quote!(SchemaOfDecimal),
        _ => return None,
    };
    Some(name)
}
