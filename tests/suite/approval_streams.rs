//! A stream says which call waits for a person, and another streams the rest of that turn.

use std::fmt::Debug;
use std::sync::{Arc, mpsc};

use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, Event, Events, Step, Turn, run_on};
use futures_util::StreamExt;

use crate::approval::{LIST_A, LIST_B, REMOVE_A, Shell, ShellTools};
use crate::common::shop::reloaded;
use crate::{Count, THREE};

/// The events that end a stream at `REMOVE_A`, as the second call of the first reply.
const WAITS: [&str; 2] = [r#"call_0_1 waits: remove_folder{"path": "a"}"#, "NeedsApproval"];

/// Reads a stream to its end, and describes all but its `Call` events.
async fn read<A: Debug>(events: Events<'_, A>) -> Vec<String> {
    let mut descriptions = Vec::new();
    for event in events.collect::<Vec<_>>().await {
        descriptions.push(match event {
            Ok(Event::Call { .. }) => continue,
            Ok(Event::CallResult { id, .. }) => format!("{id} ran"),
            Ok(Event::NeedsApproval { id, name, arguments, .. }) => {
                format!("{id} waits: {name}{arguments}")
            }
            Ok(Event::Text(text)) => text,
            Ok(Event::Snapshot(_)) => "snapshot".to_owned(),
            Ok(Event::Done(done)) => format!("done: {:?}", done.value),
            Ok(other) => panic!("unexpected event: {other:?}"),
            Err(error) => format!("{:?}", error.kind()),
        });
    }
    descriptions
}

fn three_calls() -> Mock {
    Mock::new().calls([LIST_A, REMOVE_A, LIST_B])
}

#[tokio::test]
async fn a_borrowing_stream_stops_and_goes_on() {
    let mock = three_calls().reply("Gone.");
    let shell = Shell::default();
    let mut chat = mock.client().chat::<ShellTools>();

    let events = read(chat.stream("Tidy up.", run_on(&shell))).await;
    assert_eq!(events, ["call_0_0 ran", WAITS[0], WAITS[1]]);
    assert_eq!(read(chat.stream(Turn::Continue, run_on(&shell))).await, WAITS);
    assert_eq!(read(chat.stream_ask::<Count>(Turn::Continue, run_on(&shell))).await, WAITS);
    assert_eq!(shell.ran(), ["ls a"]);

    chat.approve("call_0_1").unwrap();
    let events = read(chat.stream(Turn::Continue, run_on(&shell))).await;
    assert_eq!(events, ["call_0_1 ran", "call_0_2 ran", "Gone.", "done: \"Gone.\""]);
    assert_eq!(chat.history().turns(), 1);
}

#[tokio::test]
async fn an_owning_stream_goes_on_towards_a_typed_answer_after_a_restart() {
    let mock = three_calls().call("count", THREE);
    let shell = Arc::new(Shell::default());
    let (store, stored) = mpsc::channel();
    let stream = |chat: Chat<ShellTools>, turn: Turn| -> Events<'static, Count> {
        let store = store.clone();
        let save = move |chat| store.send(reloaded(&chat)).unwrap();
        chat.into_stream_ask(turn, run_on(Arc::clone(&shell)), save)
    };
    let restart = || mock.client().chat::<ShellTools>().resume(stored.try_recv().unwrap());

    let events = read(stream(mock.client().chat(), "How many are left?".into())).await;
    assert_eq!(events, ["call_0_0 ran", WAITS[0], WAITS[1]]);
    assert_eq!(read(stream(restart(), Turn::Continue)).await, WAITS);
    assert_eq!(read(stream(restart(), "No, do not!".into())).await, ["Config"]);
    assert_eq!(shell.ran(), ["ls a"]);

    let mut chat = restart();
    chat.approve("call_0_1").unwrap();
    let events = read(stream(chat, Turn::Continue)).await;
    assert_eq!(events, ["call_0_1 ran", "call_0_2 ran", "snapshot", "done: Count { count: 3 }"]);
    assert_eq!(restart().history().turns(), 1);
}

#[tokio::test]
async fn an_approval_outlasts_a_stream_that_is_dropped_unread() {
    let mock = three_calls().reply("Gone.");
    let shell = Shell::default();
    let (store, stored) = mpsc::channel();
    let save = |chat| store.send(chat).unwrap();

    let chat = mock.client().chat::<ShellTools>();
    assert_eq!(read(chat.into_stream("Tidy up.", run_on(&shell), save)).await[1..], WAITS);

    let mut chat = stored.try_recv().unwrap();
    chat.approve("call_0_1").unwrap();
    drop(chat.into_stream(Turn::Continue, run_on(&shell), save));

    assert_eq!(stored.try_recv().unwrap().run(run_on(&shell)).await.unwrap(), "Gone.");
    assert_eq!(shell.ran(), ["ls a", "rm a", "ls b"]);
}

#[tokio::test]
async fn a_streamed_step_says_which_call_waits() {
    let mut chat = three_calls().client().chat::<ShellTools>();
    chat.user("Tidy up.").unwrap();

    let last = chat.stream_step().collect::<Vec<_>>().await.pop();

    let Some(Ok(Event::Done(done))) = last else { panic!("the step must end well") };
    let Step::Calls(calls) = done.value else { panic!("the script has calls") };
    let marks: Vec<_> = calls.iter().map(|call| call.needs_approval).collect();
    assert_eq!(marks, [false, true, false]);
}
