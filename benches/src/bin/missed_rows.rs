//! How many rows `extract_long` gets right when the reader misses some, and what that costs.
//!
//! The readers are scripts, and no model. The argument is a folder of LongListBench's documents:
//! `NAME.txt`, and its true rows in `NAME.jsonl`. Each run is printed as a line of JSON, which
//! `missed_rows.py` turns into a table.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use deepseek_typed::documents::Chunks;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Quote, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const CHUNK_BYTES: usize = 8_000;

/// How many lines below the last true row the next is looked for, and how far above or below a row
/// a value of it.
const REACH_LINES: usize = 120;

// In each type, `Q` is the type of one field: `Quote` in one run, and `String` in the other.

#[derive(Deserialize, Serialize, Schema)]
struct Mileage<Q> {
    vehicle: Option<String>,
    state: Q,
    identified_miles: Option<f64>,
    unidentified_miles: Option<f64>,
    total_miles: Option<f64>,
}

#[derive(Deserialize, Serialize, Schema)]
struct Tax<Q> {
    jurisdiction: Q,
    fuel_type: Option<String>,
    total_miles: Option<f64>,
    taxable_miles: Option<f64>,
    tax_rate: Option<f64>,
    total_due_refund: Option<f64>,
}

#[derive(Deserialize, Serialize, Schema)]
struct Claim<Q> {
    policy_number: Option<String>,
    claim_number: Q,
    claimant: Option<String>,
    date_of_loss: Option<String>,
    claim_status: Option<String>,
    claim_reserves: Option<f64>,
    claim_paid: Option<f64>,
}

#[derive(Deserialize, Serialize, Schema)]
struct Vehicle<Q> {
    veh_number: Option<String>,
    company_vehicle_number: Option<String>,
    plate_number: Option<String>,
    year: Option<u16>,
    make: Q,
    model: Option<String>,
}

#[derive(Clone, Copy, Debug)]
enum Reader {
    Faultless,
    /// Misses one row in twenty, the first time that it meets it.
    Skipping,
    /// Gives only the first six tenths of a list of over 20 rows.
    Stopping,
}

/// A true row, and the lines that a reader must see to give it.
struct TrueRow {
    values: Map<String, Value>,
    main_line: usize,
    /// For each value that is not on the main line, the line that has it.
    other_lines: HashMap<String, usize>,
}

struct Document {
    name: String,
    text: String,
    lines: Vec<String>,
    rows: Vec<TrueRow>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let folder = std::env::args().nth(1).expect("usage: missed_rows FOLDER");
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();

    for path in paths {
        let name = path.file_stem().unwrap().to_string_lossy();
        if name.starts_with("ifta_mileage") {
            run_all::<Mileage<Quote>, Mileage<String>>(&path, "state").await;
        } else if name.starts_with("ifta_tax_summary") {
            run_all::<Tax<Quote>, Tax<String>>(&path, "jurisdiction").await;
        } else if name.starts_with("loss_run") {
            run_all::<Claim<Quote>, Claim<String>>(&path, "claim_number").await;
        } else if name.starts_with("vehicle_schedule") {
            run_all::<Vehicle<Quote>, Vehicle<String>>(&path, "make").await;
        } else {
            eprintln!("{name}: there is no type for its rows");
        }
    }
}

trait Row: Schema + DeserializeOwned + Serialize {}
impl<T: Schema + DeserializeOwned + Serialize> Row for T {}

async fn run_all<Quoted: Row, Plain: Row>(path: &Path, quoted_field: &'static str) {
    let document = Arc::new(Document::load::<Plain>(path, quoted_field));
    for reader in [Reader::Faultless, Reader::Skipping, Reader::Stopping] {
        for second_look in [false, true] {
            run::<Quoted>(&document, reader, second_look, "Quote").await;
            run::<Plain>(&document, reader, second_look, "String").await;
        }
    }
}

async fn run<T: Row>(document: &Arc<Document>, reader: Reader, second_look: bool, kind: &str) {
    let script = Arc::clone(document);
    let met = Mutex::new(HashSet::new());
    let mock = Mock::new().respond(move |request| {
        let mut rows = script.read(&messages(request)[1..]);
        match reader {
            Reader::Faultless => {}
            Reader::Skipping => {
                rows.retain(|(index, _)| index % 20 != 7 || !met.lock().unwrap().insert(*index));
            }
            Reader::Stopping if rows.len() > 20 => rows.truncate(rows.len() * 6 / 10),
            Reader::Stopping => {}
        }
        json!({"items": Vec::from_iter(rows.into_iter().map(|(_, values)| values))})
    });

    let chunks = Chunks::new(CHUNK_BYTES).second_look(second_look);
    let found = mock.client().extractor::<Vec<T>>().extract_long(&document.text, chunks).await;

    let mut missing: HashMap<String, usize> = HashMap::new();
    for row in &document.rows {
        *missing.entry(json!(row.values).to_string()).or_default() += 1;
    }
    let mut right = 0;
    for item in found.items() {
        if let Some(count @ 1..) = missing.get_mut(&json!(plain_values(item)).to_string()) {
            *count -= 1;
            right += 1;
        }
    }

    let requests = mock.requests();
    let run = json!({
        "document": document.name,
        "reader": format!("{reader:?}"),
        "second_look": second_look,
        "kind": kind,
        "text_bytes": document.text.len(),
        "rows": document.rows.len(),
        "right": right,
        "items": found.items().len(),
        "skipped": found.skipped().len(),
        "failures": found.failures().len(),
        "requests": Vec::from_iter(requests.iter().map(messages)),
        "replies": Vec::from_iter(found.attempts().iter().map(|attempt| &attempt.raw)),
    });
    println!("{run}");
}

