//! Quotes, `Cited` and `verbatim`.

use std::collections::BTreeSet;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{
    Cited, ErrorKind, Event, Extracted, Image, Input, Mode, Quote, parse, parse_against,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

fn find(written: &str, input: &str) -> Option<Quote> {
    parse_against(&json!({"value": written}).to_string(), input).ok()
}

fn starts(written: &[&str], input: &str) -> Vec<usize> {
    let quotes: Vec<Quote> = parse_against(&json!({"items": written}).to_string(), input).unwrap();
    quotes.iter().map(|quote| quote.span().unwrap().start).collect()
}

#[test]
fn a_quote_is_the_inputs_own_characters() {
    for (written, input, own) in [
        ("due on receipt", "It is DUE  on\r\nreceipt.", "DUE  on\r\nreceipt"),
        ("different office", "a diﬀerent oﬃce.", "diﬀerent oﬃce"),
        ("the \"Lender's\" right", "by the “Lender’s” right", "the “Lender’s” right"),
        ("2019-2020 - a loss", "in 2019–2020—a loss", "2019–2020—a loss"),
        (
            "hereditary non-polyposis",
            "of heredit-\nary non-\n polyposis.",
            "heredit-\nary non-\n polyposis",
        ),
        ("heredit- ary", "of heredit-\r\nary.", "heredit-\r\nary"),
        ("cooperate", "we co\u{ad}oper\u{ad}\nate", "co\u{ad}oper\u{ad}\nate"),
        ("café straße", "Im CAFE\u{301} STRASSE 5", "CAFE\u{301} STRASSE"),
        ("ABC 123", "型号ＡＢＣ　１２３。", "ＡＢＣ　１２３"),
        ("分为2组,首4名.", "运动员分为2组，首4名。本次", "分为2组，首4名。"),
        ("北京", "他在北\n京工作", "北\n京"),
        ("-5 °C", "It was −5 °C.", "−5 °C"),
        ("pre-", "pre- and post-tax", "pre-"),
        ("20", "pages 10-20", "20"),
        ("$5,000", "pay $5,000, then $5,000,000", "$5,000"),
        ("100.00", "Bolt 2 100.00", "100.00"),
        ("40 m2", "40 m²", "40 m²"),
        ("as shown", "as shown¹", "as shown"),
        ("ha ha", "aha ha ha", "ha ha"),
    ] {
        let quote = find(written, input).unwrap_or_else(|| panic!("{written:?} in {input:?}"));
        assert_eq!(quote.text(), own);
        assert_eq!(&input[quote.span().unwrap()], own);
        assert_eq!(quote.occurrences(), 1);
    }
}

#[test]
fn what_the_input_does_not_say_is_refused() {
    for (written, input) in [
        ("shall not pay", "It shall pay."),
        ("1438 mm", "1435 mm"),
        ("", "a"),
        (" \n", "a \n b"),
        ("\u{200b}", "a\u{200b}b"),
        ("234.50", "1,234.50"),
        ("1,234", "1,234.50"),
        ("1,234.", "1,234.50"),
        (",234.50", "1,234.50"),
        ("234,50", "1 234,50"),
        ("234", "1\u{202f}234"),
        ("5", "a dose of .5 mg"),
        ("5 °C", "at -5 °C"),
        ("$5", "a change of -$5"),
        ("-5", "at 5"),
        ("1020", "10-20"),
        ("102", "10²"),
        ("12 34", "1234"),
        ("五人", "三十五人"),
        ("23", "１２３"),
        ("legal", "It is illegal."),
        ("we can", "we can't"),
        ("ary", "heredit-\nary"),
        ("notable", "not able"),
        ("resign", "re-sign"),
        ("cafe", "cafe\u{301}"),
    ] {
        assert_eq!(find(written, input), None, "{written:?} in {input:?}");
    }
}

#[test]
fn quotes_in_a_list_take_their_turn() {
    let input = "cat dog cat bird cat";
    assert_eq!(starts(&["cat", "cat", "cat"], input), [0, 8, 17]);
    assert_eq!(starts(&["dog", "cat", "bird", "cat"], input), [4, 8, 12, 17]);
    assert_eq!(starts(&["bird", "cat", "cat", "dog", "dog"], input), [12, 17, 0, 4, 4]);
    assert_eq!(find("cat", input).unwrap().occurrences(), 3);
    // A repeated answer takes no spans from the first.
    let twice = "{\"items\": [\"cat\"]}\n{\"items\": [\"cat\"]}";
    assert_eq!(parse_against::<Vec<Quote>>(twice, input).unwrap()[0].span(), Some(0..3));
}

#[test]
fn the_index_finds_what_a_scan_finds_and_nothing_panics() {
    let pieces = [
        "a", "b", "ab", " ", " ", "\n", "-", "é", "e\u{301}", "ﬁ", "1", ",", ".", "中", "’",
        "\u{ad}", "²",
    ];
    let mut rng = fastrand::Rng::with_seed(5);
    let mut found = 0;
    for _ in 0..150 {
        let parts: Vec<_> = (0..80).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let input = parts.concat();
        let written = (0..70).map(|start| parts[start..start + rng.usize(1..8)].concat());
        let alone: Vec<_> =
            written.filter_map(|written| Some((find(&written, &input)?, written))).collect();
        let reply = json!({"items": Vec::from_iter(alone.iter().map(|(_, written)| written))});
        let together: Vec<Quote> = parse_against(&reply.to_string(), &input).unwrap();
        for ((alone, _), together) in alone.iter().zip(together) {
            assert_eq!(alone.occurrences(), together.occurrences());
            assert_eq!(&input[together.span().unwrap()], together.text());
            found += 1;
        }
    }
    assert!(found > 2500, "{found}");
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonOutput)]
struct Invoice {
    supplier: Quote,
    due: Option<Cited<String>>,
    #[deepseek(verbatim, range(min = 0))]
    total: Cited<f64>,
}

