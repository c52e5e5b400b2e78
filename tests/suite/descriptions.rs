//! What the model reads of doc comments, descriptions and defaults.

#![allow(dead_code, reason = "the fields are here only for their schemas")]

use deepseek_typed::prelude::*;
use serde::Deserialize;
use serde_json::Value;

fn description<T: Schema>(key: &str) -> Value {
    let schema: Value = serde_json::from_str(T::SCHEMA).unwrap();
    schema["properties"][key]["description"].clone()
}

#[test]
#[allow(clippy::doc_overindented_list_items, reason = "the indentation is under test")]
fn a_block_that_is_not_rust_keeps_its_lines() {
    /// The patch must have exactly this form:
    /// ```
    /// *** Begin Patch
    ///   [Context]
    /// *** End Patch
    /// ```
    /// See [the rules](https://example.com/rules) and [`Order`](crate::Order).
    ///
    /// ```
    /// let patch = ApplyPatch::default();
    /// ```
    #[derive(Deserialize, DeepSeekTool)]
    struct ApplyPatch {
        /// 1. Read
        /// 2. Write:
        ///
        ///     a
        ///       b
        #[deepseek(length(max = 9))]
        patch: String,
    }

    let expected = "The patch must have exactly this form:\n*** Begin Patch\n  [Context]\n\
                    *** End Patch\n\nSee the rules (https://example.com/rules) and `Order`.";
    assert_eq!(ApplyPatch::definitions()[0].description(), expected);
    assert!(ApplyPatch::PROMPT.contains(expected));
    let of_field = "1. Read\n2. Write:\n    a\n      b\nat most 9 characters";
    assert_eq!(description::<ApplyPatch>("patch"), of_field);
}

#[test]
fn a_default_is_stated_where_it_is_known() {
    fn yes() -> bool {
        true
    }
    fn thirty() -> Option<u32> {
        Some(30)
    }
    #[derive(Deserialize, Schema)]
    struct Depth(u8);
    impl Default for Depth {
        fn default() -> Self {
            Self(3)
        }
    }
    #[derive(Deserialize, Schema)]
    struct Find {
        #[serde(default)]
        recursive: bool,
        #[serde(default)]
        skip: u32,
        #[serde(default)]
        name: String,
        #[serde(default)]
        kinds: Vec<String>,
        #[serde(default = "yes")]
        by_function: bool,
        #[serde(default)]
        by_impl: Depth,
        #[serde(default)]
        limit: Option<u32>,
        #[serde(default = "thirty")]
        timeout: Option<u32>,
    }

    for (key, default) in [("recursive", "false"), ("skip", "0"), ("name", "\"\""), ("kinds", "[]")]
    {
        let note = format!("null for default: {default}");
        assert_eq!(description::<Find>(key), note);
        assert!(Find::PROMPT.contains(&note), "{key}");
    }
    assert_eq!(description::<Find>("by_function"), "null for the default");
    assert_eq!(description::<Find>("by_impl"), "null for the default");
    assert_eq!(description::<Find>("limit"), Value::Null);
    assert_eq!(description::<Find>("timeout"), "null for the default");
}

#[test]
fn a_description_may_be_any_constant() {
    const TEXT: &str = "Say \"hello\"";

    #[derive(Deserialize, Schema)]
    struct Greeting {
        #[deepseek(description = TEXT)]
        by_name: String,
        #[deepseek(description = include_str!("../../rustfmt.toml"))]
        by_file: String,
        #[deepseek(description = Self::OWN)]
        by_own_name: String,
        joined: Tone,
    }
    impl Greeting {
        const OWN: &str = "Own";
    }
    /// A tone
    #[derive(Deserialize, Schema)]
    struct Tone(#[deepseek(description = TEXT)] String);

    assert_eq!(description::<Greeting>("by_name"), TEXT);
    assert_eq!(description::<Greeting>("by_file"), include_str!("../../rustfmt.toml").trim());
    assert_eq!(description::<Greeting>("by_own_name"), "Own");
    assert_eq!(description::<Greeting>("joined"), format!("A tone\n{TEXT}"));
}
