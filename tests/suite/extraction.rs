//! What an extraction sends, and when it asks again.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Extractor, FinishReason, Mode, Repair, Thinking, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

/// Counts things.
#[derive(Debug, Deserialize, DeepSeekTool)]
struct SaveCount {
    count: u8,
}

fn contents(request: &Value) -> Vec<&str> {
    request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["content"].as_str().unwrap())
        .collect()
}

fn cut_off(content: &str) -> Mock {
    Mock::new().message(json!({"content": content}), "length")
}

#[tokio::test]
async fn json_output_sends_the_prompt_and_the_text_apart() {
    let server = Server::script([Response::content(THREE)]);
    let text = String::from("three \"things\"\n{count}");
    assert_eq!(
        Count::extract(&deepseek_at(&server).build().unwrap(), &text).await.unwrap().count,
        3
    );
    let request = &server.requests()[0];
    assert_eq!(
        (request.path.as_str(), request.header("authorization")),
        ("/chat/completions", Some(&*format!("Bearer {KEY}")))
    );
    let messages =
        json!([{"role": "system", "content": Count::PROMPT}, {"role": "user", "content": text}]);
    let expected = json!({"model": "deepseek-v4-pro", "messages": messages, "response_format": {"type": "json_object"}, "thinking": {"type": "disabled"}, "max_tokens": 8192});
    assert_eq!(request.json(), expected);
}

#[tokio::test]
async fn a_tool_is_forced_only_with_thinking_off() {
    let call = || {
        Response::message(
            json!({"tool_calls": [{"id": "1", "function": {"name": "save_count", "arguments": THREE}}]}),
            "tool_calls",
        )
    };
    let server = Server::script([call(), Response::content("Three."), call(), call()]);
    let client = deepseek_at(&server).build().unwrap();
    assert_eq!(SaveCount::extract(&client, "three").await.unwrap().count, 3);
    client.extractor::<SaveCount>().thinking(Thinking::Low).extract("three").await.unwrap();
    client.extractor::<SaveCount>().strict(false).extract("three").await.unwrap();

    let (requests, bodies) = (server.requests(), server.bodies());
    assert!(
        requests[0].path == "/beta/chat/completions"
            && requests[0].raw.contains(SaveCount::DEFINITION)
    );
    assert_eq!(
        bodies[0]["tool_choice"],
        json!({"type": "function", "function": {"name": "save_count"}})
    );
    assert_eq!(
        (bodies[1].get("tool_choice"), &bodies[1]["reasoning_effort"]),
        (None, &json!("low"))
    );
    assert!(
        contents(&bodies[1])[0].contains("`save_count`")
            && contents(&bodies[2])[3].contains("no call was made")
    );
    assert!(
        requests[3].path == "/chat/completions"
            && bodies[3]["tools"][0]["function"]["strict"] == false
    );
}

