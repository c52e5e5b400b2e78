//! Tools that a chat withholds from the model, with `Chat::only`.

use std::sync::atomic::Ordering::SeqCst;

use deepseek_typed::testing::Mock;
use deepseek_typed::{Entry, Step};
use serde_json::json;

use crate::common::shop::{REFUND, Shop, Tools, offered, reloaded, results, run};

#[tokio::test]
async fn a_hidden_tool_is_not_offered_and_never_runs() {
    let (_, refund_arguments) = REFUND;
    let mock = Mock::new()
        // This call is still open when the tool is hidden.
        .calls([REFUND])
        // Then the model tries the name, another spelling of it, and a call in its text.
        .calls([REFUND, ("Give_Back", refund_arguments)])
        .reply(r#"<tool_call>give-back{"reason": "bent", "items": []}</tool_call>"#)
        .reply("No.");
    let shop = Shop::new();

    let mut earlier = mock.client().chat::<Tools>();
    earlier.user("..").unwrap();
    assert!(matches!(earlier.step().await.unwrap(), Step::Calls(_)));

    let mut chat = mock
        .client()
        .chat::<Tools>()
        .run_leaked_calls(true)
        .resume(reloaded(&earlier))
        .only(|name| name != "give-back");
    assert!(chat.pending().is_empty());
    assert_eq!(chat.run(|call| run(call, &shop)).await.unwrap(), "No.");

    assert_eq!(shop.refunds.load(SeqCst), 0);
    assert_eq!(offered(&mock.requests()[1], "name"), json!(["track", "type"]));
    for result in results(&mock) {
        assert!(result.contains("; the tools are track, type\n"), "{result}");
    }
    let question_and_answer = [Entry::User { text: ".." }, Entry::Assistant { text: "No." }];
    assert_eq!(chat.history().entries(), question_and_answer);
}
