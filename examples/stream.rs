//! Prints each action item of a meeting as soon as the model has written it.
//!
//! It shows `Extractor::stream_items`, which yields the items of a list before the reply has ended.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example stream -- "Ana books the room by Friday; Li writes the agenda."

use std::error::Error;

use deepseek_typed::Event;
use deepseek_typed::prelude::*;
use serde::Deserialize;

/// Something that a person agreed to do.
#[derive(Deserialize, JsonOutput)]
struct Action {
    owner: String,
    task: String,
    /// The deadline, in the words of the text
    due: Option<String>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let notes = std::env::args().nth(1).ok_or("give the notes of a meeting as the argument")?;
    let extractor = Client::from_env()?.extractor::<Vec<Action>>();

    let mut events = extractor.stream_items(notes);
    while let Some(event) = events.recv().await {
        match event? {
            Event::Item(action) => {
                let due = action.due.as_deref().unwrap_or("not said");
                println!("- {}: {} (due: {due})", action.owner, action.task);
            }
            // The reply was rejected after some of its items were shown. The list starts afresh.
            Event::Discarded(reason) => println!("Ignore the above ({reason}). Asking again."),
            Event::Done(done) => {
                println!("{} in all, for {} output tokens.", done.value.len(), done.usage.output);
            }
            _ => {}
        }
    }
    Ok(())
}
