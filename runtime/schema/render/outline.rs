//! What only the outline in a prompt has: names in place of `$ref`, and notes in parentheses.

use super::notes::{Docs, Notes};
use super::walk::Walk;
use crate::schema::shape::Shape;
use crate::schema::view::View;

impl Walk<'_> {
    pub(super) const fn outline_reference(&mut self, index: usize, view: &View, docs: Docs) {
        self.plan.name(index, self.out);
        if index >= self.plan.recursive && view.nullable {
            self.out.push("|null");
        }
        // The definition has the names of a choice, with their descriptions.
        let core = if let Shape::Choice { .. } = view.core { &Shape::Null } else { view.core };
        self.end(false, &Notes::of(docs, Some(&View { core, ..*view })));
    }

    /// Writes the notes ahead of a node that takes several lines, and says whether it is one.
    pub(super) const fn lead_with(&mut self, view: &View, notes: &Notes) -> bool {
        let core = match view.core {
            Shape::List { item, .. } => View::bare(item).core,
            core => core,
        };
        let leading = matches!(core, Shape::Object(_) | Shape::Union { .. });
        if leading {
            self.enclose(notes, "(", ") ");
        }
        leading
    }
}
