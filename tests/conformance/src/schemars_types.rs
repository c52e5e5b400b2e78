//! Types that derive `JsonSchema` too. Schemars' own schema judges which values are valid.

use std::fmt::Debug;

use deepseek_typed::{DeepSeekTool, parse_exact};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema, DeepSeekTool)]
struct Current {
    #[schemars(description = "In cents", range(min = 1, max = "100"))]
    amount: u32,
    #[schemars(length(min = 1, max = 2), inner(range(min = -0.5)))]
    rates: Vec<f64>,
    #[schemars(pattern(r"^[A-Z]{3}$"))]
    code: String,
    #[schemars(email)]
    contact: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, schemars08::JsonSchema, DeepSeekTool)]
#[schemars(crate = "schemars08")]
struct Older {
    #[schemars(description = "In cents", range(min = 1, max = 100))]
    amount: u32,
    #[schemars(length(min = 1, max = 2), inner(range(min = -0.5)))]
    rates: Vec<f64>,
    #[schemars(regex(pattern = r"^[A-Z]{3}$"))]
    code: String,
    #[schemars(email)]
    contact: Option<String>,
}

/// Checks that `T` accepts a value exactly if `their_schema` does.
fn agrees_with<T: DeepSeekTool + Debug>(their_schema: Value) {
    let judge = jsonschema::options().should_validate_formats(true).build(&their_schema).unwrap();
    let changes = [
        ("amount", json!([0, 1, 100, 101])),
        ("rates", json!([[], [-0.5], [-0.6], [1, 2], [1, 2, 3]])),
        ("code", json!(["EUR", "eur", "EURO"])),
        ("contact", json!([null, "ada@example.org", "ada"])),
    ];

    let mut disagreements = Vec::new();
    for (key, values) in changes {
        for value in values.as_array().unwrap() {
            let mut instance: Value = serde_json::from_str(T::EXAMPLE).unwrap();
            instance[key] = value.clone();
            if parse_exact::<T>(&instance.to_string()).is_ok() != judge.is_valid(&instance) {
                disagreements.push(format!("{key}: {value}"));
            }
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:?}");
}

#[test]
fn the_rules_mean_what_they_do_to_schemars_1() {
    agrees_with::<Current>(schemars::schema_for!(Current).to_value());
}

#[test]
fn the_rules_mean_what_they_do_to_schemars_0_8() {
    agrees_with::<Older>(serde_json::to_value(schemars08::schema_for!(Older)).unwrap());
}

#[test]
fn deepseek_accepts_the_definition_of_a_type_with_schemars_rules_and_json_strings() {
    #[derive(Deserialize, schemars::JsonSchema, DeepSeekTool)]
    #[allow(dead_code, reason = "only the schema is used")]
    struct Mixed {
        #[schemars(regex(pattern = r"^\d+$"), length(max = 9))]
        id: String,
        #[deepseek(json_string)]
        metadata: Option<Value>,
    }

    let definition: Value = serde_json::from_str(Mixed::DEFINITION).unwrap();
    let messages = json!([{"role": "user", "content": "hi"}]);
    let request = json!({"model": "deepseek-v4-pro", "messages": messages, "tools": [definition]});
    crate::judge::verdict("/beta/chat/completions", &request).unwrap();
}
