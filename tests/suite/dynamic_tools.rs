//! Tools that are added at run time, with `Chat::tool`.

use deepseek_typed::ErrorKind;
use deepseek_typed::testing::Mock;
use serde_json::json;

use crate::common::shop::{Shop, Tools, offered, results, run};

#[tokio::test]
async fn a_tool_from_run_time_makes_all_non_strict_and_gets_sound_json() {
    let schema = json!({"type": "object", "properties": {"q": {"oneOf": []}}});
    let calls = [
        ("search", r#"{"q": 1}"#),
        ("search", r#"{"q": 1, "q": 2}"#),
        ("search", r#"{"q": 1"#),
        ("search", "[]"),
        ("other", "{}"),
    ];
    let (mock, shop) = (Mock::new().calls(calls).reply("Done.").reply("Done."), Shop::new());
    let mut chat = mock.client().chat::<Tools>().tool("search", "Finds.", &schema).tool(
        "text",
        "",
        schema.to_string(),
    );
    chat.send("..", |call| run(call, &shop)).await.unwrap();
    let results = results(&mock);
    assert!(
        results[0] == "search 1" && results[1..].iter().all(|result| result.contains("rejected")),
        "{results:?}"
    );
    chat.only(|name| name == "track").send("..", |call| run(call, &shop)).await.unwrap();
    let requests = mock.requests();
    assert_eq!(
        (offered(&requests[0], "strict"), offered(&requests[2], "strict")),
        (json!(vec![false; 5]), json!([true]))
    );
    assert_eq!(offered(&requests[0], "parameters")[4], schema);
}

#[tokio::test]
async fn a_bad_tool_from_run_time_is_a_config_error() {
    let (mock, schema) = (Mock::new(), json!({"type": "object"}));
    let chat = || mock.client().chat::<Tools>();
    for (mut chat, words) in [
        (chat().tool("a b", "", &schema), "needs a name"),
        (chat().tool("track", "", &schema), "the name of another"),
        (chat().tool("a", "", &schema).tool("a", "", &schema), "the name of another"),
        (chat().tool("a", "", "{"), "needs a JSON Schema"),
        (
            (0..126).fold(chat(), |chat, number| chat.tool(format!("t{number}"), "", &schema)),
            "at most 128",
        ),
    ] {
        chat.user("..").unwrap();
        let error = chat.step().await.unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains(words), "{error}");
    }
    assert!(
        mock.client()
            .chat::<()>()
            .tool("a", "", &schema)
            .say("..")
            .await
            .unwrap_err()
            .to_string()
            .contains("other")
    );
    assert!(mock.requests().is_empty());
}
