//! The `Mock` that users put in their own tests.

use deepseek_typed::testing::Mock;
use futures_util::{StreamExt, stream};

#[tokio::test]
async fn a_mock_answers_by_request_once_its_script_has_run_out() {
    let mock = Mock::new()
        .error(503, "busy")
        .respond(|request| request["messages"][1]["content"].as_str().unwrap().len());
    let texts = stream::iter(2..20).map(|len| (len, "x".repeat(len)));
    let results: Vec<_> = mock.client().extractor::<usize>().batch(texts, 8).collect().await;
    assert!(
        results.len() == 18 && results.into_iter().all(|(len, done)| done.unwrap().value == len)
    );
}
