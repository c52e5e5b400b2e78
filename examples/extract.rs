//! Turns a bug report into a struct. Start here: it shows the derive and one extraction.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example extract -- "httpx 0.27 on macOS: ReadTimeout"
//!
//! With no key it plays a scripted exchange, and prints the prompt and a correction.
//! `examples/local-model.sh` runs it against a small model on your own machine.

#[path = "common/prices.rs"]
mod prices;

use std::process::ExitCode;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Error, Extractor, Mode};
use serde::Deserialize;

// The model reads the field names, the types and the doc comments.

/// A bug report.
#[derive(Debug, Deserialize, JsonOutput)]
#[expect(dead_code, reason = "the fields are only printed")]
struct BugReport {
    /// One-line summary
    title: String,
    /// Library version, if stated
    version: Option<String>,
    os: Option<Os>,
    severity: Severity,
    line: Option<u32>,
    missing_info: Vec<String>,
}

#[derive(Debug, Deserialize, Schema)]
#[expect(clippy::enum_variant_names, reason = "`MacOs` is the name of the system")]
enum Os {
    MacOs,
    Windows,
    Linux,
}

#[derive(Debug, Deserialize, Schema)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Blocker,
    Major,
    Minor,
}

#[tokio::main]
async fn main() -> ExitCode {
    let text = text_from_arguments();
    let has_model = is_set("DEEPSEEK_API_KEY") || is_set("DEEPSEEK_BASE_URL");
    if has_model && text.trim().is_empty() {
        eprintln!("usage: cargo run --example extract -- \"the text of a bug report\"");
        return ExitCode::from(2);
    }

    let result = if has_model { ask_model(&text).await } else { play_script().await };
    if let Err(error) = result {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

async fn ask_model(text: &str) -> Result<(), Error> {
    let client = Client::from_env()?;
    let mut extractor = client.extractor::<BugReport>();
    if is_set("SMALL_MODEL") {
        extractor = help_small_model(extractor);
    }

    let done = extractor.extract(text).await?;
    println!("{:#?}", done.value);

    let requests = done.attempts.len();
    let tokens_in = done.usage.cache_hit + done.usage.cache_miss;
    let tokens_out = done.usage.output;
    eprintln!("requests: {requests}, tokens in: {tokens_in}, tokens out: {tokens_out}");
    if !is_set("DEEPSEEK_BASE_URL") {
        eprintln!("paid: ${:.4}", done.paid().cost(prices::PRICES));
    }
    Ok(())
}

struct WorkedExample {
    text: &'static str,
    answer: &'static str,
}

const WORKED_EXAMPLES: [WorkedExample; 3] = [
    WorkedExample {
        text: "The logo on the start page is blurry.",
        answer: r#"{"title": "Blurry logo", "version": null, "os": null, "severity": "minor", "line": null, "missing_info": ["version", "os"]}"#,
    },
    WorkedExample {
        text: "With 3.1.4 on Linux, saving a file loses its last line; see line 88.",
        answer: r#"{"title": "Saving loses the last line", "version": "3.1.4", "os": "Linux", "severity": "major", "line": 88, "missing_info": []}"#,
    },
    WorkedExample {
        text: "Nothing starts on my Mac since I installed pillow 9.2.",
        answer: r#"{"title": "Nothing starts", "version": "9.2", "os": "MacOs", "severity": "blocker", "line": null, "missing_info": []}"#,
    },
];

/// Holds a very small model to the schema, and shows it some answers. DeepSeek needs neither.
fn help_small_model(extractor: Extractor<BugReport>) -> Extractor<BugReport> {
    let mut extractor = extractor.mode(Mode::JsonSchema).temperature(0.0);
    for example in WORKED_EXAMPLES {
        extractor = extractor.example(example.text, example.answer);
    }
    extractor
}

const SCRIPTED_TEXT: &str = "httpx 0.27 on macOS: ReadTimeout halfway through a big download.";

/// It has two mistakes: `urgent` is no `Severity`, and `line` is no number.
const SCRIPTED_BAD_REPLY: &str = r#"{"title": "ReadTimeout during a big download", "version": "0.27", "os": "MacOs", "severity": "urgent", "line": "unknown", "missing_info": ["file size"]}"#;

const SCRIPTED_GOOD_REPLY: &str = r#"{"title": "ReadTimeout during a big download", "version": "0.27", "os": "MacOs", "severity": "major", "line": null, "missing_info": ["file size"]}"#;

/// Shows what the library sends, and how it answers a bad reply, with a mock for the model.
async fn play_script() -> Result<(), Error> {
    println!(
        "Neither DEEPSEEK_API_KEY nor DEEPSEEK_BASE_URL is set, so no model has read your text."
    );
    println!("Set a key, or run examples/local-model.sh \"text\" to use a small local model.\n");
    println!(
        "What follows is a SCRIPTED exchange about a fixed text, run through the real decoder."
    );

    let mock = Mock::new().reply(SCRIPTED_BAD_REPLY).reply(SCRIPTED_GOOD_REPLY);
    let report = BugReport::extract(&mock.client(), SCRIPTED_TEXT).await?;

    // The last request holds the whole exchange up to the good reply.
    let last_request = mock.requests().pop().unwrap_or_default();
    let headings = ["prompt", "fixed text", "scripted bad reply", "correction"];
    for (index, heading) in headings.iter().enumerate() {
        let content = last_request["messages"][index]["content"].as_str().unwrap_or_default();
        println!("\n--- {heading}\n{content}");
    }
    println!("\n--- scripted second reply\n{SCRIPTED_GOOD_REPLY}");
    println!("\n--- value of the scripted reply\n{report:#?}");
    Ok(())
}

/// Joins all the arguments, so that the text needs no quotation marks.
fn text_from_arguments() -> String {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    words.join(" ")
}

/// Whether an environment variable is set and not blank.
fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.to_string_lossy().trim().is_empty())
}
