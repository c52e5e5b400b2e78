//! What must hold for every type.

use std::fmt::Debug;

use deepseek_typed::{DeepSeekTool, Problem, parse, parse_exact};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{instance, judge};

/// An instance may be refused only for a constraint that no keyword states, or by the type's own code.
const IN_WORDS: &[&str] = &[
    " or more ",
    " or fewer ",
    "no duplicates",
    "other than 0",
    "is before",
    "ends before",
    "too many",
];

pub fn holds<T: DeepSeekTool + Serialize + PartialEq + Debug>() {
    let definition: Value = serde_json::from_str(T::DEFINITION).expect(T::DEFINITION);
    let request = json!({"model": "deepseek-v4-pro", "messages": [{"role": "user", "content": "hi"}], "tools": [definition]});
    judge::verdict("/beta/chat/completions", &request)
        .unwrap_or_else(|why| panic!("{why}\n{definition}"));

    // The two schemas differ only in one keyword, and in where the root's description stands.
    let schema: Value = serde_json::from_str(T::SCHEMA).expect(T::SCHEMA);
    let mut respelled: Value = serde_json::from_str(&T::SCHEMA.replace("$defs", "$def")).unwrap();
    let mut parameters = definition["function"]["parameters"].clone();
    for root in [&mut respelled, &mut parameters] {
        root.as_object_mut().unwrap().remove("description");
    }
    assert_eq!(respelled, parameters);

    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let example: Value = serde_json::from_str(T::EXAMPLE).expect(T::EXAMPLE);
    assert!(validator.is_valid(&example), "{example} is no instance of {schema}");
    parse_exact::<T>(T::EXAMPLE).expect(T::EXAMPLE);
    assert!(T::PROMPT.contains("json") && T::PROMPT.contains(T::EXAMPLE));

    let written = serde_json::to_value(parse::<T>(T::EXAMPLE).unwrap()).unwrap();
    let lone_key = schema["required"]
        .as_array()
        .filter(|keys| keys.len() == 1)
        .and_then(|keys| keys[0].as_str());
    let wrapper =
        lone_key.filter(|key| ["value", "items"].contains(key) && written.get(key).is_none());

    let mut rng = fastrand::Rng::with_seed(7);
    let mut read = 0;
    let mut refused = 0;
    for _ in 0..300 {
        let mut instance = instance::of(&schema, &schema, &mut rng, 0);
        let value = match parse_exact::<T>(&instance.to_string()) {
            Ok(value) => value,
            Err(error) => {
                let excused = |problem: &Problem| {
                    IN_WORDS.iter().any(|words| problem.message.contains(words))
                };
                assert!(error.problems().iter().all(excused), "{instance}: {error}");
                continue;
            }
        };
        read += 1;
        if let Ok(by_serde) =
            serde_json::from_value::<T>(wrapper.map_or(&instance, |key| &instance[key]).clone())
        {
            assert_eq!(value, by_serde, "{instance}");
        }
        let mut text = serde_json::to_string(&value).unwrap();
        if let Some(key) = wrapper {
            text = format!("{{\"{key}\": {text}}}");
        }
        if !text.starts_with("null") {
            assert_eq!(parse_exact::<T>(&text).expect(&text), value);
        }

        instance::mutate(&mut instance, &mut rng);
        if !validator.is_valid(&instance) {
            refused += 1;
            assert!(
                parse_exact::<T>(&instance.to_string()).is_err(),
                "{instance} is no instance of {schema}"
            );
        }
    }
    assert!(read >= 100 && refused >= 30, "only {read} instances were read and {refused} refused");
}
