//! What `Deserialize` impls get from a tree, and what their errors say.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::num::NonZeroU8;

use serde::Deserialize;

use crate::json::{Node, Tree, path};

#[derive(Debug, PartialEq, Deserialize)]
struct Line {
    quantity: NonZeroU8,
}

/// Adds a map with these keys and values. An entry whose value is `None` has only its key.
fn add_map(tree: &mut Tree, pairs: &[(Node, Option<Node>)]) -> Node {
    let mut entries = Vec::new();
    for &(key, value) in pairs {
        entries.push(match value {
            Some(value) => tree.test_object(&[("key", key), ("value", value)]),
            None => tree.test_object(&[("key", key)]),
        });
    }
    Node::Entries(tree.add_array(&entries).items().unwrap())
}

#[test]
fn wide_integers_keep_every_digit() {
    let mut tree = Tree::default();
    let largest = tree.test_number(&u128::MAX.to_string());
    let smallest = tree.test_number(&i128::MIN.to_string());
    assert_eq!(u128::deserialize(tree.at(largest)).unwrap(), u128::MAX);
    assert_eq!(i128::deserialize(tree.at(smallest)).unwrap(), i128::MIN);
}

#[test]
fn an_f32_is_rounded_only_once() {
    // This is just above the midpoint of two `f32`s. As an `f64` it is the midpoint itself.
    let mut tree = Tree::default();
    let number = tree.test_number("1.0000000596046447753906251");
    assert_eq!(f32::deserialize(tree.at(number)).unwrap(), 1.0_f32.next_up());
}

#[test]
fn an_error_has_the_path_of_the_rejected_value() {
    let mut tree = Tree::default();
    let lines = ["1", "0"].map(|digits| {
        let quantity = tree.test_number(digits);
        tree.test_object(&[("quantity", quantity)])
    });
    let lines = tree.add_array(&lines);
    let root = tree.test_object(&[("lines", lines)]);

    let error = BTreeMap::<String, Vec<Line>>::deserialize(tree.at(root)).unwrap_err();
    assert_eq!(path(error.segments()), "lines[1].quantity");
    assert!(!error.misdeclared());
}

#[test]
fn a_wrong_json_type_is_the_programs_mistake() {
    let mut tree = Tree::default();
    let text = tree.test_string("5");
    let error = u32::deserialize(tree.at(text)).unwrap_err();
    assert_eq!(error.to_string(), "the type reads u32, not string \"5\"");
    assert!(error.misdeclared());
}

#[test]
fn a_missing_key_is_the_programs_mistake() {
    let mut tree = Tree::default();
    let empty = tree.test_object(&[]);
    let error = Line::deserialize(tree.at(empty)).unwrap_err();
    assert_eq!(error.to_string(), "the type reads the key `quantity`");
    assert!(error.misdeclared());
}

#[test]
fn items_that_a_type_leaves_unread_are_an_error() {
    let mut tree = Tree::default();
    let three = tree.add_array(&[Node::True; 3]);
    let error = <[bool; 2]>::deserialize(tree.at(three)).unwrap_err();
    assert_eq!(error.to_string(), "invalid length 3, expected fewer items");
}

#[test]
fn a_unit_struct_takes_an_empty_object_and_no_other() {
    #[derive(Deserialize)]
    struct Clock;

    let mut tree = Tree::default();
    let empty = tree.test_object(&[]);
    let filled = tree.test_object(&[("zone", Node::Null)]);
    assert!(Clock::deserialize(tree.at(empty)).is_ok());
    assert!(Clock::deserialize(tree.at(filled)).is_err());
}

#[test]
fn an_enum_is_a_name_or_an_object_with_one_key() {
    #[derive(Debug, PartialEq, Deserialize)]
    enum Payment {
        Cash,
        Card(bool),
    }

    let mut tree = Tree::default();
    let cash = tree.test_string("Cash");
    let card = tree.test_object(&[("Card", Node::True)]);
    let both = tree.test_object(&[("Card", Node::True), ("Cash", Node::Null)]);
    assert_eq!(Payment::deserialize(tree.at(cash)).unwrap(), Payment::Cash);
    assert_eq!(Payment::deserialize(tree.at(card)).unwrap(), Payment::Card(true));
    assert!(Payment::deserialize(tree.at(both)).is_err());
}

#[test]
fn a_map_ends_before_an_entry_that_has_no_value_yet() {
    let mut tree = Tree::default();
    let first = tree.test_number("1");
    let second = tree.test_number("2");
    let map = add_map(&mut tree, &[(first, Some(Node::True)), (second, None)]);
    let map = BTreeMap::<u8, bool>::deserialize(tree.at(map)).unwrap();
    assert_eq!(map, BTreeMap::from([(1, true)]));
}

#[test]
fn the_path_of_an_entry_is_its_index() {
    let mut tree = Tree::default();
    let key = tree.test_string("gateway");
    let value = tree.test_string("no address");
    let map = add_map(&mut tree, &[(key, Some(value))]);
    let error = BTreeMap::<String, Ipv4Addr>::deserialize(tree.at(map)).unwrap_err();
    assert_eq!(path(error.segments()), "[0]");
}

#[test]
fn a_number_reads_as_text_only_where_it_is_the_key_of_a_map() {
    let mut tree = Tree::default();
    let year = tree.test_number("2024");
    let map = add_map(&mut tree, &[(year, Some(Node::True))]);
    let map = BTreeMap::<&str, bool>::deserialize(tree.at(map)).unwrap();
    assert_eq!(map, BTreeMap::from([("2024", true)]));
    assert!(<&str>::deserialize(tree.at(year)).is_err());
}

#[test]
fn a_quote_cannot_be_taken_for_a_string() {
    let mut tree = Tree::default();
    let quote = tree.add_quote(crate::QuoteRecord::unchecked("in May"));
    assert!(String::deserialize(tree.at(quote)).is_err());
}
