//! What counts as a difference between two values: each kind of type, and the pairing of lists.

use std::collections::BTreeMap;

use deepseek_typed::eval::Scoring;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Quote};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

/// The paths at which two values differ. Each is given as the JSON that serde reads.
fn paths<T: Schema + Serialize + DeserializeOwned>(left: Value, right: Value) -> Vec<String> {
    let left = T::deserialize(left).unwrap();
    let right = T::deserialize(right).unwrap();
    let differences = Scoring::new().differences(&left, &right).unwrap();
    differences.into_iter().map(|difference| difference.path).collect()
}

/// Has a hidden field, beside one that serde may leave out.
#[derive(Deserialize, Serialize, Schema)]
struct Part {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[deepseek(skip)]
    #[serde(default)]
    id: u8,
}

fn part(name: &str, id: u8) -> Value {
    json!({"name": name, "id": id})
}

/// Checks that a `Part` inside a `T` is scored by its name, at `path`, and not by its id.
#[track_caller]
fn assert_only_name_counts<T>(path: &str, wrap: impl Fn(Value) -> Value)
where
    T: Schema + Serialize + DeserializeOwned,
{
    assert_eq!(paths::<T>(wrap(part("bolt", 1)), wrap(part("bolt", 2))), NONE);
    assert_eq!(paths::<T>(wrap(part("bolt", 1)), wrap(part("nut", 2))), [path]);
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

#[test]
fn a_hidden_field_in_a_map_does_not_count() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Shelves {
        #[deepseek(entries)]
        parts: BTreeMap<u8, Vec<Part>>,
    }
    assert_only_name_counts::<Shelves>("parts.7[0].name", |part| json!({"parts": {"7": [part]}}));
}

#[test]
fn a_hidden_field_in_each_tagging_does_not_count() {
    #[derive(Deserialize, Serialize, Schema)]
    enum External {
        Nothing,
        Pair(Part, Part),
        One(Part),
    }
    #[derive(Deserialize, Serialize, Schema)]
    #[serde(tag = "kind")]
    enum Internal {
        Numbered { id: u8 },
        One(Part),
    }
    #[derive(Deserialize, Serialize, Schema)]
    #[serde(tag = "kind", content = "of")]
    enum Adjacent {
        Numbered { id: u8 },
        One(Part),
    }
    #[derive(Deserialize, Serialize, Schema)]
    enum Mixed {
        Numbered(u8),
        #[serde(untagged)]
        Count(u8),
        #[serde(untagged)]
        One(Part),
    }

    assert_only_name_counts::<External>("One.name", |part| json!({"One": part}));
    assert_only_name_counts::<External>(
        "Pair[1].name",
        |second| json!({"Pair": [part("a", 0), second]}),
    );
    assert_only_name_counts::<Internal>("name", |part| with(part, "kind", json!("One")));
    assert_only_name_counts::<Adjacent>("of.name", |part| json!({"kind": "One", "of": part}));
    assert_only_name_counts::<Mixed>("name", |part| part);

    let numbered = |id| json!({"kind": "Numbered", "id": id});
    assert_eq!(paths::<Internal>(numbered(1), numbered(2)), ["id"]);
}

#[test]
fn a_hidden_field_in_or_beside_a_flattened_one_does_not_count() {
    #[derive(Deserialize, Serialize, Schema)]
    enum State {
        Kept,
        Lost { day: u8 },
        Sold(Option<u8>),
        Lent(Option<u8>),
    }
    #[derive(Deserialize, Serialize, Schema)]
    struct Row {
        #[serde(flatten)]
        part: Part,
        #[serde(flatten)]
        state: State,
        #[deepseek(skip)]
        row: Option<u8>,
    }

    let lost = |part: Value| {
        with(with(part.clone(), "row", part["id"].clone()), "Lost", json!({"day": 1}))
    };
    assert_only_name_counts::<Row>("name", lost);

    let sold = with(part("a", 0), "Sold", Value::Null);
    let lent = with(part("a", 0), "Lent", Value::Null);
    let kept = with(part("a", 0), "Kept", Value::Null);
    assert_eq!(paths::<Row>(sold.clone(), lent), ["Sold", "Lent"]);
    assert_eq!(paths::<Row>(kept, sold), ["Kept", "Sold"]);
    assert!(Scoring::new().ignore("Kept").ignore("Lost.day").check::<Row>().is_ok());
}

#[test]
fn a_hidden_field_deep_in_a_generic_recursive_type_does_not_count() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Tree<T> {
        leaf: Option<T>,
        children: Vec<Tree<T>>,
    }
    assert_only_name_counts::<Tree<Part>>(
        "children[0].children[0].leaf.name",
        |part| json!({"children": [{"children": [{"leaf": part, "children": []}]}]}),
    );
}

