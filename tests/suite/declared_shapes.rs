//! Fields and types whose JSON shape the program declares, with `#[deepseek(as = ..)]`.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, parse};
use serde::Deserialize;

#[tokio::test]
async fn a_wrong_as_is_the_programs_mistake_and_costs_one_request() {
    #[derive(Debug, Deserialize, DeepSeekTool)]
    struct Wrong {
        #[deepseek(as = String)]
        _count: u32,
    }
    const AS_DECLARED: &str = r#"{"_count": "5"}"#;
    let client = Mock::new().call("wrong", AS_DECLARED).respond(|_| AS_DECLARED).client();
    let handler = |_| async { Ok::<_, String>(()) };

    let in_chat = client.chat::<Wrong>().send("..", handler).await.unwrap_err();
    let in_extraction = client.extractor::<Wrong>().extract("..").await.unwrap_err();

    for error in [in_chat, in_extraction] {
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_eq!(error.attempts().len(), 1);
        let message = error.to_string();
        assert!(message.contains("_count: the type reads u32, not string \"5\""), "{message}");
        assert!(message.contains("as = .."), "{message}");
    }
}

/// A version that is written as `1.2`.
#[derive(Debug, PartialEq, Schema)]
#[deepseek(as = String, example = "1.2")]
struct Version {
    major: u8,
    minor: u8,
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: serde::Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let text = String::deserialize(json)?;
        let read = || {
            let (major, minor) = text.split_once('.')?;
            Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
        };
        read().ok_or_else(|| serde::de::Error::custom("write major.minor"))
    }
}

#[test]
fn as_on_a_type_states_the_form_that_its_own_deserialize_reads() {
    assert_eq!(Vec::<Version>::EXAMPLE, r#"{"items":["1.2"]}"#);
    assert!(!Version::SCHEMA.contains("major"));
    assert_eq!(parse::<Vec<Version>>(r#"["3.4"]"#).unwrap(), [Version { major: 3, minor: 4 }]);

    let error = parse::<Vec<Version>>(r#"["3", "3.4", "x"]"#).unwrap_err();
    assert_eq!(error.problems().len(), 2, "{error}");
    assert!(error.to_string().contains("[2]: write major.minor"), "{error}");
}

#[test]
fn as_reaches_through_an_option() {
    fn unless_blank<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Option<String>, D::Error> {
        Ok(Some(String::deserialize(json)?).filter(|text| !text.is_empty()))
    }
    #[derive(Debug, Default, PartialEq, Deserialize, Schema)]
    struct Release {
        #[deepseek(as = String)]
        implied: Option<Version>,
        #[deepseek(as = Option<String>)]
        spelled: Option<Version>,
        #[serde(default, deserialize_with = "unless_blank")]
        #[deepseek(as = String)]
        custom: Option<String>,
    }

    assert_eq!(Release::PROMPT.matches("string|null").count(), 3);
    let nulls = r#"{"implied": null, "spelled": null, "custom": null}"#;
    assert_eq!(parse::<Release>(nulls).unwrap(), Release::default());
    assert!(parse::<Release>(r#"{"implied": "1.0"}"#).unwrap().implied.is_some());
}
