//! An input with nothing to read, as the text of a scanned PDF is.

use deepseek_typed::documents::{Chunks, Pages};
use deepseek_typed::testing::Mock;
use deepseek_typed::{Error, ErrorKind, Image, Input, Session};
use futures_util::StreamExt;

fn points_to_ocr(error: &Error) -> bool {
    error.kind() == ErrorKind::Config && error.to_string().contains("OCR")
}

fn mock() -> Mock {
    Mock::new().respond(|_| r#"{"items": [1]}"#)
}

#[tokio::test]
async fn a_blank_text_is_refused_and_not_sent() {
    let mock = mock();
    let extractor = mock.client().extractor::<Vec<u8>>();
    for text in ["", "\u{c}", "\u{feff} \r\n\u{c}\u{c}\0"] {
        assert!(points_to_ocr(&extractor.extract(text).await.unwrap_err()));
        assert!(points_to_ocr(&Session::<Vec<u8>>::builder().start(text).err().unwrap()));

        let found = extractor.extract_long(text, Chunks::new(100)).await;
        assert!(points_to_ocr(&found.into_result().unwrap_err()));
    }
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn an_image_needs_no_text() {
    let input = Input::new("\u{c}").image(Image::url("https://example.com/scan.png"));
    let extractor = mock().client().extractor::<Vec<u8>>().model("deepseek-flash");
    assert_eq!(extractor.extract(input).await.unwrap().value, [1]);
}

#[tokio::test]
async fn in_a_batch_a_blank_text_fails_alone() {
    let mut texts = vec!["\u{c}"; 30];
    texts.push("One hinge.");
    let extractor = mock().client().extractor::<Vec<u8>>();

    let results: Vec<_> = extractor.batch(texts.into_iter().enumerate(), 1).collect().await;

    let (last, blanks) = results.split_last().unwrap();
    assert_eq!(last.1.as_ref().unwrap().value, [1]);
    assert!(blanks.iter().all(|(_, result)| result.as_ref().is_err_and(points_to_ocr)));
}

#[tokio::test]
async fn blank_pages_are_reported_and_cost_the_others_nothing() {
    let pages = Pages::new(["One hinge.", &" \n".repeat(200), "\u{c}", "One bolt."]);
    assert_eq!((pages.blank(), pages.incomplete()), (vec![2, 3], vec![2, 3]));

    let found = mock().client().extractor::<Vec<u8>>().extract_long(&pages, Chunks::new(50)).await;
    assert!(found.failures().is_empty());
}
