//! Parses `#[deepseek(..)]` and doc comments.

mod doc;
mod literal;
mod rules;
mod rustdoc;

use proc_macro2::{Ident, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, LitStr, Path, Token, Type};

pub use doc::Doc;
pub use literal::{Literal, Number};
pub use rules::{Bound, Rules};

use crate::Errors;

/// Where attributes stand, which decides the ones allowed.
#[derive(Clone, Copy)]
pub enum Place {
    Type,
    /// A type with serde's `from` or `try_from`, which has no fields to put constraints on.
    ConvertedType,
    Variant,
    Field,
    Toolset,
}

const TYPE: &[&str] = &["name", "description", "validate", "crate"];
const RULES: &[&str] = &["range", "length", "pattern", "format", "example", "verbatim", "choices"];

impl Place {
    fn allowed(self) -> (&'static str, Vec<&'static str>) {
        match self {
            Self::Type => ("a type", TYPE.to_vec()),
            Self::ConvertedType => ("a converted type", [TYPE, RULES].concat()),
            Self::Variant => ("a variant", vec!["description"]),
            Self::Field => ("a field", [RULES, &["description", "as", "entries", "skip"]].concat()),
            Self::Toolset => ("a toolset", vec!["crate"]),
        }
    }
}

#[derive(Default)]
pub struct Attrs {
    pub doc: Doc,
    pub name: Option<LitStr>,
    pub validate: Option<Path>,
    pub krate: Option<Path>,
    pub wire_type: Option<Type>,
    pub rules: Rules,
    /// The attributes that were written, whether or not their values were right.
    pub given: Vec<Ident>,
}

impl Attrs {
    pub fn read(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        let mut attrs = Self { doc: Doc::read(attributes), ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("deepseek"))
        {
            let parsed = attribute.parse_args_with(|input: ParseStream| {
                while !input.is_empty() {
                    if let Err(error) = attrs.item(input, place) {
                        errors.add(error);
                        while !input.is_empty() && !input.peek(Token![,]) {
                            input.parse::<TokenTree>()?;
                        }
                    }
                    if !input.is_empty() {
                        input.parse::<Token![,]>()?;
                    }
                }
                Ok(())
            });
            if let Err(error) = parsed {
                errors.add(error);
            }
        }
        attrs.rules.check_pattern_example(attrs.flag("example").is_some(), errors);
        attrs
    }

    /// The attribute `word`, if it was written.
    pub fn flag(&self, word: &str) -> Option<&Ident> {
        self.given.iter().find(|key| *key == word)
    }

    fn item(&mut self, input: ParseStream, place: Place) -> syn::Result<()> {
        let key = Ident::parse_any(input)?;
        let word = key.to_string();
        let (noun, allowed) = place.allowed();
        if !allowed.contains(&word.as_str()) {
            let message =
                format!("`{word}` is not an attribute of {noun}; expected {}", one_of(&allowed));
            return Err(syn::Error::new(key.span(), message));
        }
        if self.given.contains(&key) {
            return Err(syn::Error::new(key.span(), format!("`{word}` is given twice; keep one")));
        }
        self.given.push(key.clone());
        match word.as_str() {
            "description" => self.doc = Doc::from_text(value::<LitStr>(input)?.value()),
            "name" => self.name = Some(value(input)?),
            "validate" => self.validate = Some(code(input)?),
            "crate" => self.krate = Some(code(input)?),
            "entries" | "skip" if input.is_empty() || input.peek(Token![,]) => {}
            "entries" | "skip" => {
                return Err(syn::Error::new(key.span(), format!("`{word}` takes no value")));
            }
            "as" => self.wire_type = Some(code(input)?),
            _ => self.rules.item(&key, input)?,
        }
        Ok(())
    }
}

fn value<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// A path or a type, bare or in quotes as serde's attributes have it.
fn code<T: Parse>(input: ParseStream) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}

fn one_of(words: &[&str]) -> String {
    match words {
        [init @ .., last] if !init.is_empty() => format!("`{}` or `{last}`", init.join("`, `")),
        _ => format!("`{}`", words.concat()),
    }
}
