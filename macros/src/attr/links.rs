//! Rewrites the Markdown links in a description. One to a web address becomes `words (address)`.
//! One to a Rust item becomes its words, as the model cannot follow it.
//!
//! Descriptions also hold brackets that are no links, such as `[0, 1]`, `items[0]` and
//! `[a-z](x|y)`. Those must stay, so brackets count as a link only where the target looks like one.

/// A line such as `[the spec]: https://example.com`.
pub struct Definition<'a> {
    label: &'a str,
    target: &'a str,
}

impl<'a> Definition<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let (label, rest) = line.trim().strip_prefix('[')?.split_once("]: ")?;
        let target = without_title(rest);
        let is_link = !target.contains(' ') && is_target(target);
        if is_link { Some(Self { label, target }) } else { None }
    }
}

/// What follows the words of a link.
struct Link<'a> {
    target: &'a str,
    /// The text after the link.
    rest: &'a str,
}

/// `text` with each link rewritten. `definitions` are those of the same comment.
pub fn rewrite(text: &str, definitions: &[Definition]) -> String {
    let mut plain = String::new();
    let mut rest = text;

    while let Some((before, from_bracket)) = rest.split_once('[') {
        let Some((words, after)) = from_bracket.split_once(']') else { break };
        plain.push_str(before);

        let link = if is_in_code(&plain) { None } else { read_link(words, after, definitions) };
        let Some(link) = link else {
            plain.extend(["[", words, "]"]);
            rest = after;
            continue;
        };
        plain.push_str(words);
        if is_web_address(link.target) && link.target != words {
            plain.extend([" (", link.target, ")"]);
        }
        rest = link.rest;
    }
    plain + rest
}

/// Whether a bracket after `before` is inside backticks, or is an index as in `rows[0][1]`.
fn is_in_code(before: &str) -> bool {
    let in_backticks = before.matches('`').count() % 2 == 1;
    let is_index = before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == ']');
    in_backticks || is_index
}

/// The link that starts with `[words]`, if that is one. `after` follows the `]`.
fn read_link<'a>(words: &'a str, after: &'a str, all: &[Definition<'a>]) -> Option<Link<'a>> {
    let defined = |label: &str| {
        let found = all.iter().find(|definition| definition.label.eq_ignore_ascii_case(label));
        found.map(|definition| definition.target)
    };

    // `[words](target)`, but not the regex `[a-z](x|y)` or the remark `[1](see below)`.
    if let Some(inside) = after.strip_prefix('(')
        && let Some(end) = closing_parenthesis(inside)
        && let target = without_title(&inside[..end])
        && (is_web_address(target) || !target.contains([' ', '|', '?']))
    {
        return Some(Link { target, rest: &inside[end + 1..] });
    }

    // `[some words][label]` or `[label][]`, but not the regex `[a-z][0-9]`.
    if let Some(inside) = after.strip_prefix('[')
        && let Some((label, rest)) = inside.split_once(']')
    {
        if let Some(target) = defined(if label.is_empty() { words } else { label }) {
            return Some(Link { target, rest });
        }
        if is_target(label) || words.contains(' ') {
            return Some(Link { target: label, rest });
        }
    }

    // `[label]`, or `[Order]`, where the words are the target.
    if let Some(target) = defined(words) {
        return Some(Link { target, rest: after });
    }
    if is_target(words) { Some(Link { target: words, rest: after }) } else { None }
}

/// Where a parenthesis that was opened before `text` closes. An address may hold a pair of its own.
fn closing_parenthesis(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, ch) in text.char_indices() {
        match ch {
            '(' => depth += 1,
            ')' if depth == 0 => return Some(index),
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The target in `<target> "title"`.
fn without_title(target: &str) -> &str {
    let target = target.split_once(" \"").map_or(target, |(target, _)| target).trim();
    target.strip_prefix('<').and_then(|inside| inside.strip_suffix('>')).unwrap_or(target)
}

fn is_web_address(target: &str) -> bool {
    target.contains("://") || target.starts_with("www.") || target.starts_with("mailto:")
}

/// Whether `text` is an address or names a Rust item, and is not just a word or a number.
fn is_target(text: &str) -> bool {
    let is_type_name = text.starts_with(char::is_uppercase)
        && text.contains(char::is_lowercase)
        && text.chars().all(char::is_alphanumeric);
    let is_code = text.starts_with('`') && text.ends_with('`');
    is_type_name || is_code || text.contains("::") || is_web_address(text)
}

#[cfg(test)]
mod tests {
    use super::{Definition, rewrite};

    #[test]
    fn a_link_to_a_rust_item_leaves_its_words() {
        let text = "See [it](crate::a()), [`Order`], [Line] and [two words][x].";
        assert_eq!(rewrite(text, &[]), "See it, `Order`, Line and two words.");
    }

    #[test]
    fn a_link_to_the_web_keeps_its_address() {
        let definitions = [Definition::read("[Spec]: <https://b.example> \"Title\"").unwrap()];
        let cases = [
            ("[a](https://a.example/x_(y)?z).", "a (https://a.example/x_(y)?z)."),
            ("[https://a.example](https://a.example)", "https://a.example"),
            ("[a][spec]", "a (https://b.example)"),
            ("[spec] [spec][]", "spec (https://b.example) spec (https://b.example)"),
        ];
        for (text, expected) in cases {
            assert_eq!(rewrite(text, &definitions), expected);
        }
    }

    #[test]
    fn brackets_that_are_no_link_stay() {
        let text = "In [0, 1], as rows[Last], `[Order]`, [a-z][0-9], [a-z](x|y) or [USD] [";
        assert_eq!(rewrite(text, &[]), text);
    }
}
