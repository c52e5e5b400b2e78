//! Limits on a chat's tokens and steps, and its required call, across a resume.

use deepseek_typed::ErrorKind;
use deepseek_typed::testing::Mock;
use serde_json::json;

use crate::common::shop::{Shop, Tools, reloaded, run};
use crate::deepseek_at;
use crate::server::{Response, Server};

#[tokio::test]
async fn a_budget_and_a_step_limit_end_before_the_next_request_and_can_be_resumed() {
    let call = json!({"tool_calls": [{"function": {"name": "type", "arguments": "{}"}}]});
    let server = Server::recording(move |_| Response::message(call.clone(), "tool_calls"));
    let (shop, client) = (Shop::new(), deepseek_at(&server).build().unwrap());
    let mut chat = client.chat::<Tools>().max_total_tokens(30);
    assert_eq!(
        chat.send("..", |call| run(call, &shop)).await.unwrap_err().kind(),
        ErrorKind::Budget
    );
    let mut chat = client.chat::<Tools>().resume(reloaded(&chat)).max_total_tokens(30).max_steps(3);
    assert_eq!(
        (chat.run(|call| run(call, &shop)).await.unwrap_err().kind(), server.requests().len()),
        (ErrorKind::Budget, 2)
    );
    chat = chat.max_total_tokens(1000);
    for sent in [3, 6] {
        assert_eq!(
            (chat.run(|call| run(call, &shop)).await.unwrap_err().kind(), server.requests().len()),
            (ErrorKind::StepLimit, sent)
        );
    }
}

#[tokio::test]
async fn a_refused_call_does_not_satisfy_require_call_after_a_resume() {
    let (mock, shop) = (
        Mock::new()
            .call("track", "{}")
            .error(402, "")
            .reply("Guess.")
            .call("type", "{}")
            .reply("Known."),
        Shop::new(),
    );
    let mut chat = mock.client().chat::<Tools>().require_call();
    chat.send("..", |call| run(call, &shop)).await.unwrap_err();
    let mut chat = mock.client().chat::<Tools>().require_call().resume(reloaded(&chat));
    assert_eq!(chat.run(|call| run(call, &shop)).await.unwrap(), "Known.");
}
