//! What the cache keeps of an extraction that fails, for a rerun and for a replay.

use std::path::Path;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Reject, Usage};

use crate::caching::{caching_client, fresh_folder, replaying_client};
use crate::{Count, THREE};

#[tokio::test]
async fn a_check_that_aborts_costs_no_reply() {
    let folder = fresh_folder("aborted");
    let mock = Mock::new().usage(Usage { output: 9, ..Usage::default() }).respond(|_| THREE);
    let client = caching_client(&mock, &folder);
    let extractor = client.extractor::<Count>();
    extractor.extract("stored before").await.unwrap();

    let in_outage = extractor.clone().check_async(|_| async { Err(Reject::abort("no database")) });
    for text in ["stored before", "new"] {
        assert_eq!(in_outage.extract(text).await.unwrap_err().kind(), ErrorKind::Aborted);

        let rerun = extractor.extract(text).await.unwrap();
        assert_eq!(rerun.usage.output, 9);
        assert_eq!(rerun.paid(), Usage::default());
    }
    assert_eq!(mock.requests().len(), 2);
    assert_eq!(client.spent().output, 18);
}

#[tokio::test]
async fn a_rerun_after_an_outage_goes_on_from_the_last_reply() {
    let folder = fresh_folder("outage");
    let mock = Mock::new().reply("Three.").error(402, "Insufficient Balance").reply(THREE);
    let extractor = caching_client(&mock, &folder).extractor::<Count>();
    assert_eq!(extractor.extract("three").await.unwrap_err().kind(), ErrorKind::Balance);

    let done = extractor.extract("three").await.unwrap();
    let cached: Vec<bool> = done.attempts.iter().map(|attempt| attempt.cached).collect();
    assert_eq!(cached, [true, false]);
}

#[tokio::test]
async fn a_failure_replays_as_it_happened_and_a_rerun_asks_again() {
    let failures = [
        ("invalid", Mock::new().reply("No.").reply("{}").reply("No.")),
        ("refused", Mock::new().reply("No.").error(400, "maximum context length")),
        ("unauthorised", Mock::new().error(401, "Authentication Fails")),
    ];
    for (name, mock) in failures {
        let folder = fresh_folder(name);
        let client = caching_client(&mock, &folder);
        let recorded = Count::extract(&client, "three").await.unwrap_err();

        let replayed = Count::extract(&replaying_client(&folder), "three").await.unwrap_err();
        assert_eq!(format!("{replayed:?}"), format!("{recorded:?}"));
        assert_eq!(replayed.status(), recorded.status());
        assert_eq!(replayed.attempts().len(), recorded.attempts().len());

        let _ = mock.reply(THREE);
        assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3, "{name}");
        assert_eq!(Count::extract(&replaying_client(&folder), "three").await.unwrap().count, 3);
    }
}

#[tokio::test]
async fn the_failures_in_the_fixture_replay() {
    // Never edit the fixture. A chat has no prompt of ours, so its keys must never change either.
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/cache-failures-v1");
    let say = async |text| replaying_client(&fixture).chat::<()>().say(text).await.unwrap_err();

    assert_eq!(say("Filtered.").await.kind(), ErrorKind::Filtered);
    assert_eq!(say("Unpaid.").await.kind(), ErrorKind::Balance);
}
