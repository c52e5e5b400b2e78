//! Responses with half of a UTF-16 surrogate pair, as a host that counts in UTF-16 leaves them.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, Event, Step};
use serde_json::{Value, json};

use crate::fault_cases::FindPart;

/// JSON in which `<` and `>` stand for the escapes of the two halves of 😀.
fn with_halves(json: &Value) -> String {
    json.to_string().replace('<', r"\ud83d").replace('>', r"\ude00")
}

fn stream_of(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {}\n\n", with_halves(&event))).collect()
}

fn chat_stream(deltas: &[Value]) -> String {
    let chunks = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    stream_of(chunks.chain([json!({"choices": [{"finish_reason": "stop"}]})]))
}

struct Streamed {
    reasoning: String,
    text: String,
    step: Step<FindPart>,
}

async fn streamed(api: Api, body: String) -> Streamed {
    let client = Mock::new().response(200, body).client_with(Client::builder().api(api)).unwrap();
    let mut chat = client.chat::<FindPart>();
    chat.user("Hello.").unwrap();

    let mut reasoning = String::new();
    let mut text = String::new();
    let mut events = chat.stream_step();
    loop {
        match events.recv().await.unwrap().unwrap() {
            Event::Reasoning(piece) => reasoning += &piece,
            Event::Text(piece) => text += &piece,
            Event::Done(done) => return Streamed { reasoning, text, step: done.value },
            _ => {}
        }
    }
}

#[tokio::test]
async fn halves_are_joined_in_text_and_reasoning() {
    let deltas = [
        json!({"reasoning_content": "Hm <"}),
        json!({"reasoning_content": ">", "content": ""}),
        json!({"content": "a\n<"}),
        json!({"content": ""}),
        json!({"content": "> b > c <"}),
    ];
    let streamed = streamed(Api::Chat, chat_stream(&deltas)).await;

    assert_eq!(streamed.reasoning, "Hm 😀");
    assert_eq!(streamed.text, "a\n😀 b � c �");
    assert!(matches!(streamed.step, Step::Done(text) if text == streamed.text));
}

#[tokio::test]
async fn each_of_two_interleaved_calls_joins_its_own_halves() {
    let piece = |index: u8, name: &str, arguments: &str| json!({"tool_calls": [{"index": index, "id": index, "function": {"name": name, "arguments": arguments}}]});
    let deltas = [
        piece(0, "find_part", r#"{"name": "a<"#),
        piece(1, "find_part", r#"{"name": "b<"#),
        piece(0, "", r#">", "count": 1}"#),
        piece(1, "", r#">", "count": 2}"#),
    ];
    let Step::Calls(calls) = streamed(Api::Chat, chat_stream(&deltas)).await.step else {
        panic!("no call")
    };
    let arguments: Vec<Value> = calls.iter().map(|call| json!(call.args)).collect();
    assert_eq!(arguments, [json!({"name": "a😀", "count": 1}), json!({"name": "b😀", "count": 2})]);
}

#[tokio::test]
async fn the_responses_api_joins_and_replaces_halves_too() {
    let item = json!({"type": "message", "content": [{"type": "output_text", "text": "a<>b<"}]});
    let events = [
        json!({"type": "response.output_text.delta", "delta": "a<"}),
        json!({"type": "response.output_text.delta", "delta": ">b<"}),
        json!({"type": "response.output_text.done", "text": "a<>b<"}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"output": [item]}}),
    ];
    let streamed = streamed(Api::Responses, stream_of(events)).await;

    assert_eq!(streamed.text, "a😀b�");
    assert!(matches!(streamed.step, Step::Done(text) if text == streamed.text));
}

#[tokio::test]
async fn a_half_in_a_list_of_parts_is_replaced() {
    let message = json!({"content": [{"type": "text", "text": "a\n<"}]});
    let body = with_halves(&json!({"choices": [{"message": message}]}));
    assert!(matches!(streamed(Api::Chat, body).await.step, Step::Done(text) if text == "a\n�"));
}
