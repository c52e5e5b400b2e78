//! Tries the library against DeepSeek's service, for at most ten US cents.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example live-check
//!
//! It prints what each check expected and what happened, and saves the traffic without the key.
//! With no key it lists the checks and sends nothing. `docs/live-check.md` is its manual.
//!
//! A request takes this way, so that nothing is sent without being priced and recorded:
//!
//! ```text
//! checks/ -> the library's Client -> relay.rs -> gateway.rs -> service.rs -> DeepSeek
//! ```

mod budget;
mod checks;
mod gateway;
mod options;
#[path = "../common/prices.rs"]
mod prices;
mod redact;
mod relay;
mod report;
mod run;
mod service;
#[cfg(test)]
mod tests;
mod traffic;

use std::error::Error;
use std::io;
use std::process::ExitCode;

use options::{Options, USAGE};
use report::Conclusion;

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1);
    let arguments: Vec<String> = arguments.map(|word| word.to_string_lossy().into()).collect();
    if arguments.iter().any(|word| word == "--help" || word == "-h") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }

    match check(&arguments).await {
        Ok(conclusion) => conclusion.exit_code(),
        Err(error) => {
            eprintln!("error: {error}");
            Conclusion::Incomplete.exit_code()
        }
    }
}

async fn check(arguments: &[String]) -> Result<Conclusion, Box<dyn Error>> {
    let options = Options::parse(arguments, |name| std::env::var(name).ok())?;
    let report = run::run(&options, &mut io::stdout()).await?;
    Ok(report.conclusion())
}
