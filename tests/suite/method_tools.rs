//! Tools made from the methods of an `impl` block, with `#[tools]`.

use std::rc::Rc;
use std::sync::Arc;

use deepseek_typed::testing::Mock;
use deepseek_typed::{Toolset, run_on, run_on_blocking, tools};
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
    assert_eq!(unit, "The call succeeded.");
}

#[tokio::test]
async fn tools_run_on_an_arc_or_a_reference_to_one() {
    let track = ("track", r#"{"id": 7}"#);
    let mock = Mock::new().calls([track]).reply("One.").calls([track]).reply("Two.");
    let mut chat = mock.client().chat::<ShopTools>();
    let shop = Arc::new(Shop::new());

    let task = tokio::spawn(async move {
        chat.send("..", run_on(&shop)).await?;
        chat.send("..", run_on(shop.clone())).await
    });

    assert_eq!(task.await.unwrap().unwrap(), "Two.");
    assert_eq!(results(&mock), ["[7]", "[7]"]);
}

struct Tally(Rc<u32>);

#[tools(TallyTools)]
impl Tally {
    const MOST: u32 = 3;

    /// Multiplies the tally.
    async fn times(&self, #[deepseek(range(max = Self::MOST))] factor: u32) -> u32 {
        let held = self.0.clone();
        std::future::ready(()).await;
        self.scaled(*held, factor)
    }

    /// A helper.
    #[deepseek(skip)]
    fn scaled<N: std::ops::Mul<Output = N>>(&self, tally: N, factor: N) -> N {
        tally * factor
    }
}

#[test]
fn a_skipped_method_is_no_tool() {
    let names: Vec<_> = TallyTools::definitions().iter().map(|tool| tool.name()).collect();
    assert_eq!(names, ["times"]);
    assert!(TallyTools::parse_call("scaled", "{}").is_err());
    assert!(TallyTools::parse_call("times", r#"{"factor": 4}"#).is_err());
}

#[test]
fn a_blocking_chat_runs_a_future_that_is_not_send() {
    let mock = Mock::new().call("times", r#"{"factor": 3}"#).reply("Done.");
    let mut chat = mock.client().chat::<TallyTools>();

    chat.send_blocking("..", run_on_blocking(&Tally(Rc::new(2)))).unwrap();

    assert_eq!(results(&mock), ["6"]);
}
