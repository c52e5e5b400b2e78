//! Turns the doc comments of an item into the description that the model reads.
//!
//! The comments are split into lines here, and `rustdoc` makes the text from those.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use super::rustdoc::{self, Subject};

/// A description. As tokens, it is a constant expression of type `&str`.
#[derive(Clone, Default)]
pub struct Doc {
    text: String,
    /// The parts that only the compiler can read, such as `include_str!(..)` or the name of a
    /// `const`. They follow `text` as they are.
    constants: Vec<Expr>,
}

impl Doc {
    /// The description that `value` is: a string literal, or any other constant of type `&str`.
    pub fn from_value(value: &Expr) -> Self {
        match ungroup(value) {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                Self { text: text.value(), constants: Vec::new() }
            }
            constant => Self { text: String::new(), constants: vec![constant.clone()] },
        }
    }

    pub fn read(attributes: &[Attribute], subject: Subject) -> Self {
        let mut lines = Vec::new();
        let mut constants = Vec::new();
        for value in attributes.iter().filter_map(doc_value) {
            match value {
                Expr::Lit(ExprLit { lit: Lit::Str(comment), .. }) => {
                    push_lines(&comment.value(), &mut lines);
                }
                other => constants.push(other.clone()),
            }
        }
        Self { text: rustdoc::description(&without_margin(&lines), subject), constants }
    }

    /// Adds `more` as a further sentence or clause.
    pub fn append(&mut self, more: Self) {
        if !self.text.is_empty() && !more.text.is_empty() {
            let separator = if self.text.ends_with('.') { " " } else { "; " };
            self.text.push_str(separator);
        }
        self.text.push_str(&more.text);
        self.constants.extend(more.constants);
    }

    /// The text, unless a part of it comes from a macro or a constant.
    pub fn known_text(&self) -> Option<&str> {
        if self.constants.is_empty() { Some(&self.text) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        self.known_text() == Some("")
    }
}

impl ToTokens for Doc {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { text, constants } = self;
        match constants.as_slice() {
            [] => text.to_tokens(tokens),
            [constant] if text.is_empty() => tokens.extend(quote!(__d::trimmed(#constant))),
            _ => {
                let parts = quote!(&[#text #(, #constants)*]);
                let joined = quote!(__d::Joined::<{ __d::joined_len(#parts) }>::new(#parts));
                tokens.extend(quote!((const { &#joined }).text()));
            }
        }
    }
}

/// The value of `#[doc = value]`, which is what a doc comment is to a macro.
fn doc_value(attribute: &Attribute) -> Option<&Expr> {
    let Meta::NameValue(pair) = &attribute.meta else { return None };
    if pair.path.is_ident("doc") { Some(ungroup(&pair.value)) } else { None }
}

/// A value that came through `macro_rules!` is wrapped in invisible groups.
fn ungroup(mut value: &Expr) -> &Expr {
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    value
}

/// Adds the lines of one comment. Those of a `/** .. */` come out as `///` would give them: without
/// their stars, and without the indentation of the source code.
fn push_lines(comment: &str, lines: &mut Vec<String>) {
    let Some((first, rest)) = comment.split_once('\n') else {
        return lines.push(comment.to_owned());
    };
    lines.push(first.trim_end_matches('\r').to_owned());

    let later: Vec<String> = rest.lines().map(str::to_owned).collect();
    let has_stars = later.iter().all(|line| is_blank(line) || line.trim_start().starts_with('*'));
    let is_block_comment = comment.starts_with(char::is_whitespace);
    if !is_block_comment {
        lines.extend(later);
    } else if has_stars {
        lines.extend(later.iter().map(|line| line.trim_start().replacen('*', "", 1)));
    } else {
        lines.extend(without_margin(&later).iter().map(|line| format!(" {line}")));
    }
}

/// `lines` without the indentation that they all have.
fn without_margin(lines: &[String]) -> Vec<&str> {
    let indentation = |line: &String| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines.iter().filter(|line| !is_blank(line)).map(indentation).min().unwrap_or(0);
    lines.iter().map(|line| if is_blank(line) { "" } else { &line[margin..] }).collect()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

#[cfg(test)]
mod tests {
    fn lines_of(comment: &str) -> String {
        let mut lines = Vec::new();
        super::push_lines(comment, &mut lines);
        super::without_margin(&lines).join("|")
    }

    #[test]
    fn stars_are_a_margin_only_if_every_line_has_one() {
        assert_eq!(lines_of("\n * a\n *   b"), "|a|  b");
        assert_eq!(lines_of("\n a\n * b"), "|a|* b");
        assert_eq!(lines_of(" * b"), "* b");
    }

    #[test]
    fn a_block_comment_loses_the_indentation_of_the_source() {
        assert_eq!(lines_of(" a\r\n        b\r\n          c\r\n    "), "a|b|  c|");
    }
}
