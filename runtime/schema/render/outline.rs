//! Writes a descriptor as the outline in a prompt, which says what a schema says in fewer tokens:
//!
//! ```text
//! {
//! "title": string (at most 80 characters),
//! "status": "open"|"closed"|null,
//! "author": Person,
//! "readers": [Person]
//! }
//! Person = {
//! "name": string
//! }
//! ```
//!
//! Notes stand in parentheses: after a short value, and before one that takes several lines.

use super::alternatives::{Alternative, Alternatives};
use super::constraints;
use super::context::Context;
use super::description::{Description, Placement};
use super::node::{Node, Presentation};
use super::plan::Definition;
use crate::schema::choices::Choices;
use crate::schema::const_eval::{Buffer, each};
use crate::schema::rules::Rules;
use crate::schema::shape::{Field, Shape};
use crate::schema::view::View;

/// Writes the root object, and then the definitions that it refers to.
pub(super) const fn write(out: &mut Buffer, context: &Context) {
    let mut writer = OutlineWriter { out, context, open_objects: 0 };
    writer.single_object(&Node::unnamed(context.root.object, &Rules::NONE, context));
    writer.definitions();
}

/// Writes the end of a table, what its columns hold, and then the definitions that those refer to.
/// `row` is the item of the root's list.
pub(super) const fn write_rows(out: &mut Buffer, context: &Context, row: &'static Shape) {
    let [wrapper] = context.root.object.parts() else { return };
    let list = Node::field(wrapper, &Rules::NONE, context);

    let mut writer = OutlineWriter { out, context, open_objects: 0 };
    writer.describe_leaf(&list, Placement::Before);
    writer.out.push("[row]}\nA row is a list with one value for each column, in their order. ");
    writer.out.push("The columns hold: ");
    writer.single_object(&Node::unnamed(row, &list.view.rules.for_items(), context));
    writer.definitions();
}

struct OutlineWriter<'a> {
    out: &'a mut Buffer,
    context: &'a Context<'a>,
    /// How many objects enclose what is being written.
    open_objects: usize,
}

