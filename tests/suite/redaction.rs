//! Secrets that a server echoes are redacted from errors and attempts.

use deepseek_typed::prelude::*;
use serde_json::json;

use crate::server::{Response, Server};
use crate::{Count, KEY, deepseek_at};

#[tokio::test]
async fn a_key_that_the_server_echoes_is_struck_out() {
    let server = Server::script([
        Response::error(401, &format!("{} Bad key {KEY}", "x".repeat(580))),
        Response::new(200, KEY),
    ]);
    let client = deepseek_at(&server).max_retries(0).build().unwrap();
    for _ in 0..2 {
        let error = Count::extract(&client, "three").await.unwrap_err().to_string();
        assert!(error.contains("[the key]") && !error.contains(&KEY[..6]), "{error}");
    }
}

#[tokio::test]
async fn every_secret_is_struck_out_wherever_it_is_echoed() {
    let all = format!("{KEY} header-secret q+secret/1 q%2Bsecret%2F1");
    let server = Server::script([
        Response::error(400, &all).header("x-request-id", &all),
        Response::new(307, "").header("location", "http://127.0.0.1/moved?token=q%2Bsecret%2F1"),
        Response::message(json!({"refusal": all}), "stop"),
        Response::message(
            json!({"content": format!("{{\"count\": \"{KEY}\"}}"), "reasoning": all}),
            "stop",
        ),
    ]);
    let builder = deepseek_at(&server).base_url(format!("{}?token=q%2Bsecret%2F1", server.url));
    let client = builder.header("X-Auth", "Bearer header-secret").build().unwrap();
    for words in [
        "[the key] [a secret]",
        "redirected to http://127.0.0.1/moved?token=[a secret]",
        "the model refused",
        "count",
    ] {
        let error = client.extractor::<Count>().max_attempts(1).extract("three").await.unwrap_err();
        let shown = format!("{error} {:?} {:?}", error.trace_id(), error.attempts());
        assert!(shown.contains(words), "{shown}");
        assert!(
            ![KEY, "header-secret", "secret/1", "secret%2F1"]
                .iter()
                .any(|secret| shown.contains(secret)),
            "{shown}"
        );
    }
}
