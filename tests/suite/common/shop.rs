//! A toolset made of a service's methods, and helpers that read what a chat sent.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, History, RawCall};
use serde_json::{Value, json};

/// A service that counts its refunds, so that a test can tell whether that tool ran.
#[derive(Default)]
pub struct Shop {
    pub refunds: AtomicU32,
}

/// `#[tools]` must see that a method can fail even through an alias.
type Outcome<T> = Result<T, std::fmt::Error>;

#[deepseek_typed::tools(pub ShopTools)]
impl Shop {
    pub fn new() -> Self {
        Self::default()
    }

    /// Where a parcel is.
    async fn track(
        &self,
        /// From the label
        #[deepseek(range(min = 1))]
        id: u32,
    ) -> Outcome<Vec<u32>> {
        for _ in id..9 {
            tokio::task::yield_now().await;
        }
        if id == 404 { Err(std::fmt::Error) } else { Ok(vec![id]) }
    }

    /// Pays money back.
    #[deepseek(name = "give-back")]
    fn refund(&self, reason: &str, #[serde(default)] items: &[u8]) -> String {
        self.refunds.fetch_add(1, SeqCst);
        format!("{reason}: {}", items.len())
    }

    /// Has a keyword for its name.
    fn r#type(&self) {}
}

// A doc comment on a tool would be sent to the model.
// These are the shop's tools, and a variant for any tool that is added at run time.
#[derive(Debug, Toolset)]
pub enum Tools {
    #[deepseek(flatten)]
    Shop(ShopTools),
    #[deepseek(other)]
    Remote(RawCall),
}

/// The handler. A dynamic tool answers with its name and its argument `q`.
pub async fn run(call: Tools, shop: &Shop) -> Result<String, String> {
    match call {
        Tools::Shop(call) => call.run(shop).await,
        Tools::Remote(RawCall { name, arguments }) => Ok(format!("{name} {}", arguments["q"])),
    }
}

/// The name and the arguments of a valid call of `Shop::refund`.
pub const REFUND: (&str, &str) = ("give-back", r#"{"reason": "bent", "items": [1]}"#);

/// The text of each tool result in the last request.
pub fn results(mock: &Mock) -> Vec<String> {
    let messages = mock.requests().pop().unwrap()["messages"].take();
    let results = messages.as_array().unwrap().iter().filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
}

/// The field `key` of each tool that `request` offers, as a list.
pub fn offered(request: &Value, key: &str) -> Value {
    request["tools"].as_array().unwrap().iter().map(|tool| tool["function"][key].clone()).collect()
}

/// The chat's history after a trip through its stored form.
pub fn reloaded<T: Toolset>(chat: &Chat<T>) -> History {
    serde_json::from_value(json!(chat.history())).unwrap()
}