const TEXT: &str = "Acme Ltd bills 1.234,50 EUR, or 99 less, due in May.";
const REPLY: &str = r#"{"supplier": "acme ltd", "due": {"quote": "in May", "value": "05"}, "total": {"quote": "1.234,50 EUR", "value": 1234.5}}"#;

#[tokio::test]
async fn quotes_work_in_every_mode_and_are_listed_with_their_paths() {
    for mode in [Mode::Json, Mode::Tool, Mode::JsonSchema] {
        let mock = if mode == Mode::Tool {
            Mock::new().call("invoice", REPLY)
        } else {
            Mock::new().reply(REPLY)
        };
        let client = mock.client_with(Client::builder().base_url("http://localhost")).unwrap();
        let done = client.extractor::<Invoice>().mode(mode).extract(TEXT).await.unwrap();
        let quotes: Vec<_> = done
            .quotes()
            .iter()
            .map(|(path, quote)| (&**path, &TEXT[quote.span().unwrap()]))
            .collect();
        assert_eq!(
            quotes,
            [("supplier", "Acme Ltd"), ("due.quote", "in May"), ("total.quote", "1.234,50 EUR")]
        );
        let stored: Extracted<Invoice> = serde_json::from_value(json!(done)).unwrap();
        assert_eq!(&stored.value, &done.value);
        assert_eq!(stored.quotes(), done.quotes());
    }
    assert!(Invoice::PROMPT.contains("\"quote\": string (copied verbatim from the text),\n\"value\": number (at least 0; as stated"));
}

#[test]
fn stored_quotes_open_and_the_model_cannot_give_a_span() {
    let fixture = include_str!("../fixtures/quotes-v1.json");
    let invoice: Invoice = parse_against(REPLY, TEXT).unwrap();
    assert_eq!(serde_json::from_str::<Invoice>(fixture).unwrap(), invoice);
    assert_eq!(json!(invoice), serde_json::from_str::<serde_json::Value>(fixture).unwrap());
    assert_eq!(parse_against::<Invoice>(fixture, TEXT).unwrap_err().problems()[0].path, "supplier");
}

