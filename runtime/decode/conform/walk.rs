//! Walks a value and its shape together, from the root down.
//!
//! The function for each kind of shape returns the conformed node, or `None` if the value is not of
//! that kind. It may log a precise problem first. If it does not, the walk logs the general one:
//! "expected a list, got 7".

use super::flatten::FlatLayout;
use super::list::{self, ListBuilder};
use super::mismatch::{describe_shape, mismatch};
use super::object::ObjectBuilder;
use super::quote::QuoteFinder;
use super::serde_model::{Nesting, SerdeModel};
use super::{choice, hook, map, rules, scalar, variant};
use crate::decode::checked::InvalidPart;
use crate::decode::example_order;
use crate::decode::limits::MAX_ROUNDS_OF_PARTS;
use crate::decode::options::TextKind;
use crate::decode::problem_log::{Checkpoint, Rejected};
use crate::decode::state::DecodeState;
use crate::decode::table;
use crate::json::{ByteRange, Member, Node, Segment};
use crate::lean::Map;
use crate::outcome::Repair;
use crate::schema::choices::Choices;
use crate::schema::format::Syntax;
use crate::schema::hook::Hook;
use crate::schema::names;
use crate::schema::rules::Rules;
use crate::schema::shape::{Def, Field, Shape, Tagging};
use crate::source::Literal;

/// The run-time list that a string must come from. An attribute on a field sets it for the strings
/// in that field's options and lists.
type ActiveChoices<'a> = Option<&'a Choices>;

/// Conforms the values of one reply.
pub(in crate::decode) struct Conformer<'s, 'a, 'reply> {
    pub state: &'s mut DecodeState<'a, 'reply>,
    serde: SerdeModel,
    quotes: QuoteFinder,
    /// For each `Checked` part as it was written, what the last walk into it made of it.
    conformed_parts: Map<Node, Node>,
}

impl<'s, 'a, 'reply> Conformer<'s, 'a, 'reply> {
    pub(in crate::decode) fn new(state: &'s mut DecodeState<'a, 'reply>) -> Self {
        Self {
            state,
            serde: SerdeModel::default(),
            quotes: QuoteFinder::default(),
            conformed_parts: Map::default(),
        }
    }

    /// Conforms a whole answer, and returns it if it has no problem outside `Checked` parts.
    pub(in crate::decode) fn conform_answer(
        &mut self,
        shape: &'static Shape,
        node: Node,
    ) -> Result<Node, Rejected> {
        self.state.written = Some(node);
        let start = self.state.savepoint();
        for round in 0..MAX_ROUNDS_OF_PARTS {
            // Quotes keep the places of the first round. If they were placed without the invalid
            // rows, a good row could take the place of an invalid one that has the same words.
            let answer = if round == 0 {
                self.conform_and_place_quotes(shape, node)
            } else {
                self.conform(shape, node, None)
            };
            self.state.conformed = Some(answer);
            if self.state.problems.is_empty() {
                hook::check_serde_cost(self.state, &mut self.serde, shape, answer)?;
                return Ok(answer);
            }
            if !self.state.problems.are_all_in_parts() {
                break;
            }
            self.state.problems.set_parts_aside();
            self.state.roll_back(start);
        }
        Err(Rejected)
    }

    /// Walks the answer once, or twice if that is needed to place its quotes. See `quote`.
    fn conform_and_place_quotes(&mut self, shape: &'static Shape, node: Node) -> Node {
        let before_draft = self.state.savepoint();
        self.quotes.start_answer(self.state);
        let draft = self.conform(shape, node, None);

        let is_final = !self.quotes.is_provisional() || self.state.problems.fatal().is_some();
        self.quotes.place(self.state, draft);
        if is_final {
            return draft;
        }
        self.state.roll_back(before_draft);
        self.conform(shape, node, None)
    }

