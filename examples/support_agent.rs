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
use serde::Serialize;

/// Ends the chat with an error before it can cost much.
const MAX_TOTAL_TOKENS: u64 = 50_000;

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
#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Lists a customer's orders.
    fn find_orders(&self, #[deepseek(format = "email")] email: &str) -> Vec<&Order> {
        self.orders.iter().filter(|order| order.email.eq_ignore_ascii_case(email)).collect()
    }

    /// Says where the parcel of an order is.
    fn track_parcel(&self, order_id: u32) -> Result<&str, &str> {
        Ok(self.order(order_id)?.parcel_status)
    }

    /// Refunds an order in full, if a person approves.
    fn refund(
        &self,
        order_id: u32,
        #[deepseek(length(max = 200))] reason: &str,
    ) -> Result<&str, &str> {
        let order = self.order(order_id)?;
        if order.refunded.load(Ordering::Relaxed) {
            return Err("this order has been refunded already");
        }
        if !confirm(&format!("Refund the {} ({reason:?})?", order.item)) {
            return Err("the refund was declined");
        }

        order.refunded.store(true, Ordering::Relaxed);
        Ok("Refunded.")
    }
}

#[tokio::main]
async fn main() -> Result<(), deepseek_typed::Error> {
    let shop = Shop::with_sample_orders();
    let mut chat = Client::from_env()?
        .chat()
        .system("You help the customers of a shop. Be brief.")
        .max_total_tokens(MAX_TOTAL_TOKENS);

    while let Some(message) = read_line("you> ") {
        if message.is_empty() {
            continue;
        }
        // `send` runs the tools that the model calls, until the model answers in words.
        let answer = chat.send(message, |call: ShopTools| call.run(&shop)).await?;
        println!("agent> {answer}");
    }
    Ok(())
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
