//! Every check, in the order in which they run.
//!
//! Assumptions come before questions, and the cheaper model first, so that a small budget goes to
//! what matters most.

use super::check::Kind::{Assumption, Comparison, Question};
use super::check::{Check, Kind, Run};
use super::{comparisons, corrections, library, observations, questions};
use crate::budget::{FLASH, PRO};

const NO_MODEL: &str = "";

/// The name that selects every comparison.
pub const COMPARE: &str = "compare";

/// The checks with these names. With no name, all but the comparisons.
pub fn select(names: &[String]) -> Result<Vec<Check>, String> {
    let mut checks = all();
    let is_known = |name: &String| checks.iter().any(|check| answers_to(check, name));
    if !names.iter().all(is_known) {
        return Err("--only names no check; run the command without a key to list them".to_owned());
    }
    if names.is_empty() {
        checks.retain(|check| check.kind != Comparison);
    } else {
        checks.retain(|check| names.iter().any(|name| answers_to(check, name)));
    }
    Ok(checks)
}

fn answers_to(check: &Check, name: &str) -> bool {
    check.name == name || (check.kind == Comparison && name == COMPARE)
}

/// An async function as a [`Run`].
macro_rules! run {
    ($function:path) => {
        |probe| Box::pin($function(probe))
    };
}

/// Collects checks of one kind for one model.
struct Group<'a> {
    checks: &'a mut Vec<Check>,
    kind: Kind,
    model: &'static str,
}

impl<'a> Group<'a> {
    fn new(checks: &'a mut Vec<Check>, kind: Kind, model: &'static str) -> Self {
        Self { checks, kind, model }
    }

    fn check(self, name: &'static str, expected: &'static str, run: Run) -> Self {
        self.checks.push(Check { kind: self.kind, name, model: self.model, expected, run });
        self
    }
}

fn all() -> Vec<Check> {
    let mut checks = Vec::new();
    for model in [FLASH, PRO] {
        Group::new(&mut checks, Assumption, model)
            .check("json", "the right value, without reasoning", run!(library::json))
            .check("tool", "the right value", run!(library::tool))
            .check("tool-thinking", "the right value", run!(library::tool_with_thinking))
            .check("json-schema", "the right value", run!(library::json_schema))
            .check("recursive", "the right tree and list", run!(library::recursive))
            .check("chat", "reasoning, and two right answers", run!(library::chat))
            .check("stream", "three items, then the right list", run!(library::stream))
            .check("patch", "a patch that mends the bad row", run!(corrections::patch))
            .check("blank-reply", "a correction cures it", run!(corrections::blank_reply))
            .check("made-up-calls", "accepted, and the right value", run!(library::made_up_calls))
            .check(
                "blank-reasoning",
                "a call with the right value",
                run!(library::blank_reasoning),
            );
    }
    Group::new(&mut checks, Assumption, NO_MODEL).check(
        "ocr",
        "one page with the right words",
        run!(library::ocr),
    );

    for model in [FLASH, PRO] {
        Group::new(&mut checks, Question, model)
            .check("strict-decoding", "the model can break the schema", run!(questions::decoding))
            .check("one-call", "one call for three items", run!(library::one_call));
    }
    Group::new(&mut checks, Question, FLASH)
        .check("pattern-syntax", "every kind of regex is accepted", run!(questions::patterns))
        .check("defs", "$defs is dropped, and $def is kept", run!(questions::defs))
        .check("tools-and-format", "refused", run!(questions::tools_and_format))
        .check("mixed-tools", "accepted", run!(questions::mixed_tools))
        .check("schema-on-chat", "refused", run!(questions::schema_on_chat))
        .check("forced-thinking", "refused", run!(questions::forced_while_thinking))
        .check("lost-reasoning", "refused", run!(questions::lost_reasoning));
    Group::new(&mut checks, Question, "deepseek-chat").check(
        "old-name",
        "answered by deepseek-flash",
        run!(questions::routed_name),
    );
    Group::new(&mut checks, Question, "deepseek-reasoner").check(
        "old-name",
        "refused",
        run!(questions::retired_name),
    );

    add_comparisons(&mut checks);

    // These read the traffic of all the others, so they come last.
    Group::new(&mut checks, Assumption, NO_MODEL).check(
        "usage",
        "counted, and within the limits",
        run!(observations::usage),
    );
    Group::new(&mut checks, Question, NO_MODEL)
        .check("trace-id", "on every reply", run!(observations::trace_id))
        .check("retry-after", "not sent", run!(observations::retry_after));
    checks
}

fn add_comparisons(checks: &mut Vec<Check>) {
    const ALL_RIGHT: &str = "every row right";
    const ALL_KEPT: &str = "every good row survives";

    for model in [FLASH, PRO] {
        let mut group = Group::new(checks, Comparison, model)
            .check("objects", ALL_RIGHT, run!(comparisons::objects))
            .check("rows", ALL_RIGHT, run!(comparisons::rows))
            .check("temperature-0", ALL_RIGHT, run!(comparisons::at_temperature_zero));
        if model == FLASH {
            group = group.check("no-format", ALL_RIGHT, run!(comparisons::without_response_format));
        }
        group.check("mend-by-patch", ALL_KEPT, run!(corrections::survival_of_patch)).check(
            "mend-by-answer",
            ALL_KEPT,
            run!(corrections::survival_of_whole_answer),
        );
    }
}
