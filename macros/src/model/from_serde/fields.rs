//! Reads the fields of a struct or a variant: named ones, a lone unnamed one, or a tuple.

use proc_macro2::{Ident, Span};
use serde_derive_internals::{ast, attr, name, ungroup};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Type, parse_quote_spanned};

use super::schemars_rules::{self, Site};
use crate::attr::{Attrs, Doc, Place, Rules, deepseek_attributes};
use crate::errors::Errors;
use crate::model::container::{
    Derive, Field, FieldDefault, FieldValidation, Fields, Name, Names, Value,
};
use crate::model::{declared, entries, json_string};
use crate::schemars::{Schemars, SchemarsReader};
use crate::tokens::{mentions, spelling, wrapped_type};

/// Reads fields that belong to `container`, directly or through one of its variants.
pub struct FieldReader<'a> {
    pub container: &'a ast::Container<'a>,
    pub derive: Derive,
    pub errors: &'a mut Errors,
    pub schemars: &'a mut SchemarsReader,
}

/// A field and its parsed attributes.
struct Annotated<'a> {
    field: &'a ast::Field<'a>,
    attrs: Attrs,
    schemars: Schemars,
}

/// Whether an object may be left with no keys for the model to give.
#[derive(Clone, Copy, PartialEq)]
pub enum Emptiness {
    Allowed,
    /// DeepSeek refuses such an object inside another.
    Refused,
}

