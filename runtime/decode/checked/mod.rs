//! [`Checked`]: a part of a value that may be invalid without costing the rest.
//!
//! `value` has the public types. `stored` and `rewound` are how serde writes and reads them. How the
//! decoder finds the invalid parts is told in `parts.rs`.

mod invalid;
mod rewound;
mod stored;
mod value;

pub use invalid::{INVALID_KEY, InvalidPart};
pub use value::Checked;
