//! The decoder's entry points, which check the size limits and run the stages in order.

use std::mem;

use super::answer::find_answer;
use super::decoded::Decoded;
use super::limits::{MAX_INPUT_BYTES, MAX_REPLY_BYTES};
use super::options::DecodeOptions;
use super::problem_log::Rejected;
use super::state::DecodeState;
use crate::json::Node;
use crate::outcome::Fatal;
use crate::schema::Root;

/// Decodes the one value that `texts` hold, as the type that `root` describes.
///
/// A reply with several calls of one tool has several texts. They must all give the same value.
pub fn decode<'a>(root: &Root, texts: &[&'a str], options: &DecodeOptions) -> Decoded<'a> {
    let mut state = DecodeState::new(root, texts, options);
    let value = run_stages(&mut state, root, texts).ok();
    Decoded::of(state, value, texts)
}

fn run_stages(state: &mut DecodeState, root: &Root, texts: &[&str]) -> Result<Node, Rejected> {
    check_sizes(state, texts)?;
    let answer = find_answer(state, root, texts)?;
    if !state.repairs.allowed {
        report_repairs_as_problems(state);
    }
    if state.problems.is_empty() { Ok(answer) } else { Err(Rejected) }
}

fn check_sizes(state: &mut DecodeState, texts: &[&str]) -> Result<(), Rejected> {
    if state.options.source.text.len() > MAX_INPUT_BYTES {
        return Err(state.problems.give_up(Fatal::TooLarge, "the input is over 256 MiB"));
    }
    let reply_bytes: usize = texts.iter().map(|text| text.len()).sum();
    if reply_bytes > MAX_REPLY_BYTES {
        return Err(state.problems.give_up(Fatal::TooLarge, "the reply is over 16 MiB"));
    }
    Ok(())
}

/// With repairs off, each one that it took to find and parse the value is a problem.
fn report_repairs_as_problems(state: &mut DecodeState) {
    for repair in mem::take(&mut state.repairs.applied).iter() {
        state.problems.report(&format!("has {repair}; give plain JSON of the given form"));
        state.conformed = None;
    }
}
