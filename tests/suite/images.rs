//! Images in the input.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Image, Input};
use serde_json::json;

use crate::server::{Response, Server};
use crate::{Count, deepseek_at};

#[tokio::test]
async fn images_are_parts_of_the_users_message() {
    let server = Server::recording(|_| Response::error(400, "enough"));
    let input = Input::new("How many?").image(Image::bytes(b"abc", " Image/JPG\n"));
    for api in [Api::Chat, Api::Responses] {
        Count::extract(
            &deepseek_at(&server).api(api).model("deepseek-flash").build().unwrap(),
            input.clone(),
        )
        .await
        .unwrap_err();
    }
    let (bodies, url) = (server.bodies(), "data:image/jpeg;base64,YWJj");
    assert_eq!(
        bodies[0]["messages"][1]["content"],
        json!([{"type": "text", "text": "How many?"}, {"type": "image_url", "image_url": {"url": url}}])
    );
    assert_eq!(
        bodies[1]["input"][0]["content"],
        json!([{"type": "input_text", "text": "How many?"}, {"type": "input_image", "image_url": url}])
    );

    let mut chat = deepseek_at(&server).build().unwrap().chat::<()>();
    assert!(chat.user(input).is_err() && chat.history().turns() == 0);
}
