//! `#[schemars(..)]` on types that were written for schemars. The warnings are tested in `tests/ui`.

#![allow(dead_code, reason = "most fields are here only for their schemas")]

use std::collections::BTreeSet;

use deepseek_typed::prelude::*;
use deepseek_typed::{Cited, parse, parse_exact};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn property<T: Schema>(key: &str) -> Value {
    let schema: Value = serde_json::from_str(T::SCHEMA).unwrap();
    schema["properties"][key].clone()
}

/// The paths of the problems of `T`'s own example, once `key` is set to `value`.
fn problems_with<T: Schema + DeserializeOwned>(key: &str, value: Value) -> Vec<String> {
    let mut reply: Value = serde_json::from_str(&T::EXAMPLE.replace("<string>", "text")).unwrap();
    reply[key] = value;
    match parse::<T>(&reply.to_string()) {
        Ok(_) => Vec::new(),
        Err(error) => error.problems().iter().map(|problem| problem.path.clone()).collect(),
    }
}

#[test]
fn schemars_attributes_give_the_same_texts_as_our_own() {
    mod theirs {
        #[derive(serde::Deserialize, deepseek_typed::DeepSeekTool)]
        #[schemars(description = "Pays money back")]
        pub struct Refund {
            /// For programmers.
            #[schemars(description = "In cents", range(min = 1, max = 100))]
            pub amount: u32,
            #[schemars(length(max = 3), inner(email))]
            pub notify: Vec<String>,
            #[schemars(skip)]
            #[serde(default)]
            pub approved: bool,
        }
    }
    mod ours {
        /// Pays money back
        #[derive(serde::Deserialize, deepseek_typed::DeepSeekTool)]
        pub struct Refund {
            #[deepseek(description = "In cents", range(min = 1, max = 100))]
            pub amount: u32,
            #[deepseek(length(max = 3), format = "email")]
            pub notify: Vec<String>,
            #[deepseek(skip)]
            #[serde(default)]
            pub approved: bool,
        }
    }

    assert_eq!(theirs::Refund::DEFINITION, ours::Refund::DEFINITION);
    assert_eq!(theirs::Refund::PROMPT, ours::Refund::PROMPT);
    assert_eq!(problems_with::<theirs::Refund>("approved", json!(true)).len(), 1);
}

#[derive(Deserialize, Schema)]
struct Cents(u32);

#[derive(Deserialize, Schema)]
struct Spellings {
    #[schemars(range(min = "-5", max = "5"))]
    quoted: i8,
    #[schemars(range(min = 0.0, max = 1_00.0))]
    whole_floats: u8,
    #[schemars(range(equal = 0.5))]
    equal: f64,
    #[schemars(length(equal = 2))]
    pair: String,
    #[schemars(regex(pattern = r"^[A-Z]{3}-\d+$"), length(min = 6))]
    regex: String,
    #[schemars(pattern(r#"^"\w+"$"#))]
    pattern: Option<String>,
    #[schemars(inner(regex(pattern = "^é+$")))]
    inner: Vec<String>,
    #[schemars(url)]
    url: String,
    #[schemars(ip)]
    ip: String,
    #[schemars(range(max = 9))]
    newtype: Option<Cents>,
    #[schemars(range(max = 9))]
    cited: Option<Cited<u8>>,
    #[schemars(length(max = 1))]
    recursive: Vec<Self>,
}

