//! Tools that are added at run time, with `Chat::tool`.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, ErrorKind};
use serde_json::{Value, json};

use crate::common::shop::{Shop, Tools, offered, results, run};

/// A schema that strict mode would not take.
fn foreign_schema() -> Value {
    json!({"type": "object", "properties": {"q": {"oneOf": []}}})
}

/// A chat with the shop's three tools and two more. One schema is a `Value`, and one is text.
fn chat_with_dynamic_tools(mock: &Mock) -> Chat<Tools> {
    mock.client().chat().tool("search", "Finds.", foreign_schema()).tool(
        "text",
        "",
        foreign_schema().to_string(),
    )
}

#[tokio::test]
async fn a_dynamic_tool_runs_only_on_one_whole_json_object() {
    let valid = ("search", r#"{"q": 1}"#);
    let repeated_key = ("search", r#"{"q": 1, "q": 2}"#);
    let unfinished = ("search", r#"{"q": 1"#);
    let no_object = ("search", "[]");
    let unknown_tool = ("other", "{}");
    let calls = [valid, repeated_key, unfinished, no_object, unknown_tool];
    let mock = Mock::new().calls(calls).reply("Done.");
    let shop = Shop::new();

    chat_with_dynamic_tools(&mock).send("..", |call| run(call, &shop)).await.unwrap();

    let results = results(&mock);
    assert_eq!(results[0], "search 1");
    assert!(results[1..].iter().all(|result| result.contains("rejected")), "{results:?}");
}

#[tokio::test]
async fn while_a_dynamic_tool_is_offered_no_tool_is_strict() {
    let mock = Mock::new().reply("Done.").reply("Done.");
    let shop = Shop::new();
    let mut chat = chat_with_dynamic_tools(&mock);

    chat.send("..", |call| run(call, &shop)).await.unwrap();
    chat.only(|name| name == "track").send("..", |call| run(call, &shop)).await.unwrap();

    let requests = mock.requests();
    assert_eq!(offered(&requests[0], "strict"), json!(vec![false; 5]));
    assert_eq!(offered(&requests[0], "parameters")[4], foreign_schema());
    assert_eq!(offered(&requests[1], "strict"), json!([true]));
}

#[tokio::test]
async fn a_bad_dynamic_tool_is_refused_before_any_request() {
    let mock = Mock::new();
    let schema = json!({"type": "object"});
    let chat = || mock.client().chat::<Tools>();

    // With the shop's three, these make 129.
    let mut too_many = chat();
    for number in 0..126 {
        too_many = too_many.tool(format!("t{number}"), "", &schema);
    }

    let cases = [
        (chat().tool("a b", "", &schema), "needs a name"),
        (chat().tool("track", "", &schema), "the name of another"),
        (chat().tool("a", "", &schema).tool("a", "", &schema), "the name of another"),
        (chat().tool("a", "", "{"), "needs a JSON Schema"),
        (too_many, "at most 128"),
    ];
    for (mut chat, message) in cases {
        chat.user("..").unwrap();
        let error = chat.step().await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(message), "{error}");
    }
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn a_dynamic_tool_needs_a_toolset_with_a_variant_for_it() {
    let mock = Mock::new();
    let mut chat = mock.client().chat::<()>().tool("a", "", json!({"type": "object"}));

    let error = chat.say("..").await.unwrap_err();

    assert!(error.to_string().contains("other"), "{error}");
    assert!(mock.requests().is_empty());
}
