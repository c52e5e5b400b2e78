//! Each kind of repair is recorded as itself, and is refused with repairs off.

use deepseek_typed::Mode;
use deepseek_typed::Repair::{self, *};
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Deserialize, Schema)]
enum Kind {
    Bolt,
    #[serde(other)]
    Other,
}

#[derive(Debug, PartialEq, Deserialize, JsonOutput)]
struct Part {
    name: String,
    kind: Kind,
    sizes: Vec<u8>,
    sold: bool,
}

const CLEAN: &str = r#"{"name": "12", "kind": "Bolt", "sizes": [4], "sold": true}"#;

async fn assert_only(repair: Repair, mode: Mode, message: Value) -> Part {
    let mock = Mock::new().message(message.clone(), "stop").message(message.clone(), "stop");
    let extractor = mock.client().extractor::<Part>().mode(mode).max_attempts(1);
    let done =
        extractor.extract("A part.").await.unwrap_or_else(|error| panic!("{message}: {error}"));
    assert_eq!(done.attempts[0].repairs, [repair], "{message}");
    assert!(extractor.repairs(false).extract("A part.").await.is_err(), "{message}");
    done.value
}

#[tokio::test]
async fn each_repair_is_recorded_alone() {
    let part = |name: &str, kind| Part { name: name.to_owned(), kind, sizes: vec![4], sold: true };
    let around = |frame: &str| frame.replace('§', CLEAN);
    let with = |old, new| CLEAN.replace(old, new);
    for (repair, content) in [
        (Fence, around("```json\n§\n```")),
        (Prose, around("Sure:\n§")),
        (Think, around("<think>Hm.</think>§")),
        (LeakedCall, around("part§")),
        (Wrapper, around("{\"data\": §}")),
        (Repeated, around("§§")),
        (SurplusCloser, around("§}")),
        (DoubleEncoded, json!(CLEAN).to_string()),
        (Stringified, with("true", "\"true\"")),
        (Unquoted, with("\"12\"", "12")),
        (LoneItem, with("[4]", "4")),
        (Case, with("Bolt", "BOLT")),
        (TrailingComma, with("4]", "4,]")),
        (Comment, with("{", "{/* a part */")),
        (UnquotedKey, with("\"sold\"", "sold")),
        (Quotes, with("\"12\"", "'12'")),
        (PythonLiteral, with("true", "True")),
        (FullWidth, with(",", "，")),
        (LooseNumber, with("4", "4.0")),
        (MissingComma, with(", ", "\n")),
    ] {
        assert_eq!(
            assert_only(repair, Mode::Json, json!({"content": content})).await,
            part("12", Kind::Bolt)
        );
    }
    for (repair, mode, message, value) in [
        (InReasoning, Mode::Json, json!({"reasoning_content": CLEAN}), part("12", Kind::Bolt)),
        (InContent, Mode::Tool, json!({"content": CLEAN}), part("12", Kind::Bolt)),
        (
            OtherVariant,
            Mode::Json,
            json!({"content": with("Bolt", "Nut")}),
            part("12", Kind::Other),
        ),
        (
            ControlCharacter,
            Mode::Json,
            json!({"content": with("12", "1\n2")}),
            part("1\n2", Kind::Bolt),
        ),
        (
            InnerQuote,
            Mode::Json,
            json!({"content": with("12", "1\" x")}),
            part("1\" x", Kind::Bolt),
        ),
    ] {
        assert_eq!(assert_only(repair, mode, message).await, value);
    }
}
