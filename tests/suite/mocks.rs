//! The `Mock` that users put in their own tests.

use deepseek_typed::testing::Mock;
use futures_util::{StreamExt, stream};

#[tokio::test]
async fn a_mock_answers_by_request_once_its_script_has_run_out() {
    let mock = Mock::new().error(503, "busy").respond(|request| {
        let text = request["messages"][1]["content"].as_str().unwrap();
        text.len()
    });
    let texts = stream::iter(2..20).map(|len| (len, "x".repeat(len)));

    let results: Vec<_> = mock.client().extractor::<usize>().batch(texts, 8).collect().await;

    assert_eq!(results.len(), 18);
    for (len, result) in results {
        assert_eq!(result.unwrap().value, len);
    }
}
