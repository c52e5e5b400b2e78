//! What stays the same while one text is written, and the look-ups that the writers make in it.

use super::plan::{Definition, Plan};
use crate::schema::choices::Choices;
use crate::schema::const_eval::{Text, each};
use crate::schema::root::Root;
use crate::schema::shape::{Link, Shape};
use crate::schema::view::{View, outermost_type};

pub(super) struct Context<'a> {
    pub root: &'a Root,
    pub plan: &'a Plan,
    /// The run-time lists. There are none when the compiler renders a text.
    pub choices: &'a [Choices],

    // The rest follows from the above. It is kept because each call costs the evaluator a step.
    root_id: u64,
    pub generics: &'a [Link],
    pub recursive: &'a [Definition],
    pub repeated: &'a [Definition],
}

/// The doc comment of one of the derived types that wrap a value.
pub(super) struct TypeDoc {
    pub doc: Text,
    /// The body of that type, where the search for the next doc comment goes on.
    pub body: &'static Shape,
}

impl<'a> Context<'a> {
    pub(super) const fn new(root: &'a Root, plan: &'a Plan, choices: &'a [Choices]) -> Self {
        Self {
            root,
            plan,
            choices,
            root_id: root.shape.id(),
            generics: plan.generics(),
            recursive: plan.recursive(),
            repeated: plan.repeated(),
        }
    }

    /// The definition that a value must refer to, because writing it out would never end.
    pub(super) const fn recursive_definition(&self, view: &View) -> Option<&'a Definition> {
        let Some(link) = view.named else { return None };
        each!(definition in self.recursive => {
            if definition.link.id == link.id && definition.nullable == view.nullable {
                return Some(definition);
            }
        });
        None
    }

    /// The definition that a value may refer to, because its type occurs more than once.
    pub(super) const fn repeated_definition(&self, view: &View) -> Option<&'a Definition> {
        let Some(link) = view.named else { return None };
        each!(definition in self.repeated => {
            if definition.link.id == link.id {
                return Some(definition);
            }
        });
        None
    }

    /// The run-time list that a value must be in, if it has one and the list was given.
    pub(super) const fn choices_for(&self, view: &View) -> Option<&'a Choices> {
        Choices::find(self.choices, view.rules.choices)
    }

    /// The run-time list of a string, if any of its values has a description.
    pub(super) const fn described_choices(&self, view: &View) -> Option<&'a Choices> {
        let Shape::String(_) = view.core else { return None };
        match self.choices_for(view) {
            Some(choices) if choices.has_descriptions => Some(choices),
            _ => None,
        }
    }

    /// The outermost doc comment among the derived types that wrap a value of `shape`.
    ///
    /// That of the root type is skipped, since it is given once, ahead of everything else.
    pub(super) const fn first_type_doc(&self, mut shape: &'static Shape) -> Option<TypeDoc> {
        while let Some(link) = outermost_type(shape, self.generics) {
            let def = link.def();
            if link.id != self.root_id && !def.doc.is_empty() {
                return Some(TypeDoc { doc: def.doc, body: def.shape });
            }
            shape = def.shape;
        }
        None
    }
}
