//! Prints each action item of a meeting as soon as the model has written it.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --example stream -- "Ana books the room by Friday; Li writes the agenda."

use deepseek_typed::Event;
use deepseek_typed::prelude::*;

/// Something that a person agreed to do.
#[derive(serde::Deserialize, JsonOutput)]
struct Action {
    owner: String,
    task: String,
    /// The deadline, in the words of the text
    due: Option<String>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let notes = std::env::args().nth(1).ok_or("give the notes of a meeting as the argument")?;
    let mut events = Client::from_env()?.extractor::<Vec<Action>>().stream_items(notes);
    while let Some(event) = events.recv().await {
        match event? {
            Event::Item(Action { owner, task, due }) => {
                println!("- {owner}: {task} (due: {})", due.as_deref().unwrap_or("not said"))
            }
            Event::Discarded(why) => println!("Ignore the above ({why}). Asking again."),
            Event::Done(done) => {
                println!("{} in all, for {} output tokens.", done.value.len(), done.usage.output)
            }
            _ => {}
        }
    }
    Ok(())
}
