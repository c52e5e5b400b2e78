//! A second look adds no item that the model would leave out beside the rows that it chose.

use std::cmp::Reverse;
use std::collections::HashSet;

use deepseek_typed::documents::{Chunks, Found};
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Quote, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// `P` is `Quote` or `String`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Payment<P = String> {
    payee: P,
    amount: u32,
}

/// What a model makes of the rows that it is shown.
type Reading = fn(Vec<Payment>) -> Vec<Payment>;

/// Payees take turns, and no two amounts are equal.
fn payments(rows: usize, payees: usize) -> Vec<Payment> {
    let letter = |index: usize| char::from(b'a' + (index % 26) as u8);
    let payment = |row: usize| Payment {
        payee: format!("Zo{}{}", letter(row % payees / 26), letter(row % payees)),
        amount: 1_000 + (row * 37 % 1_009) as u32,
    };
    (0..rows).map(payment).collect()
}

fn table(header: &str, payments: &[Payment]) -> String {
    let rows = payments.iter().map(|Payment { payee, amount }| format!("{payee},{amount}\n"));
    format!("{header}\n{}", String::from_iter(rows))
}

fn last_message(request: &Value) -> &str {
    request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}

fn rows_in(text: &str) -> Vec<Payment> {
    let row = |line: &str| {
        let (payee, amount) = line.split_once(',')?;
        Some(Payment { payee: payee.to_owned(), amount: amount.parse().ok()? })
    };
    text.lines().filter_map(row).collect()
}

fn model(reading: Reading) -> Mock {
    Mock::new().respond(move |request| json!({"items": reading(rows_in(last_message(request)))}))
}

async fn extract<I: Schema + DeserializeOwned>(
    mock: &Mock,
    instructions: Option<&str>,
    text: &str,
    chunks: Chunks,
) -> Found<I> {
    let extractor = mock.client().extractor::<Vec<I>>();
    let extractor = instructions.into_iter().fold(extractor, |it, words| it.instructions(words));
    extractor.extract_long(text, chunks).await
}

/// Whether the looks leave the chunks' items as they are, with a plain payee and with a quote.
async fn looks_change_nothing(reading: Reading, words: Option<&str>, text: &str) -> bool {
    async fn compare<P>(reading: Reading, words: Option<&str>, text: &str) -> bool
    where
        Payment<P>: Schema + DeserializeOwned + PartialEq,
    {
        let (mock, chunks) = (model(reading), Chunks::new(1_200));
        let looked = extract::<Payment<P>>(&mock, words, text, chunks.clone()).await;
        let plain = extract::<Payment<P>>(&mock, words, text, chunks.second_look(false)).await;
        looked.into_result().unwrap() == plain.into_result().unwrap()
    }
    compare::<String>(reading, words, text).await && compare::<Quote>(reading, words, text).await
}

fn largest<const N: usize>(mut rows: Vec<Payment>) -> Vec<Payment> {
    rows.sort_by_key(|row| Reverse(row.amount));
    first::<N>(rows)
}

fn first<const N: usize>(mut rows: Vec<Payment>) -> Vec<Payment> {
    rows.truncate(N);
    rows
}

fn first_six_tenths(mut rows: Vec<Payment>) -> Vec<Payment> {
    if rows.len() > 20 {
        rows.truncate(rows.len() * 6 / 10);
    }
    rows
}

fn above_average(mut rows: Vec<Payment>) -> Vec<Payment> {
    let total: u32 = rows.iter().map(|row| row.amount).sum();
    let count = rows.len() as u32;
    rows.retain(|row| row.amount * count > total);
    rows
}

/// One item for each payee, whose amounts `join` makes one.
fn by_payee(rows: Vec<Payment>, join: fn(u32, u32) -> u32) -> Vec<Payment> {
    let mut items: Vec<Payment> = Vec::new();
    for row in rows {
        match items.iter_mut().find(|item| item.payee == row.payee) {
            Some(item) => item.amount = join(item.amount, row.amount),
            None => items.push(row),
        }
    }
    items
}

fn sums(rows: Vec<Payment>) -> Vec<Payment> {
    by_payee(rows, |sum, amount| sum + amount)
}

