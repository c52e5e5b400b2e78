//! Typed answers in the middle of a conversation, with `Chat::ask` and `Chat::run_as`.

use deepseek_typed::testing::Mock;

use crate::common::shop::{Shop, Tools, run};
use crate::{Count, THREE};

#[tokio::test]
async fn ask_after_send_only_appends_and_its_answer_is_checked() {
    let (mock, shop) = (
        Mock::new()
            .reply("Hello.")
            .reply(r#"{"count": 2}"#)
            .error(402, "")
            .reply(THREE)
            .reply("Bye."),
        Shop::new(),
    );
    let odd = |answer: &Count| if answer.count % 2 == 1 { Ok(()) } else { Err("it is odd") };
    let mut chat = mock.client().chat::<Tools>().system("Be brief.").check(odd);
    chat.send("Hi.", |call| run(call, &shop)).await.unwrap();
    chat.ask::<Count>("How many?", |call| run(call, &shop)).await.unwrap_err();
    assert_eq!(chat.run_as::<Count>(|call| run(call, &shop)).await.unwrap().count, 3);
    chat.send("Bye.", |call| run(call, &shop)).await.unwrap();

    let requests = mock.requests();
    for pair in requests.windows(2) {
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
        assert!(
            pair[1]["messages"]
                .as_array()
                .unwrap()
                .starts_with(pair[0]["messages"].as_array().unwrap())
        );
    }
    let last = requests[4].to_string();
    assert!(
        last.matches("Its schema").count() == 1
            && last.contains("maximum\\\":99")
            && last.contains("it is odd")
    );
    assert_eq!(chat.history().entries().len(), 6);
}
