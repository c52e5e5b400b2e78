//! Conforms null, booleans, numbers and strings.
//!
//! Each function returns the node as serde should see it, or `None` if it cannot be read as that
//! kind of value.

use std::borrow::Cow;
use std::str::FromStr;

use super::escapes;
use super::json_string::json_string;
use super::mismatch::mismatch;
use crate::decode::artefact::{Artefact, input_names_format};
use crate::decode::format_echo;
use crate::decode::options::TextKind;
use crate::decode::state::DecodeState;
use crate::json::{ByteRange, Node, Tree, number};
use crate::outcome::{Repair, Segment};
use crate::schema::choices::Choices;
use crate::schema::format::Format;
use crate::schema::names;
use crate::schema::position::Position;
use crate::schema::rules::Rules;
use crate::schema::shape::{Integer, Shape, Syntax};
use crate::schema::view::View;

/// A number of fewer digits than this, with no exponent, is finite even as an `f32`.
const SURELY_FINITE_DIGITS: usize = 30;

/// The longest string that may stand for null: the word itself, or a few spaces.
const MAX_NULL_BYTES: usize = "null".len();

/// Reads null, or the string `"null"` where that could not be a value of `shape`.
#[inline]
pub(super) fn null(state: &mut DecodeState, shape: &'static Shape, node: Node) -> Option<Node> {
    if node == Node::Null {
        return Some(node);
    }
    let Node::String(text) = node else {
        return None;
    };
    let spells_null = text.len() == MAX_NULL_BYTES
        && state.tree.text(text) == "null"
        && !takes_the_word_null(shape);
    if spells_null && state.repairs.permit(Repair::Stringified) { Some(Node::Null) } else { None }
}

fn takes_the_word_null(shape: &'static Shape) -> bool {
    match shape.present() {
        Shape::String(None) | Shape::Union { .. } => true,
        Shape::Choice { names, .. } => names::find(names, "null").is_some(),
        shape => shape.is(Format::Quote) || shape.is(Format::Json),
    }
}

/// Whether `node` is an empty string that says "none", because it could not be a value of `shape`.
/// `choices` is the run-time list that a string must come from, if there is one.
#[inline]
pub(super) fn is_blank(
    tree: &Tree,
    shape: &'static Shape,
    node: Node,
    choices: Option<&Choices>,
) -> bool {
    let Node::String(text) = node else {
        return false;
    };
    if text.len() > MAX_NULL_BYTES {
        return false;
    }
    let text = tree.text(text);
    text.bytes().all(|byte| byte == b' ') && !takes_blank(shape, text, choices)
}

#[cold]
fn takes_blank(shape: &'static Shape, blank: &str, choices: Option<&Choices>) -> bool {
    if let Some(choices) = choices {
        return choices.values.iter().any(|value| value == blank);
    }
    if View::bare(shape).rules.format.is_some() {
        return false;
    }
    shape.may_be(&|shape| match shape {
        Shape::Null | Shape::Bool | Shape::Integer(_) | Shape::Float { .. } => false,
        Shape::String(Some(syntax)) => syntax.format.accepts(blank),
        Shape::Choice { names, .. } => names.iter().any(|name| name.answers_to(blank)),
        _ => true,
    })
}

/// Reads a boolean, or a string such as `"TRUE"`.
pub(super) fn boolean(state: &mut DecodeState, node: Node) -> Option<Node> {
    if matches!(node, Node::True | Node::False) {
        return Some(node);
    }
    let value = spelled_boolean(state.tree.string(node)?)?;
    if !state.repairs.permit(Repair::Stringified) {
        return None;
    }
    Some(if value { Node::True } else { Node::False })
}

/// The boolean that a string spells, in any letter case.
pub(super) fn spelled_boolean(text: &str) -> Option<bool> {
    text.trim().to_ascii_lowercase().parse().ok()
}

/// Reads a whole number within the type's range. `12.0` and `"12"` count as 12.
pub(super) fn integer(state: &mut DecodeState, integer: &Integer, node: Node) -> Option<Node> {
    let span = json_number(state, node)?;
    let written = state.tree.text_inlined(span);
    let digits = number::whole(written)?;
    if !integer.takes(&digits) {
        report_out_of_range(state, integer, node);
        return None;
    }

    let Cow::Owned(respelled) = digits else {
        return Some(Node::Number(span));
    };
    // `-0` is a JSON integer, so writing it as `0` for serde is no repair.
    if written != "-0" && !state.repairs.permit(Repair::LooseNumber) {
        return None;
    }
    Some(Node::Number(state.tree.add_text(&respelled)))
}

/// Names the field's own `range`. Told that of the Rust type, a model may answer within it and be
/// rejected again.
#[cold]
fn report_out_of_range(state: &mut DecodeState, integer: &Integer, node: Node) {
    if !state.problems.is_recording() {
        return;
    }
    let position = Position::root(state.root.object).at(state.problems.path().iter().copied());
    let is_integer = |shape: &Shape| matches!(shape, Shape::Integer(_));
    let view = position.as_ref().and_then(|position| position.only_view(is_integer));
    let rules = view.map_or(Rules::NONE, |view| view.rules);

    let range = rules.integer_range(integer);
    let max = if rules.max.is_some() { range.max.to_string() } else { integer.max.to_string() };
    let mut expected = format!("a whole number from {} to {max}", range.min);
    if integer.nonzero && range.min < 0 {
        expected += " other than 0";
    }
    state.problems.report(&mismatch(&expected, &state.tree, node));
}

