//! The cache, and replays from it.

use std::fs;
use std::path::{Path, PathBuf};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Event, Extractor};
use futures_util::StreamExt;
use serde_json::json;

use crate::chats::{OSLO, Tools, run};
use crate::server::{Response, Server};
use crate::{Count, KEY, THREE, deepseek_at};

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache").join(name);
    let _ = fs::remove_dir_all(&folder);
    folder
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn caching(mock: &Mock, folder: &Path) -> Client {
    mock.client_with(Client::builder().cache(folder)).unwrap()
}

#[tokio::test]
async fn extractions_streams_and_chats_replay_with_no_key() {
    let folder = folder("replay");
    let mock = Mock::new()
        .error(503, "busy")
        .error(400, "no max_tokens")
        .reply("Three.")
        .reply(THREE)
        .reply(THREE)
        .call("weather", OSLO)
        .reply("Cold.");
    let replay = Client::builder().replay(&folder).build().unwrap();
    for (client, cached) in
        [(caching(&mock, &folder), false), (caching(&mock, &folder), true), (replay.clone(), true)]
    {
        let done = client.extractor::<Count>().extract("three").await.unwrap();
        assert_eq!(
            done.attempts.iter().map(|attempt| attempt.cached).collect::<Vec<_>>(),
            [cached; 2]
        );
        let events: Vec<_> =
            client.extractor::<Count>().stream("three").map(Result::unwrap).collect().await;
        assert!(
            matches!(&events[..], [Event::Text(_), Event::Snapshot(_), Event::Done(done)] if done.value.count == 3)
        );
        assert_eq!(client.chat::<Tools>().send("Weather?", run).await.unwrap(), "Cold.");
    }
    assert_eq!(mock.requests().len(), 7);
    let miss = Count::extract(&replay, "four\nthings").await.unwrap_err();
    assert!(
        miss.kind() == ErrorKind::Config && miss.to_string().contains("\"four things\""),
        "{miss}"
    );
}

#[tokio::test]
async fn whatever_changes_the_answer_changes_the_key() {
    let (folder, mock) = (folder("keys"), Mock::new().respond(|_| THREE));
    let at = |url| Client::builder().base_url(url).cache(&folder);
    let clients = [
        at("http://a/v1"),
        at("http://b/v1"),
        at("http://a/v2"),
        at("http://a/v1?v=2"),
        at("http://a/v1").header("X-Route", "eu"),
    ];
    let same = [at("http://a/v1/?key=1").api_key(KEY).header("api-key", "other")];
    let options: [fn(Extractor<Count>) -> _; 4] =
        [|ex| ex, |ex| ex.model("m"), |ex| ex.temperature(1), |ex| ex.instructions("Count.")];
    for client in clients.into_iter().chain(same) {
        for option in options {
            option(mock.client_with(client.clone()).unwrap().extractor())
                .extract("three")
                .await
                .unwrap();
        }
    }
    assert_eq!((mock.requests().len(), entries(&folder).len()), (20, 20));
}

#[tokio::test]
async fn a_failure_is_not_kept() {
    let (folder, mock) = (folder("failure"), Mock::new().reply("No.").respond(|_| THREE));
    let extractor = caching(&mock, &folder).extractor::<Count>().max_attempts(1);
    assert!(extractor.extract("three").await.is_err() && entries(&folder).is_empty());
    extractor.extract("three").await.unwrap();
    // A stored reply that a new check refuses is asked for again by the next run.
    assert!(extractor.check(|_| Err("no")).extract("three").await.is_err());
    assert!(mock.requests().len() == 2 && entries(&folder).is_empty());
}

#[tokio::test]
async fn a_torn_or_changed_entry_is_never_a_value() {
    let (folder, mock) = (folder("torn"), Mock::new().respond(|_| THREE));
    let (client, replay) =
        (caching(&mock, &folder), Client::builder().replay(&folder).build().unwrap());
    Count::extract(&client, "three").await.unwrap();
    let path = entries(&folder).remove(0);
    let whole = fs::read_to_string(&path).unwrap();
    let damaged =
        (0..whole.len()).map(|end| whole[..end].to_owned()).chain([whole.replace(": 3", ": 4")]);
    for entry in damaged {
        fs::write(&path, entry).unwrap();
        assert!(
            Count::extract(&replay, "three").await.unwrap_err().to_string().contains("damaged")
        );
        assert_eq!(Count::extract(&client, "three").await.unwrap().count, 3);
        assert_eq!(fs::read_to_string(&path).unwrap(), whole);
    }
}

#[tokio::test]
async fn no_secret_reaches_the_disk() {
    let folder = folder("secrets");
    let split = [r#"{"value": "sk-0123"#, r#"456789abcdef"}"#].map(|text| json!({"content": text}));
    let server = Server::script([
        Response::message(json!({"content": THREE, "debug": KEY}), "stop"),
        Response::deltas(split, "stop"),
    ]);
    let client = deepseek_at(&server).cache(&folder).build().unwrap();
    Count::extract(&client, format!("three, {KEY}")).await.unwrap();
    client
        .extractor::<String>()
        .stream("the key")
        .for_each(async |event| drop(event.unwrap()))
        .await;
    let [entry] = &entries(&folder)[..] else { panic!() };
    assert!(!fs::read_to_string(entry).unwrap().contains("sk-"));
}

#[test]
fn an_entry_of_version_1_opens() {
    // Never edit the fixture. A chat has no prompt of ours, so its key must never change either.
    let client = Client::builder()
        .replay(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/cache-v1"))
        .build()
        .unwrap();
    let answer = client.chat::<()>().send_blocking("Hello.", |()| Ok::<_, String>(()));
    assert_eq!(answer.unwrap(), "Good day.");
}
