//! Follows the steps that serde's derived code takes to read a value, and counts them.
//!
//! A shape and a node go in, and whether serde would read the one as the other comes out. Serde
//! accepts more forms than the schema shows, such as a struct written as a list. Those matter
//! here, because they let an earlier untagged variant take a value that is meant for a later one.

use super::memo::{Finding, Memo, Nesting, Question, ReadBy, Strictness};
use crate::decode::checked::InvalidPart;
use crate::decode::conform::rules;
use crate::decode::conform::scalar::{is_blank, spelled_boolean};
use crate::json::{Member, Node, Tree, number};
use crate::schema::format::{Format, ReadError, Syntax};
use crate::schema::names;
use crate::schema::shape::{Def, Field, HookError, Integer, Shape, Tagging};

/// Serde may take this many steps on any reply. They last some milliseconds.
pub(super) const FREE_STEPS: u64 = 1 << 21;

/// Serde may take this many more steps for each value in a reply.
const STEPS_PER_NODE: u64 = 16;

pub(super) fn step_budget(tree: &Tree) -> u64 {
    FREE_STEPS + STEPS_PER_NODE * tree.node_count() as u64
}

/// Whether this variant of an enum with a tag key has `#[serde(other)]`.
pub(in crate::decode::conform) fn takes_unknown_tags(variant: &Field) -> bool {
    let Shape::Object([tag, ..]) = variant.shape else {
        return false;
    };
    matches!(tag.shape, Shape::Choice { other: Some(_), .. })
}

pub(super) struct Simulation<'a> {
    tree: &'a Tree<'a>,
    memo: &'a mut Memo,
    strictness: Strictness,
    read_by: ReadBy,
    steps: u64,
}

impl<'a> Simulation<'a> {
    pub(super) fn new(tree: &'a Tree<'a>, memo: &'a mut Memo, strictness: Strictness) -> Self {
        Self { tree, memo, strictness, read_by: ReadBy::Shape, steps: 0 }
    }

    /// The steps that serde would have taken so far.
    pub(super) fn steps(&self) -> u64 {
        self.steps
    }

    /// Whether serde would deserialize `node` as `shape`.
    pub(super) fn reads(&mut self, shape: &'static Shape, node: Node, nesting: Nesting) -> bool {
        self.count_steps(1);
        // Serde gets the value inside a string of JSON, whichever variant it is trying.
        if let Node::Embedded(parts) = node
            && !shape.present().is(Format::Json)
        {
            return self.reads(shape, self.tree.embedded_parts(parts).value, nesting);
        }

        match shape {
            Shape::String(Some(syntax)) if syntax.format == Format::Json => {
                self.reads_json_string(syntax, node)
            }
            Shape::Null => node == Node::Null,
            Shape::Bool => self.reads_boolean(node),
            Shape::Integer(integer) => self.reads_integer(integer, node),
            Shape::Float { .. } => self.digits(node).and_then(number::to_json).is_some(),
            Shape::String(syntax) => match node {
                Node::String(text) => {
                    syntax.is_none_or(|syntax| self.parses(syntax, self.tree.text(text)))
                }
                Node::Bytes(text) => {
                    syntax.is_none_or(|syntax| self.parses_bytes(syntax, self.tree.text(text)))
                }
                // A `Decimal` also reads a number, by way of a float.
                Node::Number(_) => {
                    self.strictness == Strictness::Serde && shape.is(Format::Decimal)
                }
                Node::Quote(_) => shape.is(Format::Quote),
                _ => false,
            },
            Shape::Choice { other: Some(_), .. }
                if matches!(node, Node::String(_) | Node::Bytes(_)) =>
            {
                true
            }
            Shape::Choice { names, .. } => self.reads_unit_variant(names, node, nesting),
            Shape::List { item, size, .. } => self.reads_list(item, *size, node),
            Shape::Option(inner) => {
                self.means_null(inner, node) || self.reads(inner, node, nesting)
            }
            Shape::Object(fields) => match node {
                Node::Object(_) => self.reads_object(fields, node, nesting),
                Node::Entries(_) => self.reads_map_as_struct(fields, node),
                _ => false,
            },
            Shape::Union { tagging, variants } => {
                self.reads_enum(*tagging, variants, node, nesting)
            }
            Shape::Ruled { rules, inner } if rules.has_custom_reader => {
                self.reads_by_user_code(inner, node, nesting)
            }
            Shape::Ruled { rules, inner } => {
                self.reads(inner, node, nesting)
                    && (!self.sees_constraints() || rules::are_kept(self.tree, rules, inner, node))
            }
            Shape::Checked { inner, .. } => {
                InvalidPart::is_at(self.tree, node) || self.reads(inner, node, nesting)
            }
            Shape::Named(link) => self.reads_derived_type(link.def(), node, nesting),
            Shape::Recur { resolve, .. } => self.reads(resolve(), node, nesting),
        }
    }

