//! With a model that reads every chunk perfectly, `extract_long` gives exactly the items of the
//! whole text, at any chunk size and overlap.
//!
//! Each ledger is generated with the true place of every payment. The scripted model sees only
//! what a real one would: the chunk, and the context message if there is one.

use std::ops::Range;
use std::sync::LazyLock;

use deepseek_typed::documents::{Chunks, Found};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, Extractor, Quote};
use fastrand::Rng;
use regex_lite::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::deepseek_at;
use crate::server::{Response, Server};

const SEEDS: u64 = 30;
const PAYMENTS: usize = 50;
const SECTION_PAYMENTS: usize = 20;

const PAYEES: [&str; 3] = ["Acme Ltd. Trading", "Dr. Ada Byron of St. Mary", "J. R. Holt"];
const CHINESE_PAYEES: [&str; 3] = ["张三", "李四", "华东贸易公司"];

#[derive(Debug, Deserialize, Schema)]
struct Payment {
    payee: Option<Quote>,
    invoice: Option<Quote>,
    amount: Option<u32>,
}

/// What is compared of a payment.
#[derive(Debug, PartialEq)]
struct Truth {
    payee: Option<Range<usize>>,
    amount: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
enum Style {
    /// Sentences, among which the payees are also named without a payment.
    Prose,
    /// The same in lines of about 45 bytes, as from a PDF.
    Wrapped,
    /// One long sentence, with a comma after each payment.
    Commas,
    Chinese,
    /// One payment to a line.
    Log,
    /// Tables under headings, each with its own order of columns.
    Markdown,
    Csv,
    Html,
    /// Three lines to a payment, so that two chunks may each see a half.
    Records,
}

struct Ledger {
    text: String,
    truth: Vec<Truth>,
    line_end: &'static str,
}

impl Ledger {
    fn generate(style: Style, rng: &mut Rng) -> Self {
        let line_end = if rng.bool() { "\n" } else { "\r\n" };
        let mut ledger = Self { text: String::new(), truth: Vec::new(), line_end };

        // In one ledger out of four all rows are identical. In the others, many are.
        let variety = if rng.u8(..4) == 0 { 1 } else { 3 };
        let mut cells = "";
        for number in 0..PAYMENTS {
            let payee = match style {
                Style::Chinese => CHINESE_PAYEES[rng.usize(..variety)],
                _ => PAYEES[rng.usize(..variety)],
            };
            let amount = 5 + rng.u32(..variety as u32);

            if number % SECTION_PAYMENTS == 0 {
                cells = if rng.bool() { "PAYEE~SUM" } else { "SUM~PAYEE" };
                ledger.start_section(style, cells);
            }
            let row = match style {
                Style::Prose | Style::Wrapped => "We paid PAYEE the sum of SUM pounds. ".to_owned(),
                Style::Commas => "We paid PAYEE the sum of SUM pounds, ".to_owned(),
                Style::Chinese => "已向PAYEE支付SUM元。".to_owned(),
                Style::Log => "We paid PAYEE the sum of SUM pounds\n".to_owned(),
                Style::Records => format!("Payee: PAYEE\nInvoice: INV-{number}\nAmount: SUM\n"),
                Style::Markdown | Style::Csv | Style::Html => table_row(style, cells),
            };
            ledger.push_payment(&row, payee, amount);

            match style {
                Style::Prose if rng.u8(..3) == 0 => {
                    ledger.push(&format!("Later {payee} wrote back. "))
                }
                Style::Chinese if rng.u8(..3) == 0 => ledger.push(&format!("{payee}已回信。")),
                _ => {}
            }
        }
        if matches!(style, Style::Wrapped) {
            ledger.wrap_lines();
        }
        ledger
    }

    /// Turns the first space after a full line into a line end, which moves no span.
    fn wrap_lines(&mut self) {
        const WIDTH: usize = 45;
        let mut wrapped = String::new();
        for ch in self.text.chars() {
            let line = wrapped.rsplit('\n').next().unwrap();
            wrapped.push(if ch == ' ' && line.len() >= WIDTH { '\n' } else { ch });
        }
        self.text = wrapped;
    }

