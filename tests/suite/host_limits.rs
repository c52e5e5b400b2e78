//! Hosts that have no room for our limit on output, no JSON mode, or no money left.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind, Mode, Thinking};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::common::other_host::{client, streamed};
use crate::server::{Response, Server};
use crate::{Count, THREE};

const VLLM_LIMIT: &str = "This model's maximum context length is 4096 tokens. However, you requested 8192 output tokens and your prompt contains at least 1 input tokens.";
const TOGETHER_LIMIT: &str = "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097. Given: 80 `inputs` tokens and 8192 `max_new_tokens`";

fn siliconflow_json_mode() -> Value {
    json!({"code": 20024, "message": "Json mode is not supported for this model.", "data": null})
}

fn volcengine_json_mode() -> Value {
    let message = "The parameter is not valid: `json_object` is not supported by this model.";
    json!({"error": {"code": "InvalidParameter", "message": message, "param": "response_format.type"}})
}

fn vllm_limit() -> Value {
    json!({"error": {"message": VLLM_LIMIT, "param": "input_tokens", "code": 400}})
}

/// Answers each request that has `field` with this status and body.
fn refusing(field: &'static str, status: u16, body: Value) -> Server {
    Server::recording(move |request| match request.json().get(field) {
        Some(_) => Response::new(status, &body),
        None => Response::content(THREE),
    })
}

/// Whether each request so far had `field`.
fn had(server: &Server, field: &str) -> Vec<bool> {
    server.bodies().iter().map(|body| body.get(field).is_some()).collect()
}

