//! Worked examples that are given as values, with `Extractor::example_value`.

use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Quote, parse, parse_against};
use serde_json::Value;

use crate::common::ticket::{TICKET, Ticket, router};

#[test]
fn a_typed_example_is_shown_in_the_models_form() {
    let ticket = Ticket { id: 7, ..parse(TICKET).unwrap() };
    let shown = |request: Value| request["messages"][2]["content"].as_str().unwrap().to_owned();
    assert_eq!(
        shown(router(&Mock::new()).example_value("..", &ticket).request("").unwrap()),
        TICKET.replace(' ', "")
    );
    let quotes: Vec<Quote> = parse_against(r#"{"items": ["a"]}"#, "a").unwrap();
    assert_eq!(
        shown(Mock::new().client().extractor().example_value("a", &quotes).request("").unwrap()),
        r#"{"items":["a"]}"#
    );
    let stray = Ticket { queue: "sales".to_owned(), ..ticket };
    assert_eq!(
        router(&Mock::new()).example_value("..", &stray).request("").unwrap_err().kind(),
        ErrorKind::Config
    );
}
