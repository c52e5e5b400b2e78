//! Tools made from the methods of an `impl` block, with `#[tools]`.

use deepseek_typed::testing::Mock;
use serde_json::json;

use crate::common::shop::{REFUND, Shop, ShopTools, offered, results};

#[tokio::test]
async fn each_method_is_offered_as_a_tool_with_its_doc_comments() {
    let mock = Mock::new().reply("Done.");
    let shop = Shop::new();

    let mut chat = mock.client().chat::<ShopTools>();
    chat.send("..", |call: ShopTools| call.run(&shop)).await.unwrap();

    let request = &mock.requests()[0];
    assert_eq!(offered(request, "name"), json!(["track", "give-back", "type"]));
    assert_eq!(offered(request, "description")[0], "Where a parcel is.");
    let track_parameters = &offered(request, "parameters")[0];
    assert_eq!(track_parameters["properties"]["id"]["description"], "From the label");
}

#[tokio::test]
async fn a_valid_call_runs_its_method_and_the_outcome_goes_to_the_model() {
    let calls = [
        ("track", r#"{"id": 7}"#),
        ("track", r#"{"id": 404}"#),
        ("track", r#"{"id": 0}"#),
        REFUND,
        ("type", ""),
    ];
    let mock = Mock::new().calls(calls).reply("Done.");
    let client = mock.client();

    let task = tokio::spawn(async move {
        let shop = Shop::new();
        client.chat::<ShopTools>().send("..", |call: ShopTools| call.run(&shop)).await
    });

    assert_eq!(task.await.unwrap().unwrap(), "Done.");
    let [found, failed, invalid, refunded, unit] = results(&mock).try_into().unwrap();
    assert_eq!(found, "[7]");
    assert!(failed.starts_with("Error: an error"), "{failed}");
    assert!(invalid.contains("id: expected a number of at least 1"), "{invalid}");
    assert_eq!(refunded, "bent: 1");
    assert_eq!(unit, "null");
}