fn messages(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().unwrap();
    messages.iter().map(|message| message["content"].as_str().unwrap()).collect()
}

/// The fields of `item`, with the text of a quote in its place.
fn plain_values(item: &impl Serialize) -> Map<String, Value> {
    let Value::Object(mut fields) = json!(item) else { panic!("a row is an object") };
    for value in fields.values_mut() {
        if let Some(text) = value.get("text") {
            *value = text.clone();
        }
    }
    fields
}

impl Document {
    /// Reads a document, and finds the lines of each true row. A row whose `quoted_field` the
    /// transcript has lost is left out.
    fn load<T: Row>(path: &Path, quoted_field: &str) -> Self {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        let text = std::fs::read_to_string(path.with_extension("txt")).unwrap();
        let lines: Vec<String> = text.lines().map(|line| line.trim().to_owned()).collect();
        let searched: Vec<String> = lines.iter().map(|line| spaced(line)).collect();

        let mut rows: Vec<TrueRow> = Vec::new();
        for json in std::fs::read_to_string(path).unwrap().lines() {
            let values = plain_values(&serde_json::from_str::<T>(json).unwrap());
            let has = |line: usize, value: &Value| has_value(&searched[line], value);
            let start = rows.last().map_or(0, |row| row.main_line + 1);
            let reach = (start..lines.len()).take(REACH_LINES).rev();
            let count = |line: &usize| values.values().filter(|value| has(*line, value)).count();
            match reach.filter(|&line| has(line, &values[quoted_field])).max_by_key(count) {
                Some(main_line) => {
                    rows.push(TrueRow { values, main_line, other_lines: HashMap::new() })
                }
                None => eprintln!("{name}: the text lacks {json}"),
            }
        }

        let main_lines: Vec<usize> = rows.iter().map(|row| row.main_line).collect();
        for (index, row) in rows.iter_mut().enumerate() {
            let next = main_lines.get(index + 1).copied().unwrap_or(lines.len());
            for (field, value) in row.values.iter().filter(|(_, value)| *value != "") {
                // A vehicle's or a policy's number is the name of a section.
                let is_section = matches!(field.as_str(), "vehicle" | "policy_number");
                let has = |line: &usize| has_value(&searched[*line], value);
                let line = if is_section {
                    let above = (0..row.main_line).rev().take(REACH_LINES);
                    above.filter(|line| !main_lines.contains(line)).find(has)
                } else {
                    (row.main_line..next).take(10).find(has)
                };
                row.other_lines.extend(line.map(|line| (field.clone(), line)));
            }
        }
        Self { name, text, lines, rows }
    }

    /// The rows whose main lines are in the last of `messages`, each with its index. A value is
    /// null if its line is out of sight, or if another section's name stands nearer to the row.
    fn read(&self, messages: &[&str]) -> Vec<(usize, Map<String, Value>)> {
        let seen: Vec<&str> =
            messages.iter().flat_map(|text| text.lines().map(str::trim)).collect();
        let chunk_start = seen.len() - messages[messages.len() - 1].lines().count();

        let mut rows_by_line: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut sections = HashSet::new();
        for (index, row) in self.rows.iter().enumerate() {
            rows_by_line.entry(&self.lines[row.main_line]).or_default().push(index);
            let above = row.other_lines.values().filter(|line| **line < row.main_line);
            sections.extend(above.map(|line| self.lines[*line].as_str()));
        }

        let mut read = Vec::new();
        let mut section = "";
        for (at, line) in seen.iter().enumerate() {
            if sections.contains(line) {
                section = line;
            }
            let Some(indices) = rows_by_line.get(line).filter(|_| at >= chunk_start) else {
                continue;
            };

            let is_in_sight = |row: &TrueRow, field: &String| match row.other_lines.get(field) {
                Some(&other) if other < row.main_line => {
                    has_value(&spaced(section), &row.values[field])
                }
                Some(&other) => seen[at..].iter().take(12).any(|line| *line == self.lines[other]),
                None => true,
            };
            let is_whole = |index: &&usize| {
                self.rows[**index]
                    .values
                    .keys()
                    .all(|field| is_in_sight(&self.rows[**index], field))
            };
            let index = *indices.iter().find(is_whole).unwrap_or(&indices[0]);

            let mut values = self.rows[index].values.clone();
            for (field, value) in &mut values {
                if !is_in_sight(&self.rows[index], field) {
                    *value = Value::Null;
                }
            }
            read.push((index, values));
        }
        read
    }
}

/// The words and numbers of `line`, with a space on both sides of each.
fn spaced(line: &str) -> String {
    let line = line.replace(',', "");
    let words = line.split(|ch: char| !ch.is_alphanumeric() && ch != '.').map(|word| {
        word.parse::<f64>()
            .map_or(word.trim_end_matches('.').to_owned(), |number| number.to_string())
    });
    format!(" {} ", Vec::from_iter(words.filter(|word| !word.is_empty())).join(" "))
}

fn has_value(spaced_line: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => spaced_line.contains(&spaced(text)),
        _ => spaced_line.contains(&spaced(&value.to_string())),
    }
}
