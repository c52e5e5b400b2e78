//! Tools that a chat withholds from the model, with `Chat::only`.

use std::sync::atomic::Ordering::SeqCst;

use deepseek_typed::testing::Mock;
use deepseek_typed::{Entry, Step};
use serde_json::json;

use crate::common::shop::{REFUND, Shop, Tools, offered, reloaded, results, run};

#[tokio::test]
async fn a_hidden_tool_is_not_offered_and_never_runs() {
    let leak = r#"give-back{"reason": "bent", "items": []}"#;
    let mock = Mock::new()
        .calls([REFUND])
        .calls([REFUND, ("Give_Back", REFUND.1)])
        .reply(format!("<tool_call>{leak}</tool_call>"))
        .reply("No.");
    let (mut open, shop) = (mock.client().chat::<Tools>(), Shop::new());
    open.user("..").unwrap();
    assert!(matches!(open.step().await.unwrap(), Step::Calls(_)));
    let mut chat = mock
        .client()
        .chat::<Tools>()
        .run_leaked_calls(true)
        .resume(reloaded(&open))
        .only(|name| name != "give-back");
    assert!(chat.pending().is_empty());
    assert_eq!(chat.run(|call| run(call, &shop)).await.unwrap(), "No.");
    assert_eq!(
        (shop.refunds.load(SeqCst), offered(&mock.requests()[1], "name")),
        (0, json!(["track", "type"]))
    );
    assert!(results(&mock).iter().all(|result| result.contains("; the tools are track, type\n")));
    assert_eq!(
        chat.history().entries(),
        [Entry::User { text: ".." }, Entry::Assistant { text: "No." }]
    );
}
