//! Prints reports, misses and changes for a person to read.
//!
//! Texts, values and the keys of maps come from outside. Each is shortened and kept to one line.

use std::fmt::{self, Display, Formatter};

use deepseek_typed_runtime::excerpt;
use serde_json::Value;

use super::compare::{Change, FieldChange};
use super::diff::Difference;
use super::report::{Miss, Report};
use crate::outcome::Usage;

/// How much is printed. A report's fields hold all the rest.
const MISSES_SHOWN: usize = 5;
const DIFFERENCES_SHOWN: usize = 10;

/// Lengths in bytes.
const MAX_PATH: usize = 60;
const MAX_TEXT: usize = 100;
const MAX_ERROR: usize = 300;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(error) = &self.error {
            let outcome = if self.has_no_answer() { "no case was run" } else { "no score" };
            return write!(f, "error: {outcome}: {error}");
        }

        let share = percent(self.right, self.cases);
        let Self { right, cases, failed, .. } = self;
        writeln!(f, "{right} of {cases} wholly right ({share}), {failed} failed\n")?;

        write_table(f, self)?;
        write_footer(f, self)?;
        write_wrong_answers(f, self)
    }
}

fn write_table(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let paths: Vec<_> = report.fields.iter().map(|field| excerpt(&field.path, MAX_PATH)).collect();
    let width = paths.iter().map(|path| path.chars().count()).fold("field".len(), usize::max);

    writeln!(f, "{:width$}   right   wrong  omitted  invented    score", "field")?;
    for (path, field) in paths.iter().zip(&report.fields) {
        let score = percent(field.right, field.errors().saturating_add(field.right));
        writeln!(
            f,
            "{path:width$} {:7} {:7} {:8} {:9} {score:>8}",
            field.right, field.wrong, field.omitted, field.invented
        )?;
    }
    Ok(())
}

fn write_footer(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    write_tokens(f, "tokens", report.usage)?;
    if report.paid() != report.usage {
        write_tokens(f, "paid for", report.paid())?;
    }

    if !report.rules.is_empty() {
        write!(f, "\nrules: {}", report.rules)?;
    }
    if let Some(error) = report.misses.iter().find_map(|miss| miss.error.as_deref()) {
        write!(f, "\nfirst failure: {}", excerpt(error, MAX_ERROR))?;
    }
    Ok(())
}

fn write_tokens(f: &mut Formatter<'_>, name: &str, usage: Usage) -> fmt::Result {
    let input = usage.input();
    let Usage { cache_hit, output, .. } = usage;
    write!(f, "\n{name}: {input} in ({cache_hit} from the server's cache), {output} out")
}

fn write_wrong_answers(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let misses: Vec<_> = report.misses.iter().filter(|miss| miss.error.is_none()).collect();
    for miss in misses.iter().take(MISSES_SHOWN) {
        write!(f, "\n\n{miss}")?;
    }
    if misses.len() > MISSES_SHOWN {
        write!(f, "\n\nand {} more with a wrong answer", misses.len() - MISSES_SHOWN)?;
    }
    Ok(())
}

impl Display for Miss {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "case {}: {}", self.index, excerpt(&self.text, MAX_TEXT))?;

        if let Some(error) = &self.error {
            return write!(f, "\n  failed: {}", excerpt(error, MAX_ERROR));
        }
        if !self.has_values() {
            return write!(f, "\n  not right: {}", excerpt(&self.paths.join(", "), MAX_ERROR));
        }

        for difference in self.differences.iter().take(DIFFERENCES_SHOWN) {
            let path = excerpt(&difference.path, MAX_PATH);
            let label = shorten(&difference.left);
            let answer = shorten(&difference.right);
            write!(f, "\n  {path}: label {label}, answer {answer}")?;
        }
        if self.differences.len() > DIFFERENCES_SHOWN {
            write!(f, "\n  and {} more", self.differences.len() - DIFFERENCES_SHOWN)?;
        }
        Ok(())
    }
}

/// Prints one line, such as `lines[3].amount: 20 against 21`.
impl Display for Difference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let path = excerpt(&self.path, MAX_PATH);
        write!(f, "{path}: {} against {}", shorten(&self.left), shorten(&self.right))
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} better, {} worse, p = {:.4}", self.better, self.worse, self.p_value)
    }
}

impl Display for FieldChange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let change = Change { better: self.better, worse: self.worse, p_value: self.p_value };
        write!(f, "{}: {change}", excerpt(&self.path, MAX_PATH))
    }
}

fn shorten(value: &Value) -> String {
    excerpt(&value.to_string(), MAX_TEXT)
}

fn percent(part: usize, all: usize) -> String {
    if all == 0 {
        return "-".to_owned();
    }
    format!("{:.1}%", 100.0 * part as f64 / all as f64)
}
