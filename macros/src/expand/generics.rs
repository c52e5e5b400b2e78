//! Bounds, identity and recursion for generic types.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, GenericParam, PathArguments, Type, parse_quote};

use super::mentions;
use crate::model::{Body, Container};

pub struct Instance {
    /// What tells one instance of the type from another.
    pub ids: Vec<TokenStream>,
    /// The words that make a field's type depend on the instance.
    pub variables: Vec<String>,
    pub recursive: bool,
}

struct Visitor {
    parameters: Vec<String>,
    /// The type as its own fields spell it.
    own: String,
    bounded: Vec<Type>,
    recursive: bool,
}

/// Adds a `Schema` bound for each parameter that is on the wire, and marks where the type holds itself.
pub fn prepare(container: &mut Container) -> Instance {
    let (ident, generics) = (&container.ident, &mut container.generics);
    let arguments = generics.split_for_impl().1;
    let mut visitor = Visitor {
        parameters: generics.type_params().map(|parameter| parameter.ident.to_string()).collect(),
        own: spelling(&quote!(#ident #arguments)),
        bounded: Vec::new(),
        recursive: false,
    };
    container.body.iter_mut().flat_map(Body::types_mut).for_each(|ty| visitor.visit(ty));

    let mut ids: Vec<_> =
        visitor.bounded.iter().map(|ty| quote!(<#ty as __d::Schema>::__ID)).collect();
    ids.extend(generics.const_params().map(|parameter| {
        let ident = &parameter.ident;
        quote!(#ident as ::core::primitive::u64)
    }));
    let mut variables = vec!["Self".to_owned()];
    variables.extend(generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(parameter) => parameter.lifetime.ident.to_string(),
        GenericParam::Type(parameter) => parameter.ident.to_string(),
        GenericParam::Const(parameter) => parameter.ident.to_string(),
    }));
    for ty in &visitor.bounded {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: __d::Schema));
    }
    Instance { ids, variables, recursive: visitor.recursive }
}

fn spelling(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().split_whitespace().collect()
}

impl Visitor {
    fn visit(&mut self, ty: &mut Type) {
        let spelled = spelling(ty);
        if spelled == "Self" || spelled.trim_start_matches("self::") == self.own {
            *ty = parse_quote!(__d::Recur<#ty>);
            self.recursive = true;
            return;
        }
        match ty {
            Type::Array(array) => self.visit(&mut array.elem),
            Type::Group(group) => self.visit(&mut group.elem),
            Type::Paren(paren) => self.visit(&mut paren.elem),
            Type::Slice(slice) => self.visit(&mut slice.elem),
            Type::Tuple(tuple) => tuple.elems.iter_mut().for_each(|item| self.visit(item)),
            Type::Path(path)
                if path.qself.is_none()
                    && !self.parameters.iter().any(|name| path.path.segments[0].ident == name) =>
            {
                for segment in
                    path.path.segments.iter_mut().filter(|segment| segment.ident != "PhantomData")
                {
                    let PathArguments::AngleBracketed(arguments) = &mut segment.arguments else {
                        continue;
                    };
                    for argument in &mut arguments.args {
                        if let GenericArgument::Type(inner) = argument {
                            self.visit(inner);
                        }
                    }
                }
            }
            // A parameter, an associated type of one, or a macro.
            _ => {
                let depends = mentions(ty.to_token_stream(), &|word| {
                    self.parameters.iter().any(|name| name == word)
                });
                if depends && !self.bounded.iter().any(|known| spelling(known) == spelled) {
                    self.bounded.push(ty.clone());
                }
            }
        }
    }
}
