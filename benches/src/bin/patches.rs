//! Mends 2 of an invoice's 60 rows through a `Session`, by a patch and by a whole answer, and
//! prints the two replies for `output_tokens.py`.
//!
//! A script stands in for the model. It gives what the correction asks for, on one line. Each
//! reply is printed only once the session has accepted it and given the right invoice.

use deepseek_typed::Session;
use deepseek_typed::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const ROWS: u32 = 60;
const BAD_ROWS: [usize; 2] = [17, 41];
const PARTS: [&str; 4] = ["hex bolt", "wing nut", "spring washer", "brass hinge"];

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonOutput)]
struct Invoice {
    customer: String,
    lines: Vec<Line>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Line {
    part: String,
    quantity: u32,
    cents: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Mending {
    WholeAnswer,
    PatchOfFields,
    /// The dearest patch that the correction allows.
    PatchOfRows,
}

fn main() {
    println!("whole answer\t{}", accepted_reply(Mending::WholeAnswer));
    println!("patch of 2 fields\t{}", accepted_reply(Mending::PatchOfFields));
    println!("patch of 2 rows\t{}", accepted_reply(Mending::PatchOfRows));
}

fn invoice() -> Invoice {
    let line = |row: u32| Line {
        part: format!("{} M{}", PARTS[row as usize % PARTS.len()], 4 + row / 4),
        quantity: 1 + row * 7 % 40,
        cents: 15 + row * 37 % 900,
    };
    Invoice { customer: "Acme".to_owned(), lines: (0..ROWS).map(line).collect() }
}

/// The second reply of an exchange whose first has the bad rows.
fn accepted_reply(mending: Mending) -> String {
    let right = json!(invoice());
    let mut first = right.clone();
    for row in BAD_ROWS {
        first["lines"][row]["quantity"] = json!("a few");
    }

    let settings = Session::<Invoice>::builder().patches(mending != Mending::WholeAnswer);
    let mut session = settings.start("An invoice.").unwrap();
    session.request().unwrap();
    assert!(session.receive_text(&first.to_string()).unwrap().is_none());

    session.request().unwrap();
    let reply = second_reply(mending, right).to_string();
    let done = session.receive_text(&reply).unwrap().expect("the second reply is accepted");
    assert_eq!(done.value, invoice());
    reply
}

fn second_reply(mending: Mending, right: Value) -> Value {
    let mut patch = Map::new();
    for row in BAD_ROWS {
        let line = &right["lines"][row];
        match mending {
            Mending::WholeAnswer => return right,
            Mending::PatchOfFields => {
                patch.insert(format!("lines[{row}].quantity"), line["quantity"].clone())
            }
            Mending::PatchOfRows => patch.insert(format!("lines[{row}]"), line.clone()),
        };
    }
    Value::Object(patch)
}
