//! `extract_long` asks again about the rows that gave no item.

use std::collections::HashSet;
use std::sync::{LazyLock, Mutex};

use deepseek_typed::documents::{Chunks, Found, ItemsPage};
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, ErrorKind, Prices, Quote, Reject, Schema};
use regex_lite::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::caching::fresh_folder;
use crate::deepseek_at;
use crate::server::{Response, Server};

const ROWS: usize = 240;
const SECTION_ROWS: usize = 30;

/// `P` is `Quote` or `String`.
#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Stock<P> {
    depot: Option<String>,
    part: P,
    count: u32,
}

/// How a document writes its header, a section's name and a row.
#[derive(Clone, Copy, Debug)]
struct Style {
    header: &'static str,
    section: &'static str,
    row: &'static str,
}

const STYLES: [Style; 15] = [
    Style { header: "Part        Count\n", section: "DEPOT\n", row: "PART     COUNT\n" },
    Style { header: "Part Count\n", section: "DEPOT\n", row: "PART COUNT\n" },
    Style {
        header: "| Part | Count |\n|--|--|\n",
        section: "| DEPOT | |\n",
        row: "| PART | COUNT |\n",
    },
    Style {
        header: "│ Part │ Count │\n├──┼──┤\n",
        section: "│ DEPOT │\n",
        row: "│ PART │ COUNT │\n├──┼──┤\n",
    },
    Style { header: "part,count\r\n", section: "DEPOT,\r\n", row: "PART,COUNT\r\n" },
    Style {
        header: "<table><tr><th>Part</th><th>Count</th></tr>",
        section: "<tr><td colspan=2>DEPOT</td></tr>",
        row: "<tr><td>PART</td><td>COUNT</td></tr>",
    },
    Style {
        header: "<table>\n<tr>\n <th>Part</th>\n <th>Count</th>\n</tr>\n",
        section: "<tr>\n <td>DEPOT</td>\n</tr>\n",
        row: "<tr>\n <td>PART</td>\n <td>COUNT</td>\n</tr>\n",
    },
    Style { header: "", section: "DEPOT\n\n", row: "Part: PART\nCount: COUNT\nState: new\n" },
    Style { header: "", section: "DEPOT\n\n", row: "Part: PART\n\nCount: COUNT\n\n" },
    Style {
        header: "Part      Bin    Price\n",
        section: "DEPOT\n",
        row: "PART   B    $1.50\n    Note: there are COUNT of these\n",
    },
    Style {
        header: "",
        section: "DEPOT\n\n",
        row: "{\n  \"part\": \"PART\",\n  \"count\": COUNT\n},\n",
    },
    Style {
        header: "",
        section: "DEPOT\n\n",
        row: "<stock>\n  <part>PART</part>\n  <count>COUNT</count>\n</stock>\n",
    },
    Style { header: "", section: "DEPOT\n\n", row: "- PART\n  - has COUNT\n  - is new\n" },
    Style { header: "", section: "DEPOT\n\n", row: "Part PART\nCount COUNT\nState new\n" },
    Style {
        header: "",
        section: "DEPOT\n\n",
        row: "2024-05-01 09:30 Got PART\n\tcount is COUNT\n",
    },
];

fn stock(index: usize) -> Stock<String> {
    let depot = format!("Depot {}", char::from(b'A' + (index / SECTION_ROWS) as u8));
    // Each section has the same parts, and many counts are equal.
    let part = format!("{} {}", ["Bolt", "Nut", "Pin"][index % 3], ["M", "L"][index % 2]);
    let part = format!("{part}{}", char::from(b'a' + (index % SECTION_ROWS / 6) as u8));
    Stock { depot: Some(depot), part, count: 100 + (index * 7 % 40) as u32 }
}

/// A document whose pages take their styles from `styles` in turn.
fn document(styles: &[Style]) -> String {
    let mut text = String::new();
    for index in 0..ROWS {
        let page = index / (2 * SECTION_ROWS);
        let style = styles[page % styles.len()];
        let Stock { depot, part, count } = stock(index);
        if index % (2 * SECTION_ROWS) == 0 {
            text += &format!("\nPage {}\n\n{}", page + 1, style.header);
        }
        if index % SECTION_ROWS == 0 {
            text += &style.section.replace("DEPOT", &depot.unwrap());
        }
        text += &style.row.replace("PART", &part).replace("COUNT", &count.to_string());
    }
    text
}

