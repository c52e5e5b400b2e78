//! Places quotes in generated texts whose true spans are known, and counts those in their own row.
//!
//! Every value comes from a small pool, so it stands in many rows. The scripted model skips a
//! quarter of the rows. A skipped row never equals a later one, since nothing could tell those apart.

use std::ops::Range;

use deepseek_typed::{Cited, Quote, Schema, parse_against};
use fastrand::Rng;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const TEXTS: usize = 8;
const ROWS: usize = 30;

/// A kind of text. A template has `{0}`, `{1}` and `{2}` for a party, a subject and an amount.
struct Style {
    name: &'static str,
    start: &'static str,
    templates: &'static [&'static str],
    parties: [&'static str; 3],
    subjects: [&'static str; 4],
}

const PARTIES: [&str; 3] = ["Tenant", "Landlord", "Acme Ltd"];
const SUBJECTS: [&str; 4] = ["rent", "deposit", "service fee", "late fee"];
const AMOUNTS: [u32; 4] = [50, 500, 1500, 2500];

const fn english(
    name: &'static str,
    start: &'static str,
    templates: &'static [&'static str],
) -> Style {
    Style { name, start, templates, parties: PARTIES, subjects: SUBJECTS }
}

const STYLES: [Style; 10] = [
    english(
        "English clauses",
        "This lease binds the Landlord and the Tenant. ",
        &[
            "The {0} shall pay the {1} of {2} within ten days. ",
            "A sum of {2} is due as {1}, payable by the **{0}**. ",
            "As Dr. Byron agreed, the {1} owed by the {0} is {2}.\n\n",
        ],
    ),
    english(
        "wrapped clauses",
        "",
        &[
            "On the first day of every month, the {0}\nshall pay the {1} of {2} to the agent. ",
            "It is agreed between all the parties that the {1}\r\nof the {0} is to be {2}. ",
        ],
    ),
    english("clauses of two sentences", "", &["- The {0} owes the {1}. It comes to {2}.\n"]),
    english("records", "", &["Party: {0}\nFor: {1}\nAmount: {2}\n\n"]),
    english("records with no blank line", "", &["Party: {0}\nFor: {1}\nAmount: {2}\n"]),
    english(
        "Markdown table",
        "| Party | For | Amount |\n|---|---|---:|\n",
        &["| {0} | {1} | {2} |\n"],
    ),
    english(
        "HTML table in one line",
        "<table>",
        &["<tr><td>{0}</td><td>{1}</td><td>{2}</td></tr>"],
    ),
    english(
        "one sentence of many clauses",
        "It is agreed that ",
        &["the {0} pays the {1} of {2}; "],
    ),
    english("CSV", "party,for,amount\n", &["{0},{1},{2}\r\n"]),
    Style {
        name: "Chinese clauses",
        start: "本合同由甲方与乙方订立。",
        templates: &[
            "{0}应于十日内支付{1}{2}元。",
            "{1}为{2}元，由{0}承担。\n",
            "{0}另付{1}，计{2}元；",
        ],
        parties: ["甲方", "乙方", "担保人"],
        subjects: ["租金", "押金", "服务费", "违约金"],
    },
];

/// A row that the model extracts.
struct Row {
    party: &'static str,
    subject: &'static str,
    amount: u32,
    /// Of the party, the subject and the amount.
    spans: [Range<usize>; 3],
}

fn generate(style: &Style, rng: &mut Rng) -> (String, Vec<Row>) {
    let mut text = style.start.to_owned();
    let mut rows = Vec::new();
    let mut skipped = Vec::new();
    for _ in 0..ROWS {
        let party = rng.choice(style.parties).unwrap();
        let subject = rng.choice(style.subjects).unwrap();
        let amount = rng.choice(AMOUNTS).unwrap();
        let values = [party.to_owned(), subject.to_owned(), amount.to_string()];
        let spans = fill(rng.choice(style.templates).unwrap(), &values, &mut text);

        if skipped.contains(&values) || rng.usize(..4) == 0 {
            skipped.push(values);
        } else {
            rows.push(Row { party, subject, amount, spans });
        }
    }
    (text, rows)
}

