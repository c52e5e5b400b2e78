//! Reading a file's pages with `Client::ocr`.

use std::time::Duration;

use deepseek_typed::{Client, ErrorKind};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpSocket};

use crate::server::{Piece, Response, Server, bytes};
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
    let timeout = |message| {
        let label = "gateway_timeout_error";
        json!({"message": message, "type": label, "param": null, "code": label})
    };
    let password = json!({"message": format!("The file of {KEY} has a password")});
    let cases = [
        (200, password, ErrorKind::BadRequest),
        (200, timeout("OCR did not finish in time"), ErrorKind::Timeout),
        (200, timeout("OCR did not finish within 180 seconds"), ErrorKind::Timeout),
        (200, json!({"message": "OCR did not finish in time"}), ErrorKind::Timeout),
        (504, timeout("OCR did not finish within 180 seconds"), ErrorKind::Timeout),
    ];
    for (status, error, kind) in cases {
        let body = json!({"error": error});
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

/// A successful reading with these texts of pages.
fn reading(texts: &[&str]) -> Response {
    let mut pages = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        pages.push(json!({"index": index, "text": text, "finish_reason": "stop"}));
    }
    Response::new(200, json!({"page_count": texts.len(), "pages": pages}))
}

async fn scan(server: &Server) -> deepseek_typed::documents::Pages {
    deepseek_at(server).build().unwrap().ocr("lease.pdf", b"%PDF").await.unwrap()
}

#[tokio::test]
async fn half_of_an_emoji_does_not_cost_the_document() {
    let body = r#"{"page_count": 1, "pages": [{"index": 0, "text": "Rent \ud83d"}]}"#;
    let server = Server::script([Response::new(200, body)]);

    assert_eq!(scan(&server).await.text(), "Rent \u{fffd}");
}

#[tokio::test]
async fn block_labels_are_not_part_of_the_text() {
    let block = |label: &str, words: &str| {
        format!("<｜ref｜>{label}<｜/ref｜><｜box｜>[[1, 2, 3, 4]]<｜/box｜>\n{words}\n\n")
    };
    let page = block("sub_title", "## Lease") + &block("table", "<table><td>text</td></table>");
    let server = Server::script([reading(&[&page])]);

    assert_eq!(scan(&server).await.text(), "## Lease\n\n<table><td>text</td></table>");
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_blank_page_is_filled_from_a_second_reading() {
    let server = Server::script([reading(&["One", " \n", "Three"]), reading(&["", "Two", "3"])]);

    let pages = scan(&server).await;

    assert_eq!(pages.text(), "One\n\nTwo\n\nThree");
    assert_eq!(pages.page_of(pages.text().find("Three").unwrap()), Some(3));
    assert!(pages.blank().is_empty() && pages.incomplete().is_empty());
}

#[tokio::test]
async fn a_page_that_stays_blank_is_reported_after_two_readings() {
    let only_layout = "<｜ref｜>text<｜/ref｜><｜box｜>[[1, 2, 3, 4]]<｜/box｜>";
    let server = Server::recording(move |_| reading(&["One", "", only_layout]));

    let pages = scan(&server).await;

    assert_eq!(pages.blank(), [2, 3]);
    assert_eq!(pages.incomplete(), [2, 3]);
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn the_first_reading_is_kept_if_the_second_fails() {
    let server = Server::script([reading(&["One", ""]), Response::error(402, "No balance")]);

    let pages = scan(&server).await;

    assert_eq!(pages.text().trim(), "One");
    assert_eq!(pages.blank(), [2]);
}

#[tokio::test]
async fn only_an_outage_a_rate_limit_or_a_slow_upload_is_retried() {
    let cases = [
        (200, "Internal Server Error", None),
        (429, "Too many requests", None),
        (200, "Unknown file format", Some(ErrorKind::BadRequest)),
        (200, "The file has more than 1000 pages", Some(ErrorKind::BadRequest)),
        (408, "The upload took too long", None),
        (413, "The file is too large", Some(ErrorKind::TooLarge)),
    ];
    let mut wrong = Vec::new();
    for (status, message, expected) in cases {
        let failure = Response::error(status, message).header("retry-after", "0");
        let server = Server::script([failure, reading(&["One"])]);
        let outcome = deepseek_at(&server).build().unwrap().ocr("a.pdf", b"%PDF").await;
        if outcome.as_ref().err().map(|error| error.kind()) != expected {
            wrong.push(format!("{message}: {outcome:?}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[tokio::test]
async fn a_reply_that_is_lost_after_the_upload_is_not_paid_for_again() {
    let cases = [
        ("broken", vec![bytes("\n"), Piece::Break], ErrorKind::Transport),
        ("cut off", vec![bytes("{\"pages\": [")], ErrorKind::Transport),
        ("only keep-alive lines", vec![bytes("\n\n")], ErrorKind::Unavailable),
        ("silent", vec![bytes("\n"), Piece::Hang], ErrorKind::Timeout),
    ];
    for (name, pieces, kind) in cases {
        let server = Server::script([Response::pieces(pieces), reading(&["One"])]);
        let client =
            deepseek_at(&server).stall_timeout(Duration::from_millis(200)).build().unwrap();

        let error = client.ocr("a.pdf", b"%PDF").await.unwrap_err();

        assert_eq!(error.kind(), kind, "{name}: {error}");
        assert!(error.to_string().contains("not retried"), "{name}: {error}");
        assert_eq!(server.requests().len(), 1, "{name}");
    }
}

/// The error of an OCR at `url`, with one retry allowed.
async fn error_at(url: String) -> deepseek_typed::Error {
    let builder = Client::builder().base_url(url).max_retries(1).deadline(Duration::from_secs(30));
    let client = builder.connect_timeout(Duration::from_millis(200)).build().unwrap();
    client.ocr("a.pdf", b"%PDF").await.unwrap_err()
}

#[tokio::test]
async fn a_connection_that_closes_before_any_response_is_not_retried() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            let mut upload = Vec::new();
            while !upload.ends_with(b"--\r\n") {
                upload.push(stream.read_u8().await.unwrap());
            }
        }
    });

    let error = error_at(url).await;

    assert_eq!(error.kind(), ErrorKind::Transport, "{error}");
    assert!(!error.to_string().contains("sent 2 times"), "{error}");
}

#[tokio::test]
async fn a_refused_connection_is_retried() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();

    let error = error_at(format!("http://{}", socket.local_addr().unwrap())).await;

    assert!(error.to_string().contains("sent 2 times"), "{error}");
}

#[cfg(any(feature = "rustls", feature = "native-tls"))]
#[tokio::test]
async fn a_connection_that_takes_too_long_to_make_is_retried() {
    // Nothing answers the TLS handshake.
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();

    let error = error_at(format!("https://{}", listener.local_addr().unwrap())).await;

    assert_eq!(error.kind(), ErrorKind::Timeout, "{error}");
    assert!(error.to_string().contains("sent 2 times"), "{error}");
}
