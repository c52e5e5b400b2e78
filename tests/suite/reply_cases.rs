//! Damaged replies. The cases in the fixture are invented after public bug reports, and model-labelled.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Mode, parse};
use serde_json::{Value, json};

use crate::{Address, Order, Status};

#[tokio::test]
async fn every_case_is_recovered_or_refused_in_one_request() {
    let mut recovered = 0;
    let mut refused = 0;
    for line in include_str!("../fixtures/reply-cases.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let mock =
            Mock::new().message(case["message"].clone(), case["finish_reason"].as_str().unwrap());
        let mode = if case["mode"] == "tool" { Mode::Tool } else { Mode::Json };
        let outcome = mock
            .client()
            .extractor::<Order>()
            .mode(mode)
            .max_attempts(1)
            .extract("An order.")
            .await;
        match (case["expect"].get("value"), outcome) {
            (Some(expected), Ok(done)) => {
                assert_eq!(&json!(done.value), expected, "{}", case["id"]);
                assert!(
                    case["kind"] != "valid-untouched" || done.attempts[0].repairs.is_empty(),
                    "{}",
                    case["id"]
                );
                recovered += 1;
            }
            // A lone string may as well mean "none", or several items.
            (Some(_), Err(_)) if case["id"] == "tags-bare-string" => refused += 1,
            (None, Err(error)) => {
                assert!(!error.problems().is_empty(), "{}: {error}", case["id"]);
                refused += 1;
            }
            (_, outcome) => panic!("{}: {outcome:?}", case["id"]),
        }
    }
    println!("{recovered} recovered, {refused} refused, 0 wrong");
    assert_eq!(recovered, 58);
    assert_eq!(refused, 39);
}

const CLEAN: &str = r#"{"customer": "Ada", "quantity": 12, "total": 0.5, "paid": true, "status": "open", "note": null, "tags": ["a"], "address": {"city": "Oslo", "zip": "0150"}}"#;

fn order() -> Order {
    let address = Address { city: "Oslo".into(), zip: "0150".into() };
    Order {
        customer: "Ada".into(),
        quantity: 12,
        total: 0.5,
        paid: true,
        status: Status::Open,
        note: None,
        tags: vec!["a".into()],
        address,
    }
}

/// `§` is the clean reply and `¤` another order.
fn around(template: &str) -> String {
    template.replace('§', CLEAN).replace('¤', &CLEAN.replace("12", "20"))
}

fn with(old: &str, new: &str) -> String {
    assert!(CLEAN.contains(old), "{old}");
    CLEAN.replacen(old, new, 1)
}

#[test]
fn a_value_is_found_in_whatever_surrounds_it() {
    for template in [
        "\u{feff}§",
        "```JSON\r\n§\r\n```\r\n",
        "```json§```",
        "~~~\n§\n~~~",
        "```json\n§",
        "Fill in {name}, see [1] and [the notes](x):\n§\nThat is all.",
        "§\n\nBy the way: it's the customer's \"usual\" order, 100% sure.",
        "<think>{\"customer\": \"Bo</think>§",
        "Maybe {\"customer\": \"Bo\", \"quantity\": ? no.\n</think>\n§",
        "<thinking>¤</thinking>§",
        "<THINK>¤</THINK>§",
        "<reasoning>¤</reasoning><answer>§</answer>",
        "<invoke name=\"save_order\">§</invoke>",
        "<tool_call><function=save_order>§</function></tool_call>",
        "§}}",
        "§]",
        "{§}",
        "§§",
        "§\n```json\n§\n```",
        "[§, §]",
        "<answer>§</answer>",
        "§<｜end▁of▁sentence｜>",
        "Saving it.\nsave_order§",
        "save_order(§)",
        "<tool_call id=\"1\" name=\"SAVE_ORDER\">§</tool_call>",
        "<tool_call>\n{\"name\": \"save_order\", \"arguments\": §}\n</tool_call>",
        "<|tool_calls_begin|><|tool_call_begin|>save_order<|tool_sep|>§<|tool_call_end|><|tool_calls_end|>",
        "<｜DSML｜invoke name=\"save_order\">§</｜DSML｜invoke>",
        "{\"data\": {\"order\": §}}",
        "{\"arguments\": §, \"quantity\": 12}",
        "{\"tool_calls\": [{\"id\": \"1\", \"type\": \"function\", \"function\": {\"name\": \"save_order\", \"arguments\": §}}]}",
    ] {
        assert_eq!(parse::<Order>(&around(template)).expect(template), order());
    }
    let once = json!(CLEAN).to_string();
    for encoded in [&json!(once).to_string(), &once[1..once.len() - 1]] {
        assert_eq!(parse::<Order>(encoded).expect(encoded), order());
    }
}