#[tokio::test]
async fn instructions_that_compare_rows_get_no_others() {
    let readings: [(&str, Reading); 11] = [
        ("Give only the largest payment.", largest::<1>),
        ("Give the three largest payments.", largest::<3>),
        ("给出金额最大的三笔付款。", largest::<3>),
        ("Give the top 25.", largest::<25>),
        ("Give the first three rows.", first::<3>),
        ("Give the first 20 rows.", first::<20>),
        ("Give the first twelve rows.", first::<12>),
        ("Give the twenty largest.", largest::<20>),
        ("Give the last 3 rows.", |rows| rows[rows.len().saturating_sub(3)..].to_vec()),
        ("Give the 3 payees with the largest sums.", |rows| largest::<3>(sums(rows))),
        ("Give the payments above the average.", above_average),
    ];
    let mut failures = Vec::new();
    for (words, reading) in readings {
        for (rows, payees) in [(2, 2), (4, 4), (5, 5), (12, 12), (30, 30), (60, 20), (400, 400)] {
            let text = table("payee,amount", &payments(rows, payees));
            if !looks_change_nothing(reading, Some(words), &text).await {
                failures.push(format!("{words} {rows} rows"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[tokio::test]
async fn the_largest_of_many_equal_amounts_get_no_others() {
    let mut rows = payments(90, 90);
    for row in &mut rows {
        row.amount %= 7;
    }
    let text = table("payee,amount", &rows);
    assert!(looks_change_nothing(largest::<3>, Some("The 3 largest."), &text).await);
    assert!(looks_change_nothing(largest::<20>, Some("The 20 largest."), &text).await);
}

#[tokio::test]
async fn equal_rows_do_not_fail_a_control() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rows = payments(100, 12);
        for row in &mut rows {
            row.amount = random.u32(1..10);
        }
        let mock = model(first_six_tenths);
        let (words, text) = (Some("Copy names exactly."), table("payee,amount", &rows));
        let found = extract::<Payment>(&mock, words, &text, Chunks::new(8_000)).await;
        assert_eq!(found.items().len(), rows.len(), "seed {seed}");
    }
}

#[tokio::test]
async fn rows_that_the_instructions_exclude_do_not_use_up_the_looks_of_a_model_that_stops() {
    let is_wanted = |row: &Payment| row.amount.is_multiple_of(2);
    let mock = model(|rows| {
        let mut rows = first_six_tenths(rows);
        rows.retain(|row| row.amount.is_multiple_of(2));
        rows
    });
    let rows = payments(200, 200);
    let (words, text) = (Some("Only even amounts."), table("payee,amount", &rows));
    let found = extract::<Payment>(&mock, words, &text, Chunks::new(8_000)).await;
    assert!(found.items().iter().eq(rows.iter().filter(|row| is_wanted(row))));
}

#[tokio::test]
async fn a_model_that_stops_at_one_length_costs_in_proportion_to_a_huge_chunk() {
    let (mock, rows) = (model(first::<100>), payments(3_000, 600));
    let text = table("payee,amount", &rows);
    let found = extract::<Payment>(&mock, None, &text, Chunks::new(1 << 20)).await;
    assert_eq!(found.items().len(), rows.len());

    let sent: usize = mock.requests().iter().map(|request| last_message(request).len()).sum();
    assert!(sent < 5 * text.len(), "{sent} bytes for {}", text.len());
}

#[tokio::test]
async fn a_row_in_which_the_model_stopped_gives_its_other_item() {
    let rows = payments(60, 60);
    let both = |row: &Payment| [row.clone(), Payment { amount: row.amount + 5_000, ..row.clone() }];
    let lines =
        rows.iter().map(|row| format!("{},{},{}\n", row.payee, row.amount, row.amount + 5_000));
    let text = format!("payee,May,June\n{}", String::from_iter(lines));

    let mock = Mock::new().respond(move |request| {
        let lines = last_message(request).lines();
        let rows = lines.flat_map(|line| rows_in(line.rsplit_once(',').unwrap().0));
        json!({"items": first::<25>(rows.flat_map(|row| both(&row)).collect())})
    });
    let found = extract::<Payment>(&mock, None, &text, Chunks::new(8_000)).await;
    assert_eq!(found.items(), Vec::from_iter(rows.iter().flat_map(both)));
}

#[tokio::test]
async fn a_ranking_that_only_the_type_asks_for_gets_no_other_rows() {
    let text = table("payee,amount", &payments(60, 60));
    assert!(looks_change_nothing(largest::<3>, None, &text).await);

    /// One of the three largest payments.
    #[derive(Deserialize, Schema)]
    struct Large {
        amount: u32,
        #[serde(rename = "payee")]
        _payee: String,
    }
    let text = "payee,amount\nAda,5\nBob,9\nCem,7\nDan,1\nEve,8\n";
    let found = extract::<Large>(&model(largest::<3>), None, text, Chunks::new(1_200)).await;
    assert_eq!(Vec::from_iter(found.items().iter().map(|it| it.amount)), [9, 8, 7]);
}

#[tokio::test]
async fn one_item_for_each_payee_stays_one() {
    let readings: [(&str, Reading); 4] = [
        ("sum", sums),
        ("first", |rows| by_payee(rows, |first, _| first)),
        ("last", |rows| by_payee(rows, |_, last| last)),
        ("largest", |rows| by_payee(rows, u32::max)),
    ];
    let mut failures = Vec::new();
    for (name, reading) in readings {
        for (rows, payees) in [(2, 1), (4, 2), (7, 3), (30, 29), (60, 5), (400, 40)] {
            for words in [None, Some("One item for each payee.")] {
                let text = table("payee,amount", &payments(rows, payees));
                if !looks_change_nothing(reading, words, &text).await {
                    failures.push(format!("{name}, {rows} rows of {payees}, {words:?}"));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[tokio::test]
async fn a_list_that_has_each_equal_row_once_stays_so() {
    let copies = "payee,amount\nAda,5\nBob,6\nAda,5\nBob,6\nAda,5\n";
    let with_months = "payee,amount\nAda,5,May\nBob,6,May\nBob,6,June\nAda,5,June\nAda,5,July\n";
    for text in [copies, with_months] {
        let mock = Mock::new().respond(|request| {
            let text = last_message(request).replace([',', '\n'], " ");
            let mut rows = rows_in("Ada,5\nBob,6");
            rows.retain(|row| text.contains(&row.payee));
            json!({"items": rows})
        });
        let found = extract::<Payment>(&mock, None, text, Chunks::new(1_200)).await;
        assert_eq!(found.items(), rows_in("Ada,5\nBob,6"), "{text}");
    }
}

#[tokio::test]
async fn a_payee_that_was_missed_gets_its_sum_and_the_others_get_no_second() {
    let rows = payments(24, 8);
    let mock = model(|rows| if rows.len() == 24 { first::<6>(sums(rows)) } else { sums(rows) });
    let text = table("payee,amount", &rows);
    let found = extract::<Payment>(&mock, Some("Sum by payee."), &text, Chunks::new(1_200)).await;
    assert_eq!(found.items(), sums(rows));
}

#[tokio::test]
async fn a_summary_adds_nothing_to_its_details() {
    let details = payments(12, 3);
    let details_table = table("Payments\npayee,amount", &details);
    let summary = table("Summary\nname,total", &sums(details.clone()));

    for text in [format!("{summary}\n{details_table}"), format!("{details_table}\n{summary}")] {
        let mock = Mock::new().respond(|request| {
            let text = last_message(request);
            let details = text.split_once("payee,amount").map_or(text, |(_, below)| below);
            json!({"items": rows_in(details.split("name,total").find(|it| it.contains("Zo")).unwrap())})
        });
        let found = extract::<Payment>(&mock, None, &text, Chunks::new(1_200)).await;
        assert_eq!(found.items(), details, "{text}");
    }
}

#[tokio::test]
async fn a_model_that_stops_after_a_fixed_number_of_rows_loses_none() {
    let readings: [(Reading, Option<&str>); 6] = [
        (first::<3>, None),
        (first::<10>, None),
        (first::<25>, None),
        (first::<10>, Some("Amounts are in pounds.")),
        (first::<25>, Some("Amounts are in pounds.")),
        (first::<25>, Some("Each page has 25 rows. Copy the first name.")),
    ];
    for (reading, words) in readings {
        for payees in [7, 25, 200] {
            let rows = payments(200, payees);
            let text = table("payee,amount", &rows);
            let found = extract::<Payment>(&model(reading), words, &text, Chunks::new(1_200)).await;
            assert_eq!(found.items(), rows, "{payees} payees, {words:?}");
        }
    }
}

#[tokio::test]
async fn a_missed_row_is_found_under_instructions_that_exclude_most() {
    let rows = payments(400, 400);
    let met = std::sync::Mutex::new(HashSet::new());
    let mock = Mock::new().respond(move |request| {
        let mut rows = rows_in(last_message(request));
        let is_missed =
            |amount: u32| amount.is_multiple_of(15) && met.lock().unwrap().insert(amount);
        rows.retain(|row| row.amount % 3 == 0 && !is_missed(row.amount));
        json!({"items": rows})
    });

    let (words, text) = (Some("Only multiples of 3."), table("payee,amount", &rows));
    let found = extract::<Payment>(&mock, words, &text, Chunks::new(1_200)).await;
    assert!(found.items().iter().eq(rows.iter().filter(|row| row.amount % 3 == 0)));
}

#[tokio::test]
async fn a_ranking_costs_one_look_and_one_control_of_the_texts_own_lines() {
    let mock = model(largest::<1>);
    let text = "payee,amount\nAda,5\nBob,9\nCem,7\nDan,1\n";
    let found = extract::<Payment>(&mock, Some("The largest."), text, Chunks::new(1_200)).await;
    assert_eq!(found.items(), rows_in("Bob,9"));
    assert_eq!(found.skipped().len(), 3);

    let requests = mock.requests();
    assert_eq!(requests.len(), 3);
    let control = json!({"role": "user", "content": "payee,amount\nCem,7\nAda,5\nBob,9\nDan,1\n"});
    assert_eq!(requests[2]["messages"], json!([requests[0]["messages"][0], control]));
}

#[tokio::test]
async fn an_item_whose_control_fails_is_a_failure_of_its_row() {
    let items = |text: &str| json!({"items": rows_in(text)});
    let mock = Mock::new().reply(items("Ada,12\nBob,6")).reply(items("Ada,7"));
    let text = "payee,amount\nAda,5\nBob,6\nAda,7\n";
    let mock = mock.error(400, "Content Exists Risk");
    let found = extract::<Payment>(&mock, None, text, Chunks::new(1_200)).await;

    assert_eq!(found.items(), rows_in("Ada,12\nBob,6"));
    let [(range, error)] = found.failures() else { panic!("{:?}", found.failures()) };
    assert_eq!((&text[range.clone()], error.kind()), ("Ada,7\n", ErrorKind::Filtered));
}

#[tokio::test]
async fn a_control_that_fails_ends_the_looks_that_it_was_to_test() {
    let items = |text: &str| json!({"items": rows_in(text)});
    let mock = Mock::new().reply(items("Bob,9")).reply(items("Cem,7"));
    let mock = mock.error(400, "Content Exists Risk");
    let text = "payee,amount\nAda,5\nBob,9\nCem,7\nDan,1\n";
    let found = extract::<Payment>(&mock, Some("The largest."), text, Chunks::new(1_200)).await;

    assert_eq!((found.items(), mock.requests().len()), (rows_in("Bob,9").as_slice(), 3));
    let failed = Vec::from_iter(found.failures().iter().map(|(range, _)| &text[range.clone()]));
    assert_eq!(failed, ["Ada,5\n", "Cem,7\nDan,1\n"]);
}

#[tokio::test]
async fn a_control_that_shows_nothing_leaves_its_doubt_to_the_next() {
    let items = |text: &str| json!({"items": rows_in(text)});
    let (first_look, empty_control) = (items("Cem,7"), items(""));
    let (second_look, control) = (items("Ada,5"), items("Bob,9"));
    let mock = Mock::new().reply(items("Bob,9")).reply(first_look).reply(empty_control);
    let mock = mock.reply(second_look).reply(control);
    let text = "payee,amount\nAda,5\nBob,9\nCem,7\nDan,1\n";
    let found = extract::<Payment>(&mock, Some("The largest."), text, Chunks::new(1_200)).await;

    assert_eq!(mock.requests().len(), 5);
    assert!(found.skipped().iter().any(|range| &text[range.clone()] == "Ada,5"));
}
