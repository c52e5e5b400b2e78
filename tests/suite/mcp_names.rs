//! Tools whose names the service would refuse, as MCP servers have them.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, Client, History, RawCall};
use serde_json::json;

fn chat_with(client: &Client, names: &[&str]) -> Chat<RawCall> {
    let mut chat = client.chat::<RawCall>();
    for name in names {
        chat = chat.tool(*name, "A tool.", json!({"type": "object"}));
    }
    chat
}

/// The names under which the model is offered these tools.
async fn sent_names(names: &[&str]) -> Vec<String> {
    let mock = Mock::new().reply("Hello.");
    let mut chat = chat_with(&mock.client(), names);
    chat.user("Hi.").unwrap();
    chat.step().await.unwrap();

    let tools = mock.requests()[0]["tools"].as_array().unwrap().clone();
    tools.iter().map(|tool| tool["function"]["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn names_that_would_collide_are_sent_legal_and_distinct_and_come_back_as_given() {
    let long = "x".repeat(128);
    let names = ["files.read", "files/read", "files_read", &long];
    let sent = sent_names(&names).await;
    assert_eq!(sent[2], "files_read");

    for (given, sent) in names.iter().zip(&sent) {
        let is_legal = |ch: char| ch.is_ascii_alphanumeric() || "_-".contains(ch);
        assert!(sent.len() <= 64 && sent.chars().all(is_legal), "{sent}");

        let mut chat = chat_with(&Mock::new().call(sent, "{}").client(), &names).repairs(false);
        chat.user("Go.").unwrap();
        chat.step().await.unwrap();
        let call = chat.pending().remove(0);
        assert_eq!(call.name, *given);
        assert_eq!(call.args.name, *given);
    }
}

#[tokio::test]
async fn a_stored_call_keeps_its_tool_when_the_tools_change() {
    let sent = sent_names(&["files.read"]).await.remove(0);
    let client = Mock::new().call(&sent, "{}").client();
    let mut chat = chat_with(&client, &["files.read"]);
    chat.user("Go.").unwrap();
    chat.step().await.unwrap();
    let stored = serde_json::to_string(chat.history()).unwrap();

    let history: History = serde_json::from_str(&stored).unwrap();
    let resumed = chat_with(&client, &["files_read", "files:read", "files.read"]).resume(history);
    assert_eq!(resumed.pending()[0].args.name, "files.read");
}

#[tokio::test]
async fn a_filter_sees_the_given_name() {
    let mock = Mock::new().reply("Hello.");
    let mut chat = chat_with(&mock.client(), &["files.read", "files.delete"])
        .only(|name| name == "files.read");
    chat.user("Hi.").unwrap();
    chat.step().await.unwrap();

    let offered = &mock.requests()[0]["tools"];
    assert_eq!(offered.as_array().unwrap().len(), 1);
    assert_eq!(offered[0]["function"]["name"], sent_names(&["files.read"]).await[0]);
}
