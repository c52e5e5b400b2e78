//! Reads all the `#[deepseek(..)]` attributes of one item, and knows which are allowed where.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, LitStr, Meta, Path, Type};

use super::doc::Doc;
use super::rules::Rules;
use super::rustdoc::Subject;
use super::syntax::{
    at_end_of_item, expect_no_value, one_of, parse_code, parse_equals, parse_separator,
    parse_string, skip_rest_of_item,
};
use crate::errors::Errors;

const TYPE_KEYS: &[&str] =
    &["name", "description", "validate", "as", "needs_approval", "crate", "ignore_schemars"];
const FIELD_KEYS: &[&str] =
    &["description", "validate", "as", "entries", "json_string", "skip", "ignore_schemars"];
const RULE_KEYS: &[&str] =
    &["range", "length", "pattern", "format", "example", "verbatim", "choices"];

/// What to write for a key that other crates have, or that is easily guessed.
fn remedy_for_foreign_key(key: &str) -> Option<String> {
    let remedy = match key {
        "rename" | "rename_all" | "alias" | "default" | "flatten" | "tag" | "untagged" => {
            return Some(format!("the schema follows serde, so put it in `#[serde({key} ..)]`"));
        }
        "min" | "max" | "minimum" | "maximum" => {
            "write `range(min = .., max = ..)` for a number, or `length(..)` for a string or a list"
        }
        "min_length" | "max_length" | "min_items" | "max_items" | "len" => {
            "write `length(min = .., max = ..)`"
        }
        "optional" | "required" | "nullable" => "a field is optional if its type is an `Option`",
        "regex" => "write `pattern = \"..\"`",
        "desc" | "doc" | "title" => "write a doc comment, or `description = \"..\"`",
        _ => return None,
    };
    Some(remedy.to_owned())
}

/// What the attributes are on, which decides the keys that are allowed.
#[derive(Clone, Copy)]
pub enum Place {
    Type,
    /// A type with `as`, `from` or `try_from`. Its fields are not read, so it takes their rules.
    ConvertedType,
    Variant,
    Field,
    Toolset,
}

impl Place {
    fn noun(self) -> &'static str {
        match self {
            Self::Type => "a type",
            Self::ConvertedType => "a converted type",
            Self::Variant => "a variant",
            Self::Field => "a field",
            Self::Toolset => "a toolset",
        }
    }

    fn allowed_keys(self) -> Vec<&'static str> {
        match self {
            Self::Type => TYPE_KEYS.to_vec(),
            Self::ConvertedType => [TYPE_KEYS, RULE_KEYS].concat(),
            Self::Variant => vec!["description", "ignore_schemars"],
            Self::Field => [RULE_KEYS, FIELD_KEYS].concat(),
            Self::Toolset => vec!["crate"],
        }
    }
}

/// The `#[deepseek(..)]` attributes among `attributes`.
pub fn deepseek_attributes(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("deepseek"))
}

/// What the attributes of one type, variant or field say.
#[derive(Default)]
pub struct Attrs {
    /// `description = ".."`, or else the doc comment.
    pub doc: Doc,
    /// `name = ".."`
    pub name: Option<LitStr>,
    /// `validate = path`
    pub validate: Option<Path>,
    /// `crate = path`
    pub krate: Option<Path>,
    /// `as = Type`
    pub wire_type: Option<Type>,
    pub rules: Rules,
    /// Every key that was written, even with a faulty value. Flags such as `skip` are only here.
    pub keys: Vec<Ident>,
}

impl Attrs {
    /// Reads the attributes of an item. A faulty one is added to `errors` and left out.
    pub fn read(attributes: &[Attribute], place: Place, errors: &mut Errors) -> Self {
        Self::read_for(Subject::Data, attributes, place, errors)
    }

