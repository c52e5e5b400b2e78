//! The one test that talks to DeepSeek.

use deepseek_typed::prelude::*;
use deepseek_typed::{Mode, Thinking};

use crate::chats::{Tools, run};
use crate::{Order, Status};

#[tokio::test]
#[ignore = "needs DEEPSEEK_API_KEY, and spends a few thousand tokens"]
async fn deepseek_extracts_and_chats() {
    let client = Client::from_env().unwrap();
    let text =
        "Larkspur Tools (Northvale, 04210) ordered 12 hinges for 148.50. Shipped, not yet paid.";
    for (mode, thinking) in
        [(Mode::Json, Thinking::Off), (Mode::Tool, Thinking::Off), (Mode::Tool, Thinking::Low)]
    {
        let order = client
            .extractor::<Order>()
            .mode(mode)
            .thinking(thinking)
            .extract(text)
            .await
            .unwrap()
            .value;
        assert_eq!(order.quantity, 12);
        assert_eq!(order.status, Status::Shipped);
        assert!(!order.paid);
        assert_eq!(&*order.address.zip, "04210");
    }
    let mut chat = client.chat::<Tools>().require_call();
    for question in ["What is the weather in Oslo?", "And in Bergen?"] {
        assert!(!chat.send(question, run).await.unwrap().is_empty());
    }
}
