//! Checks of how the model takes a correction.
//!
//! A model cannot be made to slip on demand. So a `Session` is fed a made-up bad reply, and only
//! the correction that it writes goes to the service.

use std::error::Error;

use deepseek_typed::{Extracted, Mode, Schema, Session};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::check::{Finding, Outcome, Verdict};
use super::library::compare;
use super::probe::{ANSWER_TOKENS, Probe};
use super::samples::{self, DeliveryNote, ORDER_TEXT};

/// Enough for a reply of over 400 bytes, below which the library asks for no patch.
const PATCHED_LINES: u32 = 16;

const BAD_LINE: usize = 7;

pub async fn patch(probe: Probe) -> Outcome {
    let note = DeliveryNote { lines: samples::lines(PATCHED_LINES) };
    let mut bad_reply = serde_json::to_value(&note)?;
    bad_reply["lines"][BAD_LINE]["quantity"] = json!(2.5);

    let done = correct(&probe, &samples::text_of(&note.lines), &bad_reply.to_string()).await?;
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
    let done = correct(&probe, ORDER_TEXT, "        ").await?;
    Ok(compare(&done, &samples::order()))
}

/// Extracts from `text` as if the model's first reply had been `bad_reply`.
async fn correct<T: Schema + DeserializeOwned>(
    probe: &Probe,
    text: &str,
    bad_reply: &str,
) -> Result<Extracted<T>, Box<dyn Error>> {
    let settings = Session::<T>::builder().model(probe.model).mode(Mode::Json);
    let mut session = settings.max_tokens(ANSWER_TOKENS).max_attempts(2).start(text)?;
    session.request()?;
    session.receive_text(bad_reply)?;

    let correction = session.request()?;
    let exchange = probe.post(correction.path(), correction.body()).await?;
    let done = session.receive_with_status(exchange.status, &exchange.body)?;
    Ok(done.ok_or("the reply to the correction gave no value")?)
}
