//! Settles on the one answer that a reply gives.
//!
//! The texts of a reply go in, and a conformed value comes out. Models repeat themselves, so a reply
//! may hold several values. They must all be equal, because the decoder never picks one of two.

use super::artefact::input_names_format;
use super::conform::Conformer;
use super::format_echo;
use super::locate::{Candidate, LocateError, ScanError, locate, locate_with_echo};
use super::options::TextKind;
use super::problem_log::Rejected;
use super::state::DecodeState;
use super::syntax::SyntaxError;
use super::table::Table;
use super::wrappers::{is_map, unwrap};
use crate::json::{Node, Segment, Tree};
use crate::outcome::{Repair, excerpt};
use crate::schema::Root;
use crate::schema::shape::Shape;

/// How many characters a message shows before the place of a syntax error, and how many in all.
const CONTEXT_BEFORE_ERROR: usize = 24;
const CONTEXT_AROUND_ERROR: usize = 48;

pub(super) fn find_answer(
    state: &mut DecodeState,
    root: &Root,
    texts: &[&str],
) -> Result<Node, Rejected> {
    let values = collect_values(state, root, texts)?;

    // From here on, every problem is with the value inside the root's wrapper.
    if let Some(wrapper) = root.wrapper {
        state.problems.enter(Segment::Key(wrapper));
    }
    let answer = conform_all_to_one(state, root, &values)?;

    // The same item given twice may be one item or two.
    if state.repairs.has(Repair::LoneItem) && state.repairs.has(Repair::Repeated) {
        let message = "an item is given twice outside a list; give every item in one list";
        state.conformed = None;
        return Err(state.problems.reject(message));
    }
    Ok(answer)
}

/// Every value in `texts`, without its wrappers.
fn collect_values(
    state: &mut DecodeState,
    root: &Root,
    texts: &[&str],
) -> Result<Vec<Node>, Rejected> {
    let wants_list = matches!(root.shape.present(), Shape::List { .. });
    let mut values = Vec::new();
    // Two lists without their wrapper, or two items without a list, may be parts of one list.
    let mut may_be_part_of_list = false;

    for text in texts {
        for candidate in locate_candidates(state, root, text)? {
            if let Some(tool) = candidate.tool
                && !root.is_named(tool)
            {
                return Err(state.problems.reject(&root.wrong_tool(tool)));
            }
            let mut value = unwrap(state, root, candidate.node)?;
            if let Some(table) = Table::of(state, value) {
                value = table.read(state)?;
            }
            if state.options.kind == TextKind::Unfinished {
                value = without_possible_echo(&mut state.tree, root, value);
            }
            values.push(value);

            if wants_list {
                let is_lone_item =
                    !is_map(root.shape) && !matches!(value, Node::Array(_) | Node::Null);
                if is_lone_item {
                    check_item_stands_alone(state)?;
                }
                may_be_part_of_list |= is_lone_item || value == candidate.node;
            }
        }
    }

    if may_be_part_of_list && values.len() > 1 {
        let message = "the reply holds several values; give every item in one list";
        return Err(state.problems.reject(message));
    }
    Ok(values)
}

/// One item counts as a list of one only if nothing hints at other items.
fn check_item_stands_alone(state: &mut DecodeState) -> Result<(), Rejected> {
    // 1. five nuts
    // 2. {"name": "bolt"}
    if state.repairs.has(Repair::Prose) {
        return Err(state.problems.reject("expected a list, got one item beside other text"));
    }
    // {"name": "bolt"}] is the end of a list whose start is lost.
    if state.repairs.has(Repair::SurplusCloser) {
        return Err(state.problems.reject("expected a list, got only the end of one"));
    }
    Ok(())
}

