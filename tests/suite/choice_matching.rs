//! How a written name is matched to a list of choices, and what the model is told if none fits.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Error, parse};
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, JsonOutput)]
struct Pick {
    #[deepseek(choices = "names")]
    name: String,
}

/// What becomes of the reply `written`, where the caller has given `choices`.
async fn pick(choices: &[&str], written: &str) -> Result<String, Error> {
    let client = Mock::new().reply(json!({"name": written})).client();
    let extractor = client.extractor::<Pick>().choices("names", choices).max_attempts(1);
    Ok(extractor.extract("..").await?.value.name)
}

#[tokio::test]
async fn a_choice_matches_in_any_form_that_looks_the_same() {
    let choices =
        ["Caf\u{e9}", "Zu\u{308}rich", "Men's", "“Top” pick", "A4（横）", "カード", "mW", "MW"];
    let cases = [
        ("Cafe\u{301}", "Caf\u{e9}"),
        ("Z\u{dc}RICH", "Zu\u{308}rich"),
        ("men’s", "Men's"),
        ("\"Top\" pick", "“Top” pick"),
        ("Ａ４(横)", "A4（横）"),
        ("ｶｰﾄﾞ", "カード"),
        ("ｍＷ", "mW"),
    ];

    let mut picked = Vec::new();
    for (written, _) in cases {
        picked.push(pick(&choices, written).await.unwrap_or_else(|error| error.to_string()));
    }
    assert_eq!(picked, cases.map(|(_, choice)| choice));
}

#[tokio::test]
async fn a_name_that_fits_two_choices_or_means_something_else_is_rejected() {
    assert_eq!(pick(&["Men's", "Men’s"], "Men’s").await.unwrap(), "Men’s");
    assert!(pick(&["Men's", "Men’s"], "Men‘s").await.is_err());
    assert!(pick(&["102"], "10²").await.is_err());
    assert!(pick(&["résumé"], "resume").await.is_err());
}

#[test]
fn a_variant_matches_in_the_same_forms_and_does_not_fall_to_other() {
    #[derive(Debug, PartialEq, Deserialize, Schema)]
    enum Shop {
        #[serde(rename = "Ada's café")]
        Cafe,
        #[serde(other)]
        Other,
    }
    let shop = |name: &str| parse::<Shop>(&json!({"value": name}).to_string()).ok();

    assert_eq!(shop("Ada’s cafe\u{301}"), Some(Shop::Cafe));
    assert_eq!(shop("Ada’s cafe\u{301}."), None);
}

#[tokio::test]
async fn a_wrong_choice_from_a_long_list_is_answered_with_the_nearest() {
    let mut choices: Vec<_> = (100..200).map(|number| number.to_string()).collect();
    choices.extend(["Stapler", "Paper clips"].map(String::from));
    let choices: Vec<_> = choices.iter().map(String::as_str).collect();

    let error = pick(&choices, "paperclip").await.unwrap_err();

    let expected = concat!(
        r#"expected one of the 102 choices, got "paperclip"; "#,
        r#"the nearest are "Paper clips", "Stapler""#,
    );
    assert_eq!(error.problems()[0].message, expected);
}

#[test]
fn a_wrong_variant_of_a_large_enum_is_answered_with_the_nearest() {
    #[rustfmt::skip]
    #[derive(Debug, Deserialize, Schema)]
    enum Letter {
        Alfa, Bravo, Charlie, Delta, Echo, Foxtrot, Golf, Hotel, India, Juliett, Kilo, Lima, Mike,
        November, Oscar, Papa, Quebec, Romeo, Sierra, Tango, Uniform, Victor, Whiskey, Xray, Yankee,
        Zulu,
    }

    let error = parse::<Letter>(r#"{"value": "Zooloo"}"#).unwrap_err();
    assert!(error.problems()[0].message.contains(r#""Zulu""#), "{error}");

    let error = parse::<Letter>(r#"{"value": "Yanky"}"#).unwrap_err();
    assert!(error.problems()[0].message.contains(r#"the nearest are "Yankee""#), "{error}");
}

#[tokio::test]
async fn a_wrong_chinese_choice_is_shown_whole() {
    let written = "北京市朝阳区建国门外大街一号国贸大厦三座二十五层";
    let error = pick(&["上海"], written).await.unwrap_err();
    assert_eq!(error.problems()[0].message, format!(r#"expected one of "上海", got "{written}""#));
}
