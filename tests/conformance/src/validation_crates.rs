//! The manual's example of `validator` and `garde`, which the main package does not depend on.

use deepseek_typed::{JsonOutput, parse};

#[derive(Debug, serde::Deserialize, JsonOutput, validator::Validate)]
#[deepseek(validate = validator::Validate::validate)]
struct Signup {
    #[validate(range(min = 18, message = "must be an adult"))]
    age: u8,
}

#[derive(Debug, serde::Deserialize, JsonOutput, garde::Validate)]
#[deepseek(validate = garde::Validate::validate)]
struct Handle {
    #[garde(ascii, length(min = 3))]
    name: String,
}

#[test]
fn the_manual_shows_the_types_of_this_file() {
    let manual = include_str!("../../../docs/types.md");
    let (_, section) = manual.split_once("## Rules from validator or garde").unwrap();
    let (_, from_example) = section.split_once("```rust,ignore").unwrap();
    let (example, _) = from_example.split_once("```").unwrap();

    assert!(include_str!("validation_crates.rs").contains(example), "{example}");
}

#[test]
fn the_rules_of_validator_run() {
    assert_eq!(parse::<Signup>(r#"{"age": 18}"#).unwrap().age, 18);

    let error = parse::<Signup>(r#"{"age": 17}"#).unwrap_err();
    assert_eq!(error.problems()[0].message, "age: must be an adult");
}

#[test]
fn the_rules_of_garde_run_in_a_nested_type_too() {
    let error =
        parse::<Vec<Handle>>(r#"{"items": [{"name": "ada"}, {"name": "al"}]}"#).unwrap_err();

    let [problem] = error.problems() else { panic!("{error}") };
    assert!(problem.path.ends_with("[1]"), "{problem}");
    assert!(problem.message.starts_with("name: length is lower than 3"), "{problem}");
}
