//! `Session`: the ask-again loop, driven by the caller's own HTTP client.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind, Host, Mode, Session, Thinking};
use serde_json::json;

use crate::server::{Response, Server};
use crate::{Count, Order, THREE, deepseek_at};

const TOO_MANY: &str = r#"{"count": 300}"#;

/// A Chat Completions response with this content and finish reason.
fn completion(content: &str, finish_reason: &str) -> String {
    let choice = json!({"message": {"content": content}, "finish_reason": finish_reason});
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 7});
    json!({"choices": [choice], "usage": usage}).to_string()
}

fn refusal(message: &str) -> String {
    json!({"error": {"message": message, "type": "invalid_request_error"}}).to_string()
}

fn started() -> Session<Count> {
    let mut session = Session::<Count>::builder().start("three").unwrap();
    session.request().unwrap();
    session
}

#[tokio::test]
async fn the_first_request_is_the_clients_in_every_mode_host_and_api() {
    for host in [Host::DeepSeek, Host::Compatible] {
        for api in [Api::Chat, Api::Responses] {
            for mode in [Mode::Json, Mode::Tool, Mode::JsonSchema] {
                let server = Server::script([Response::error(400, "no")]);
                let client = deepseek_at(&server).host(host).api(api).build().unwrap();
                let extractor = client.extractor::<Order>().mode(mode).instructions("Be exact.");
                let error = extractor.extract("an order").await.unwrap_err();

                let settings = Session::<Order>::builder().host(host).api(api).mode(mode);
                match settings.instructions("Be exact.").start("an order") {
                    Ok(mut session) => {
                        let request = session.request().unwrap();
                        assert_eq!(request.path(), server.requests()[0].path);
                        assert_eq!(request.body(), server.requests()[0].raw);
                    }
                    Err(own_error) => assert_eq!(own_error.to_string(), error.to_string()),
                }
            }
        }
    }
}

#[tokio::test]
async fn later_requests_are_the_clients_too() {
    let responses = [
        (400, refusal("unknown field `thinking`")),
        (200, completion(r#"{"cou"#, "length")),
        (200, completion(TOO_MANY, "stop")),
        (200, completion(THREE, "stop")),
    ];
    let script = responses.iter().map(|(status, body)| Response::new(*status, body));
    let server = Server::script(script);
    let client = deepseek_at(&server).build().unwrap();
    let by_client = client.extractor::<Count>().extract("three").await.unwrap();

    let mut session = Session::<Count>::builder().start("three").unwrap();
    let mut done = None;
    for (sent, (_, body)) in server.requests().iter().zip(&responses) {
        assert_eq!(session.request().unwrap().body(), sent.raw);
        done = session.receive(body).unwrap();
    }

    let by_session = done.unwrap();
    assert_eq!(by_session.value, by_client.value);
    assert_eq!(by_session.usage, by_client.usage);
    assert_eq!(by_session.attempts.len(), 3);
}

#[test]
fn a_session_is_rebuilt_from_its_text_and_its_responses() {
    let third_request = || {
        let settings = Session::<Count>::builder().thinking(Thinking::Low).temperature(0.7_f32);
        let mut session = settings.start("three").unwrap();
        for _ in 0..2 {
            session.request().unwrap();
            session.receive(&completion(TOO_MANY, "stop")).unwrap();
        }
        session.request().unwrap()
    };
    assert_eq!(third_request(), third_request());
    assert!(third_request().body().contains("rejected again"));
}

#[test]
fn the_text_of_a_message_is_enough() {
    let mut session = started();
    assert!(session.receive_text(r#"{"count": 3"#).unwrap().is_none());
    assert_eq!(session.attempts()[0].problems[0].message, "the JSON ends before it is complete");

    session.request().unwrap();
    assert_eq!(session.receive_text(THREE).unwrap().unwrap().value.count, 3);
}

#[test]
fn the_last_rejection_is_an_error_with_every_attempt() {
    let mut session = Session::<Count>::builder().max_attempts(2).start("three").unwrap();
    session.request().unwrap();
    session.receive(&completion(TOO_MANY, "stop")).unwrap();
    session.request().unwrap();

    let error = session.receive(&completion(TOO_MANY, "stop")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_eq!(error.problems()[0].path, "count");
    assert_eq!(error.usage().output, 14);
    assert_eq!(session.request().unwrap_err().kind(), ErrorKind::Config);
}

#[test]
fn a_failure_of_the_server_leaves_the_request_open_and_uses_no_attempt() {
    let failures = [
        json!({"error": {"message": "Service is too busy."}}).to_string(),
        completion("{", "insufficient_system_resource"),
        "<html>Bad Gateway</html>".to_owned(),
        String::new(),
    ];
    let mut session = Session::<Count>::builder().max_attempts(1).start("three").unwrap();
    let request = session.request().unwrap();
    for body in failures {
        let error = session.receive(&body).unwrap_err();
        assert!(error.is_transient(), "{error:?}");
        assert_eq!(error.status(), None);
        assert_eq!(session.request().unwrap(), request);
    }
    assert!(session.receive(&completion(THREE, "stop")).unwrap().is_some());
}

#[test]
fn a_status_gives_the_error_its_kind() {
    let error = started().receive_with_status(401, &refusal("Authentication Fails")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Auth);
    assert_eq!(error.status(), Some(401));
}

#[test]
fn a_response_without_a_request_is_an_error_that_does_no_harm() {
    let mut session = Session::<Count>::builder().start("three").unwrap();
    let error = session.receive_text(THREE).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("call `request` first"));

    session.request().unwrap();
    session.receive_text(TOO_MANY).unwrap();
    assert_eq!(session.receive_text(THREE).unwrap_err().kind(), ErrorKind::Config);

    session.request().unwrap();
    assert!(session.receive_text(THREE).unwrap().is_some());
}

#[test]
fn a_session_that_has_given_its_value_takes_nothing_more() {
    let mut session = started();
    session.receive_text(THREE).unwrap();
    assert!(session.request().unwrap_err().to_string().contains("has ended"));
    assert!(session.receive_text(THREE).unwrap_err().to_string().contains("has ended"));
}

#[test]
fn a_wrong_setting_shows_at_the_start() {
    let settings = Session::<Count>::builder;
    let wrong = [
        (settings().max_attempts(0), "`max_attempts`"),
        (settings().temperature(3), "`temperature`"),
        (settings().model(" "), "`model`"),
        (settings().example("many", TOO_MANY), "`example` number 1"),
    ];
    for (settings, named) in wrong {
        let error = settings.start("three").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(named), "{error}");
    }
}

#[test]
fn quotes_are_held_against_the_sessions_text() {
    #[derive(serde::Deserialize, JsonOutput)]
    struct Sale {
        seller: deepseek_typed::Quote,
    }

    let mut session = Session::<Sale>::builder().start("Sold by Acme.").unwrap();
    session.request().unwrap();
    assert!(session.receive_text(r#"{"seller": "Apex"}"#).unwrap().is_none());

    session.request().unwrap();
    let done = session.receive_text(r#"{"seller": "acme"}"#).unwrap().unwrap();
    assert_eq!(done.value.seller.span(), Some(8..12));
    assert_eq!(done.quotes()[0].0, "seller");
}
