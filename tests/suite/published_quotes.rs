//! Measures the matching of quotes on public data, which is not part of the repository.
//!
//! `QUOTE_DATA=folder cargo test --test suite published_quotes -- --ignored --nocapture`
//!
//! `published-quotes.jsonl` is from the Structured Output Benchmark (JigsawStack/sob). The texts of
//! `quotes.jsonl` are from the NCBI disease corpus, ContextualAI/extract-bench and CMRC 2018, with
//! quotes that a script drew and altered.

use std::path::Path;

use deepseek_typed::{Quote, parse_against};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

/// A page, and the strings that a model rightly extracted from it.
#[derive(Deserialize)]
struct Page {
    source: String,
    strings: Vec<String>,
}

fn read_lines<T: DeserializeOwned>(file: &str) -> Vec<T> {
    let folder = std::env::var("QUOTE_DATA").expect("set QUOTE_DATA to the data's folder");
    let text = std::fs::read_to_string(Path::new(&folder).join(file)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn find(written: &str, text: &str) -> Option<Quote> {
    parse_against(&json!({"value": written}).to_string(), text).ok()
}

#[test]
#[ignore = "needs QUOTE_DATA"]
fn at_most_two_percent_of_right_strings_are_rejected() {
    let mut total = 0;
    let mut rejected = 0;
    for page in read_lines::<Page>("published-quotes.jsonl") {
        for string in &page.strings {
            total += 1;
            if find(string, &page.source).is_none() {
                println!("rejected: {string:.100}");
                rejected += 1;
            }
        }
    }
    println!("{rejected} of {total} right strings are rejected");
    assert!(total > 0 && rejected * 50 <= total);
}

/// Copies of `string` that each have one changed digit, sign or negation.
fn mutations(string: &str) -> Vec<String> {
    let mut mutations = Vec::new();
    for (at, ch) in string.char_indices() {
        let (before, rest) = string.split_at(at);
        let after = &rest[ch.len_utf8()..];
        let starts_word = before.is_empty() || before.ends_with([' ', '(']);
        let precedes_digit = after.starts_with(|next: char| next.is_ascii_digit());

        if let Some(digit) = ch.to_digit(10) {
            mutations.push(format!("{before}{}{after}", (digit + 1) % 10));
            mutations.push(format!("{before}{after}"));
            if starts_word {
                mutations.push(format!("{before}-{rest}"));
            }
        }
        if matches!(ch, '-' | '−' | '.') && precedes_digit {
            mutations.push(format!("{before}{after}"));
        }
        for negation in ["not ", "no ", "never ", "non-", "un"] {
            if starts_word && let Some(affirmed) = rest.strip_prefix(negation) {
                mutations.push(format!("{before}{affirmed}"));
            }
        }
    }
    if let Some((first_word, rest)) = string.split_once(' ') {
        mutations.push(format!("{first_word} not {rest}"));
    }
    mutations
}

/// The letters and digits of `text`, with each dash and point that stands before a digit.
fn meaning(text: &str) -> String {
    let mut kept = String::new();
    let mut chars = text.chars().peekable();
    while let Some(ch) = chars.next() {
        let precedes_digit = chars.peek().is_some_and(char::is_ascii_digit);
        match ch {
            '-' | '−' | '–' if precedes_digit => kept.push('-'),
            '.' if precedes_digit => kept.push('.'),
            _ if ch.is_alphanumeric() => kept.extend(ch.to_lowercase()),
            _ => {}
        }
    }
    kept
}

/// Whether the text has a digit or a minus sign that `quote` leaves out of its first or last number.
fn cuts_a_number(text: &str, quote: &Quote) -> bool {
    let span = quote.span().unwrap();
    let is_digit = |ch: char| ch.is_ascii_digit();
    let before = &text[..span.start];
    let has_sign = before.ends_with(" -") || before.ends_with(" −");

    (quote.text().starts_with(is_digit) && (before.ends_with(is_digit) || has_sign))
        || (quote.text().ends_with(is_digit) && text[span.end..].starts_with(is_digit))
}

/// A mutation may stand elsewhere on its page, as `Table 2` does beside `Table 1`. It is wrongly
/// accepted if the words at its span say something else.
#[test]
#[ignore = "needs QUOTE_DATA"]
fn no_changed_digit_sign_or_negation_is_accepted() {
    let mut total = 0;
    let mut elsewhere = 0;
    let mut wrong = Vec::new();
    for page in read_lines::<Page>("published-quotes.jsonl") {
        for mutation in page.strings.iter().flat_map(|string| mutations(string)) {
            total += 1;
            let Some(quote) = find(&mutation, &page.source) else {
                continue;
            };
            if meaning(quote.text()) == meaning(&mutation) && !cuts_a_number(&page.source, &quote) {
                elsewhere += 1;
            } else {
                wrong.push(format!("{mutation:?} matched {:?}", quote.text()));
            }
        }
    }
    println!(
        "of {total} mutations, {elsewhere} stand on their page and {} are wrongly accepted",
        wrong.len()
    );
    assert!(total > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs QUOTE_DATA"]
fn drawn_quotes_get_their_spans_and_altered_ones_are_rejected() {
    #[derive(Deserialize)]
    struct Case {
        kind: String,
        source: String,
        before: Vec<String>,
        quote: String,
        after: Vec<String>,
        span: Option<[usize; 2]>,
    }

    let cases = read_lines::<Case>("quotes.jsonl");
    let mut failures = Vec::new();
    for case in &cases {
        let items: Vec<_> = case.before.iter().chain([&case.quote]).chain(&case.after).collect();
        let quotes =
            parse_against::<Vec<Quote>>(&json!({"items": items}).to_string(), &case.source);
        let span = quotes.ok().and_then(|quotes| quotes[case.before.len()].span());
        if span != case.span.map(|[start, end]| start..end) {
            failures.push(format!(
                "{}: {:?} gave {span:?}, not {:?}",
                case.kind, case.quote, case.span
            ));
        }
    }
    println!("{} of {} are right", cases.len() - failures.len(), cases.len());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
