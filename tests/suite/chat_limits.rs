//! Limits on a chat's tokens and steps, and its required call, across a resume.

use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, History, Usage};
use serde_json::json;

use crate::common::shop::{Shop, Tools, reloaded, run};
use crate::deepseek_at;
use crate::server::{Response, Server};

#[tokio::test]
async fn a_budget_and_a_step_limit_end_before_the_next_request_and_can_be_resumed() {
    // The model calls a tool for ever, and each reply uses 15 tokens.
    let reply = json!({"tool_calls": [{"function": {"name": "type", "arguments": "{}"}}]});
    let server = Server::recording(move |_| Response::message(reply.clone(), "tool_calls"));
    let client = deepseek_at(&server).build().unwrap();
    let shop = Shop::new();

    let mut chat = client.chat::<Tools>().max_total_tokens(30);
    let error = chat.send("..", |call| run(call, &shop)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Budget);

    // The tokens that were spent are stored with the history.
    let mut chat = client.chat::<Tools>().resume(reloaded(&chat)).max_total_tokens(30).max_steps(3);
    let error = chat.run(|call| run(call, &shop)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Budget);
    assert_eq!(server.requests().len(), 2);

    // So are the steps, of which one is left. A run after the limit was hit gets three new ones.
    chat = chat.max_total_tokens(1000);
    for requests_so_far in [3, 6] {
        let error = chat.run(|call| run(call, &shop)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::StepLimit);
        assert_eq!(server.requests().len(), requests_so_far);
    }
}

#[tokio::test]
async fn a_rejected_call_does_not_satisfy_require_call_after_a_resume() {
    let mock = Mock::new()
        // A call without its `id` is rejected, and then the first run fails.
        .call("track", "{}")
        .error(402, "")
        // The resumed chat must not take this guess.
        .reply("Guess.")
        .call("type", "{}")
        .reply("Known.");
    let shop = Shop::new();

    let mut chat = mock.client().chat::<Tools>().require_call();
    chat.send("..", |call| run(call, &shop)).await.unwrap_err();

    let mut resumed = mock.client().chat::<Tools>().require_call().resume(reloaded(&chat));
    assert_eq!(resumed.run(|call| run(call, &shop)).await.unwrap(), "Known.");
}

#[tokio::test]
async fn a_loop_of_steps_goes_on_after_each_limit_with_or_without_a_resume() {
    for resumes in [false, true] {
        let mock = (0..6).fold(Mock::new(), |mock, _| mock.call("type", "{}"));
        let new_chat = || mock.client().chat::<Tools>().max_steps(2);
        let mut chat = new_chat();
        chat.user("..").unwrap();

        let mut limits_after = Vec::new();
        for _ in 0..9 {
            if let Err(error) = chat.step().await {
                assert_eq!(error.kind(), ErrorKind::StepLimit);
                assert!(error.to_string().contains("`step`"), "{error}");
                limits_after.push(mock.requests().len());
            }
            for call in chat.pending() {
                chat.answer(&call.id, ()).unwrap();
            }
            if resumes {
                chat = new_chat().resume(reloaded(&chat));
            }
        }
        assert_eq!(limits_after, [2, 4, 6], "resumes: {resumes}");
    }
}

#[tokio::test]
async fn a_new_turn_has_max_steps_whatever_the_last_one_was_granted() {
    let mock = Mock::new().call("type", "{}").call("type", "{}");
    let shop = Shop::new();
    let mut chat = mock.client().chat::<Tools>().max_steps(1);
    chat.send("..", |call| run(call, &shop)).await.unwrap_err();
    chat.user("Again.").unwrap();
    chat.step().await.unwrap();
    chat.answer(&chat.pending()[0].id, ()).unwrap();

    let mut resumed = mock.client().chat::<Tools>().max_steps(1).resume(reloaded(&chat));
    assert_eq!(resumed.step().await.unwrap_err().kind(), ErrorKind::StepLimit);
}

#[tokio::test]
async fn run_goes_on_with_a_long_turn_that_has_no_record_of_its_limit() {
    let history = History::from_messages(&json!([
        {"role": "user", "content": ".."},
        {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "type"}}]},
    ]));
    let client = Mock::new().reply("Done.").client();
    let shop = Shop::new();

    let mut chat = client.chat::<Tools>().max_steps(1).resume(history.unwrap());
    assert_eq!(chat.run(|call| run(call, &shop)).await.unwrap(), "Done.");
}

#[tokio::test]
async fn a_chat_that_grows_by_1000_tokens_lasts_as_long_as_the_guide_says() {
    let mut history = History::default();
    for request in 1.. {
        let usage = Usage { cache_miss: 1000 * request, ..Usage::default() };
        let client = Mock::new().reply("Yes.").usage(usage).client();
        let mut chat = client.chat::<()>().max_total_tokens(2_000_000).resume(history);

        if let Err(error) = chat.say("And then?").await {
            assert_eq!((error.kind(), request - 1), (ErrorKind::Budget, 63));
            return;
        }
        history = chat.history().clone();
    }
}