impl OutlineWriter<'_> {
    const fn definitions(&mut self) {
        each!(definition in self.context.recursive => self.definition(definition));
        each!(definition in self.context.repeated => self.definition(definition));
    }

    const fn definition(&mut self, definition: &Definition) {
        self.out.push_ascii(b'\n');
        definition.write_name(self.out);
        self.out.push(" = ");
        self.inline(&Node::definition(definition, self.context));
    }

    /// Writes a field's value or a list's item.
    const fn value(&mut self, node: &Node) {
        if self.out.is_over_limit() {
            return;
        }

        if let Some(definition) = self.context.recursive_definition(&node.view) {
            definition.write_name(self.out);
            return self.describe_reference(node);
        }

        // A name would hide the choices, which belong to this one field.
        if node.view.rules.choices.is_none()
            && let Some(definition) = self.context.repeated_definition(&node.view)
        {
            definition.write_name(self.out);
            if node.view.nullable {
                self.out.push("|null");
            }
            return self.describe_reference(node);
        }

        self.inline(node);
    }

    /// Describes a value that is written as a name. The doc comments of its type and of the type's
    /// variants are left to the definition.
    const fn describe_reference(&mut self, node: &Node) {
        let mut view = node.view;
        if let Shape::Choice { .. } = view.core {
            view.core = &Shape::Null;
        }

        let mut description = Description::begin(self.out, self.context, Placement::After);
        description.field_docs(node);
        constraints::describe(&mut description, &view);
        description.finish();
    }

    const fn inline(&mut self, node: &Node) {
        let suffix = match node.presentation() {
            Presentation::Object => return self.single_object(node),
            Presentation::Alternatives => return self.alternatives(node),
            Presentation::Leaf => "",
            Presentation::LeafOrNull => "|null",
        };

        let placement = self.placement_for_leaf(&node.view);
        if let Placement::Before = placement {
            self.describe_leaf(node, placement);
        }
        self.leaf(&node.view);
        self.out.push(suffix);
        if let Placement::After = placement {
            self.describe_leaf(node, placement);
        }
    }

    const fn describe_leaf(&mut self, node: &Node, placement: Placement) {
        let mut description = Description::begin(self.out, self.context, placement);
        description.node_docs(node);
        constraints::describe(&mut description, &node.view);
        description.finish();
    }

    const fn single_object(&mut self, node: &Node) {
        let mut alternatives = Alternatives::of(&node.view, self.context);
        let Some(object) = alternatives.next() else { return };

        let mut description = Description::begin(self.out, self.context, Placement::Before);
        description.node_docs(node);
        description.path_docs(object.path);
        description.finish();

        self.object(&object);
    }

    const fn alternatives(&mut self, node: &Node) {
        let mut description = Description::begin(self.out, self.context, Placement::Before);
        description.node_docs(node);
        description.finish();

        let mut alternatives = Alternatives::of(&node.view, self.context);
        let mut separator = "";
        while !self.out.is_over_limit()
            && let Some(alternative) = alternatives.next()
        {
            self.out.push(separator);
            self.alternative(&alternative);
            separator = "|";
        }
        if alternatives.include_null() {
            self.out.push(separator);
            self.out.push("null");
        }
    }

    const fn alternative(&mut self, alternative: &Alternative) {
        if let Shape::Object(_) = alternative.view.core {
            let mut description = Description::begin(self.out, self.context, Placement::Before);
            description.path_docs(alternative.path);
            description.finish();
            return self.object(alternative);
        }

        let placement = self.placement_for_leaf(alternative.view);
        if let Placement::Before = placement {
            self.describe_leaf_alternative(alternative, placement);
        }
        self.leaf(alternative.view);
        if let Placement::After = placement {
            self.describe_leaf_alternative(alternative, placement);
        }
    }

    const fn describe_leaf_alternative(&mut self, leaf: &Alternative, placement: Placement) {
        let mut description = Description::begin(self.out, self.context, placement);
        description.path_docs(leaf.path);
        constraints::describe(&mut description, leaf.view);
        description.finish();
    }

    const fn object(&mut self, object: &Alternative) {
        if self.open_objects > 0 {
            object.assert_has_keys();
        }

        self.out.push_ascii(b'{');
        self.open_objects += 1;
        let mut separator = "\n";
        each!(fields in object.field_groups => each!(field in fields => {
            self.out.push(separator);
            self.out.push_quoted(field.key);
            self.out.push(": ");
            self.value(&Node::field(field, object.inherited, self.context));
            separator = ",\n";
        }));
        self.open_objects -= 1;
        self.out.push("\n}");
    }

    const fn leaf(&mut self, view: &View) {
        match view.core {
            Shape::Bool => self.out.push("boolean"),
            Shape::Integer(_) => self.out.push("integer"),
            Shape::Float { .. } => self.out.push("number"),
            Shape::String(_) => match self.context.choices_for(view) {
                Some(choices) => self.choices(choices),
                None => self.out.push("string"),
            },
            Shape::Choice { names, .. } => self.names(names),
            Shape::List { item, .. } => {
                self.out.push_ascii(b'[');
                self.value(&Node::unnamed(item, &view.rules.for_items(), self.context));
                self.out.push_ascii(b']');
            }
            _ => self.out.push("null"),
        }
    }

    const fn names(&mut self, names: &[Field]) {
        let [first, others @ ..] = names else { return };
        self.out.push_quoted(first.key);
        each!(name in others => {
            self.out.push_ascii(b'|');
            self.out.push_quoted(name.key);
        });
    }

    /// Writes each value, followed by its description if it has one.
    const fn choices(&mut self, choices: &Choices) {
        let mut separator = "";
        each!(choice in choices.shown.as_slice() => {
            self.out.push(separator);
            self.out.push(choice.json.as_str());
            if let Some(description) = &choice.description {
                self.out.push(" (");
                self.out.push(description.as_str());
                self.out.push_ascii(b')');
            }
            separator = "|";
        });
    }

    const fn placement_for_leaf(&self, view: &View) -> Placement {
        // After described choices, a note would seem to describe the last of them.
        if self.context.described_choices(view).is_some() {
            return Placement::Before;
        }

        // A list of objects or of a union takes several lines.
        let Shape::List { item, .. } = view.core else { return Placement::After };
        match View::bare(item).core {
            Shape::Object(_) | Shape::Union { .. } => Placement::Before,
            _ => Placement::After,
        }
    }
}
