//! The tool loop: the model calls tools, their results go back, and at last it answers.
//!
//! Other test files borrow the sample tools at the top.

use std::collections::HashSet;
use std::future::{Ready, ready};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Call, Chat, ErrorKind, Step};
use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Count, THREE};

#[derive(Clone, Debug, PartialEq, Deserialize, DeepSeekTool)]
pub struct Weather {
    pub city: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize, DeepSeekTool)]
pub struct Clock;

#[derive(Clone, Debug, PartialEq, Toolset)]
pub enum Tools {
    Weather(Weather),
    Clock(Clock),
}

/// Valid arguments for `Weather`.
pub const OSLO: &str = r#"{"city": "Oslo"}"#;

/// The handler of the sample tools. `Weather` gives its arguments back, and `Clock` always fails.
pub fn run(call: Tools) -> Ready<Result<Value, &'static str>> {
    ready(match call {
        Tools::Weather(Weather { city }) => Ok(json!({"city": city})),
        Tools::Clock(Clock) => Err("the clock has stopped"),
    })
}

/// The handler for a chat in which no tool may run.
fn never<T: std::fmt::Debug>(call: T) -> Ready<Result<(), String>> {
    panic!("{call:?} must not run")
}

/// The messages of the last request that `mock` got.
fn last_messages(mock: &Mock) -> Vec<Value> {
    mock.requests().pop().unwrap()["messages"].as_array().unwrap().clone()
}

/// A tool call as a host sends it, with a field that this library does not know.
fn signed_call(id: &str, name: &str, arguments: &str) -> Value {
    json!({
        "id": id,
        "type": "function",
        "function": {"name": name, "arguments": arguments},
        "signature": 1,
    })
}

/// Holds a chat of two turns whose first reply has four awkward calls, and gives its mock.
///
/// The last request has the question, that reply, four results, the answer and a second question.
async fn chat_with_awkward_calls() -> Mock {
    let repairable = signed_call("a", "weather", "{city: 'Oslo'}");
    let invalid_with_a_used_id = signed_call("a", "weather", "{}");
    let unknown_with_no_id = signed_call("", "radio", "{}");
    let failing = signed_call("d", "clock", "");
    let first_reply = json!({
        "role": "assistant",
        "content": null,
        "reasoning_content": "Hm.",
        "tool_calls": [repairable, invalid_with_a_used_id, unknown_with_no_id, failing],
        "novel": {"a": 1.5},
    });
    let mock = Mock::new()
        .message(first_reply, "tool_calls")
        .message(json!({"content": "Cold.", "tool_calls": []}), "stop")
        .reply("Yes.");

    let mut chat = mock.client().chat::<Tools>();
    assert_eq!(chat.send("Weather?", run).await.unwrap(), "Cold.");
    assert_eq!(chat.send("Sure?", never).await.unwrap(), "Yes.");
    mock
}

#[tokio::test]
async fn each_reply_goes_back_whole_with_its_unknown_fields() {
    let messages = last_messages(&chat_with_awkward_calls().await);

    let with_calls = &messages[1];
    assert_eq!(with_calls["content"], "");
    assert_eq!(with_calls["reasoning_content"], "Hm.");
    assert_eq!(with_calls["novel"], json!({"a": 1.5}));
    assert_eq!(with_calls["tool_calls"][0], signed_call("a", "weather", "{city: 'Oslo'}"));

    let answer = json!({"role": "assistant", "content": "Cold.", "reasoning_content": ""});
    assert_eq!(messages[6], answer);
}

#[tokio::test]
async fn each_call_gets_one_result_under_an_id_of_its_own() {
    let messages = last_messages(&chat_with_awkward_calls().await);
    let calls = &messages[1]["tool_calls"];
    let results = &messages[2..6];

    let expected_texts = [
        r#"{"city":"Oslo"}"#,
        "city: this key is missing",
        "there is no tool `radio`; the tools are weather, clock",
        "Error: the clock has stopped",
    ];
    let mut ids = HashSet::new();
    for (index, result) in results.iter().enumerate() {
        let text = result["content"].as_str().unwrap();
        assert!(text.contains(expected_texts[index]), "{result}");

        let id = result["tool_call_id"].as_str().unwrap();
        assert_eq!(calls[index]["id"], id);
        assert_ne!(id, "");
        assert!(ids.insert(id), "{id} is used twice");
    }
}