#[test]
fn a_field_that_serialises_under_another_name_is_not_taken_for_a_hidden_one() {
    #[derive(Deserialize, Serialize, Schema)]
    #[serde(tag = "kind", rename_all(serialize = "UPPERCASE"))]
    enum Renamed {
        One {
            #[serde(rename(serialize = "stored"), skip_serializing_if = "Option::is_none")]
            part: Option<Part>,
        },
    }
    assert_only_name_counts::<Renamed>("stored.name", |part| json!({"kind": "One", "part": part}));
    assert!(Scoring::new().ignore("stored.name").check::<Renamed>().is_ok());
}

#[test]
fn a_type_that_serialises_in_another_form_is_scored_in_that_form() {
    #[derive(Deserialize, Schema)]
    struct Dollars {
        dollars: Option<u32>,
    }
    #[derive(Deserialize, Serialize, Schema)]
    #[serde(from = "Dollars")]
    struct Cents {
        cents: u32,
    }
    impl From<Dollars> for Cents {
        fn from(price: Dollars) -> Self {
            Self { cents: price.dollars.unwrap_or(0) * 100 }
        }
    }
    assert_eq!(paths::<Cents>(json!({"dollars": 1}), json!({"dollars": 2})), ["cents"]);
}

#[test]
fn an_untagged_value_is_read_as_the_variant_that_explains_most_of_it() {
    #[derive(Deserialize, Serialize, Schema)]
    #[serde(untagged)]
    enum Point {
        Line { x: u8 },
        Plane { x: u8, y: u8 },
    }
    let differences =
        Scoring::new().differences(&Point::Plane { x: 1, y: 2 }, &Point::Plane { x: 1, y: 3 });
    assert_eq!(differences.unwrap()[0].path, "y");
}

#[test]
fn only_a_real_quote_is_compared_without_its_span() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Lookalike {
        text: String,
        span: (u8, u8),
        occurrences: u8,
    }
    #[derive(Deserialize, Serialize, Schema)]
    struct Quotes {
        #[deepseek(entries)]
        by_name: BTreeMap<String, Quote>,
    }

    let first = json!({"text": "a", "span": [0, 1], "occurrences": 1});
    let second = json!({"text": "a", "span": [0, 2], "occurrences": 2});
    assert_eq!(paths::<Lookalike>(first.clone(), second.clone()), ["occurrences", "span[1]"]);
    assert_eq!(
        paths::<Quotes>(json!({"by_name": {"a": first}}), json!({"by_name": {"a": second}})),
        NONE
    );
}

#[test]
fn every_key_of_a_json_string_counts_and_can_be_named() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Event {
        #[deepseek(json_string)]
        data: Value,
    }
    let event = |n| Event { data: json!({"rows": [{"at": n, "size": n}]}) };

    let scoring = Scoring::new().ignore("data.rows[].at");
    let differences = scoring.differences(&event(1), &event(2)).unwrap();
    assert_eq!(differences.len(), 1);
    assert_eq!(differences[0].path, "data.rows[0].size");
}

#[test]
fn a_tuple_in_a_map_keeps_its_order() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Places {
        #[deepseek(entries)]
        at: BTreeMap<String, (u8, u8)>,
    }
    let found = paths::<Places>(json!({"at": {"a": [1, 2]}}), json!({"at": {"a": [2, 1]}}));
    assert_eq!(found, ["at.a[0]", "at.a[1]"]);
}

#[test]
fn a_part_with_nothing_in_it_is_named_when_the_other_side_lacks_it() {
    #[derive(Deserialize, Serialize, Schema)]
    struct Sparse {
        tags: Option<Vec<Option<u8>>>,
        inner: Option<Box<Sparse>>,
    }
    assert_eq!(paths::<Sparse>(json!({}), json!({"tags": []})), ["tags"]);
    assert_eq!(paths::<Sparse>(json!({"inner": {}}), json!({})), ["inner"]);
    assert_eq!(paths::<Sparse>(json!({"tags": []}), json!({"tags": [null]})), ["tags[0]"]);
    assert_eq!(paths::<Option<Vec<u8>>>(Value::Null, json!([])), ["value"]);
}

#[test]
fn positions_are_the_first_values_and_extra_items_come_after_them() {
    let left = json!([part("a", 0), with(part("b", 0), "note", json!("x"))]);
    let right = json!([part("c", 0), part("b", 0), part("d", 0), part("a", 0)]);
    assert_eq!(paths::<Vec<Part>>(left, right), ["[1].note", "[2].name", "[3].name"]);
}

#[test]
fn lists_nested_deeply_are_compared_in_polynomial_time() {
    #[derive(Deserialize, Serialize, Schema)]
    #[serde(untagged)]
    enum Nest {
        Number(u8),
        List(Vec<Nest>),
    }
    let nest = |number| {
        let mut nest = Nest::Number(number);
        for _ in 0..40 {
            nest = Nest::List(vec![nest, Nest::Number(number)]);
        }
        nest
    };
    assert_eq!(Scoring::new().differences(&nest(1), &nest(2)).unwrap().len(), 41);
}

#[derive(Deserialize, Serialize, Schema)]
struct Cell {
    row: u32,
    column: u32,
    amount: u32,
}

