//! What only a JSON Schema has: keywords, `required` and `$ref`.

use super::notes::{fits_keyword, telling_bounds};
use super::walk::Walk;
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::{Shape, Text, count, each};
use crate::schema::view::View;

impl Walk<'_> {
    /// Adds the definitions to the root object.
    pub(super) const fn schema_definitions(&mut self, keyword: &'static str) {
        self.out.reopen();
        self.out.between(",\"", Text::plain(keyword), "\":{");
        count!(index in 0, self.plan.recursive => {
            self.definition(index, if index == 0 { "\"" } else { ",\"" }, "\":");
        });
        self.out.push("}}");
    }

    pub(super) const fn schema_reference(&mut self, keyword: &'static str, index: usize) {
        self.out.between("{\"$ref\":\"#/", Text::plain(keyword), "/");
        self.plan.name(index, self.out);
        self.out.push("\"}");
    }

    /// DeepSeek drops a description beside `$ref`, so the enclosing object carries it.
    pub(super) const fn references(&mut self, (start, end): (usize, usize)) {
        count!(run in start, end => each!(field in self.runs[run] => {
            let view = View::of(field.shape, &Rules::NONE, self.generics);
            let (ruled, bare) = (matches!(field.shape, Shape::Ruled { .. }), field.doc.raw.is_empty());
            if (ruled || !bare) && self.plan.find(&view, field.defaulted, false).is_some() {
                self.labelled(field.key, field.doc);
                self.joint = if bare { "" } else { self.joint };
                if ruled {
                    self.constraints(&view);
                }
            }
        }));
    }

    /// Closes `properties`, and lists them all.
    pub(super) const fn require(&mut self, (start, end): (usize, usize)) {
        self.out.push("},\"required\":[");
        let mut before = "\"";
        count!(run in start, end => each!(field in self.runs[run] => {
            self.out.between(before, field.key, "\"");
            before = ",\"";
        }));
        self.out.push("],\"additionalProperties\":false");
    }

    /// Writes each constraint that DeepSeek keeps as a keyword.
    pub(super) const fn keywords(&mut self, view: &View) {
        match view.core {
            Shape::Integer(integer) => {
                let [min, max] = telling_bounds(integer, &view.rules);
                self.whole_keyword(",\"minimum\":", min);
                self.whole_keyword(",\"maximum\":", max);
            }
            Shape::Float { .. } => {
                self.float_keyword(",\"minimum\":", ",\"exclusiveMinimum\":", view.rules.min);
                self.float_keyword(",\"maximum\":", ",\"exclusiveMaximum\":", view.rules.max);
            }
            Shape::String(_) => {
                if let Some(pattern) = view.rules.pattern {
                    self.out.between(",\"pattern\":\"", pattern.source, "\"");
                }
                if let Some(format) = view.format()
                    && !format.keyword().is_empty()
                {
                    self.out.between(",\"format\":\"", Text::plain(format.keyword()), "\"");
                }
            }
            _ => {}
        }
    }

    const fn whole_keyword(&mut self, keyword: &str, bound: Option<i128>) {
        if let (Some(bound), true) = (bound, fits_keyword(bound)) {
            self.out.push(keyword);
            self.out.number(bound);
        }
    }

    const fn float_keyword(&mut self, closed: &str, open: &str, bound: Option<Bound>) {
        if let Some(bound) = bound {
            self.out.push(if bound.exclusive { open } else { closed });
            self.out.push(bound.at.text);
        }
    }
}