    fn start_section(&mut self, style: Style, columns: &str) {
        let header = table_row(style, &columns.to_lowercase());
        match style {
            Style::Markdown => self.push(&format!("\n## Payments\n\n{header}|---|---|\n")),
            Style::Html => self.push(&format!("\n\n<table>{header}")),
            Style::Csv => self.push(&format!("\n{header}")),
            _ => self.push("\n\n"),
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(&text.replace('\n', self.line_end));
    }

    fn push_payment(&mut self, row: &str, payee: &str, amount: u32) {
        let row = row.replace("SUM", &amount.to_string());
        let (before, after) = row.split_once("PAYEE").unwrap();
        self.push(before);
        let start = self.text.len();
        self.push(payee);
        self.truth.push(Truth { payee: Some(start..self.text.len()), amount: Some(amount) });
        self.push(after);
    }
}

/// A row whose cells are separated by `~` in `cells`.
fn table_row(style: Style, cells: &str) -> String {
    match style {
        Style::Csv => format!("{}\n", cells.replace('~', ",")),
        Style::Html => format!("<tr><td>{}</td></tr>", cells.replace('~', "</td><td>")),
        _ => format!("| {} |\n", cells.replace('~', " | ")),
    }
}

/// The payments that a perfect reader finds in the chunk of `request`.
fn read_perfectly(request: &Value) -> Vec<Value> {
    let messages = &request["messages"].as_array().unwrap()[1..];
    let texts: Vec<&str> =
        messages.iter().map(|message| message["content"].as_str().unwrap()).collect();
    let (chunk, context) = texts.split_last().unwrap();

    let mut payments = read_sentences(chunk);
    payments.extend(read_records(chunk));
    payments.extend(read_tables(&context.concat(), chunk));
    payments
}

fn read_sentences(chunk: &str) -> Vec<Value> {
    static SENTENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:We paid |已向)(.+?)(?: the sum of |支付)(\d+)(?: pounds|元)").unwrap()
    });
    let one_line = chunk.replace('\n', " ");
    SENTENCE.captures_iter(&one_line).map(|found| payment(&found[1], &found[2])).collect()
}

/// A record counts if its invoice is in sight. What is out of sight is null.
fn read_records(chunk: &str) -> Vec<Value> {
    static RECORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:Payee: ([^\r\n]+)\s+)?Invoice: (INV-\d+)\s+(?:Amount: (\d+))?").unwrap()
    });
    let read = |found: regex_lite::Captures| {
        let part = |group| found.get(group).map(|part| part.as_str());
        let amount = part(3).map(|digits| digits.parse::<u32>().unwrap());
        json!({"payee": part(1), "invoice": part(2), "amount": amount})
    };
    RECORD.captures_iter(chunk).map(read).collect()
}

/// A row can be read only under a header, which says which column is which.
fn read_tables(context: &str, chunk: &str) -> Vec<Value> {
    static ROW: LazyLock<Regex> = LazyLock::new(|| {
        let row = r"(?mR)(?:^\| |<tr><td>|^)([\w. ]+?)(?: \| |</td><td>|,)([\w. ]+?)(?: \|$|</td></tr>|$)";
        Regex::new(row).unwrap()
    });

    let mut payments = Vec::new();
    let mut payee_column = None;
    for row in ROW.captures_iter(context).chain(ROW.captures_iter(chunk)) {
        if let Some(column) = [1, 2].into_iter().find(|column| &row[*column] == "payee") {
            payee_column = Some(column);
        } else if let Some(column) = payee_column {
            payments.push(payment(&row[column], &row[3 - column]));
        }
    }
    payments
}

fn payment(payee: &str, amount: &str) -> Value {
    json!({"payee": payee, "invoice": null, "amount": amount.parse::<u32>().unwrap()})
}

/// Extracts from a ledger for each seed, and fails with every seed that gave other payments.
async fn assert_exact(style: Style, extractor: &Extractor<Vec<Payment>>, sizes: Range<usize>) {
    let mut failures = Vec::new();
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let ledger = Ledger::generate(style, &mut rng);
        let size = rng.usize(sizes.clone());
        // The halves of a record are known for one only if the overlap reaches the line before.
        let least_overlap = if matches!(style, Style::Records) { 11 } else { 0 };
        let overlap = match rng.u8(..4) {
            0 => size / 8,
            1 => least_overlap,
            _ => rng.usize(least_overlap..=size / 2),
        };

        let found = extractor.extract_long(&ledger.text, Chunks::new(size).overlap(overlap)).await;
        if let Some(fault) = first_fault(found, &ledger) {
            failures.push(format!("seed {seed}, size {size}, overlap {overlap}: {fault}"));
        }
    }
    assert!(failures.is_empty(), "{style:?}: {failures:#?}");
}

