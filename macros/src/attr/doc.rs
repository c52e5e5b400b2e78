//! Turns the doc comments of an item into the description that the model reads.
//!
//! The comment is split into lines, `rustdoc` drops those that only a programmer needs, the rest is
//! joined into paragraphs, and `links` replaces each link by its words.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, ExprPath, Lit, Meta};

use super::links;
use super::rustdoc::{self, Subject};

/// A description. As tokens, it is a constant expression of type `&str`.
#[derive(Clone, Default)]
pub struct Doc {
    text: String,
    /// The values of attributes such as `#[doc = include_str!(..)]`. Only the compiler can expand
    /// them, so they follow `text` as they are.
    macro_calls: Vec<Expr>,
    /// A `const` that holds the whole description. The other two fields are then empty.
    constant: Option<ExprPath>,
}

impl Doc {
    pub fn from_text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn from_macro_call(call: Expr) -> Self {
        Self { macro_calls: vec![call], ..Self::default() }
    }

    pub fn from_constant(path: ExprPath) -> Self {
        Self { constant: Some(path), ..Self::default() }
    }

    pub fn read(attributes: &[Attribute], subject: Subject) -> Self {
        let mut lines = Vec::new();
        let mut macro_calls = Vec::new();
        for value in attributes.iter().filter_map(doc_value) {
            match value {
                Expr::Lit(ExprLit { lit: Lit::Str(comment), .. }) => {
                    lines.extend(comment_lines(&comment.value()));
                }
                other => macro_calls.push(other.clone()),
            }
        }

        let prose = rustdoc::prose(&lines, subject);
        let text = links::remove(&join_paragraphs(&prose));
        Self { text, macro_calls, constant: None }
    }

    /// Adds `more` as a further sentence or clause.
    ///
    /// `concat!` cannot join a `const` to other text. In that case the constant is left out, and
    /// is returned as the error.
    pub fn append(&mut self, more: Self) -> Result<(), ExprPath> {
        if more.is_empty() {
            return Ok(());
        }
        if self.is_empty() {
            *self = more;
            return Ok(());
        }
        if let Some(constant) = more.constant {
            return Err(constant);
        }
        if let Some(constant) = self.constant.take() {
            *self = more;
            return Err(constant);
        }

        if !self.text.is_empty() && !more.text.is_empty() {
            let separator = if self.text.ends_with('.') { " " } else { "; " };
            self.text.push_str(separator);
        }
        self.text.push_str(&more.text);
        self.macro_calls.extend(more.macro_calls);
        Ok(())
    }

    /// The text, unless a part of it comes from a macro or a constant.
    pub fn known_text(&self) -> Option<&str> {
        let is_known = self.macro_calls.is_empty() && self.constant.is_none();
        if is_known { Some(&self.text) } else { None }
    }

    fn is_empty(&self) -> bool {
        self.known_text() == Some("")
    }
}

impl ToTokens for Doc {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { text, macro_calls, constant } = self;
        if let Some(constant) = constant {
            constant.to_tokens(tokens);
        } else if macro_calls.is_empty() {
            text.to_tokens(tokens);
        } else {
            tokens.extend(quote!(::core::concat!(#text #(, " ", #macro_calls)*).trim_ascii()));
        }
    }
}

/// The value of `#[doc = value]`, which is what a doc comment is to a macro.
fn doc_value(attribute: &Attribute) -> Option<&Expr> {
    let Meta::NameValue(pair) = &attribute.meta else { return None };
    if !pair.path.is_ident("doc") {
        return None;
    }

    // A value that came through `macro_rules!` is wrapped in invisible groups.
    let mut value = &pair.value;
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    Some(value)
}

/// The trimmed lines of one comment, without the margin of stars that a `/** .. */` may have.
fn comment_lines(comment: &str) -> Vec<String> {
    let has_margin = has_star_margin(comment);
    let mut lines = Vec::new();
    for line in comment.split('\n') {
        let mut line = line.trim();
        if has_margin && let Some(rest) = line.strip_prefix('*') {
            line = rest.trim();
        }
        lines.push(line.to_owned());
    }
    lines
}

fn has_star_margin(comment: &str) -> bool {
    let mut later_lines = comment.lines().skip(1).map(str::trim);
    comment.contains('\n') && later_lines.all(|line| line.is_empty() || line.starts_with('*'))
}

/// Joins the lines of a paragraph with spaces. A paragraph or a list item starts a new line.
fn join_paragraphs(lines: &[&str]) -> String {
    let mut text = String::new();
    let mut after_blank = false;
    for line in lines {
        if line.is_empty() {
            after_blank = true;
            continue;
        }

        if !text.is_empty() {
            let is_list_item = line.starts_with("- ") || line.starts_with("* ");
            text.push(if after_blank || is_list_item { '\n' } else { ' ' });
        }
        text.push_str(line);
        after_blank = false;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_join_but_paragraphs_and_list_items_do_not() {
        let lines = ["One", "two.", "", "", "Three:", "- a", "* b"];
        assert_eq!(join_paragraphs(&lines), "One two.\nThree:\n- a\n* b");
    }

    #[test]
    fn stars_are_a_margin_only_if_every_line_has_one() {
        assert_eq!(comment_lines("\n * a\n * b"), ["", "a", "b"]);
        assert_eq!(comment_lines("\n a\n * b"), ["", "a", "* b"]);
        assert_eq!(comment_lines(" * b"), ["* b"]);
    }
}
