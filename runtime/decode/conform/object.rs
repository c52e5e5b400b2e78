//! Matches the keys of an object to the fields of a type, and puts the conformed object together.
//!
//! Every key must be known, none may be missing, and none may have two different values. The object
//! that comes out spells each key as serde does.

use crate::decode::format_echo;
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::{ByteRange, Member, Node, Segment, Tree};
use crate::outcome::{Repair, excerpt};
use crate::schema::names;
use crate::schema::shape::Field;

pub(super) const KEY_GIVEN_TWICE: &str = "this key is given twice; give it once";

/// How much of an unknown key a path shows.
const MAX_KEY_SHOWN: usize = 64;

/// An object whose members are being conformed, one after the other.
///
/// Most objects have the right keys in the declared order, and no value that needs a repair. Those
/// are passed on as they are. The builder starts a copy at the first member that differs.
pub(super) struct ObjectBuilder<'f> {
    fields: &'f [Field],
    written: ByteRange,
    /// The value of each field so far, once there is a copy.
    copy: Option<Vec<Option<FieldValue>>>,
    /// Whether a member that is not in a copy is a null which may stand for a default.
    has_defaults: bool,
}

#[derive(Clone)]
struct FieldValue {
    node: Node,
    /// Its canonical JSON, once its key has been repeated. A key may be repeated any number of times.
    canonical: Option<String>,
}

impl From<Node> for FieldValue {
    fn from(node: Node) -> Self {
        Self { node, canonical: None }
    }
}

impl<'f> ObjectBuilder<'f> {
    pub(super) fn new(fields: &'f [Field], written: ByteRange) -> Self {
        Self { fields, written, copy: None, has_defaults: false }
    }

    /// The index of the field for the `key` of the member at `position`. An unknown key is logged.
    #[inline]
    pub(super) fn find_field(
        &mut self,
        state: &mut DecodeState,
        position: usize,
        key: ByteRange,
    ) -> Option<usize> {
        if let Some(field) = self.fields.get(position)
            && field.key.raw == state.tree.text_inlined(key)
        {
            return Some(position);
        }
        self.start_copy(&state.tree, position);
        if self.is_format_echo(state, position) {
            return None;
        }
        self.search_fields(state, key)
    }

    /// Gives the field at `index` its value, which is the conformed form of `written`.
    #[inline]
    pub(super) fn set(
        &mut self,
        state: &mut DecodeState,
        index: usize,
        written: Node,
        value: Node,
    ) {
        if self.copy.is_none() && value == written {
            self.has_defaults |= value == Node::Null && self.fields[index].defaults_by_omission();
            return;
        }
        // Without a copy, all members so far were in order, so `index` is also their number.
        let values = self.start_copy(&state.tree, index);
        match &mut values[index] {
            None => values[index] = Some(value.into()),
            Some(earlier) => check_repeated_key(state, earlier, value),
        }
    }

    /// The conformed object. Each missing key is logged.
    #[inline]
    pub(super) fn finish(self, state: &mut DecodeState) -> Node {
        if self.copy.is_some() || self.written.len() != self.fields.len() {
            return self.finish_copy(state);
        }
        if !self.has_defaults {
            return Node::Object(self.written);
        }
        let kind = state.options.kind;
        state.tree.add_object_without(self.written, |index, value| {
            means_default(kind, &self.fields[index], value)
        })
    }

    fn finish_copy(mut self, state: &mut DecodeState) -> Node {
        let fields = self.fields;
        let values = self.start_copy(&state.tree, self.written.len());

        let mut members = Vec::with_capacity(values.len());
        for (field, given) in fields.iter().zip(values) {
            let given = given.as_ref().map(|given| given.node);
            if let Some(value) = value_for_serde(state, field, given) {
                members.push(Member { key: state.tree.add_text(field.key.raw), value });
            }
        }
        state.tree.add_object(&members)
    }

    /// The copy. If there is none yet, it starts with the first `unchanged` members as written.
    fn start_copy(&mut self, tree: &Tree, unchanged: usize) -> &mut Vec<Option<FieldValue>> {
        self.copy.get_or_insert_with(|| {
            let mut values = vec![None; self.fields.len()];
            for (value, member) in values.iter_mut().zip(&tree.members(self.written)[..unchanged]) {
                *value = Some(member.value.into());
            }
            values
        })
    }

    /// Whether the member at `position` only repeats the response format, and can be left out. An
    /// object with no other key is no value at all, even if every field is optional.
    fn is_format_echo(&self, state: &mut DecodeState, position: usize) -> bool {
        let members = state.tree.members(self.written);
        let is_echo = |member| format_echo::is_member(&state.tree, member);
        is_echo(&members[position])
            && !members.iter().take(2).all(is_echo)
            && names::find(self.fields, format_echo::KEY).is_none()
            && state.repairs.permit(Repair::FormatEcho)
    }

    fn search_fields(&self, state: &mut DecodeState, key: ByteRange) -> Option<usize> {
        let key = state.tree.text(key);
        if let Some(index) = names::find(self.fields, key) {
            let is_exact = self.fields[index].answers_to(key);
            if is_exact || state.repairs.permit(Repair::Case) {
                return Some(index);
            }
        }

        // Serde also writes the fields that are hidden from the model.
        let may_be_hidden = state.options.kind == TextKind::Serialized;
        if !may_be_hidden && state.problems.is_recording() {
            let message = if self.fields.is_empty() {
                "unknown key; there are none".to_owned()
            } else {
                format!("unknown key; the keys are {}", names::listed(self.fields))
            };
            state.problems.report_under([Segment::Key(&excerpt(key, MAX_KEY_SHOWN))], &message);
        }
        None
    }
}

/// A key may be repeated only with the same value.
fn check_repeated_key(state: &mut DecodeState, earlier: &mut FieldValue, value: Node) {
    if !state.problems.is_recording() {
        return;
    }
    let canonical = earlier.canonical.get_or_insert_with(|| state.tree.canonical(earlier.node));
    let is_same = *canonical == state.tree.canonical(value);
    if !is_same || !state.repairs.permit(Repair::Repeated) {
        state.problems.report(KEY_GIVEN_TWICE);
    }
}

/// What serde should see for `field`, or `None` to leave its key out.
fn value_for_serde(state: &mut DecodeState, field: &Field, given: Option<Node>) -> Option<Node> {
    if let Some(value) = given {
        return if means_default(state.options.kind, field, value) { None } else { Some(value) };
    }

    let at_field = [Segment::Key(field.key.raw)];
    // A comment such as `/* the rest is left out */` may stand for a key that has a value.
    if state.repairs.has(Repair::Comment) {
        state.problems.report_under(at_field, "this key is missing; give every key and no comment");
        return None;
    }
    if !field.is_optional() || state.options.kind == TextKind::Unfinished {
        state.problems.report_under(at_field, "this key is missing");
        return None;
    }
    // Serde wants the key of an `Option` that has its own deserializer, so null is spelled out.
    if field.defaults_by_omission() { None } else { Some(Node::Null) }
}

/// Whether `value` is a null that stands for the field's default, which serde fills in.
#[inline]
fn means_default(kind: TextKind, field: &Field, value: Node) -> bool {
    if !field.defaults_by_omission() || value != Node::Null {
        return false;
    }
    // Where serde wrote the null, the caller's value is `None`, whatever the default is.
    if kind == TextKind::Serialized { !field.shape.takes_null() } else { field.null_is_default() }
}
