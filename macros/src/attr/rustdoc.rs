//! Takes out of a doc comment what only rustdoc needs, and the model would be billed for.

/// The sections that are about calling Rust code.
const FOR_PROGRAMMERS: &[&str] = &["errors", "panics", "safety"];
/// A block in one of these is a doctest, as is one with no language.
const DOCTEST: &[&str] = &["rust", "ignore", "no_run", "should_panic", "compile_fail", "edition"];

/// The lines without doctests, link definitions and the marks of headings and fences. A heading
/// with nothing left under it goes too.
pub fn prose(lines: &[String]) -> Vec<&str> {
    let (mut kept, mut heading, mut skipping) = (Vec::new(), None, false);
    // The open fence, and whether it holds a doctest.
    let mut fence = None::<(&str, bool)>;
    for line in lines {
        let info = line.trim_start_matches(['`', '~']);
        let (marks, title) = (&line[..line.len() - info.len()], line.trim_start_matches('#'));
        match fence {
            Some((opener, _)) if line.starts_with(opener) && info.is_empty() => fence = None,
            Some((_, true)) => {}
            None if marks.len() >= 3 && !info.contains('`') => {
                let info = info.trim();
                fence = Some((
                    marks,
                    info.is_empty() || DOCTEST.iter().any(|word| info.starts_with(word)),
                ));
            }
            None if title.len() < line.len() && title.starts_with(' ') => {
                skipping = FOR_PROGRAMMERS.contains(&&*title.trim().to_lowercase());
                heading = Some(title.trim());
            }
            None if line.starts_with('[')
                && line
                    .split_once("]: ")
                    .is_some_and(|(_, target)| !target.contains(' ') && is_target(target)) => {}
            _ if skipping => {}
            _ if line.is_empty() => kept.push(""),
            _ => {
                kept.extend(heading.take().into_iter().flat_map(|title| ["", title, ""]));
                kept.push(line);
            }
        }
    }
    kept
}

/// Whether this is a URL or the path of an item, and no mere word or number.
fn is_target(text: &str) -> bool {
    let is_type = text.starts_with(char::is_uppercase)
        && text.contains(char::is_lowercase)
        && text.chars().all(char::is_alphanumeric);
    is_type
        || text.contains("::")
        || text.contains("://")
        || (text.starts_with('`') && text.ends_with('`'))
}

/// `text` with each link replaced by its words. Brackets that are no link stay, as in `[0, 1]`.
pub fn without_links(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, (words, after))) =
        text.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)))
    {
        plain.push_str(before);
        let is_code = plain.matches('`').count() % 2 == 1
            || plain.ends_with(|last: char| last.is_ascii_alphanumeric() || last == ']');
        let inline = after
            .strip_prefix('(')
            .and_then(|target| target.split_once(')'))
            .filter(|(target, _)| !target.contains([' ', '|', '?']) || target.contains("://"));
        let named = after
            .strip_prefix('[')
            .and_then(|label| label.split_once(']'))
            .filter(|(label, _)| is_target(label) || words.contains(' '));
        text = match inline.or(named) {
            Some((_, rest)) if !is_code => {
                plain.push_str(words);
                rest
            }
            None if !is_code && is_target(words) => {
                plain.push_str(words);
                after
            }
            _ => {
                plain.extend(["[", words, "]"]);
                after
            }
        };
    }
    plain + text
}
