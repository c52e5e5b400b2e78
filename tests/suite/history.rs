//! Storing, resuming and trimming a chat.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Entry, History, Usage};
use serde_json::{Value, json};

use crate::chats::{Clock, Tools, run};
use crate::server::{Response, Server};

/// Format version 1. Never edit it: every later release must open it.
const VERSION_1: &str = include_str!("../fixtures/history-v1.json");

fn stored() -> History {
    serde_json::from_str(VERSION_1).unwrap()
}

#[tokio::test]
async fn version_1_opens_whole_and_resumes_with_its_call_pending() {
    let migrated = VERSION_1.replace("\"version\": 1", "\"version\": 2");
    assert_eq!(json!(stored()), serde_json::from_str::<Value>(&migrated).unwrap());
    let server = Server::script([Response::content("Cold, at noon.")]);
    let mut chat = crate::deepseek_at(&server)
        .model("deepseek-flash")
        .build()
        .unwrap()
        .chat::<Tools>()
        .resume(stored());
    assert_eq!(chat.pending().iter().map(|call| &call.id).collect::<Vec<_>>(), ["call_a"]);
    assert_eq!(chat.run(run).await.unwrap(), "Cold, at noon.");
    assert_eq!(chat.usage(), Usage { cache_hit: 5, cache_miss: 8, output: 9, reasoning: 3 });

    let messages = &server.bodies()[0]["messages"];
    assert_eq!(
        [&messages[0]["content"], &messages[6]["reasoning_content"]],
        ["Be brief.", "Two calls."]
    );
    assert_eq!([&messages[7]["tool_call_id"], &messages[8]["tool_call_id"]], ["call_a", "call_b"]);
}

#[test]
fn a_faulty_history_is_refused_by_its_entry() {
    let user = json!({"role": "user", "content": "Hi."});
    for (pointer, value, words) in [
        ("/version", json!(3), "version 3"),
        (
            "/messages/6/tool_call_id",
            json!("call_z"),
            "messages[6]: no open call has the id `call_z`",
        ),
        ("/messages/6", user, "messages[6]: the call `call_a` has no result"),
        (
            "/messages/5/tool_calls/1/id",
            json!("call_a"),
            "messages[5]: the call id `call_a` is empty or used twice",
        ),
        (
            "/messages/0",
            json!({"role": "assistant", "content": "Hi."}),
            "messages[0]: a chat starts with",
        ),
        ("/messages/3/role", json!("robot"), "messages[3]: unknown variant `robot`"),
    ] {
        let mut history = json!(stored());
        *history.pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<History>(history).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn old_turns_go_whole_and_open_calls_stay() {
    for (kept, turns, messages) in [(9, 2, 7), (2, 2, 7), (1, 1, 3), (0, 1, 3)] {
        let mut history = stored();
        history.keep_last_turns(kept);
        let json = json!(history);
        assert_eq!(
            (history.turns(), json["messages"].as_array().unwrap().len()),
            (turns, messages)
        );
        assert_eq!((&json["system"], &json["usage"]["output"]), (&json!("Be brief."), &json!(4)));
        assert_eq!(serde_json::from_value::<History>(json).unwrap(), history);
    }
}

#[tokio::test]
async fn an_open_call_of_a_tool_that_is_gone_is_answered_as_invalid() {
    let mock = Mock::new().reply("I cannot tell.");
    let mut chat =
        mock.client().chat::<Clock>().model("deepseek-flash").system("Be kind.").resume(stored());
    assert!(chat.pending().is_empty());
    chat.step().await.unwrap();
    let messages = &mock.requests()[0]["messages"];
    assert!(
        messages[0]["content"] == "Be kind."
            && messages[7]["content"].as_str().unwrap().contains("there is no tool `weather`")
    );
}

#[test]
fn version_2_marks_the_corrections_that_version_1_had_only_by_their_wording() {
    const VERSION_2: &str = include_str!("../fixtures/history-v2.json");
    let (current, history): (Value, History) =
        (serde_json::from_str(VERSION_2).unwrap(), serde_json::from_str(VERSION_2).unwrap());
    assert_eq!(json!(history), current);
    let call = Entry::Call { id: "c", name: "clock", arguments: "{}" };
    let result = Entry::CallResult { id: "c", text: "noon" };
    assert_eq!(
        history.entries(),
        [Entry::User { text: "Time?" }, Entry::Assistant { text: "Looking." }, call, result]
    );

    let unmarked = VERSION_2.replace(", \"correction\": true", "");
    let old: History =
        serde_json::from_str(&unmarked.replace("\"version\": 2", "\"version\": 1")).unwrap();
    assert_eq!(old, history);
    // From version 2 on, the same words from a tool are the tool's.
    assert_eq!(serde_json::from_str::<History>(&unmarked).unwrap().entries().len(), 8);
}
