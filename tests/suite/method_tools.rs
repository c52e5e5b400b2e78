//! Tools made from the methods of an `impl` block, with `#[tools]`.

use deepseek_typed::testing::Mock;
use serde_json::json;

use crate::common::shop::{REFUND, Shop, ShopTools, offered, results};

#[tokio::test]
async fn methods_become_tools() {
    let mock = Mock::new()
        .calls([
            ("track", r#"{"id": 7}"#),
            ("track", r#"{"id": 404}"#),
            ("track", r#"{"id": 0}"#),
            REFUND,
            ("type", ""),
        ])
        .reply("Done.");
    let client = mock.client();
    let task = async move {
        let shop = Shop::new();
        client.chat::<ShopTools>().send("..", |call: ShopTools| call.run(&shop)).await
    };
    assert_eq!(tokio::spawn(task).await.unwrap().unwrap(), "Done.");
    let (results, request) = (results(&mock), &mock.requests()[0]);
    assert_eq!([&results[0], &results[3], &results[4]], ["[7]", "bent: 1", "null"]);
    assert!(
        results[1].starts_with("Error: an error")
            && results[2].contains("id: expected a number of at least 1")
    );
    assert_eq!(
        (offered(request, "name"), &offered(request, "description")[0]),
        (json!(["track", "give-back", "type"]), &json!("Where a parcel is."))
    );
    assert_eq!(
        offered(request, "parameters")[0]["properties"]["id"]["description"],
        "From the label"
    );
}