    /// The node as serde should see it. If a problem was logged, it may not fit the shape.
    fn conform(&mut self, shape: &'static Shape, node: Node, choices: ActiveChoices) -> Node {
        if self.state.problems.is_full() {
            return node;
        }
        let start = self.state.problems.checkpoint();

        let conformed = match shape {
            Shape::Null => scalar::null(self.state, shape, node),
            Shape::Bool => scalar::boolean(self.state, node),
            Shape::Integer(integer) => scalar::integer(self.state, integer, node),
            Shape::Float { single: true } => scalar::float::<f32>(self.state, node),
            Shape::Float { single: false } => scalar::float::<f64>(self.state, node),
            // A quote that is still arriving is read as a plain string.
            Shape::String(Some(Syntax { search: Some(new_search), .. }))
                if self.state.options.kind != TextKind::Unfinished =>
            {
                self.quotes.find(self.state, *new_search, node)
            }
            Shape::String(syntax) => match choices {
                Some(choices) => choice::run_time_choice(self.state, choices, node),
                None => scalar::string(self.state, *syntax, node),
            },
            Shape::Choice { names, other } => choice::unit_variant(self.state, names, *other, node),
            Shape::List { .. } => self.list(shape, node, choices),
            Shape::Object(fields) => self.object(shape, fields, node, choices),
            Shape::Union { tagging: Tagging::Untagged, variants } => {
                self.untagged_enum(variants, node, choices)
            }
            Shape::Union { tagging, variants } => {
                self.tagged_enum(*tagging, variants, node, choices)
            }
            Shape::Option(inner) => return self.option(inner, node, choices),
            Shape::Ruled { rules, inner } => return self.constrained(rules, inner, node, choices),
            Shape::Checked { inner, probe } => return self.checked(inner, *probe, node, choices),
            Shape::Named(link) => return self.derived_type(shape, link.def(), node, choices),
            Shape::Recur { resolve, .. } => return self.conform(resolve(), node, choices),
        };

        if conformed.is_none() {
            self.report_unless_explained(shape, node, start);
        }
        conformed.unwrap_or(node)
    }

    #[cold]
    fn report_unless_explained(&mut self, shape: &'static Shape, node: Node, start: Checkpoint) {
        if !self.state.problems.has_grown_since(start) {
            let message = table::problem_with_row(self.state, node)
                .unwrap_or_else(|| mismatch(&describe_shape(shape), &self.state.tree, node));
            self.state.problems.report(&message);
        } else if matches!(node, Node::Object(_)) {
            self.state.problems.note_unread();
        }
    }

    fn option(&mut self, inner: &'static Shape, node: Node, choices: ActiveChoices) -> Node {
        // Python's `None` was parsed as null, but the model may have meant a variant of that name.
        if node == Node::Null
            && self.state.repairs.has(Repair::PythonLiteral)
            && names::has_key(inner, "none")
        {
            self.state.problems.report("expected null, or a name in quotes");
            return node;
        }
        self.nullable(inner, node, choices)
    }

    /// Conforms a value for which null is allowed too.
    fn nullable(&mut self, shape: &'static Shape, node: Node, choices: ActiveChoices) -> Node {
        if let Some(null) = scalar::null(self.state, shape, node) {
            return null;
        }
        if scalar::is_blank(&self.state.tree, shape, node, choices)
            && self.state.repairs.permit(Repair::EmptyString)
        {
            return Node::Null;
        }
        let start = self.state.problems.checkpoint();
        let conformed = self.conform(shape, node, choices);
        self.state.problems.offer_null_since(start, conformed);
        conformed
    }