/// The values in one text, of which there is at least one.
fn locate_candidates<'t>(
    state: &mut DecodeState,
    root: &Root,
    text: &'t str,
) -> Result<Vec<Candidate<'t>>, Rejected> {
    if text.trim_start().is_empty() {
        return Err(state.problems.reject("the reply is empty"));
    }
    let mut located = locate(text, root, &mut state.tree)
        .map_err(|error| reject_unreadable(state, text, &error))?;

    let has_only_echo = located.candidates.is_empty() && located.repairs.has(Repair::FormatEcho);
    if has_only_echo {
        if !echo_may_be_answer(state, root) {
            return Err(state.problems.reject("the reply is empty"));
        }
        located = locate_with_echo(text, root, &mut state.tree)
            .map_err(|error| reject_unreadable(state, text, &error))?;
    }
    if located.candidates.is_empty() {
        return Err(state.problems.reject("found no JSON value of the given form"));
    }
    state.repairs.record_all(located.repairs);
    Ok(located.candidates)
}

/// Whether `{"type": "json_object"}` is a value of the type that the model had a reason to give.
fn echo_may_be_answer(state: &DecodeState, root: &Root) -> bool {
    root.has_own_key(format_echo::KEY)
        && (!state.options.may_echo_format
            || input_names_format(state.options.source)
            || format_echo::is_a_variant(root))
}

/// A snapshot has no input by which to tell an echo from a value, so it shows neither.
fn without_possible_echo(tree: &mut Tree, root: &Root, value: Node) -> Node {
    let has_echo = tree.members_of(value).iter().any(|member| format_echo::is_member(tree, member));
    if !has_echo || format_echo::is_a_variant(root) {
        return value;
    }
    let others = format_echo::other_members(tree, value);
    tree.add_object(&others)
}

fn reject_unreadable(state: &mut DecodeState, text: &str, error: &LocateError) -> Rejected {
    let before = &text[..text.floor_char_boundary(error.at)];
    let start = before.char_indices().nth_back(CONTEXT_BEFORE_ERROR - 1).map_or(0, |(at, _)| at);
    let near = excerpt(&text[start..], CONTEXT_AROUND_ERROR);
    let stray = |what: &str| format!("{what} near `{near}`; give one JSON value and nothing else");

    let message = match error.cause {
        ScanError::Syntax(SyntaxError::TooDeep) => return state.problems.give_up_on_depth(),
        ScanError::Syntax(SyntaxError::CutOff) => "the JSON ends before it is complete".to_owned(),
        ScanError::Syntax(SyntaxError::Expected(expected)) => {
            format!("invalid JSON near `{near}`: expected {}", expected.words())
        }
        ScanError::ParameterOutsideCall => {
            format!("invalid JSON near `{near}`: expected parameters inside a call")
        }
        ScanError::MalformedCall => {
            format!("invalid JSON near `{near}`: expected a call with every parameter closed")
        }
        ScanError::PossibleSecondAnswer => stray("there may be another answer, or a part of one,"),
        ScanError::ValueInSentence => stray("a value stands in mid-sentence"),
        ScanError::BracketsInProse => stray("brackets that may be a part of the text stand"),
        ScanError::ReasoningAfterAnswer => stray("reasoning goes on after the answer"),
    };
    state.problems.reject(&message)
}

/// Conforms every value, and returns the first if they all mean the same.
fn conform_all_to_one(
    state: &mut DecodeState,
    root: &Root,
    values: &[Node],
) -> Result<Node, Rejected> {
    let Some((first, repeats)) = values.split_first() else {
        return Err(Rejected);
    };
    let mut conformer = Conformer::new(state);
    let answer = conformer.conform_answer(root.shape, *first)?;
    if repeats.is_empty() {
        return Ok(answer);
    }

    let canonical = conformer.state.tree.canonical(answer);
    for repeat in repeats {
        conformer.state.repairs.record(Repair::Repeated);
        let repeat = conformer.conform_answer(root.shape, *repeat);
        if !repeat.is_ok_and(|repeat| conformer.state.tree.canonical(repeat) == canonical) {
            let message = "the reply holds two different answers; give exactly one";
            return Err(state.reject_whole(message));
        }
    }
    Ok(answer)
}