#[tokio::test]
async fn a_chat_offers_its_tools_and_leaves_other_options_to_the_server() {
    let request = &chat_with_awkward_calls().await.requests()[0];

    let clock: Value = serde_json::from_str(Clock::DEFINITION).unwrap();
    assert_eq!(request["tools"][1], clock);
    for option in ["tool_choice", "thinking", "max_tokens", "response_format"] {
        assert_eq!(request.get(option), None, "{option}");
    }
}

#[tokio::test]
async fn a_chat_without_tools_leaves_reasoning_out() {
    let reply = json!({"content": "<think>Hm.</think>\nHi.", "reasoning_content": "Hm."});
    let mock = Mock::new().message(reply, "stop").reply("Bye.");
    let mut chat = mock.client().chat::<()>();

    assert_eq!(chat.send("Hi.", never).await.unwrap(), "Hi.");
    chat.send("Bye.", never).await.unwrap();

    assert_eq!(last_messages(&mock)[1].get("reasoning_content"), None);
    assert_eq!(mock.requests()[1].get("tools"), None);
}

/// A script in which the model calls both tools at once, and then answers with a count.
fn two_calls_then_a_count() -> Mock {
    Mock::new().calls([("weather", OSLO), ("clock", "{}")]).call("count", THREE)
}

/// Asks a question and takes one step, which must give calls.
async fn step_to_calls(chat: &mut Chat<Tools>) -> Vec<Call<Tools>> {
    chat.user("Weather and time?").unwrap();
    match chat.step().await.unwrap() {
        Step::Calls(calls) => calls,
        other => panic!("expected calls, got {other:?}"),
    }
}

#[tokio::test]
async fn calls_answered_by_hand_in_any_order_go_back_in_the_models_order() {
    let mock = two_calls_then_a_count();
    let mut chat = mock.client().chat::<Tools>();
    let calls = step_to_calls(&mut chat).await;
    assert_eq!(chat.pending(), calls);

    chat.answer(&calls[1].id, "noon").unwrap();
    chat.answer(&calls[0].id, 4).unwrap();
    assert_eq!(chat.step_as::<Count>().await.unwrap(), Step::Done(Count { count: 3 }));

    let messages = last_messages(&mock);
    let results: Vec<_> = messages[3..].iter().map(|message| &message["content"]).collect();
    assert_eq!(results, ["4", "noon"]);
}

#[tokio::test]
async fn misuse_of_the_steps_is_a_local_error_that_leaves_the_chat_usable() {
    let mock = two_calls_then_a_count();
    let mut chat = mock.client().chat::<Tools>();

    let before_any_question = chat.step().await.unwrap_err();
    assert_eq!(before_any_question.kind(), ErrorKind::Config);

    let calls = step_to_calls(&mut chat).await;
    let open_id = &calls[0].id;
    let answered_id = &calls[1].id;
    chat.answer(answered_id, "noon").unwrap();

    let early_question = chat.user("Well?").unwrap_err();
    let early_step = chat.step().await.unwrap_err();
    for error in [early_question, early_step] {
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(open_id), "{error}");
    }
    assert!(chat.answer("no such id", 1).is_err());
    assert!(chat.answer(answered_id, 1).is_err());

    chat.answer(open_id, 4).unwrap();
    assert_eq!(chat.step_as::<Count>().await.unwrap(), Step::Done(Count { count: 3 }));
    let messages = last_messages(&mock);
    let results: Vec<_> = messages[3..].iter().map(|message| &message["content"]).collect();
    assert_eq!(results, ["4", "noon"]);
}

