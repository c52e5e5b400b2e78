//! Stand-ins for the parts of the standard library that are compiled anew wherever they are used.
//!
//! Each of these is compiled once, which keeps programs small and builds short. Use the standard
//! one only where it is most of the work.

mod boxed;
mod map;
mod set;
mod sort;
mod text;

pub use boxed::Boxed;
pub use map::Map;
pub use set::Set;
pub(crate) use sort::sort_by;
pub use sort::sort_by_key;
pub use text::{contains, replace};
