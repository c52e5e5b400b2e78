//! An order-support agent with three tools. A refund needs your approval at the terminal.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example support_agent
//!
//! Try: "I'm ada@example.com and my kettle arrived broken."

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use deepseek_typed::prelude::*;

#[derive(serde::Serialize)]
struct Order {
    id: u32,
    email: &'static str,
    item: &'static str,
    #[serde(skip)]
    parcel: &'static str,
    refunded: AtomicBool,
}

struct Shop([Order; 2]);

impl Shop {
    fn order(&self, id: u32) -> Result<&Order, &'static str> {
        self.0.iter().find(|order| order.id == id).ok_or("there is no such order")
    }
}

#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Lists a customer's orders.
    fn find_orders(&self, #[deepseek(format = "email")] email: &str) -> Vec<&Order> {
        self.0.iter().filter(|order| order.email.eq_ignore_ascii_case(email)).collect()
    }

    /// Says where the parcel of an order is.
    fn track_parcel(&self, order_id: u32) -> Result<&str, &str> {
        Ok(self.order(order_id)?.parcel)
    }

    /// Refunds an order in full, if a person approves.
    fn refund(
        &self,
        order_id: u32,
        #[deepseek(length(max = 200))] reason: &str,
    ) -> Result<&str, &str> {
        let order = self.order(order_id)?;
        if order.refunded.load(Relaxed) {
            return Err("this order has been refunded already");
        }
        let reply = prompt(&format!("Refund the {} ({reason:?})? [y/N] ", order.item));
        let approved = reply.is_some_and(|reply| matches!(&*reply.to_lowercase(), "y" | "yes"));
        order.refunded.store(approved, Relaxed);
        if approved { Ok("Refunded.") } else { Err("the refund was declined") }
    }
}

/// The next line from the terminal, or `None` at the end of input.
fn prompt(question: &str) -> Option<String> {
    print!("{question}");
    std::io::stdout().flush().ok()?;
    Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned())
}

#[tokio::main]
async fn main() -> Result<(), deepseek_typed::Error> {
    let email = "ada@example.com";
    let order = |id, item, parcel| Order { id, email, item, parcel, refunded: false.into() };
    let shop = Shop([order(1001, "kettle", "delivered"), order(1002, "teapot", "at the depot")]);
    let chat = Client::from_env()?.chat().max_total_tokens(50_000);
    let mut chat = chat.system("You help the customers of a shop. Be brief.");

    for message in std::iter::from_fn(|| prompt("you> ")).filter(|message| !message.is_empty()) {
        println!("agent> {}", chat.send(message, |call: ShopTools| call.run(&shop)).await?);
    }
    Ok(())
}
