//! Decides what becomes of each schemars attribute: honoured, of no concern, or a warning.

use proc_macro2::{Ident, Span};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprLit, Lit};

use super::items::Item;
use super::rules::{self, Remedy};
use crate::attr::{Attrs, Doc, Length, Range, Rule, Rules};
use crate::warnings::Warnings;

/// These bear only on schemars' own output or on serialising, or say what is always so here.
const IRRELEVANT: &[&str] = &[
    "bound",
    "crate",
    "deny_unknown_fields",
    "inline",
    "into",
    "serialize_with",
    "skip_serializing",
    "skip_serializing_if",
    "_unstable_ref_variants",
];

/// Schemars lets these override serde's attributes of the same names. Serde reads the reply, so a
/// schema that followed them would ask for JSON that cannot be read.
const SERDE_OVERRIDES: &[&str] = &[
    "alias",
    "content",
    "default",
    "deserialize_with",
    "flatten",
    "from",
    "remote",
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "transparent",
    "try_from",
    "untagged",
];

/// These cannot be said of a list's items alone.
const ABOUT_THE_WHOLE_FIELD: &[&str] = &["description", "skip", "skip_deserializing"];

/// Macros that are sure to give a `&'static str`.
const TEXT_MACROS: &[&str] = &["concat", "env", "include_str", "indoc", "stringify"];

/// What the schemars attributes of one item ask for, apart from a description.
#[derive(Default)]
pub struct Schemars {
    /// Its constraints. One that `#[deepseek(..)]` gives too is left out, since ours wins.
    pub rules: Rules,
    /// The key `skip` or `skip_deserializing`.
    pub skip: Option<Ident>,
}

/// Reads the schemars attributes of one type and of everything in it.
pub struct SchemarsReader {
    /// False if the type has `#[deepseek(ignore_schemars)]`.
    enabled: bool,
    pub warnings: Warnings,
}

/// The text of a warning about the attribute `name`.
pub fn not_honoured(name: &str, remedy: &str) -> String {
    format!(
        "deepseek-typed does not honour this `{name}`: {remedy}; or add \
         `#[deepseek(ignore_schemars)]` to leave schemars' attributes unread"
    )
}

impl SchemarsReader {
    pub fn new(container: &Attrs) -> Self {
        Self { enabled: !container.has("ignore_schemars"), warnings: Warnings::default() }
    }

    /// Reads the schemars attributes among the `attributes` of a type, a variant or a field.
    ///
    /// `ours` is what its `#[deepseek(..)]` attributes and its doc comment say. A schemars
    /// description replaces `ours.doc`.
    pub fn read(&mut self, attributes: &[Attribute], ours: &mut Attrs) -> Schemars {
        // On a field or a variant, this is for that item alone. `self.enabled` is for the whole type.
        if ours.has("ignore_schemars") {
            return Schemars::default();
        }

        let serde_items = serde_items(attributes);
        let mut found = Schemars::default();
        for item in self.items(attributes) {
            let is_known_to_serde = serde_items.iter().any(|serde| serde.says_the_same_as(&item));
            if !is_known_to_serde && let Err(remedy) = self.read_item(&item, ours, &mut found) {
                self.warn(&item.key, &remedy);
            }
        }
        found
    }

    /// Warns of the attributes of an item that is not part of the schema.
    pub fn decline_all(&mut self, attributes: &[Attribute], remedy: &str) {
        for item in self.items(attributes) {
            if !IRRELEVANT.iter().any(|key| item.key == key) {
                self.warn(&item.key, remedy);
            }
        }
    }

    /// Warns of each of `rules`, which are in a place that cannot have any.
    pub fn decline_rules(&mut self, rules: &Rules, remedy: &str) {
        for span in rules.spans() {
            self.warn_at(span, "rule", remedy);
        }
    }

    pub fn warn(&mut self, key: &Ident, remedy: &str) {
        self.warn_at(key.span(), &key.to_string(), remedy);
    }

    pub fn warn_at(&mut self, span: Span, name: &str, remedy: &str) {
        self.warnings.at(span, &not_honoured(name, remedy));
    }

    fn items(&mut self, attributes: &[Attribute]) -> Vec<Item> {
        let mut items = Vec::new();
        if !self.enabled {
            return items;
        }

        for attribute in attributes.iter().filter(|attr| attr.path().is_ident("schemars")) {
            match Item::of_attribute(attribute) {
                Some(more) => items.extend(more),
                None => {
                    let remedy = "write it as a list, such as `#[schemars(description = \"..\")]`";
                    self.warn_at(attribute.path().span(), "schemars", remedy);
                }
            }
        }
        items
    }

    fn read_item(
        &mut self,
        item: &Item,
        ours: &mut Attrs,
        found: &mut Schemars,
    ) -> Result<(), Remedy> {
        let key = item.key.to_string();
        let key = key.as_str();
        if IRRELEVANT.contains(&key) || is_overridden(key, ours) {
            return Ok(());
        }
        // A negated key, such as `!flatten`, tells schemars to disregard that attribute of serde's.
        if item.negated || SERDE_OVERRIDES.contains(&key) {
            return Err("the schema follows serde, so say it in `#[serde(..)]`".to_owned());
        }

        match key {
            "description" => ours.doc = description(item)?,
            "skip" | "skip_deserializing" => found.skip = Some(item.key.clone()),
            "inner" => self.read_inner(item, ours, found)?,
            _ => self.read_rule(item, &mut found.rules)?,
        }
        Ok(())
    }

