//! `Checked<T>` in an extraction: a bad part is asked for again, and the best reply is kept.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Api, Checked, Error, ErrorKind, Event, Extracted, Mode, Reject, Session};
use serde_json::json;

type Counts = Vec<Checked<u8>>;

fn items(items: &str) -> String {
    format!(r#"{{"items": [{items}]}}"#)
}

/// A mock that gives these lists, one for each request.
fn mock_of(lists: &[&str]) -> Mock {
    lists.iter().fold(Mock::new(), |mock, list| mock.reply(items(list)))
}

async fn extract(mock: &Mock) -> Result<Extracted<Counts>, Error> {
    mock.client().extractor::<Counts>().extract("some counts").await
}

/// Each valid count as its digits, and each invalid one as `!` and its JSON.
fn shown(counts: &Counts) -> String {
    let show = |count: &Checked<u8>| match count {
        Checked::Valid(count) => count.to_string(),
        Checked::Invalid(part) => format!("!{}", part.json()),
    };
    counts.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn a_bad_part_is_asked_for_again_first() {
    let done = extract(&mock_of(&["4, 300", "4, 30"])).await.unwrap();
    assert_eq!(shown(&done.value), "4 30");
    assert!(done.problems().is_empty());
    assert_eq!(done.attempts[0].problems[0].path, "items[1]");
}

#[tokio::test]
async fn when_the_attempts_run_out_the_good_parts_are_kept_in_every_mode() {
    let reply = items("4, 300");
    for mode in [Mode::Json, Mode::Tool, Mode::JsonSchema] {
        let mut mock = Mock::new();
        for _ in 0..3 {
            mock =
                if mode == Mode::Tool { mock.call("answer", &reply) } else { mock.reply(&reply) };
        }
        let client = mock.client_with(Client::builder().api(Api::Responses)).unwrap();
        let done = client.extractor::<Counts>().mode(mode).extract("counts").await.unwrap();

        assert_eq!(shown(&done.value), "4 !300");
        assert_eq!(done.attempts.len(), 3);
        assert_eq!(done.problems(), done.value[1].invalid().unwrap().problems());
    }
}

#[tokio::test]
async fn a_later_reply_loses_nothing_that_an_earlier_one_gave() {
    let cases = [
        ("worse", ["4, 5, 300", "4, 500, 300", "400, 500, 300"], "4 5 !300"),
        ("unreadable", ["4, 5, 300", "4, 5,,", "}"], "4 5 !300"),
        ("only the corrected row", ["4, 5, 300", "30", "30"], "4 5 !300"),
        ("one mended and one spoilt", ["4, 5, 300", "4, 500, 30", ""], "4 5 !300"),
        ("better", ["4, 500, 300", "4, 5, 300", "4, 500, 300"], "4 5 !300"),
        ("rows that have moved", ["4, 300", "300, 4", "300, 4"], "4 !300"),
        ("the bad row dropped", ["4, 5, 300", "4, 5", ""], "4 5"),
    ];
    for (name, lists, expected) in cases {
        assert_eq!(shown(&extract(&mock_of(&lists)).await.unwrap().value), expected, "{name}");
    }
}

#[tokio::test]
async fn a_later_failure_loses_nothing_either() {
    let cut_off = json!({"content": items("4, 5, 30")});
    let endings = [
        mock_of(&["4, 300"]).error(400, "bad request"),
        mock_of(&["4, 300"]).message(json!({"content": ""}), "content_filter"),
        mock_of(&["4, 300"]).message(cut_off.clone(), "length").message(cut_off, "length"),
    ];
    for mock in endings {
        assert_eq!(shown(&extract(&mock).await.unwrap().value), "4 !300");
    }
}

#[tokio::test]
async fn a_reply_that_is_cut_off_is_never_kept() {
    let mock = Mock::new().message(json!({"content": items("4, 300")}), "length");
    let extractor = mock.client().extractor::<Counts>().max_attempts(1);
    assert_eq!(extractor.extract("counts").await.unwrap_err().kind(), ErrorKind::Truncated);
}

#[tokio::test]
async fn a_value_with_invalid_parts_must_still_pass_the_callers_checks() {
    let extractor = || mock_of(&["4, 300"]).client().extractor::<Counts>().max_attempts(1);

    let plain = extractor().check(|_| Err("no")).extract("counts").await;
    assert_eq!(plain.unwrap_err().kind(), ErrorKind::Invalid);

    let waiting = extractor().check_async(|_| async { Err(Reject::ask_again("no")) });
    assert_eq!(waiting.extract("counts").await.unwrap_err().kind(), ErrorKind::Invalid);
}

#[tokio::test]
async fn a_check_that_aborts_is_not_hidden_by_an_earlier_reply() {
    let client = mock_of(&["4, 300", "4, 30"]).client();
    let extractor = client.extractor::<Counts>().check_async(|counts| {
        let is_whole = counts.iter().all(|count| count.valid().is_some());
        async move { if is_whole { Err(Reject::abort("the database is down")) } else { Ok(()) } }
    });
    assert_eq!(extractor.extract("counts").await.unwrap_err().kind(), ErrorKind::Aborted);
}

#[test]
fn a_session_gives_the_good_parts_at_its_last_attempt_or_when_the_caller_gives_up() {
    let after_one_reply = || {
        let mut session = Session::<Counts>::builder().max_attempts(2).start("counts").unwrap();
        session.request().unwrap();
        assert!(session.receive_text(&items("4, 300")).unwrap().is_none());
        session.request().unwrap();
        session
    };

    let done = after_one_reply().receive_text("I give up.").unwrap().unwrap();
    assert_eq!(shown(&done.value), "4 !300");
    assert_eq!(shown(&after_one_reply().into_best().unwrap().value), "4 !300");
}

#[tokio::test]
async fn the_items_of_a_stream_are_those_of_the_final_list() {
    let client = mock_of(&["4, 300, 5", "4, 300, 500"]).client();
    let mut events = client.extractor::<Counts>().max_attempts(2).stream_items("counts");

    let mut streamed = Counts::new();
    let mut done = None;
    while let Some(event) = events.recv().await {
        match event.unwrap() {
            Event::Item(item) => streamed.push(item),
            Event::Discarded(_) => streamed.clear(),
            Event::Done(extracted) => done = Some(extracted.value),
            _ => {}
        }
    }
    assert_eq!(shown(&streamed), "4 !300 5");
    assert_eq!(Some(streamed), done);
}

#[tokio::test]
async fn a_result_with_invalid_parts_reads_back_with_its_problems() {
    let done = extract(&mock_of(&["300"; 3])).await.unwrap();
    let stored = serde_json::to_string(&done).unwrap();

    let read: Extracted<Counts> = serde_json::from_str(&stored).unwrap();
    assert_eq!(read.value, done.value);
    assert_eq!(read.problems().len(), 1);
}

#[test]
fn a_tool_never_gets_an_invalid_part() {
    /// Adds counts.
    #[derive(Debug, serde::Deserialize, DeepSeekTool)]
    struct Add {
        counts: Counts,
    }

    assert_eq!(shown(&Add::parse_call("add", r#"{"counts": [4]}"#).unwrap().counts), "4");
    assert!(Add::parse_call("add", r#"{"counts": [4, 300]}"#).is_err());
}