impl FieldReader<'_> {
    pub fn named_fields(&mut self, all: &[ast::Field], emptiness: Emptiness) -> Fields {
        let mut annotated = Vec::new();
        for field in all {
            if field.attrs.skip_deserializing() {
                self.reject_on_skipped(&field.original.attrs);
            } else {
                annotated.push(self.annotate_named(field));
            }
        }

        if emptiness == Emptiness::Refused && annotated.iter().all(Annotated::is_hidden) {
            for skip in annotated.iter_mut().filter_map(|field| field.schemars.skip.take()) {
                let remedy =
                    "DeepSeek refuses a nested object with no keys, so leave a field visible";
                self.schemars.warn(&skip, remedy);
            }
        }

        let mut fields = Fields::default();
        for field in annotated {
            if field.is_hidden() {
                let serde = &field.field.attrs;
                fields.hidden.push(read_names(serde.name(), serde.aliases()));
            } else {
                fields.visible.push(self.visible_field(field));
            }
        }
        fields
    }

    /// Reads the one unnamed field of a newtype or a variant. It has no key to describe, so its
    /// description is added to `doc`.
    pub fn content(&mut self, field: &ast::Field, doc: &mut Doc) -> Value {
        let annotated = self.annotate_unnamed(field, doc);
        self.value(annotated)
    }

    /// Reads the unnamed fields of `owner` as one value of a tuple type.
    pub fn tuple(&mut self, owner: &Ident, fields: &[ast::Field], doc: &mut Doc) -> Value {
        let mut types = Vec::new();
        for field in fields {
            if field.attrs.skip_deserializing() {
                self.reject_on_skipped(&field.original.attrs);
                continue;
            }

            let mut annotated = self.annotate_unnamed(field, doc);
            let remedy = "the items of a tuple share one schema, so use named fields";
            self.schemars.decline_rules(&annotated.schemars.rules, remedy);
            annotated.schemars.rules = Rules::default();

            let item = self.value(annotated);
            let validate = item.validation.as_ref().map(|validation| validation.function.span());
            if let Some(span) = item.rules.span().or(validate) {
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

    fn annotate<'f>(&mut self, field: &'f ast::Field<'f>) -> Annotated<'f> {
        let attributes = &field.original.attrs;
        let mut attrs = Attrs::read(attributes, Place::Field, self.errors);
        let schemars = self.schemars.read(attributes, &mut attrs);
        Annotated { field, attrs, schemars }
    }

    /// Parses the attributes of a named field, and checks that it can be hidden if they hide it.
    fn annotate_named<'f>(&mut self, field: &'f ast::Field<'f>) -> Annotated<'f> {
        let mut annotated = self.annotate(field);
        if let Some(skip) = annotated.attrs.key("skip") {
            self.check_hidden(field, skip, &annotated.attrs);
        }

        if let Some(skip) = &annotated.schemars.skip {
            let obstacle = if annotated.attrs.describing_keys().next().is_some() {
                Some("`#[deepseek(..)]` describes this field to the model; remove that to hide it")
            } else {
                self.obstacle_to_hiding(field)
            };
            if let Some(remedy) = obstacle {
                self.schemars.warn(skip, remedy);
                annotated.schemars.skip = None;
            }
        }
        annotated
    }

    /// Parses the attributes of an unnamed field, and adds its description to `doc`.
    fn annotate_unnamed<'f>(&mut self, field: &'f ast::Field<'f>, doc: &mut Doc) -> Annotated<'f> {
        let annotated = self.annotate(field);
        let cannot_hide = "only one of several named fields can be hidden; remove `skip`";
        if let Some(skip) = annotated.attrs.key("skip") {
            self.errors.on(skip, cannot_hide);
        }
        if let Some(skip) = &annotated.schemars.skip {
            self.schemars.warn(skip, cannot_hide);
        }

        doc.append(annotated.attrs.doc.clone());
        annotated
    }

    fn visible_field(&mut self, annotated: Annotated) -> Field {
        let field = annotated.field;
        let serde = &field.attrs;
        // The placeholder for a faulty value cannot be flattened, which would be one more error.
        let flattened = serde.flatten() && check_has_json_form(field, &annotated.attrs).is_ok();
        Field {
            member: field.member.clone(),
            vis: field.original.vis.clone(),
            names: read_names(serde.name(), serde.aliases()),
            doc: annotated.attrs.doc.clone(),
            default: self.has_default(field).then(|| kind_of_default(field, &annotated.attrs)),
            value: self.value(annotated),
            flattened,
            skippable: serde.skip_serializing() || serde.skip_serializing_if().is_some(),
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
    fn obstacle_to_hiding(&self, field: &ast::Field) -> Option<&'static str> {
        if field.attrs.flatten() {
            return Some("a flattened field has no default; put `skip` on the fields of its type");
        }
        if !self.has_default(field) && !is_none_when_missing(field) {
            return Some(
                "the model never gives a hidden field, so it needs a default; add \
                 `#[serde(default)]`",
            );
        }
        None
    }

    fn check_hidden(&mut self, field: &ast::Field, skip: &Ident, attrs: &Attrs) {
        if let Some(message) = self.obstacle_to_hiding(field) {
            self.errors.on(skip, message);
        }
        for other in attrs.describing_keys() {
            self.errors.on(
                other,
                "this would have no effect, as `skip` hides the field; remove one of the two",
            );
        }
    }

    fn value(&mut self, annotated: Annotated) -> Value {
        let Annotated { field, attrs, schemars } = annotated;
        if let Err(error) = check_has_json_form(field, &attrs) {
            self.errors.add(error);
            return Value::placeholder();
        }

        let has_custom_reader = attrs.has("as") && !field.attrs.flatten();
        let has_entries = attrs.has("entries");
        let is_json_string = attrs.has("json_string");
        // A custom deserializer may not read null. With a default it need not, as null gives that.
        let null_gives_default =
            field.attrs.deserialize_with().is_some() && self.has_default(field);
        let ty = match attrs.wire_type {
            Some(declared) if null_gives_default => declared,
            Some(declared) => declared::inside_options(declared, field.ty),
            None => field.ty.clone(),
        };
        let validation = attrs.validate.map(|function| FieldValidation {
            function,
            ty: field.ty.clone(),
            deserialize_with: field.attrs.deserialize_with().cloned(),
        });
        let mut value =
            Value { rules: attrs.rules, validation, has_custom_reader, ..Value::new(ty) };
        if has_entries {
            value.map_type = Some(value.ty.clone());
            value.ty = entries::replace_maps(value.ty);
        } else if is_json_string {
            value.json_content = Some(json_string::wrap(&mut value.ty));
        }

        let site = self.site(field);
        value.schemars = schemars_rules::resolve(schemars.rules, &value.rules, site, self.schemars);
        value
    }

    fn site(&self, field: &ast::Field) -> Site {
        let container = self.container;
        let ast::Data::Struct(style, _) = container.data else {
            return Site { in_newtype: false, always_holds_owner: false };
        };

        let holds_owner =
            mentions(field.ty, "Self") || mentions(field.ty, &container.ident.to_string());
        let may_be_absent = self.has_default(field) || mentions(field.ty, "Option");
        Site {
            in_newtype: matches!(style, ast::Style::Newtype) || container.attrs.transparent(),
            always_holds_owner: holds_owner && !may_be_absent,
        }
    }
}

impl Annotated<'_> {
    fn is_hidden(&self) -> bool {
        self.attrs.has("skip") || self.schemars.skip.is_some()
    }
}

/// Serde reads a missing `Option` as `None`, unless the field has a custom deserializer.
fn is_none_when_missing(field: &ast::Field) -> bool {
    let Type::Path(ty) = ungroup(field.ty) else { return false };
    let is_option = ty.path.segments.last().is_some_and(|last| last.ident == "Option");
    is_option && field.attrs.deserialize_with().is_none()
}

/// What is known of the default of a field that has one.
fn kind_of_default(field: &ast::Field, attrs: &Attrs) -> FieldDefault {
    if !matches!(field.attrs.default(), attr::Default::Default) {
        return FieldDefault::Computed;
    }
    if is_none_when_missing(field) {
        return FieldDefault::SameAsNull;
    }
    let has_own_form = attrs.wire_type.as_ref().is_none_or(|ty| spelling(ty) == spelling(field.ty));
    if has_own_form { FieldDefault::OfShape } else { FieldDefault::OfOtherType }
}

/// Whether `ty` is a reference, or an `Option` or a list of them.
fn is_reference(mut ty: &Type) -> bool {
    while let Some(inner) = wrapped_type(ty, &["Option", "Vec"]) {
        ty = inner;
    }
    matches!(ungroup(ty), Type::Reference(_))
}

/// Fails if the field is read in a way that no schema can describe.
fn check_has_json_form(field: &ast::Field, attrs: &Attrs) -> syn::Result<()> {
    let holds_reference = is_reference(field.ty) && field.attrs.deserialize_with().is_none();
    if holds_reference || !field.attrs.borrowed_lifetimes().is_empty() {
        let message = "a reply cannot be borrowed from; use an owned type, such as `String`";
        return Err(Error::new_spanned(field.ty, message));
    }
    if let Some(function) = field.attrs.deserialize_with()
        && !attrs.has("as")
    {
        return Err(declared::missing_error(function, field.ty));
    }
    if let Some(validate) = attrs.key("validate")
        && field.attrs.flatten()
    {
        let message = "a flattened field has no value of its own; put `validate` on its type";
        return Err(Error::new_spanned(validate, message));
    }
    if let Some(entries) = attrs.key("entries")
        && field.attrs.flatten()
    {
        let message =
            "a flattened map would take any key, which no schema can say; remove `flatten`";
        return Err(Error::new_spanned(entries, message));
    }

    let Some(json_string) = attrs.key("json_string") else { return Ok(()) };
    if field.attrs.flatten() {
        let message = "a flattened field has no key of its own to hold a string; remove `flatten`";
        return Err(Error::new_spanned(json_string, message));
    }
    if attrs.has("entries") {
        let message =
            "`json_string` holds the whole map, so it has no entries; keep one of the two";
        return Err(Error::new_spanned(json_string, message));
    }
    Ok(())
}

/// Converts serde's names. Its list of aliases holds the main name too.
pub fn read_names<'a>(
    names: &name::MultiName,
    aliases: impl IntoIterator<Item = &'a name::Name>,
) -> Names {
    let convert = |name: &name::Name| Name { text: name.value.clone(), span: name.span };
    let main = names.deserialize_name();
    let aliases = aliases.into_iter().filter(|alias| *alias != main);
    let written = names.serialize_name();
    Names {
        main: convert(main),
        aliases: aliases.map(convert).collect(),
        written_as: if written == main { None } else { Some(written.value.clone()) },
    }
}

/// Reports each `#[deepseek(..)]` among `attributes`, which can have no effect because of `why`.
pub fn reject_attributes(attributes: &[Attribute], why: &str, errors: &mut Errors) {
    for attribute in deepseek_attributes(attributes) {
        errors.on(&attribute.meta, format!("this would have no effect: {why}"));
    }
}
