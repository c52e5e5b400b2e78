//! `Mode::Rows`: what is asked for, and how a table is read.

use std::collections::BTreeSet;
use std::sync::Mutex;

use deepseek_typed::documents::Chunks;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{
    Checked, Error, ErrorKind, Event, Extracted, Extractor, Mode, Quote, Session,
};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::caching::{caching_client, fresh_folder};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Schema)]
pub struct Line {
    #[serde(alias = "name")]
    pub part: String,
    #[deepseek(range(max = 999))]
    pub quantity: u32,
    pub note: Option<String>,
}

pub fn line(part: &str, quantity: u32) -> Line {
    Line { part: part.to_owned(), quantity, note: None }
}

/// A table with all of `Line`'s columns.
pub fn table(rows: &str) -> String {
    format!(r#"{{"columns":["part","quantity","note"],"rows":[{rows}]}}"#)
}

pub fn extractor<T: Schema + DeserializeOwned>(mock: &Mock) -> Extractor<T> {
    mock.client().extractor().mode(Mode::Rows)
}

fn read<T: Schema + DeserializeOwned>(reply: &str) -> Result<Extracted<T>, Error> {
    extractor(&Mock::new().reply(reply)).max_attempts(1).extract_blocking("an order")
}

fn message<T: Schema + DeserializeOwned>(extractor: Extractor<T>, index: usize) -> String {
    extractor.request("an order").unwrap()["messages"][index]["content"].as_str().unwrap().into()
}

/// One order.
#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Order {
    /// As the text writes it
    id: String,
    #[serde(flatten)]
    place: Place,
    lines: Vec<Line>,
    #[serde(default)]
    urgent: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, Schema)]
struct Place {
    city: String,
}

#[test]
fn the_prompt_has_the_header_every_description_and_an_example() {
    let expected = r#"Reply with one json object:
{"columns":["id","city","lines","urgent"],"rows":(all in the text; empty if it has none) [row]}
A row is a list with one value for each column, in their order. The columns hold: (One order.) {
"id": string (As the text writes it),
"city": string,
"lines": [{
"part": string,
"quantity": integer (at most 999),
"note": string|null
}],
"urgent": boolean|null (null for default: false)
}
Example: {"columns":["id","city","lines","urgent"],"rows":[["<string>","<string>",[{"part":"<string>","quantity":1,"note":null}],null]]}
Write it on one line. Use null for what the text does not say; never guess.

For the user's text, give only "columns" and "rows"."#;
    let extractor = extractor::<Vec<Order>>(&Mock::new());
    assert_eq!(extractor.request("x").unwrap()["response_format"]["type"], "json_object");
    assert_eq!(message(extractor, 0), expected);
}

#[test]
fn a_cell_may_be_a_list_or_an_object_and_a_flattened_field_is_a_column() {
    let reply = r#"{"columns":["id","city","lines","urgent"],
        "rows":[["A1","Oslo",[{"part":"bolt","quantity":4,"note":null}],null]]}"#;
    let place = Place { city: "Oslo".to_owned() };
    let order = Order { id: "A1".to_owned(), place, lines: vec![line("bolt", 4)], urgent: false };
    assert_eq!(read::<Vec<Order>>(reply).unwrap().value, [order]);
}

