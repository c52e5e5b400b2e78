//! Running the methods of a `#[tools]` block in a chat, and the options of that macro.

use std::pin::Pin;
use std::rc::Rc;
use std::time::Duration;

use deepseek_typed::testing::Mock;
use deepseek_typed::{DeepSeekTool, run_on, run_on_blocking, tools};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::common::shop::results;

#[derive(Default)]
struct Cart {
    items: Vec<String>,
}

#[tools(CartTools, derive(Clone, Debug, PartialEq, Serialize, Deserialize))]
impl Cart {
    /// Adds an item.
    ///
    /// # Errors
    ///
    /// If it is sold out.
    ///
    /// # Panics
    ///
    /// Never.
    async fn add(&mut self, item: &str, #[schemars(range(max = 50))] delay: u64) {
        tokio::time::sleep(Duration::from_millis(delay)).await;
        self.items.push(item.to_owned());
    }

    /// A tool.
    fn count(&self) -> usize {
        self.items.len()
    }
}

fn slow_call_first() -> Mock {
    let calls = [
        ("add", r#"{"item": "tea", "delay": 20}"#),
        ("add", r#"{"item": "milk", "delay": 0}"#),
        ("count", "{}"),
    ];
    Mock::new().calls(calls).reply("Done.")
}

#[tokio::test]
async fn mutating_methods_run_in_the_models_order_in_a_spawned_chat() {
    let mock = slow_call_first();
    let client = mock.client();
    let task = tokio::spawn(async move {
        let mut cart = Cart::default();
        client.chat::<CartTools>().send("..", run_on(&mut cart)).await.unwrap();
        cart
    });

    assert_eq!(task.await.unwrap().items, ["tea", "milk"]);
    assert_eq!(results(&mock)[2], "2");
}

#[test]
fn a_blocking_chat_waits_for_async_methods() {
    let mut cart = Cart::default();
    let mut chat = slow_call_first().client().chat::<CartTools>();
    chat.send_blocking("..", run_on_blocking(&mut cart)).unwrap();
    assert_eq!(cart.items, ["tea", "milk"]);
}

#[test]
fn a_blocking_chat_takes_a_target_that_is_not_send() {
    #[expect(clippy::redundant_allocation, reason = "the `Rc` is what makes it not `Send`")]
    struct Local<'a>(Rc<&'a str>);

    #[tools(LocalTools)]
    impl Local<'_> {
        /// A tool.
        fn name(&self) -> &str {
            &self.0
        }
    }

    let mock = Mock::new().call("name", "{}").reply("Done.");
    let local = Local(Rc::new("\"Ada\""));
    mock.client().chat::<LocalTools>().send_blocking("..", run_on_blocking(&local)).unwrap();
    assert_eq!(results(&mock), ["\"Ada\""]);
}

#[tokio::test]
async fn a_future_is_told_from_a_value_by_its_type_and_not_its_name() {
    #[derive(Serialize)]
    struct OilFuture {
        price: u32,
    }
    type Reply<'a> = Pin<Box<dyn Future<Output = Result<u32, String>> + Send + 'a>>;
    struct Market<T>(T);

    #[tools(MarketTools)]
    impl<T: Copy + Into<u32> + Sync> Market<T> {
        /// A tool.
        fn oil(&self) -> OilFuture {
            OilFuture { price: self.0.into() }
        }

        /// A tool.
        fn all(&self) -> Result<Vec<OilFuture>, Box<dyn std::error::Error>> {
            Err("closed".into())
        }

        /// A tool.
        fn aliased(&self) -> Reply<'_> {
            Box::pin(async { Ok(self.0.into()) })
        }

        /// A tool.
        #[allow(clippy::manual_async_fn, reason = "this spelling is under test")]
        fn opaque(&self, name: &str) -> impl Future<Output = usize> {
            async { name.len() }
        }
    }

    let calls = [("oil", "{}"), ("all", "{}"), ("aliased", "{}"), ("opaque", r#"{"name": "ab"}"#)];
    let mock = Mock::new().calls(calls).reply("Done.");
    let mut chat = mock.client().chat::<MarketTools>();
    let task = tokio::spawn(async move { chat.send("..", run_on(&Market(80u8))).await });

    task.await.unwrap().unwrap();
    assert_eq!(results(&mock), [r#"{"price":80}"#, "Error: closed", "80", "2"]);
}

#[test]
fn a_call_with_derives_can_be_logged_and_stored() {
    let call = CartTools::Add(CartToolsAdd { item: "tea".to_owned(), delay: 1 });
    assert_eq!(format!("{call:?}"), r#"Add(CartToolsAdd { item: "tea", delay: 1 })"#);

    let stored = serde_json::to_string(&call.clone()).unwrap();
    assert_eq!(serde_json::from_str::<CartTools>(&stored).unwrap(), call);
}

#[test]
fn a_tool_is_described_with_its_errors_but_not_its_panics() {
    let definition: Value = serde_json::from_str(CartToolsAdd::DEFINITION).unwrap();
    let function = &definition["function"];
    assert_eq!(function["description"], "Adds an item.\nErrors\nIf it is sold out.");
    assert_eq!(function["parameters"]["properties"]["delay"]["maximum"], 50);
}
