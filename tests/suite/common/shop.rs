//! A toolset made of a service's methods, and helpers that read what a chat sent.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, History, RawCall};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Shop {
    pub refunds: AtomicU32,
}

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

    #[deepseek(name = "give-back")]
    fn refund(&self, reason: &str, #[serde(default)] items: &[u8]) -> String {
        self.refunds.fetch_add(1, SeqCst);
        format!("{reason}: {}", items.len())
    }

    fn r#type(&self) {}
}

#[derive(Debug, Toolset)]
pub enum Tools {
    #[deepseek(flatten)]
    Shop(ShopTools),
    #[deepseek(other)]
    Remote(RawCall),
}

pub async fn run(call: Tools, shop: &Shop) -> Result<String, String> {
    match call {
        Tools::Shop(call) => call.run(shop).await,
        Tools::Remote(RawCall { name, arguments }) => Ok(format!("{name} {}", arguments["q"])),
    }
}

pub const REFUND: (&str, &str) = ("give-back", r#"{"reason": "bent", "items": [1]}"#);

pub fn results(mock: &Mock) -> Vec<String> {
    let messages = mock.requests().pop().unwrap()["messages"].take();
    let results = messages.as_array().unwrap().iter().filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
}

pub fn offered(request: &Value, key: &str) -> Value {
    request["tools"].as_array().unwrap().iter().map(|tool| tool["function"][key].clone()).collect()
}

pub fn reloaded<T: Toolset>(chat: &Chat<T>) -> History {
    serde_json::from_value(json!(chat.history())).unwrap()
}
