//! How the time to find and place quotes grows with the input.
//!
//! Each workload runs on about 100 KB and on about 1 MB, with ten times the quotes or a quote ten
//! times as long. A ratio near 10 is linear, and one near 100 is quadratic.

use std::hint::black_box;
use std::time::Instant;

use benches::median;
use deepseek_typed::{Quote, Schema, parse_against};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

const ROUNDS: usize = 7;
/// The rows of the smaller input. Each has about 100 bytes.
const SMALL_ROWS: usize = 1000;

struct Case {
    text: String,
    reply: String,
    is_accepted: bool,
}

impl Case {
    fn accepted(text: String, items: impl Iterator<Item = serde_json::Value>) -> Self {
        let reply = json!({"items": Vec::from_iter(items)}).to_string();
        Self { text, reply, is_accepted: true }
    }

    fn rejected(text: String, quote: String) -> Self {
        Self { text, reply: json!({"items": [quote]}).to_string(), is_accepted: false }
    }

    fn seconds<T: Schema + DeserializeOwned>(&self) -> f64 {
        let start = Instant::now();
        let items = parse_against::<Vec<T>>(black_box(&self.reply), black_box(&self.text));
        assert_eq!(items.is_ok(), self.is_accepted);
        start.elapsed().as_secs_f64()
    }
}

#[derive(Deserialize, Schema)]
#[expect(dead_code, reason = "only the time to read it matters")]
struct Payment {
    payer: Quote,
    amount: Quote,
    number: Option<usize>,
}

fn log_line(row: usize) -> String {
    format!(
        "2024-01-15 INFO gateway.requests: the upstream server has answered the request with the id {row}"
    )
}

fn shared_prefixes(rows: usize) -> Case {
    let text = (0..rows).map(|row| log_line(row) + "\n").collect();
    Case::accepted(text, (0..rows).map(|row| json!(log_line(row))))
}

fn near_miss_in_a_letter(rows: usize) -> Case {
    Case::rejected("ab ".repeat(33 * rows), "ab ".repeat(10 * rows) + "ac")
}

fn near_miss_in_a_space(rows: usize) -> Case {
    Case::rejected("ab ".repeat(33 * rows), "ab ".repeat(10 * rows) + "abab")
}

/// Each quote has capitals where the bits of its row's number are set.
fn case_variants(rows: usize) -> Case {
    let word = "internationalisation";
    let variant = |row: usize| -> String {
        let letters = word.chars().enumerate();
        letters
            .map(|(bit, ch)| if row >> bit & 1 == 1 { ch.to_ascii_uppercase() } else { ch })
            .collect()
    };
    Case::accepted(format!("{word} ").repeat(5 * rows), (0..rows).map(|row| json!(variant(row))))
}

fn equal_rows(rows: usize) -> Case {
    let row = "| **Acme Ltd** | 1,200.50 | paid by bank transfer on the first working day of the month, in full |\n";
    Case::accepted(
        row.repeat(rows),
        (0..rows).map(|_| json!({"payer": "Acme Ltd", "amount": "1,200.50", "number": null})),
    )
}

/// No sentence has all of an item, and the items come in reverse.
fn scattered_rows(rows: usize) -> Case {
    let paragraph = |row| {
        format!(
            "This is payment {row}. It came from Acme Ltd by transfer. The amount that arrived was 1,200.50.\n\n"
        )
    };
    let item = |row| json!({"payer": "Acme Ltd", "amount": "1,200.50", "number": row});
    Case::accepted((0..rows).map(paragraph).collect(), (0..rows).rev().map(item))
}

fn wrapped_cells(rows: usize) -> Case {
    let row = |row| {
        format!(
            "Steel shelf bracket {row:<8}       2     42.00\nzinc plated, in a pack of ten, with screws and plugs\n"
        )
    };
    let quote = |row| json!(format!("Steel shelf bracket {row} zinc plated"));
    Case::accepted((0..rows).map(row).collect(), (0..rows).map(quote))
}

#[derive(Deserialize, Schema)]
#[expect(dead_code, reason = "only the time to read it matters")]
struct Date(#[deepseek(verbatim, format = "date")] String);

fn worded_dates(rows: usize) -> Case {
    let year = |row: usize| 1000 + row % 5000;
    let sentence = |row| {
        format!(
            "The goods of this order left the depot by road on September 5, {}, and have been paid for.\n",
            year(row)
        )
    };
    let date = |row| json!(format!("{}-09-05", year(row)));
    Case::accepted((0..rows).map(sentence).collect(), (0..rows).map(date))
}

fn report<T: Schema + DeserializeOwned>(name: &str, case: fn(usize) -> Case) {
    let small = case(SMALL_ROWS);
    let large = case(10 * SMALL_ROWS);
    let ratios = (0..ROUNDS).map(|_| large.seconds::<T>() / small.seconds::<T>());
    println!("time, 1 MB / 100 KB, {name}: {:.1}", median(ratios.collect()));
}

fn main() {
    report::<Quote>("quotes that share a long prefix", shared_prefixes);
    report::<Quote>("a long quote with a wrong last letter", near_miss_in_a_letter);
    report::<Quote>("a long quote with a missing last space", near_miss_in_a_space);
    report::<Quote>("quotes that differ only in case", case_variants);
    report::<Payment>("equal rows of a Markdown table", equal_rows);
    report::<Payment>("items of three sentences, in reverse", scattered_rows);
    report::<Quote>("cells that wrap", wrapped_cells);
    report::<Date>("dates in words", worded_dates);
}
