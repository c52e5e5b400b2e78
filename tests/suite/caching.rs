//! The cache of replies on disk, and replays from it.

use std::fs;
use std::path::{Path, PathBuf};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ClientBuilder, ErrorKind, Event, Extractor};
use futures_util::StreamExt;
use serde_json::json;

use crate::chats::{OSLO, Tools, run};
use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

/// A path for one test's cache, with nothing left there from an earlier run.
pub fn fresh_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    folder
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn has_only_failures(folder: &Path) -> bool {
    entries(folder).iter().all(|path| path.to_string_lossy().ends_with(".failed.json"))
}

pub fn caching_client(mock: &Mock, folder: &Path) -> Client {
    mock.client_with(Client::builder().cache(folder)).unwrap()
}

/// A client that has no key and answers only from the cache.
pub fn replaying_client(folder: &Path) -> Client {
    Client::builder().replay(folder).build().unwrap()
}

/// Runs an extraction, a stream and a chat, and gives `cached` for each attempt of the extraction.
async fn extract_stream_and_chat(client: &Client) -> Vec<bool> {
    let extractor = client.extractor::<Count>();
    let extracted = extractor.extract("three").await.unwrap();

    let events: Vec<_> = extractor.stream("three").map(Result::unwrap).collect().await;
    let [Event::Text(_), Event::Snapshot(_), Event::Done(streamed)] = &events[..] else {
        panic!("unexpected events: {events:?}");
    };
    assert_eq!(streamed.value.count, 3);

    assert_eq!(client.chat::<Tools>().send("Weather?", run).await.unwrap(), "Cold.");

    extracted.attempts.iter().map(|attempt| attempt.cached).collect()
}

#[tokio::test]
async fn extractions_streams_and_chats_replay_with_no_key() {
    let folder = fresh_folder("replay");
    let mock = Mock::new()
        // The extraction meets a retry, a refused field and a rejected reply.
        .error(503, "busy")
        .error(400, "no max_tokens")
        .reply("Three.")
        .reply(THREE)
        // The stream.
        .reply(THREE)
        // The chat.
        .call("weather", OSLO)
        .reply("Cold.");
    let first = caching_client(&mock, &folder);
    let second = caching_client(&mock, &folder);
    let replay = replaying_client(&folder);

    assert_eq!(extract_stream_and_chat(&first).await, [false, false]);
    assert_eq!(extract_stream_and_chat(&second).await, [true, true]);
    assert_eq!(extract_stream_and_chat(&replay).await, [true, true]);
    assert_eq!(mock.requests().len(), 7);

    let miss = Count::extract(&replay, "four\nthings").await.unwrap_err();
    assert_eq!(miss.kind(), ErrorKind::Config, "{miss}");
    assert!(miss.to_string().contains("\"four things\""), "{miss}");
}

/// Extracts four times with a client from `builder`, each time with different options.
async fn extract_with_four_options(mock: &Mock, builder: ClientBuilder) {
    let options: [fn(Extractor<Count>) -> Extractor<Count>; 4] = [
        |extractor| extractor,
        |extractor| extractor.model("m"),
        |extractor| extractor.temperature(1),
        |extractor| extractor.instructions("Count."),
    ];
    for set_option in options {
        let client = mock.client_with(builder.clone()).unwrap();
        set_option(client.extractor()).extract("three").await.unwrap();
    }
}

#[tokio::test]
async fn whatever_can_change_the_answer_has_its_own_entry_but_a_credential_has_not() {
    let folder = fresh_folder("keys");
    let mock = Mock::new().respond(|_| THREE);
    let builder_for = |url| Client::builder().base_url(url).cache(&folder);

    let different_servers = [
        builder_for("http://a/v1"),
        builder_for("http://b/v1"),
        builder_for("http://a/v2"),
        builder_for("http://a/v1?v=2"),
        builder_for("http://a/v1").header("X-Route", "eu"),
    ];
    for builder in different_servers {
        extract_with_four_options(&mock, builder).await;
    }
    assert_eq!(entries(&folder).len(), 5 * 4);

    let first_with_credentials =
        builder_for("http://a/v1/?key=1").api_key(KEY).header("api-key", "other");
    extract_with_four_options(&mock, first_with_credentials).await;
    assert_eq!(entries(&folder).len(), 5 * 4);
    assert_eq!(mock.requests().len(), 5 * 4);
}

#[tokio::test]
async fn a_failure_is_not_kept_for_a_rerun() {
    let folder = fresh_folder("failure");
    let mock = Mock::new().reply("No.").respond(|_| THREE);
    let extractor = caching_client(&mock, &folder).extractor::<Count>().max_attempts(1);

    assert!(extractor.extract("three").await.is_err());
    assert!(has_only_failures(&folder));

    // A stored reply that a new check rejects becomes a failure, so that the next run asks again.
    extractor.extract("three").await.unwrap();
    assert!(extractor.check(|_| Err("no")).extract("three").await.is_err());
    assert_eq!(mock.requests().len(), 2);
    assert!(has_only_failures(&folder));
}

#[tokio::test]
async fn a_torn_or_changed_entry_fails_a_replay_and_is_replaced_by_a_live_client() {
    let folder = fresh_folder("torn");
    let client = caching_client(&Mock::new().respond(|_| THREE), &folder);
    let replay = replaying_client(&folder);
    Count::extract(&client, "three").await.unwrap();
    let path = entries(&folder).remove(0);
    let whole = fs::read_to_string(&path).unwrap();

    let mut damaged_entries: Vec<_> = (0..whole.len()).map(|end| whole[..end].to_owned()).collect();
    damaged_entries.push(whole.replace(": 3", ": 4"));

    for damaged in damaged_entries {
        fs::write(&path, damaged).unwrap();

        let error = Count::extract(&replay, "three").await.unwrap_err();
        assert!(error.to_string().contains("damaged"), "{error}");

        assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
        assert_eq!(fs::read_to_string(&path).unwrap(), whole);
    }
}

#[tokio::test]
async fn no_secret_reaches_the_disk() {
    let folder = fresh_folder("secrets");
    let key_in_two_pieces =
        [json!({"content": r#"{"value": "sk-0123"#}), json!({"content": r#"456789abcdef"}"#})];
    let server = Server::script([
        Response::message(json!({"content": THREE, "debug": KEY}), "stop"),
        Response::deltas(key_in_two_pieces, "stop"),
    ]);
    let client = deepseek_at(&server).cache(&folder).build().unwrap();

    Count::extract(&client, format!("three, {KEY}")).await.unwrap();
    let mut events = client.extractor::<String>().stream("the key");
    while let Some(event) = events.recv().await {
        event.unwrap();
    }

    // Only one of the two replies is stored, and that one without the key.
    let entries = entries(&folder);
    assert_eq!(entries.len(), 1);
    assert!(!fs::read_to_string(&entries[0]).unwrap().contains("sk-"));
}

#[test]
fn an_entry_of_version_1_opens() {
    // Never edit the fixture. A chat has no prompt of ours, so its key must never change either.
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/cache-v1");
    let mut chat = replaying_client(&fixture).chat::<()>();

    let answer = chat.send_blocking("Hello.", |()| Ok::<_, String>(())).unwrap();

    assert_eq!(answer, "Good day.");
}