#[tokio::test]
async fn ask_takes_only_a_valid_answer_that_stands_alone() {
    let mock = Mock::new()
        // The first question gets prose, an answer beside a call, an invalid answer, and then 4.
        .reply("Three.")
        .calls([("count", THREE), ("weather", OSLO)])
        .call("count", r#"{"count": 100}"#)
        .call("count", r#"{"count": 4}"#)
        // The second is answered in the text, not by a call.
        .reply(THREE)
        // The type of the third has the name of a tool, so its answer goes by another name.
        .call("final_answer_1", OSLO);
    let mut chat = mock.client().chat::<Tools>();

    assert_eq!(chat.ask::<Count>("How many?", run).await.unwrap().count, 4);
    assert_eq!(chat.ask::<Count>("And now?", never).await.unwrap().count, 3);
    assert_eq!(chat.ask::<Weather>("Where?", never).await.unwrap().city, "Oslo");

    assert_eq!(mock.requests()[0]["tools"][2]["function"]["name"], "count");
    assert!(chat.pending().is_empty());
}

/// Calls of `Weather` for Oslo that the model wrote into its text.
const LEAKED_CALLS: [&str; 3] = [
    "<｜DSML｜invoke name=\"weather\"><｜DSML｜parameter name=\"city\" string=\"true\">Oslo</｜DSML｜parameter></｜DSML｜invoke>",
    "Looking.\nweather{\"city\": \"Oslo\"}",
    r#"{"name": "weather", "arguments": {"city": "Oslo"}}"#,
];

/// A chat whose model sends a call in a cut reply, then `leaked_call`, then a blank reply, and at
/// last an answer that only talks about calls.
fn leaking_chat(leaked_call: &str) -> Chat<Tools> {
    let call = json!({"id": "1", "function": {"name": "weather", "arguments": OSLO}});
    let mock = Mock::new()
        .message(json!({"tool_calls": [call]}), "length")
        .reply(leaked_call)
        .reply(" ")
        .reply("Try `f{}` or {\"name\": 1}.");
    mock.client().chat()
}

#[tokio::test]
async fn nothing_runs_from_a_cut_reply_or_from_text() {
    for leaked_call in LEAKED_CALLS {
        let answer = leaking_chat(leaked_call).send("Weather?", never).await.unwrap();
        assert!(answer.starts_with("Try"), "{leaked_call}: {answer}");
    }
}

#[tokio::test]
async fn with_run_leaked_calls_a_call_in_the_text_runs_once() {
    for leaked_call in LEAKED_CALLS {
        let mut chat = leaking_chat(leaked_call).run_leaked_calls(true);
        let mut ran = Vec::new();
        let record_and_run = |call: Tools| {
            ran.push(call.clone());
            run(call)
        };

        chat.send("Weather?", record_and_run).await.unwrap();

        assert_eq!(ran, [Tools::Weather(Weather { city: "Oslo".into() })], "{leaked_call}");
    }
}

#[tokio::test]
async fn require_call_rejects_an_answer_until_a_tool_has_run() {
    let mock = Mock::new().reply("Cold, I guess.").call("weather", OSLO).reply("Cold.");
    let mut chat = mock.client().chat::<Tools>().require_call();

    assert_eq!(chat.send("Weather?", run).await.unwrap(), "Cold.");

    for request in mock.requests() {
        assert_eq!(request.get("tool_choice"), None);
    }
}

#[tokio::test]
async fn after_a_failure_the_chat_goes_on_and_no_tool_runs_twice() {
    let mock = Mock::new()
        .call("weather", OSLO)
        .error(503, "busy")
        .call("weather", OSLO)
        .error(402, "Insufficient Balance")
        .reply("Cold.");
    let mut chat = mock.client().chat::<Tools>().max_steps(2);
    let mut runs = 0;
    let mut count_and_run = |call| {
        runs += 1;
        run(call)
    };

    let error = chat.send("Weather?", &mut count_and_run).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StepLimit);

    chat = chat.max_steps(3);
    let error = chat.run(&mut count_and_run).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Balance);

    assert_eq!(chat.run(&mut count_and_run).await.unwrap(), "Cold.");
    assert_eq!(runs, 2);
    assert_eq!(last_messages(&mock).len(), 5);
}

#[tokio::test]
async fn a_dropped_future_leaves_its_open_calls_pending() {
    let mut chat = Mock::new().calls([("weather", OSLO), ("clock", "{}")]).client().chat::<Tools>();
    let hang_on_clock = |call| async move {
        if call == Tools::Clock(Clock) {
            std::future::pending::<()>().await;
        }
        run(call).await
    };

    // This polls the future once and then drops it.
    assert!(chat.send("Weather and time?", hang_on_clock).now_or_never().is_none());

    let pending: Vec<_> = chat.pending().into_iter().map(|call| call.args).collect();
    assert_eq!(pending, [Tools::Clock(Clock)]);
}

#[tokio::test]
async fn a_borrowing_handler_works_inside_spawn() {
    async fn look_up(cities: &[String], call: Weather) -> Result<bool, String> {
        Ok(cities.contains(&call.city))
    }
    let mock = Mock::new()
        .call("weather", OSLO)
        .reply("Known.")
        .call("weather", OSLO)
        .call("count", THREE);
    let client = mock.client();

    let task = tokio::spawn(async move {
        let cities = vec!["Oslo".to_owned()];
        let mut chat = client.chat::<Weather>();
        chat.send("Oslo?", |call| ready(Ok::<_, String>(cities.contains(&call.city)))).await?;
        chat.ask::<Count>("How many?", |call| look_up(&cities, call)).await
    });

    assert_eq!(task.await.unwrap().unwrap().count, 3);
    assert_eq!(mock.requests()[1]["messages"][2]["content"], "true");
}
