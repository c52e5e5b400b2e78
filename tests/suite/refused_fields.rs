//! Requests that are sent again without an optional field that the host refused.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::{ErrorKind, Extractor, Mode, Thinking};
use serde_json::{Value, json};

use crate::common::other_host::{client, streamed};
use crate::server::{Response, Server};
use crate::{Count, THREE, deepseek_at};

/// Refuses each request that has `field`.
fn refusing(field: &'static str, error: Value) -> Server {
    Server::recording(move |request| match request.json().get(field) {
        Some(_) => Response::new(400, json!({"error": error})),
        None => Response::content(THREE),
    })
}

#[tokio::test]
async fn a_field_of_ours_that_is_refused_is_left_out_for_that_model() {
    let too_long = "This model's maximum context length is 4096 tokens. However, you requested 8300 tokens (108 in the messages, 8192 in the completion).";
    for (field, error) in [
        (
            "thinking",
            json!({"code": "unrecognized_request_argument", "message": "Unrecognized request argument supplied: thinking"}),
        ),
        ("reasoning_effort", json!({"message": "Unsupported value.", "param": "reasoning_effort"})),
        ("max_tokens", json!({"message": too_long})),
        ("stream_options", json!({"message": "Extra inputs are not permitted: stream_options"})),
        ("tool_choice", json!({"message": "\"auto\" tool choice is required"})),
    ] {
        let server = refusing(field, error);
        let extractor =
            client(&server).extractor::<Count>().mode(Mode::Tool).thinking(Thinking::Off);
        for extractor in [extractor.clone(), extractor.clone(), extractor.model("other")] {
            assert_eq!(streamed(extractor).await.unwrap().0, 3, "{field}");
        }
        let sent: Vec<_> = server.bodies().iter().map(|body| body.get(field).is_some()).collect();
        assert_eq!(sent, [true, false, false, true, false], "{field}");
    }
}

#[tokio::test]
async fn a_field_of_the_callers_is_never_left_out() {
    type Setter = fn(Extractor<Count>) -> Extractor<Count>;
    let setters: [(_, Setter); 3] = [
        ("max_tokens", |extractor| extractor.max_tokens(9)),
        ("max_tokens", |extractor| extractor.extra_body(json!({"max_tokens": 9}))),
        ("tool_choice", |extractor| extractor.extra_body(json!({"tool_choice": "auto"}))),
    ];
    for (field, set) in setters {
        let server = refusing(field, json!({"message": format!("{field} is invalid")}));
        let extractor = client(&server).extractor::<Count>().mode(Mode::Tool);
        extractor.extract("three").await.unwrap();
        assert_eq!(
            set(extractor).extract("three").await.unwrap_err().kind(),
            ErrorKind::BadRequest
        );
        assert_eq!(server.requests().len(), 3);
    }
}

#[tokio::test]
async fn a_refused_tool_choice_is_left_out_and_remembered_once_that_helps() {
    let refusal = || Response::error(400, "Thinking mode does not support this tool_choice");
    let server = Server::script([
        refusal(),
        refusal(),
        refusal(),
        Response::content(THREE),
        Response::content(THREE),
    ]);
    let extractor =
        deepseek_at(&server).max_retries(0).build().unwrap().extractor::<Count>().mode(Mode::Tool);
    assert_eq!(extractor.extract("three").await.unwrap_err().kind(), ErrorKind::BadRequest);
    for _ in 0..2 {
        assert_eq!(extractor.extract("three").await.unwrap().value.count, 3);
    }
    let forced: Vec<_> =
        server.bodies().iter().map(|body| body.get("tool_choice").is_some()).collect();
    assert_eq!(forced, [true, false, true, false, false]);
}
