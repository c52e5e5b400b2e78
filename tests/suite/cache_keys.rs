//! Which requests share an entry of the cache, and what of them is kept secret.

use std::collections::{HashMap, HashSet};
use std::fs;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use serde::{Deserialize, Serialize};

use crate::caching::{caching_client, entries, fresh_folder};
use crate::{Count, THREE};

/// Each call gives the same pairs in another order.
fn stock() -> HashMap<String, u32> {
    (0..12).map(|number| (format!("part {number}"), number)).collect()
}

#[tokio::test]
async fn a_setting_has_its_own_entry_and_a_secret_or_an_order_has_not() {
    let folder = fresh_folder("headers");
    let mock = Mock::new().respond(|_| THREE);
    let base = || Client::builder().cache(&folder);
    let germany = || base().header("X-Country-Code", "DE").header("X-Team", "a");

    let steps = [
        (germany(), 1),
        (base().header("x-team", "a").header("X-Country-Code", "DE"), 1),
        (germany().secret_header("X-Pass", "open-sesame"), 1),
        (germany().header("X-Gateway-Token", "open-sesame"), 1),
        (germany().header("X-Country-Code", "FR"), 2),
    ];
    for (index, (settings, requests)) in steps.into_iter().enumerate() {
        Count::extract(&mock.client_with(settings).unwrap(), "three").await.unwrap();
        assert_eq!(mock.requests().len(), requests, "step {index}");
    }
}

#[tokio::test]
async fn hash_maps_and_hash_sets_do_not_change_the_key() {
    #[derive(Serialize, Deserialize, JsonOutput)]
    struct Shelf {
        #[deepseek(choices = "parts")]
        first: String,
        #[deepseek(entries)]
        counts: HashMap<String, u32>,
        sizes: HashSet<u32>,
    }

    /// Lists the stock.
    #[derive(Deserialize, DeepSeekTool)]
    struct ListStock {}

    let folder = fresh_folder("hash-maps");
    let shelf = r#"{"first": "part 3", "counts": [], "sizes": []}"#;
    let mock = Mock::new().reply(shelf).call("list_stock", "{}").reply("Twelve parts.");
    for _run in 0..4 {
        let client = caching_client(&mock, &folder);
        let example = Shelf { first: "part 0".into(), counts: stock(), sizes: (0..12).collect() };
        let extractor = client.extractor::<Shelf>().choices("parts", stock().keys());
        extractor.example_value("a shelf", &example).extract("a shelf").await.unwrap();

        let handler = |_: ListStock| async { Ok::<_, String>(stock()) };
        client.chat::<ListStock>().send("What is there?", handler).await.unwrap();
    }
    assert_eq!(mock.requests().len(), 3);
}

#[tokio::test]
async fn the_value_of_a_setting_is_an_ordinary_word() {
    #[derive(Deserialize, JsonOutput)]
    struct Order {
        customer: String,
    }

    let folder = fresh_folder("ordinary-word");
    let mock = Mock::new().reply("{}").reply(r#"{"customer": "Ada"}"#);
    let client =
        mock.client_with(Client::builder().cache(&folder).header("X-Team", "customer")).unwrap();

    assert_eq!(Order::extract(&client, "For Ada.").await.unwrap().customer, "Ada");
    assert!(mock.requests()[1].to_string().contains("customer: this key is missing"));
    assert_eq!(entries(&folder).len(), 2);
}

#[tokio::test]
async fn a_secret_is_redacted_from_an_attempt_but_not_from_the_correction() {
    let mock = Mock::new().reply("{}").reply(THREE);
    let client = mock.client_with(Client::builder().secret_header("X-Pass", "count")).unwrap();
    let done = client.extractor::<Count>().extract("three").await.unwrap();

    assert_eq!(done.attempts[0].problems[0].path, "[a secret]");
    assert!(mock.requests()[1].to_string().contains("count: this key is missing"));
}

#[tokio::test]
async fn a_key_that_is_echoed_with_json_escapes_does_not_reach_the_disk() {
    let folder = fresh_folder("escaped-key");
    let choices = r#""choices": [{"message": {"content": "{\"count\": 3}"}}]"#;
    let mock = Mock::new()
        .response(200, format!(r#"{{"debug": "sk-abcd\/efgh\u002bijkl", {choices}}}"#))
        .response(401, r#"Bad key "sk-abcd\/efgh+ijkl""#);
    let settings = Client::builder().cache(&folder).api_key("sk-abcd/efgh+ijkl");
    let client = mock.client_with(settings).unwrap();
    Count::extract(&client, "three").await.unwrap();
    Count::extract(&client, "four").await.unwrap_err();

    assert_eq!(entries(&folder).len(), 2);
    for path in entries(&folder) {
        let stored = fs::read_to_string(path).unwrap();
        assert!(stored.contains("[the key]") && !stored.contains("efgh"), "{stored}");
    }
}
