//! Routes a ticket with the struct that the program stores: queues from a database, an id that the
//! model never sees, and a check that needs a lookup.
//!
//!     cargo run --example ticket_router
//!
//! With DEEPSEEK_API_KEY or DEEPSEEK_BASE_URL it asks a model, and else it runs on a script.

use deepseek_typed::prelude::*;
use deepseek_typed::{Reject, testing::Mock};
use serde::{Deserialize, Serialize};

/// A customer's request for help.
#[derive(Serialize, Deserialize, JsonOutput)]
struct Ticket {
    #[deepseek(skip)]
    #[serde(default)]
    id: u64,
    #[deepseek(choices = "queues")]
    queue: String,
    /// The number of the order that it is about
    order: Option<u32>,
}

/// These two stand for a database.
async fn queues() -> Vec<(String, String)> {
    let rows = [("billing", "Charges and refunds"), ("shipping", "Late or lost parcels")];
    rows.map(|(name, purpose)| (name.to_owned(), purpose.to_owned())).into()
}

async fn order_exists(order: u32) -> std::io::Result<bool> {
    Ok(order == 1001)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let is_set = |name| std::env::var(name).is_ok_and(|value| !value.trim().is_empty());
    let client = if is_set("DEEPSEEK_API_KEY") || is_set("DEEPSEEK_BASE_URL") {
        Client::from_env()?
    } else {
        println!("No DEEPSEEK_API_KEY, so the replies come from a script.");
        let script = Mock::new().reply(r#"{"queue": "billing", "order": 77}"#);
        script.reply(r#"{"queue": "billing", "order": 1001}"#).client()
    };
    let router = client.extractor::<Ticket>().choices("queues", queues().await);
    let router = router.check_async(|&Ticket { order, .. }| async move {
        match order {
            Some(order) if !order_exists(order).await.map_err(Reject::abort)? => {
                Err(Reject::ask_again(format!("there is no order {order}")))
            }
            _ => Ok(()),
        }
    });

    let done = router.extract("You took 77 euros twice for order 1001.").await?;
    done.attempts
        .iter()
        .flat_map(|attempt| &attempt.problems)
        .for_each(|why| println!("asked again: {why}"));
    println!("{}", serde_json::to_string(&Ticket { id: 1, ..done.value })?);
    Ok(())
}