#[tokio::test]
async fn asking_again_appends_the_reply_its_reasoning_and_the_problems() {
    let bad = || {
        Response::message(
            json!({"content": r#"{"count": 300}"#, "reasoning_content": "Hm."}),
            "stop",
        )
    };
    let server = Server::script([bad(), bad(), bad()]);
    let error = Count::extract(&deepseek_at(&server).build().unwrap(), "three").await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "reply rejected after 3 attempts: count: expected a whole number from 0 to 255, got 300"
    );
    assert_eq!(
        (error.kind(), error.attempts().len(), error.is_transient()),
        (ErrorKind::Invalid, 3, false)
    );
    assert_eq!(error.usage(), Usage { cache_hit: 12, cache_miss: 18, output: 15, reasoning: 0 });
    assert_eq!(error.attempts()[0].reasoning.as_deref(), Some("Hm."));

    let bodies = server.bodies();
    assert_eq!(
        bodies[1]["messages"][2],
        json!({"role": "assistant", "content": r#"{"count": 300}"#, "reasoning_content": "Hm."})
    );
    let (second, third) = (contents(&bodies[1]), contents(&bodies[2]));
    assert!(
        third.starts_with(&second)
            && second[3].contains("count: expected")
            && third[5].contains("count: expected")
    );
    assert_ne!(third[3], third[5], "the same failure gets other words");
}

#[tokio::test]
async fn a_bad_call_is_corrected_in_a_tool_message_for_each_id() {
    let mock = Mock::new()
        .calls([("save_count", THREE), ("save_count", r#"{"count": 4}"#)])
        .call("SAVE_COUNT", THREE);
    let done = mock.client().extractor::<SaveCount>().extract("three").await.unwrap();
    assert_eq!(done.attempts[1].repairs, [Repair::Case]);
    let messages = &mock.requests()[1]["messages"];
    assert_eq!(
        [&messages[3]["tool_call_id"], &messages[4]["tool_call_id"]],
        ["call_0_0", "call_0_1"]
    );
    assert!(messages[3]["content"].as_str().unwrap().contains("two different answers"));
}

#[tokio::test]
async fn a_cut_reply_gets_more_room_unless_the_caller_set_the_limit() {
    let mock = cut_off(THREE).reply(THREE);
    let done = mock.client().extractor::<Count>().extract("three").await.unwrap();
    assert_eq!(done.attempts[0].finish_reason, FinishReason::Length);
    let requests = mock.requests();
    assert_eq!(
        (&requests[1]["max_tokens"], &requests[1]["messages"]),
        (&json!(32_768), &requests[0]["messages"])
    );

    let limit: [fn(Extractor<Count>) -> _; 2] =
        [|ex| ex.max_tokens(5), |ex| ex.extra_body(json!({"max_tokens": 5}))];
    for limit in limit {
        let mock = cut_off("{\"count\": 3").reply(THREE);
        let error = limit(mock.client().extractor()).extract("three").await.unwrap_err();
        assert_eq!(
            (error.kind(), mock.requests().len(), &mock.requests()[0]["max_tokens"]),
            (ErrorKind::Truncated, 1, &json!(5))
        );
    }
}

#[tokio::test]
async fn endless_white_space_is_corrected_and_gets_no_more_room() {
    let mock = cut_off(&format!("{{\"count\":{}", "\n".repeat(500))).reply(THREE);
    mock.client().extractor::<Count>().extract("three").await.unwrap();
    let second = &mock.requests()[1];
    assert_eq!((&second["max_tokens"], contents(second)[2]), (&json!(8192), "{\"count\":"));
}

#[tokio::test]
async fn a_filtered_reply_fails_and_an_aborted_one_is_resent() {
    let mock = Mock::new().message(json!({"content": THREE}), "content_filter");
    assert_eq!(
        Count::extract(&mock.client(), "three").await.unwrap_err().kind(),
        ErrorKind::Filtered
    );

    let wrong = json!({"content": r#"{"count": 4}"#});
    let mock = Mock::new()
        .message(wrong.clone(), "aborted")
        .message(wrong, "insufficient_system_resource")
        .reply(THREE);
    assert_eq!(
        mock.client()
            .extractor::<Count>()
            .max_attempts(1)
            .extract("three")
            .await
            .unwrap()
            .value
            .count,
        3
    );
    assert_eq!(mock.requests()[0], mock.requests()[2]);
}

#[tokio::test]
async fn examples_are_turns_before_the_text_in_the_form_of_the_mode() {
    let mock = Mock::new().reply(r#"{"items": []}"#).call("count", r#"{"items": []}"#);
    let extractor = mock
        .client()
        .extractor::<Vec<Count>>()
        .instructions("Be exact.")
        .example("three", json!([{"count": 3}]));
    extractor.extract("none").await.unwrap();
    extractor.mode(Mode::Tool).extract("none").await.unwrap();
    let requests = mock.requests();
    assert_eq!(
        contents(&requests[0]),
        [
            &format!("{}\n\nBe exact.", <Vec<Count>>::PROMPT),
            "three",
            r#"{"items":[{"count":3}]}"#,
            "none"
        ]
    );
    assert_eq!(
        requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"],
        r#"{"items":[{"count":3}]}"#
    );
    assert_eq!(contents(&requests[1])[3..], ["ok", "none"]);
}

#[tokio::test]
async fn strings_are_held_against_the_input() {
    #[derive(Debug, Deserialize, JsonOutput)]
    struct Quote {
        #[deepseek(verbatim)]
        words: Vec<String>,
        about: Option<String>,
    }
    let extract = async |input: &str, reply: Value| {
        let extractor = Mock::new().reply(reply).client().extractor::<Quote>().max_attempts(1);
        extractor
            .extract(input)
            .await
            .map(|done| (done.value.words.len(), done.value.about))
            .map_err(|error| error.problems()[0].path.clone())
    };
    assert_eq!(
        extract("The  Große\r\nStraße is shut", json!({"words": ["is shut", "the GROSSE straße"]}))
            .await,
        Ok((2, None))
    );
    assert_eq!(
        extract("The street is shut", json!({"words": ["street", "is open"]})).await,
        Err("words[1]".to_owned())
    );
    for artefact in ["<string>", "<｜DSML｜parameter"] {
        let reply = json!({"words": [], "about": artefact});
        assert_eq!(extract("Some text", reply.clone()).await, Err("about".to_owned()));
        assert_eq!(
            extract(&format!("File {artefact}, line 1"), reply).await,
            Ok((0, Some(artefact.to_owned())))
        );
    }
    assert_eq!(
        Count::extract(&Mock::new().reply(Count::EXAMPLE).client(), "one").await.unwrap().count,
        1
    );
}

#[tokio::test]
async fn repairs_are_recorded_and_can_be_switched_off() {
    const DAMAGED: &str = "```json\n{count: \"3\",}\n```";
    let mock = Mock::new().reply(DAMAGED).reply(DAMAGED).reply(THREE);
    let extractor = mock.client().extractor::<Count>();
    let attempts = extractor.extract("three").await.unwrap().attempts;
    assert_eq!(
        attempts[0].repairs,
        [Repair::Fence, Repair::Stringified, Repair::TrailingComma, Repair::UnquotedKey]
    );
    assert_eq!(attempts[0].raw, DAMAGED);
    assert_eq!(extractor.repairs(false).extract("three").await.unwrap().attempts.len(), 2);
}

#[tokio::test]
async fn futures_are_send_even_for_a_value_that_is_not() {
    fn shareable<T: Clone + Send + Sync + 'static>(value: T) -> T {
        value
    }
    #[derive(Deserialize, JsonOutput)]
    struct Local {
        count: std::rc::Rc<u8>,
    }
    let client = shareable(Mock::new().reply(THREE).client());
    shareable(client.extractor::<Local>())
        .mode(Mode::Json)
        .max_attempts(1)
        .extract("")
        .await
        .unwrap();
    let task =
        tokio::spawn(
            async move { Local::extract(&client, "three").await.map(|local| *local.count) },
        );
    assert!(task.await.unwrap().unwrap_err().to_string().contains("no reply for request number 2"));
    assert_eq!(size_of::<deepseek_typed::Error>(), size_of::<usize>());
}

#[tokio::test]
async fn an_echo_of_the_example_is_refused_if_it_holds_a_value_that_we_made_up() {
    #[derive(Deserialize, JsonOutput)]
    #[expect(dead_code)]
    struct Visit {
        #[deepseek(format = "date")]
        day: String,
        paid: bool,
    }
    #[derive(Deserialize, JsonOutput)]
    #[expect(dead_code)]
    struct Sparse {
        note: Option<String>,
        paid: bool,
    }
    /// How many times the example is given before it is accepted.
    async fn attempts<T: JsonOutput>(input: &str) -> Option<usize> {
        let mock = (0..3).fold(Mock::new(), |mock, _| mock.reply(T::EXAMPLE.replace(':', ": ")));
        Some(mock.client().extractor::<T>().extract(input).await.ok()?.attempts.len())
    }
    assert_eq!(attempts::<Visit>("We came in May.").await, None);
    assert_eq!(attempts::<Vec<Visit>>("We came in May.").await, None);
    assert_eq!(attempts::<Visit>("We came on 31 January 2000.").await, Some(1));
    assert_eq!(attempts::<Sparse>("Nothing.").await, Some(1));
    assert_eq!(attempts::<Count>("Just 1.").await, Some(1));
    assert_eq!(attempts::<Count>("A single bolt, size 11.").await, Some(2));
}

#[tokio::test]
async fn what_looks_like_lost_latex_stands_if_the_input_has_it() {
    let page = async |input| {
        let extractor =
            Mock::new().reply(r#"{"value": "\fChapter"}"#).client().extractor::<String>();
        extractor.max_attempts(1).extract(input).await.map(|done| done.value).ok()
    };
    assert_eq!(page("End.\u{c}Chapter 2").await.as_deref(), Some("\u{c}Chapter"));
    assert_eq!(page("End.\u{c}Part 2").await, None);
}

#[tokio::test]
async fn the_request_that_is_shown_is_the_one_that_is_sent() {
    let mock = Mock::new().respond(|_| THREE);
    for mode in [Mode::Json, Mode::Tool] {
        let extractor =
            mock.client().extractor::<Count>().mode(mode).example("two", r#"{"count": 2}"#);
        extractor.extract("three").await.unwrap();
        assert_eq!(extractor.request("three").unwrap(), mock.requests().pop().unwrap());
        assert_eq!(extractor.max_tokens(0).request("three").unwrap_err().kind(), ErrorKind::Config);
    }
}
