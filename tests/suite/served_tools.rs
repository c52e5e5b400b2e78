//! `Toolset::definitions` and `parse_call`: a toolset that another framework serves.

use deepseek_typed::prelude::*;
use deepseek_typed::{ErrorKind, RawCall};
use serde::Deserialize;
use serde_json::{Value, json};

/// Refunds an order.
#[derive(Debug, PartialEq, Deserialize, DeepSeekTool)]
struct Refund {
    order: u32,
    #[deepseek(range(max = 100))]
    percent: u8,
    note: Option<String>,
    #[serde(default)]
    notify: bool,
}

/// Lists the open orders.
#[derive(Debug, PartialEq, Deserialize, DeepSeekTool)]
struct ListOrders {
    customer: Option<String>,
}

#[derive(Debug, PartialEq, Toolset)]
enum ShopTools {
    Refund(Refund),
    List(ListOrders),
}

#[derive(Debug, PartialEq, Toolset)]
enum OpenTools {
    Refund(Refund),
    #[deepseek(other)]
    Remote(RawCall),
}

#[test]
fn a_definition_requires_only_what_the_type_cannot_do_without() {
    let [refund, list] = ShopTools::definitions()[..] else { panic!("expected two tools") };
    assert_eq!(refund.name(), "refund");
    assert_eq!(refund.description(), "Refunds an order.");
    assert_eq!(list.name(), "list_orders");

    let schema: Value = serde_json::from_str(refund.schema()).unwrap();
    assert_eq!(schema["required"], json!(["order", "percent"]));
    assert_eq!(schema["properties"]["percent"]["maximum"], 100);
}

#[test]
fn a_call_is_repaired_as_in_a_chat() {
    let call = ShopTools::parse_call("Refund", "{'order': '7', percent: 50,}").unwrap();
    let expected = Refund { order: 7, percent: 50, note: None, notify: false };
    assert_eq!(call, ShopTools::Refund(expected));
}

#[test]
fn a_call_is_checked_as_in_a_chat() {
    let error = ShopTools::parse_call("refund", r#"{"order": 7, "percent": 150}"#).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_eq!(error.problems()[0].path, "percent");
}

#[test]
fn empty_arguments_suit_only_a_tool_that_needs_none() {
    for arguments in ["", " \n", "{}"] {
        let call = ShopTools::parse_call("list_orders", arguments).unwrap();
        assert_eq!(call, ShopTools::List(ListOrders { customer: None }));
        assert!(ShopTools::parse_call("refund", arguments).is_err());
    }
}

#[test]
fn an_unknown_name_gets_the_list_of_tools() {
    let error = ShopTools::parse_call("delete_all", "{}").unwrap_err();
    let expected =
        "call rejected: there is no tool `delete_all`; the tools are refund, list_orders";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn the_other_variant_takes_unknown_names_but_never_a_bad_call_of_a_known_tool() {
    let expected = RawCall { name: "files.read".to_owned(), arguments: json!({"path": "a"}) };
    let call = OpenTools::parse_call("files.read", r#"{"path": "a"}"#).unwrap();
    assert_eq!(call, OpenTools::Remote(expected));

    assert!(OpenTools::parse_call("refund", r#"{"path": "a"}"#).is_err());
}
