//! [`Checked`]: a part of a value that may be invalid without costing the rest.
//!
//! `value` has the public types. `stored` and `rewound` are how serde writes and reads them. How the
//! decoder finds the invalid parts is told in `parts.rs`.

mod invalid;
mod rewound;
mod stored;
mod value;

#[cfg(feature = "documents")]
pub(crate) use invalid::INVALID_KEY;
pub use invalid::InvalidPart;
pub use value::Checked;
