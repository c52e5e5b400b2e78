//! Every kind of extraction request, and every way of asking again.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Cited, ErrorKind, Event, Image, Input, Mode, Step, Thinking};
use futures_util::{StreamExt, stream};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::judge::{Answer, Judge};
use crate::types::{enums, recursion};

#[derive(Debug, PartialEq, serde::Deserialize, JsonOutput)]
struct Count {
    count: u8,
}

#[derive(serde::Deserialize, JsonOutput)]
struct Nothing {}

fn answer(request: &Value, json: &str) -> Answer {
    let tool = request["tools"][0].get("function").unwrap_or(&request["tools"][0]);
    tool["name"].as_str().map_or_else(|| Answer::text(json), |name| Answer::call(name, json))
}

fn modes(api: Api) -> &'static [Mode] {
    &[Mode::Json, Mode::Tool, Mode::JsonSchema][..if api == Api::Chat { 2 } else { 3 }]
}

#[tokio::test]
async fn every_setting_survives_every_bad_reply() {
    const ROUND: usize = 7;
    let sent = AtomicUsize::new(0);
    let judge = Judge::start(move |request| {
        let step = sent.fetch_add(1, Ordering::SeqCst) % ROUND;
        let call = |id: &str| (id.to_owned(), "other".to_owned(), "{".to_owned());
        let mut answer = match step {
            0 => Answer::default(),
            1 => Answer::text("There is none."),
            2 => answer(request, r#"{"count": -1}"#),
            3 => Answer {
                calls: vec![call(""), call("call_0"), call("call_0"), call("call_example_0")],
                ..Answer::text("Well.")
            },
            4 => Answer { finish: "length", ..answer(request, r#"{"count": 1"#) },
            5 => Answer { finish: "length", ..Answer::text(&" ".repeat(99)) },
            _ => answer(request, r#"{"count": 3}"#),
        };
        answer.reasoning = [None, Some(String::new()), Some("Hm.".to_owned())][step % 3].clone();
        answer.to(request)
    });
    for api in [Api::Chat, Api::Responses] {
        let client = judge.client(api).build().unwrap();
        for (&mode, thinking) in modes(api).iter().flat_map(|mode| {
            [Thinking::Off, Thinking::Low, Thinking::High, Thinking::Max].map(|level| (mode, level))
        }) {
            for strict in [true, false] {
                let extractor = client
                    .extractor::<Count>()
                    .mode(mode)
                    .thinking(thinking)
                    .strict(strict)
                    .temperature(0.5);
                let extractor = extractor
                    .instructions("Count.")
                    .example("one", r#"{"count": 1}"#)
                    .max_attempts(9);
                let done = extractor.extract("three").await.unwrap();
                assert_eq!((done.value, done.attempts.len()), (Count { count: 3 }, ROUND));
                let last = extractor.stream("three").collect::<Vec<_>>().await.pop();
                assert!(
                    matches!(last, Some(Ok(Event::Done(done))) if done.attempts.len() == ROUND)
                );
            }
        }
    }
}

async fn in_every_mode<T: Schema + DeserializeOwned>(json: &'static str) {
    let judge = Judge::start(move |request| answer(request, json).to(request));
    for api in [Api::Chat, Api::Responses] {
        for (&mode, strict) in modes(api).iter().flat_map(|mode| [(mode, true), (mode, false)]) {
            let extractor =
                judge.client(api).build().unwrap().extractor::<T>().mode(mode).strict(strict);
            assert_eq!(extractor.extract("text").await.unwrap().attempts[0].repairs, []);
        }
    }
}

#[tokio::test]
async fn every_kind_of_root_is_accepted() {
    in_every_mode::<Vec<Count>>(r#"{"items": [{"count": 1}]}"#).await;
    in_every_mode::<Option<Count>>(r#"{"value": null}"#).await;
    in_every_mode::<Option<recursion::Chain>>(r#"{"value": {"id": 1, "next": null}}"#).await;
    in_every_mode::<Vec<recursion::Expr>>(r#"{"items": [{"Number": 1}]}"#).await;
    in_every_mode::<enums::Internal>(enums::Internal::EXAMPLE).await;
    in_every_mode::<f64>(r#"{"value": 1.5}"#).await;
    in_every_mode::<Vec<deepseek_typed::Quote>>(r#"{"items": ["text"]}"#).await;
    in_every_mode::<Cited<Option<Count>>>(r#"{"quote": "text", "value": null}"#).await;
    in_every_mode::<Nothing>("{}").await;
}

#[derive(Debug, serde::Deserialize, DeepSeekTool)]
struct Ticket {
    #[deepseek(choices = "queues")]
    queue: String,
    #[deepseek(choices = "queues")]
    also: Option<Vec<Cited<String>>>,
    #[deepseek(entries, choices = "queues")]
    by_day: BTreeMap<u8, String>,
    #[deepseek(verbatim, range(min = -0.01, exclusive_max = 1.000000000000000000001))]
    share: Cited<rust_decimal::Decimal>,
    parent: Option<Box<Ticket>>,
}

const TICKET: &str = r#"{"queue": "", "also": [{"quote": "is", "value": "a \"b\"\n"}], "by_day": [{"key": 1, "value": "退款"}],
    "share": {"quote": "1,00", "value": "1.0"}, "parent": null}"#;

#[tokio::test]
async fn choices_quotes_and_entries_are_accepted_in_every_mode_and_in_chats() {
    let queues =
        [("", "None"), ("a \"b\"\n", "\\ and\n\"more\""), ("退款", ""), ("<｜DSML｜>", "")];
    let judge = Judge::start(|request| answer(request, TICKET).to(request));
    for api in [Api::Chat, Api::Responses] {
        let client = judge.client(api).build().unwrap();
        for &mode in modes(api) {
            let done = client
                .extractor::<Ticket>()
                .mode(mode)
                .choices("queues", queues)
                .extract("It is 1,00.")
                .await
                .unwrap();
            let Ticket { queue, also, by_day, share, parent } = done.value;
            assert!(queue.is_empty() && also.is_some() && by_day[&1] == "退款" && parent.is_none());
            assert_eq!((share.quote.span(), &done.attempts[0].repairs[..]), (Some(6..10), &[][..]));
        }
        let mut chat = client.chat::<Ticket>().choices("queues", queues);
        chat.user("It is 1,00.").unwrap();
        assert!(matches!(chat.step().await.unwrap(), Step::Calls(calls) if calls.len() == 1));
    }
}

#[test]
fn foreign_types_refuse_what_they_would_misread() {
    fn refuses<T: Schema + DeserializeOwned>(text: &str) -> bool {
        deepseek_typed::parse::<T>(&format!("{{\"value\": \"{text}\"}}")).is_err()
    }
    assert!(
        refuses::<jiff::civil::DateTime>("2024-01-01T10:00:00+02:00")
            && refuses::<jiff::ZonedDateTime>("2024-01-01T10:00:00Z")
    );
    assert!(["1,5", "1e-30", "1.", "-"].into_iter().all(refuses::<rust_decimal::Decimal>));
}

#[test]
fn the_range_of_a_decimal_is_exact() {
    #[derive(serde::Deserialize, Schema)]
    struct Share(
        #[deepseek(range(min = -0.1, exclusive_max = 1.000000000000000000002))]
        rust_decimal::Decimal,
    );
    let takes = |text: &str| {
        deepseek_typed::parse(&format!("{{\"value\": \"{text}\"}}"))
            .is_ok_and(|Share(share)| share.to_string() == text)
    };
    assert!(["-0.10", "0", "1.000000000000000000001"].into_iter().all(takes));
    assert!(!["-0.100000000000000000001", "1.000000000000000000002", "10"].into_iter().any(takes));
    assert!(
        Share::SCHEMA.contains("at least -0.1; below 1.000000000000000000002")
            && deepseek_typed::parse::<Share>(Share::EXAMPLE).is_ok()
    );
}

#[tokio::test]
async fn images_batches_and_blocking_calls_are_accepted() {
    let judge = Judge::start(|request| answer(request, r#"{"count": 2}"#).to(request));
    let input = Input::new("How many?")
        .image(Image::url("https://example.com/a.png"))
        .image(Image::bytes(b"\x89PNG\r\n\x1a\n", "image/png"));
    for api in [Api::Chat, Api::Responses] {
        let extractor = judge.client(api).build().unwrap().extractor::<Count>();
        assert_eq!(extractor.extract(input.clone()).await.unwrap_err().kind(), ErrorKind::Config);
        let extractor = extractor.model("deepseek-flash");
        let inputs = stream::iter([
            (0, input.clone()),
            (1, "?".into()),
            (2, Image::url("http://example.com/b.gif").into()),
        ]);
        assert_eq!(
            extractor
                .batch(inputs, 2)
                .map(|(_, done)| done.unwrap().value.count)
                .collect::<Vec<_>>()
                .await,
            [2, 2, 2]
        );

        let client = judge.client(api).build().unwrap();
        let thread = std::thread::spawn(move || Count::extract_blocking(&client, "two"));
        assert_eq!(
            tokio::task::spawn_blocking(|| thread.join()).await.unwrap().unwrap().unwrap().count,
            2
        );
    }
}
