//! Sample types and helpers that several test files share. There are no tests here.

pub mod other_host;
pub mod shop;
pub mod ticket;