#[test]
fn each_form_with_one_reading_gives_the_same_lines() {
    let plain = table(r#"["bolt",4,null],["nut",2,null]"#);
    let objects = json!([line("bolt", 4), line("nut", 2)]);
    let replies = [
        plain.clone(),
        r#"{"columns":["note","quantity","part"],"rows":[[null,4,"bolt"],[null,2,"nut"]]}"#.into(),
        r#"{"rows":[["bolt",4],["nut","2"]],"columns":["part","quantity"]}"#.into(),
        r#"{"Columns":["name","Quantity"],"Rows":[["bolt",4],["nut",2],]}"#.into(),
        r#"{"columns":["part","quantity"],"items":[["bolt",4],["nut",2]]}"#.into(),
        table(r#"["bolt",4,null],{"quantity":2,"part":"nut"}"#),
        format!("Sure!\n```json\n{plain}\n```"),
        format!(r#"{{"items":{plain}}}"#),
        format!(r#"{{"result":{plain}}}"#),
        format!(r#"{{"type":"json_object",{}"#, &plain[1..]),
        format!("{plain}\n{plain}"),
        json!(plain).to_string(),
        json!({"items": objects}).to_string(),
        json!({"rows": objects}).to_string(),
        objects.to_string(),
    ];
    let is_right = |reply: &&String| {
        read::<Vec<Line>>(reply).is_ok_and(|done| done.value == [line("bolt", 4), line("nut", 2)])
    };
    assert_eq!(Vec::from_iter(replies.iter().filter(|reply| !is_right(reply))), [""; 0]);
}

#[test]
fn a_table_is_no_repair_and_may_be_empty() {
    for reply in [table(""), table(r#"["bolt",4,null]"#), r#"{"columns":[],"rows":[]}"#.into()] {
        let extractor = extractor::<Vec<Line>>(&Mock::new().reply(&reply)).repairs(false);
        assert_eq!(extractor.extract_blocking("x").unwrap().attempts[0].repairs, [], "{reply}");
    }
}

#[test]
fn a_wrong_header_or_form_rejects_the_reply_even_with_checked_rows() {
    let cases = [
        (r#"{"columns":["part","count"],"rows":[["bolt",4]]}"#, r#"unknown column "count""#),
        (r#"{"columns":["part","count"],"rows":[]}"#, "unknown column"),
        (r#"{"columns":["part","part","quantity"],"rows":[["a","a",4]]}"#, "given twice"),
        (r#"{"columns":["part","name","quantity"],"rows":[["a","a",4]]}"#, "given twice"),
        (r#"{"columns":["part","Part","quantity"],"rows":[["a","a",4]]}"#, "given twice"),
        (r#"{"columns":["part",1],"rows":[["bolt",4]]}"#, "a list of names"),
        (r#"{"columns":"part,quantity","rows":[["bolt",4]]}"#, "a list of names"),
        (r#"{"rows":[["bolt",4,null]]}"#, "a list of names"),
        (r#"{"columns":["part","quantity"]}"#, "a list of lists"),
        (r#"{"columns":["part","quantity"],"rows":null}"#, "a list of lists"),
        (r#"{"columns":["part","quantity"],"rows":[["a",4]],"rows":[["b",2]]}"#, "just"),
        (r#"{"columns":["part","quantity"],"rows":[["a",4]],"items":[["b",2]]}"#, "just"),
        (r#"{"columns":["part","note"],"columns":["note","part"],"rows":[["a","b"]]}"#, "just"),
    ];
    for (reply, words) in cases {
        let error = read::<Vec<Checked<Line>>>(reply).expect_err(reply);
        assert!(error.to_string().contains(words), "{reply}: {error}");
    }
}

#[test]
fn cells_without_a_header_are_never_read_by_position() {
    for reply in [r#"[["bolt",4,null]]"#, r#"{"items":[["bolt",4,null]]}"#] {
        assert_eq!(read::<Vec<Line>>(reply).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn another_mode_takes_no_table() {
    assert!(deepseek_typed::parse::<Vec<Line>>(&table(r#"["bolt",4,null]"#)).is_err());
}

#[test]
fn a_row_that_does_not_fit_the_header_is_bad_by_itself() {
    let rows = r#"["bolt",4],["nut",2,null],["pin",1,200,null],"cap",["part","quantity","note"],
        ["rod",1000,null]"#;
    let done = read::<Vec<Checked<Line>>>(&table(rows)).unwrap();

    assert_eq!(Vec::from_iter(done.value.iter().filter_map(Checked::valid)), [&line("nut", 2)]);
    assert_eq!(done.value[0].invalid().unwrap().json(), r#"["bolt",4]"#);
    let problems = Vec::from_iter(done.problems().iter().map(ToString::to_string));
    assert_eq!(
        problems[..4],
        [
            r#"items[0]: expected 3 cells, one for each of ["part","quantity","note"], got 2"#,
            r#"items[2]: expected 3 cells, one for each of ["part","quantity","note"], got 4"#,
            r#"items[3]: expected a list with one cell for each of ["part","quantity","note"]"#,
            "items[4]: this repeats the header, and is no row",
        ]
    );
    assert_eq!(done.problems()[4].path, "items[5].quantity");
}

#[test]
fn a_header_among_the_rows_is_rejected_in_any_order_or_letter_case() {
    for header in [r#"["Part","Note"]"#, r#"["note","part"]"#] {
        let reply = format!(r#"{{"columns":["part","note"],"rows":[{header},["bolt","part"]]}}"#);
        let error = read::<Vec<Line>>(&reply).unwrap_err();
        assert_eq!(error.problems()[0].message, "this repeats the header, and is no row");
    }
}

#[test]
fn a_required_field_without_a_column_is_missing() {
    let error = read::<Vec<Line>>(r#"{"columns":["part"],"rows":[["bolt"]]}"#).unwrap_err();
    assert_eq!(error.problems()[0].to_string(), "items[0].quantity: this key is missing");
}

#[test]
fn a_struct_may_have_fields_called_columns_and_rows() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    struct Sheet {
        columns: u8,
        rows: u8,
    }
    for reply in [r#"{"columns":["rows","columns"],"rows":[[9,3]]}"#, r#"[{"columns":3,"rows":9}]"#]
    {
        assert_eq!(read::<Vec<Sheet>>(reply).unwrap().value, [Sheet { columns: 3, rows: 9 }]);
    }
}

#[test]
fn only_a_list_of_structs_can_be_a_table() {
    #[derive(Deserialize, Serialize, Schema)]
    enum Shape {
        Circle { radius: u8 },
        Square { side: u8 },
    }
    #[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, Schema)]
    struct Tree {
        children: Vec<Tree>,
    }
    fn is_refused<T: Schema + DeserializeOwned>() -> bool {
        let Err(error) = Session::<T>::builder().mode(Mode::Rows).start("x") else { return false };
        error.kind() == ErrorKind::Config && error.to_string().contains("a list of structs")
    }
    assert!(is_refused::<Line>());
    assert!(is_refused::<Vec<String>>());
    assert!(is_refused::<Vec<Quote>>());
    assert!(is_refused::<Vec<Vec<Line>>>());
    assert!(is_refused::<Vec<Option<Line>>>());
    assert!(is_refused::<Option<Vec<Line>>>());
    assert!(is_refused::<Vec<Shape>>());
    assert!(!is_refused::<BTreeSet<Tree>>());
    assert!(!is_refused::<[Line; 2]>());
}

#[test]
fn a_worked_example_is_shown_as_a_table_however_it_was_given() {
    let lines = vec![line("bolt", 4)];
    let plain = extractor::<Vec<Line>>(&Mock::new());
    let extractors = [
        plain.clone().example_value("4 bolts", &lines),
        plain.clone().example("4 bolts", json!({"items": [{"quantity": 4, "part": "bolt"}]})),
        plain.example("4 bolts", r#"{"columns": ["quantity", "part"], "rows": [[4, "bolt"]]}"#),
    ];
    for extractor in extractors {
        assert_eq!(message(extractor, 2), table(r#"["bolt",4,null]"#));
    }
}

#[test]
fn an_echo_of_the_example_is_rejected() {
    #[derive(Debug, Deserialize, Schema)]
    struct Size {
        width: u8,
        height: u8,
    }
    let echo = r#"{"columns":["width","height"],"rows":[[1,1]]}"#;
    assert!(message(extractor::<Vec<Size>>(&Mock::new()), 0).contains(echo));
    assert!(read::<Vec<Size>>(echo).unwrap_err().to_string().contains("repeats the example"));
    assert!(read::<Vec<Line>>(&table(r#"["<string>",1,null]"#)).is_err());

    let sizes = read::<Vec<Size>>(&echo.replace("1,1", "1,2")).unwrap().value;
    assert_eq!((sizes[0].width, sizes[0].height), (1, 2));
}

#[test]
fn run_time_choices_are_shown_and_enforced() {
    #[derive(Debug, Deserialize, Schema)]
    struct Pick {
        #[deepseek(choices = "parts")]
        part: String,
    }
    let reply = |part| json!({"columns": ["part"], "rows": [[part]]});
    let mock = Mock::new().reply(reply("pin")).reply(reply("nut"));
    let extractor = extractor::<Vec<Pick>>(&mock).choices("parts", ["bolt", "nut"]);

    assert_eq!(extractor.extract_blocking("a nut").unwrap().value[0].part, "nut");
    let prompt = message(extractor, 0);
    assert!(prompt.contains(r#""bolt"|"nut""#) && prompt.contains(r#"[["bolt"]]"#), "{prompt}");
}

#[derive(Debug, Deserialize, Schema)]
struct Quoted {
    part: Quote,
    quantity: u32,
}

#[tokio::test]
async fn a_long_text_gives_rows_with_spans_in_the_whole_text() {
    let mock = Mock::new().respond(|request: &Value| {
        let chunk = request["messages"].as_array().unwrap().last().unwrap()["content"].to_string();
        let rows = if chunk.contains("hinges") {
            json!([[4, "hinges"]])
        } else {
            json!([[9, "bolts"], [1]])
        };
        json!({"columns": ["quantity", "part"], "rows": rows})
    });
    let text = "4 hinges came on Monday.\n\n9 bolts came on Tuesday.";
    let extractor = extractor::<Vec<Checked<Quoted>>>(&mock).max_attempts(1);
    let found = extractor.extract_long(text, Chunks::new(30).overlap(0)).await;

    assert_eq!(found.problems()[0].path, "items[2]");
    let items = found.into_result().unwrap();
    let valid = items.iter().filter_map(Checked::valid);
    let rows = Vec::from_iter(valid.map(|row| (row.part.span().unwrap(), row.quantity)));
    assert_eq!(rows, [(2..8, 4), (28..33, 9)]);
}

#[tokio::test]
async fn a_short_row_that_two_chunks_have_comes_once() {
    let name = |index: u32| format!("p{:x}", index.wrapping_mul(0x9e37_79b9));
    let text: String = (100..300).map(|index| format!("{},{index}\n", name(index))).collect();

    for is_short_in_both in [true, false] {
        let met = Mutex::new(BTreeSet::new());
        let mock = Mock::new().respond(move |request: &Value| {
            let messages = request["messages"].as_array().unwrap();
            let chunk = messages.last().unwrap()["content"].as_str().unwrap();
            let mut rows = Vec::new();
            for (part, quantity) in chunk.lines().filter_map(|line| line.split_once(',')) {
                let quantity: u32 = quantity.parse().unwrap();
                let is_first = met.lock().unwrap().insert(quantity);
                let is_short = quantity % 7 < 2 && (is_first || is_short_in_both);
                rows.push(if is_short { json!([part]) } else { json!([part, quantity]) });
            }
            json!({"columns": ["part", "quantity"], "rows": rows})
        });
        let extractor = extractor::<Vec<Checked<Quoted>>>(&mock).max_attempts(1);
        let found = extractor.extract_long(&text, Chunks::new(500)).await;

        let parts = found.items().iter().map(|row| match row {
            Checked::Valid(row) => row.part.text().to_owned(),
            Checked::Invalid(row) => row.json().trim_matches(['[', '"', ']']).to_owned(),
        });
        assert_eq!(Vec::from_iter(parts), Vec::from_iter((100..300).map(name)));
    }
}

#[tokio::test]
async fn a_stream_gives_the_items_of_the_accepted_table_alone() {
    let mock = Mock::new().reply(table(r#"["bolt",4,null],["nut"]"#));
    let mock = mock.reply(table(r#"["bolt",4,null],["nut",2,null]"#));
    let mut events = extractor::<Vec<Line>>(&mock).stream_items("an order");

    let mut items = Vec::new();
    while let Some(event) = events.next().await {
        if let Event::Item(item) = event.unwrap() {
            items.push(item);
        }
    }
    assert_eq!(items, [line("bolt", 4), line("nut", 2)]);
}

#[tokio::test]
async fn a_batch_of_tables_has_cache_entries_of_its_own() {
    let mock = Mock::new().reply(table(r#"["bolt",4,null]"#)).reply(r#"{"items":[]}"#);
    let objects = caching_client(&mock, &fresh_folder("rows")).extractor::<Vec<Line>>();
    let rows = objects.clone().mode(Mode::Rows);

    for _run in 0..2 {
        let mut results: Vec<_> = rows.batch([(0, "an order")], 2).collect().await;
        assert_eq!(results.remove(0).1.unwrap().value, [line("bolt", 4)]);
    }
    assert_eq!(objects.extract("an order").await.unwrap().value, []);
}

#[test]
fn every_cell_lands_under_its_header_or_its_row_is_invalid() {
    #[derive(Debug, Deserialize, Schema)]
    struct Cells {
        a: Option<String>,
        b: Option<String>,
        c: Option<String>,
    }
    let mut random = fastrand::Rng::with_seed(35);
    for _ in 0..200 {
        let mut header = vec!["a", "b", "c"];
        random.shuffle(&mut header);
        header.truncate(random.usize(1..=3));
        let mut cells = Vec::from_iter(header.iter().map(|name| format!("cell {name}")));
        cells.resize(random.usize(0..=4), "surplus".to_owned());

        let reply = json!({"columns": header, "rows": [cells]}).to_string();
        let rows = read::<Vec<Checked<Cells>>>(&reply).unwrap().value;
        assert_eq!(rows[0].valid().is_some(), cells.len() == header.len(), "{reply}");
        if let Some(Cells { a, b, c }) = rows[0].valid() {
            for (name, cell) in [("a", a), ("b", b), ("c", c)] {
                assert_eq!(
                    *cell,
                    header.contains(&name).then(|| format!("cell {name}")),
                    "{reply}"
                );
            }
        }
    }
}
