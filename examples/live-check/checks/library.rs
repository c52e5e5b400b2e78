//! Checks that use the library's client as a program would, and compare what it gives with the
//! right answer.

use std::fmt::Debug;

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Event, Extracted, Extractor, Mode, Repair, Thinking};
use serde::Deserialize;

use super::check::{Finding, Outcome};
use super::probe::{Probe, THINKING_TOKENS};
use super::samples::{self, Line, ORDER_TEXT, Order, Team};
use super::scan;

/// The length of the list that is streamed, and of the one that tempts the model to call thrice.
const LIST_ITEMS: u32 = 3;

/// A question of the chat needs a call and an answer. This leaves room for one correction.
const MAX_CHAT_STEPS: u32 = 3;

pub async fn json(probe: Probe) -> Outcome {
    let done = probe.extractor::<Order>(Api::Chat)?.mode(Mode::Json).extract(ORDER_TEXT).await?;
    if done.usage.reasoning > 0 {
        return Ok(Finding::unexpected("the model reasoned, though thinking was off"));
    }
    Ok(compare(&done, &samples::order()))
}

pub async fn tool(probe: Probe) -> Outcome {
    extract_order(probe.extractor(Api::Chat)?.mode(Mode::Tool)).await
}

/// DeepSeek refuses a forced call while it thinks, so here the model has to choose the call.
pub async fn tool_with_thinking(probe: Probe) -> Outcome {
    extract_order(with_thinking(probe.extractor(Api::Chat)?.mode(Mode::Tool))).await
}

pub async fn json_schema(probe: Probe) -> Outcome {
    extract_order(probe.extractor(Api::Responses)?.mode(Mode::JsonSchema)).await
}

/// The members' fields are named only under `$def`, so a right answer shows that the model saw it.
pub async fn recursive(probe: Probe) -> Outcome {
    let done = probe.extractor::<Team>(Api::Chat)?.extract(samples::TEAM_TEXT).await?;
    Ok(compare(&done, &samples::team()))
}

/// In `Mode::Tool`, a worked example is a call that the model never made.
pub async fn made_up_calls(probe: Probe) -> Outcome {
    extract_order(with_worked_example(probe.extractor(Api::Chat)?)).await
}

/// On the Responses API, the library sends one space as the reasoning of a worked example. That is
/// reported to make V4 Pro answer inside its reasoning.
pub async fn blank_reasoning(probe: Probe) -> Outcome {
    let extractor = with_thinking(with_worked_example(probe.extractor(Api::Responses)?));
    let done = extractor.extract(ORDER_TEXT).await?;

    let first = &done.attempts[0];
    if first.raw.trim().is_empty() || first.repairs.contains(&Repair::InReasoning) {
        return Ok(Finding::unexpected("the first reply had nothing outside its reasoning"));
    }
    Ok(compare(&done, &samples::order()))
}

pub async fn stream(probe: Probe) -> Outcome {
    let lines = samples::lines(LIST_ITEMS);
    let extractor = probe.extractor::<Vec<Line>>(Api::Chat)?.mode(Mode::Json);

    let mut events = extractor.stream_items(samples::text_of(&lines));
    let mut items = Vec::new();
    while let Some(event) = events.recv().await {
        match event? {
            Event::Item(item) => items.push(item),
            Event::Discarded(_) => items.clear(),
            Event::Done(done) => {
                if items != done.value {
                    return Ok(Finding::unexpected(format!("other items came first: {items:?}")));
                }
                // The library also takes a whole reply, and asks for one after a garbled stream.
                let traffic = probe.own_traffic().await;
                if traffic.iter().any(|exchange| exchange.body.trim_start().starts_with('{')) {
                    return Ok(Finding::unexpected("the value did not come from a stream"));
                }
                return Ok(compare(&done, &lines));
            }
            _ => {}
        }
    }
    Ok(Finding::unexpected("the stream ended without a value"))
}

