//! Reading a file's pages with `Client::ocr`.

use deepseek_typed::ErrorKind;
use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::{KEY, deepseek_at};

/// A result for three pages. They come out of order, the second is cut off and the third is absent.
fn three_page_result() -> Value {
    let title = "<｜ref｜>Lease<｜/ref｜><｜box｜>[[52, 40, 948, 96]]<｜/box｜>";
    json!({"page_count": 3, "pages": [
        {"index": 1, "text": "<｜ref｜>a < b<｜/ref｜><｜box｜>[[1, 2", "finish_reason": "length"},
        {"index": 0, "text": format!("{title}{title}\nRent"), "finish_reason": "stop"},
    ]})
}

/// A server that is busy once and then gives that result. Keep-alive lines come before each body.
fn busy_once() -> Server {
    let busy = json!({"error": {"message": "Service temporarily unavailable"}});
    Server::script([
        Response::new(200, format!("\n\n{busy}")).header("retry-after", "0"),
        Response::new(200, format!("\n{}", three_page_result())),
    ])
}

#[tokio::test]
async fn pages_come_in_order_without_layout_tokens() {
    let server = busy_once();
    let client = deepseek_at(&server).build().unwrap();

    let pages = client.ocr("lease.pdf", b"%PDF").await.unwrap();

    assert_eq!(pages.text(), "Lease\nLease\nRent\n\na < b\n\n");
    assert_eq!(pages.incomplete(), [2, 3]);
    assert_eq!(pages.page_of(0), Some(1));
    assert_eq!(pages.page_of(17), Some(1));
    assert_eq!(pages.page_of(18), Some(2));
    assert_eq!(pages.page_of(99), None);
}

#[tokio::test]
async fn the_file_is_uploaded_as_a_form_under_a_safe_name() {
    let server = busy_once();
    let client = deepseek_at(&server).base_url(format!("{}/v1/", server.url)).build().unwrap();

    client.ocr("in/le\"ase.pdf", b"%PDF").await.unwrap();

    let retry = &server.requests()[1];
    assert_eq!(retry.path, "/v1/tools/ocr");
    let content_type = retry.header("content-type").unwrap();
    let boundary = content_type.strip_prefix("multipart/form-data; boundary=").unwrap();

    let form = &retry.raw;
    assert_eq!(form.matches(boundary).count(), 3);
    assert!(form.contains("name=\"purpose\"\r\n\r\ntext_recognition\r\n"));
    assert!(form.contains("name=\"file\"; filename=\"le_ase.pdf\""));
    assert!(form.ends_with(&format!("\r\n\r\n%PDF\r\n--{boundary}--\r\n")));
}

#[tokio::test]
async fn a_failure_that_would_only_be_paid_for_again_is_not_retried() {
    let cases = [
        (200, format!("The file of {KEY} has a password"), ErrorKind::BadRequest),
        (200, "Recognition timed out".to_owned(), ErrorKind::Timeout),
        (504, "Gateway".to_owned(), ErrorKind::Timeout),
    ];
    for (status, message, kind) in cases {
        let body = json!({"error": {"message": message}});
        let server = Server::recording(move |_| Response::new(status, &body));
        let client = deepseek_at(&server).build().unwrap();

        let error = client.ocr("a.pdf", b"x").await.unwrap_err();

        assert_eq!(error.kind(), kind, "{error:?}");
        assert!(!error.to_string().contains(KEY), "{error:?}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_file_over_100_mib_is_not_sent() {
    let server = Server::script([]);
    let client = deepseek_at(&server).build().unwrap();

    let error = client.ocr("a.pdf", vec![0; (100 << 20) + 1]).await.unwrap_err();

    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert!(server.requests().is_empty());
}
