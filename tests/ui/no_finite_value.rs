use deepseek_typed::prelude::*;
use serde::Deserialize;

#[derive(Deserialize, Schema)]
struct Node {
    next: Box<Node>,
}

#[derive(Deserialize, Schema)]
enum Expr {
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
}

#[derive(Deserialize, Schema)]
struct Chain<T> {
    value: T,
    next: Box<Chain<T>>,
}

#[derive(Deserialize, Schema)]
struct Innocent {
    node: Node,
}

fn main() {}
