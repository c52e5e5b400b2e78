//! A rerun does not pay again, or the caller is told that it will.

use std::fs;
use std::time::Duration;

use deepseek_typed::documents::Chunks;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Event, Usage};
use futures_util::{FutureExt, StreamExt};
use serde_json::json;

use crate::budget_hangs::{PRO, both_runtimes, must_end, until};
use crate::caching::{caching_client, entries, fresh_folder};
use crate::chats::{OSLO, Tools};
use crate::server::{Piece, Response, Server};
use crate::{Count, THREE, deepseek_at};

const LONG_TEXT: &str = "Four hinges came on Monday.\n\nNine bolts came on Tuesday.";

#[tokio::test]
async fn a_rerun_of_a_long_text_sends_nothing_for_a_chunk_that_was_halved() {
    let cut_off = || json!({"content": r#"{"items": [4"#});
    let too_long = [
        ("cut-off", Mock::new().message(cut_off(), "length")),
        ("cut-off-correction", Mock::new().reply("No.").message(cut_off(), "length")),
        ("overlong", Mock::new().error(400, "maximum context length")),
    ];
    for (name, mock) in too_long {
        let mock = mock.reply(r#"{"items": [4]}"#).reply(r#"{"items": [9]}"#);
        let extractor = caching_client(&mock, &fresh_folder(name)).extractor::<Vec<u8>>();
        for _run in 0..3 {
            // The script covers one run, so a request of a rerun would fail.
            let found = extractor.extract_long(LONG_TEXT, Chunks::new(100)).await;
            assert_eq!(found.into_result().unwrap(), [4, 9], "{name}");
        }
    }
}

#[tokio::test]
async fn a_chunk_that_is_too_short_to_halve_is_asked_for_again() {
    let mock = Mock::new().message(json!({"content": "{"}), "length").reply(r#"{"items": [4]}"#);
    let extractor = caching_client(&mock, &fresh_folder("unhalved")).extractor::<Vec<u8>>();

    assert_eq!(extractor.extract_long("Four.", Chunks::new(100)).await.failures().len(), 1);
    assert_eq!(extractor.extract_long("Four.", Chunks::new(100)).await.items(), [4]);
}

#[tokio::test]
async fn a_batch_that_is_dropped_during_a_correction_keeps_the_first_reply() {
    let hang = Response::pieces(vec![Piece::Hang]);
    let server = Server::script([Response::content("No."), hang, Response::content(THREE)]);
    let client = deepseek_at(&server).cache(fresh_folder("dropped")).build().unwrap();
    let extractor = client.extractor::<Count>();

    let correction_is_sent = async {
        while server.requests().len() < 2 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        _ = extractor.batch([(0, "three")], 1).count() => panic!("the correction has no reply"),
        () = must_end(correction_is_sent) => {}
    }

    let done = extractor.extract("three").await.unwrap();
    let cached: Vec<bool> = done.attempts.iter().map(|attempt| attempt.cached).collect();
    assert_eq!(cached, [true, false]);
}

#[tokio::test]
async fn a_spent_budget_does_not_end_a_rerun_while_cached_texts_remain() {
    let folder = fresh_folder("spent-rerun");
    let mock = Mock::new().usage(Usage { output: 9, ..Usage::default() }).respond(|_| THREE);
    let text = |key: u32| (key, format!("text {key}"));
    let first_run = caching_client(&mock, &folder).extractor::<Count>();
    first_run.batch((50..100).map(text), 4).count().await;

    let client = mock.client_with(Client::builder().cache(&folder).budget(0.0, PRO)).unwrap();
    let endless = (0..u32::MAX).map(text);
    let results: Vec<_> = client.extractor::<Count>().batch(endless, 4).collect().await;

    assert_eq!(results.iter().filter(|(_, result)| result.is_ok()).count(), 50);
    assert_eq!(results.last().unwrap().1.as_ref().unwrap_err().kind(), ErrorKind::Budget);
    assert!(results.len() < 1200, "{} results", results.len());
}

/// Not even root can make a file in `/proc`.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_written_is_an_error_when_the_client_is_built() {
    let error = Mock::new().client_with(Client::builder().cache("/proc")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("cannot write to the `cache` folder /proc"), "{error}");
}

#[tokio::test]
async fn a_write_that_fails_later_is_a_warning_on_the_result() {
    let folder = fresh_folder("removed");
    let client = caching_client(&Mock::new().respond(|_| r#"{"items": [4]}"#), &folder);
    fs::remove_dir(&folder).unwrap();

    let extractor = client.extractor::<Vec<u8>>();
    let done = extractor.extract("four").await.unwrap();
    let found = extractor.extract_long(LONG_TEXT, Chunks::new(30)).await;
    let mut chat = client.chat::<()>();
    let events = chat.stream("Hi.", |()| async { Ok::<_, String>(()) });
    let Some(Ok(Event::Done(said))) = events.collect::<Vec<_>>().await.pop() else {
        panic!("the chat has no answer");
    };

    for warnings in [done.warnings(), found.warnings(), said.warnings()] {
        let about_cache = warnings.iter().filter(|it| it.message.contains("not stored in the"));
        assert_eq!(about_cache.count(), 1, "{warnings:?}");
    }
}

#[tokio::test]
async fn a_header_that_may_be_secret_reaches_neither_an_error_nor_the_disk() {
    let folder = fresh_folder("gateway-key");
    let mock = Mock::new().error(401, "open-sesame has expired").reply(r#"["open-sesame"]"#);
    let settings = Client::builder().cache(&folder).header("X-Gateway-Key", "open-sesame");
    let extractor = mock.client_with(settings).unwrap().extractor::<Vec<String>>();

    let error = extractor.extract("a").await.unwrap_err();
    assert!(error.to_string().contains("[a secret] has expired"), "{error}");
    let done = extractor.extract("b").await.unwrap();
    assert!(done.warnings()[0].message.contains("not stored in the"));

    let [stored_error] = &entries(&folder)[..] else { panic!("expected one entry") };
    assert!(!fs::read_to_string(stored_error).unwrap().contains("open-sesame"));
}

#[test]
fn a_batch_that_is_dropped_keeps_the_replies_that_it_has_not_read() {
    for (name, runtime) in ["unread-1", "unread-2"].into_iter().zip(both_runtimes()) {
        runtime.block_on(must_end(async {
            let pause = || Piece::Pause(Duration::from_millis(50));
            let server = Server::recording(move |_| Response::content(THREE).after(pause()));
            let settings = deepseek_at(&server).cache(fresh_folder(name));
            let client = settings.budget(1.0, PRO).build().unwrap();
            let texts = || (0..8).map(|key| (key, format!("text {key}")));

            let mut results = client.extractor::<Count>().batch(texts(), 8);
            while server.requests().len() < 8 {
                results.next().now_or_never();
                tokio::task::yield_now().await;
            }
            until(|| client.spent().output == 8 * 5).await;
            drop(results);

            assert_eq!(client.extractor::<Count>().batch(texts(), 8).count().await, 8);
            assert_eq!(server.requests().len(), 8, "{name}");
        }));
    }
}

#[tokio::test]
async fn a_reply_that_redaction_would_damage_is_not_stored_in_silence() {
    for value in ["8765", "stop", "content"] {
        let folder = fresh_folder(&format!("damaged-by-{value}"));
        let choice = json!({"message": {"content": THREE}, "finish_reason": "stop"});
        let mock = Mock::new().response(200, json!({"created": 1798765432, "choices": [choice]}));
        let settings = Client::builder().cache(&folder).header("X-Session-Id", value);
        let extractor = mock.client_with(settings).unwrap().extractor::<Count>();

        let done = extractor.extract("three").await.unwrap();
        assert!(done.warnings()[0].message.contains("not stored in the"), "{value}");
        assert!(entries(&folder).is_empty(), "{value}");
    }
}

#[tokio::test]
async fn a_chat_warns_of_a_write_that_failed_at_any_step_of_its_latest_turn() {
    let folder = fresh_folder("removed-in-chat");
    let mock = Mock::new().reply("Hi.").reply("Hi again.").call("weather", OSLO).respond(|_| "Ok.");
    let mut chat = caching_client(&mock, &folder).chat::<Tools>();
    let mut plain = caching_client(&mock, &folder).chat::<()>();
    fs::remove_dir(&folder).unwrap();

    plain.say("Hello.").await.unwrap();
    assert!(plain.warnings()[0].message.contains("not stored in the"));
    plain.user("Hello again.").unwrap();
    plain.step().await.unwrap();
    assert_eq!(plain.warnings().len(), 1);

    // Only the call is not stored, since the folder is back for the answer.
    let restore_folder = |_| async { fs::create_dir(&folder) };
    chat.send("How warm is it?", restore_folder).await.unwrap();
    assert_eq!(chat.warnings().len(), 1);
    chat.send("Thanks.", restore_folder).await.unwrap();
    assert!(chat.warnings().is_empty());
}
