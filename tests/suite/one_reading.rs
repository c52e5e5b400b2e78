//! Values in a form that was not asked for, where the type or the input shows what was meant.

use std::collections::BTreeMap;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Cited, Quote, RawCall, Step, Toolset, parse, parse_against, parse_exact};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::fault_cases::parsed;

/// The string that the JSON text `written` gives, in a reply about `input`.
fn string(written: &str, input: &str) -> Option<String> {
    parse_against(&format!(r#"{{"value": "{written}"}}"#), input).ok()
}

#[test]
fn a_path_of_the_input_keeps_its_backslashes() {
    for (path, input) in [
        (r"C:\temp", r"Open C:\temp please."),
        (r"C:\new\table.txt", r#"Open "C:\new\table.txt"."#),
        (r"D:\reports\final\backup", r"打开d:\reports\final\backup目录"),
        (r"logs\new.txt", r"See logs\new.txt."),
        (r"CORP\tom", r"Log in as CORP\tom"),
        (r"C:\temp\new", r#"{"saved": "C:\\temp\\new"}"#),
        (r"\\nas\team\report", r"Open \\nas\team\report."),
        (r"dir \\nas\team /s", r#"List "\\nas\team"."#),
        (r"C:\temp", r"Open C:\Temp."),
        (r"C:\t", r"Open C:\t."),
        (r"C:\b\n-1\r.txt", r"Open `C:\b\n-1\r.txt`."),
        (r"\bword\b", r"Search for \bword\b now."),
        (r"2 \times 3", r"What is 2 \times 3?"),
    ] {
        assert_eq!(string(path, input).as_deref(), Some(path), "{input}");
    }
    let input = "C:\\temp\nC:\\new";
    assert_eq!(string(r"C:\temp\nC:\new", input).as_deref(), Some(input));
    assert_eq!(string(r"C:\\My Files\new", r"in C:\My Files\new").unwrap(), r"C:\My Files\new");

    let quote: Quote = parse_against(r#"{"value": "C:\temp"}"#, r"Open C:\temp now.").unwrap();
    assert_eq!(quote.span(), Some(5..12));
}

#[test]
fn a_path_keeps_its_backslashes_in_free_form_json() {
    #[derive(Deserialize, Schema)]
    struct Run {
        #[deepseek(json_string)]
        options: Value,
    }
    for reply in
        [r#"{"options": {"in": ["C:\temp"]}}"#, r#"{"options": "{\"in\": [\"C:\\temp\"]}"}"#]
    {
        let run: Run = parse_against(reply, r"Run it in C:\temp.").unwrap();
        assert_eq!(run.options, json!({"in": [r"C:\temp"]}), "{reply}");
    }
}

#[test]
fn a_path_that_goes_on_past_the_inputs_is_asked_for_again() {
    assert_eq!(string(r"C:\temp\notes.txt", r"Save it in C:\temp."), None);
}

#[test]
fn line_breaks_and_tabs_stay_where_the_input_means_them() {
    for input in [
        r#"{"body": "one\ntwo\tthree"}"#,
        r#"What does print("one\ntwo\tthree") show?"#,
        "one\ntwo\tthree, in C:\\temp",
    ] {
        assert_eq!(string(r"one\ntwo\tthree", input).unwrap(), "one\ntwo\tthree", "{input}");
    }
    assert_eq!(string(r"one\ntwo", r"Write one\ntwo to a file").unwrap(), "one\ntwo");
}

#[test]
fn escapes_that_were_written_twice_are_read_if_the_input_shows_it() {
    for (written, input, meant) in [
        (r"in \\u4e0a\\u6d77", "他住在上海。", "in 上海"),
        (r"\\ud83d\\ude00", "Hi 😀", "😀"),
        (r"Dear Ada,\\n\\nThanks.", "Dear Ada,\r\n\r\nThanks. Bo", "Dear Ada,\n\nThanks."),
        (r#"say \\\"hi\\\""#, r#"They say "hi" here."#, r#"say "hi""#),
        (r"C:\\\\Users\\\\ada", r"Open C:\Users\ada.", r"C:\Users\ada"),
        (r"C:\\\\temp", r"Open C:\temp.", r"C:\temp"),
        (r"\\nas\\Share", r"Open \\nas\Share.", r"\\nas\Share"),
        // In all of these the backslash is meant.
        (r"\\alpha\\pi", r#"let tex = "\\alpha\\pi";"#, r"\alpha\pi"),
        (r"\\u4e0a", r"上 is \u4e0a", r"\u4e0a"),
        (r"one\\ntwo", "one\\ntwo prints\none\ntwo", r"one\ntwo"),
        (r"one\\ntwo", "Write a string\nwith two lines.", r"one\ntwo"),
        (r"\\n", "Which\n\nseparator?", r"\n"),
        (r"\\bword\\b", "Find word.", r"\bword\b"),
        (r"C:\\temp", r"Open C:\temp.", r"C:\temp"),
    ] {
        assert_eq!(string(written, input).as_deref(), Some(meant), "{written}");
    }
}

#[derive(Debug, Toolset)]
enum Remote {
    #[deepseek(other)]
    Any(RawCall),
}

#[tokio::test]
async fn a_tool_without_a_type_gets_the_true_path_too() {
    let mock = Mock::new().call("open", r#"{"paths": ["C:\temp"]}"#);
    let mut chat = mock.client().chat::<Remote>().tool("open", "Opens.", json!({"type": "object"}));
    chat.user(r"Open C:\temp please.").unwrap();

    let Step::Calls(calls) = chat.step().await.unwrap() else { panic!("no call") };
    let Remote::Any(call) = &calls[0].args;
    assert_eq!(call.arguments, json!({"paths": [r"C:\temp"]}));
}

#[test]
fn a_straight_quote_may_close_a_curly_one() {
    for text in [
        r#"Das Modell „Nordlicht" ist neu"#,
        r#"Er sagte „Hallo", dann ging er"#,
        r#"„Eins", „Zwei" und „Drei“"#,
        r#"Buch „Titel": ein Roman"#,
        r#"Es heißt „Nordlicht""#,
        r#"Es heißt „Nordlicht"."#,
        r#"他说“你好"然后走了"#,
        r#"他说“你好"，然后走了"#,
        r#"“他说"你好"了”"#,
    ] {
        let reply = format!(r#"{{"name": "{text}", "count": 4}}"#);
        assert_eq!(parsed("Part", &reply).expect(text), json!({"name": text, "count": 4}));
        let reply = format!(r#"["{text}", "b"]"#);
        assert_eq!(parsed("Vec<String>", &reply).expect(text), json!([text, "b"]));
    }
    let reply = r#"{“name": “bolt", "count": 4}"#;
    assert_eq!(parsed("Part", reply).unwrap(), json!({"name": "bolt", "count": 4}));
}

#[test]
fn valid_json_with_an_open_curly_quote_is_not_changed() {
    let reply = r#"{"name": "„bolt" , "count": 4}"#;
    assert_eq!(parsed("Part", reply).unwrap(), json!({"name": "„bolt", "count": 4}));
    let list = parse_exact::<Vec<Option<String>>>(r#"{"items": ["„a", null, "„b", "c"]}"#);
    assert_eq!(json!(list.unwrap()), json!(["„a", null, "„b", "c"]));
}

#[derive(Debug, Deserialize, Serialize, Schema)]
struct Booking {
    #[deepseek(format = "date-time")]
    starts: Option<String>,
    #[deepseek(format = "date")]
    days: Option<Vec<Option<String>>>,
    #[deepseek(format = "date")]
    cited: Option<Cited<String>>,
    #[deepseek(entries, format = "time")]
    hours: Option<BTreeMap<String, String>>,
    price: Option<f64>,
    paid: Option<bool>,
    note: Option<String>,
}

fn booked(key: &str, written: Value) -> Option<Value> {
    let booking: Booking = parse(&json!({key: written}).to_string()).ok()?;
    Some(json!(booking)[key].take())
}

#[test]
fn an_empty_string_is_none_unless_it_could_be_the_value() {
    for key in ["starts", "price", "paid"] {
        assert_eq!(booked(key, json!("")), Some(json!(null)), "{key}");
    }
    assert_eq!(booked("days", json!([" "])), Some(json!([null])));
    assert_eq!(booked("note", json!("")), Some(json!("")));

    let none = json!({"day": null, "at": null, "level": null});
    assert_eq!(parsed("Slot", r#"{"day": "", "at": "", "level": ""}"#).unwrap(), none);
    assert!(parse_exact::<Option<u8>>(r#"{"value": ""}"#).is_err());
}

#[test]
fn a_loose_date_or_time_is_respelled() {
    for loose in ["2026-03-05T19:00Z", "2026-03-05 19:00:00Z", "2026-3-5 19:00Z"] {
        assert_eq!(booked("starts", json!(loose)), Some(json!("2026-03-05T19:00:00Z")), "{loose}");
    }
    let with_offset = booked("starts", json!("2026-03-05T9:05-03:00"));
    assert_eq!(with_offset, Some(json!("2026-03-05T09:05:00-03:00")));
    assert_eq!(booked("days", json!(["2024-3-5"])), Some(json!(["2024-03-05"])));
    assert_eq!(booked("hours", json!({"mon": "19:00"})), Some(json!({"mon": "19:00:00"})));

    let cited = booked("cited", json!({"quote": "5 March", "value": "2024-3-5"}));
    assert_eq!(cited.unwrap()["value"], "2024-03-05");
}

#[test]
fn a_date_or_time_with_no_sure_reading_is_rejected() {
    for day in ["24-3-5", "5-3-2024", "2024-2-30", "2024-3", "2024--5", "2024-3-"] {
        assert_eq!(booked("days", json!([day])), None, "{day}");
    }
    for time in ["19", "19:5", "7:00 pm", ":30", "24:00"] {
        assert_eq!(booked("hours", json!({"mon": time})), None, "{time}");
    }
    assert_eq!(booked("starts", json!("2026-03-05T19:00")), None);
    assert!(parse_exact::<Booking>(r#"{"days": ["2024-3-5"]}"#).is_err());
}

#[test]
fn null_gives_the_default_of_an_option() {
    fn thirty() -> Option<u64> {
        Some(30)
    }
    #[derive(Deserialize, Schema)]
    struct Run {
        command: String,
        #[serde(default = "thirty")]
        timeout: Option<u64>,
    }
    for (reply, timeout) in [
        (r#"{"command": "ls", "timeout": null}"#, 30),
        (r#"{"timeout": null, "command": "ls"}"#, 30),
        (r#"{"command": "ls", "timeout": 5}"#, 5),
    ] {
        let run: Run = parse_exact(reply).unwrap();
        assert_eq!((run.command.as_str(), run.timeout), ("ls", Some(timeout)));
    }
}

#[test]
fn null_leaves_a_double_option_unchanged() {
    fn given<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<String>>, D::Error> {
        Option::deserialize(value).map(Some)
    }
    #[derive(Deserialize, Schema)]
    struct Update {
        #[serde(default, deserialize_with = "given")]
        #[deepseek(as = Option<String>)]
        phone: Option<Option<String>>,
        email: Option<Option<String>>,
    }
    let update: Update = parse(r#"{"phone": null, "email": null}"#).unwrap();
    assert_eq!((update.phone, update.email), (None, None));

    let update: Update = parse(r#"{"phone": "112", "email": null}"#).unwrap();
    assert_eq!(update.phone, Some(Some("112".to_owned())));
}

#[test]
fn a_long_id_is_exact_or_rejected() {
    #[derive(Debug, Deserialize, Schema)]
    struct Event {
        #[deepseek(json_string)]
        free: Option<Value>,
        #[deepseek(json_string)]
        typed: Option<(u128, f64)>,
    }
    const ID: u128 = 123_456_789_012_345_678_901_234;

    let error = parse::<Event>(&json!({"free": format!(r#"{{"id": {ID}}}"#)}).to_string());
    assert_eq!(error.unwrap_err().problems()[0].path, "free.id");
    assert!(parse::<Event>(&format!(r#"{{"free": [-{ID}]}}"#)).is_err());

    let reply = json!({"free": "[18446744073709551615, 1e24]", "typed": format!("[{ID}, {ID}]")});
    let event: Event = parse(&reply.to_string()).unwrap();
    assert_eq!(event.free, Some(json!([u64::MAX, 1e24])));
    assert_eq!(event.typed, Some((ID, ID as f64)));

    // With serde_json's feature `arbitrary_precision`, a `Value` holds every digit.
    match Remote::parse_call("get", &format!(r#"{{"ids": [{ID}]}}"#)) {
        Ok(call) => assert!(format!("{call:?}").contains(&ID.to_string()), "{call:?}"),
        Err(error) => assert!(error.to_string().contains("give its digits as a string"), "{error}"),
    }
}
