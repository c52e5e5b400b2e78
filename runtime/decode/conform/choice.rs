//! Conforms a string that must be one of a list: the name of a unit variant, or a run-time choice.
//!
//! The name comes out as the list spells it. Another spelling is accepted only if one name fits.

use super::mismatch::mismatch;
use super::nearest::nearest;
use crate::decode::artefact::Artefact;
use crate::decode::state::DecodeState;
use crate::json::Node;
use crate::outcome::{Repair, excerpt};
use crate::schema::choices::Choices;
use crate::schema::names;
use crate::schema::plain_form::PlainForm;
use crate::schema::shape::Field;

/// How much of a list of choices a message shows.
const MAX_LIST_SHOWN: usize = 300;

/// How the reply spelled a name.
#[derive(Clone, Copy, PartialEq)]
enum Spelling {
    /// As the list has it, or as one of serde's aliases.
    Exact,
    /// In another letter case, or another Unicode form.
    Loose,
}

/// Reads the name of one of `variants`. An unknown name stands for the variant at `other`, which
/// has `#[serde(other)]`.
pub(super) fn unit_variant(
    state: &mut DecodeState,
    variants: &[Field],
    other: Option<usize>,
    node: Node,
) -> Option<Node> {
    let written = state.tree.scalar(node)?;
    let is_string = matches!(node, Node::String(_));
    if is_string && variants.iter().any(|variant| variant.key.raw == written) {
        return Some(node);
    }

    if let Some(index) = names::find_variant(variants, written) {
        let variant = &variants[index];
        let spelling = if variant.answers_to(written) { Spelling::Exact } else { Spelling::Loose };
        return respell(state, node, variant.key.raw, spelling);
    }

    if let Some(other) = other
        && is_string
        && is_new_name(state, variants, written)
        && state.repairs.permit(Repair::OtherVariant)
    {
        return Some(Node::String(state.tree.add_text(variants[other].key.raw)));
    }

    report_wrong_choice(
        state,
        variants.iter().map(|variant| variant.key.raw),
        names::plain_form_for(variants),
        node,
    );
    None
}

/// Whether `name` is meant for the variant that takes unknown names. `High.` is not: it is a failed
/// try at `high`.
pub(super) fn is_new_name(state: &DecodeState, variants: &[Field], name: &str) -> bool {
    !names::resembles(variants, name) && Artefact::find(name, state.options.source).is_none()
}

/// Reads one of the values that the caller gave for `#[deepseek(choices = "..")]`.
pub(super) fn run_time_choice(
    state: &mut DecodeState,
    choices: &Choices,
    node: Node,
) -> Option<Node> {
    let written = state.tree.scalar(node)?;
    let values = choices.values.iter().map(String::as_str);

    if let Some(value) = values.clone().find(|value| *value == written) {
        return respell(state, node, value, Spelling::Exact);
    }
    if let Some(index) =
        names::find_loosely(&mut values.clone().enumerate(), choices.plain_form, written)
    {
        return respell(state, node, &choices.values[index], Spelling::Loose);
    }

    report_wrong_choice(state, values, choices.plain_form, node);
    None
}

fn report_wrong_choice<'a>(
    state: &mut DecodeState,
    choices: impl Iterator<Item = &'a str>,
    plain_form: PlainForm,
    written: Node,
) {
    if state.problems.is_recording() {
        state.problems.report(&wrong_choice(state, choices, plain_form, written));
    }
}

/// The message for a value that is none of `choices`. It lists them all if they fit, and otherwise
/// those that are nearest to what was written.
pub(super) fn wrong_choice<'a>(
    state: &DecodeState,
    choices: impl Iterator<Item = &'a str>,
    plain_form: PlainForm,
    written: Node,
) -> String {
    let tree = &state.tree;
    let choices: Vec<_> = choices.collect();
    let listed = names::quoted(&mut choices.iter().copied());
    let is_long = choices.len() > names::MAX_LISTED || listed.chars().count() > MAX_LIST_SHOWN;

    // Ranking a long list is costly, so only the problems that a correction shows get it.
    if is_long
        && state.problems.is_next_shown()
        && let Some(text) = tree.scalar(written)
    {
        let nearest = nearest(&choices, plain_form, text);
        if !nearest.is_empty() {
            let problem = mismatch(&format!("one of the {} choices", choices.len()), tree, written);
            return format!(
                "{problem}; the nearest are {}",
                names::quoted(&mut nearest.into_iter())
            );
        }
    }
    mismatch(&format!("one of {}", excerpt(&listed, MAX_LIST_SHOWN)), tree, written)
}

/// The string `name` in place of the `written` node, if the repair that this takes is allowed.
fn respell(state: &mut DecodeState, written: Node, name: &str, spelling: Spelling) -> Option<Node> {
    let permitted = match written {
        Node::String(text) if state.tree.text(text) == name => return Some(written),
        Node::String(_) if spelling == Spelling::Exact => true,
        // 404 for the name "404"
        _ if spelling == Spelling::Exact => state.repairs.permit(Repair::Unquoted),
        _ => state.repairs.permit(Repair::Case),
    };
    permitted.then(|| Node::String(state.tree.add_text(name)))
}