/// A table, and a shuffled copy in which every amount is 1 too high.
fn table_and_shuffled_copy(len: u32, place: fn(u32) -> (u32, u32)) -> [Vec<Cell>; 2] {
    let cell = |n, error| {
        let (row, column) = place(n);
        Cell { row, column, amount: n * 10 + error }
    };
    let mut copy: Vec<_> = (0..len).map(|n| cell(n, 1)).collect();
    fastrand::Rng::with_seed(3).shuffle(&mut copy);
    [(0..len).map(|n| cell(n, 0)).collect(), copy]
}

#[test]
fn two_thousand_unequal_items_find_their_partners_though_no_field_is_unique() {
    let [left, right] = table_and_shuffled_copy(2_000, |n| (n / 50, n % 50));
    let differences = Scoring::new().differences(&left, &right).unwrap();

    assert_eq!(differences.len(), 2_000);
    assert!(differences.iter().all(|difference| difference.path.ends_with(".amount")));
}

#[test]
fn a_function_pairs_the_items_of_a_long_list() {
    let [left, right] = table_and_shuffled_copy(600, |_| (0, 0));
    let scoring = Scoring::new().rule("[].amount", |label, answer| {
        label.as_u64().unwrap().abs_diff(answer.as_u64().unwrap()) <= 1
    });
    assert_eq!(scoring.differences(&left, &right).unwrap(), []);
}

#[test]
fn a_list_too_long_for_one_table_is_paired_by_its_unique_values() {
    let [left, right] = table_and_shuffled_copy(7_000, |n| (n, 0));
    assert_eq!(Scoring::new().differences(&left, &right).unwrap().len(), 7_000);
}

fn within_one() -> Scoring {
    Scoring::new()
        .rule("[]", |label, answer| label.as_u64().unwrap().abs_diff(answer.as_u64().unwrap()) <= 1)
}

/// Multiples of ten, and the same in reverse with `error` added to each.
fn tens_and_reverse(len: u32, error: u32) -> [Vec<u32>; 2] {
    [(0..len).map(|n| n * 10).collect(), (0..len).rev().map(|n| n * 10 + error).collect()]
}

#[test]
fn a_function_pairs_four_thousand_items_with_their_reverse() {
    let [left, right] = tens_and_reverse(4_000, 1);
    assert_eq!(within_one().differences(&left, &right).unwrap(), []);
}

#[test]
fn equal_items_with_a_rule_are_paired_at_any_length() {
    let [left, mut right] = tens_and_reverse(20_000, 0);
    right.swap_remove(7);
    assert_eq!(within_one().differences(&left, &right).unwrap().len(), 1);
}

#[test]
fn equal_items_of_a_long_list_give_way_where_a_rule_then_accepts_more() {
    let left = Vec::from_iter(0..3_100_u32);
    let right = Vec::from_iter(1..3_101_u32);
    assert_eq!(within_one().differences(&left, &right).unwrap(), []);
}

#[test]
fn four_thousand_unequal_items_find_their_partners_without_a_rule() {
    let [left, right] = table_and_shuffled_copy(4_000, |n| (n / 50, n % 50));
    assert_eq!(Scoring::new().differences(&left, &right).unwrap().len(), 4_000);
}

#[test]
fn a_unique_value_in_the_wrong_item_does_not_decide_its_partner() {
    let cell = |n: u32, amount| (n, n, amount, 0);
    let left = Vec::from_iter((0..6_000).map(|n| cell(n, n)));
    let right = Vec::from_iter((0..6_000).rev().map(|n| cell(n, n ^ 1)));
    assert_eq!(Scoring::new().differences(&left, &right).unwrap().len(), 6_000);
}

#[test]
fn items_whose_inner_lists_have_the_same_values_in_other_rows_are_told_apart() {
    let mut left = Vec::new();
    let mut right = Vec::new();
    for n in (0..1_200_u32).step_by(4) {
        let straight = vec![(n, n + 1), (n + 2, n + 3)];
        let crossed = vec![(n, n + 3), (n + 2, n + 1)];
        left.extend([straight.clone(), crossed.clone()]);
        // One more row keeps the partners from being equal.
        for mut rows in [crossed, straight] {
            rows.push((9_999, 9_999));
            right.push(rows);
        }
    }
    assert_eq!(Scoring::new().differences(&left, &right).unwrap().len(), 2 * right.len());
}

#[test]
fn lists_past_the_limit_are_refused_by_name() {
    let [left, right] = tens_and_reverse(5_100, 1);
    let error = within_one().differences(&left, &right).unwrap_err();

    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert!(error.to_string().contains("`value`: lists of 5100 and 5100 items"), "{error}");
}

#[tokio::test]
async fn a_case_past_the_limit_leaves_its_report_without_a_score() {
    let [label, answer] = tens_and_reverse(5_100, 1);
    let client = Mock::new().reply(json!({"items": answer}).to_string()).client();
    let extractor = client.extractor::<Vec<u32>>();
    let report = extractor.evaluate_with([("tens", label)], 1, &within_one()).await;

    assert!(report.to_string().starts_with("error: no score: case 0 cannot be scored"), "{report}");
    assert_eq!(report.fields, []);
    assert!(report.compare(&report).is_err());
}
