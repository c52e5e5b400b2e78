//! Finds the duties in a contract of any length, and writes a page on which to check them.
//!
//!     cargo run --example contract -- examples/contract/lease.txt [PAGE.html]
//!
//! With DEEPSEEK_API_KEY or DEEPSEEK_BASE_URL it asks a model. Else a script stands in, which takes
//! each sentence with "shall" for a duty.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use deepseek_typed::documents::{Chunks, review_page};
use deepseek_typed::{Cited, Quote, prelude::*, testing::Mock};
use serde_json::{Value, json};

/// Something that a party to the contract must do, or must not.
#[derive(serde::Deserialize, Schema)]
struct Duty {
    /// Who is bound
    party: Quote,
    /// The words that say what, from "shall" or "must" on
    duty: Quote,
    /// A sum of money that it names
    #[deepseek(verbatim)]
    amount: Option<Cited<f64>>,
}

fn script(request: &Value) -> Value {
    let text = request["messages"][1]["content"].as_str().unwrap_or_default();
    let text = Vec::from_iter(text.split_whitespace()).join(" ") + " ";
    let duties = text.split(". ").filter_map(|sentence| {
        let (before, duty) = sentence.split_at(sentence.find(" shall ")?);
        let amount = duty.split(' ').find_map(|word| {
            let value: f64 = word.strip_prefix(['£', '$'])?.replace(',', "").parse().ok()?;
            Some(json!({"quote": word, "value": value}))
        });
        Some(json!({"party": before.rsplit(' ').next(), "duty": duty, "amount": amount}))
    });
    json!({"items": Vec::from_iter(duties)})
}

/// A quote on one line, and with nothing in it that a terminal would obey.
fn shown(quote: &Quote) -> String {
    Vec::from_iter(quote.text().split_whitespace()).join(" ").replace(char::is_control, "")
}

async fn run() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let path = paths.next().ok_or("usage: contract FILE.txt [PAGE.html]")?;
    let text =
        std::fs::read_to_string(&path).map_err(|why| format!("{}: {why}", path.display()))?;
    let is_set = |name| std::env::var(name).is_ok_and(|value| !value.trim().is_empty());
    let client = if is_set("DEEPSEEK_API_KEY") || is_set("DEEPSEEK_BASE_URL") {
        Client::from_env()?
    } else {
        println!("No DEEPSEEK_API_KEY, so a script stands in for the model.");
        Mock::new().respond(script).client()
    };

    let chunks =
        Chunks::new(8_000).progress(|ended, all| eprint!("\rread {ended} of {all} chunks"));
    let found = client.extractor::<Vec<Duty>>().extract_long(&text, chunks).await;
    eprintln!();
    let html = review_page(&text, found.quotes());
    let (duties, failures, _) = found.into_parts();
    for Duty { party, duty, amount } in &duties {
        let amount = amount.as_ref().map_or(String::new(), |amount| format!(" [{}]", amount.value));
        println!(
            "{:>14}  {}: {}{amount}",
            format!("{:?}", duty.span().unwrap_or_default()),
            shown(party),
            shown(duty)
        );
    }

    let page = paths.next().unwrap_or_else(|| "contract-review.html".into());
    std::fs::write(&page, html).map_err(|why| format!("{}: {why}", page.display()))?;
    println!("{} duties; check them in {}", duties.len(), page.display());
    failures.iter().for_each(|(range, error)| eprintln!("bytes {range:?} were not read: {error}"));
    if failures.is_empty() { Ok(()) } else { Err("the list is incomplete".into()) }
}

#[tokio::main]
async fn main() -> ExitCode {
    let outcome = run().await.inspect_err(|error| eprintln!("error: {error}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
