//! Reading a file's pages with `Client::ocr`.

use deepseek_typed::ErrorKind;
use serde_json::json;

use crate::server::{Response, Server};
use crate::{KEY, deepseek_at};

#[tokio::test]
async fn ocr_uploads_a_form_and_gives_pages_without_layout_tokens() {
    let title = "<｜ref｜>Lease<｜/ref｜><｜box｜>[[52, 40, 948, 96]]<｜/box｜>";
    let pages = json!({"page_count": 3, "pages": [
        {"index": 1, "text": "<｜ref｜>a < b<｜/ref｜><｜box｜>[[1, 2", "finish_reason": "length"},
        {"index": 0, "text": format!("{title}{title}\nRent"), "finish_reason": "stop"},
    ]});
    let busy = json!({"error": {"message": "Service temporarily unavailable"}});
    let server = Server::script([
        Response::new(200, format!("\n\n{busy}")).header("retry-after", "0"),
        Response::new(200, format!("\n{pages}")),
    ]);
    let client = deepseek_at(&server).base_url(format!("{}/v1/", server.url)).build().unwrap();
    let pages = client.ocr("in/le\"ase.pdf", b"%PDF").await.unwrap();
    assert_eq!((pages.text(), pages.incomplete()), ("Lease\nLease\nRent\n\na < b\n\n", vec![2, 3]));
    assert_eq!(
        [0, 17, 18, 99].map(|offset| pages.page_of(offset)),
        [Some(1), Some(1), Some(2), None]
    );

    let request = &server.requests()[1];
    let boundary = request
        .header("content-type")
        .unwrap()
        .strip_prefix("multipart/form-data; boundary=")
        .unwrap();
    assert_eq!((&*request.path, request.raw.matches(boundary).count()), ("/v1/tools/ocr", 3));
    assert!(
        request.raw.contains("name=\"purpose\"\r\n\r\ntext_recognition\r\n")
            && request.raw.contains("name=\"file\"; filename=\"le_ase.pdf\"")
    );
    assert!(request.raw.ends_with(&format!("\r\n\r\n%PDF\r\n--{boundary}--\r\n")));
}

#[tokio::test]
async fn ocr_does_not_pay_twice_for_what_must_fail() {
    for (status, words, kind) in [
        (200, format!("The file of {KEY} has a password"), ErrorKind::BadRequest),
        (200, "Recognition timed out".to_owned(), ErrorKind::Timeout),
        (504, "Gateway".to_owned(), ErrorKind::Timeout),
    ] {
        let server =
            Server::recording(move |_| Response::new(status, json!({"error": {"message": words}})));
        let client = deepseek_at(&server).build().unwrap();
        let error = client.ocr("a.pdf", b"x").await.unwrap_err();
        assert!(error.kind() == kind && !error.to_string().contains(KEY), "{error:?}");
        assert_eq!(
            client.ocr("a.pdf", vec![0; (100 << 20) + 1]).await.unwrap_err().kind(),
            ErrorKind::TooLarge
        );
        assert_eq!(server.requests().len(), 1);
    }
}
