//! Routes a support ticket, using the same struct that the program stores.
//!
//! It shows three things that a stored struct needs: a field that the model never sees, choices
//! that are known only at run time, and a check that looks something up.
//!
//!     cargo run --example ticket_router
//!
//! It asks a model if DEEPSEEK_API_KEY or DEEPSEEK_BASE_URL is set. Otherwise it runs on a script.

use std::error::Error;

use deepseek_typed::Reject;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use serde::{Deserialize, Serialize};

/// A customer's request for help.
#[derive(Serialize, Deserialize, JsonOutput)]
struct Ticket {
    // The program assigns the id, so it is hidden from the model.
    #[deepseek(skip)]
    #[serde(default)]
    id: u64,
    // The extractor is given the list named "queues" in `main`.
    #[deepseek(choices = "queues")]
    queue: String,
    /// The number of the order that it is about
    order: Option<u32>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let router = client()?
        .extractor::<Ticket>()
        .choices("queues", database::queues().await)
        .check_async(|ticket| check_order(ticket.order));

    let done = router.extract("You took 77 euros twice for order 1001.").await?;
    for attempt in &done.attempts {
        for problem in &attempt.problems {
            println!("asked again: {problem}");
        }
    }

    let ticket = Ticket { id: 1, ..done.value };
    println!("{}", serde_json::to_string(&ticket)?);
    Ok(())
}

/// Rejects an order number that the database does not know.
async fn check_order(order: Option<u32>) -> Result<(), Reject> {
    let Some(order) = order else {
        return Ok(());
    };

    // A database that is down is not the model's mistake, so asking again would not help.
    let exists = database::order_exists(order).await.map_err(Reject::abort)?;
    if !exists {
        return Err(Reject::ask_again(format!("there is no order {order}")));
    }
    Ok(())
}

fn client() -> Result<Client, deepseek_typed::Error> {
    if is_set("DEEPSEEK_API_KEY") || is_set("DEEPSEEK_BASE_URL") {
        return Client::from_env();
    }

    println!("No DEEPSEEK_API_KEY, so the replies come from a script.");
    // The first reply mistakes the amount for the order's number.
    let script = Mock::new()
        .reply(r#"{"queue": "billing", "order": 77}"#)
        .reply(r#"{"queue": "billing", "order": 1001}"#);
    Ok(script.client())
}

/// Whether an environment variable is set and not blank.
fn is_set(name: &str) -> bool {
    std::env::var(name).is_ok_and(|value| !value.trim().is_empty())
}

/// Stands in for the program's database.
mod database {
    use std::io;

    /// The name of each queue, and what it is for.
    pub async fn queues() -> Vec<(String, String)> {
        vec![
            ("billing".to_owned(), "Charges and refunds".to_owned()),
            ("shipping".to_owned(), "Late or lost parcels".to_owned()),
        ]
    }

    pub async fn order_exists(order: u32) -> io::Result<bool> {
        Ok(order == 1001)
    }
}