    /// As [`Self::read`], for an item whose doc comment may describe a tool.
    pub fn read_for(
        subject: Subject,
        attributes: &[Attribute],
        place: Place,
        errors: &mut Errors,
    ) -> Self {
        let mut attrs = Self { doc: Doc::read(attributes, subject), ..Self::default() };
        for attribute in deepseek_attributes(attributes) {
            if !matches!(attribute.meta, Meta::List(_)) {
                let message = "write a list, as in `#[deepseek(description = \"..\")]`";
                errors.on(&attribute.meta, message);
                continue;
            }
            let parser = |input: ParseStream| attrs.parse_items(input, place, errors);
            if let Err(error) = attribute.parse_args_with(parser) {
                errors.add(error);
            }
        }
        attrs.check_pattern_has_example(errors);
        attrs
    }

    /// The key `word`, if it was written.
    pub fn key(&self, word: &str) -> Option<&Ident> {
        self.keys.iter().find(|key| *key == word)
    }

    pub fn has(&self, word: &str) -> bool {
        self.key(word).is_some()
    }

    /// The keys that say something about the item to the model.
    pub fn describing_keys(&self) -> impl Iterator<Item = &Ident> {
        self.keys.iter().filter(|key| *key != "skip" && *key != "ignore_schemars")
    }

    /// Reads what is between the parentheses of one attribute.
    fn parse_items(
        &mut self,
        input: ParseStream,
        place: Place,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        while !input.is_empty() {
            if let Err(error) = self.parse_item(input, place) {
                errors.add(error);
                skip_rest_of_item(input)?;
            }
            parse_separator(input)?;
        }
        Ok(())
    }

    fn parse_item(&mut self, input: ParseStream, place: Place) -> syn::Result<()> {
        // `as` and `crate` are keywords.
        let usage = input.error("expected the name of an attribute, as in `description = \"..\"`");
        let key = Ident::parse_any(input).map_err(|_| usage)?;
        self.check_key(&key, place)?;
        self.keys.push(key.clone());

        match key.to_string().as_str() {
            "description" => {
                parse_equals(&key, "\"..\"", input)?;
                let usage = input.error("put the description in quotes, or name a `const`");
                match input.parse() {
                    Ok(value) if at_end_of_item(input) => self.doc = Doc::from_value(&value),
                    _ => return Err(usage),
                }
            }
            "name" => self.name = Some(parse_string(&key, input)?),
            "validate" => self.validate = Some(parse_code(&key, "my_function", input)?),
            "crate" => self.krate = Some(parse_code(&key, "my_crate", input)?),
            "as" => self.wire_type = Some(parse_code(&key, "String", input)?),
            "entries" | "json_string" | "skip" | "needs_approval" | "ignore_schemars" => {
                expect_no_value(&key, input)?;
            }
            _ => self.rules.parse_item(&key, input)?,
        }
        Ok(())
    }

    fn check_key(&self, key: &Ident, place: Place) -> syn::Result<()> {
        let allowed = place.allowed_keys();
        if !allowed.iter().any(|word| key == word) {
            let noun = place.noun();
            let word = key.to_string();
            let remedy = if !matches!(place, Place::Toolset)
                && Place::Field.allowed_keys().contains(&word.as_str())
            {
                "put it on a field".to_owned()
            } else if word == "needs_approval" {
                "put it on the tool: its method, or the type that derives `DeepSeekTool`".to_owned()
            } else if word == "name" && matches!(place, Place::Field | Place::Variant) {
                "the schema follows serde, so write `#[serde(rename = \"..\")]`".to_owned()
            } else {
                let expected = || format!("expected {}", one_of(&allowed));
                remedy_for_foreign_key(&word).unwrap_or_else(expected)
            };
            let message = format!("`{key}` is not an attribute of {noun}; {remedy}");
            return Err(Error::new(key.span(), message));
        }
        if self.keys.contains(key) {
            return Err(Error::new(key.span(), format!("`{key}` is given twice; keep one")));
        }
        Ok(())
    }

    /// `EXAMPLE` must obey every rule, and a string that matches a pattern cannot be made up.
    fn check_pattern_has_example(&self, errors: &mut Errors) {
        let Some(pattern) = &self.rules.pattern else { return };

        if !self.has("example") {
            errors.at(
                pattern.span,
                "no example can be made up for a pattern; add `example = \"..\"` that matches it",
            );
        }
        if let Some(example) = &self.rules.example
            && !example.value.matches(&pattern.value)
        {
            errors.at(example.span, "the example does not match the `pattern`");
        }
    }
}
