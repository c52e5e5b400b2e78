//! What only a JSON Schema has: keywords, `required` and `$ref`.

use super::notes::{fits_keyword, telling_bounds};
use super::walk::Walk;
use crate::schema::rules::{Bound, Rules};
use crate::schema::shape::{Shape, Text, each};
use crate::schema::view::View;

impl Walk<'_> {
    /// Adds the definitions to the root object.
    pub(super) const fn schema_definitions(&mut self, keyword: &'static str) {
        self.out.reopen();
        self.out.between(",\"", Text::plain(keyword), "\":{");
        let mut index = 0;
        while index < self.plan.recursive
            && let Some(definition) = self.plan.get(index)
        {
            self.out.push(if index == 0 { "\"" } else { ",\"" });
            self.plan.name(index, self.out);
            self.out.push("\":");
            self.definition(definition.shape, definition.nullable);
            index += 1;
        }
        self.out.push("}}");
    }

    pub(super) const fn schema_reference(&mut self, keyword: &'static str, index: usize) {
        self.out.between("{\"$ref\":\"#/", Text::plain(keyword), "/");
        self.plan.name(index, self.out);
        self.out.push("\"}");
    }

    /// DeepSeek drops a description beside `$ref`, so the enclosing object carries it.
    pub(super) const fn references(&mut self, (mut run, end): (usize, usize)) {
        while run < end {
            each!(field in self.runs[run] => {
                let view = View::of(field.shape, &Rules::NONE, self.generics);
                let ruled = matches!(field.shape, Shape::Ruled { .. });
                if (ruled || !field.doc.raw.is_empty()) && self.plan.find(&view, field.defaulted, false).is_some() {
                    self.labelled(field.key, field.doc);
                    if field.doc.raw.is_empty() {
                        self.joint = "";
                    }
                    if ruled {
                        self.constraints(&view);
                    }
                }
            });
            run += 1;
        }
    }

    /// Closes `properties`, and lists them all.
    pub(super) const fn require(&mut self, (mut run, end): (usize, usize)) {
        self.out.push("},\"required\":[");
        let mut before = "\"";
        while run < end {
            each!(field in self.runs[run] => {
                self.out.between(before, field.key, "\"");
                before = ",\"";
            });
            run += 1;
        }
        self.out.push("],\"additionalProperties\":false");
    }

    /// Writes each constraint that DeepSeek keeps as a keyword.
    pub(super) const fn keywords(&mut self, view: &View) {
        match view.core {
            Shape::Integer(integer) => {
                let (min, max) = telling_bounds(integer, &view.rules);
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
        if let Some(bound) = bound
            && fits_keyword(bound)
        {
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