    /// Conforms a value that has `#[deepseek(..)]` constraints.
    fn constrained(
        &mut self,
        rules: &Rules,
        inner: &'static Shape,
        node: Node,
        outer_choices: ActiveChoices,
    ) -> Node {
        let start = self.state.problems.checkpoint();
        let own_choices = Choices::find(self.state.options.choices, rules.choices);
        let mut conformed = self.conform(inner, node, outer_choices.or(own_choices));
        // Words that must be copied keep the spelling of the input.
        if let Some(format) = rules.format
            && (rules.verbatim.is_none() || format.literal() != Literal::Words)
        {
            conformed = rules::respell(self.state, format, inner, conformed);
        }

        // One bad item does not keep the rest of a list from being checked.
        let is_list = conformed.items().is_some();
        if is_list || self.state.problems.is_sound_since(start) {
            rules::enforce(self.state, rules, inner, conformed);
        }
        if let Some(validate) = rules.validate
            && self.state.problems.is_sound_since(start)
            && !self.quotes.is_provisional()
        {
            hook::run(self.state, &mut self.serde, validate, inner, conformed);
        }
        conformed
    }

    /// Conforms a `Checked` part. If an earlier walk found it invalid, this one steps over it.
    fn checked(
        &mut self,
        inner: &'static Shape,
        probe: Hook,
        node: Node,
        choices: ActiveChoices,
    ) -> Node {
        if !self.state.options.keep_good_parts {
            return self.conform(inner, node, choices);
        }
        if let Some(problems) = self.state.problems.enter_part() {
            let mut part = InvalidPart::new(self.state.tree.json(node), problems);
            part.redact(self.state.options.redact);
            let stand_in = part.add_to(&mut self.state.tree);
            let original = self.conformed_parts.get(&node).copied().unwrap_or(node);
            self.state.tree.note_original(stand_in, original);
            return stand_in;
        }

        let start = self.state.problems.checkpoint();
        let conformed = self.conform(inner, node, choices);
        self.conformed_parts.insert(node, conformed);
        // Serde may still refuse the value. It must do so here, where only this part is lost.
        if self.state.problems.is_sound_since(start) && !self.quotes.is_provisional() {
            hook::run(self.state, &mut self.serde, probe, inner, conformed);
        }
        conformed
    }

    /// Makes a part of each `Checked` field that an object lacks, so that the lack costs only that
    /// field. Gives the object's members, with a null for each such part that has been set aside.
    fn with_missing_parts(&mut self, fields: &[Field], members: ByteRange) -> ByteRange {
        let mut completed = self.state.tree.members(members).to_vec();
        let mut is_given = vec![false; fields.len()];
        for member in &completed {
            let key = self.state.tree.text(member.key);
            if let Some(index) = names::find(fields, key) {
                is_given[index] = true;
            }
        }

        for (field, is_given) in fields.iter().zip(is_given) {
            if is_given || !field.shape.is_checked() {
                continue;
            }
            self.state.problems.enter(Segment::Key(field.key.raw));
            if self.state.problems.enter_part().is_some() {
                let key = self.state.tree.add_text(field.key.raw);
                completed.push(Member { key, value: Node::Null });
            }
            self.state.problems.leave();
        }

        match self.state.tree.add_object(&completed) {
            Node::Object(completed) => completed,
            _ => members,
        }
    }

    /// Conforms a value of a derived type, and then runs the type's own checks.
    fn derived_type(
        &mut self,
        shape: &'static Shape,
        def: &Def,
        node: Node,
        choices: ActiveChoices,
    ) -> Node {
        let start = self.state.problems.checkpoint();
        let conformed = self.conform(def.shape, node, choices);
        if let Some(hook) = def.hook
            && self.state.problems.is_sound_since(start)
            && !self.quotes.is_provisional()
        {
            hook::run(self.state, &mut self.serde, hook, shape, conformed);
        }
        conformed
    }