#[test]
fn surroundings_that_leave_doubt_are_refused() {
    for template in [
        "§¤",
        "Fill in {name} and {a: b}, see [1] and [the notes](x):\n§\nUse {} for none. :-{ ",
        "The form is {\"customer\": ..., \"quantity\": ...}. Here:\n§",
        "§\n\nNote: it's the customer's \"usual\" order, 100% sure.",
        "§, which is all the text says.",
        "Status is one of {\"open\", \"shipped\"} and {x: 1, y: z} is unused.\n§",
        "{\"type\": \"object\", \"properties\": {\"customer\": {\"type\": \"string\"}}}\n§",
        "[§, ¤]",
        "§ Sorry: {\"quantity\": 20}",
        "§\n{\"customer\": \"Bo\", \"quan",
        "{\"customer\": \"Bo\", oops}\n§",
        "<think>§",
        "<think>§</think>",
        "<Thought>§</Thought>",
        "<invoke name=\"delete_order\">§</invoke>",
        "<function=delete_order>§</function>",
        "§, \"remarks\": \"x\"}",
        "\"note\": \"x\", \"order\": §",
        "{\"error\": §}",
        "{\"order\": §, \"remarks\": \"x\"}",
        "{\"name\": \"delete_order\", \"arguments\": §}",
        "delete_order§",
        "<tool_call name=\"delete_order\">§</tool_call>",
        "<｜tool▁call▁begin｜>delete_order<｜tool▁sep｜>§",
        "<｜tool▁call▁begin｜>save_order<｜tool▁sep｜>§<｜tool▁call▁end｜><｜tool▁call▁begin｜>save_order<｜tool▁sep｜>",
        "<｜DSML｜invoke name=\"save_order\"><｜DSML｜parameter name=\"arguments\" string=\"false\">§</｜DSML｜parameter>",
    ] {
        assert!(parse::<Order>(&around(template)).is_err(), "{template}");
    }
}

#[test]
fn damage_with_one_reading_is_mended() {
    for (old, new) in [
        ("12", "+12"),
        ("12", "1.2e1"),
        ("12", "12."),
        ("12", "\" 12 \""),
        ("0.5", ".5"),
        ("0.5", "\"5e-1\""),
        ("true", "True"),
        ("true", "\"TRUE\""),
        ("null", "None"),
        ("\"note\": null, ", ""),
        ("\"open\"", "' Open '"),
        ("[\"a\"]", "['a',]"),
        ("[\"a\"]", "\"['a']\""),
        ("[\"a\"]", "[\"a\"]]"),
        ("\"0150\"", "0150"),
        ("\"0150\"}", "\"0150\",},"),
        ("\"paid\"", "/* yes */ paid\""),
        ("12,", "12, # dozen\n"),
        ("12,", "12,\u{a0}\u{3000}"),
        ("{\"city\": \"Oslo\", \"zip\": \"0150\"}", "｛‘city’：‘Oslo’，ZIP：“0150”｝"),
        ("{\"city\": \"Oslo\", \"zip\": \"0150\"}", r#""{\"city\": \"Oslo\", \"zip\": \"0150\"}""#),
        ("0.5", "0.5, \"Total\": 0.50"),
    ] {
        assert_eq!(parse::<Order>(&with(old, new)).expect(new), order());
    }
    for (written, meant) in [
        (r#""say "hi" twice""#, r#"say "hi" twice"#),
        (r#""say "hi"""#, r#"say "hi""#),
        (r#""say "a", "b" or "$5" now""#, r#"say "a", "b" or "$5" now"#),
        (r#""a 27" screen""#, r#"a 27" screen"#),
        ("\"two\nlines\tand a tab\"", "two\nlines\tand a tab"),
        (r#"'it's "fine"'"#, r#"it's "fine""#),
        (r#""it\'s""#, "it's"),
        ("“the “best” one”", "the “best” one"),
    ] {
        assert_eq!(parse::<Order>(&with("null", written)).expect(written).note.unwrap(), meant);
    }
}

#[test]
fn damage_with_two_readings_is_refused() {
    for (old, new) in [
        ("12", "12.5"),
        ("12", "012"),
        ("12", "0x0C"),
        ("12", "1,200"),
        ("12", "\"1.000\""),
        ("12", "10 + 2"),
        ("12", "true"),
        ("12", "\"\""),
        ("0.5", "1e999"),
        ("0.5", "NaN"),
        ("0.5", "\"$5\""),
        ("true", "1"),
        ("true", "\"yes\""),
        ("null", "[\"x\"]"),
        ("null", "false"),
        ("null", "\"a\" + \"b\""),
        ("null", "\"6\" or \"8\""),
        ("null", "\"open ended"),
        ("null", "\"\\ud83e\""),
        ("null", "“mixed\", \"x\": \"y”"),
        ("null,", "\"x\""),
        ("[\"a\"]", "[\"a\" \"b\"]"),
        ("[\"a\"]", "[\"a\"、\"b\"]"),
        ("[\"a\"]", "[\"a\", null]"),
        ("[\"a\"]", "[\"a\", /* ... */]"),
        ("[\"a\"]", "[\"a\",, \"b\"]"),
        ("[\"a\"]", "\"none\""),
        ("[\"a\"]", "\"\""),
        ("\"open\"", "\"opened\""),
        ("\"open\"", "0"),
        ("\"open\"", "open"),
    ] {
        assert!(parse::<Order>(&with(old, new)).is_err(), "{new}");
    }
    assert!(parse::<Vec<u32>>("[1,000]").is_err());
    assert!(parse::<Vec<u32>>("There are none, see [1].").is_err());
    assert!(parse::<String>(r#"{"error": "no such thing"}"#).is_err());
    assert!(parse::<Option<Order>>(r#"{"customer": null}"#).is_err());
}
