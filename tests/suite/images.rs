//! Images in the input.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind, Image, Input};
use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::{Count, deepseek_at};

/// How the image of [`question_with_image`] is sent.
const DATA_URL: &str = "data:image/jpeg;base64,YWJj";

/// The media type is untidy on purpose.
fn question_with_image() -> Input {
    Input::new("How many?").image(Image::bytes(b"abc", " Image/JPG\n"))
}

/// The body of the request that asks that question through `api`.
async fn request_through(api: Api) -> Value {
    let server = Server::recording(|_| Response::error(400, "enough"));
    let client = deepseek_at(&server).api(api).model("deepseek-flash").build().unwrap();
    Count::extract(&client, question_with_image()).await.unwrap_err();
    server.bodies().remove(0)
}

#[tokio::test]
async fn in_the_chat_api_an_image_is_a_part_of_the_users_message() {
    let expected = json!([
        {"type": "text", "text": "How many?"},
        {"type": "image_url", "image_url": {"url": DATA_URL}},
    ]);
    assert_eq!(request_through(Api::Chat).await["messages"][1]["content"], expected);
}

#[tokio::test]
async fn in_the_responses_api_an_image_is_a_part_of_the_users_message() {
    let expected = json!([
        {"type": "input_text", "text": "How many?"},
        {"type": "input_image", "image_url": DATA_URL},
    ]);
    assert_eq!(request_through(Api::Responses).await["input"][0]["content"], expected);
}

#[tokio::test]
async fn a_chat_with_a_text_model_refuses_an_image_and_keeps_nothing_of_it() {
    let server = Server::script([]);
    let mut chat = deepseek_at(&server).build().unwrap().chat::<()>();

    assert!(chat.user(question_with_image()).is_err());
    assert_eq!(chat.history().turns(), 0);
}

#[tokio::test]
async fn a_request_past_deepseeks_limits_is_not_sent() {
    let image_of = |bytes: usize| {
        Image::url(format!("data:image/png;base64,{}", "AAAA".repeat(bytes.div_ceil(3))))
    };
    let too_many = vec![image_of(3); 601].into_iter().fold(Input::default(), Input::image);
    let cases = [
        (Input::from(image_of((32 << 20) + 1)), "32 MiB"),
        (Input::from(image_of(19 << 20)).image(image_of(19 << 20)), "48 MiB"),
        (too_many, "600 images"),
    ];
    let server = Server::script([]);
    let client = deepseek_at(&server).model("deepseek-flash").build().unwrap();
    for (input, limit) in cases {
        let error = Count::extract(&client, input).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
        assert!(error.to_string().contains(limit), "{error}");
    }
    assert!(server.requests().is_empty());
}
