//! Limits on a chat's tokens and steps, and its required call, across a resume.

use deepseek_typed::ErrorKind;
use deepseek_typed::testing::Mock;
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
