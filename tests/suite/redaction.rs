//! Secrets that a server echoes are redacted from errors and attempts.

use deepseek_typed::prelude::*;
use serde_json::json;

use crate::server::{Response, Server};
use crate::{Count, KEY, deepseek_at};

#[tokio::test]
async fn a_key_that_the_server_echoes_is_redacted() {
    // The message is shortened for the error, and the cut would fall inside the key.
    let long_message = format!("{} Bad key {KEY}", "x".repeat(580));
    for response in [Response::error(401, &long_message), Response::new(200, KEY)] {
        let server = Server::script([response]);
        let client = deepseek_at(&server).max_retries(0).build().unwrap();

        let error = Count::extract(&client, "three").await.unwrap_err().to_string();

        assert!(error.contains("[the key]"), "{error}");
        assert!(!error.contains(&KEY[..6]), "{error}");
    }
}

#[tokio::test]
async fn every_secret_is_redacted_wherever_it_is_echoed() {
    // The client has a key, a secret header, and a token in its URL, which a server may decode.
    const QUERY: &str = "?token=q%2Bsecret%2F1";
    let secrets = format!("{KEY} header-secret q+secret/1 q%2Bsecret%2F1");

    let elsewhere = Server::script([]);
    let moved = format!("{}/moved", elsewhere.url);
    let invalid_answer =
        json!({"content": format!("{{\"count\": \"{KEY}\"}}"), "reasoning": secrets});

    // Each case has a response, and words that must be left of it.
    let cases = [
        (
            Response::error(400, &secrets).header("x-request-id", &secrets),
            "[the key] [a secret]".to_owned(),
        ),
        (
            Response::new(307, "").header("location", &format!("{moved}{QUERY}")),
            format!("redirected to {moved}?token=[a secret]"),
        ),
        (Response::message(json!({"refusal": secrets}), "stop"), "the model refused".to_owned()),
        (Response::message(invalid_answer, "stop"), "count".to_owned()),
    ];
    for (response, words) in cases {
        let server = Server::script([response]);
        let builder = deepseek_at(&server).base_url(format!("{}{QUERY}", server.url));
        let client = builder.header("X-Auth", "Bearer header-secret").build().unwrap();

        let error = client.extractor::<Count>().max_attempts(1).extract("three").await.unwrap_err();

        let shown = format!("{error} {:?} {:?}", error.trace_id(), error.attempts());
        assert!(shown.contains(&words), "{shown}");
        for secret in [KEY, "header-secret", "secret/1", "secret%2F1"] {
            assert!(!shown.contains(secret), "{shown}");
        }
    }
    assert!(elsewhere.requests().is_empty(), "the redirect was followed");
}
