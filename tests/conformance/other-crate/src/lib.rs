//! Types for another crate to nest, derived under another name for deepseek-typed.
#![forbid(unsafe_code)]
#![warn(clippy::pedantic)]

use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize, renamed::JsonOutput)]
#[deepseek(crate = renamed)]
pub struct Node {
    #[deepseek(pattern = "^[a-z]+$", example = "leaf")]
    label: String,
    next: Option<Box<Node>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, renamed::Schema)]
#[deepseek(crate = renamed)]
pub struct Carton<T> {
    contents: Vec<T>,
}
