//! The table of results, and the conclusion that becomes the exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::checks::{COMPARE, Check, Finding, Kind, Verdict};

/// The rest of a long message is in the saved traffic.
const MAX_HAPPENED_CHARS: usize = 200;

const UNANSWERABLE: &str = "\
No request can settle these:
- Whether Retry-After is ever sent, and the form of an error in mid-stream. Both need an overload.
- How long deepseek-v4-pro stays, and whether $defs or mixed tools will work later.
- Whether a correction cures a real blank reply. None can be provoked, so a made-up one is used.";

pub struct Row {
    pub check: Check,
    pub finding: Finding,
}

#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
    /// In US dollars.
    pub spent: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conclusion {
    /// Every assumption that was asked for held.
    Held,
    /// At least one assumption failed.
    Failed,
    /// None failed, but some could not be checked.
    Incomplete,
}

impl Conclusion {
    pub fn exit_code(self) -> ExitCode {
        match self {
            Self::Held => ExitCode::SUCCESS,
            Self::Failed => ExitCode::from(1),
            Self::Incomplete => ExitCode::from(2),
        }
    }
}

impl Row {
    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let result = match (self.finding.verdict, self.check.kind) {
            (Verdict::AsExpected, _) => "ok",
            (Verdict::Unexpected, Kind::Assumption) => "FAILED",
            (Verdict::Unexpected, Kind::Question | Kind::Comparison) => "differs",
            (Verdict::NotChecked, _) => "not checked",
        };
        let Check { name, model, expected, .. } = self.check;
        print_line([result, name, model, expected, &one_line(&self.finding.happened)], out)
    }
}

impl Report {
    pub fn conclusion(&self) -> Conclusion {
        if self.count(Kind::Assumption, Verdict::Unexpected) > 0 {
            return Conclusion::Failed;
        }
        let checked_nothing =
            self.rows.iter().all(|row| row.finding.verdict == Verdict::NotChecked);
        let left_out = self.count(Kind::Assumption, Verdict::NotChecked)
            + self.count(Kind::Comparison, Verdict::NotChecked);
        if checked_nothing || left_out > 0 {
            return Conclusion::Incomplete;
        }
        Conclusion::Held
    }

    pub fn print_summary(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "\n{UNANSWERABLE}\n")?;
        let kinds = [
            ("Assumptions", Kind::Assumption),
            ("Questions", Kind::Question),
            ("Comparisons", Kind::Comparison),
        ];
        for (title, kind) in kinds {
            if self.rows.iter().all(|row| row.check.kind != kind) {
                continue;
            }
            writeln!(
                out,
                "{title}: {} as expected, {} not as expected, {} not checked.",
                self.count(kind, Verdict::AsExpected),
                self.count(kind, Verdict::Unexpected),
                self.count(kind, Verdict::NotChecked),
            )?;
        }
        Ok(())
    }

    fn count(&self, kind: Kind, verdict: Verdict) -> usize {
        let of_kind = self.rows.iter().filter(|row| row.check.kind == kind);
        of_kind.filter(|row| row.finding.verdict == verdict).count()
    }
}

pub fn print_heading(out: &mut impl Write) -> io::Result<()> {
    print_line(["Result", "Check", "Model", "Expected", "What happened"], out)
}

/// Lists the checks without running them.
pub fn print_plan(checks: &[Check], out: &mut impl Write) -> io::Result<()> {
    print_line(["Kind", "Check", "Model", "Expected", ""], out)?;
    for check in checks {
        let kind = match check.kind {
            Kind::Assumption => "assumption",
            Kind::Question => "question",
            Kind::Comparison => "comparison",
        };
        print_line([kind, check.name, check.model, check.expected, ""], out)?;
    }
    writeln!(out, "\n`--only {COMPARE}` compares models and settings on a labelled set.")?;
    writeln!(out, "\n{UNANSWERABLE}")
}

/// The widths are fixed, so that a row can be printed as soon as its check ends.
fn print_line(cells: [&str; 5], out: &mut impl Write) -> io::Result<()> {
    let [result, name, model, expected, happened] = cells;
    let line = format!("{result:11}  {name:17}  {model:17}  {expected:34}  {happened}");
    writeln!(out, "{}", line.trim_end())
}

/// A server's words, made safe for one cell on a terminal.
fn one_line(text: &str) -> String {
    let printable = text.chars().map(|ch| if ch.is_control() { ' ' } else { ch });
    let mut line: String = printable.take(MAX_HAPPENED_CHARS).collect();
    if text.chars().count() > MAX_HAPPENED_CHARS {
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_servers_words_cannot_add_a_row_or_steer_the_terminal() {
        assert_eq!(one_line("bad\nok\u{1b}[2J"), "bad ok [2J");
        assert_eq!(one_line(&"é".repeat(999)).chars().count(), MAX_HAPPENED_CHARS + 1);
    }
}
