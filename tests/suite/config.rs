//! Settings: as people type them, and wrong.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, ErrorKind, Host, Image, Input, Mode};
use serde_json::json;

use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

#[test]
fn a_wrong_setting_is_named_and_its_value_is_not_shown() {
    let keyed = || Client::builder().api_key(KEY);
    for (builder, setting) in [
        (Client::builder().api_key(" \n"), "DEEPSEEK_API_KEY"),
        (Client::builder().api_key(format!("{KEY}\n{KEY}")), "`api_key`"),
        (keyed().base_url(KEY), "`base_url`"),
        (keyed().base_url("localhost:8080/v1"), "`base_url`"),
        (keyed().model(" "), "`model`"),
        (keyed().header("x-key", format!("{KEY}\u{0}")), "`header` number 1"),
    ] {
        let shown = format!("{builder:?}");
        let error = builder.build().unwrap_err();
        assert!(
            error.kind() == ErrorKind::Config && error.to_string().contains(setting),
            "{error}"
        );
        assert!(!format!("{shown} {error:?}").contains(KEY));
    }
    let client = keyed().base_url(format!("http://user:{KEY}@127.0.0.1/{KEY}")).build().unwrap();
    assert!(
        !format!("{client:?} {:?} {:?}", client.extractor::<Count>(), client.chat::<()>())
            .contains(KEY)
    );
}

#[test]
fn the_host_follows_from_the_url() {
    for (url, host) in [
        ("HTTP://API.DeepSeek.com/v1/", "DeepSeek"),
        ("http://api.deepseek.com.example.org", "Compatible"),
    ] {
        assert!(
            format!("{:?}", Client::builder().api_key(KEY).base_url(url).build().unwrap())
                .contains(&format!("host: {host}"))
        );
    }
}

#[tokio::test]
async fn a_base_url_works_however_it_ends() {
    let server = Server::recording(|_| Response::error(400, "enough"));
    let path = async |ending: &str, host, api, mode| {
        let builder = deepseek_at(&server)
            .base_url(format!(" {}{ending}", server.url))
            .api_key(format!("{KEY}\r\n"))
            .model("m\n");
        builder
            .host(host)
            .api(api)
            .build()
            .unwrap()
            .extractor::<Count>()
            .mode(mode)
            .extract("")
            .await
            .unwrap_err();
        let request = server.requests().pop().unwrap();
        assert_eq!(
            (request.header("authorization"), &request.json()["model"]),
            (Some(&*format!("Bearer {KEY}")), &json!("m"))
        );
        request.path
    };
    for ending in ["", "/", "/v1", "/V1/\n", "/beta", "/v1/chat/completions"] {
        assert_eq!(
            path(ending, Host::DeepSeek, Api::Chat, Mode::Tool).await,
            "/beta/chat/completions"
        );
        assert_eq!(path(ending, Host::DeepSeek, Api::Responses, Mode::Tool).await, "/responses");
    }
    assert_eq!(
        path("/proxy/v1", Host::DeepSeek, Api::Chat, Mode::Json).await,
        "/proxy/v1/chat/completions"
    );
    assert_eq!(
        path("/api/v1/?v=2", Host::Compatible, Api::Chat, Mode::Tool).await,
        "/api/v1/chat/completions?v=2"
    );
    assert_eq!(path("/v1", Host::Compatible, Api::Responses, Mode::Tool).await, "/v1/responses");
}

#[tokio::test]
async fn a_wrong_option_fails_before_any_request() {
    let mock = Mock::new();
    let extractor = || mock.client().extractor::<Count>();
    let pictured = |image| Input::new("three").image(image);
    let flash = || extractor().model("deepseek-flash");
    for (extractor, input, words) in [
        (extractor().max_tokens(0), "three".into(), "`max_tokens`"),
        (extractor().max_attempts(0), "three".into(), "`max_attempts`"),
        (extractor().temperature(f64::NAN), "three".into(), "`temperature`"),
        (extractor().extra_body([1]), "three".into(), "`extra_body`"),
        (extractor().extra_body(json!({"stream": true})), "three".into(), "`stream`"),
        (
            extractor().example("a", THREE).example("b", r#"{"count": 100}"#),
            "three".into(),
            "`example` number 2 is not a valid answer: count",
        ),
        (extractor().mode(Mode::JsonSchema), "three".into(), "Api::Responses"),
        (extractor(), pictured(Image::url("https://example.com/a.png")), "deepseek-flash"),
        (flash(), pictured(Image::url("a.png")), "Image::bytes"),
        (flash(), pictured(Image::bytes([1], "image/tiff")), "media type"),
        (flash(), pictured(Image::bytes([], "image/png")), "no bytes"),
    ] {
        let error = extractor.extract(input).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains(words), "{error}");
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn a_future_polled_outside_tokio_fails_clearly() {
    let client = Client::builder().base_url("http://127.0.0.1:9").build().unwrap();
    let error = futures_util::FutureExt::now_or_never(Count::extract(&client, "three"))
        .unwrap()
        .unwrap_err();
    assert!(error.kind() == ErrorKind::Config && error.to_string().contains("Tokio"));
}
