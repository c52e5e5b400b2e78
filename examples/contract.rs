//! Finds the duties in a contract of any length, and writes a page on which to check them.
//!
//!     cargo run --example contract -- examples/contract/lease.txt [PAGE.html] [--faults]
//!
//! The contract is a UTF-8 text file. A form feed ends a page, as in the output of `pdftotext`.
//!
//! With DEEPSEEK_API_KEY or DEEPSEEK_BASE_URL set, it asks a model. Otherwise a script stands in.
//! `--faults` uses a script that repeats one duty and fails on the last chunk, so that you can see
//! a warning and a failed range on the page.

#[path = "contract/script.rs"]
mod script;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use deepseek_typed::documents::{Chunks, Found, ItemsPage, Pages};
use deepseek_typed::prelude::*;
use deepseek_typed::{Cited, Quote};
use serde::{Deserialize, Serialize};

const USAGE: &str = "usage: contract FILE.txt [PAGE.html] [--faults]";

const CHUNK_BYTES: usize = 8_000;

/// Small enough to cut the sample lease into several chunks, so that one can fail alone.
const FAULTY_CHUNK_BYTES: usize = 400;

/// Something that a party to the contract must do, or must not.
#[derive(Deserialize, Serialize, Schema)]
struct Duty {
    /// Who is bound
    party: Quote,
    /// The words that say what, from "shall" or "must" on
    duty: Quote,
    /// A sum of money that it names
    #[deepseek(verbatim)]
    amount: Option<Cited<f64>>,
}

struct Arguments {
    contract: PathBuf,
    page: PathBuf,
    faults: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run() -> Result<(), Box<dyn Error>> {
    let Arguments { contract, page, faults } = arguments().ok_or(USAGE)?;
    let text = std::fs::read_to_string(&contract)
        .map_err(|why| format!("cannot read {}: {why}", contract.display()))?;
    if text.trim().is_empty() {
        return Err(format!("{} has no text; a scan needs OCR first", contract.display()).into());
    }
    let pages = Pages::new(text.split_terminator('\u{c}'));

    let client = if faults {
        println!("A script stands in for the model, and makes two mistakes on purpose.");
        script::faulty_client(pages.text())
    } else if is_set("DEEPSEEK_API_KEY") || is_set("DEEPSEEK_BASE_URL") {
        Client::from_env()?
    } else {
        println!("No DEEPSEEK_API_KEY, so a script stands in for the model.");
        script::client()
    };

    let chunks = Chunks::new(if faults { FAULTY_CHUNK_BYTES } else { CHUNK_BYTES })
        .progress(|ended, total| eprint!("\rread {ended} of {total} chunks"));
    let found = client.extractor::<Vec<Duty>>().extract_long(&pages, chunks).await;
    eprintln!();
    print_findings(&found, &pages);

    let name = contract.file_name().unwrap_or_default().to_string_lossy();
    let title = format!("Duties in {name}");
    let html = ItemsPage::with_pages(&pages).title(title).render_found(&found)?;
    std::fs::write(&page, html).map_err(|why| format!("cannot write {}: {why}", page.display()))?;
    println!("{} duties; check them in {}", found.items().len(), page.display());

    if !found.failures().is_empty() {
        return Err("the list is incomplete".into());
    }
    Ok(())
}

/// `None` if the command line does not fit [`USAGE`].
fn arguments() -> Option<Arguments> {
    let mut faults = false;
    let mut paths = Vec::new();
    for argument in std::env::args_os().skip(1) {
        if argument == "--faults" {
            faults = true;
        } else if argument.to_string_lossy().starts_with('-') {
            return None;
        } else {
            paths.push(PathBuf::from(argument));
        }
    }

    let page = match &paths[..] {
        [_] => PathBuf::from("contract-review.html"),
        [_, page] => page.clone(),
        _ => return None,
    };
    Some(Arguments { contract: paths[0].clone(), page, faults })
}

fn is_set(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| !value.trim().is_empty())
}

fn print_findings(found: &Found<Duty>, pages: &Pages) {
    for Duty { party, duty, amount } in found.items() {
        if let Some(page) = duty.span().and_then(|span| pages.page_of(span.start)) {
            print!("page {page}  ");
        }
        print!("{}: {}", on_one_line(party), on_one_line(duty));
        if let Some(amount) = amount {
            print!(" [{}]", amount.value);
        }
        println!();
    }

    for warning in found.warnings() {
        eprintln!("warning: {warning}");
    }
    for (range, error) in found.failures() {
        eprintln!("bytes {range:?} were not read: {error}");
    }
}

/// The words of a quote, with nothing in them that a terminal would obey.
fn on_one_line(quote: &Quote) -> String {
    let words: Vec<&str> = quote.text().split_whitespace().collect();
    words.join(" ").replace(char::is_control, "")
}
