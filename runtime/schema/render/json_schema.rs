//! Writes a descriptor as a JSON Schema that DeepSeek's strict mode accepts and keeps whole.
//!
//! Every key is `required`, and an optional value is an `anyOf` with null. Only recursive types are
//! written as a `$ref`. A constraint for which DeepSeek keeps no keyword goes into the description.

use super::alternatives::{Alternative, Alternatives};
use super::constraints::{self, Limits, fits_keyword};
use super::context::Context;
use super::description::{Description, Placement};
use super::node::{Node, Presentation};
use super::plan::Definition;
use crate::schema::choices::Choices;
use crate::schema::const_eval::{Buffer, Text, each};
use crate::schema::rules::{Integer, Rules};
use crate::schema::shape::{Field, Shape};
use crate::schema::view::View;

#[derive(Clone, Copy)]
pub(super) enum SchemaFlavour {
    /// JSON Schema as everyone reads it.
    Standard,
    /// The parameters of a strict tool. DeepSeek keeps definitions only under `$def`. The root has
    /// no description, because the tool has it.
    Strict,
    /// As `Standard`, but a key that serde can do without is not `required`. This is for other
    /// frameworks, whose callers leave such keys out.
    Lenient,
}

impl SchemaFlavour {
    const fn definitions_key(self) -> &'static str {
        match self {
            Self::Standard | Self::Lenient => "$defs",
            Self::Strict => "$def",
        }
    }
}

pub(super) const fn write(out: &mut Buffer, context: &Context, flavour: SchemaFlavour) {
    let mut root = Node::unnamed(context.root.object, &Rules::NONE, context);
    if !matches!(flavour, SchemaFlavour::Strict) {
        root.doc = context.root.doc;
    }

    let mut writer = SchemaWriter { out, context, flavour, open_objects: 0 };
    writer.out.push_ascii(b'{');
    writer.single_object(&root);
    writer.definitions();
    writer.out.push_ascii(b'}');
}

/// `value`, `reference`, `inline`, `branch` and `choice_branches` write whole schemas. The other
/// methods write keywords between the braces of one.
struct SchemaWriter<'a> {
    out: &'a mut Buffer,
    context: &'a Context<'a>,
    flavour: SchemaFlavour,
    /// How many objects enclose what is being written.
    open_objects: usize,
}

