//! Makes up a string that matches a regex, for `EXAMPLE`.
//!
//! `#[deepseek(pattern)]` asks the user for an example, but schemars' `regex` comes without one.
//! Candidates are built from the parsed pattern, and the real regex judges each. So the building
//! may be rough, and a string that comes out is still sure to match.

use regex_lite::Regex;

use crate::attr::Length;
use crate::pattern::{self, Expression};

/// What `EXAMPLE` shows for free text. It is the best sample, since a reply may not echo it.
const PLACEHOLDER: &str = "<string>";

/// The characters to take from a class, in order of preference.
const PREFERRED_CHARS: &str = "aA0x1_-. ";

/// How many optional repetitions a candidate may have, to reach a least length.
const MAX_STRETCH: usize = 128;

/// A candidate stops growing at this many bytes, as `(a{99}){99}` would fill a prompt.
const MAX_BYTES: usize = 1024;

/// A string that matches `regex`, and that has `length` if there is such a candidate.
pub fn find(regex: &Regex, length: Option<&Length>) -> Option<String> {
    let parsed = pattern::parse(&simplify(regex.as_str()));
    let mut candidates = vec![PLACEHOLDER.to_owned()];
    for stretch in 0..=MAX_STRETCH {
        let mut builder = Builder { text: String::new(), stretch };
        builder.write(&parsed);

        // Where the pattern has no `$`, anything may follow it.
        let padding = "x".repeat(builder.stretch);
        candidates.push(builder.text + &padding);
    }
    candidates.retain(|text| regex.is_match(text));

    let fits = |text: &&String| length.is_none_or(|length| length.admits(text.chars().count()));
    let best = candidates.iter().filter(|text| !text.is_empty()).find(fits);
    best.or(candidates.first()).cloned()
}

/// Rewrites the syntax that [`pattern::parse`] does not read into something close to it.
fn simplify(source: &str) -> String {
    let rewrites = [
        // Flags, and the anchors `\A`, `\z` and `\b`.
        (r"\(\?[a-zA-Z-]+\)|\\[Azb]", ""),
        // The start of a named group, or of one with flags.
        (r"\(\?(P?<\w+>|[a-zA-Z-]+:)", "("),
        (r"\\n", "\n"),
        (r"\\r", "\r"),
        (r"\\t", "\t"),
    ];

    let mut simple = source.to_owned();
    for (syntax, replacement) in rewrites {
        let syntax = Regex::new(syntax).expect("the rewrites are valid patterns");
        simple = syntax.replace_all(&simple, replacement).into_owned();
    }
    simple
}

struct Builder {
    text: String,
    /// The optional repetitions that are still to be made. The first places that can take them do.
    stretch: usize,
}

impl Builder {
    fn write(&mut self, expression: &Expression) {
        match expression {
            Expression::Start | Expression::End => {}
            Expression::Letter(inside, ranges) => {
                let is_listed =
                    |ch: char| ranges.iter().any(|&(low, high)| low <= ch && ch <= high);
                let range_starts = ranges.iter().map(|&(low, _)| low);
                let mut chars = PREFERRED_CHARS.chars().chain(range_starts);
                if let Some(ch) = chars.find(|&ch| is_listed(ch) == *inside) {
                    self.text.push(ch);
                }
            }
            Expression::Sequence(parts) => {
                for part in parts {
                    self.write(part);
                }
            }
            Expression::Either(parts) => {
                if let Some(first) = parts.first() {
                    self.write(first);
                }
            }
            Expression::Repeated(part, min, max) => {
                let extra = self.stretch.min(max.saturating_sub(*min));
                self.stretch -= extra;
                for _ in 0..min + extra {
                    if self.text.len() >= MAX_BYTES {
                        return;
                    }
                    self.write(part);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(pattern: &str, min: Option<usize>) -> Option<String> {
        find(
            &Regex::new(pattern).unwrap(),
            Some(&Length { min: min.map(crate::attr::Count::Literal), max: None }),
        )
    }

    #[test]
    fn common_patterns_get_a_short_sample() {
        let patterns = [r"^[A-Z]{2}-\d+$", r"(?i)^(?P<side>buy|sell)\b", r"^[^@\n]+@é*$", r"^\w*$"];
        let samples = patterns.map(|pattern| sample(pattern, None).unwrap());
        assert_eq!(samples, ["AA-0", "buy", "a@", "a"]);
    }

    #[test]
    fn a_sample_is_stretched_to_the_least_length() {
        assert_eq!(sample(r"^\d+-x$", Some(5)).unwrap(), "000-x");
        assert_eq!(sample(r"^id", Some(4)).unwrap(), "idxx");
    }

    #[test]
    fn the_placeholder_is_kept_where_it_matches() {
        assert_eq!(sample(r"\S", None).unwrap(), PLACEHOLDER);
    }

    #[test]
    fn a_pattern_that_nothing_matches_has_no_sample() {
        assert_eq!(sample("a^b", None), None);
    }
}
