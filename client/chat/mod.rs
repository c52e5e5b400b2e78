//! Conversations with typed tools.
//!
//! A *turn* is a message of the user's and all that follows it. A *step* asks the model for its
//! next move in a turn, which is some calls or an answer. A step is one task for the ask-again
//! loop, so it may take several requests.

mod approval;
#[cfg(feature = "blocking")]
mod blocking;
mod call;
mod conversation;
mod goal;
mod handler;
mod history;
mod import;
mod judge;
mod methods;
mod rejected_answers;
mod step;
mod stored;
mod streams;
mod tool_loop;
mod tool_name;
mod tools;
mod transcript;
mod turn;
mod unfinished;
#[cfg(not(feature = "blocking"))]
mod without_blocking;

#[cfg(feature = "blocking")]
pub use blocking::BlockingHandler;
pub use call::{Call, Step};
pub use conversation::Chat;
pub use handler::Handler;
pub use history::History;
pub use methods::run_on;
#[cfg(feature = "blocking")]
pub use methods::run_on_blocking;
pub use transcript::Entry;
pub use turn::Turn;