pub async fn one_call(probe: Probe) -> Outcome {
    let lines = samples::lines(LIST_ITEMS);
    let extractor = probe.extractor::<Vec<Line>>(Api::Chat)?.mode(Mode::Tool).max_attempts(1);
    let outcome = extractor.extract(samples::text_of(&lines)).await;

    for exchange in probe.own_traffic().await {
        let calls = exchange.message()["tool_calls"].as_array().map_or(0, Vec::len);
        if exchange.is_answered() && calls != 1 {
            return Ok(Finding::unexpected(format!("{calls} calls")));
        }
    }
    Ok(compare(&outcome?, &lines))
}

/// Gives the number of the locker that a person uses.
#[derive(Deserialize, DeepSeekTool)]
struct FindLocker {
    first_name: String,
}

struct Locker {
    owner: &'static str,
    /// The model can only know it from the tool.
    number: &'static str,
}

const LOCKERS: [Locker; 2] =
    [Locker { owner: "Ada", number: "731" }, Locker { owner: "Grace", number: "468" }];

async fn find_locker(call: FindLocker) -> Result<&'static str, &'static str> {
    let locker = LOCKERS.iter().find(|locker| locker.owner.eq_ignore_ascii_case(&call.first_name));
    locker.map(|locker| locker.number).ok_or("nobody has that name")
}

/// The second question makes the library send the reasoning of a finished turn back.
pub async fn chat(probe: Probe) -> Outcome {
    let chat = probe.client(Api::Chat)?.chat::<FindLocker>().model(probe.model).require_call();
    let mut chat =
        chat.thinking(Thinking::Low).max_tokens(THINKING_TOKENS).max_steps(MAX_CHAT_STEPS);

    for Locker { owner, number } in LOCKERS {
        let question = format!("Which locker does {owner} use? Answer in digits.");
        let answer = chat.send(question, find_locker).await?;
        if !answer.contains(number) {
            return Ok(Finding::unexpected(format!(
                "an answer without the tool's result: {answer}"
            )));
        }
    }
    match chat.usage().reasoning {
        0 => Ok(Finding::unexpected("right answers, but no reasoning was counted")),
        tokens => Ok(Finding::as_expected(format!("right, with {tokens} tokens of reasoning"))),
    }
}

pub async fn ocr(probe: Probe) -> Outcome {
    let pages = probe.client(Api::Chat)?.ocr("invoice.pdf", scan::pdf()).await?;
    let happened = format!("{} page(s): {:?}", pages.pages().len(), pages.text());

    // The service writes Markdown. Any other word is a label or a layout token that was left in.
    let words: String = pages.text().chars().filter(|ch| ch.is_alphanumeric()).collect();
    let is_whole = pages.pages().len() == 1 && pages.incomplete().is_empty();
    if is_whole && words == scan::WORDS.replace(' ', "") {
        return Ok(Finding::as_expected(happened));
    }
    Ok(Finding::unexpected(happened))
}

fn with_thinking(extractor: Extractor<Order>) -> Extractor<Order> {
    extractor.thinking(Thinking::Low).max_tokens(THINKING_TOKENS)
}

fn with_worked_example(extractor: Extractor<Order>) -> Extractor<Order> {
    let answer = samples::worked_example();
    extractor.mode(Mode::Tool).example_value(samples::WORKED_EXAMPLE_TEXT, &answer)
}

async fn extract_order(extractor: Extractor<Order>) -> Outcome {
    let done = extractor.extract(ORDER_TEXT).await?;
    Ok(compare(&done, &samples::order()))
}

/// Says whether the value is right, and what it took to get it.
pub(super) fn compare<T: Debug + PartialEq>(done: &Extracted<T>, right: &T) -> Finding {
    if done.value != *right {
        return Finding::unexpected(format!("a wrong value: {:?}", done.value));
    }
    let mut happened = format!("right at attempt {}", done.attempts.len());
    if let Some(accepted) = done.attempts.last() {
        happened += &format!(", from {}", accepted.model);
        if !accepted.repairs.is_empty() {
            happened += &format!(", after the repairs {:?}", accepted.repairs);
        }
    }
    Finding::as_expected(happened)
}
