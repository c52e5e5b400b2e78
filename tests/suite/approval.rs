//! A tool that is marked `needs_approval` runs only after `approve`, by whatever route it is called.
//!
//! `approval_streams.rs` borrows the tools at the top.

use std::future::{pending, ready};
use std::sync::Mutex;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, Error, ErrorKind, History, RawCall, Step, run_on, run_on_blocking};
use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::json;

use crate::common::shop::{reloaded, results};
use crate::{Count, THREE};

/// Writes down each command that runs.
#[derive(Default)]
pub struct Shell {
    log: Mutex<Vec<String>>,
}

#[deepseek_typed::tools(pub ShellTools)]
impl Shell {
    /// Lists a folder.
    async fn list(&self, path: String) {
        tokio::task::yield_now().await;
        self.log.lock().unwrap().push(format!("ls {path}"));
    }

    /// Deletes a folder.
    #[deepseek(needs_approval)]
    fn remove_folder(&self, path: String) {
        self.log.lock().unwrap().push(format!("rm {path}"));
    }

    #[deepseek(skip)]
    pub fn ran(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }
}

pub const LIST_A: (&str, &str) = ("list", r#"{"path": "a"}"#);
pub const LIST_B: (&str, &str) = ("list", r#"{"path": "b"}"#);
pub const REMOVE_A: (&str, &str) = ("remove_folder", r#"{"path": "a"}"#);
pub const REMOVE_B: (&str, &str) = ("remove_folder", r#"{"path": "b"}"#);

#[track_caller]
fn assert_waits<V: std::fmt::Debug>(outcome: Result<V, Error>) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NeedsApproval, "{error}");
}

/// A chat that has stopped at the first marked call of `mock`.
async fn waiting_chat(mock: &Mock, shell: &Shell) -> Chat<ShellTools> {
    let mut chat = mock.client().chat();
    assert_waits(chat.send("Tidy up.", run_on(shell)).await);
    chat
}

fn approve_first<T: Toolset>(chat: &mut Chat<T>) {
    chat.approve(&chat.pending()[0].id).unwrap();
}

#[tokio::test]
async fn earlier_calls_run_and_later_ones_wait_however_many_run_at_once() {
    for parallel in [1, 2, 8] {
        let mock = Mock::new().calls([LIST_A, REMOVE_A, LIST_B]).reply("Done.");
        let shell = Shell::default();
        let mut chat = mock.client().chat::<ShellTools>().parallel(parallel);

        let error = chat.send("Tidy up.", run_on(&shell)).await.unwrap_err();
        assert_eq!((error.kind(), error.attempts().len()), (ErrorKind::NeedsApproval, 1));
        assert_eq!(shell.ran(), ["ls a"]);
        let marks: Vec<_> = chat.pending().iter().map(|call| call.needs_approval).collect();
        assert_eq!(marks, [true, false]);

        approve_first(&mut chat);
        assert!(!chat.pending()[0].needs_approval);
        assert_eq!(chat.run(run_on(&shell)).await.unwrap(), "Done.");
        assert_eq!(shell.ran(), ["ls a", "rm a", "ls b"]);
    }
}

#[tokio::test]
async fn to_go_on_without_a_decision_runs_and_sends_nothing() {
    let mock = Mock::new().calls([REMOVE_A, LIST_A]);
    let shell = Shell::default();
    let chat = waiting_chat(&mock, &shell).await;
    let resumed = mock.client().chat::<ShellTools>().resume(reloaded(&chat));

    for mut chat in [chat.clone(), resumed, chat] {
        assert_waits(chat.run(run_on(&shell)).await);
        assert_waits(chat.run_as::<Count>(run_on(&shell)).await);
    }
    assert_eq!((shell.ran().len(), mock.requests().len()), (0, 1));
}

#[tokio::test]
async fn a_typed_turn_waits_and_then_reaches_its_answer() {
    let mock = Mock::new().calls([("count", THREE), REMOVE_A]).call("count", THREE);
    let shell = Shell::default();
    let mut chat = mock.client().chat::<ShellTools>();

    assert_waits(chat.ask::<Count>("How many are left?", run_on(&shell)).await);
    assert!(shell.ran().is_empty());

    approve_first(&mut chat);
    assert_eq!(chat.run_as::<Count>(run_on(&shell)).await.unwrap().count, 3);
    assert_eq!(shell.ran(), ["rm a"]);
}

#[test]
fn the_blocking_methods_wait_too() {
    let mock = Mock::new().calls([REMOVE_A]).reply("Done.").calls([REMOVE_B]);
    let shell = Shell::default();
    let mut chat = mock.client().chat::<ShellTools>();

    assert_waits(chat.send_blocking("Tidy up.", run_on_blocking(&shell)));
    assert_waits(chat.run_blocking(run_on_blocking(&shell)));
    approve_first(&mut chat);
    assert_eq!(chat.run_blocking(run_on_blocking(&shell)).unwrap(), "Done.");

    assert_waits(chat.ask_blocking::<Count>("More.", run_on_blocking(&shell)));
    assert_waits(chat.run_as_blocking::<Count>(run_on_blocking(&shell)));
    assert_eq!(shell.ran(), ["rm a"]);
}

#[tokio::test]
async fn a_refusal_reaches_the_model_and_the_later_calls_run() {
    let mock = Mock::new().calls([REMOVE_A, LIST_A]).reply("I left it.");
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;

    chat.answer(&chat.pending()[0].id, "Error: refused").unwrap();

    assert_eq!(chat.run(run_on(&shell)).await.unwrap(), "I left it.");
    assert_eq!(shell.ran(), ["ls a"]);
    assert_eq!(results(&mock)[0], "Error: refused");
}

#[tokio::test]
async fn a_message_while_a_call_waits_names_both_decisions_and_not_run() {
    let mock = Mock::new().calls([LIST_A, REMOVE_A]);
    let shell = Shell::default();
    let mut chat = mock.client().chat::<ShellTools>();
    chat.user("Tidy up.").unwrap();
    chat.step().await.unwrap();

    let errors = [
        chat.user("No, do not!").unwrap_err(),
        chat.send("No, do not!", run_on(&shell)).await.unwrap_err(),
        chat.step().await.unwrap_err(),
    ];

    for error in errors {
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_eq!(
            error.to_string(),
            "the call `call_0_1` of `remove_folder` waits for approval; refuse it with `answer`, \
             or `approve` it and go on with the turn"
        );
    }
    assert_eq!((shell.ran().len(), chat.history().turns()), (0, 1));
}

#[tokio::test]
async fn a_step_runs_nothing_and_says_which_call_waits() {
    let mut chat = Mock::new().calls([LIST_A, REMOVE_A]).client().chat::<ShellTools>();
    chat.user("Tidy up.").unwrap();

    let Step::Calls(calls) = chat.step().await.unwrap() else { panic!("the script has calls") };

    assert_eq!([calls[0].needs_approval, calls[1].needs_approval], [false, true]);
}

#[tokio::test]
async fn an_approval_is_for_one_call_and_keeps_the_order() {
    let mock = Mock::new().calls([REMOVE_A, REMOVE_B, REMOVE_A]);
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await.parallel(3);

    chat.approve("call_0_1").unwrap();
    assert_waits(chat.run(run_on(&shell)).await);
    assert!(shell.ran().is_empty());

    chat.approve("call_0_0").unwrap();
    assert_waits(chat.run(run_on(&shell)).await);
    assert_eq!(shell.ran(), ["rm a", "rm b"]);
}

#[tokio::test]
async fn only_a_pending_call_can_be_approved() {
    let mock = Mock::new().calls([LIST_A, REMOVE_A, LIST_B]);
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;

    for id in ["call_0_0", "call_1_0", ""] {
        assert_eq!(chat.approve(id).unwrap_err().kind(), ErrorKind::Config, "{id}");
    }
    // This one is pending, and needs no approval.
    chat.approve("call_0_2").unwrap();
    assert_waits(chat.run(run_on(&shell)).await);
    assert_eq!(shell.ran(), ["ls a"]);
}

/// A reply that removes `path` once for each of `ids`.
fn removals(ids: &[&str], path: &str) -> serde_json::Value {
    let function = json!({"name": "remove_folder", "arguments": json!({"path": path}).to_string()});
    let calls: Vec<_> = ids.iter().map(|id| json!({"id": id, "function": function})).collect();
    json!({"role": "assistant", "tool_calls": calls})
}

#[tokio::test]
async fn a_call_with_the_id_of_an_approved_one_still_waits() {
    let mock = Mock::new()
        .message(removals(&["x", "x"], "a"), "tool_calls")
        .message(removals(&["x"], "b"), "tool_calls");
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;

    for ran in [1, 2] {
        approve_first(&mut chat);
        assert_waits(chat.run(run_on(&shell)).await);
        assert_eq!(shell.ran().len(), ran);
        assert!(chat.approve("x").is_err());
    }
}

#[tokio::test]
async fn an_unused_approval_does_not_pass_to_a_later_call_with_its_id() {
    let mock = Mock::new()
        .message(removals(&["x"], "a"), "tool_calls")
        .message(removals(&["x"], "b"), "tool_calls");
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;
    chat.approve("x").unwrap();

    let other = json!([{"role": "user", "content": "Go."}, removals(&["x"], "c")]);
    let mut resumed = chat.clone().resume(History::from_messages(&other).unwrap());
    assert_waits(resumed.run(run_on(&shell)).await);

    chat.answer("x", "Error: refused after all").unwrap();
    chat.keep_last_turns(0);
    assert_waits(chat.send("Again.", run_on(&shell)).await);
    assert_eq!(chat.pending()[0].id, "x");
    assert!(shell.ran().is_empty());
}

#[tokio::test]
async fn a_stored_history_holds_no_approval() {
    let mock = Mock::new().calls([REMOVE_A]).reply("Done.");
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;
    approve_first(&mut chat);

    let mut resumed = mock.client().chat::<ShellTools>().resume(reloaded(&chat));
    assert_waits(resumed.run(run_on(&shell)).await);
    assert!(shell.ran().is_empty());

    approve_first(&mut resumed);
    assert_eq!(resumed.run(run_on(&shell)).await.unwrap(), "Done.");
}

#[tokio::test]
async fn clones_share_one_approval() {
    let mock = Mock::new().calls([REMOVE_A]).reply("Done.");
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;
    let mut earlier_clone = chat.clone();
    approve_first(&mut chat);

    assert_waits(earlier_clone.run(run_on(&shell)).await);
    assert_eq!(chat.clone().run(run_on(&shell)).await.unwrap(), "Done.");
    assert_waits(chat.run(run_on(&shell)).await);
    assert_eq!(shell.ran(), ["rm a"]);
}

#[tokio::test]
async fn a_dropped_future_uses_up_only_the_approval_of_a_call_that_started() {
    let mock = Mock::new().calls([REMOVE_A, REMOVE_B]);
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await;
    for call in chat.pending() {
        chat.approve(&call.id).unwrap();
    }

    assert!(chat.run(|_| pending::<Result<(), String>>()).now_or_never().is_none());

    let marks: Vec<_> = chat.pending().iter().map(|call| call.needs_approval).collect();
    assert_eq!(marks, [true, false]);
    assert_waits(chat.run(run_on(&shell)).await);
    assert!(shell.ran().is_empty());
}

#[tokio::test]
async fn a_call_waits_under_any_spelling_and_when_it_was_written_as_text() {
    let mocks = [
        Mock::new().call("RemoveFolder", REMOVE_A.1),
        Mock::new().call("REMOVE-FOLDER", "{path: 'a'}"),
        Mock::new().reply(r#"{"name": "removeFolder", "arguments": {"path": "a"}}"#),
        Mock::new().reply(r#"remove_folder({"path": "a"})"#),
    ];
    let shell = Shell::default();
    for mock in mocks {
        let mut chat = mock.client().chat::<ShellTools>().run_leaked_calls(true);
        assert_waits(chat.send("Tidy up.", run_on(&shell)).await);
        assert_waits(chat.run(run_on(&shell)).await);
    }
    assert!(shell.ran().is_empty());
}

/// Wipes the disk.
#[derive(Debug, Deserialize, DeepSeekTool)]
#[deepseek(needs_approval)]
struct Wipe {}

/// Overwrites a value.
#[derive(Debug, Deserialize, DeepSeekTool)]
#[deepseek(name = "set", needs_approval)]
struct Overwrite<V> {
    #[allow(dead_code)]
    value: V,
}

#[derive(Debug, Toolset)]
#[allow(dead_code)]
enum Inner {
    Boxed(Box<Wipe>),
    Generic(Overwrite<u8>),
    #[deepseek(flatten)]
    Shell(ShellTools),
}

#[derive(Debug, Toolset)]
#[allow(dead_code)]
enum Outer {
    #[deepseek(other)]
    Remote(RawCall),
    #[deepseek(flatten)]
    Inner(Inner),
}

#[tokio::test]
async fn the_mark_reaches_through_boxes_generics_and_nested_toolsets() {
    let never = |call: Outer| ready::<Result<(), String>>(panic_on(call));
    for call in [("wipe", ""), ("set", r#"{"value": 1}"#), REMOVE_A] {
        let mut chat = Mock::new().calls([call]).client().chat::<Outer>();
        assert_waits(chat.send("Go.", never).await);
    }

    let mut alone = Mock::new().call("wipe", "{}").client().chat::<Wipe>();
    assert_waits(alone.send("Go.", |call| ready(panic_on(call))).await);
}

fn panic_on(call: impl std::fmt::Debug) -> Result<(), String> {
    panic!("{call:?} must not run")
}

#[test]
fn a_definition_says_whether_its_tool_is_marked() {
    let definitions = Outer::definitions();
    let marks: Vec<_> =
        definitions.iter().map(|tool| (tool.name(), tool.needs_approval())).collect();
    assert_eq!(marks, [("wipe", true), ("set", true), ("list", false), ("remove_folder", true)]);
}

#[tokio::test]
async fn decisions_do_not_lift_the_step_limit() {
    let mock = Mock::new().calls([REMOVE_A]).calls([REMOVE_B]).reply("Done.");
    let shell = Shell::default();
    let mut chat = waiting_chat(&mock, &shell).await.max_steps(2);

    approve_first(&mut chat);
    assert_waits(chat.run(run_on(&shell)).await);
    approve_first(&mut chat);
    assert_eq!(chat.run(run_on(&shell)).await.unwrap_err().kind(), ErrorKind::StepLimit);

    assert_eq!(shell.ran(), ["rm a", "rm b"]);
    assert_eq!(chat.run(run_on(&shell)).await.unwrap(), "Done.");
}
