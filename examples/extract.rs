//! Turns a bug report into a struct.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example extract -- "httpx 0.27 on macOS: ReadTimeout"
//!
//! With no key, `examples/local-model.sh` runs this against a small local model.

use std::process::ExitCode;

use deepseek_typed::Mode;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use serde::Deserialize;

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
#[expect(clippy::enum_variant_names)]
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

const WORKED_EXAMPLES: [(&str, &str); 3] = [
    (
        "The logo on the start page is blurry.",
        r#"{"title": "Blurry logo", "version": null, "os": null, "severity": "minor", "line": null, "missing_info": ["version", "os"]}"#,
    ),
    (
        "With 3.1.4 on Linux, saving a file loses its last line; see line 88.",
        r#"{"title": "Saving loses the last line", "version": "3.1.4", "os": "Linux", "severity": "major", "line": 88, "missing_info": []}"#,
    ),
    (
        "Nothing starts on my Mac since I installed pillow 9.2.",
        r#"{"title": "Nothing starts", "version": "9.2", "os": "MacOs", "severity": "blocker", "line": null, "missing_info": []}"#,
    ),
];

fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.to_string_lossy().trim().is_empty())
}

#[tokio::main]
async fn main() -> ExitCode {
    let words: Vec<_> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let text = words.join(" ");
    let outcome = if !is_set("DEEPSEEK_API_KEY") && !is_set("DEEPSEEK_BASE_URL") {
        play_script().await
    } else if text.trim().is_empty() {
        eprintln!("usage: cargo run --example extract -- \"the text of a bug report\"");
        return ExitCode::from(2);
    } else {
        extract(&text).await
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn extract(text: &str) -> Result<(), deepseek_typed::Error> {
    let mut extractor = Client::from_env()?.extractor::<BugReport>();
    // DeepSeek needs nothing more. A very small model needs to be shown, and held to the schema.
    if is_set("SMALL_MODEL") {
        extractor = extractor.mode(Mode::JsonSchema).temperature(0.0);
        for (input, answer) in WORKED_EXAMPLES {
            extractor = extractor.example(input, answer);
        }
    }
    let done = extractor.extract(text).await?;
    println!("{:#?}", done.value);
    let (input, output) = (done.usage.cache_hit + done.usage.cache_miss, done.usage.output);
    eprintln!("requests: {}, tokens in: {input}, tokens out: {output}", done.attempts.len());
    Ok(())
}

async fn play_script() -> Result<(), deepseek_typed::Error> {
    println!(
        "Neither DEEPSEEK_API_KEY nor DEEPSEEK_BASE_URL is set, so no model has read your text."
    );
    println!("Set a key, or run examples/local-model.sh \"text\" to use a small local model.\n");
    println!(
        "What follows is a SCRIPTED exchange about a fixed text, run through the real decoder."
    );

    let good = r#"{"title": "ReadTimeout during a big download", "version": "0.27", "os": "MacOs", "severity": "major", "line": null, "missing_info": ["file size"]}"#;
    let mock = Mock::new()
        .reply(good.replace("major", "urgent").replace("null", "\"unknown\""))
        .reply(good);
    let report = BugReport::extract(
        &mock.client(),
        "httpx 0.27 on macOS: ReadTimeout halfway through a big download.",
    )
    .await?;

    let request = mock.requests().pop().unwrap_or_default();
    for (index, label) in
        ["prompt", "fixed text", "scripted bad reply", "correction"].iter().enumerate()
    {
        println!(
            "\n--- {label}\n{}",
            request["messages"][index]["content"].as_str().unwrap_or_default()
        );
    }
    println!("\n--- scripted second reply\n{good}\n\n--- value of the scripted reply\n{report:#?}");
    Ok(())
}