fn first_fault(found: Found<Payment>, ledger: &Ledger) -> Option<String> {
    let warning = found.warnings().first().cloned();
    let payments = match found.into_result() {
        Ok(payments) => payments,
        Err(error) => return Some(error.to_string()),
    };

    for (payment, truth) in payments.iter().zip(&ledger.truth) {
        let payee = payment.payee.as_ref().and_then(Quote::span);
        let lacks_invoice = ledger.text.contains("Invoice") && payment.invoice.is_none();
        if (Truth { payee, amount: payment.amount }) != *truth || lacks_invoice {
            return Some(format!("got {payment:?} for {truth:?}"));
        }
    }
    if payments.len() != ledger.truth.len() {
        return Some(format!("got {} of {} payments", payments.len(), ledger.truth.len()));
    }
    warning.map(|warning| format!("needless warning: {warning}"))
}

async fn assert_exact_at_any_size(style: Style) {
    let mock = Mock::new().respond(|request| json!({"items": read_perfectly(request)}));
    assert_exact(style, &mock.client().extractor(), 90..700).await;
}

#[tokio::test]
async fn prose_with_abbreviations_and_other_mentions_gives_exactly_its_payments() {
    assert_exact_at_any_size(Style::Prose).await;
}

#[tokio::test]
async fn wrapped_prose_gives_exactly_its_payments() {
    assert_exact_at_any_size(Style::Wrapped).await;
}

#[tokio::test]
async fn a_list_with_only_commas_gives_exactly_its_payments() {
    assert_exact_at_any_size(Style::Commas).await;
}

#[tokio::test]
async fn chinese_gives_exactly_its_payments() {
    assert_exact_at_any_size(Style::Chinese).await;
}

#[tokio::test]
async fn a_log_gives_exactly_its_payments() {
    assert_exact_at_any_size(Style::Log).await;
}

#[tokio::test]
async fn tables_give_exactly_their_rows() {
    for style in [Style::Markdown, Style::Csv, Style::Html] {
        assert_exact_at_any_size(style).await;
    }
}

#[tokio::test]
async fn records_that_chunks_see_in_halves_come_back_whole() {
    assert_exact_at_any_size(Style::Records).await;
}

#[tokio::test]
async fn halving_chunks_loses_and_repeats_nothing() {
    const MOST_ITEMS_IN_A_REPLY: usize = 12;
    let server = Server::recording(|request| {
        let payments = read_perfectly(&request.json());
        if payments.len() > MOST_ITEMS_IN_A_REPLY {
            return Response::message(json!({"content": "{\"items\": ["}), "length");
        }
        Response::content(json!({"items": payments}))
    });

    let extractor = deepseek_at(&server).build().unwrap().extractor();
    for style in [Style::Prose, Style::Chinese, Style::Markdown, Style::Records] {
        assert_exact(style, &extractor, 900..3_000).await;
    }
}