/// Reads a number that is finite as an `F`, which is `f32` or `f64`.
pub(super) fn float<F: FromStr + Into<f64>>(state: &mut DecodeState, node: Node) -> Option<Node> {
    let span = json_number(state, node)?;
    let digits = state.tree.text_inlined(span);

    let has_exponent = digits.bytes().any(|byte| matches!(byte, b'e' | b'E'));
    let surely_finite = digits.len() < SURELY_FINITE_DIGITS && !has_exponent;
    if !surely_finite && !digits.parse::<F>().is_ok_and(|value| value.into().is_finite()) {
        state.problems.report(&mismatch("a smaller number", &state.tree, node));
    }
    Some(Node::Number(span))
}

/// The text, in strict JSON, of a number or of a string that holds nothing but one.
#[inline]
fn json_number(state: &mut DecodeState, node: Node) -> Option<ByteRange> {
    match node {
        Node::Number(span) if number::is_json(state.tree.text_inlined(span)) => Some(span),
        _ => repair_number(state, node),
    }
}

fn repair_number(state: &mut DecodeState, node: Node) -> Option<ByteRange> {
    let (Node::Number(span) | Node::String(span)) = node else {
        return None;
    };
    let json = number::to_json(state.tree.text(span).trim_ascii())?.into_owned();

    let is_quoted = matches!(node, Node::String(_));
    if is_quoted && point_may_group_thousands(&json) {
        return None;
    }
    let repair = if is_quoted { Repair::Stringified } else { Repair::LooseNumber };
    if !state.repairs.permit(repair) {
        return None;
    }
    Some(state.tree.add_text(&json))
}

/// In much of the world, the text `1.500` means fifteen hundred.
fn point_may_group_thousands(json: &str) -> bool {
    let Some((whole, fraction)) = json.trim_start_matches('-').split_once('.') else {
        return false;
    };
    whole != "0" && whole.len() <= 3 && fraction.len() == 3 && !fraction.contains(['e', 'E'])
}

/// Reads a string. With a `syntax`, it must parse as that type, such as a date.
pub(super) fn string(state: &mut DecodeState, syntax: Option<&Syntax>, node: Node) -> Option<Node> {
    if let Some(syntax) = syntax
        && syntax.format == Format::Json
    {
        return json_string(state, syntax, node);
    }

    let span = match node {
        Node::String(span) => span,
        Node::Number(span) => {
            let is_lossless = number_keeps_its_text(state.tree.text(span), syntax);
            if !is_lossless || !state.repairs.permit(Repair::Unquoted) {
                return None;
            }
            span
        }
        _ => return None,
    };
    if let Some(syntax) = syntax {
        return parsed_string(state, syntax, span, node);
    }
    if state.is_suspect(span) {
        return Some(suspect_string(state, span));
    }
    Some(Node::String(span))
}

/// Repairs the escapes of a string, and logs any artefact in it.
#[inline(never)]
fn suspect_string(state: &mut DecodeState, span: ByteRange) -> Node {
    let Some(span) = escapes::mend(state, span) else {
        return Node::String(span);
    };
    let source = state.options.source;
    let text = state.tree.text(span);
    if is_format_echo(state, text) {
        state.problems.report(Artefact::FormatEcho.message());
    } else if let Some(artefact) = Artefact::find(text, source) {
        state.problems.report(artefact.message());
    }
    Node::String(span)
}

/// Whether the echo of the response format has taken the place of the type's own `type`.
fn is_format_echo(state: &DecodeState, text: &str) -> bool {
    text == format_echo::VALUE
        && matches!(state.problems.path().last(), Some(Segment::Key(format_echo::KEY)))
        && state.options.may_echo_format
        && !input_names_format(state.options.source)
}

/// Whether a number can stand for a string. The version `1.10` may have become `1.1` on its way to
/// being a number, and only a decimal does not mind that.
fn number_keeps_its_text(number: &str, syntax: Option<&Syntax>) -> bool {
    let is_decimal = syntax.is_some_and(|syntax| syntax.format == Format::Decimal);
    is_decimal || number.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit())
}

fn parsed_string(
    state: &mut DecodeState,
    syntax: &Syntax,
    span: ByteRange,
    written: Node,
) -> Option<Node> {
    match (syntax.read)(state.tree.text(span)) {
        Ok(Cow::Borrowed(_)) => Some(Node::String(span)),
        Ok(Cow::Owned(respelled)) => Some(Node::String(state.tree.add_text(&respelled))),
        Err(error) => {
            let usual = in_usual_form(state, syntax.format, span);
            if usual != span {
                return parsed_string(state, syntax, usual, written);
            }
            let reason = error.reason()?;
            let message = mismatch(syntax.format.words(), &state.tree, written);
            state.problems.report(&format!("{message} ({reason})"));
            None
        }
    }
}

/// The text at `span` as `format` spells it, if it is in a loose form with one reading.
#[inline]
pub(super) fn in_usual_form(state: &mut DecodeState, format: Format, span: ByteRange) -> ByteRange {
    let repair = if format == Format::Decimal { Repair::LooseNumber } else { Repair::LooseDate };
    match format.respell(state.tree.text(span)) {
        // Serde's own spelling of a value needs no repair.
        Some(usual)
            if state.options.kind == TextKind::Serialized || state.repairs.permit(repair) =>
        {
            state.tree.add_text(&usual)
        }
        _ => span,
    }
}

#[cfg(test)]
mod tests {
    use super::point_may_group_thousands;

    #[test]
    fn only_three_digits_after_a_short_whole_part_may_be_thousands() {
        let numbers = ["1.500", "-12.000", "0.125", "1234.500", "1.50", "1.5e3", "1500"];
        let ambiguous: Vec<_> =
            numbers.into_iter().filter(|json| point_may_group_thousands(json)).collect();

        assert_eq!(ambiguous, ["1.500", "-12.000"]);
    }
}
