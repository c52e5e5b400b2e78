//! Reads the command line and the environment into [`Options`], or says what is wrong with them.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use deepseek_typed::reqwest::Url;

pub const USAGE: &str = "\
usage: cargo run --example live-check -- [OPTIONS]

  --budget DOLLARS  the most to spend, in US dollars (default 0.10)
  --only NAME       run only this check; may be repeated
  --only compare    compare models and settings on a labelled set, in place of the checks
  --save FILE       a new file for the traffic (default target/live-check/TIME.jsonl)
  --replay FILE     answer from saved traffic; needs no key, and sends nothing

The key comes from DEEPSEEK_API_KEY. DEEPSEEK_BASE_URL names a proxy in front of DeepSeek.";

const DEFAULT_BUDGET: f64 = 0.10;
const DEFAULT_SERVER: &str = "https://api.deepseek.com";

/// It has no `Debug` form, because it holds the key.
pub struct Options {
    /// In US dollars.
    pub budget: f64,
    /// The names of the checks to run, in lower case. Empty means the usual ones.
    pub only: Vec<String>,
    pub save: PathBuf,
    pub replay: Option<PathBuf>,
    pub key: Option<String>,
    /// The server's root, without `/v1` or `/beta`.
    pub server: Url,
}

impl Options {
    /// `variable` gives the value of an environment variable.
    pub fn parse(
        arguments: &[String],
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let setting = |name| {
            let value = variable(name)?.trim().to_owned();
            if value.is_empty() { None } else { Some(value) }
        };
        let server = setting("DEEPSEEK_BASE_URL");
        let mut options = Self {
            budget: DEFAULT_BUDGET,
            only: Vec::new(),
            save: default_file(),
            replay: None,
            key: setting("DEEPSEEK_API_KEY"),
            server: parse_server(server.as_deref().unwrap_or(DEFAULT_SERVER))?,
        };

        let mut words = arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (word, words.next()),
            };
            options.set(name, value)?;
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let value = value.ok_or_else(|| format!("{name} needs a value"));
        match name {
            "--budget" => self.budget = parse_budget(value?)?,
            "--only" => self.only.push(value?.trim().to_lowercase()),
            "--save" => self.save = value?.into(),
            "--replay" => self.replay = Some(value?.into()),
            // The word is not repeated, as it may be a key that was pasted in the wrong place.
            _ => return Err(format!("an argument is not one of the options\n{USAGE}")),
        }
        Ok(())
    }
}

fn parse_budget(text: &str) -> Result<f64, String> {
    match text.trim().trim_start_matches('$').parse::<f64>() {
        Ok(dollars) if dollars.is_finite() && dollars >= 0.0 => Ok(dollars),
        _ => Err("--budget takes a number of US dollars, such as 0.25".to_owned()),
    }
}

/// The URL stays out of the errors, as it may hold a secret.
fn parse_server(text: &str) -> Result<Url, String> {
    let mut url =
        Url::parse(text).map_err(|error| format!("DEEPSEEK_BASE_URL is not a URL ({error})"))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err("DEEPSEEK_BASE_URL does not start with http:// or https://".to_owned());
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        let message = "DEEPSEEK_BASE_URL has a user, a password or a query, which could end up in \
                       the saved traffic; remove it";
        return Err(message.to_owned());
    }

    let mut root = url.path().trim_end_matches('/').to_owned();
    for ending in ["/chat/completions", "/responses", "/v1", "/beta"] {
        if root.to_ascii_lowercase().ends_with(ending) {
            root.truncate(root.len() - ending.len());
        }
    }
    url.set_path(&root);
    Ok(url)
}

/// Each run gets a file of its own, so that traffic which was paid for is not overwritten.
fn default_file() -> PathBuf {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("target/live-check/{}.jsonl", now.as_millis()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options, String> {
        let arguments: Vec<String> = line.split_whitespace().map(str::to_owned).collect();
        Options::parse(&arguments, |_| Some(" ".to_owned()))
    }

    #[test]
    fn blank_variables_leave_the_defaults() {
        let options = parse("").unwrap();
        assert_eq!(options.budget, 0.10);
        assert_eq!(options.key, None);
        assert_eq!(options.server.as_str(), "https://api.deepseek.com/");
    }

    #[test]
    fn a_budget_is_read_as_people_type_it() {
        for line in ["--budget 0.25", "--budget=.25", "--budget $0.25"] {
            assert_eq!(parse(line).unwrap().budget, 0.25, "{line}");
        }
    }

    #[test]
    fn a_budget_that_limits_nothing_is_refused() {
        for line in ["--budget inf", "--budget NaN", "--budget -1", "--budget 0,25", "--budget"] {
            assert!(parse(line).err().unwrap().starts_with("--budget"), "{line}");
        }
    }

    #[test]
    fn a_server_loses_its_version_and_its_route() {
        for ending in ["", "/", "/V1/", "/beta", "/v1/chat/completions"] {
            let server = parse_server(&format!("http://localhost/proxy{ending}")).unwrap();
            assert_eq!(server.path(), "/proxy", "{ending}");
        }
    }

    #[test]
    fn errors_do_not_repeat_a_secret() {
        assert!(!parse("sk-hunter2").err().unwrap().contains("hunter2"));
        assert!(!parse_server("http://ada:hunter2@localhost").unwrap_err().contains("hunter2"));
    }
}
