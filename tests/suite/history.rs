//! Storing, resuming and trimming a chat.

use deepseek_typed::testing::Mock;
use deepseek_typed::{Entry, History, Usage};
use serde_json::{Value, json};

use crate::chats::{Clock, Tools, run};
use crate::deepseek_at;
use crate::server::{Response, Server};

// Never edit the fixtures: every later release must open them.

/// A chat of two turns in format version 1. Of the last reply's two calls, `call_a` is still open.
const VERSION_1: &str = include_str!("../fixtures/history-v1.json");
/// A chat in format version 2, which marks the messages that are corrections.
const VERSION_2: &str = include_str!("../fixtures/history-v2.json");

fn open(stored: &str) -> History {
    serde_json::from_str(stored).unwrap()
}

#[test]
fn version_1_opens_whole() {
    let migrated = VERSION_1.replace("\"version\": 1", "\"version\": 2");
    assert_eq!(json!(open(VERSION_1)), serde_json::from_str::<Value>(&migrated).unwrap());
}

#[tokio::test]
async fn a_stored_chat_resumes_with_its_call_pending() {
    let server = Server::script([Response::content("Cold, at noon.")]);
    let client = deepseek_at(&server).model("deepseek-flash").build().unwrap();
    let mut chat = client.chat::<Tools>().resume(open(VERSION_1));

    let pending_ids: Vec<_> = chat.pending().into_iter().map(|call| call.id).collect();
    assert_eq!(pending_ids, ["call_a"]);
    assert_eq!(chat.run(run).await.unwrap(), "Cold, at noon.");
    assert_eq!(chat.usage(), Usage { cache_hit: 5, cache_miss: 8, output: 9, reasoning: 3 });

    let messages = &server.bodies()[0]["messages"];
    assert_eq!(messages[0]["content"], "Be brief.");
    assert_eq!(messages[6]["reasoning_content"], "Two calls.");
    assert_eq!(messages[7]["tool_call_id"], "call_a");
    assert_eq!(messages[8]["tool_call_id"], "call_b");
}

#[test]
fn a_faulty_history_is_refused_and_the_message_at_fault_is_named() {
    // Each case has a JSON pointer into the fixture, a value to put there, and the error to expect.
    let cases = [
        ("/version", json!(3), "version 3"),
        (
            "/messages/6/tool_call_id",
            json!("call_z"),
            "messages[6]: no open call has the id `call_z`",
        ),
        (
            "/messages/6",
            json!({"role": "user", "content": "Hi."}),
            "messages[6]: the call `call_a` has no result",
        ),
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
    ];
    for (pointer, value, expected) in cases {
        let mut stored = json!(open(VERSION_1));
        *stored.pointer_mut(pointer).unwrap() = value;

        let error = serde_json::from_value::<History>(stored).unwrap_err();

        assert!(error.to_string().contains(expected), "{pointer}: {error}");
    }
}

#[test]
fn trimming_removes_whole_turns_but_never_one_with_an_open_call() {
    struct Case {
        keep: usize,
        turns_left: usize,
        messages_left: usize,
    }
    let cases = [
        Case { keep: 9, turns_left: 2, messages_left: 7 },
        Case { keep: 2, turns_left: 2, messages_left: 7 },
        Case { keep: 1, turns_left: 1, messages_left: 3 },
        Case { keep: 0, turns_left: 1, messages_left: 3 },
    ];
    for Case { keep, turns_left, messages_left } in cases {
        let mut history = open(VERSION_1);

        history.keep_last_turns(keep);

        assert_eq!(history.turns(), turns_left, "keep {keep}");
        let stored = json!(history);
        assert_eq!(stored["messages"].as_array().unwrap().len(), messages_left, "keep {keep}");
        assert_eq!(stored["system"], "Be brief.");
        assert_eq!(stored["usage"]["output"], 4);
        assert_eq!(serde_json::from_value::<History>(stored).unwrap(), history);
    }
}

#[tokio::test]
async fn an_open_call_of_a_tool_that_is_gone_is_answered_as_invalid() {
    let mock = Mock::new().reply("I cannot tell.");
    let without_weather = mock.client().chat::<Clock>().model("deepseek-flash").system("Be kind.");
    let mut chat = without_weather.resume(open(VERSION_1));

    assert!(chat.pending().is_empty());
    chat.step().await.unwrap();

    let messages = &mock.requests()[0]["messages"];
    assert_eq!(messages[0]["content"], "Be kind.");
    assert!(messages[7]["content"].as_str().unwrap().contains("there is no tool `weather`"));
}

#[test]
fn version_2_opens_whole() {
    assert_eq!(json!(open(VERSION_2)), serde_json::from_str::<Value>(VERSION_2).unwrap());
}

#[test]
fn the_entries_of_a_history_leave_corrections_out() {
    let expected = [
        Entry::User { text: "Time?" },
        Entry::Assistant { text: "Looking." },
        Entry::Call { id: "c", name: "clock", arguments: "{}" },
        Entry::CallResult { id: "c", text: "noon" },
    ];
    assert_eq!(open(VERSION_2).entries(), expected);
}

#[test]
fn corrections_are_known_by_their_wording_only_in_version_1() {
    let unmarked = VERSION_2.replace(", \"correction\": true", "");
    let as_version_1 = unmarked.replace("\"version\": 2", "\"version\": 1");

    assert_eq!(open(&as_version_1), open(VERSION_2));
    // From version 2 on, the same words from a tool are the tool's.
    assert_eq!(open(&unmarked).entries().len(), 8);
}
