//! Checks of how the model takes a correction.
//!
//! A model cannot be made to slip on demand. So a `Session` is fed a made-up bad reply, and only
//! the correction that it writes goes to the service.

use std::error::Error;

use deepseek_typed::{Checked, Extracted, Mode, Schema, Session, SessionBuilder};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::check::{Finding, Outcome, Verdict};
use super::comparisons::count_right;
use super::library::compare;
use super::probe::{ANSWER_TOKENS, Probe};
use super::samples::{self, DeliveryNote, Line, ORDER_TEXT};

/// Enough for a reply of over 400 bytes, below which the library asks for no patch.
const PATCHED_LINES: u32 = 16;

const BAD_LINE: usize = 7;

pub async fn patch(probe: Probe) -> Outcome {
    let note = DeliveryNote { lines: samples::lines(PATCHED_LINES) };
    let mut bad_reply = serde_json::to_value(&note)?;
    bad_reply["lines"][BAD_LINE]["quantity"] = json!(2.5);

    let text = samples::text_of(&note.lines);
    let done = correct(&probe, Session::builder(), &text, &bad_reply.to_string()).await?;
    let finding = compare(&done, &note);
    if finding.verdict != Verdict::AsExpected {
        return Ok(finding);
    }

    let reply = done.attempts.last().map_or("", |attempt| &attempt.raw);
    if deepseek_typed::parse::<DeliveryNote>(reply).is_ok() {
        return Ok(Finding::unexpected("the right value, but as a whole answer and not a patch"));
    }
    Ok(Finding::as_expected(format!("mended by {reply}")))
}

/// In JSON Output, DeepSeek turns a reply that is not JSON into spaces.
pub async fn blank_reply(probe: Probe) -> Outcome {
    let done = correct(&probe, Session::builder(), ORDER_TEXT, "        ").await?;
    Ok(compare(&done, &samples::order()))
}

pub async fn survival_of_patch(probe: Probe) -> Outcome {
    survival(&probe, Session::builder().patches(true)).await
}

pub async fn survival_of_whole_answer(probe: Probe) -> Outcome {
    survival(&probe, Session::builder().patches(false)).await
}

/// Says what the model's reply to one correction made of the good rows, and of the bad one.
async fn survival(probe: &Probe, settings: SessionBuilder<Vec<Checked<Line>>>) -> Outcome {
    let mut good_lines = samples::lines(PATCHED_LINES);
    let text = samples::text_of(&good_lines);
    let mut bad_reply = json!({"items": good_lines});
    bad_reply["items"][BAD_LINE]["quantity"] = json!(2.5);
    let mended_line = good_lines.remove(BAD_LINE);

    let done = correct(probe, settings, &text, &bad_reply.to_string()).await?;
    let reply = done.attempts.last().ok_or("there was no reply")?;
    let whole_answer = deepseek_typed::parse::<Vec<Checked<Line>>>(&reply.raw);

    // After a reply that lost rows, the value is that of the made-up one. It says nothing of the model.
    let (form, rows) = match &whole_answer {
        Ok(rows) => ("a whole answer", rows),
        Err(_) if reply.problems.is_empty() => ("a patch", &done.value),
        Err(_) => return Ok(Finding::unexpected(format!("rejected: {}", reply.problems[0]))),
    };
    let lines: Vec<Line> = rows.iter().filter_map(Checked::valid).cloned().collect();
    let survivors = count_right(&good_lines, &lines);
    let is_mended = lines.contains(&mended_line);

    let happened = format!(
        "{survivors} of {} good rows survived {form} of {} tokens; the bad row was {}",
        good_lines.len(),
        reply.usage.output,
        if is_mended { "mended" } else { "not mended" },
    );
    if survivors == good_lines.len() && is_mended {
        return Ok(Finding::as_expected(happened));
    }
    Ok(Finding::unexpected(happened))
}

/// Extracts from `text` as if the model's first reply had been `bad_reply`.
async fn correct<T: Schema + DeserializeOwned>(
    probe: &Probe,
    settings: SessionBuilder<T>,
    text: &str,
    bad_reply: &str,
) -> Result<Extracted<T>, Box<dyn Error>> {
    let settings = settings.model(probe.model).mode(Mode::Json);
    let mut session = settings.max_tokens(ANSWER_TOKENS).max_attempts(2).start(text)?;
    session.request()?;
    session.receive_text(bad_reply)?;

    let correction = session.request()?;
    let exchange = probe.post(correction.path(), correction.body()).await?;
    let done = session.receive_with_status(exchange.status, &exchange.body)?;
    Ok(done.ok_or("the reply to the correction gave no value")?)
}
