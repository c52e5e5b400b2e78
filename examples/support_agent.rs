//! An order-support agent with three tools. A refund needs your approval at the terminal.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example support_agent
//!
//! Try: "I'm ada@example.com and my kettle arrived broken."

use std::io::Write;

use deepseek_typed::Step;
use deepseek_typed::prelude::*;
use serde::{Deserialize, Serialize};

/// Lists a customer's orders.
#[derive(Deserialize, DeepSeekTool)]
struct FindOrders {
    #[deepseek(format = "email")]
    email: String,
}

/// Says where the parcel of an order is.
#[derive(Deserialize, DeepSeekTool)]
struct TrackParcel {
    order_id: u32,
}

/// Refunds an order in full, if a person approves.
#[derive(Deserialize, DeepSeekTool)]
struct Refund {
    order_id: u32,
    #[deepseek(length(min = 3, max = 200))]
    reason: String,
}

#[derive(Toolset)]
enum Tools {
    Find(FindOrders),
    Track(TrackParcel),
    Refund(Refund),
}

#[derive(Serialize)]
struct Order {
    id: u32,
    email: &'static str,
    item: &'static str,
    cents: u32,
    #[serde(skip)]
    parcel: &'static str,
    refunded: bool,
}

/// The next line from the terminal, or `None` at the end of input.
fn prompt(question: &str) -> Option<String> {
    print!("{question}");
    std::io::stdout().flush().ok()?;
    Some(std::io::stdin().lines().next()?.ok()?.trim().to_owned())
}

fn refund(order: &mut Order, reason: &str) -> &'static str {
    if order.refunded {
        return "This order has been refunded already.";
    }
    let question = format!(
        "Refund {:.2} for order {} ({reason:?})? [y/N] ",
        f64::from(order.cents) / 100.0,
        order.id
    );
    order.refunded =
        prompt(&question).is_some_and(|reply| matches!(&*reply.to_lowercase(), "y" | "yes"));
    if order.refunded { "Refunded." } else { "The refund was declined." }
}

#[tokio::main]
async fn main() -> Result<(), deepseek_typed::Error> {
    const UNKNOWN: &str = "There is no such order.";
    let mut orders = [
        Order {
            id: 1001,
            email: "ada@example.com",
            item: "kettle",
            cents: 3490,
            parcel: "delivered",
            refunded: false,
        },
        Order {
            id: 1002,
            email: "ada@example.com",
            item: "teapot",
            cents: 1850,
            parcel: "at the depot",
            refunded: false,
        },
    ];
    let mut chat =
        Client::from_env()?.chat::<Tools>().system("You help the customers of a shop. Be brief.");

    while let Some(message) = prompt("you> ") {
        if message.is_empty() {
            continue;
        }
        chat.user(message)?;
        let answer = loop {
            let calls = match chat.step().await? {
                Step::Calls(calls) => calls,
                Step::Done(answer) => break answer,
            };
            for call in calls {
                match call.args {
                    Tools::Find(FindOrders { email }) => {
                        let found: Vec<_> = orders
                            .iter()
                            .filter(|order| order.email.eq_ignore_ascii_case(&email))
                            .collect();
                        chat.answer(&call.id, found)?;
                    }
                    Tools::Track(TrackParcel { order_id }) => {
                        let order = orders.iter().find(|order| order.id == order_id);
                        chat.answer(&call.id, order.map_or(UNKNOWN, |order| order.parcel))?;
                    }
                    Tools::Refund(Refund { order_id, reason }) => {
                        let order = orders.iter_mut().find(|order| order.id == order_id);
                        chat.answer(
                            &call.id,
                            order.map_or(UNKNOWN, |order| refund(order, &reason)),
                        )?;
                    }
                }
            }
        };
        println!("agent> {answer}");
    }
    Ok(())
}
