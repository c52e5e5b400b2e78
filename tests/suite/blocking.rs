//! The methods for a program without async.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Step};
use serde_json::json;

use crate::chats::{OSLO, Weather};
use crate::server::{Response, Server};
use crate::{Count, THREE, deepseek_at};

#[test]
fn a_plain_thread_extracts_and_chats_even_from_inside_a_handler() {
    let call = |name, arguments| {
        Response::message(
            json!({"tool_calls": [{"id": "", "function": {"name": name, "arguments": arguments}}]}),
            "tool_calls",
        )
    };
    let script = [
        Response::error(503, "busy"),
        Response::content(THREE),
        call("weather", OSLO),
        Response::content(THREE),
        Response::content("Cold."),
        call("count", THREE),
    ];
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let server = runtime.block_on(async { Server::script(script) });
    let client = deepseek_at(&server).build().unwrap();

    assert_eq!(Count::extract_blocking(&client, "three").unwrap().count, 3);
    let mut chat = client.chat::<Weather>();
    let handler =
        |call: Weather| Count::extract_blocking(&client, call.city).map(|found| found.count);
    assert_eq!(chat.send_blocking("Weather?", handler).unwrap(), "Cold.");
    assert_eq!(chat.ask_blocking::<Count>("How many?", handler).unwrap().count, 3);
    assert_eq!(server.bodies()[4]["messages"][2]["content"], "3");
}

#[tokio::test]
async fn inside_a_runtime_it_is_a_clear_error() {
    let error = Count::extract_blocking(&Mock::new().reply(THREE).client(), "three").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("await"));
}

#[test]
fn a_turn_goes_on_by_run_and_by_steps() {
    let mock = Mock::new().call("weather", OSLO).reply("Cold.").call("count", THREE);
    let mut chat = mock.client().chat::<Weather>();
    chat.user("Weather?").unwrap();
    assert!(matches!(chat.step_blocking().unwrap(), Step::Calls(calls) if calls.len() == 1));
    assert_eq!(chat.run_blocking(|call: Weather| Ok::<_, String>(call.city)).unwrap(), "Cold.");
    assert_eq!(mock.requests()[1]["messages"][2]["content"], "Oslo");
    chat.user("How many?").unwrap();
    assert_eq!(chat.step_as_blocking().unwrap(), Step::Done(Count { count: 3 }));
}

#[test]
fn a_client_that_was_used_on_a_runtime_now_idle_still_works() {
    let busy = tokio::runtime::Runtime::new().unwrap();
    let server = busy.block_on(async { Server::recording(|_| Response::content(THREE)) });
    let client = deepseek_at(&server).deadline(std::time::Duration::from_secs(10)).build().unwrap();
    let idle = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    idle.block_on(Count::extract(&client, "three")).unwrap();
    assert_eq!(Count::extract_blocking(&client, "three").unwrap().count, 3);
    assert_eq!(busy.block_on(Count::extract(&client, "three")).unwrap().count, 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn where_tokio_allows_blocking_it_works() {
    let server = Server::recording(|_| Response::content(THREE));
    let client = deepseek_at(&server).build().unwrap();
    let extract = move || Count::extract_blocking(&client, "three").map(|found| found.count);

    assert_eq!(tokio::task::spawn_blocking(extract.clone()).await.unwrap().unwrap(), 3);
    assert_eq!(tokio::task::block_in_place(extract.clone()).unwrap(), 3);

    let in_async_task = tokio::spawn(async move { extract() }).await.unwrap();
    assert_eq!(in_async_task.unwrap_err().kind(), ErrorKind::Config);
}