fn last_message(request: &Value) -> &str {
    request["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}

/// The rows of the request's last message, each with the last depot that was named before it.
fn read(request: &Value) -> Vec<Value> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(Depot \w)|((?:Bolt|Nut|Pin) \w+)|\b(1\d\d)\b").unwrap());

    let mut rows = Vec::new();
    let mut depot = None;
    let mut part = None;
    for message in &request["messages"].as_array().unwrap()[1..] {
        for token in TOKEN.captures_iter(message["content"].as_str().unwrap()) {
            depot = token.get(1).map(|name| name.as_str()).or(depot);
            part = token.get(2).map(|name| name.as_str()).or(part);
            if let Some(count) = token.get(3)
                && let Some(part) = part.take()
            {
                let count: u32 = count.as_str().parse().unwrap();
                rows.push(json!({"depot": depot, "part": part, "count": count}));
            }
        }
    }
    rows
}

fn faultless() -> Mock {
    Mock::new().respond(|request| json!({"items": read(request)}))
}

/// Misses every seventh row, the first time that it meets it.
fn skipping() -> Mock {
    let met = Mutex::new(HashSet::new());
    Mock::new().respond(move |request| {
        let mut met = met.lock().unwrap();
        let mut rows = read(request);
        rows.retain(|row| !met.insert(row.to_string()) || met.len() % 7 != 0);
        json!({"items": rows})
    })
}

fn first_six_tenths(request: &Value) -> Value {
    let mut rows = read(request);
    if rows.len() > 5 {
        rows.truncate(rows.len() * 6 / 10);
    }
    json!({"items": rows})
}

fn stopping() -> Mock {
    Mock::new().respond(first_six_tenths)
}

async fn extract<I: Schema + DeserializeOwned>(mock: &Mock, text: &str) -> Found<I> {
    mock.client().extractor::<Vec<I>>().extract_long(text, Chunks::new(1_500)).await
}

fn skipped<'a, I>(found: &Found<I>, text: &'a str) -> Vec<&'a str> {
    found.skipped().iter().map(|range| &text[range.clone()]).collect()
}

fn all_stock() -> Vec<Stock<String>> {
    (0..ROWS).map(stock).collect()
}

/// Each style alone, and a document that changes its style on each page.
fn documents() -> Vec<String> {
    let mut documents: Vec<String> = STYLES.iter().map(|style| document(&[*style])).collect();
    documents.push(document(&[STYLES[0], STYLES[3], STYLES[5], STYLES[7]]));
    documents
}

