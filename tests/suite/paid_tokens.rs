//! `paid()` on the results that add up many extractions.

use deepseek_typed::Usage;
use deepseek_typed::documents::Chunks;
use deepseek_typed::eval::Report;
use deepseek_typed::testing::Mock;

use crate::caching::{caching_client, fresh_folder};

/// A mock whose replies take 10 output tokens, and are invalid for a text that starts with `Bad`.
fn mock() -> Mock {
    Mock::new().usage(Usage { output: 10, ..Usage::default() }).respond(|request| {
        let text = request["messages"][1]["content"].as_str().unwrap();
        if text.starts_with("Bad") { r#"{"items": [0.5]}"# } else { r#"{"items": [7]}"# }
    })
}

#[tokio::test]
async fn a_rerun_of_a_long_text_pays_only_for_the_chunk_that_failed() {
    let client = caching_client(&mock(), &fresh_folder("paid for chunks"));
    let extractor = client.extractor::<Vec<u8>>().max_attempts(1);
    let run = || extractor.extract_long("Good words.\n\nBad words.", Chunks::new(16));

    assert_eq!(run().await.paid().output, 20);
    let again = run().await;
    assert_eq!(again.paid().output, 10);
    assert_eq!(again.into_parts().2.output, 20);
}

#[tokio::test]
async fn a_rerun_of_an_evaluation_pays_only_for_the_case_that_failed() {
    let client = caching_client(&mock(), &fresh_folder("paid for cases"));
    let extractor = client.extractor::<Vec<u8>>().max_attempts(1);
    let run = || extractor.evaluate([("Good", vec![7]), ("Bad", vec![7])], 1);

    let first = run().await;
    assert_eq!(first.paid().output, 20);
    assert!(!first.to_string().contains("paid for"));

    let stored = serde_json::to_string(&run().await).unwrap();
    let again: Report = serde_json::from_str(&stored).unwrap();
    assert_eq!([again.usage.output, again.paid().output], [20, 10]);
    assert!(again.to_string().contains("paid for: 0 in (0 from the server's cache), 10 out"));
}

#[test]
fn a_report_of_version_1_counts_all_its_tokens_as_paid() {
    let mut report: Report =
        serde_json::from_str(include_str!("../fixtures/report-v1.json")).unwrap();
    report.usage.output = 7;
    assert_eq!(report.paid(), report.usage);
    assert!(!report.to_string().contains("paid for"));
}
