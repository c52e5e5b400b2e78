//! The `Mock` that users put in their own tests.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, Client, ErrorKind, Event, Mode, Usage};
use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::chats::{OSLO, Tools, run};
use crate::{Count, THREE};

fn responses_client(mock: &Mock) -> Client {
    mock.client_with(Client::builder().api(Api::Responses)).unwrap()
}

#[tokio::test]
async fn a_mock_answers_by_request_once_its_script_has_run_out() {
    let mock = Mock::new().error(503, "busy").respond(|request| {
        let text = request["messages"][1]["content"].as_str().unwrap();
        text.len()
    });
    let texts = stream::iter(2..20).map(|len| (len, "x".repeat(len)));

    let results: Vec<_> = mock.client().extractor::<usize>().batch(texts, 8).collect().await;

    assert_eq!(results.len(), 18);
    for (len, result) in results {
        assert_eq!(result.unwrap().value, len);
    }
}

#[tokio::test]
async fn a_mock_answers_the_responses_api_in_every_mode() {
    let mock = Mock::new().error(503, "busy").reply(THREE).call("count", THREE).respond(|_| THREE);
    let extractor = responses_client(&mock).extractor::<Count>();

    for mode in [Mode::Json, Mode::Tool, Mode::JsonSchema] {
        let done = extractor.clone().mode(mode).extract("three").await.unwrap();
        assert_eq!(done.value.count, 3, "{mode:?}");
    }
    assert_eq!(mock.requests()[3]["input"][0]["content"], "three");
}

#[tokio::test]
async fn a_streamed_chat_has_the_same_events_on_both_apis() {
    let events_on = async |api| {
        let mock = Mock::new()
            .calls([("weather", OSLO), ("clock", "{}")])
            .message(json!({"reasoning_content": "Hm.", "content": "Cold."}), "stop");
        let client = mock.client_with(Client::builder().api(api)).unwrap();
        let mut chat = client.chat::<Tools>();
        let events = chat.stream("Weather?", run).map(|event| match event.unwrap() {
            Event::Done(done) => format!("Done({})", done.value),
            other => format!("{other:?}"),
        });
        events.collect::<Vec<_>>().await
    };

    let events = events_on(Api::Responses).await;

    assert!(events.contains(&r#"Text("Cold.")"#.to_owned()), "{events:?}");
    assert_eq!(events, events_on(Api::Chat).await);
}

#[tokio::test]
async fn a_scripted_call_streams_snapshots_on_the_responses_api() {
    let mock = Mock::new().call("count", THREE);
    let extractor = responses_client(&mock).extractor::<Count>().mode(Mode::Tool);

    let events: Vec<_> = extractor.stream("three").map(Result::unwrap).collect().await;

    assert!(events.iter().any(|event| matches!(event, Event::Snapshot(_))), "{events:?}");
    assert!(matches!(events.last(), Some(Event::Done(done)) if done.value.count == 3));
}

#[tokio::test]
async fn a_scripted_finish_reason_has_its_effect_on_the_responses_api() {
    let mock = Mock::new()
        .message(json!({"content": THREE}), "length")
        .message(json!({"content": THREE}), "content_filter")
        .message(json!({"refusal": "No."}), "stop");
    let extractor = responses_client(&mock).extractor::<Count>().max_tokens(9);

    for expected in [ErrorKind::Truncated, ErrorKind::Filtered, ErrorKind::Filtered] {
        assert_eq!(extractor.extract("three").await.unwrap_err().kind(), expected);
    }
}

#[tokio::test]
async fn a_raw_response_may_be_of_either_api() {
    let usage = json!({"prompt_tokens": 10, "prompt_cache_hit_tokens": 4, "completion_tokens": 5});
    let chat = json!({"choices": [{"message": {"content": THREE}}], "usage": usage});
    let message = json!({"type": "message", "content": [{"text": THREE}]});
    let responses = json!({"output": [message], "usage": usage});
    let event = json!({"type": "response.completed", "response": responses});
    let mock = Mock::new()
        .response(200, chat)
        .response(200, responses)
        .response(200, format!("data: {event}\n\n"));
    let extractor = responses_client(&mock).extractor::<Count>();

    for _ in 0..3 {
        let done = extractor.extract("three").await.unwrap();
        assert_eq!(done.usage, Usage { cache_hit: 4, cache_miss: 6, output: 5, reasoning: 0 });
    }
}
