//! Replaces the Markdown links in a description by their words, as the model cannot follow them.
//!
//! Descriptions also hold brackets that are no links, such as `[0, 1]`, `items[0]` and
//! `[a-z](x|y)`. Those must stay, so brackets count as a link only where the target looks like one.

/// `text` with each link replaced by its words.
pub fn remove(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;

    while let Some((before, from_bracket)) = rest.split_once('[') {
        let Some((words, after)) = from_bracket.split_once(']') else { break };
        plain.push_str(before);

        if !is_in_code(&plain)
            && let Some(after_link) = skip_target(words, after)
        {
            plain.push_str(words);
            rest = after_link;
        } else {
            plain.extend(["[", words, "]"]);
            rest = after;
        }
    }
    plain + rest
}

/// Whether a line is a link definition, such as `[the spec]: https://example.com`.
pub fn is_definition(line: &str) -> bool {
    let Some((label, target)) = line.split_once("]: ") else { return false };
    label.starts_with('[') && !target.contains(' ') && is_target(target)
}

/// Whether a bracket after `before` is inside backticks, or is an index as in `rows[0][1]`.
fn is_in_code(before: &str) -> bool {
    let in_backticks = before.matches('`').count() % 2 == 1;
    let is_index = before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == ']');
    in_backticks || is_index
}

/// If `[words]` is a link, gives the text that follows its target. `after` follows the `]`.
fn skip_target<'a>(words: &str, after: &'a str) -> Option<&'a str> {
    // `[words](target)`, but not the regex `[a-z](x|y)` or the remark `[1](see below)`.
    if let Some(inside) = after.strip_prefix('(')
        && let Some((target, rest)) = inside.split_once(')')
        && (target.contains("://") || !target.contains([' ', '|', '?']))
    {
        return Some(rest);
    }

    // `[some words][label]`, but not the regex `[a-z][0-9]`.
    if let Some(inside) = after.strip_prefix('[')
        && let Some((label, rest)) = inside.split_once(']')
        && (is_target(label) || words.contains(' '))
    {
        return Some(rest);
    }

    // `[Order]`, where the words are the target.
    if is_target(words) { Some(after) } else { None }
}

/// Whether `text` is a URL or names a Rust item, and is not just a word or a number.
fn is_target(text: &str) -> bool {
    let is_type_name = text.starts_with(char::is_uppercase)
        && text.contains(char::is_lowercase)
        && text.chars().all(char::is_alphanumeric);
    let is_code = text.starts_with('`') && text.ends_with('`');
    is_type_name || is_code || text.contains("::") || text.contains("://")
}

#[cfg(test)]
mod tests {
    use super::remove;

    #[test]
    fn each_kind_of_link_leaves_its_words() {
        let text = "See [the spec](https://example.com), [`Order`], [Line] and [two words][x].";
        assert_eq!(remove(text), "See the spec, `Order`, Line and two words.");
    }

    #[test]
    fn brackets_that_are_no_link_stay() {
        let text = "In [0, 1], as rows[Last], `[Order]`, [a-z][0-9], [a-z](x|y) or [USD] [";
        assert_eq!(remove(text), text);
    }
}
