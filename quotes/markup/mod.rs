//! Removes the marks that a reader of a text does not see as part of its words.
//!
//! A model that reads `The fee is **not** due` quotes `The fee is not due`. A text goes in, and a
//! [`Rendered`] text comes out: without Markdown's marks, inline HTML, LaTeX's delimiters and
//! quotation marks, with entities decoded, and with the way back to the original's offsets.
//!
//! Marks that change the meaning stay, such as those of `~~not~~` and the star of `2*3`.

mod entities;
mod marks;
mod rendered;

pub(super) use rendered::{Position, Rendered};
