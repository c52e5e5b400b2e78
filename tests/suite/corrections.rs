//! What a correction may change, what it may not, and what the caller gets to see of it.

use deepseek_typed::documents::Chunks;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Checked, ErrorKind, Event, Extracted, Mode, Quote, Session, SessionBuilder};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::KEY;

#[derive(Debug, PartialEq, Deserialize, Serialize, Schema)]
struct Dose<M = u32> {
    drug: String,
    mg: M,
}

#[derive(Debug, Deserialize, Serialize, JsonOutput)]
struct Search {
    city: Option<String>,
    limit: Option<u32>,
    near: Option<Landmark>,
}

#[derive(Debug, Deserialize, Serialize, Schema)]
struct Landmark {
    name: String,
    metres: u32,
    floor: Option<u8>,
}

/// Plays `replies`. Gives the result, if the last of them is accepted.
fn play<T: Schema + DeserializeOwned>(
    settings: SessionBuilder<T>,
    replies: &[impl ToString],
) -> Option<Extracted<T>> {
    let mut session = settings.max_attempts(9).start("We met in Oslo.").unwrap();
    let mut done = None;
    for reply in replies {
        assert!(done.is_none(), "an earlier reply was accepted");
        session.request().unwrap();
        done = session.receive_text(&reply.to_string()).unwrap();
    }
    done
}

fn warnings<T>(done: &Extracted<T>) -> Vec<String> {
    done.warnings().iter().map(ToString::to_string).collect()
}

/// The warnings with which the last of `replies` is accepted, or `None` if it is rejected.
fn outcome<T: Schema + DeserializeOwned>(replies: &[&str]) -> Option<Vec<String>> {
    play(Session::<T>::builder(), replies).as_ref().map(warnings)
}

fn accepted(warnings: &[&str]) -> Option<Vec<String>> {
    Some(warnings.iter().map(ToString::to_string).collect())
}

fn doses(doses: &[(&str, Value)]) -> String {
    let rows: Vec<Value> = doses.iter().map(|(drug, mg)| json!({"drug": drug, "mg": mg})).collect();
    json!({"items": rows}).to_string()
}

fn many_doses(count: u32) -> Value {
    let rows = (0..count).map(|index| json!({"drug": format!("drug {index}"), "mg": index}));
    json!({"items": Vec::from_iter(rows)})
}

fn with_bad_dose(count: u32, bad: usize) -> Value {
    let mut reply = many_doses(count);
    reply["items"][bad]["mg"] = json!("unknown");
    reply
}

#[test]
fn no_value_moves_from_one_reply_into_another() {
    let first = doses(&[("aspirin", json!(500)), ("warfarin", json!("unknown"))]);
    let second = doses(&[("warfarin", json!("unknown")), ("statin", json!(20))]);
    let settings = Session::<Vec<Dose<Checked<u32>>>>::builder().max_attempts(2);
    let mut session = settings.start("doses").unwrap();
    session.request().unwrap();
    session.receive_text(&first).unwrap();
    session.request().unwrap();

    let done = session.receive_text(&second).unwrap().unwrap();
    assert_eq!(done.value[0], Dose { drug: "aspirin".to_owned(), mg: Checked::Valid(500) });
    assert_eq!(done.value[1].drug, "warfarin");
    assert!(done.value[1].mg.invalid().is_some());
}

#[test]
fn another_rows_name_is_no_rewording() {
    let first = doses(&[("aspirin", json!(500)), ("warfarin", json!("unknown"))]);
    let shifted = doses(&[("warfarin", json!(500)), ("statin", json!(20))]);
    assert_eq!(outcome::<Vec<Dose>>(&[&first, &shifted]), None);
}

#[test]
fn free_text_may_be_reworded_unless_the_list_is_shorter() {
    let first = doses(&[("aspirin", json!(5)), ("warfarin", json!("unknown"))]);
    let reworded = doses(&[("Warfarin", json!(2)), ("aspirin tablets", json!(5))]);
    assert_eq!(outcome::<Vec<Dose>>(&[&first, &reworded]), accepted(&[]));
    assert_eq!(outcome::<Vec<Dose>>(&[&first, &doses(&[("ASA", json!(5))])]), None);

    let renamed = doses(&[("ASA", json!(5)), ("warfarin", json!(2))]);
    let warning = r#"items[0].drug: a correction removed the value "aspirin""#;
    assert_eq!(outcome::<Vec<Dose>>(&[&first, &renamed]), accepted(&[warning]));
}

