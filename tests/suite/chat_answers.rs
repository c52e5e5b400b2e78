//! Typed answers in the middle of a conversation, with `Chat::ask` and `Chat::run_as`.

use deepseek_typed::testing::Mock;

use crate::common::shop::{Shop, Tools, run};
use crate::{Count, THREE};

fn require_odd(answer: &Count) -> Result<(), &'static str> {
    if answer.count.is_multiple_of(2) {
        return Err("it is odd");
    }
    Ok(())
}

#[tokio::test]
async fn ask_after_send_only_appends_and_its_answer_is_checked() {
    let mock = Mock::new()
        .reply("Hello.")
        // The check rejects this answer, and the request for a better one fails.
        .reply(r#"{"count": 2}"#)
        .error(402, "")
        .reply(THREE)
        .reply("Bye.");
    let shop = Shop::new();
    let mut chat = mock.client().chat::<Tools>().system("Be brief.").check(require_odd);

    chat.send("Hi.", |call| run(call, &shop)).await.unwrap();
    chat.ask::<Count>("How many?", |call| run(call, &shop)).await.unwrap_err();
    assert_eq!(chat.run_as::<Count>(|call| run(call, &shop)).await.unwrap().count, 3);
    chat.send("Bye.", |call| run(call, &shop)).await.unwrap();

    // Each request starts as the one before, so that the server's prefix cache hits.
    let requests = mock.requests();
    for [earlier, later] in requests.array_windows() {
        assert_eq!(earlier["tools"], later["tools"]);
        let earlier_messages = earlier["messages"].as_array().unwrap();
        assert!(later["messages"].as_array().unwrap().starts_with(earlier_messages));
    }

    let last_request = requests[4].to_string();
    assert_eq!(last_request.matches("Its schema").count(), 1);
    assert!(last_request.contains("maximum\\\":99"));
    assert!(last_request.contains("it is odd"));

    // A reader of the history sees three questions and three answers, and no correction.
    assert_eq!(chat.history().entries().len(), 6);
}
