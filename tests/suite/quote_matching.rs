//! Which words and numbers count as standing in the input.

use deepseek_typed::{Cited, Quote, Schema, parse_against};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize, Schema)]
struct Number(#[deepseek(verbatim)] f64);

#[derive(Deserialize, Schema)]
struct Words(#[deepseek(verbatim)] String);

#[derive(Deserialize, Schema)]
struct Date(#[deepseek(verbatim, format = "date")] String);

fn holds_date(date: &str, text: &str) -> bool {
    let read = parse_against(&json!({"value": date}).to_string(), text);
    read.is_ok_and(|Date(value)| value == date)
}

fn find(written: &str, text: &str) -> Option<Quote> {
    parse_against(&json!({"value": written}).to_string(), text).ok()
}

fn holds_number(digits: &str, text: &str) -> bool {
    let read = parse_against(&format!(r#"{{"value": {digits}}}"#), text);
    read.is_ok_and(|Number(value)| digits.parse() == Ok(value))
}

fn holds_words(written: &str, text: &str) -> bool {
    let read = parse_against(&json!({"value": written}).to_string(), text);
    read.is_ok_and(|Words(value)| value == written)
}

#[test]
fn every_case_of_the_fixture_passes() {
    #[derive(Deserialize)]
    struct Case {
        text: String,
        quote: Option<String>,
        number: Option<String>,
        date: Option<String>,
        found: bool,
    }

    let lines = include_str!("../fixtures/quote-cases.jsonl").lines();
    let mut failures = Vec::new();
    for line in lines.clone() {
        let case: Case = serde_json::from_str(line).unwrap();
        let found = match (case.quote, case.date) {
            (Some(quote), _) => find(&quote, &case.text).is_some(),
            (None, Some(date)) => holds_date(&date, &case.text),
            (None, None) => holds_number(&case.number.unwrap(), &case.text),
        };
        if found != case.found {
            failures.push(line);
        }
    }
    assert!(lines.count() > 90);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_quote_matches_across_marks_and_its_span_is_in_the_original() {
    let cases = [
        ("fee is not due", "The fee is **not** due.", "fee is **not** due"),
        ("fee is **not** due", "The fee is not due.", "fee is not due"),
        ("is **not", "It is **not** due.", "is **not"),
        (
            "the guide says",
            "As [the guide](https://a.org/g) says.",
            "the guide](https://a.org/g) says",
        ),
        ("https://a.org/g", "As [the guide](https://a.org/g) says.", "https://a.org/g"),
        ("AT&T's café", "At AT&amp;T&#39;s caf&eacute;.", "AT&amp;T&#39;s caf&eacute;"),
        ("AT&amp;T", "At AT&amp;T.", "AT&amp;T"),
        ("-5 °C", "At &minus;5&nbsp;&deg;C.", "&minus;5&nbsp;&deg;C"),
        ("-$500", "Net -**$500**.", "-**$500"),
        ("bolt 12 3.50", "| bolt | 12 | 3.50 |", "bolt | 12 | 3.50"),
        ("one two", "> one\r\n> two", "one\r\n> two"),
        ("H2O is wet", "H<sub>2</sub>O is <b>wet</b>", "H<sub>2</sub>O is <b>wet"),
        ("around Er3+", r"around Er\(^{3+}\) ions", r"around Er\(^{3+"),
        ("said \"it is not", "He said \"it is *not* due\".", "said \"it is *not"),
        ("the translation", "the trans- lation task", "the trans- lation"),
        ("May 22, 1914", "on May 22,1914.", "May 22,1914"),
        ("1234", "1\u{200b}234", "1\u{200b}234"),
        ("租金不退。", "租金**不**退，押金退。", "租金**不**退"),
        ("\"Tenant\"", "A Tenant (“Tenant”)", "“Tenant”"),
    ];
    let mut failures = Vec::new();
    for (written, text, expected) in cases {
        let found = find(written, text).map(|quote| &text[quote.span().unwrap()]);
        if found != Some(expected) {
            failures.push(format!("{written:?} in {text:?} gave {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn marks_hide_no_changed_digit_sign_or_negation() {
    let cases = [
        ("5 °C", "At &minus;5 °C."),
        ("$500", "Net -**$500**."),
        ("500", "Net **-**500."),
        ("5", "At -\u{200e}5."),
        ("234", "1&nbsp;234"),
        ("39", "Ann&#39;s"),
        ("12,345", "\"12\",\"345\""),
        ("12", "**1****2**x"),
        ("103", "10<sup>3</sup>"),
        ("10-3", "10^{-3}"),
        ("234", "2*3*4"),
        ("2100", "| 2 | 100 |"),
        ("1100円", "①100円"),
        ("1.5", "Step 1. 5 eggs"),
        ("1,234", "pages 1, 234"),
        ("4.2", "Section 4.2.1"),
        ("-5 eggs", "Buy:\n- 5 eggs"),
        ("-20", "pages 10-20"),
        ("50.00", "Credit 50.00- due"),
        ("a loss -5", "a loss—5"),
        ("we can", "we can&#39;t"),
        ("safe", "un**safe**"),
        ("well", "we'll"),
        ("is due", "is <del>not</del> due"),
        ("is not due", "is ~~not~~ due"),
        ("He paid?", "He paid."),
    ];
    let accepted: Vec<_> =
        cases.iter().filter(|(written, text)| find(written, text).is_some()).collect();
    assert!(accepted.is_empty(), "{accepted:#?}");
}

#[test]
fn verbatim_reads_across_marks_and_adds_no_punctuation() {
    assert!(holds_words("is not due", "It is **not** due"));
    assert!(!holds_words("is not due.", "It is not due, yet"));
    assert!(!holds_words("2100", "| 2 | 100 |"));

    assert!(holds_number("-1234", "&minus;1&nbsp;234"));
    assert!(holds_number("5000000", "**$5** million"));
    assert!(holds_number("4711", "[the order](https://a.org/orders/4711)"));
    assert!(!holds_number("39", "Ann&#39;s"));
}

#[test]
fn a_cited_number_is_read_where_it_stands_in_the_text() {
    #[derive(Deserialize, Schema)]
    struct Amount {
        #[deepseek(verbatim)]
        amount: Cited<f64>,
    }
    let holds = |quote: &str, value: f64, text: &str| {
        let reply = json!({"amount": {"quote": quote, "value": value}}).to_string();
        parse_against(&reply, text).is_ok_and(|read: Amount| read.amount.value == value)
    };

    assert!(holds("12,40", 40.0, "bolt,12,40"));
    assert!(!holds("12,40", 12.4, "bolt,12,40"));
    assert!(holds("-$500", -500.0, "Net -**$500**, gross 500"));
    assert!(!holds("-$500", 500.0, "Net -**$500**, gross 500"));
}

#[test]
fn places_with_and_without_marks_are_counted_together() {
    let quote = find("Tenant pays", "**Tenant** pays. Tenant pays. `Tenant pays`.").unwrap();
    assert_eq!(quote.occurrences(), 3);
}

#[test]
fn a_match_is_found_after_a_long_run_of_near_misses() {
    let text = format!("{}aa", "a ".repeat(20_000));
    let written = format!("{}aa", "a ".repeat(5_000));
    assert_eq!(find(&written, &text).unwrap().span(), Some(30_000..text.len()));
}

#[test]
fn no_mix_of_marks_and_numbers_panics_or_gives_a_wrong_span() {
    let pieces = [
        "a", "B", "é", "中", "三", "十", "万", "1", "234", "٣", "½", "²", "e", ",", ".", "，", " ",
        " ", "\n", "\r\n", "-", "−", "+", "$", "R$", "(", ")", "[", "](", "a/b)", "!", "*", "**",
        "_", "`", "'", "\\", "^", "{", "}", "|", "<b>", "<sup>", "<", ">", "&amp;", "&minus;",
        "&#49;", "&#0;", "#", "\u{ad}", "\u{200b}", "\u{301}", "\u{307}", "i", "\u{fdd0}",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    let mut found = 0;
    for _ in 0..1500 {
        let parts: Vec<_> = (0..24).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let text = parts.concat();
        holds_number("1", &text);
        for _ in 0..3 {
            let start = rng.usize(..18);
            if let Some(quote) = find(&parts[start..start + rng.usize(1..6)].concat(), &text) {
                assert_eq!(&text[quote.span().unwrap()], quote.text());
                found += 1;
            }
        }
    }
    assert!(found > 2000, "{found}");
}

#[test]
fn quote_deserialize_reads_what_serde_reads() {
    let stored = json!({"span": [0, 4], "text": "Oslo", "occurrences": 1});
    assert_eq!(Quote::deserialize(stored).unwrap().span(), Some(0..4));
    assert_eq!(Quote::deserialize(json!("Oslo")).unwrap().text(), "Oslo");
}

fn problem_of(written: &str, text: &str) -> String {
    let error = parse_against::<Quote>(&json!({"value": written}).to_string(), text).unwrap_err();
    error.problems()[0].message.clone()
}

#[test]
fn a_problem_shows_where_the_quote_stops_matching() {
    let lease =
        "The tenant shall pay the **rent** within\n30 days of the invoice, or else leave the flat.";
    let cases = [
        (
            "shall pay the rent within 35 days",
            lease,
            r#"it matches up to "…the **rent** within", where the text goes on "30 days of the invoice, or els…""#,
        ),
        (
            "Acme Inc",
            "Sold by Acme Ltd.",
            r#"it matches up to "Acme", where the text goes on "Ltd.""#,
        ),
        (
            "Acme Ltd of Oslo",
            "Sold by Acme Ltd",
            r#"it matches up to "Acme Ltd", where the text ends"#,
        ),
        (
            "乙方应于五日内付款",
            "乙方应于十日内付款。",
            r#"it matches up to "乙方应于", where the text goes on "十日内付款。""#,
        ),
        ("234.50", "Pay 1,234.50 now", r#"the nearest that the text has is "1,234.50 now""#),
        ("legal", "It is illegal.", r#"the nearest that the text has is "illegal.""#),
        ("1438 mm", "A gauge of 1435 mm", r#"the nearest that the text has is "1435 mm""#),
    ];
    let problems = cases.iter().map(|(written, text, hint)| (problem_of(written, text), hint));
    let wrong: Vec<_> = problems.filter(|(problem, hint)| !problem.ends_with(**hint)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_quote_that_is_nowhere_near_gets_no_hint() {
    assert_eq!(
        problem_of("Bergen", "Be in Oslo."),
        r#"expected words copied verbatim from the text, got "Bergen""#
    );
}