#[tokio::test]
async fn a_mention_no_longer_than_the_overlap_is_never_lost() {
    // No list of abbreviations has those of the second and the third.
    let mentions =
        ["Dr. Ada Byron of St. Mary", "Gral. Luis Roca de Sta. Fe", "Ing. Eva.\nBolt. Dipl. Nut"];
    let fillers = ["word ", "He left early. ", "他来了", "and so\non "];

    let mut failures = Vec::new();
    for mention in mentions {
        let mock = Mock::new().respond(move |request| {
            let chunk = request["messages"][1]["content"].as_str().unwrap();
            json!({"items": Vec::from_iter(chunk.matches(mention))})
        });
        let extractor = mock.client().extractor::<Vec<Quote>>();

        for seed in 0..2 * SEEDS {
            let mut rng = Rng::with_seed(seed);
            let filler = fillers[seed as usize % fillers.len()];
            let text: String =
                (0..8).map(|_| format!("{} {mention} ", filler.repeat(rng.usize(..40)))).collect();
            let chunks = Chunks::new(rng.usize(120..300)).overlap(mention.len());

            let found = extractor.extract_long(&text, chunks).await.into_result().unwrap();
            let starts = found.iter().map(|quote| quote.span().unwrap().start);
            if !starts.eq(text.match_indices(mention).map(|(start, _)| start)) {
                failures.push(format!("{mention:?} among {filler:?}, seed {seed}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// The ledgers have amounts from 5 to 7, so this makes some of their rows invalid.
const MOST_THAT_IS_VALID: u32 = 6;

/// Extracts a type with `Checked` parts from a ledger for each seed. `truth_of` gives what is
/// compared of an item, or else the path of its problem.
async fn assert_each_row_once<I: Schema + DeserializeOwned>(
    style: Style,
    is_valid: fn(u32) -> bool,
    truth_of: fn(&I) -> Result<Truth, String>,
) {
    let mock = Mock::new().respond(|request| json!({"items": read_perfectly(request)}));
    let extractor = mock.client().extractor::<Vec<I>>().max_attempts(1);

    let mut failures = Vec::new();
    for seed in 0..SEEDS / 2 {
        let mut rng = Rng::with_seed(seed);
        let ledger = Ledger::generate(style, &mut rng);
        let size = rng.usize(90..700);
        let chunks = Chunks::new(size).overlap(rng.usize(11..=size / 2));
        let found = extractor.extract_long(&ledger.text, chunks).await;

        let mut expected = Vec::new();
        for (index, truth) in ledger.truth.into_iter().enumerate() {
            let path = format!("items[{index}].amount");
            expected.push(if truth.amount.is_some_and(is_valid) { Ok(truth) } else { Err(path) });
        }
        let rows: Vec<_> = found.items().iter().map(truth_of).collect();
        let bad_paths = expected.iter().filter_map(|row| row.as_ref().err());
        if rows != expected || !bad_paths.eq(found.problems().iter().map(|problem| &problem.path)) {
            let wrong = rows.iter().zip(&expected).find(|(row, expected)| row != expected);
            failures.push(format!("seed {seed}: {} rows, {wrong:?}", rows.len()));
        }
    }
    assert!(failures.is_empty(), "{style:?}: {failures:#?}");
}

fn valid_or_path<T>(part: &Checked<T>) -> Result<&T, String> {
    match part {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid(part) => Err(part.problems()[0].path.clone()),
    }
}

#[tokio::test]
async fn each_invalid_row_comes_once_and_in_its_place() {
    #[derive(Deserialize, Schema)]
    struct Small {
        payee: Quote,
        invoice: Option<Quote>,
        #[deepseek(range(max = 6))]
        amount: u32,
    }

    let truth_of = |row: &Checked<Small>| {
        let row = valid_or_path(row)?;
        assert!(row.invoice.is_none());
        Ok(Truth { payee: row.payee.span(), amount: Some(row.amount) })
    };
    for style in [Style::Prose, Style::Chinese, Style::Log, Style::Markdown, Style::Csv] {
        assert_each_row_once(style, |amount| amount <= MOST_THAT_IS_VALID, truth_of).await;
    }
}

#[tokio::test]
async fn an_invalid_field_survives_the_joining_of_halves() {
    #[derive(Deserialize, Schema)]
    struct Small {
        payee: Option<Quote>,
        invoice: Quote,
        #[deepseek(range(max = 6))]
        amount: Checked<Option<u32>>,
    }

    let truth_of = |row: &Small| {
        assert!(row.invoice.span().is_some());
        let payee = row.payee.as_ref().and_then(Quote::span);
        Ok(Truth { payee, amount: *valid_or_path(&row.amount)? })
    };
    assert_each_row_once(Style::Records, |amount| amount <= MOST_THAT_IS_VALID, truth_of).await;
}

#[tokio::test]
async fn a_record_that_a_cut_made_invalid_comes_back_whole() {
    #[derive(Deserialize, Schema)]
    struct Record {
        payee: Option<Quote>,
        invoice: Quote,
        amount: u32,
    }

    let truth_of = |row: &Checked<Record>| {
        let row = valid_or_path(row)?;
        assert!(row.invoice.span().is_some());
        Ok(Truth { payee: row.payee.as_ref().and_then(Quote::span), amount: Some(row.amount) })
    };
    assert_each_row_once(Style::Records, |_| true, truth_of).await;
}
