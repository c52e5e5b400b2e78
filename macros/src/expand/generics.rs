//! Prepares a generic type for expansion: its bounds, its identity and its recursion.
//!
//! A parameter gets a `Schema` bound only if it appears in JSON, so `PhantomData<T>` and skipped
//! fields ask nothing of `T`, and `json_string` asks only that serde can read it.
//!
//! Where the type holds itself, the field's type is wrapped in the
//! runtime's `Recur`, because a constant that referred to itself would be a cycle.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{GenericParam, Generics, Type, TypePath, parse_quote};

use crate::model::Container;
use crate::tokens::{mentions_any, spelling, type_arguments};

/// What the rest of the expansion needs to know about a generic type.
pub struct GenericInfo {
    /// Expressions of type `u64` that tell one instance of the type from another.
    pub argument_ids: Vec<TokenStream>,
    /// `Self` and the parameters. A type that mentions one differs between instances.
    pub varying_names: Vec<String>,
    pub is_recursive: bool,
}

/// Adds the `Schema` bounds to `container`, and marks the places where it holds itself.
pub fn prepare(container: &mut Container) -> GenericInfo {
    let varying_names = varying_names(&container.generics);
    let mut visitor = Visitor::new(container);
    let mut read_by_serde = Vec::new();
    for value in container.values_mut() {
        if let Some(validation) = &value.validation
            && validation.deserialize_with.is_none()
        {
            read_by_serde.push(validation.ty.clone());
        }
        match &value.json_content {
            Some(content) => read_by_serde.push(content.clone()),
            None => visitor.visit(&mut value.ty),
        }
    }

    let generics = &mut container.generics;
    for ty in read_by_serde.iter().filter(|ty| mentions_any(ty, &varying_names)) {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: __d::DeserializeOwned));
    }

    let mut argument_ids = Vec::new();
    for ty in &visitor.needs_bound {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: __d::Schema));
        argument_ids.push(quote!(<#ty as __d::Schema>::__ID));
    }
    for parameter in generics.const_params() {
        let ident = &parameter.ident;
        argument_ids.push(quote!(#ident as ::core::primitive::u64));
    }

    GenericInfo { argument_ids, varying_names, is_recursive: visitor.is_recursive }
}

fn varying_names(generics: &Generics) -> Vec<String> {
    let mut names = vec!["Self".to_owned()];
    for parameter in &generics.params {
        let ident = match parameter {
            GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
            GenericParam::Type(parameter) => &parameter.ident,
            GenericParam::Const(parameter) => &parameter.ident,
        };
        names.push(ident.to_string());
    }
    names
}

/// Walks the types of the fields.
struct Visitor {
    type_parameters: Vec<String>,
    /// The container as its own fields would spell it, such as `Tree<T>`.
    own_spelling: String,
    /// The types found so far that need a `Schema` bound, each once.
    needs_bound: Vec<Type>,
    is_recursive: bool,
}

impl Visitor {
    fn new(container: &Container) -> Self {
        let Container { ident, generics, .. } = container;
        let (_, arguments, _) = generics.split_for_impl();
        Self {
            type_parameters: generics.type_params().map(|param| param.ident.to_string()).collect(),
            own_spelling: spelling(&quote!(#ident #arguments)),
            needs_bound: Vec::new(),
            is_recursive: false,
        }
    }

    fn visit(&mut self, ty: &mut Type) {
        if self.is_own_type(ty) {
            *ty = parse_quote!(__d::Recur<#ty>);
            self.is_recursive = true;
            return;
        }

        match ty {
            Type::Array(array) => self.visit(&mut array.elem),
            Type::Group(group) => self.visit(&mut group.elem),
            Type::Paren(paren) => self.visit(&mut paren.elem),
            Type::Slice(slice) => self.visit(&mut slice.elem),
            Type::Tuple(tuple) => {
                for item in &mut tuple.elems {
                    self.visit(item);
                }
            }
            Type::Path(path) if self.names_concrete_type(path) => self.visit_arguments(path),
            // What is left cannot be looked into: `T`, `T::Item`, `<T as Trait>::Item` or a macro.
            _ => self.require_bound(ty),
        }
    }

    fn is_own_type(&self, ty: &Type) -> bool {
        let spelled = spelling(ty);
        spelled == "Self" || spelled.trim_start_matches("self::") == self.own_spelling
    }

    /// True for `Vec<T>`, and false for `T` and its associated types.
    fn names_concrete_type(&self, path: &TypePath) -> bool {
        let first = &path.path.segments[0].ident;
        path.qself.is_none() && !self.type_parameters.iter().any(|name| first == name)
    }

    fn visit_arguments(&mut self, path: &mut TypePath) {
        for segment in &mut path.path.segments {
            if segment.ident == "PhantomData" {
                continue;
            }
            for argument in type_arguments(segment) {
                self.visit(argument);
            }
        }
    }

    fn require_bound(&mut self, ty: &Type) {
        let is_known = self.needs_bound.iter().any(|known| spelling(known) == spelling(ty));
        if !is_known && mentions_any(ty, &self.type_parameters) {
            self.needs_bound.push(ty.clone());
        }
    }
}