#[tokio::test]
async fn every_row_comes_once_and_in_order_in_any_style_with_or_without_a_quote() {
    let mut failures = Vec::new();
    for (style, text) in documents().iter().enumerate() {
        for (name, reader) in [("skipping", skipping as fn() -> Mock), ("stopping", stopping)] {
            let plain = extract::<Stock<String>>(&reader(), text).await;
            if plain.items() != all_stock() || !plain.skipped().is_empty() {
                failures.push(format!("style {style}, {name}: {} plain", plain.items().len()));
            }

            let quoted = extract::<Stock<Quote>>(&reader(), text).await;
            let spans = Vec::from_iter(quoted.items().iter().map(|row| row.part.span().unwrap()));
            let rows = quoted.items().iter().zip(&spans).map(|(row, span)| Stock {
                depot: row.depot.clone(),
                part: text[span.clone()].to_owned(),
                count: row.count,
            });
            if !rows.eq(all_stock()) || !spans.is_sorted_by(|one, next| one.end < next.start) {
                failures.push(format!("style {style}, {name}: {} quoted", spans.len()));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[tokio::test]
async fn a_faultless_reader_gets_no_second_look_and_no_record_in_halves() {
    for text in documents() {
        let (looking, reporting) = (faultless(), faultless());
        let extractor = reporting.client().extractor::<Vec<Stock<String>>>();
        let found = extractor.extract_long(&text, Chunks::new(1_500).second_look(false)).await;
        assert_eq!(found.items(), all_stock(), "{text}");

        assert_eq!(extract::<Stock<String>>(&looking, &text).await.items(), all_stock());
        // Chunks that are read at once may be sent in any order.
        let sorted = |mock: &Mock| {
            let mut requests = Vec::from_iter(mock.requests().iter().map(Value::to_string));
            requests.sort();
            requests
        };
        assert_eq!(sorted(&looking), sorted(&reporting));
    }
}

const SMALL: &str =
    "Depot A\nPart     Count\nBolt Ma    101\nNut La     102\nPin Ma     103\nTotal      306\n";

fn rows(parts: &[(&str, u32)]) -> Value {
    let row = |(part, count): &(&str, u32)| json!({"depot": null, "part": part, "count": count});
    json!({"items": Vec::from_iter(parts.iter().map(row))})
}

fn without_the_nut() -> Mock {
    Mock::new().reply(rows(&[("Bolt Ma", 101), ("Pin Ma", 103)]))
}

fn counts(found: &Found<Stock<String>>) -> Vec<u32> {
    found.items().iter().map(|row| row.count).collect()
}

#[tokio::test]
async fn with_totals_to_look_at_all_requests_hold_at_most_half_as_much_again() {
    let page = document(&STYLES[..1]).replace("\n\nPage", "\nTotal     4000\n\nPage");
    let text = page.repeat(8);
    let mock = faultless();
    let extractor = mock.client().extractor::<Vec<Stock<Quote>>>();
    let found = extractor.extract_long(&text, Chunks::new(8_000)).await;
    assert_eq!(found.items().len(), 8 * ROWS);
    assert!(!found.skipped().is_empty());

    let requests = mock.requests();
    let messages = requests.iter().flat_map(|request| request["messages"].as_array().unwrap());
    let sent: usize = messages.map(|message| message["content"].as_str().unwrap().len()).sum();
    assert!(2 * sent <= 3 * text.len(), "{sent} bytes for {}", text.len());
}

#[tokio::test]
async fn a_look_has_only_the_texts_own_lines_and_ends_when_it_finds_nothing() {
    let mock = without_the_nut().reply(rows(&[("Nut La", 102)])).reply(rows(&[]));
    let found = extract(&mock, SMALL).await;
    assert_eq!(counts(&found), [101, 102, 103]);
    assert_eq!(skipped(&found, SMALL), ["Total      306"]);
    assert_eq!(found.attempts().len(), 3);

    let requests = mock.requests();
    let look = "Depot A\nPart     Count\nNut La     102\nTotal      306\n";
    let expected = json!([requests[0]["messages"][0], {"role": "user", "content": look}]);
    assert_eq!(requests[1]["messages"], expected);
}

#[tokio::test]
async fn rows_that_the_instructions_exclude_stay_out() {
    let text = document(&STYLES[..1]);
    let mock = Mock::new().respond(|request| {
        let mut rows = read(request);
        if request["messages"][0]["content"].as_str().unwrap().contains("Only depot B") {
            rows.retain(|row| row["depot"] == "Depot B");
        }
        json!({"items": rows})
    });
    let extractor = mock.client().extractor::<Vec<Stock<String>>>().instructions("Only depot B.");
    let found = extractor.extract_long(&text, Chunks::new(1_500)).await;

    assert_eq!(found.items(), &all_stock()[SECTION_ROWS..2 * SECTION_ROWS]);
    assert_eq!(found.skipped().len(), ROWS - SECTION_ROWS);
}

#[tokio::test]
async fn an_item_that_fits_an_excluded_row_too_is_not_doubled() {
    let text = "part,count,state\nNut La,102,lost\nNut La,102,kept\nPin Ma,103,kept\n";
    let mock = Mock::new().respond(|request| {
        let kept = last_message(request).lines().filter(|line| line.ends_with("kept"));
        rows(&Vec::from_iter(kept.map(|line| (&line[..6], line[7..10].parse().unwrap()))))
    });
    let found = extract(&mock, text).await;
    assert_eq!(counts(&found), [102, 103]);
    assert_eq!(skipped(&found, text), ["Nut La,102,lost"]);
}

#[tokio::test]
async fn a_missed_row_that_has_the_values_of_another_is_added() {
    for second in ["Nut La,102,May", "Nut La,102,June"] {
        let text = format!("part,count,month\nNut La,102,May\n{second}\nPin Ma,103,May\n");
        let mock = Mock::new().reply(rows(&[("Nut La", 102), ("Pin Ma", 103)]));
        let found = extract(&mock.respond(|request| json!({"items": read(request)})), &text).await;
        assert_eq!(counts(&found), [102, 102, 103], "{second}");
        assert!(found.skipped().is_empty());
    }
}

#[tokio::test]
async fn a_list_that_names_each_value_once_stays_so() {
    let text = "payee,sum\nAda,5\nBob,6\nAda,7\nBob,8\n";
    let mock = Mock::new().respond(|_| r#"{"items": ["Ada", "Bob"]}"#);
    assert_eq!(extract::<String>(&mock, text).await.items(), ["Ada", "Bob"]);
    assert_eq!(extract::<Quote>(&mock, text).await.items().len(), 2);
}

#[tokio::test]
async fn a_look_adds_nothing_that_is_not_in_its_rows() {
    let others = rows(&[("Bolt Ma", 101), ("Pin Ma", 103), ("Depot A", 0), ("Washer", 9)]);
    let found = extract(&without_the_nut().reply(others), SMALL).await;
    assert_eq!(counts(&found), [101, 103]);
}

#[tokio::test]
async fn the_rows_of_a_list_inside_an_item_count_as_read() {
    #[derive(Deserialize, Schema)]
    struct Depot {
        parts: Vec<Stock<String>>,
    }

    let mock = Mock::new().respond(|request| json!({"items": [{"parts": read(request)}]}));
    let found = extract::<Depot>(&mock, SMALL.trim_end_matches("Total      306\n")).await;
    assert_eq!(found.items()[0].parts.len(), 3);
    assert_eq!(mock.requests().len(), 1);
}

#[tokio::test]
async fn prose_and_tables_of_another_form_get_no_look() {
    let text = format!(
        "We counted on 3 May.\n\n{}\nWho    Role    Since\nAda    clerk    2019\nBob    driver    2021\n",
        SMALL.replace("Total      306\n", "")
    );
    let mock = faultless();
    assert!(extract::<Stock<String>>(&mock, &text).await.skipped().is_empty());
    assert_eq!(mock.requests().len(), 1);
}

#[tokio::test]
async fn a_script_with_no_reply_for_the_look_gives_its_items() {
    let found = extract(&without_the_nut(), SMALL).await;
    assert_eq!(skipped(&found, SMALL), ["Nut La     102", "Total      306"]);
    assert_eq!(counts(&found), [101, 103]);
    assert!(found.warnings().is_empty() && found.into_result().is_ok());
}

#[tokio::test]
async fn a_look_that_fails_is_a_failure_of_its_rows_alone() {
    let found = extract(&without_the_nut().error(400, "Content Exists Risk"), SMALL).await;
    let failed = found.failures().iter().map(|(range, _)| &SMALL[range.clone()]);
    assert_eq!(Vec::from_iter(failed), ["Nut La     102\n", "Total      306\n"]);
    assert_eq!(counts(&found), [101, 103]);
    assert_eq!(found.into_result().unwrap_err().kind(), ErrorKind::Filtered);
}

#[tokio::test]
async fn the_rows_of_a_failed_chunk_are_not_sent_again() {
    let text = document(&STYLES[..1]);
    let mock = Mock::new().error(400, "Content Exists Risk").respond(first_six_tenths);
    let found = extract::<Stock<String>>(&mock, &text).await;

    let [(failed, _)] = found.failures() else { panic!("{:?}", found.failures()) };
    let lost = read(&json!({"messages": [null, {"content": text[failed.clone()]}]})).len();
    assert_eq!(found.items(), &all_stock()[lost..]);
    assert!(found.skipped().is_empty());
}

#[tokio::test]
async fn a_look_is_corrected_and_its_invalid_row_has_the_path_of_the_joined_list() {
    let bad = json!({"items": [{"depot": null, "part": "Nut La", "count": -102}]});
    let mock = without_the_nut().reply(&bad).reply(rows(&[("Nut La", 102)]));
    assert_eq!(counts(&extract(&mock, SMALL).await), [101, 102, 103]);

    let extractor =
        without_the_nut().reply(&bad).client().extractor::<Vec<Checked<Stock<Quote>>>>();
    let found = extractor.max_attempts(1).extract_long(SMALL, Chunks::new(1_500)).await;
    assert_eq!(found.items().len(), 3);
    assert_eq!(found.problems()[0].path, "items[1].count");
}

#[tokio::test]
async fn an_invalid_row_counts_as_read_even_if_the_text_has_nothing_of_it() {
    for (part, count) in [("Nut La", -1), ("Washer", -1)] {
        let mut reply = rows(&[("Bolt Ma", 101), (part, 0), ("Pin Ma", 103)]);
        reply["items"][1]["count"] = json!(count);
        let extractor = Mock::new().reply(reply).client().extractor::<Vec<Checked<Stock<Quote>>>>();
        let found = extractor.max_attempts(1).extract_long(SMALL, Chunks::new(1_500)).await;
        assert_eq!(skipped(&found, SMALL), ["Total      306"], "{part}");
    }
}

#[tokio::test]
async fn a_check_that_wants_items_does_not_push_the_model_to_add_a_total() {
    let mock = Mock::new().respond(|request| json!({"items": read(request)}));
    let extractor = mock.client().extractor::<Vec<Stock<String>>>();
    let extractor = extractor
        .check(|rows| if rows.is_empty() { Err("give the rows") } else { Ok(()) })
        .check_async(|rows| {
            let is_empty = rows.is_empty();
            async move { if is_empty { Err(Reject::ask_again("give the rows")) } else { Ok(()) } }
        });

    let found = extractor.extract_long(SMALL, Chunks::new(1_500)).await;
    assert_eq!(found.into_result().unwrap().len(), 3);
    assert_eq!(mock.requests().len(), 2);
}

#[tokio::test]
async fn a_check_sees_the_spans_of_a_look_in_the_whole_text() {
    let mock = without_the_nut().reply(rows(&[("Nut La", 102)]));
    let extractor = mock.client().extractor::<Vec<Stock<Quote>>>().check(|rows| {
        let is_there = |row: &Stock<Quote>| &SMALL[row.part.span().unwrap()] == row.part.text();
        if rows.iter().all(is_there) { Ok(()) } else { Err("a wrong span") }
    });
    assert_eq!(extractor.extract_long(SMALL, Chunks::new(1_500)).await.items().len(), 3);
}

#[tokio::test]
async fn a_look_whose_reply_is_cut_off_is_halved() {
    let text = document(&STYLES[..1]);
    let whole = text.clone();
    let server = Server::recording(move |request| {
        let request = request.json();
        let mut rows = read(&request);
        if last_message(&request) == whole {
            rows.truncate(100);
        } else if rows.len() > 40 {
            return Response::message(json!({"content": "{\"items\": ["}), "length");
        }
        Response::content(json!({"items": rows}))
    });

    let extractor = deepseek_at(&server).build().unwrap().extractor::<Vec<Stock<String>>>();
    let found = extractor.extract_long(&text, Chunks::new(8_000)).await;
    assert_eq!(found.into_result().unwrap(), all_stock());
    // The chunk, the look, its halves, their halves, and a control for the parts that recur.
    assert_eq!(server.requests().len(), 1 + 1 + 2 + 4 + 1);
}

#[tokio::test]
async fn a_rerun_finds_every_look_in_the_cache_whatever_order_the_chunks_ended_in() {
    let text = document(&STYLES[..3]);
    let server = Server::recording(|request| {
        let request = request.json();
        if last_message(&request).contains("Depot A") {
            std::thread::sleep(std::time::Duration::from_millis(30));
        }
        Response::content(first_six_tenths(&request))
    });
    let client = deepseek_at(&server).cache(fresh_folder("second-look")).build().unwrap();
    let extractor = client.extractor::<Vec<Stock<String>>>();

    let first = extractor.extract_long(&text, Chunks::new(800)).await;
    let sent = server.requests().len();
    let again = extractor.extract_long(&text, Chunks::new(800).concurrency(1)).await;

    assert_eq!(server.requests().len(), sent);
    assert_eq!(again.items(), all_stock());
    let replies =
        |found: &Found<_>| Vec::from_iter(found.attempts().iter().map(|it| it.raw.clone()));
    assert_eq!(replies(&first), replies(&again));
}

#[tokio::test]
async fn a_budget_that_ends_before_the_look_is_an_error_and_no_short_list() {
    let prices = Prices { cache_hit: 0.0, cache_miss: 0.0, output: 1e6 };
    let server = Server::script([Response::content(rows(&[("Bolt Ma", 101)]))]);
    let client = deepseek_at(&server).budget(1.0, prices).build().unwrap();
    let found = client.extractor().extract_long(SMALL, Chunks::new(1_500)).await;

    assert_eq!(counts(&found), [101]);
    assert_eq!(found.into_result().unwrap_err().kind(), ErrorKind::Budget);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_budget_that_ends_in_a_correction_still_fails_the_rows_that_get_no_look() {
    let prices = Prices { cache_hit: 0.0, cache_miss: 0.0, output: 1e6 };
    let mut reply = rows(&[("Bolt Ma", 101), ("Nut La", 102)]);
    reply["items"][1]["count"] = json!(-102);
    let server = Server::script([Response::content(reply)]);
    let client = deepseek_at(&server).budget(1.0, prices).build().unwrap();
    let extractor = client.extractor::<Vec<Checked<Stock<String>>>>();
    let found = extractor.extract_long(SMALL, Chunks::new(1_500)).await;

    assert_eq!(found.items().len(), 2);
    assert_eq!(found.into_result().unwrap_err().kind(), ErrorKind::Budget);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn an_item_whose_number_was_scaled_is_not_added_by_each_look() {
    let text = "(In thousands)\npart,count\nNut La,1\nNut La,2\nNut La,3\nNut La,4\nNut La,5\n";
    let mock = Mock::new().respond(|request| {
        let lines = last_message(request).lines();
        let counts = lines.filter_map(|line| line.strip_prefix("Nut La,")?.parse::<u32>().ok());
        let wanted = counts.filter(|count| *count > 3);
        rows(&Vec::from_iter(wanted.map(|count| ("Nut La", count * 1_000))))
    });
    let found = extract(&mock, text).await;
    assert_eq!(counts(&found), [4_000, 5_000]);
    assert_eq!(skipped(&found, text), ["Nut La,1", "Nut La,2", "Nut La,3"]);
}

#[tokio::test]
async fn an_invalid_item_does_not_hide_a_missed_row_of_the_same_name() {
    let text = "part,count\nPin Ma,100\nNut La,101\nNut La,102\nBolt Ma,103\n";
    let mock = Mock::new().respond(|request| {
        let mut rows = read(request);
        if rows.len() == 4 {
            rows.remove(1);
        }
        for row in rows.iter_mut().filter(|row| row["count"] == 102) {
            row["count"] = json!("many");
        }
        json!({"items": rows})
    });
    let extractor = mock.client().extractor::<Vec<Checked<Stock<String>>>>();
    let found = extractor.max_attempts(1).extract_long(text, Chunks::new(1_500)).await;
    let counts = found.items().iter().map(|row| row.valid().map(|row| row.count));
    assert_eq!(Vec::from_iter(counts), [Some(100), Some(101), None, Some(103)]);
}

#[tokio::test]
async fn the_review_page_marks_the_rows_that_stay_skipped() {
    let found = extract::<Stock<Quote>>(&faultless(), SMALL).await;
    let html = ItemsPage::new(SMALL).render_found(&found).unwrap();
    assert!(html.contains(r#"<span class="skipped">Total      306</span>"#), "{html}");
    assert!(html.contains("1 skipped row") && html.contains(r##"href="#skipped-0""##));
}

#[tokio::test]
async fn a_row_that_looks_like_a_footer_or_a_header_is_still_a_row() {
    let cases = [
        ("Part       Count\nHome page  1200\nBasket     35\nSearch     17\n", "Home page"),
        ("part,count\nbolt,2000\nBasket,35\nSearch,17\n", "bolt"),
    ];
    for (text, missed) in cases {
        let rows = json!([{"part": "Basket", "count": 35}, {"part": "Search", "count": 17}]);
        let extractor = Mock::new().reply(rows).client().extractor::<Vec<Stock<String>>>();
        let found = extractor.extract_long(text, Chunks::new(500).second_look(false)).await;

        let [skipped] = found.skipped() else { panic!("{text}: {:?}", found.skipped()) };
        assert!(text[skipped.clone()].starts_with(missed), "{text}");
    }
}

#[tokio::test]
async fn a_look_that_a_replay_lacks_is_a_failure() {
    let text = "part,count\nbolt,20\nnut,35\npin,17\n";
    let rows = json!([{"part": "nut", "count": 35}, {"part": "pin", "count": 17}]);
    let server = Server::script([Response::content(rows.to_string())]);
    let folder = fresh_folder("look-that-a-replay-lacks");

    let recording = deepseek_at(&server).cache(&folder).build().unwrap();
    let without_look = Chunks::new(500).second_look(false);
    let found = recording.extractor::<Vec<Stock<String>>>().extract_long(text, without_look).await;
    assert_eq!(found.into_result().unwrap().len(), 2);

    let replaying = deepseek_at(&server).replay(&folder).build().unwrap();
    let found =
        replaying.extractor::<Vec<Stock<String>>>().extract_long(text, Chunks::new(500)).await;
    assert_eq!(found.into_result().unwrap_err().kind(), ErrorKind::Config);
}

#[tokio::test]
async fn a_missed_row_whose_number_is_empty_is_asked_about() {
    let syntaxes =
        ["A,B,C", "| A | B | C |", "A     B     C", "<tr><td>A</td><td>B</td><td>C</td></tr>"];
    for syntax in syntaxes {
        for missed in [0, 2, 4] {
            let line = |part: &str, state: &str, count: &str| {
                let line = syntax.replace('C', count).replace('B', state).replace('A', part);
                format!("{}\n", line.trim_end())
            };
            let mut text = line("part", "state", "count");
            let mut given = Vec::new();
            for (index, part) in ["bolt", "nuts", "pins", "cogs", "rods"].into_iter().enumerate() {
                let count = 101 + index as u32;
                if index == missed {
                    text += &line(part, "spare", "");
                } else {
                    text += &line(part, "spare", &count.to_string());
                    given.push((part, count));
                }
            }

            let found = extract::<Stock<String>>(&Mock::new().reply(rows(&given)), &text).await;
            assert_eq!(skipped(&found, &text), [text.lines().nth(missed + 1).unwrap()], "{text}");
        }
    }
}

#[tokio::test]
async fn the_records_of_a_section_that_was_left_out_are_asked_about() {
    let record = |index: u32| format!("part: Nut L{index}\ncount: {}\n\n", 100 + index);
    let section =
        |first: u32| format!("## Bin\n\n{}", String::from_iter((first..first + 3).map(record)));
    let text = String::from_iter([0, 3, 6].map(section));

    let outer = ["Nut L0", "Nut L1", "Nut L2", "Nut L6", "Nut L7", "Nut L8"];
    let outer = outer.map(|part| (part, 100 + part[5..].parse::<u32>().unwrap()));
    let mock = Mock::new().reply(rows(&outer)).respond(|request| json!({"items": read(request)}));
    assert_eq!(counts(&extract(&mock, &text).await), Vec::from_iter(100..109));
}

#[tokio::test]
async fn of_many_totals_only_a_few_are_asked_about() {
    let text = format!("{SMALL}\n").repeat(100);
    let mock = faultless();
    let extractor = mock.client().extractor::<Vec<Stock<String>>>();
    let found = extractor.extract_long(&text, Chunks::new(20_000)).await;
    assert_eq!((found.items().len(), found.skipped().len()), (300, 100));

    let [_, look] = &mock.requests()[..] else { panic!("one chunk and one look") };
    assert_eq!(last_message(look).matches("Total").count(), 5);
}

#[tokio::test]
async fn last_rows_of_one_name_are_all_found_once_the_first_few_are() {
    let text = SMALL.replace("Total      306", "Washer Ma  104\n").repeat(20);
    let given = rows(&[("Bolt Ma", 101), ("Nut La", 102), ("Pin Ma", 103)].repeat(20));
    let mock = Mock::new().reply(given).respond(|request| {
        rows(&[("Washer Ma", 104)].repeat(last_message(request).matches("Washer").count()))
    });
    let extractor = mock.client().extractor::<Vec<Stock<String>>>();
    let found = extractor.extract_long(&text, Chunks::new(20_000)).await;
    assert_eq!(counts(&found), [101, 102, 103, 104].repeat(20));
}

#[tokio::test]
async fn a_row_with_empty_cells_does_not_hide_the_next() {
    let mut text = "part      state    note    count    kept\n".to_owned();
    let mut given = Vec::new();
    for (index, part) in ('a'..='x').map(|letter| format!("Nut L{letter}")).enumerate() {
        if index % 6 == 2 {
            text += &format!("{part}    spare                     no\n");
        } else {
            text += &format!("{part}    spare    late    {}      no\n", 100 + index);
        }
        given.push((part, 100 + index as u32));
    }
    given.remove(9);

    let reply = rows(&Vec::from_iter(given.iter().map(|(part, count)| (part.as_str(), *count))));
    let found = extract::<Stock<String>>(&Mock::new().reply(reply), &text).await;
    assert_eq!(skipped(&found, &text), [text.lines().nth(10).unwrap()]);
}
