//! What an extraction sends, which replies it accepts, and when it asks again.

use std::rc::Rc;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Error, ErrorKind, Extractor, FinishReason, Mode, Repair, Thinking, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

/// Counts things.
#[derive(Debug, Deserialize, DeepSeekTool)]
struct SaveCount {
    count: u8,
}

/// The text of each message in `request`.
fn contents(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().unwrap();
    messages.iter().map(|message| message["content"].as_str().unwrap()).collect()
}

/// A reply that calls `save_count` with a count of 3.
fn valid_call() -> Response {
    let call = json!({"id": "1", "function": {"name": "save_count", "arguments": THREE}});
    Response::message(json!({"tool_calls": [call]}), "tool_calls")
}

/// A mock whose first reply is cut off by the output limit after `content`.
fn cut_off(content: &str) -> Mock {
    Mock::new().message(json!({"content": content}), "length")
}

#[tokio::test]
async fn json_output_sends_the_prompt_and_the_text_apart() {
    let server = Server::script([Response::content(THREE)]);
    let client = deepseek_at(&server).build().unwrap();
    let text = String::from("three \"things\"\n{count}");

    assert_eq!(Count::extract(&client, &text).await.unwrap().count, 3);

    let request = &server.requests()[0];
    assert_eq!(request.path, "/chat/completions");
    assert_eq!(request.header("authorization").unwrap(), format!("Bearer {KEY}"));
    let expected = json!({
        "model": "deepseek-v4-pro",
        "messages": [
            {"role": "system", "content": Count::PROMPT},
            {"role": "user", "content": text},
        ],
        "response_format": {"type": "json_object"},
        "thinking": {"type": "disabled"},
        "max_tokens": 8192,
    });
    assert_eq!(request.json(), expected);
}

#[tokio::test]
async fn a_tool_is_strict_and_forced_by_default() {
    let server = Server::script([valid_call()]);
    let client = deepseek_at(&server).build().unwrap();

    assert_eq!(SaveCount::extract(&client, "three").await.unwrap().count, 3);

    let request = &server.requests()[0];
    assert_eq!(request.path, "/beta/chat/completions");
    assert!(request.raw.contains(SaveCount::DEFINITION));
    let forced = json!({"type": "function", "function": {"name": "save_count"}});
    assert_eq!(request.json()["tool_choice"], forced);
}

#[tokio::test]
async fn with_thinking_on_a_tool_is_asked_for_in_words() {
    let server = Server::script([Response::content("Three."), valid_call()]);
    let client = deepseek_at(&server).build().unwrap();

    client.extractor::<SaveCount>().thinking(Thinking::Low).extract("three").await.unwrap();

    let bodies = server.bodies();
    assert_eq!(bodies[0].get("tool_choice"), None);
    assert_eq!(bodies[0]["reasoning_effort"], "low");
    let system_prompt = contents(&bodies[0])[0];
    assert!(system_prompt.contains("`save_count`"));
    let correction = contents(&bodies[1])[3];
    assert!(correction.contains("no call was made"));
}

#[tokio::test]
async fn a_tool_that_is_not_strict_does_not_use_the_beta_endpoint() {
    let server = Server::script([valid_call()]);
    let client = deepseek_at(&server).build().unwrap();

    client.extractor::<SaveCount>().strict(false).extract("three").await.unwrap();

    let request = &server.requests()[0];
    assert_eq!(request.path, "/chat/completions");
    assert_eq!(request.json()["tools"][0]["function"]["strict"], false);
}

const TOO_MANY: &str = r#"{"count": 300}"#;

/// A server whose every reply has some reasoning and a count that does not fit a `u8`.
fn always_too_many() -> Server {
    Server::recording(|_| {
        Response::message(json!({"content": TOO_MANY, "reasoning_content": "Hm."}), "stop")
    })
}

#[tokio::test]
async fn the_error_after_the_last_attempt_has_the_problem_the_attempts_and_their_usage() {
    let server = always_too_many();
    let client = deepseek_at(&server).build().unwrap();

    let error = Count::extract(&client, "three").await.unwrap_err();

    assert_eq!(
        error.to_string(),
        "reply rejected after 3 attempts: count: expected a whole number from 0 to 99, got 300"
    );
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(!error.is_transient());
    assert_eq!(error.attempts().len(), 3);
    assert_eq!(error.attempts()[0].reasoning.as_deref(), Some("Hm."));
    assert_eq!(error.usage(), Usage { cache_hit: 12, cache_miss: 18, output: 15, reasoning: 0 });
}