    /// Conforms a list, an array, a set, or a map that is written as a list of entries.
    fn list(&mut self, shape: &'static Shape, node: Node, choices: ActiveChoices) -> Option<Node> {
        let Shape::List { item: item_shape, size, unique } = *shape else {
            return None;
        };
        let items = list::items_of(self.state, item_shape, node)?;
        let start = self.state.problems.checkpoint();

        let mut list = ListBuilder::new(items);
        for index in 0..items.len() {
            let written = self.state.tree.items(items)[index];
            self.state.problems.enter(Segment::Index(index));
            let conformed = self.conform(item_shape, written, choices);
            self.state.problems.leave();
            if conformed != written {
                list.replace(&self.state.tree, index, conformed);
            }
        }

        if let Some(size) = size
            && size != items.len()
        {
            let message = format!("expected exactly {size} items, got {}", items.len());
            self.state.problems.report(&message);
        }
        if unique && self.state.problems.is_sound_since(start) {
            list.remove_duplicates(self.state);
        }

        let mut list = list.finish(&mut self.state.tree);
        if self.state.options.kind == TextKind::Serialized && (unique || item_shape.is_entry()) {
            list = example_order::sorted(&mut self.state.tree, list, item_shape);
        }
        if item_shape.is_entry() {
            map::from_entries(self.state, item_shape, list)
        } else {
            Some(list)
        }
    }

    fn object(
        &mut self,
        shape: &'static Shape,
        fields: &'static [Field],
        node: Node,
        choices: ActiveChoices,
    ) -> Option<Node> {
        let Node::Object(members) = self.state.embedded_json_or_self(node) else {
            return None;
        };
        if !fields.iter().any(|field| field.flattened) {
            return Some(self.members(fields, members, choices));
        }

        let start = self.state.problems.checkpoint();
        let layout =
            FlatLayout::of(self.state, &mut self.serde, shape, Node::Object(members)).ok()?;
        let object = self.members(&layout.fields, members, choices);
        layout.check_parts(self.state, &mut self.serde, object, start);
        Some(object)
    }

    /// Conforms the members of an object that should have exactly these `fields`.
    fn members(&mut self, fields: &[Field], members: ByteRange, choices: ActiveChoices) -> Node {
        let may_lack_a_part = members.len() < fields.len()
            && self.state.options.keep_good_parts
            && fields.iter().any(|field| field.shape.is_checked());
        let members =
            if may_lack_a_part { self.with_missing_parts(fields, members) } else { members };

        let mut object = ObjectBuilder::new(fields, members);
        for position in 0..members.len() {
            let member = self.state.tree.members(members)[position];
            let Some(index) = object.find_field(self.state, position, member.key) else {
                continue;
            };
            let field = &fields[index];
            let choices = if field.inherits_rules { choices } else { None };

            self.state.problems.enter(Segment::Key(field.key.raw));
            let value = if field.defaulted {
                self.nullable(field.shape, member.value, choices)
            } else {
                self.conform(field.shape, member.value, choices)
            };
            object.set(self.state, index, member.value, value);
            self.state.problems.leave();
        }
        object.finish(self.state)
    }

    fn tagged_enum(
        &mut self,
        tagging: Tagging,
        variants: &[Field],
        node: Node,
        choices: ActiveChoices,
    ) -> Option<Node> {
        let node = self.state.embedded_json_or_self(node);
        let chosen =
            variant::choose(self.state, &mut self.serde, tagging, variants, node, Nesting::Own)?;
        Some(self.conform(variants[chosen].shape, node, choices))
    }

    fn untagged_enum(
        &mut self,
        variants: &[Field],
        mut node: Node,
        choices: ActiveChoices,
    ) -> Option<Node> {
        let start = self.state.problems.checkpoint();
        let serde = &mut self.serde;

        // A string is searched for JSON only if no variant takes it as it is.
        if matches!(node, Node::String(_))
            && serde.variant_taken(&self.state.tree, variants, node, Nesting::Own).is_none()
        {
            node = self.state.embedded_json_or_self(node);
        }
        let chosen =
            variant::choose(self.state, serde, Tagging::Untagged, variants, node, Nesting::Own)?;
        let shape = variants[chosen].shape;

        let conformed = self.conform(shape, node, choices);
        if !self.state.problems.is_sound_since(start) {
            return Some(conformed);
        }
        let value = variant::mark_as_float(&mut self.state.tree, shape, conformed);
        Some(variant::confirm(self.state, &mut self.serde, variants, chosen, value, Nesting::Own))
    }
}
