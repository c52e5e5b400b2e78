//! Errors that a retry cannot cure: each has its kind and the host's own words.
//! The hosts' texts are synthetic, written after their documents and public reports.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind};
use serde_json::json;

use crate::common::other_host::client;
use crate::server::{Response, Server};
use crate::{Count, deepseek_at};

#[tokio::test]
async fn a_refusal_fails_at_once_with_the_servers_words() {
    for (status, words, kind, remedy) in [
        (400, "Failed to deserialize the JSON body", ErrorKind::BadRequest, ""),
        (
            400,
            "This model's maximum context length is 1048565 tokens.",
            ErrorKind::ContextTooLong,
            "shorten",
        ),
        (400, "Content Exists Risk", ErrorKind::Filtered, ""),
        (
            400,
            "The supported API model names are x, but you passed deepseek-chat.",
            ErrorKind::BadRequest,
            "retired",
        ),
        (401, "Authentication Fails", ErrorKind::Auth, "key"),
        (402, "Insufficient Balance", ErrorKind::Balance, "top up"),
        (200, "Insufficient Balance", ErrorKind::Balance, "top up"),
        (301, "Moved", ErrorKind::BadRequest, "base URL"),
    ] {
        let server = Server::script([Response::error(status, words)
            .header("x-ds-trace-id", "t-1")
            .header("location", "/moved")]);
        let error =
            Count::extract(&deepseek_at(&server).model("deepseek-chat").build().unwrap(), "three")
                .await
                .unwrap_err();
        assert_eq!(error.kind(), kind);
        assert_eq!(error.status(), Some(status));
        assert_eq!(error.trace_id(), Some("t-1"));
        assert_eq!(server.requests().len(), 1);
        assert!(
            [words, remedy, "t-1"].iter().all(|part| error.to_string().contains(part)),
            "{error}"
        );
    }
}

#[tokio::test]
async fn each_hosts_refusal_has_its_kind() {
    for (status, error, kind) in [
        (
            400,
            json!({"code": "content_filter", "message": "The response was filtered."}),
            ErrorKind::Filtered,
        ),
        (
            400,
            json!({"code": "data_inspection_failed", "message": "Input data is not allowed."}),
            ErrorKind::Filtered,
        ),
        (
            400,
            json!({"message": "Range of input length should be [1, 57344]"}),
            ErrorKind::ContextTooLong,
        ),
        (
            400,
            json!({"code": "context_length_exceeded", "message": "Too much."}),
            ErrorKind::ContextTooLong,
        ),
        (
            403,
            json!({"code": 403, "message": "This model requires moderation. Your input was flagged."}),
            ErrorKind::Filtered,
        ),
        (
            200,
            json!({"code": "DataInspectionFailed", "message": "Output data is not allowed."}),
            ErrorKind::Filtered,
        ),
    ] {
        let server = Server::script([Response::new(status, json!({"error": error}))]);
        assert_eq!(
            Count::extract(&client(&server), "three").await.unwrap_err().kind(),
            kind,
            "{error}"
        );
    }
    let part =
        json!({"type": "message", "content": [{"type": "refusal", "refusal": "I will not."}]});
    for (api, response) in [
        (
            Api::Chat,
            Response::deltas(["I will", " not."].map(|text| json!({"refusal": text})), "stop"),
        ),
        (Api::Responses, Response::new(200, json!({"status": "completed", "output": [part]}))),
    ] {
        let server = Server::script([response]);
        let client = Client::builder().base_url(&server.url).api(api).build().unwrap();
        let error = Count::extract(&client, "three").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Filtered, "{error}");
        assert!(error.to_string().contains("refused: I will not."), "{error}");
    }
}