#[test]
fn each_spelling_of_a_rule_is_enforced() {
    let leaf: Value = serde_json::from_str(Spellings::EXAMPLE).unwrap();
    let cases = [
        ("quoted", json!(-5), json!(-6)),
        ("whole_floats", json!(100), json!(101)),
        ("equal", json!(0.5), json!(0.6)),
        ("pair", json!("ab"), json!("abc")),
        ("regex", json!("ABC-12"), json!("abc-12")),
        ("regex", json!("ABC-12"), json!("ABC-1")),
        ("pattern", json!("\"a\""), json!("a")),
        ("inner", json!(["éé"]), json!(["e"])),
        ("url", json!("https://example.org/a"), json!("example")),
        ("ip", json!("::1"), json!("1.2.3")),
        ("newtype", json!(9), json!(10)),
        ("cited", json!({"quote": "a", "value": 9}), json!({"quote": "a", "value": 10})),
        ("recursive", json!([]), json!([leaf, leaf])),
    ];

    let mut failures = Vec::new();
    for (key, valid, invalid) in cases {
        let of_valid = problems_with::<Spellings>(key, valid);
        let of_invalid = problems_with::<Spellings>(key, invalid);
        if !of_valid.is_empty() || !of_invalid.iter().any(|path| path.starts_with(key)) {
            failures.push(format!("{key}: {of_valid:?} and {of_invalid:?}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
#[deny(deprecated)]
fn constant_bounds_and_the_length_of_items_are_enforced() {
    const LEAST: u64 = 3;
    const MOST: u32 = 9;

    #[derive(Deserialize, Schema)]
    struct Limits {
        #[schemars(range(min = "LEAST", max = MOST))]
        count: u32,
        #[schemars(length(min = LEAST), regex(pattern = "^[a-z]+$"))]
        word: String,
        #[schemars(length(max = 2), inner(length(min = 2, max = LEAST)))]
        tags: Option<Vec<String>>,
    }

    assert_eq!(property::<Limits>("count")["maximum"], 9);
    assert!(Limits::PROMPT.contains("2 to 3 characters"), "{}", Limits::PROMPT);
    assert!(problems_with::<Limits>("tags", json!(["ab", "abc"])).is_empty());
    assert_eq!(problems_with::<Limits>("count", json!(2)), ["count"]);
    assert_eq!(problems_with::<Limits>("count", json!(10)), ["count"]);
    assert_eq!(problems_with::<Limits>("word", json!("ab")), ["word"]);
    assert_eq!(problems_with::<Limits>("tags", json!(["a", "abcd"])), ["tags[0]", "tags[1]"]);
}

#[test]
fn a_made_up_string_is_in_the_example_but_is_not_suggested() {
    assert!(Spellings::EXAMPLE.contains(r#""regex":"AAA-00""#), "{}", Spellings::EXAMPLE);
    assert!(Spellings::EXAMPLE.contains(r#""pattern":null"#));
    assert!(!Spellings::SCHEMA.contains("AAA"));
}

#[test]
fn a_description_may_be_a_constant_or_a_macro() {
    const QUOTED: &str = "Say \"hello\"";

    #[derive(Deserialize, Schema)]
    struct Greeting {
        #[schemars(description = QUOTED)]
        first: String,
        #[schemars(description = concat!("At most ", 3))]
        second: String,
        third: Tone,
    }
    #[derive(Deserialize, Schema)]
    enum Tone {
        #[schemars(description = "For friends")]
        Warm,
    }

    assert_eq!(property::<Greeting>("first")["description"], QUOTED);
    assert_eq!(property::<Greeting>("second")["description"], "At most 3");
    assert_eq!(property::<Greeting>("third")["description"], "Warm: For friends");
}

#[test]
fn our_own_attribute_wins_and_the_other_kinds_still_apply() {
    #[derive(Deserialize, Schema)]
    struct Both {
        #[schemars(description = "Theirs", range(max = 5), length(max = 1))]
        #[deepseek(description = "Ours", range(max = 50))]
        sizes: Vec<u8>,
    }

    assert_eq!(property::<Both>("sizes")["description"], "Ours; at most 1 item");
    assert!(problems_with::<Both>("sizes", json!([50])).is_empty());
    assert_eq!(problems_with::<Both>("sizes", json!([1, 2])), ["sizes"]);
}

#[test]
fn the_reading_can_be_turned_off_for_a_type_or_a_field() {
    #[derive(Deserialize, Schema)]
    #[deepseek(ignore_schemars)]
    struct Whole {
        #[schemars(skip, range(max = 5), title = "Size")]
        size: Option<u8>,
    }
    #[derive(Deserialize, Schema)]
    struct Part {
        #[deepseek(ignore_schemars)]
        #[schemars(range(max = 5))]
        free: u8,
        #[schemars(range(max = 5))]
        limited: u8,
    }

    assert!(problems_with::<Whole>("size", json!(6)).is_empty());
    assert!(problems_with::<Part>("free", json!(6)).is_empty());
    assert_eq!(problems_with::<Part>("limited", json!(6)), ["limited"]);
}

#[test]
fn a_skipped_variant_is_neither_offered_nor_accepted() {
    #[derive(Deserialize, Schema)]
    struct User {
        role: Role,
    }
    #[derive(Deserialize, Schema)]
    enum Role {
        Guest,
        #[schemars(skip)]
        Admin,
    }

    assert_eq!(property::<User>("role")["enum"], json!(["Guest"]));
    assert_eq!(problems_with::<User>("role", json!("Admin")), ["role"]);
}

#[test]
fn a_rule_on_a_parameter_applies_to_the_instances_that_it_suits() {
    #[derive(Deserialize, Schema)]
    struct Rated<T> {
        #[schemars(range(max = 5))]
        stars: T,
    }

    assert_eq!(problems_with::<Rated<u8>>("stars", json!(6)), ["stars"]);
    assert!(problems_with::<Rated<String>>("stars", json!("6")).is_empty());
}

#[test]
fn a_least_length_may_be_on_a_recursive_variant() {
    #[derive(Deserialize, Schema)]
    enum Filter {
        All(#[schemars(length(min = 2))] Vec<Filter>),
        Flag(bool),
    }

    assert!(parse_exact::<Filter>(Filter::EXAMPLE).is_ok(), "{}", Filter::EXAMPLE);
    assert!(parse::<Filter>(r#"{"value": {"All": [{"Flag": true}]}}"#).is_err());
}

/// Each of these would be a compile error if it were written with `#[deepseek(..)]`.
#[test]
#[allow(deprecated, reason = "the warnings are expected")]
fn a_rule_that_cannot_apply_is_dropped_and_the_others_stay() {
    fn limit() -> u32 {
        9
    }

    #[derive(Deserialize, Schema)]
    struct Odd {
        #[schemars(range(min = 1), length(max = 4))]
        text: String,
        #[schemars(range(min = 2, max = limit()))]
        computed: u32,
        #[schemars(range(min = 0.5))]
        fraction: u8,
        #[schemars(range(min = 300))]
        too_high: u8,
        #[schemars(range(min = 9, max = 1))]
        crossed: u8,
        #[schemars(regex(pattern = "^(?=a)"))]
        lookahead: String,
        #[schemars(length(min = 2))]
        set: BTreeSet<u8>,
        #[schemars(length(min = 1_000_000))]
        huge: Vec<u8>,
        #[schemars(range(max = 5))]
        #[deepseek(example = 7)]
        against_example: u8,
        #[schemars(range(max = 5), regex(pattern = "a"))]
        next: Option<Box<Self>>,
        #[schemars(length(min = 1))]
        children: Vec<Odd>,
        #[schemars(skip)]
        no_default: bool,
    }

    assert!(problems_with::<Odd>("computed", json!(limit() + 1)).is_empty());
    assert_eq!(problems_with::<Odd>("computed", json!(1)), ["computed"]);
    assert_eq!(problems_with::<Odd>("text", json!("longer")), ["text"]);
    assert_eq!(property::<Odd>("no_default")["type"], "boolean");
}

#[test]
#[allow(deprecated, reason = "the warnings are expected")]
fn types_that_compiled_with_schemars_attributes_unread_still_compile() {
    #[derive(Deserialize, Schema)]
    struct Code(#[schemars(regex(pattern = "^[a-z]+$"), length(max = 3))] String);
    #[derive(Deserialize, Schema)]
    struct Nest(#[schemars(range(max = 1), length(max = 2))] Vec<Nest>);
    #[derive(Deserialize, Schema)]
    struct AllSkipped {
        #[schemars(skip)]
        only: Option<u8>,
    }
    #[derive(Deserialize, Schema)]
    struct Team {
        #[schemars(length(min = 1))]
        members: Vec<Member>,
    }
    #[derive(Deserialize, Schema)]
    struct Member {
        team: Box<Team>,
    }
    #[derive(Deserialize, Schema)]
    enum Chain {
        #[schemars(skip)]
        End,
        Link(Box<Chain>),
    }
    #[derive(Deserialize, Schema)]
    struct Outer {
        #[deepseek(pattern = "^a", example = "abcdef")]
        code: Code,
        nest: Nest,
        all_skipped: AllSkipped,
        team: Team,
        chain: Chain,
    }

    let example: Value = serde_json::from_str(Outer::EXAMPLE).unwrap();
    assert_eq!(example["all_skipped"], json!({"only": null}));
    assert_eq!(example["chain"], "End");
}
