//! Reads the command line.

use std::path::PathBuf;

const USAGE: &str = "usage: batch INPUT.jsonl OUTPUT.jsonl [--budget DOLLARS]";

pub struct Arguments {
    pub input_path: PathBuf,
    pub output_path: PathBuf,
    /// The most to spend in this run, in US dollars.
    pub budget: Option<f64>,
}

impl Arguments {
    pub fn read() -> Result<Self, String> {
        let mut paths = Vec::new();
        let mut budget = None;

        let mut words = std::env::args_os().skip(1);
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            if text == "--budget" {
                let amount = words.next().ok_or(USAGE)?;
                budget = Some(dollars(&amount.to_string_lossy())?);
            } else if let Some(amount) = text.strip_prefix("--budget=") {
                budget = Some(dollars(amount)?);
            } else if text.starts_with("--") {
                return Err(USAGE.to_owned());
            } else {
                paths.push(PathBuf::from(&word));
            }
        }

        let [input_path, output_path] = paths.try_into().map_err(|_| USAGE)?;
        Ok(Self { input_path, output_path, budget })
    }
}

fn dollars(amount: &str) -> Result<f64, String> {
    amount.parse().map_err(|_| format!("`--budget` takes a number, such as 2.50; got {amount:?}"))
}
