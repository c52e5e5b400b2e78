//! Runs a type's own checks, `try_from` and `validate`, while the path of the value is known.
//!
//! That means letting serde build the value. Serde takes exponential time on some replies, so its
//! cost is checked first, here and before the whole answer is handed over.

use super::serde_model::SerdeModel;
use crate::decode::options::TextKind;
use crate::decode::problem_log::Rejected;
use crate::decode::state::DecodeState;
use crate::json::Node;
use crate::outcome::Fatal;
use crate::schema::shape::{Hook, HookError, Shape};

/// Runs `hook` on a conformed value of `shape`, and logs what it objects to.
pub(super) fn run(
    state: &mut DecodeState,
    serde: &mut SerdeModel,
    hook: Hook,
    shape: &'static Shape,
    node: Node,
) {
    if check_serde_cost(state, serde, shape, node).is_err() {
        return;
    }
    match hook(state.tree.at(node)) {
        Ok(()) => {}
        // Building the whole answer meets this error again, and reports it as the program's mistake.
        Err(HookError::Unreadable(error)) if error.misdeclared() => {}
        Err(HookError::Unreadable(error)) => {
            state.problems.report_under(error.segments(), &error.to_string());
        }
        Err(HookError::Invalid(_)) if state.options.skip_validate => {}
        Err(HookError::Invalid(message)) => state.problems.report(&message),
    }
}

/// Gives up unless serde can read `node` in time and memory that are linear in the reply.
pub(super) fn check_serde_cost(
    state: &mut DecodeState,
    serde: &mut SerdeModel,
    shape: &'static Shape,
    node: Node,
) -> Result<(), Rejected> {
    if state.options.kind == TextKind::Unfinished || serde.is_affordable(&state.tree, shape, node) {
        return Ok(());
    }
    let message = "enums nest too deeply here for serde to read them in linear time; \
                   use externally tagged ones";
    Err(state.problems.give_up(Fatal::TooLarge, message))
}