    /// The first of the untagged `variants` that reads `node`.
    pub(super) fn first_variant_to_read(
        &mut self,
        variants: &[Field],
        node: Node,
        nesting: Nesting,
    ) -> Option<usize> {
        let strictness = match self.strictness {
            Strictness::CostOnly => Strictness::Serde,
            other => other,
        };
        let question = Question::new(variants, node, strictness, nesting, self.read_by);

        let finding = self.memo.recall(&question).unwrap_or_else(|| {
            let mut trial = Simulation::new(self.tree, self.memo, strictness);
            trial.read_by = self.read_by;
            trial.count_copy_of(node);
            let variant =
                variants.iter().position(|variant| trial.reads(variant.shape, node, nesting));
            Finding { variant, steps: trial.steps }
        });
        self.memo.remember(question, finding);
        self.count_steps(finding.steps);
        finding.variant
    }

    fn count_steps(&mut self, steps: u64) {
        self.steps = self.steps.saturating_add(steps);
    }

    fn count_copy_of(&mut self, node: Node) {
        let size = self.memo.size(self.tree, node);
        self.count_steps(size);
    }

    fn repairs(&self) -> bool {
        self.strictness == Strictness::Repaired
    }

    /// Whether the forms count that serde reads and the schema does not show.
    fn is_as_lenient_in_form(&self) -> bool {
        matches!(self.strictness, Strictness::Serde | Strictness::Faithful)
    }

    fn sees_constraints(&self) -> bool {
        matches!(self.strictness, Strictness::Schema | Strictness::Repaired)
    }

    /// The field or variant that `name` stands for.
    fn find(&self, fields: &[Field], name: &str) -> Option<usize> {
        let exact = fields.iter().position(|field| !field.flattened && field.answers_to(name));
        if exact.is_some() || !self.repairs() {
            return exact;
        }
        names::find(fields, name).filter(|index| !fields[*index].flattened)
    }