/// Adds `template` to `text`, and returns where the values went.
fn fill(template: &str, values: &[String; 3], text: &mut String) -> [Range<usize>; 3] {
    let mut spans = [0..0, 0..0, 0..0];
    for piece in template.split(['{', '}']) {
        let Ok(index) = piece.parse::<usize>() else {
            text.push_str(piece);
            continue;
        };
        spans[index] = text.len()..text.len() + values[index].len();
        text.push_str(&values[index]);
    }
    spans
}

/// A type that a row can be extracted as.
trait Item: Schema + DeserializeOwned {
    fn reply(row: &Row) -> Value;
    /// The quotes of the party, the subject and the amount.
    fn quotes(&self) -> [Option<&Quote>; 3];
}

fn assert_in_own_rows<T: Item>() {
    let mut failures = Vec::new();
    for style in &STYLES {
        let mut rng = Rng::with_seed(20);
        let mut total = 0;
        let mut right = 0;
        for _ in 0..TEXTS {
            let (text, rows) = generate(style, &mut rng);
            let reply = json!({"items": Vec::from_iter(rows.iter().map(T::reply))});
            let items: Vec<T> = parse_against(&reply.to_string(), &text).unwrap();
            for (item, row) in items.iter().zip(&rows) {
                for (quote, span) in item.quotes().into_iter().zip(&row.spans) {
                    let Some(quote) = quote else { continue };
                    total += 1;
                    right += usize::from(quote.span().as_ref() == Some(span));
                }
            }
        }
        println!("{}: {right} of {total}", style.name);
        if total < 100 || right * 100 < total * 99 {
            failures.push(format!("{}: {right} of {total}", style.name));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn quotes_find_their_row_by_each_other() {
    #[derive(Deserialize, Schema)]
    struct Quoted {
        party: Quote,
        subject: Quote,
        amount: Quote,
    }
    impl Item for Quoted {
        fn reply(row: &Row) -> Value {
            json!({"party": row.party, "subject": row.subject, "amount": row.amount.to_string()})
        }
        fn quotes(&self) -> [Option<&Quote>; 3] {
            [Some(&self.party), Some(&self.subject), Some(&self.amount)]
        }
    }
    assert_in_own_rows::<Quoted>();
}

#[test]
fn a_single_quote_finds_its_row_by_hints() {
    #[derive(Deserialize, Schema)]
    #[expect(dead_code, reason = "the hints are only read by the library")]
    struct Hinted {
        party: Quote,
        subject: String,
        amount: u32,
    }
    impl Item for Hinted {
        fn reply(row: &Row) -> Value {
            json!({"party": row.party, "subject": row.subject, "amount": row.amount})
        }
        fn quotes(&self) -> [Option<&Quote>; 3] {
            [Some(&self.party), None, None]
        }
    }
    assert_in_own_rows::<Hinted>();
}

#[test]
fn quotes_in_inner_objects_find_the_row_of_their_item() {
    #[derive(Deserialize, Schema)]
    struct Nested {
        party: Cited<String>,
        charge: Charge,
    }
    #[derive(Deserialize, Schema)]
    struct Charge {
        subject: Quote,
        amount: Cited<u32>,
    }
    impl Item for Nested {
        fn reply(row: &Row) -> Value {
            let amount = json!({"quote": row.amount.to_string(), "value": row.amount});
            json!({
                "party": {"quote": row.party, "value": row.party},
                "charge": {"subject": row.subject, "amount": amount},
            })
        }
        fn quotes(&self) -> [Option<&Quote>; 3] {
            [Some(&self.party.quote), Some(&self.charge.subject), Some(&self.charge.amount.quote)]
        }
    }
    assert_in_own_rows::<Nested>();
}