#[test]
fn a_bad_row_that_gives_way_to_another_gets_a_warning() {
    let first = doses(&[("aspirin", json!(5)), ("warfarin", json!("unknown"))]);
    let second = doses(&[("aspirin", json!(5)), ("statin", json!(20))]);
    let warning = r#"items: a correction removed the item {"drug":"warfarin","mg":"unknown"}"#;
    assert_eq!(outcome::<Vec<Dose>>(&[&first, &second]), accepted(&[warning]));
}

#[test]
fn only_a_bad_value_may_become_null() {
    let first = r#"{"city": "Oslo", "limit": "a dozen"}"#;
    assert_eq!(outcome::<Search>(&[first, r#"{"city": null, "limit": 12}"#]), None);
    assert_eq!(outcome::<Search>(&[first, r#"{"limit": 12}"#]), None);
    assert_eq!(outcome::<Search>(&[first, r#"{"city": "Bergen", "limit": 12}"#]), accepted(&[]));
    assert_eq!(
        outcome::<Search>(&[first, r#"{"city": "Oslo"}"#]),
        accepted(&[r#"limit: a correction removed the value "a dozen""#])
    );
}

#[test]
fn an_object_may_become_null_only_if_its_bad_field_cannot() {
    let required = r#"{"near": {"name": "pier", "metres": "some", "floor": null}}"#;
    assert_eq!(outcome::<Search>(&[required, r#"{"near": null}"#]).unwrap().len(), 1);

    let optional = r#"{"near": {"name": "pier", "metres": 40, "floor": "top"}}"#;
    assert_eq!(outcome::<Search>(&[optional, r#"{"near": null}"#]), None);
}

#[test]
fn a_refused_quote_does_not_vanish_without_a_trace() {
    assert_eq!(
        outcome::<Vec<Quote>>(&[r#"["Oslo", "Rome"]"#, r#"["OSLO"]"#]),
        accepted(&[r#"items: a correction removed the item "Rome""#])
    );
    assert_eq!(outcome::<Vec<Quote>>(&[r#"["Oslo", "Rome"]"#, r#"["We", "met"]"#]), None);
}

#[test]
fn null_in_a_patch_is_null_where_the_type_takes_one() {
    let mut table = vec![json!([1000, 1001, 1002]); 30];
    table[7] = json!([1020, "n/a", 1022]);
    let replies = [json!({"items": table}), json!({"items[7][1]": null})];

    let shifted = [replies[0].clone(), json!({"items[7]": [1020, 1022, null]})];
    assert!(play(Session::<Vec<Vec<Option<u32>>>>::builder(), &shifted).is_none());

    let done = play(Session::<Vec<Vec<Option<u32>>>>::builder(), &replies).unwrap();
    assert_eq!(done.value[7], [Some(1020), None, Some(1022)]);
    assert_eq!(warnings(&done), [r#"items[7][1]: a correction removed the value "n/a""#]);
}

#[test]
fn a_patch_may_neither_give_the_next_row_nor_remove_a_good_one() {
    let next_row = json!({"items[17]": many_doses(30)["items"][18]});
    let mut unreadable_row = many_doses(30);
    unreadable_row["items"][17] = json!("drug 17, 17 mg");
    for first in [with_bad_dose(30, 17), unreadable_row] {
        assert!(play(Session::<Vec<Dose>>::builder(), &[&first, &next_row]).is_none());
    }

    let nested = json!({"items": [with_bad_dose(30, 17)["items"], []]});
    let replies = [nested, json!({"items[0]": null})];
    assert!(play(Session::<Vec<Vec<Dose>>>::builder(), &replies).is_none());
}

#[test]
fn a_patch_is_not_applied_to_an_earlier_reply_than_the_last() {
    let mut other_rows = with_bad_dose(30, 17);
    other_rows["items"].as_array_mut().unwrap().reverse();
    other_rows["items"][17]["mg"] = json!("?");
    let replies = [with_bad_dose(30, 17), other_rows, json!({"items[17].mg": 12})];
    assert!(play(Session::<Vec<Dose>>::builder(), &replies).is_none());
}

#[test]
fn rows_past_the_problems_that_are_listed_are_still_known_to_be_good_or_bad() {
    let mut first = many_doses(300);
    for index in (0..300).step_by(2) {
        first["items"][index]["mg"] = json!("unknown");
    }
    let settings = Session::<Vec<Dose>>::builder;
    assert!(play(settings(), &[&first, &many_doses(299)]).is_none());
    assert!(play(settings(), &[&first, &many_doses(300)]).unwrap().warnings().is_empty());
}

#[test]
fn rows_are_kept_from_a_reply_that_was_rejected_for_its_form() {
    let firsts = [
        r#"{"items": [1, 2, 3 and so on]}"#,
        r#"{"items": [1, 2, 3"#,
        r#"{"items": [1, 2, 3], "count": 3}"#,
        r#"I found {"items": [1, 2, 3]} in the text."#,
        "[1, 2]\n[3]",
    ];
    for first in firsts {
        assert_eq!(outcome::<Vec<u8>>(&[first, "[]"]), None, "{first}");
        assert_eq!(outcome::<Vec<u8>>(&[first, "[1, 2, 3, 4]"]), accepted(&[]), "{first}");
    }
    assert_eq!(outcome::<Vec<u32>>(&["[4, 12 000]", "[4, 12000]"]), accepted(&[]));

    let strict = || Session::<Vec<u8>>::builder().repairs(false);
    assert!(play(strict(), &[r#"{"items": [1, 2,]}"#, r#"{"items": [1]}"#]).is_none());
}

#[test]
fn a_list_that_is_too_long_may_lose_rows_and_one_that_is_too_short_may_not() {
    #[derive(Deserialize, Schema)]
    #[expect(dead_code, reason = "only the verdicts matter")]
    struct Podium {
        #[deepseek(length(min = 3, max = 3))]
        ids: Vec<u8>,
    }
    let ids = |ids: &str| format!(r#"{{"ids": [{ids}]}}"#);
    assert_eq!(outcome::<Podium>(&[&ids("1,2,3,4,5"), &ids("1,2,3")]).unwrap().len(), 2);
    assert_eq!(outcome::<Podium>(&[&ids("1,2"), &ids("1,2,3")]), accepted(&[]));
    assert_eq!(outcome::<Podium>(&[&ids("1,2"), &ids("1,4,3")]), None);
}

#[test]
fn a_value_beside_an_unknown_tag_is_not_taken_for_good() {
    #[derive(Deserialize, Schema)]
    #[serde(tag = "type")]
    #[expect(dead_code, reason = "only the verdicts matter")]
    enum Figure {
        Circle { radius: Option<u8> },
    }
    let first = r#"[{"type": "Round", "radius": "wide"}]"#;
    assert!(outcome::<Vec<Figure>>(&[first, r#"[{"type": "Circle", "radius": null}]"#]).is_some());
}

#[test]
fn rows_in_the_wrong_place_are_to_be_moved_and_not_dropped() {
    #[derive(Deserialize, Schema)]
    #[expect(dead_code, reason = "only the verdicts matter")]
    struct Chart {
        doses: Vec<Dose>,
    }
    let rows = many_doses(3)["items"].clone();
    let moved = json!({"doses": rows}).to_string();
    for first in [json!({"rows": rows}), json!({"patient": {"doses": rows}}), rows.clone()] {
        let first = first.to_string();
        assert_eq!(outcome::<Chart>(&[&first, r#"{"doses": []}"#]), None, "{first}");
        assert_eq!(outcome::<Chart>(&[&first, &moved]), accepted(&[]), "{first}");
    }
    assert_eq!(outcome::<Vec<Dose>>(&[&json!({"rows": rows}).to_string(), "[]"]), None);
}

#[test]
fn rows_with_like_names_may_not_swap_their_numbers() {
    let first = doses(&[("milk", json!(3)), ("oat milk", json!(5)), ("tea", json!("x"))]);
    let swapped = doses(&[("milk", json!(5)), ("oat milk", json!(3)), ("tea", json!(1))]);
    assert_eq!(outcome::<Vec<Dose>>(&[&first, &swapped]), None);
}

#[test]
fn a_set_with_a_repeat_and_a_grid_can_be_mended() {
    assert_eq!(
        outcome::<std::collections::BTreeSet<u8>>(&["[3, 3, 300]", "[3, 30]"]),
        accepted(&[])
    );

    let grid = [r#"[[0, 0, "x"], [0, 1, "y"]]"#, "[[0, 0, 1], [0, 1, 5]]"];
    assert_eq!(outcome::<Vec<Vec<u8>>>(&grid), accepted(&[]));
}

/// Eleven rows with a bad one, the mended row alone, and the other ten.
fn script() -> [Value; 3] {
    [with_bad_dose(11, 10), json!({"items": [{"drug": "drug 10", "mg": 10}]}), many_doses(10)]
}

fn scripted() -> Client {
    script().iter().fold(Mock::new(), Mock::reply).client()
}

const WITHDRAWN: &str = r#"items: a correction removed the item {"drug":"drug 10","mg":"unknown"}"#;

#[tokio::test]
async fn a_stream_and_a_batch_keep_the_good_rows() {
    let mut events = scripted().extractor::<Vec<Dose>>().stream_items("doses");
    let mut results = Vec::new();
    while let Some(event) = events.recv().await {
        if let Event::Done(done) = event.unwrap() {
            results.push(done);
        }
    }
    let extractor = scripted().extractor::<Vec<Dose>>();
    let batch: Vec<_> = extractor.batch([("key", "doses")], 1).collect().await;
    results.extend(batch.into_iter().map(|(_, result)| result.unwrap()));

    assert_eq!(results.len(), 2);
    for done in results {
        assert_eq!(done.value.len(), 10);
        assert_eq!(warnings(&done), [WITHDRAWN]);
    }
}

#[tokio::test]
async fn a_long_text_keeps_the_good_rows_and_shows_every_reply() {
    let found = scripted().extractor::<Vec<Dose>>().extract_long("doses", Chunks::new(100)).await;

    assert_eq!(found.items().len(), 10);
    assert_eq!(found.warnings()[0].to_string(), WITHDRAWN);
    let raw: Vec<&str> = found.attempts().iter().map(|attempt| attempt.raw.as_str()).collect();
    assert_eq!(raw, script().map(|reply| reply.to_string()));
}

#[tokio::test]
async fn a_warning_in_a_long_text_has_the_path_of_the_joined_list() {
    let mock = Mock::new().reply("[1, 2]").reply(r#"["three"]"#).reply("[null]");
    let extractor = mock.client().extractor::<Vec<Option<u8>>>();
    let found = extractor.extract_long("One, two.\n\nThree.", Chunks::new(12).concurrency(1)).await;

    let warning = r#"items[2]: a correction removed the value "three""#;
    assert_eq!(found.warnings()[0].to_string(), warning);
}

async fn no_tool(_call: ()) -> Result<(), String> {
    Ok(())
}

#[tokio::test]
async fn a_chats_answer_keeps_the_good_rows_even_after_a_resume() {
    let client = scripted();
    let mut chat = client.chat::<()>().max_steps(1);
    let error = chat.ask::<Vec<Dose>>("doses", no_tool).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StepLimit);

    let mut chat = client.chat::<()>().resume(chat.history().clone());
    assert_eq!(chat.run_as::<Vec<Dose>>(no_tool).await.unwrap().len(), 10);
    assert_eq!(chat.warnings()[0].to_string(), WITHDRAWN);
}

/// Looks up a dose.
#[derive(Deserialize, DeepSeekTool)]
struct LookUp {
    ids: Vec<u8>,
}

async fn look_up(call: LookUp) -> Result<usize, String> {
    Ok(call.ids.len())
}

#[tokio::test]
async fn a_tools_arguments_may_change_and_so_may_an_answer_after_its_result() {
    let mock = Mock::new()
        .reply(r#"{"items": [1, 2, 3, "x"]}"#)
        .call("look_up", r#"{"ids": [1, 2, 3, 300]}"#)
        .call("look_up", r#"{"ids": [9]}"#)
        .reply(r#"{"items": [4]}"#)
        .reply(r#"{"items": [1, 2, 5, 4]}"#);
    let mut chat = mock.client().chat::<LookUp>();

    assert_eq!(chat.ask::<Vec<u8>>("doses", look_up).await.unwrap(), [1, 2, 5, 4]);
    let told = mock.requests()[2]["messages"].as_array().unwrap().last().unwrap().to_string();
    assert!(told.contains("Make the call again") && !told.contains("whole answer"), "{told}");
}

#[tokio::test]
async fn an_attempt_holds_what_the_model_was_told() {
    let mock = Mock::new().call("answer", r#"{"value": 1.5}"#).call("answer", r#"{"value": 2}"#);
    let done = mock.client().extractor::<u8>().mode(Mode::Tool).extract("two").await.unwrap();

    let told = mock.requests()[1]["messages"].as_array().unwrap().last().unwrap().clone();
    assert_eq!(done.attempts[0].correction, None);
    assert_eq!(done.attempts[1].correction.as_deref(), told["content"].as_str());
}

#[tokio::test]
async fn a_warning_names_the_error_that_ended_the_corrections() {
    for (status, kind) in [(402, ErrorKind::Balance), (401, ErrorKind::Auth)] {
        let client = Mock::new().reply("[4, 300]").error(status, "No.").client();
        let done = client.extractor::<Vec<Checked<u8>>>().extract("counts").await.unwrap();
        assert!(warnings(&done)[0].contains(&format!("{kind:?}")), "{:?}", done.warnings());
    }

    let mut session = Session::<Vec<Checked<u8>>>::builder().start("counts").unwrap();
    session.request().unwrap();
    session.receive_text("[4, 300]").unwrap();
    session.request().unwrap();
    session.receive_with_status(402, "No.").unwrap_err();
    assert!(warnings(&session.into_best().unwrap())[0].contains("Balance"));
}

#[tokio::test]
async fn a_key_that_the_model_repeats_is_in_no_problem_warning_or_invalid_part() {
    let cut_in_the_key = format!("{} {KEY}", "x".repeat(26));
    let first = json!({"items": [4, KEY, cut_in_the_key, format!("{KEY}!")]});
    let second = json!({"items": [4, KEY, cut_in_the_key]});
    let mock = Mock::new().reply(first).reply(second);
    let client = mock.client_with(Client::builder().api_key(KEY)).unwrap();
    let extractor = client.extractor::<Vec<Checked<u8>>>().max_attempts(2);

    let done = extractor.extract("counts").await.unwrap();
    assert_eq!((done.problems().len(), done.warnings().len()), (2, 1));
    let stored = serde_json::to_string(&done).unwrap();
    assert!(!stored.contains(&KEY[..8]), "{stored}");
}

#[test]
fn a_number_is_told_the_range_of_its_field() {
    #[derive(Debug, Deserialize, Schema)]
    #[expect(dead_code, reason = "only the problems matter")]
    struct Marks {
        #[deepseek(range(min = 1, max = 10))]
        marks: Vec<Option<u8>>,
        plain: u8,
    }
    let error = deepseek_typed::parse::<Marks>(r#"{"marks": [300], "plain": -1}"#).unwrap_err();
    assert_eq!(error.problems()[0].message, "expected a whole number from 1 to 10, got 300");
    assert_eq!(
        error.problems().last().unwrap().message,
        "expected a whole number from 0 to 255, got -1"
    );
}

type Places = Extracted<Vec<Checked<Quote>>>;

/// A result with a correction, a problem and a warning.
fn eventful() -> Places {
    let mut session = Session::builder().max_attempts(2).start("We met in Oslo.").unwrap();
    session.request().unwrap();
    session.receive_text(r#"["Oslo", "Rome", "Bern"]"#).unwrap();
    session.request().unwrap();
    session.receive_text(r#"["Oslo", "Rome"]"#).unwrap().unwrap()
}

#[test]
fn a_binary_format_keeps_problems_warnings_and_corrections() {
    let done = eventful();
    let read: Places = bincode::deserialize(&bincode::serialize(&done).unwrap()).unwrap();
    assert_eq!(json!(read), json!(done));
}

#[test]
fn each_stored_form_with_a_correction_opens() {
    let binary = bincode::deserialize(include_bytes!("../fixtures/extracted-v3.bincode")).unwrap();
    let text = serde_json::from_str(include_str!("../fixtures/extracted-v3.json")).unwrap();
    let stored: [Places; 2] = [binary, text];
    for done in stored {
        assert_eq!(done.attempts.len(), 2);
        assert!(done.attempts[1].correction.as_ref().unwrap().contains("Rome"));
        assert_eq!(done.problems()[0].path, "items[1]");
        assert!(done.warnings()[0].message.contains("Bern"));
    }
}

#[test]
fn the_binary_form_without_corrections_opens() {
    let done: Places =
        bincode::deserialize(include_bytes!("../fixtures/extracted-v2.bincode")).unwrap();
    assert_eq!(done.value[0].valid().unwrap().span(), Some(10..14));
    assert_eq!(done.attempts[1].problems[0].path, "items[1]");
    assert_eq!(done.attempts[1].correction, None);
    assert_eq!(done.quotes().len(), 1);
}