#[tokio::test]
async fn asking_again_appends_the_reply_its_reasoning_and_the_problems() {
    let server = always_too_many();
    let client = deepseek_at(&server).build().unwrap();

    Count::extract(&client, "three").await.unwrap_err();

    let bodies = server.bodies();
    let rejected = json!({"role": "assistant", "content": TOO_MANY, "reasoning_content": "Hm."});
    assert_eq!(bodies[1]["messages"][2], rejected);

    let second_request = contents(&bodies[1]);
    let third_request = contents(&bodies[2]);
    assert!(third_request.starts_with(&second_request));

    let first_correction = third_request[3];
    let second_correction = third_request[5];
    assert!(first_correction.contains("count: expected"));
    assert!(second_correction.contains("count: expected"));
    assert_ne!(first_correction, second_correction, "the same failure gets other words");
}

#[tokio::test]
async fn a_bad_call_is_corrected_in_a_tool_message_for_each_id() {
    let mock = Mock::new()
        .calls([("save_count", THREE), ("save_count", r#"{"count": 4}"#)])
        .call("SAVE_COUNT", THREE);

    let done = mock.client().extractor::<SaveCount>().extract("three").await.unwrap();

    assert_eq!(done.attempts[1].repairs, [Repair::Case]);
    let messages = &mock.requests()[1]["messages"];
    assert_eq!(messages[3]["tool_call_id"], "call_0_0");
    assert_eq!(messages[4]["tool_call_id"], "call_0_1");
    assert!(messages[3]["content"].as_str().unwrap().contains("two different answers"));
}

#[tokio::test]
async fn a_cut_reply_is_asked_for_again_with_a_higher_limit() {
    let mock = cut_off(THREE).reply(THREE);

    let done = mock.client().extractor::<Count>().extract("three").await.unwrap();

    assert_eq!(done.attempts[0].finish_reason, FinishReason::Length);
    let requests = mock.requests();
    assert_eq!(requests[1]["max_tokens"], 32_768);
    assert_eq!(requests[1]["messages"], requests[0]["messages"]);
}

#[tokio::test]
async fn a_limit_that_the_caller_set_is_never_raised() {
    let ways_to_set_it: [fn(Extractor<Count>) -> Extractor<Count>; 2] = [
        |extractor| extractor.max_tokens(5),
        |extractor| extractor.extra_body(json!({"max_tokens": 5})),
    ];
    for set_limit in ways_to_set_it {
        let mock = cut_off("{\"count\": 3").reply(THREE);
        let extractor = set_limit(mock.client().extractor());

        let error = extractor.extract("three").await.unwrap_err();

        assert_eq!(error.kind(), ErrorKind::Truncated);
        assert_eq!(mock.requests().len(), 1);
        assert_eq!(mock.requests()[0]["max_tokens"], 5);
    }
}

#[tokio::test]
async fn endless_white_space_is_corrected_and_gets_no_higher_limit() {
    let endless = format!("{{\"count\":{}", "\n".repeat(500));
    let mock = cut_off(&endless).reply(THREE);

    mock.client().extractor::<Count>().extract("three").await.unwrap();

    let second_request = &mock.requests()[1];
    assert_eq!(second_request["max_tokens"], 8192);
    assert_eq!(contents(second_request)[2], "{\"count\":");
}

#[tokio::test]
async fn a_filtered_reply_fails_even_if_it_is_valid() {
    let mock = Mock::new().message(json!({"content": THREE}), "content_filter");
    let error = Count::extract(&mock.client(), "three").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Filtered);
}

#[tokio::test]
async fn an_aborted_reply_is_retried_unchanged_and_costs_no_attempt() {
    let wrong = json!({"content": r#"{"count": 4}"#});
    let mock = Mock::new()
        .message(wrong.clone(), "aborted")
        .message(wrong, "insufficient_system_resource")
        .reply(THREE);
    let extractor = mock.client().extractor::<Count>().max_attempts(1);

    let done = extractor.extract("three").await.unwrap();

    assert_eq!(done.value.count, 3);
    assert_eq!(mock.requests()[0], mock.requests()[2]);
}

/// An extractor with instructions and one worked example.
fn with_example(mock: &Mock) -> Extractor<Vec<Count>> {
    mock.client().extractor().instructions("Be exact.").example("three", json!([{"count": 3}]))
}

/// The answer of that example as the model sees it, inside its wrapper.
const EXAMPLE_ANSWER: &str = r#"{"items":[{"count":3}]}"#;

#[tokio::test]
async fn in_json_mode_an_example_is_a_question_and_an_answer_before_the_text() {
    let mock = Mock::new().reply(r#"{"items": []}"#);

    with_example(&mock).extract("none").await.unwrap();

    let system_prompt = format!("{}\n\nBe exact.", <Vec<Count>>::PROMPT);
    assert_eq!(contents(&mock.requests()[0]), [&system_prompt, "three", EXAMPLE_ANSWER, "none"]);
}

#[tokio::test]
async fn in_tool_mode_an_example_is_a_call_and_its_result_before_the_text() {
    let mock = Mock::new().call("count", r#"{"items": []}"#);

    with_example(&mock).mode(Mode::Tool).extract("none").await.unwrap();

    let request = &mock.requests()[0];
    let call = &request["messages"][2]["tool_calls"][0];
    assert_eq!(call["function"]["arguments"], EXAMPLE_ANSWER);
    assert_eq!(contents(request)[3..], ["ok", "none"]);
}

#[derive(Debug, Deserialize, JsonOutput)]
struct Excerpts {
    #[deepseek(verbatim)]
    words: Vec<String>,
    about: Option<String>,
}

/// Extracts from `input` in one attempt, which the model answers with `reply`.
async fn excerpts(input: &str, reply: &Value) -> Result<Excerpts, Error> {
    let extractor = Mock::new().reply(reply).client().extractor::<Excerpts>().max_attempts(1);
    Ok(extractor.extract(input).await?.value)
}

#[tokio::test]
async fn a_verbatim_string_may_differ_from_the_input_in_case_and_spacing() {
    let reply = json!({"words": ["is shut", "the GROSSE straße"]});
    let found = excerpts("The  Große\r\nStraße is shut", &reply).await.unwrap();
    assert_eq!(found.words.len(), 2);
    assert_eq!(found.about, None);
}

#[tokio::test]
async fn a_verbatim_string_that_the_input_lacks_is_rejected() {
    let reply = json!({"words": ["street", "is open"]});
    let error = excerpts("The street is shut", &reply).await.unwrap_err();
    assert_eq!(error.problems()[0].path, "words[1]");
}

#[tokio::test]
async fn a_placeholder_or_a_special_token_is_rejected_unless_the_input_has_it() {
    for artefact in ["<string>", "<｜DSML｜parameter"] {
        let reply = json!({"words": [], "about": artefact});

        let error = excerpts("Some text", &reply).await.unwrap_err();
        assert_eq!(error.problems()[0].path, "about");

        let found = excerpts(&format!("File {artefact}, line 1"), &reply).await.unwrap();
        assert_eq!(found.words.len(), 0);
        assert_eq!(found.about.as_deref(), Some(artefact));
    }
}

#[tokio::test]
async fn what_looks_like_damaged_latex_is_rejected_unless_the_input_has_it() {
    // A form feed before a letter is what is left of a command such as `\frac`.
    let mock = Mock::new().respond(|_| r#"{"value": "\fChapter"}"#);
    let extractor = mock.client().extractor::<String>().max_attempts(1);

    let done = extractor.extract("End.\u{c}Chapter 2").await.unwrap();
    assert_eq!(done.value, "\u{c}Chapter");
    assert!(extractor.extract("End.\u{c}Part 2").await.is_err());
}

#[tokio::test]
async fn a_reply_that_equals_the_example_is_accepted_if_the_input_says_so() {
    let client = Mock::new().reply(Count::EXAMPLE).client();
    assert_eq!(Count::extract(&client, "one").await.unwrap().count, 1);
}

/// How many attempts an extraction takes if the model only ever repeats the prompt's example, or
/// `None` if that is never accepted.
async fn attempts_with_echo<T: JsonOutput>(input: &str) -> Option<usize> {
    let echo = T::EXAMPLE.replace(':', ": ");
    let mock = Mock::new().reply(&echo).reply(&echo).reply(&echo);
    let done = mock.client().extractor::<T>().extract(input).await.ok()?;
    Some(done.attempts.len())
}

#[tokio::test]
async fn an_echo_of_the_examples_made_up_date_is_rejected_unless_the_input_has_it() {
    #[derive(Deserialize, JsonOutput)]
    #[expect(dead_code)]
    struct Visit {
        #[deepseek(format = "date")]
        day: String,
        paid: bool,
    }

    assert_eq!(attempts_with_echo::<Visit>("We came in May.").await, None);
    assert_eq!(attempts_with_echo::<Vec<Visit>>("We came in May.").await, None);
    assert_eq!(attempts_with_echo::<Visit>("We came on 31 January 2000.").await, Some(1));
}

#[tokio::test]
async fn an_echo_of_an_example_with_nothing_made_up_is_accepted() {
    #[derive(Deserialize, JsonOutput)]
    #[expect(dead_code)]
    struct Sparse {
        note: Option<String>,
        paid: bool,
    }

    assert_eq!(attempts_with_echo::<Sparse>("Nothing.").await, Some(1));
}

#[tokio::test]
async fn an_echo_of_a_number_that_the_input_lacks_is_asked_for_once_more() {
    assert_eq!(attempts_with_echo::<Count>("Just 1.").await, Some(1));
    assert_eq!(attempts_with_echo::<Count>("A single bolt, size 11.").await, Some(2));
}

const DAMAGED: &str = "```json\n{count: \"3\",}\n```";

#[tokio::test]
async fn an_attempt_keeps_the_raw_reply_and_lists_its_repairs() {
    let client = Mock::new().reply(DAMAGED).client();

    let done = client.extractor::<Count>().extract("three").await.unwrap();

    let expected = [Repair::Fence, Repair::Stringified, Repair::TrailingComma, Repair::UnquotedKey];
    assert_eq!(done.attempts[0].repairs, expected);
    assert_eq!(done.attempts[0].raw, DAMAGED);
}

#[tokio::test]
async fn with_repairs_off_a_damaged_reply_is_asked_for_again() {
    let client = Mock::new().reply(DAMAGED).reply(THREE).client();
    let done = client.extractor::<Count>().repairs(false).extract("three").await.unwrap();
    assert_eq!(done.attempts.len(), 2);
}

#[tokio::test]
async fn clients_extractors_and_futures_are_send_even_for_a_value_that_is_not() {
    #[derive(Deserialize, JsonOutput)]
    struct NotSend {
        count: Rc<u8>,
    }
    fn shareable<T: Clone + Send + Sync + 'static>(value: T) -> T {
        value
    }

    let client = shareable(Mock::new().reply(THREE).client());
    let extractor = shareable(client.extractor::<NotSend>());
    extractor.mode(Mode::Json).max_attempts(1).extract("three").await.unwrap();

    // The mock's script is used up, so the task ends with the mock's own error.
    let task = tokio::spawn(async move {
        let value = NotSend::extract(&client, "three").await?;
        Ok::<u8, Error>(*value.count)
    });
    let error = task.await.unwrap().unwrap_err();
    assert!(error.to_string().contains("no reply for request number 2"), "{error}");
}

#[test]
fn an_error_is_one_word_wide() {
    assert_eq!(size_of::<Error>(), size_of::<usize>());
}

#[tokio::test]
async fn the_request_that_is_shown_is_the_one_that_is_sent() {
    let mock = Mock::new().respond(|_| THREE);
    for mode in [Mode::Json, Mode::Tool] {
        let extractor =
            mock.client().extractor::<Count>().mode(mode).example("two", r#"{"count": 2}"#);

        extractor.extract("three").await.unwrap();

        assert_eq!(extractor.request("three").unwrap(), mock.requests().pop().unwrap());
    }
}

#[test]
fn no_request_is_shown_for_a_wrong_option() {
    for mode in [Mode::Json, Mode::Tool] {
        let extractor = Mock::new().client().extractor::<Count>().mode(mode).max_tokens(0);
        assert_eq!(extractor.request("three").unwrap_err().kind(), ErrorKind::Config);
    }
}