    /// The text of `node`, if it may be read as a number.
    fn digits(&self, node: Node) -> Option<&'a str> {
        if self.repairs() || matches!(node, Node::Number(_)) {
            self.tree.scalar(node)
        } else {
            None
        }
    }

    /// The members of `node` whose key may name a variant, as in `{"circle": {..}}`.
    fn tag_members(&self, node: Node, nesting: Nesting) -> &'a [Member] {
        let members = self.tree.members_of(node);
        if nesting == Nesting::Flattened || members.len() == 1 { members } else { &[] }
    }

    /// The schema asks for a string that holds JSON, but serde reads any JSON that fits the type.
    fn reads_json_string(&mut self, syntax: &Syntax, node: Node) -> bool {
        if self.strictness == Strictness::CostOnly {
            return true;
        }
        self.count_copy_of(node);

        let reads = |json: &str| (syntax.read)(json).is_ok();
        match (node, self.tree.string(node)) {
            (Node::Embedded(_), Some(text)) => reads(text),
            (_, Some(text)) if self.sees_constraints() => reads(text),
            _ if self.strictness == Strictness::Schema => false,
            _ => reads(&self.tree.json(node)),
        }
    }

    fn parses(&self, syntax: &Syntax, text: &str) -> bool {
        match (syntax.read)(text) {
            Ok(_) => true,
            Err(_) if self.repairs() => {
                syntax.format.respell(text).is_some_and(|usual| (syntax.read)(&usual).is_ok())
            }
            Err(ReadError::Misread(_)) => self.strictness == Strictness::Serde,
            Err(_) => false,
        }
    }

    fn parses_bytes(&self, syntax: &Syntax, text: &str) -> bool {
        match syntax.reads_bytes {
            Some(reads) if self.read_by == ReadBy::Shape => {
                reads(text) && (self.strictness == Strictness::Serde || self.parses(syntax, text))
            }
            _ => self.parses(syntax, text),
        }
    }

    fn reads_by_user_code(&mut self, shape: &'static Shape, node: Node, nesting: Nesting) -> bool {
        let outer = std::mem::replace(&mut self.read_by, ReadBy::UserCode);
        let reads = self.reads(shape, node, nesting);
        self.read_by = outer;
        reads
    }

    /// Whether `node` stands for null where a value of `shape` is optional.
    fn means_null(&self, shape: &'static Shape, node: Node) -> bool {
        node == Node::Null || (self.repairs() && is_blank(self.tree, shape, node, None))
    }

    fn reads_boolean(&self, node: Node) -> bool {
        match node {
            Node::True | Node::False => true,
            Node::String(text) => self.repairs() && spelled_boolean(self.tree.text(text)).is_some(),
            _ => false,
        }
    }

    fn reads_integer(&self, integer: &Integer, node: Node) -> bool {
        let Some(json) = self.digits(node).and_then(number::to_json) else {
            return false;
        };
        let Some(digits) = number::whole(&json) else {
            return false;
        };
        integer.takes(&digits) && (self.repairs() || digits == json)
    }

    /// Serde reads a unit variant from `"name"`, and also from `{"name": null}`.
    fn reads_unit_variant(&self, variants: &[Field], node: Node, nesting: Nesting) -> bool {
        let is_name = |name| self.find(variants, self.tree.text(name)).is_some();
        if let Node::String(name) | Node::Bytes(name) = node {
            return is_name(name);
        }
        let mut members = self.tag_members(node, nesting).iter();
        members.any(|member| member.value == Node::Null && is_name(member.key))
    }

    fn reads_list(&mut self, item: &'static Shape, size: Option<usize>, node: Node) -> bool {
        match node {
            // To serde, conformed entries are a map and no list.
            Node::Entries(_) if !item.is_entry() => false,
            Node::Array(items) | Node::Entries(items) => {
                self.reads_children(item, node) && size.is_none_or(|size| size == items.len())
            }
            // To serde, any object may be a map.
            Node::Object(_) if item.is_entry() && self.is_as_lenient_in_form() => {
                item.inheriting_value().is_some_and(|value| self.reads_children(value, node))
            }
            _ => false,
        }
    }

    fn reads_children(&mut self, shape: &'static Shape, container: Node) -> bool {
        self.tree.children(container).all(|child| self.reads(shape, child, Nesting::Own))
    }

    fn reads_object(&mut self, fields: &[Field], object: Node, nesting: Nesting) -> bool {
        let denies_unknown_keys =
            nesting == Nesting::Own && fields.iter().any(|field| field.closed);
        let mut is_given = vec![false; fields.len()];

        for member in self.tree.members_of(object) {
            let Some(index) = self.find(fields, self.tree.text(member.key)) else {
                if denies_unknown_keys {
                    return false;
                }
                continue;
            };
            // A repeated key is left to conforming, which reads each of its values.
            if !is_given[index] && !self.reads_field(&fields[index], member.value) {
                return false;
            }
            is_given[index] = true;
        }

        for (field, is_given) in fields.iter().zip(is_given) {
            let is_satisfied = if field.flattened {
                self.count_copy_of(object);
                self.reads(field.shape, object, Nesting::Flattened)
            } else {
                is_given || field.is_optional()
            };
            if !is_satisfied {
                return false;
            }
        }
        true
    }

    fn reads_field(&mut self, field: &Field, value: Node) -> bool {
        let means_default =
            self.repairs() && field.defaulted && self.means_null(field.shape, value);
        means_default || self.reads(field.shape, value, Nesting::Own)
    }

    /// Serde may read a struct from a map that has a key for each required field.
    fn reads_map_as_struct(&self, fields: &[Field], map: Node) -> bool {
        let tree = self.tree;
        fields.iter().all(|field| {
            let mut keys =
                tree.children(map).filter_map(|entry| tree.string(tree.get(entry, "key")?));
            field.is_optional() || field.flattened || keys.any(|key| field.answers_to(key))
        })
    }

    /// Serde also reads a struct from a list of the values of its fields.
    fn reads_list_as_struct(&mut self, fields: &[Field], items: &[Node]) -> bool {
        for (index, field) in fields.iter().enumerate() {
            let is_satisfied = match items.get(index) {
                Some(item) => !field.flattened && self.reads(field.shape, *item, Nesting::Own),
                None => field.defaulted,
            };
            if !is_satisfied {
                return false;
            }
        }
        items.len() <= fields.len()
    }

    fn reads_enum(
        &mut self,
        tagging: Tagging,
        variants: &[Field],
        node: Node,
        nesting: Nesting,
    ) -> bool {
        let chosen = match tagging {
            Tagging::Untagged => {
                return self.first_variant_to_read(variants, node, nesting).is_some();
            }
            Tagging::External => {
                let mut members = self.tag_members(node, nesting).iter();
                let named =
                    members.find_map(|member| self.find(variants, self.tree.text(member.key)));
                // Without a key it can only be a unit variant, and those come first.
                named.or(Some(0))
            }
            Tagging::Key(tag) => {
                self.count_copy_of(node);
                self.variant_by_tag(variants, node, tag)
            }
        };
        chosen.is_some_and(|index| self.reads(variants[index].shape, node, nesting))
    }

    fn variant_by_tag(&self, variants: &[Field], object: Node, tag: &str) -> Option<usize> {
        let name = self.tree.string(self.tree.get(object, tag)?)?;
        self.find(variants, name).or_else(|| variants.iter().position(takes_unknown_tags))
    }

    fn reads_derived_type(&mut self, def: &Def, node: Node, nesting: Nesting) -> bool {
        let steps_before = self.steps;
        let has_the_form = match (def.shape, node) {
            (Shape::Object(fields), Node::Array(items)) if !self.repairs() => {
                self.reads_list_as_struct(fields, self.tree.items(items))
            }
            _ if def.hook.is_some() => self.reads_by_user_code(def.shape, node, nesting),
            _ => self.reads(def.shape, node, nesting),
        };
        if !has_the_form {
            return false;
        }

        // A failing `try_from` sends serde on to the next variant. Only running it can tell, and it
        // can run only on a value that needs no repair.
        let runs_hooks = !matches!(self.strictness, Strictness::CostOnly | Strictness::Repaired);
        let Some(hook) = def.hook.filter(|_| runs_hooks) else {
            return true;
        };
        let steps_in_hook = self.steps - steps_before;
        self.memo.steps_in_hooks = self.memo.steps_in_hooks.saturating_add(steps_in_hook);
        if self.memo.steps_in_hooks > step_budget(self.tree) {
            return true;
        }
        !matches!(hook(self.tree.at(node)), Err(HookError::Unreadable(_)))
    }
}