impl SchemaWriter<'_> {
    /// Writes the schema of a field's value or of a list's item.
    const fn value(&mut self, node: &Node) {
        if self.out.is_over_limit() {
            return;
        }
        match self.context.recursive_definition(&node.view) {
            Some(definition) => self.reference(definition),
            None => self.inline(node),
        }
    }

    const fn reference(&mut self, definition: &Definition) {
        self.out.push(r##"{"$ref":"#/"##);
        self.out.push(self.flavour.definitions_key());
        self.out.push_ascii(b'/');
        definition.write_name(self.out);
        self.out.push(r#""}"#);
    }

    const fn inline(&mut self, node: &Node) {
        self.out.push_ascii(b'{');
        match node.presentation() {
            Presentation::Leaf | Presentation::LeafOrNull
                if let Some(choices) = self.context.described_choices(&node.view) =>
            {
                self.out.push(r#""anyOf":["#);
                self.choice_branches(choices, None);
                if node.view.nullable {
                    self.out.push(r#",{"type":"null"}"#);
                }
                self.out.push_ascii(b']');
                self.describe_leaf(node);
            }
            Presentation::Leaf => {
                self.leaf(&node.view);
                self.describe_leaf(node);
            }
            Presentation::LeafOrNull => {
                self.out.push(r#""anyOf":[{"#);
                self.leaf(&node.view);
                self.out.push(r#"},{"type":"null"}]"#);
                self.describe_leaf(node);
            }
            Presentation::Object => self.single_object(node),
            Presentation::Alternatives => self.any_of(node),
        }
        self.out.push_ascii(b'}');
    }

    const fn describe_leaf(&mut self, node: &Node) {
        let mut description = Description::begin(self.out, self.context, Placement::Keyword);
        description.node_docs(node);
        constraints::describe(&mut description, &node.view);
        description.finish();
    }

    const fn single_object(&mut self, node: &Node) {
        let mut alternatives = Alternatives::of(&node.view, self.context);
        let Some(object) = alternatives.next() else { return };
        self.object(&object);

        let mut description = Description::begin(self.out, self.context, Placement::Keyword);
        description.node_docs(node);
        description.path_docs(object.path);
        describe_references(&mut description, &object);
        description.finish();
    }

    const fn any_of(&mut self, node: &Node) {
        self.out.push(r#""anyOf":["#);
        let mut alternatives = Alternatives::of(&node.view, self.context);
        let mut separator = "";
        while !self.out.is_over_limit()
            && let Some(alternative) = alternatives.next()
        {
            self.out.push(separator);
            match self.context.described_choices(alternative.view) {
                Some(choices) => self.choice_branches(choices, Some(&alternative)),
                None => self.branch(&alternative),
            }
            separator = ",";
        }
        if alternatives.include_null() {
            self.out.push(separator);
            self.out.push(r#"{"type":"null"}"#);
        }
        self.out.push_ascii(b']');

        let mut description = Description::begin(self.out, self.context, Placement::Keyword);
        description.node_docs(node);
        description.finish();
    }

    /// Writes one branch of an `anyOf`.
    const fn branch(&mut self, alternative: &Alternative) {
        let is_object = matches!(alternative.view.core, Shape::Object(_));
        self.out.push_ascii(b'{');
        if is_object {
            self.object(alternative);
        } else {
            self.leaf(alternative.view);
        }

        let mut description = Description::begin(self.out, self.context, Placement::Keyword);
        description.path_docs(alternative.path);
        if is_object {
            describe_references(&mut description, alternative);
        } else {
            constraints::describe(&mut description, alternative.view);
        }
        description.finish();
        self.out.push_ascii(b'}');
    }

    const fn object(&mut self, object: &Alternative) {
        if self.open_objects > 0 {
            object.assert_has_keys();
        }

        self.out.push(r#""type":"object","properties":{"#);
        self.open_objects += 1;
        let mut separator = "";
        each!(fields in object.field_groups => each!(field in fields => {
            self.out.push(separator);
            self.out.push_quoted(field.key);
            self.out.push_ascii(b':');
            self.value(&Node::field(field, object.inherited, self.context));
            separator = ",";
        }));
        self.open_objects -= 1;

        self.out.push_ascii(b'}');
        self.required(object);
        self.out.push(r#","additionalProperties":false"#);
    }

    const fn required(&mut self, object: &Alternative) {
        self.out.push(r#","required":["#);
        let mut is_first = true;
        each!(fields in object.field_groups => each!(field in fields => {
            if let SchemaFlavour::Lenient = self.flavour
                && Node::field(field, &Rules::NONE, self.context).view.nullable
            {
                continue;
            }

            if !is_first {
                self.out.push_ascii(b',');
            }
            self.out.push_quoted(field.key);
            is_first = false;
        }));
        self.out.push_ascii(b']');
    }

    /// Writes the type of a leaf, and each of its constraints that DeepSeek keeps as a keyword.
    const fn leaf(&mut self, view: &View) {
        match view.core {
            Shape::Bool => self.out.push(r#""type":"boolean""#),
            Shape::Integer(integer) => self.integer(integer, &view.rules),
            Shape::Float { .. } => self.float(&view.rules),
            Shape::String(_) => self.string(view),
            Shape::Choice { names, .. } => self.names(names),
            Shape::List { item, .. } => {
                self.out.push(r#""type":"array","items":"#);
                self.value(&Node::unnamed(item, &view.rules.for_items(), self.context));
            }
            _ => self.out.push(r#""type":"null""#),
        }
    }

    const fn names(&mut self, names: &[Field]) {
        self.out.push(r#""type":"string","enum":["#);
        if let [first, others @ ..] = names {
            self.out.push_quoted(first.key);
            each!(name in others => {
                self.out.push_ascii(b',');
                self.out.push_quoted(name.key);
            });
        }
        self.out.push_ascii(b']');
    }

    const fn integer(&mut self, integer: &Integer, rules: &Rules) {
        self.out.push(r#""type":"integer""#);
        let limits = Limits::for_schema(integer, rules);
        if let Some(min) = limits.min
            && fits_keyword(min)
        {
            self.out.push(r#","minimum":"#);
            self.out.push_integer(min);
        }
        if let Some(max) = limits.max
            && fits_keyword(max)
        {
            self.out.push(r#","maximum":"#);
            self.out.push_integer(max);
        }
    }

    const fn float(&mut self, rules: &Rules) {
        self.out.push(r#""type":"number""#);
        if let Some(min) = rules.min {
            self.out.push(if min.exclusive { r#","exclusiveMinimum":"# } else { r#","minimum":"# });
            self.out.push(min.at.text);
        }
        if let Some(max) = rules.max {
            self.out.push(if max.exclusive { r#","exclusiveMaximum":"# } else { r#","maximum":"# });
            self.out.push(max.at.text);
        }
    }

    const fn string(&mut self, view: &View) {
        self.out.push(r#""type":"string""#);
        if let Some(choices) = self.context.choices_for(view) {
            self.undescribed_values(choices);
        }
        if let Some(pattern) = view.rules.pattern {
            self.out.push(r#","pattern":"#);
            self.out.push_quoted(pattern.source);
        }
        if let Some(format) = view.format()
            && let Some(keyword) = format.keyword()
        {
            self.out.push(r#","format":"#);
            self.out.push_quoted(Text::plain(keyword));
        }
    }

    /// Writes an `enum` of the choices that have no description.
    const fn undescribed_values(&mut self, choices: &Choices) {
        self.out.push(r#","enum":["#);
        let mut separator = "";
        each!(choice in choices.shown.as_slice() => {
            if choice.description.is_none() {
                self.out.push(separator);
                self.out.push(choice.json.as_str());
                separator = ",";
            }
        });
        self.out.push_ascii(b']');
    }

    /// Writes choices as branches of an `anyOf`: one for each value with a description, and one for
    /// all the others. So each value is written once, beside its description.
    ///
    /// A branch has an `enum` of one value, because DeepSeek drops `const` from a string. `variant`
    /// is the alternative that the choices are, if they are in a union.
    const fn choice_branches(&mut self, choices: &Choices, variant: Option<&Alternative>) {
        let mut separator = "";
        let mut has_undescribed = false;
        each!(choice in choices.shown.as_slice() => {
            let Some(description) = &choice.description else {
                has_undescribed = true;
                continue;
            };
            self.out.push(separator);
            self.out.push(r#"{"type":"string","enum":["#);
            self.out.push(choice.json.as_str());
            self.out.push_ascii(b']');
            self.describe_choice(Some(description.as_str()), variant);
            self.out.push_ascii(b'}');
            separator = ",";
        });

        if has_undescribed {
            self.out.push(separator);
            self.out.push(r#"{"type":"string""#);
            self.undescribed_values(choices);
            self.describe_choice(None, variant);
            self.out.push_ascii(b'}');
        }
    }

    const fn describe_choice(&mut self, own: Option<&str>, variant: Option<&Alternative>) {
        let mut description = Description::begin(self.out, self.context, Placement::Keyword);
        if let Some(variant) = variant {
            description.path_docs(variant.path);
            constraints::describe(&mut description, variant.view);
        }
        if let Some(own) = own {
            description.begin_note();
            description.append_user_text(own);
        }
        description.finish();
    }

    /// Adds the definitions of the recursive types to the root, if there are any.
    const fn definitions(&mut self) {
        if self.context.recursive.is_empty() {
            return;
        }

        self.out.push_ascii(b',');
        self.out.push_quoted(Text::plain(self.flavour.definitions_key()));
        self.out.push(":{");
        let mut separator = "";
        each!(definition in self.context.recursive => {
            self.out.push(separator);
            self.out.push_ascii(b'"');
            definition.write_name(self.out);
            self.out.push(r#"":"#);
            self.inline(&Node::definition(definition, self.context));
            separator = ",";
        });
        self.out.push_ascii(b'}');
    }
}

/// Describes those fields of `object` that are written as a `$ref`. DeepSeek drops a description
/// beside a `$ref`, so the object's own description has to carry them.
const fn describe_references(description: &mut Description, object: &Alternative) {
    let context = description.context;
    if context.recursive.is_empty() {
        return;
    }

    each!(fields in object.field_groups => each!(field in fields => {
        let has_rules = matches!(field.shape, Shape::Ruled { .. });
        if !has_rules && field.doc.is_empty() {
            continue;
        }
        let node = Node::field(field, &Rules::NONE, context);
        if context.recursive_definition(&node.view).is_none() {
            continue;
        }

        description.labelled(field.key, field.doc);
        if has_rules {
            constraints::describe(description, &node.view);
        }
    }));
}
