//! An order-support agent that you talk to at the terminal.
//!
//! It shows a chat whose tools are the methods of a struct, and a tool that waits for a person's
//! approval.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example support_agent
//!
//! Try: "I'm ada@example.com and my kettle arrived broken." End the input (Ctrl-D) to leave.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use deepseek_typed::prelude::*;
use deepseek_typed::{Call, Chat, Error, ErrorKind, run_on};
use serde::Serialize;

/// Ends a chat that has run away. Each request counts the whole history again, so this allows about
/// 60 requests that each add 1,000 tokens.
const MAX_TOTAL_TOKENS: u64 = 2_000_000;

/// A tool's result is sent to the model as JSON, so the model sees what this serialises.
#[derive(Serialize)]
struct Order {
    id: u32,
    email: &'static str,
    item: &'static str,
    #[serde(skip)]
    parcel_status: &'static str,
    /// Tools take `&self`, because the model may call several at once.
    refunded: AtomicBool,
}

struct Shop {
    orders: Vec<Order>,
}

impl Shop {
    fn with_sample_orders() -> Self {
        let order = |id, item, parcel_status| Order {
            id,
            email: "ada@example.com",
            item,
            parcel_status,
            refunded: AtomicBool::new(false),
        };
        let kettle = order(1001, "kettle", "delivered");
        let teapot = order(1002, "teapot", "at the depot");
        Self { orders: vec![kettle, teapot] }
    }

    fn order(&self, id: u32) -> Result<&Order, &'static str> {
        self.orders.iter().find(|order| order.id == id).ok_or("there is no such order")
    }
}

// Each method becomes a tool, and a variant of the new enum `ShopTools`. The model reads the doc
// comments. An `Err` goes back to the model, and does not end the chat.
#[deepseek_typed::tools(ShopTools, derive(Debug))]
impl Shop {
    /// Lists a customer's orders.
    fn find_orders(&self, #[deepseek(format = "email")] email: &str) -> Vec<&Order> {
        self.orders.iter().filter(|order| order.email.eq_ignore_ascii_case(email)).collect()
    }

    /// Says where the parcel of an order is.
    fn track_parcel(&self, order_id: u32) -> Result<&str, &str> {
        Ok(self.order(order_id)?.parcel_status)
    }

    /// Refunds an order in full.
    #[deepseek(needs_approval)]
    fn refund(
        &self,
        order_id: u32,
        #[deepseek(length(max = 200))] reason: &str,
    ) -> Result<String, &str> {
        let order = self.order(order_id)?;
        if order.refunded.swap(true, Ordering::Relaxed) {
            return Err("this order has been refunded already");
        }
        Ok(format!("Refunded the {}: {reason}", order.item))
    }
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    let shop = Shop::with_sample_orders();
    let mut chat = Client::from_env()?
        .chat()
        .system("You help the customers of a shop. Be brief.")
        .max_total_tokens(MAX_TOTAL_TOKENS);

    while let Some(message) = read_line("you> ") {
        if message.is_empty() {
            continue;
        }
        let answer = take_turn(&mut chat, &shop, message).await?;
        println!("agent> {answer}");
    }
    Ok(())
}

/// Runs the tools that the model calls, until it answers in words.
async fn take_turn(
    chat: &mut Chat<ShopTools>,
    shop: &Shop,
    message: String,
) -> Result<String, Error> {
    let mut outcome = chat.send(message, run_on(shop)).await;
    while outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::NeedsApproval) {
        let Call { id, args, .. } = chat.pending().remove(0);
        if confirm(&format!("Allow {args:?}?")) {
            chat.approve(&id)?;
        } else {
            chat.answer(&id, "Error: a person has refused this call")?;
        }
        outcome = chat.run(run_on(shop)).await;
    }
    outcome
}

/// Asks a question at the terminal. Anything but a yes is a no.
fn confirm(question: &str) -> bool {
    let reply = read_line(&format!("{question} [y/N] ")).unwrap_or_default();
    matches!(reply.to_lowercase().as_str(), "y" | "yes")
}

/// The next line from the terminal, or `None` at the end of input.
fn read_line(prompt: &str) -> Option<String> {
    print!("{prompt}");
    io::stdout().flush().ok()?;

    let line = io::stdin().lines().next()?.ok()?;
    Some(line.trim().to_owned())
}