    /// Reads `inner(..)`, the rules for the items of a list.
    ///
    /// Our `range`, `pattern` and `format` on a list apply to its items, so those are taken as rules
    /// of the field. Our `length` on a list counts the items, so `inner(length(..))` is a rule apart.
    fn read_inner(
        &mut self,
        item: &Item,
        ours: &mut Attrs,
        found: &mut Schemars,
    ) -> Result<(), Remedy> {
        let Some(nested) = item.nested() else {
            return Err("write it as a list, such as `inner(range(min = 1))`".to_owned());
        };
        for inner in nested {
            if inner.key == "length" {
                if let Err(remedy) = self.read_length(&inner, &mut found.rules.item_length) {
                    self.warn(&inner.key, &remedy);
                }
            } else if ABOUT_THE_WHOLE_FIELD.iter().any(|key| inner.key == key) {
                self.warn(&inner.key, "it is about the whole field, so move it out of `inner`");
            } else if let Err(remedy) = self.read_item(&inner, ours, found) {
                self.warn(&inner.key, &remedy);
            }
        }
        Ok(())
    }

    fn read_rule(&mut self, item: &Item, rules: &mut Rules) -> Result<(), Remedy> {
        let span = item.key.span();
        let key = item.key.to_string();
        match key.as_str() {
            "range" => {
                if let Some(value) = self.read_bounds(item)? {
                    set_once(&mut rules.range, Rule { span, value })?;
                }
            }
            "length" => self.read_length(item, &mut rules.length)?,
            "regex" | "pattern" => {
                set_once(&mut rules.pattern, Rule { span, value: rules::pattern(item)? })?;
            }
            other => {
                let value = rules::format(other).ok_or_else(|| remedy_for(other))?;
                set_once(&mut rules.format, Rule { span, value })?;
            }
        }
        Ok(())
    }

    fn read_length(&mut self, item: &Item, slot: &mut Option<Rule<Length>>) -> Result<(), Remedy> {
        let Some(range) = self.read_bounds(item)? else { return Ok(()) };
        set_once(slot, Rule { span: item.key.span(), value: rules::length(item, range)? })
    }

    /// The bounds that the compiler knows, if there are any. Each other one gets a warning.
    fn read_bounds(&mut self, item: &Item) -> Result<Option<Range>, Remedy> {
        let rules::Bounds { range, unreadable } = rules::bounds(item)?;
        for limit in unreadable {
            let remedy = "give `min`, `max` or `equal` as a number or a `const`, since the schema \
                          is made at compile time";
            self.warn(&limit.key, remedy);
        }

        if range.min.is_none() && range.max.is_none() {
            return Ok(None);
        }
        Ok(Some(range))
    }
}

fn serde_items(attributes: &[Attribute]) -> Vec<Item> {
    let serde = attributes.iter().filter(|attribute| attribute.path().is_ident("serde"));
    let mut items: Vec<_> = serde.filter_map(Item::of_attribute).flatten().collect();
    // To serde `with` names a module, and to schemars a type. So the two never say the same, even
    // where they are spelled alike.
    items.retain(|item| item.key != "with");
    items
}

/// Whether one of our own attributes says what schemars' `key` would. Ours wins, with no warning.
fn is_overridden(key: &str, ours: &Attrs) -> bool {
    let own_keys: &[&str] = match key {
        "description" | "title" => &["description"],
        "range" => &["range"],
        "length" => &["length"],
        "regex" | "pattern" | "contains" => &["pattern"],
        "email" | "url" | "ip" | "ipv4" | "ipv6" | "phone" => &["format"],
        "example" => &["example"],
        "with" | "schema_with" => &["as", "entries", "json_string"],
        "rename" => &["name"],
        _ => &[],
    };
    // Nothing matters about a field that the model does not see.
    ours.has("skip") || own_keys.iter().any(|own| ours.has(own))
}

fn set_once<T>(slot: &mut Option<Rule<T>>, rule: Rule<T>) -> Result<(), Remedy> {
    if slot.is_some() {
        return Err("a value has one rule of each kind, so keep one".to_owned());
    }
    *slot = Some(rule);
    Ok(())
}

/// Schemars 1.x takes any expression, but a schema here is made at compile time.
fn description(item: &Item) -> Result<Doc, Remedy> {
    match &syn::parse2(item.value.clone()) {
        Ok(
            value @ (Expr::Lit(ExprLit { lit: Lit::Str(_), .. }) | Expr::Path(_) | Expr::Group(_)),
        ) => Ok(Doc::from_value(value)),
        Ok(value @ Expr::Macro(call)) if is_text_macro(&call.mac.path) => {
            Ok(Doc::from_value(value))
        }
        _ => Err("give the text as a literal or a `const`, or in a doc comment".to_owned()),
    }
}

fn is_text_macro(path: &syn::Path) -> bool {
    path.segments.last().is_some_and(|last| TEXT_MACROS.iter().any(|name| last.ident == name))
}

/// The remedy for an attribute that has no counterpart.
fn remedy_for(key: &str) -> Remedy {
    let remedy = match key {
        "title" => "the model reads only descriptions, so move the text to a doc comment",
        "example" => "give a literal in `#[deepseek(example = ..)]` on a field",
        "with" | "schema_with" => {
            "declare the JSON form of a field with `#[deepseek(as = Type)]` or \
             `#[deepseek(json_string)]`"
        }
        "required" => "make the field's type the one inside its `Option`",
        "contains" | "phone" => "use `regex(pattern = \"..\")`",
        _ => "say it in a doc comment, and check it in `#[deepseek(validate = ..)]`",
    };
    remedy.to_owned()
}
