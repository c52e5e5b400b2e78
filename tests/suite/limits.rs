//! Hostile and huge replies. tests/memory.rs bounds their heap, and `benches` has the ratios.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, parse};
use serde::Deserialize;

use crate::{Count, Order, THREE};

#[derive(Debug, Deserialize, Schema)]
struct Nest(Vec<Nest>);

#[test]
fn nesting_stops_at_128() {
    let nested =
        |depth: usize| format!("{{\"items\": {}{}}}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    assert_eq!(parse::<Nest>(&nested(128)).unwrap().0.len(), 1);
    assert_eq!(parse::<Nest>(&nested(129)).unwrap_err().kind(), ErrorKind::TooLarge);
    let quoted =
        format!("{}\"{}{}\"{}", "[".repeat(100), "[".repeat(100), "]".repeat(100), "]".repeat(100));
    assert_eq!(parse::<Nest>(&quoted).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn size_stops_at_16_mib() {
    let padded = |len: usize| format!("{THREE}{}", " ".repeat(len - THREE.len()));
    assert_eq!(parse::<Count>(&padded(16 << 20)).unwrap().count, 3);
    assert_eq!(parse::<Count>(&padded((16 << 20) + 1)).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_flood_of_any_token_is_refused_in_a_short_message() {
    let floods = [
        "{",
        "[",
        "}",
        "\"",
        "'",
        "```",
        "```json\n{",
        "{}",
        "[1] ",
        "{\"a\":",
        "{/*",
        "{//",
        "{#",
        "<",
        "<｜",
        "<think>",
        "</think>",
        "x{\"a\":\"</think>",
        "<｜DSML｜invoke name=\"save_order\">",
        "<tool_call ",
        "\" ",
        "{x ",
        "\\",
        "“",
        "{\"paid\":true}",
        "a",
        " ",
        "\t`[]",
    ];
    for flood in floods {
        for lead in ["", "{\"note\": \"", "so "] {
            let error = parse::<Order>(&format!("{lead}{}", flood.repeat(200_000 / flood.len())))
                .unwrap_err();
            assert!(error.to_string().len() < 1000, "{flood}");
        }
    }
}

#[test]
fn nested_untagged_enums_never_take_exponential_time() {
    #[derive(Debug, Deserialize, Schema)]
    #[serde(untagged)]
    #[expect(dead_code)]
    enum Chain {
        A { next: Box<Chain>, a: u8 },
        B { next: Box<Chain>, b: u8 },
        End(u8),
    }
    let chain = |depth, key: &str, end: &str| {
        format!("{}{end}{}", "{\"next\": ".repeat(depth), format!(", \"{key}\": 1}}").repeat(depth))
    };
    assert!(parse::<Chain>(&chain(120, "a", "\"0\"")).is_ok());
    assert!(parse::<Chain>(&chain(8, "b", "0")).is_ok());
    assert_eq!(parse::<Chain>(&chain(120, "b", "\"x\"")).unwrap_err().kind(), ErrorKind::Invalid);
    // Valid, but serde would read each level twice.
    assert_eq!(parse::<Chain>(&chain(120, "b", "0")).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[tokio::test]
async fn a_correction_is_bounded() {
    let keys: String =
        (0..5000).map(|index| format!("\"{}{index}\": 1,", "k".repeat(300))).collect();
    let mock = Mock::new().reply(format!("{{{keys} \"count\": 3}}")).reply(THREE);
    let done = mock.client().extractor::<Count>().extract("three").await.unwrap();
    assert_eq!(done.attempts[0].problems.len(), 64);
    assert!(mock.requests()[1]["messages"][3]["content"].as_str().unwrap().len() <= 4096);
}