#[tokio::test]
async fn a_refused_request_is_sent_again_in_a_form_that_the_host_takes() {
    let together_limit = json!({"error": {"message": TOGETHER_LIMIT}});
    let cases = [
        ("vLLM", "max_tokens", 400, vllm_limit()),
        ("Together", "max_tokens", 403, together_limit),
        ("SiliconFlow", "response_format", 400, siliconflow_json_mode()),
        ("Volcengine", "response_format", 400, volcengine_json_mode()),
    ];
    let mut wrong = Vec::new();
    for (host, field, status, body) in cases {
        let server = refusing(field, status, body);
        let extractor = client(&server).extractor::<Count>();

        let first = extractor.extract("three").await.map(|done| done.value.count);
        let second = streamed(extractor).await.map(|(count, _usage)| count);

        let sent = had(&server, field);
        if !matches!(first, Ok(3)) || second != Ok(3) || sent != [true, false, false] {
            wrong.push(format!("{host}: {first:?}, {second:?}, {sent:?}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[tokio::test]
async fn several_refusals_are_met_one_after_the_other() {
    let server = Server::script([
        Response::new(400, siliconflow_json_mode()),
        Response::new(400, vllm_limit()),
        Response::content(format!("```json\n{THREE}\n```")),
    ]);
    assert_eq!(Count::extract(&client(&server), "three").await.unwrap().count, 3);

    assert_eq!(had(&server, "response_format"), [true, false, false]);
    assert_eq!(had(&server, "max_tokens"), [true, true, false]);
    assert_eq!(server.bodies()[2]["messages"][0]["content"], Count::PROMPT);
}

#[tokio::test]
async fn json_mode_is_left_out_on_the_responses_api_too() {
    let message = json!({"type": "message", "content": [{"type": "output_text", "text": THREE}]});
    let server = Server::script([
        Response::new(400, volcengine_json_mode()),
        Response::new(200, json!({"status": "completed", "output": [message]})),
    ]);
    let client = Client::builder().base_url(&server.url).api(Api::Responses).build().unwrap();

    assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
    assert_eq!(had(&server, "text"), [true, false]);
}

#[tokio::test]
async fn a_format_that_the_caller_chose_is_never_left_out() {
    let server = refusing("response_format", 400, volcengine_json_mode());
    let extractor = client(&server).extractor::<Count>();
    extractor.extract("three").await.unwrap();

    let own_format = json!({"response_format": {"type": "json_object"}});
    for chosen in [extractor.clone().mode(Mode::JsonSchema), extractor.extra_body(own_format)] {
        assert_eq!(chosen.extract("three").await.unwrap_err().kind(), ErrorKind::BadRequest);
    }
    assert_eq!(had(&server, "response_format"), [true, false, true, true]);
}

#[tokio::test]
async fn an_error_that_quotes_the_request_does_not_cost_json_mode() {
    let message = "Unknown field thinking in {'response_format': {'type': 'json_object'}}";
    let server = refusing("thinking", 400, json!({"error": {"message": message}}));
    client(&server).extractor::<Count>().thinking(Thinking::Off).extract("three").await.unwrap();

    assert_eq!(had(&server, "response_format"), [true, true]);
}

#[tokio::test]
async fn each_error_has_the_kind_of_its_cause_whatever_its_status() {
    use ErrorKind::{Auth, BadRequest, Balance, ContextTooLong, Filtered, RateLimited};

    let coded = |code: &str| json!({"error": {"code": code, "message": "Access denied."}});
    let saying = |message: &str| json!({"error": {"message": message}});
    let documented = "Input token count + max_tokens must be less than the context length.";
    let cases = [
        ("DashScope's balance", 400, coded("Arrearage"), Balance),
        ("DashScope's balance in a 200", 200, coded("Arrearage"), Balance),
        ("a reseller's balance", 403, coded("INSUFFICIENT_BALANCE"), Balance),
        ("no envelope", 403, json!({"code": "INSUFFICIENT_BALANCE", "message": "No."}), Balance),
        ("code beside the error", 400, json!({"error": "No.", "code": "Arrearage"}), Balance),
        ("balance in words", 400, saying("Insufficient Balance"), Balance),
        ("quoted input", 400, saying("bad value \"insufficient balance\""), BadRequest),
        ("limit by balance", 429, saying("Insufficient balance for 9 at once"), RateLimited),
        ("Volcengine's filter", 400, coded("InputTextRiskDetection"), Filtered),
        ("Volcengine's filter in a 200", 200, coded("OutputTextRiskDetection"), Filtered),
        ("Together's long input", 403, saying(TOGETHER_LIMIT), ContextTooLong),
        ("Together's documented words", 403, saying(documented), ContextTooLong),
        ("vLLM's long input", 400, vllm_limit(), ContextTooLong),
        ("any other 403", 403, saying("Forbidden"), Auth),
    ];
    let mut wrong = Vec::new();
    for (name, status, body, expected) in cases {
        let server = Server::recording(move |_| Response::new(status, &body));
        let error = Count::extract(&client(&server), "three").await.unwrap_err();
        if error.kind() != expected || error.status() != Some(status) {
            wrong.push(format!("{name}: {error:?}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[tokio::test]
async fn an_empty_balance_stops_a_batch_from_sending() {
    let body = json!({"error": {"code": "Arrearage", "message": "Access denied."}});
    let server = Server::recording(move |_| Response::new(400, &body));
    let texts = stream::iter(0..20).map(|key| (key, "three"));
    let results: Vec<_> = client(&server).extractor::<Count>().batch(texts, 1).collect().await;

    assert_eq!(results[0].1.as_ref().unwrap_err().kind(), ErrorKind::Balance);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_403_for_long_inputs_fails_only_those() {
    let server =
        Server::recording(|request| match request.json()["messages"][1]["content"].as_str() {
            Some("long") => Response::error(403, TOGETHER_LIMIT),
            _ => Response::content(THREE),
        });
    let texts = stream::iter(0..20).map(|key| (key, if key < 19 { "long" } else { "three" }));
    let results: Vec<_> = client(&server).extractor::<Count>().batch(texts, 1).collect().await;

    let answered = results.iter().filter(|(_, result)| result.is_ok()).map(|(key, _)| *key);
    assert_eq!(answered.collect::<Vec<_>>(), [19]);
}
