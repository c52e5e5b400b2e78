//! Reads the fields of a struct or a variant: named ones, a lone unnamed one, or a tuple.

use proc_macro2::{Ident, Span};
use serde_derive_internals::{ast, name, ungroup};
use syn::spanned::Spanned;
use syn::{Attribute, Error, ExprPath, Type, parse_quote_spanned};

use crate::attr::{Attrs, Doc, Place, deepseek_attributes};
use crate::errors::Errors;
use crate::model::container::{Field, Fields, Name, Names, Value};
use crate::model::entries;
use crate::tokens::spelling;

/// Reads fields that belong to `container`, directly or through one of its variants.
pub struct FieldReader<'a> {
    pub container: &'a ast::Container<'a>,
    pub errors: &'a mut Errors,
}

impl FieldReader<'_> {
    pub fn named_fields(&mut self, all: &[ast::Field]) -> Fields {
        let mut fields = Fields::default();
        for field in all {
            if field.attrs.skip_deserializing() {
                self.reject_on_skipped(&field.original.attrs);
                continue;
            }

            let attrs = Attrs::read(&field.original.attrs, Place::Field, self.errors);
            if let Some(skip) = attrs.key("skip") {
                self.check_hidden(field, skip, &attrs);
                fields.hidden.push(read_names(field.attrs.name(), field.attrs.aliases()));
            } else {
                fields.visible.push(self.visible_field(field, attrs));
            }
        }
        fields
    }

    /// Reads an unnamed field. It has no key to describe, so its description is added to `doc`.
    pub fn content(&mut self, field: &ast::Field, doc: &mut Doc) -> Value {
        let attrs = Attrs::read(&field.original.attrs, Place::Field, self.errors);
        if let Some(skip) = attrs.key("skip") {
            self.errors.on(skip, "only one of several named fields can be hidden; remove `skip`");
        }
        doc.append(attrs.doc.clone());
        self.value(field, attrs)
    }

    /// Reads the unnamed fields of `owner` as one value of a tuple type.
    pub fn tuple(&mut self, owner: &Ident, fields: &[ast::Field], doc: &mut Doc) -> Value {
        let mut types = Vec::new();
        for field in fields {
            if field.attrs.skip_deserializing() {
                self.reject_on_skipped(&field.original.attrs);
                continue;
            }

            let item = self.content(field, doc);
            if let Some(span) = item.rules.span() {
                self.errors.at(
                    span,
                    "the items of a tuple share one schema; use named fields, or a newtype with \
                     this constraint",
                );
            }
            types.push(item.ty);
        }

        let Some(first) = types.first() else {
            let message = "this tuple has no items to read; remove the parentheses or add a field";
            self.errors.on(owner, message);
            return Value::placeholder();
        };
        // An error about the tuple points at its first item, but lints see generated code.
        let span = first.span().resolved_at(Span::call_site());
        Value::new(parse_quote_spanned!(span=> (#(#types,)*)))
    }

    /// Reports our attributes on a field or variant that serde skips.
    pub fn reject_on_skipped(&mut self, attributes: &[Attribute]) {
        let why = "serde skips this when it reads; remove one of the two attributes";
        reject_attributes(attributes, why, self.errors);
    }

    fn visible_field(&mut self, field: &ast::Field, attrs: Attrs) -> Field {
        let serde = &field.attrs;
        Field {
            member: field.member.clone(),
            vis: field.original.vis.clone(),
            names: read_names(serde.name(), serde.aliases()),
            doc: attrs.doc.clone(),
            value: self.value(field, attrs),
            defaulted: self.has_default(field),
            flattened: serde.flatten(),
            denies_unknown_keys: self.container.attrs.deny_unknown_fields(),
        }
    }

    /// Whether `#[serde(default)]` applies to the field. Serde ignores it on a flattened one.
    fn has_default(&self, field: &ast::Field) -> bool {
        let on_container = !self.container.attrs.default().is_none();
        let on_field = !field.attrs.default().is_none();
        (on_container || on_field) && !field.attrs.flatten()
    }

    /// Serde must be able to fill in a field that the model cannot give.
    fn check_hidden(&mut self, field: &ast::Field, skip: &Ident, attrs: &Attrs) {
        if field.attrs.flatten() {
            let message = "a flattened field has no default; put `skip` on the fields of its type";
            self.errors.on(skip, message);
        } else if !self.has_default(field) && !is_none_when_missing(field) {
            self.errors.on(
                skip,
                "the model never gives a hidden field, so it needs a default; add \
                 `#[serde(default)]`",
            );
        }

        for other in attrs.keys.iter().filter(|key| *key != skip) {
            self.errors.on(
                other,
                "this would have no effect, as `skip` hides the field; remove one of the two",
            );
        }
    }

    fn value(&mut self, field: &ast::Field, attrs: Attrs) -> Value {
        if let Err(error) = check_has_json_form(field, &attrs) {
            self.errors.add(error);
            return Value::placeholder();
        }

        let has_entries = attrs.has("entries");
        let ty = attrs.wire_type.unwrap_or_else(|| field.ty.clone());
        let mut value = Value { rules: attrs.rules, ..Value::new(ty) };
        if has_entries {
            value.map_type = Some(value.ty.clone());
            value.ty = entries::replace_maps(value.ty);
        }
        value
    }
}

/// Serde reads a missing `Option` as `None`, unless the field has a custom deserializer.
fn is_none_when_missing(field: &ast::Field) -> bool {
    let Type::Path(ty) = ungroup(field.ty) else { return false };
    let is_option = ty.path.segments.last().is_some_and(|last| last.ident == "Option");
    is_option && field.attrs.deserialize_with().is_none()
}

/// Fails if the field is read in a way that no schema can describe.
fn check_has_json_form(field: &ast::Field, attrs: &Attrs) -> syn::Result<()> {
    if !field.attrs.borrowed_lifetimes().is_empty() {
        let message = "a reply cannot be borrowed from; use an owned type, such as `String`";
        return Err(Error::new_spanned(field.ty, message));
    }
    if let Some(function) = field.attrs.deserialize_with()
        && !attrs.has("as")
    {
        return Err(hidden_form_error(function));
    }
    if let Some(entries) = attrs.key("entries")
        && field.attrs.flatten()
    {
        let message =
            "a flattened map would take any key, which no schema can say; remove `flatten`";
        return Err(Error::new_spanned(entries, message));
    }
    Ok(())
}

/// The error for a custom deserializer without `as`. It guesses the type from the function's path,
/// so that `chrono::serde::ts_seconds_option` gets `Option<i64>`.
fn hidden_form_error(function: &ExprPath) -> Error {
    let path = spelling(function);
    let is_timestamp = path.split("::").any(|part| part.starts_with("ts_") || part == "timestamp");
    let mut guess = String::from(if is_timestamp { "i64" } else { "String" });
    if path.contains("option") {
        guess = format!("Option<{guess}>");
    }

    let message = format!(
        "`{path}` hides this field's JSON form; declare the type that it reads, as in \
         `#[deepseek(as = {guess})]`"
    );
    Error::new_spanned(function, message)
}

/// Converts serde's names. Its list of aliases holds the main name too.
pub fn read_names<'a>(
    names: &name::MultiName,
    aliases: impl IntoIterator<Item = &'a name::Name>,
) -> Names {
    let convert = |name: &name::Name| Name { text: name.value.clone(), span: name.span };
    let main = names.deserialize_name();
    let aliases = aliases.into_iter().filter(|alias| *alias != main);
    Names { main: convert(main), aliases: aliases.map(convert).collect() }
}

/// Reports each `#[deepseek(..)]` among `attributes`, which can have no effect because of `why`.
pub fn reject_attributes(attributes: &[Attribute], why: &str, errors: &mut Errors) {
    for attribute in deepseek_attributes(attributes) {
        errors.on(&attribute.meta, format!("this would have no effect: {why}"));
    }
}
