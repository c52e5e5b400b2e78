//! Names the parts of a value that a person should look at.
//!
//! Each of these is often a mistake of the model and sometimes right, so none causes a retry.
//!
//! - `outline` reduces the value to its items and their values.
//! - `located` finds the row of each item.
//! - `items` finds an item that repeats another, or that has a quote from another's row. `figures`
//!   does the same for numbers and dates.
//! - `guesses` finds a quote whose place was a guess.

mod figures;
mod guesses;
mod items;
mod located;
mod outline;

use deepseek_typed_runtime::{Finished, Problem, Search};

use super::rows::Rows;

/// The warnings about `value`, which came from the text that has these `rows` and this `search`.
/// That starts at the byte `offset` of the text that the spans are in.
pub(super) fn warnings(
    value: &Finished,
    offset: usize,
    rows: &Rows,
    search: &dyn Search,
) -> Vec<Problem> {
    let outline = outline::Outline::of(value, offset);
    let mut warnings = items::warnings(&outline, rows, search);
    warnings.extend(guesses::warnings(&outline, rows, search));
    warnings
}
