//! The tool loop.

use std::future::{Ready, ready};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Step};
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

pub const OSLO: &str = r#"{"city": "Oslo"}"#;

pub fn run(call: Tools) -> Ready<Result<Value, &'static str>> {
    ready(match call {
        Tools::Weather(Weather { city }) => Ok(json!({"city": city})),
        Tools::Clock(Clock) => Err("the clock has stopped"),
    })
}

fn never<T: std::fmt::Debug>(call: T) -> Ready<Result<(), String>> {
    panic!("{call:?} must not run")
}

fn last_messages(mock: &Mock) -> Vec<Value> {
    mock.requests().pop().unwrap()["messages"].as_array().unwrap().clone()
}

#[tokio::test]
async fn each_reply_goes_back_whole_and_each_call_gets_one_result() {
    let call = |id, name, arguments| json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}, "signature": 1});
    let calls = [
        call("a", "weather", "{city: 'Oslo'}"),
        call("a", "weather", "{}"),
        call("", "radio", "{}"),
        call("d", "clock", ""),
    ];
    let first = json!({"role": "assistant", "content": null, "reasoning_content": "Hm.", "tool_calls": calls, "novel": {"a": 1.5}});
    let mock = Mock::new()
        .message(first, "tool_calls")
        .message(json!({"content": "Cold.", "tool_calls": []}), "stop")
        .reply("Yes.");
    let mut chat = mock.client().chat::<Tools>();
    assert_eq!(chat.send("Weather?", run).await.unwrap(), "Cold.");
    assert_eq!(chat.send("Sure?", never).await.unwrap(), "Yes.");

    let messages = last_messages(&mock);
    assert_eq!(
        [&messages[1]["content"], &messages[1]["reasoning_content"], &messages[1]["novel"]],
        [&json!(""), &json!("Hm."), &json!({"a": 1.5})]
    );
    assert_eq!(messages[1]["tool_calls"][0], call("a", "weather", "{city: 'Oslo'}"));
    let results = [
        r#"{"city":"Oslo"}"#,
        "city: this key is missing",
        "there is no tool `radio`; the tools are weather, clock",
        "Error: the clock has stopped",
    ];
    let mut ids = std::collections::HashSet::from([json!("")]);
    for (index, result) in results.iter().enumerate() {
        assert!(
            messages[2 + index]["content"].as_str().unwrap().contains(result),
            "{}",
            messages[2 + index]
        );
        assert_eq!(messages[2 + index]["tool_call_id"], messages[1]["tool_calls"][index]["id"]);
        assert!(ids.insert(messages[2 + index]["tool_call_id"].clone()));
    }
    assert_eq!(
        messages[6],
        json!({"role": "assistant", "content": "Cold.", "reasoning_content": ""})
    );
    let request = &mock.requests()[0];
    assert_eq!(request["tools"][1], serde_json::from_str::<Value>(Clock::DEFINITION).unwrap());
    assert!(
        ["tool_choice", "thinking", "max_tokens", "response_format"]
            .iter()
            .all(|key| request.get(key).is_none())
    );
}

#[tokio::test]
async fn a_chat_without_tools_leaves_reasoning_out() {
    let mock = Mock::new()
        .message(json!({"content": "<think>Hm.</think>\nHi.", "reasoning_content": "Hm."}), "stop")
        .reply("Bye.");
    let mut chat = mock.client().chat::<()>();
    assert_eq!(chat.send("Hi.", never).await.unwrap(), "Hi.");
    chat.send("Bye.", never).await.unwrap();
    assert!(
        last_messages(&mock)[1].get("reasoning_content").is_none()
            && mock.requests()[1].get("tools").is_none()
    );
}

#[tokio::test]
async fn by_hand_calls_are_answered_in_any_order_and_misuse_is_a_local_error() {
    let mock = Mock::new().calls([("weather", OSLO), ("clock", "{}")]).call("count", THREE);
    let mut chat = mock.client().chat::<Tools>();
    assert_eq!(chat.step().await.unwrap_err().kind(), ErrorKind::Config);
    chat.user("Weather and time?").unwrap();
    let Step::Calls(calls) = chat.step().await.unwrap() else { panic!() };
    assert_eq!(chat.pending(), calls);
    chat.answer(&calls[1].id, "noon").unwrap();

    for error in [chat.user("Well?").unwrap_err(), chat.step().await.unwrap_err()] {
        assert!(
            error.kind() == ErrorKind::Config && error.to_string().contains(&calls[0].id),
            "{error}"
        );
    }
    assert!(chat.answer("other", 1).is_err() && chat.answer(&calls[1].id, 1).is_err());
    chat.answer(&calls[0].id, 4).unwrap();
    assert_eq!(chat.step_as::<Count>().await.unwrap(), Step::Done(Count { count: 3 }));
    assert_eq!(
        last_messages(&mock)[3..].iter().map(|message| &message["content"]).collect::<Vec<_>>(),
        ["4", "noon"]
    );
}

