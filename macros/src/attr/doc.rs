//! Turns doc comments into a description.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use super::rustdoc;

#[derive(Clone, Default)]
pub struct Doc {
    text: String,
    /// Doc attributes that hold a macro such as `include_str!`, whose text is not known yet.
    computed: Vec<Expr>,
}

impl Doc {
    pub fn from_text(text: String) -> Self {
        Self { text, computed: Vec::new() }
    }

    /// Joins the lines of a paragraph, and keeps a break before a paragraph or a list item.
    pub fn read(attributes: &[Attribute]) -> Self {
        let mut doc = Self::default();
        let mut lines = Vec::new();
        for attribute in attributes {
            let Meta::NameValue(pair) = &attribute.meta else { continue };
            if !pair.path.is_ident("doc") {
                continue;
            }
            let mut value = &pair.value;
            while let Expr::Group(group) = value {
                value = &group.expr;
            }
            let Expr::Lit(ExprLit { lit: Lit::Str(comment), .. }) = value else {
                doc.computed.push(value.clone());
                continue;
            };
            let comment = comment.value();
            let mut inner_lines =
                comment.lines().skip(1).map(str::trim).filter(|line| !line.is_empty());
            let starred = comment.contains('\n') && inner_lines.all(|line| line.starts_with('*'));
            let bare = |line: &str| {
                if starred { line.strip_prefix('*').unwrap_or(line).trim() } else { line }
                    .to_owned()
            };
            lines.extend(comment.split('\n').map(str::trim).map(bare));
        }
        let mut after_blank = false;
        for line in rustdoc::prose(&lines) {
            if !line.is_empty() && !doc.text.is_empty() {
                let breaks = after_blank || line.starts_with("- ") || line.starts_with("* ");
                doc.text.push(if breaks { '\n' } else { ' ' });
            }
            doc.text.push_str(line);
            after_blank = line.is_empty();
        }
        doc.text = rustdoc::without_links(&doc.text);
        doc
    }

    pub fn append(&mut self, more: Self) {
        if !self.text.is_empty() && !more.text.is_empty() {
            self.text.push_str(if self.text.ends_with('.') { " " } else { "; " });
        }
        self.text.push_str(&more.text);
        self.computed.extend(more.computed);
    }

    /// The text, if all of it is known.
    pub fn text(&self) -> Option<&str> {
        self.computed.is_empty().then_some(&self.text)
    }
}

impl ToTokens for Doc {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { text, computed } = self;
        if computed.is_empty() {
            return text.to_tokens(tokens);
        }
        tokens.extend(quote!(::core::concat!(#text #(, " ", #computed)*).trim_ascii()));
    }
}
