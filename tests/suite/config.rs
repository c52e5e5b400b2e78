//! Settings: as people type them, and wrong.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, ErrorKind, Host, Image, Input, Mode};
use futures_util::FutureExt;
use serde_json::json;

use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

#[test]
fn a_wrong_setting_is_named_and_its_value_is_not_shown() {
    let with_key = || Client::builder().api_key(KEY);
    let cases = [
        (Client::builder().api_key(" \n"), "DEEPSEEK_API_KEY"),
        (Client::builder().api_key(format!("{KEY}\n{KEY}")), "`api_key`"),
        (with_key().base_url(KEY), "`base_url`"),
        (with_key().base_url("localhost:8080/v1"), "`base_url`"),
        (with_key().model(" "), "`model`"),
        (with_key().header("x-key", format!("{KEY}\u{0}")), "`header` number 1"),
    ];
    for (builder, setting) in cases {
        assert!(!format!("{builder:?}").contains(KEY), "{setting}");

        let error = builder.build().unwrap_err();

        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(setting), "{error}");
        assert!(!format!("{error:?}").contains(KEY), "{setting}");
    }
}

#[test]
fn debug_output_never_has_the_key_even_if_the_url_does() {
    let url = format!("http://user:{KEY}@127.0.0.1/{KEY}");
    let client = Client::builder().api_key(KEY).base_url(url).build().unwrap();

    assert!(!format!("{client:?}").contains(KEY));
    assert!(!format!("{:?}", client.extractor::<Count>()).contains(KEY));
    assert!(!format!("{:?}", client.chat::<()>()).contains(KEY));
}

#[test]
fn the_host_follows_from_the_url() {
    let cases = [
        ("HTTP://API.DeepSeek.com/v1/", "host: DeepSeek"),
        ("http://api.deepseek.com.example.org", "host: Compatible"),
    ];
    for (url, expected) in cases {
        let client = Client::builder().api_key(KEY).base_url(url).build().unwrap();
        assert!(format!("{client:?}").contains(expected), "{url}: {client:?}");
    }
}

/// The path that an extraction requests if its base URL has this ending.
///
/// The URL, the key and the model all get stray white space, as when they are read from a file.
async fn requested_path(url_ending: &str, host: Host, api: Api, mode: Mode) -> String {
    let server = Server::recording(|_| Response::error(400, "enough"));
    let builder = deepseek_at(&server)
        .base_url(format!(" {}{url_ending}", server.url))
        .api_key(format!("{KEY}\r\n"))
        .model("m\n");
    let client = builder.host(host).api(api).build().unwrap();

    client.extractor::<Count>().mode(mode).extract("three").await.unwrap_err();

    let request = server.requests().pop().unwrap();
    assert_eq!(request.header("authorization").unwrap(), format!("Bearer {KEY}"));
    assert_eq!(request.json()["model"], "m");
    request.path
}

#[tokio::test]
async fn deepseeks_base_url_works_however_it_ends() {
    for ending in ["", "/", "/v1", "/V1/\n", "/beta", "/v1/chat/completions"] {
        let chat = requested_path(ending, Host::DeepSeek, Api::Chat, Mode::Tool).await;
        assert_eq!(chat, "/beta/chat/completions", "{ending:?}");

        let responses = requested_path(ending, Host::DeepSeek, Api::Responses, Mode::Tool).await;
        assert_eq!(responses, "/responses", "{ending:?}");
    }
}

#[tokio::test]
async fn the_path_and_query_of_a_proxy_or_another_host_are_kept() {
    let path = requested_path("/proxy/v1", Host::DeepSeek, Api::Chat, Mode::Json).await;
    assert_eq!(path, "/proxy/v1/chat/completions");

    let path = requested_path("/api/v1/?v=2", Host::Compatible, Api::Chat, Mode::Tool).await;
    assert_eq!(path, "/api/v1/chat/completions?v=2");

    let path = requested_path("/v1", Host::Compatible, Api::Responses, Mode::Tool).await;
    assert_eq!(path, "/v1/responses");
}

#[tokio::test]
async fn a_wrong_option_fails_before_any_request() {
    let mock = Mock::new();
    let extractor = || mock.client().extractor::<Count>();
    let cases = [
        (extractor().max_tokens(0), "`max_tokens`"),
        (extractor().max_attempts(0), "`max_attempts`"),
        (extractor().temperature(f64::NAN), "`temperature`"),
        (extractor().extra_body([1]), "`extra_body`"),
        (extractor().extra_body(json!({"stream": true})), "`stream`"),
        (
            extractor().example("a", THREE).example("b", r#"{"count": 100}"#),
            "`example` number 2 is not a valid answer: count",
        ),
        (extractor().mode(Mode::JsonSchema), "Api::Responses"),
    ];
    for (extractor, message) in cases {
        let error = extractor.extract("three").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn an_image_that_cannot_be_used_fails_before_any_request() {
    let mock = Mock::new();
    let text_model = mock.client().extractor::<Count>();
    let vision_model = text_model.clone().model("deepseek-flash");
    let cases = [
        (&text_model, Image::url("https://example.com/a.png"), "deepseek-flash"),
        (&vision_model, Image::url("a.png"), "Image::bytes"),
        (&vision_model, Image::bytes([1], "image/tiff"), "media type"),
        (&vision_model, Image::bytes([], "image/png"), "no bytes"),
    ];
    for (extractor, image, message) in cases {
        let error = extractor.extract(Input::new("three").image(image)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn a_future_polled_outside_tokio_fails_clearly() {
    // The server runs on a runtime of its own, which this thread does not enter.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime.block_on(async { Server::script([]) });
    let client = Client::builder().base_url(&server.url).build().unwrap();

    let error = Count::extract(&client, "three").now_or_never().unwrap().unwrap_err();

    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("Tokio"), "{error}");
}
