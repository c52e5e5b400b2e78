//! Worked examples that are given as values, with `Extractor::example_value`.

use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Quote, parse, parse_against};
use serde_json::Value;

use crate::common::ticket::{TICKET, Ticket, router};

/// The answer of the first worked example in `request`.
fn example_answer(request: &Value) -> &str {
    request["messages"][2]["content"].as_str().unwrap()
}

#[test]
fn an_example_has_entries_for_a_map_and_no_hidden_field() {
    let ticket = Ticket { id: 7, ..parse(TICKET).unwrap() };
    let request = router(&Mock::new()).example_value("..", &ticket).request("").unwrap();
    assert_eq!(example_answer(&request), TICKET.replace(' ', ""));
}

#[test]
fn an_example_has_only_the_words_of_a_quote() {
    let quotes: Vec<Quote> = parse_against(r#"{"items": ["a"]}"#, "a").unwrap();
    let request = Mock::new().client().extractor().example_value("a", &quotes).request("").unwrap();
    assert_eq!(example_answer(&request), r#"{"items":["a"]}"#);
}

#[test]
fn an_example_outside_the_choices_is_a_config_error() {
    let ticket = Ticket { queue: "sales".to_owned(), id: 7, ..parse(TICKET).unwrap() };
    let error = router(&Mock::new()).example_value("..", &ticket).request("").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
}

#[test]
fn a_value_that_does_not_serialise_is_reported_with_serdes_error() {
    #[derive(serde::Deserialize, deepseek_typed::JsonOutput)]
    struct Stubborn {}

    impl serde::Serialize for Stubborn {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("the lock is poisoned"))
        }
    }

    let settings = deepseek_typed::Session::builder().example_value("text", &Stubborn {});
    let error = settings.start("text").unwrap_err().to_string();
    assert!(error.contains("`example_value` does not serialise: the lock is poisoned"), "{error}");
}
