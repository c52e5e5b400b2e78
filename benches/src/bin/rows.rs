//! Prints the true rows of LongListBench's tables as objects and in `Mode::Rows`, for
//! `output_tokens.py`.
//!
//!     rows FOLDER
//!
//! Each reply is what the library shows the model as a worked example in that mode. It is printed
//! only once a session has accepted it and given the true rows.

use std::fs;
use std::path::{Path, PathBuf};

use deepseek_typed::prelude::*;
use deepseek_typed::{Mode, Session};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(PartialEq, Deserialize, Schema)]
struct Mileage {
    vehicle: String,
    state: String,
    identified_miles: f64,
    unidentified_miles: f64,
    total_miles: f64,
}

#[derive(PartialEq, Deserialize, Schema)]
struct Tax {
    jurisdiction: String,
    fuel_type: String,
    total_miles: Option<f64>,
    taxable_miles: Option<f64>,
    taxable_gallons: Option<f64>,
    gallons_purchased: Option<f64>,
    net_taxable_gallons: Option<f64>,
    tax_rate: Option<f64>,
    tax_due_refund: Option<f64>,
    surtax_due: Option<f64>,
    interest_due: Option<f64>,
    total_due_refund: Option<f64>,
}

#[derive(PartialEq, Deserialize, Schema)]
struct Claim {
    policy_number: String,
    effective_date: String,
    claim_reported: String,
    claim_number: String,
    claimant: String,
    date_reported: String,
    date_of_loss: String,
    claim_status: String,
    date_closed: String,
    adjuster: String,
    claim_reserves: Option<f64>,
    claim_paid: Option<f64>,
    claim_recovered: Option<f64>,
    description: String,
    driver: String,
}

#[derive(PartialEq, Deserialize, Schema)]
struct Vehicle {
    veh_number: String,
    company_vehicle_number: String,
    plate_number: String,
    year: u16,
    make: String,
    model: String,
    body_type: String,
}

fn main() {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("usage: rows FOLDER"));
    for (name, mode) in [("objects", Mode::Json), ("rows", Mode::Rows)] {
        let replies = [
            reply::<Mileage>(&folder.join("ifta_mileage_by_vehicle_001.jsonl"), mode),
            reply::<Mileage>(&folder.join("ifta_mileage_by_vehicle_002.jsonl"), mode),
            reply::<Tax>(&folder.join("ifta_tax_summary_001.jsonl"), mode),
            reply::<Claim>(&folder.join("loss_run_external_001.jsonl"), mode),
            reply::<Vehicle>(&folder.join("vehicle_schedule_sparse_001.jsonl"), mode),
        ];
        println!("five tables as {name}\t{}", replies.concat());
    }
}

/// The reply in `mode` that gives the rows in `file`, which has one object to a line.
fn reply<T: Schema + DeserializeOwned + PartialEq>(file: &Path, mode: Mode) -> String {
    let lines = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    let list = format!("[{}]", Vec::from_iter(lines.lines()).join(","));

    let settings = Session::<Vec<T>>::builder().mode(mode);
    let settings = settings.example("A table.", format!(r#"{{"items":{list}}}"#));
    let mut session = settings.start("The same table.").unwrap();
    let request: Value = serde_json::from_str(session.request().unwrap().body()).unwrap();
    let reply = request["messages"][2]["content"].as_str().unwrap();

    let done = session.receive_text(reply).unwrap().expect("the reply is accepted");
    assert!(done.value == deepseek_typed::parse::<Vec<T>>(&list).unwrap(), "{file:?} has changed");
    reply.to_owned()
}
