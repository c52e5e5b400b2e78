//! Puts words that a page's layout has parted side by side again.
//!
//! A reader follows a wrapped cell down its column, and a sentence past the page's footer. So the
//! text is copied in each of those two orders, and a copy is searched like any other text.
//!
//! - `lines` splits the text into lines, and `margins` finds the headers and footers among them.
//! - `cells` splits the other lines at their gutters, and `columns` joins each cell to the one below.
//! - `sections` ends a row's label where the next section's name starts.
//! - `reflowed` holds a copy, with the way back to the original.

mod cells;
mod columns;
mod lines;
mod margins;
mod piece;
mod reflowed;
mod sections;

pub(super) use reflowed::{Reflowed, reflow};