#[tokio::test]
async fn ask_takes_only_a_valid_answer_that_stands_alone() {
    let script = Mock::new()
        .reply("Three.")
        .calls([("count", THREE), ("weather", OSLO)])
        .call("count", r#"{"count": 100}"#);
    let mock = script.call("count", r#"{"count": 4}"#).reply(THREE).call("final_answer_1", OSLO);
    let mut chat = mock.client().chat::<Tools>();
    assert_eq!(chat.ask::<Count>("How many?", run).await.unwrap().count, 4);
    assert_eq!(chat.ask::<Count>("And now?", never).await.unwrap().count, 3);
    assert_eq!(chat.ask::<Weather>("Where?", never).await.unwrap().city, "Oslo");
    assert_eq!(mock.requests()[0]["tools"][2]["function"]["name"], "count");
    assert!(chat.pending().is_empty());
}

#[tokio::test]
async fn nothing_runs_from_a_cut_reply_or_from_text() {
    let cut =
        json!({"tool_calls": [{"id": "1", "function": {"name": "weather", "arguments": OSLO}}]});
    let dsml = "<｜DSML｜invoke name=\"weather\"><｜DSML｜parameter name=\"city\" string=\"true\">Oslo</｜DSML｜parameter></｜DSML｜invoke>";
    let leaks = [
        dsml,
        "Looking.\nweather{\"city\": \"Oslo\"}",
        r#"{"name": "weather", "arguments": {"city": "Oslo"}}"#,
    ];
    let script = |leak| {
        Mock::new()
            .message(cut.clone(), "length")
            .reply(leak)
            .reply(" ")
            .reply("Try `f{}` or {\"name\": 1}.")
    };
    for leak in leaks {
        assert!(
            script(leak)
                .client()
                .chat::<Tools>()
                .send("Weather?", never)
                .await
                .unwrap()
                .starts_with("Try")
        );

        let mut ran = Vec::new();
        let mut chat = script(leak).client().chat::<Tools>().run_leaked_calls(true);
        chat.send("Weather?", |call: Tools| {
            ran.push(call.clone());
            run(call)
        })
        .await
        .unwrap();
        assert_eq!(ran, [Tools::Weather(Weather { city: "Oslo".into() })]);
    }
}

#[tokio::test]
async fn require_call_refuses_an_answer_until_a_tool_has_run() {
    let mock = Mock::new().reply("Cold, I guess.").call("weather", OSLO).reply("Cold.");
    assert_eq!(
        mock.client().chat::<Tools>().require_call().send("Weather?", run).await.unwrap(),
        "Cold."
    );
    assert!(mock.requests().iter().all(|request| request.get("tool_choice").is_none()));
}

#[tokio::test]
async fn after_a_failure_the_chat_goes_on_and_no_tool_runs_twice() {
    let mock = Mock::new()
        .call("weather", OSLO)
        .error(503, "busy")
        .call("weather", OSLO)
        .error(402, "Insufficient Balance")
        .reply("Cold.");
    let (mut chat, mut runs) = (mock.client().chat::<Tools>().max_steps(2), 0);
    let mut counted = |call| {
        runs += 1;
        run(call)
    };
    assert_eq!(chat.send("Weather?", &mut counted).await.unwrap_err().kind(), ErrorKind::StepLimit);
    chat = chat.max_steps(3);
    assert_eq!(chat.run(&mut counted).await.unwrap_err().kind(), ErrorKind::Balance);
    assert_eq!(chat.run(&mut counted).await.unwrap(), "Cold.");
    assert_eq!((runs, last_messages(&mock).len()), (2, 5));
}

#[tokio::test]
async fn a_dropped_future_leaves_its_open_calls_pending() {
    let mut chat = Mock::new().calls([("weather", OSLO), ("clock", "{}")]).client().chat::<Tools>();
    let stuck = |call| async move {
        if call == Tools::Clock(Clock) { std::future::pending().await } else { run(call).await }
    };
    assert!(futures_util::FutureExt::now_or_never(chat.send("Weather and time?", stuck)).is_none());
    assert_eq!(
        chat.pending().into_iter().map(|call| call.args).collect::<Vec<_>>(),
        [Tools::Clock(Clock)]
    );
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
        let (cities, mut chat) = (vec!["Oslo".to_owned()], client.chat::<Weather>());
        chat.send("Oslo?", |call| ready(Ok::<_, String>(cities.contains(&call.city)))).await?;
        chat.ask::<Count>("How many?", |call| look_up(&cities, call)).await
    });
    assert_eq!(task.await.unwrap().unwrap().count, 3);
    assert_eq!(mock.requests()[1]["messages"][2]["content"], "true");
}
