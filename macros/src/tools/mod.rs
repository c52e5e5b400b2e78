//! `#[tools(ShopTools)]`: makes a tool of each method of an impl block.
//!
//! `arguments` parses the attribute, `method` reads the methods, and `items` writes a struct for
//! each method and an enum of those. They carry this crate's derives, which do the checking.

mod arguments;
mod items;
mod method;

pub use items::expand;