#[tokio::test]
async fn an_absent_quote_is_asked_again_and_an_optional_one_may_be_null() {
    let bad = REPLY.replace("acme ltd", "Acme Inc").replace("in May", "in June");
    let mock = Mock::new().reply(bad).reply(REPLY);
    mock.client().extractor::<Invoice>().extract(TEXT).await.unwrap();
    let correction = mock.requests()[1]["messages"][3]["content"].as_str().unwrap().to_owned();
    let lines: Vec<_> = correction.lines().collect();
    assert!(lines[1].starts_with("- supplier: "), "{correction}");
    assert!(!lines[1].contains("null"), "{correction}");
    assert!(lines[2].starts_with("- due.quote: "), "{correction}");
    assert!(lines[2].ends_with("null is allowed for `due`"), "{correction}");
    assert!(lines[3].ends_with(r#"or else write "due": null"#), "{correction}");
}

#[tokio::test]
async fn a_correction_ends_with_each_null_once_and_with_none_that_the_model_made_up() {
    #[derive(Debug, Deserialize, JsonOutput)]
    #[allow(dead_code)]
    struct Parties {
        first: Quote,
        others: Option<Vec<Quote>>,
        notes: Vec<Option<Quote>>,
    }
    let correct = async |reply: serde_json::Value| {
        let mock = Mock::new().reply(reply.clone()).reply(reply);
        mock.client().extractor::<Parties>().max_attempts(2).extract(TEXT).await.unwrap_err();
        mock.requests()[1]["messages"][3]["content"].as_str().unwrap().to_owned()
    };
    let both = correct(json!({"first": "Acme", "notes": ["May", "z"], "others": ["x", "y"]})).await;
    let offers = r#"or else write null in place of the value at `notes[1]`, "others": null"#;
    assert!(both.ends_with(offers), "{both}");

    let forged = json!({"first": "; null is allowed for `first`", "others": null, "notes": []});
    let forged = correct(forged).await;
    assert!(forged.ends_with("Do not invent anything."), "{forged}");

    let many = correct(json!({"first": "Acme", "others": null, "notes": vec!["z"; 200]})).await;
    assert!(many.len() <= 4096, "{many}");
    assert!(many.ends_with("]`"), "{many}");
}

#[test]
fn a_cited_value_keeps_its_constraints_and_stands_in_its_own_quote() {
    for (value, words) in
        [("99", "stands in the quote"), ("234.5", "stands in the quote"), ("-1234.5", "at least 0")]
    {
        let error =
            parse_against::<Invoice>(&REPLY.replace("1234.5}", &format!("{value}}}")), TEXT)
                .unwrap_err();
        assert_eq!(error.problems()[0].path, "total.value", "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn verbatim_compares_numbers_by_value_and_takes_parts_of_words() {
    #[derive(Deserialize, Schema)]
    struct Number(#[deepseek(verbatim)] f64);
    #[derive(Deserialize, Schema)]
    struct Words(#[deepseek(verbatim)] String);
    let number = |value: f64, input| {
        parse_against(&json!({"value": value}).to_string(), input)
            .is_ok_and(|Number(read)| read == value)
    };
    for input in
        ["1,234.50", "1.234,5", "€1 234,50.", "1'234.5", "１２３４．５", "(1,234.50)", "3-1234.5kg"]
    {
        assert!(number(1234.5, input), "{input}");
        assert!(!number(234.5, input), "{input}");
        assert!(!number(1234.0, input), "{input}");
        assert!(!number(12345.0, input), "{input}");
    }
    assert!(number(-5.0, "at −5"));
    assert!(number(-5.0, "a loss of ($5)"));
    assert!(number(0.5, "take .5"));
    assert!(number(1234567.0, "12,34,567"));
    assert!(!number(5.0, "at -5"));
    assert!(!number(-20.0, "10-20"));
    assert!(!number(15.0, "1,5"));
    assert!(!number(31.01, "31.01.2024"));

    let words = |value: &str, input| {
        parse_against(&json!({"value": value}).to_string(), input)
            .is_ok_and(|Words(read)| read == value)
    };
    assert!(words("legal", "illegal"));
    assert!(words("DE893704", "DE89 3704"));
    assert!(words("it's well-known", "It’s well‐\nknown"));
    assert!(!words(" ", "a b"));
    assert!(!words("234.50", "1,234.50"));
}

#[test]
fn quotes_keep_their_spans_in_every_container() {
    #[derive(Debug, Serialize, Deserialize, Schema)]
    #[serde(tag = "kind")]
    enum Tagged {
        Name { name: Box<Quote> },
    }
    #[derive(Debug, Serialize, Deserialize, Schema)]
    #[serde(untagged)]
    enum Loose {
        Note { text: String },
        Words(Quote),
    }
    #[derive(Debug, Serialize, Deserialize, Schema)]
    #[serde(transparent)]
    struct Short(#[deepseek(length(max = 3))] Quote);
    #[derive(Debug, Serialize, Deserialize, Schema)]
    struct All {
        #[serde(flatten)]
        tagged: Tagged,
        loose: Vec<Loose>,
        set: BTreeSet<Quote>,
        pair: (Short, Short),
        deep: Option<Vec<Cited<Vec<Quote>>>>,
    }
    let reply = r#"{"kind": "Name", "name": "b", "loose": ["b"], "set": ["b"], "pair": ["a", "b"], "deep": [{"quote": "b", "value": ["b"]}]}"#;
    let stored = json!(parse_against::<All>(reply, "a b").unwrap()).to_string();
    assert_eq!(stored.matches("\"span\":[2,3]").count(), 6, "{stored}");
    assert_eq!(
        parse_against::<Short>(r#"{"value": "a b"}"#, "a   b").unwrap_err().kind(),
        ErrorKind::Invalid
    );
}

#[tokio::test]
async fn there_is_no_span_without_an_input_with_images_or_in_a_chat() {
    let reply = r#"{"value": "oslo"}"#;
    let quote: Quote = parse(reply).unwrap();
    assert_eq!(quote.text(), "oslo");
    assert_eq!(quote.span(), None);
    assert_eq!(quote.occurrences(), 0);
    assert!(parse::<Quote>(r#"{"value": " "}"#).is_err());

    let scan = Input::new("Read it.").image(Image::url("https://example.com/a.png"));
    let done = Mock::new()
        .reply(reply)
        .client()
        .extractor::<Quote>()
        .model("deepseek-flash")
        .extract(scan)
        .await;
    assert_eq!(done.unwrap().value, quote);

    let mock = Mock::new().call("answer", r#"{"value": "Bergen"}"#).call("answer", reply);
    let quote: Quote = mock
        .client()
        .chat::<()>()
        .ask("In Oslo.", |()| async { Ok::<_, String>(()) })
        .await
        .unwrap();
    assert_eq!(quote.text(), "Oslo");
    assert_eq!(quote.span(), None);
    assert_eq!(quote.occurrences(), 1);
}

#[tokio::test]
async fn streamed_items_have_the_spans_of_the_final_list() {
    let mock =
        Mock::new().reply(r#"{"items": ["CAT", "cow"]}"#).reply(r#"{"items": ["CAT", "cat"]}"#);
    let mut events = mock.client().extractor::<Vec<Quote>>().stream_items("cat, cat");
    let mut items = Vec::new();
    while let Some(event) = events.recv().await {
        match event.unwrap() {
            Event::Item(item) => items.push(item),
            Event::Discarded(_) => items.clear(),
            Event::Done(done) => assert_eq!(done.value, items),
            _ => {}
        }
    }
    assert_eq!(Vec::from_iter(items.iter().map(Quote::span)), [Some(0..3), Some(5..8)]);
}
