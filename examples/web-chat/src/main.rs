//! A web server that streams a chat to the browser as server-sent events.
//!
//! It shows `Chat::into_stream` in an axum handler, and how to keep a chat between requests.
//! It has no login, so it listens on loopback only.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --manifest-path examples/web-chat/Cargo.toml
//!     curl -N -d 'Where is parcel 7?' http://127.0.0.1:3000/chats/first

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Sse, sse};
use axum::routing::post;
use deepseek_typed::{Chat, Client, Error, Event};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::net::TcpListener;

const ADDRESS: &str = "127.0.0.1:3000";

/// Limits what one visitor's chat can cost.
const MAX_TOTAL_TOKENS: u64 = 50_000;

/// The state that all requests share.
struct Shop {
    client: Client,
    chats: Mutex<HashMap<String, StoredChat>>,
}

enum StoredChat {
    Idle(Box<Chat<ShopTools>>),
    /// A stream owns the chat, and will put it back when it ends.
    Streaming,
}

// Each method becomes a tool, and a variant of the new enum `ShopTools`.
#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Says where a parcel is.
    async fn track(&self, parcel: u32) -> Result<&str, &str> {
        match parcel {
            7 => Ok("at the depot"),
            _ => Err("there is no such parcel"),
        }
    }
}

impl Shop {
    /// Takes a chat out for one turn, or starts it. Gives `None` while another turn has it.
    fn take_chat(&self, id: &str) -> Option<Chat<ShopTools>> {
        let stored = self.chats.lock().unwrap().insert(id.to_owned(), StoredChat::Streaming);
        match stored {
            Some(StoredChat::Idle(chat)) => Some(*chat),
            Some(StoredChat::Streaming) => None,
            None => Some(self.new_chat()),
        }
    }

    fn put_back(&self, id: String, chat: Chat<ShopTools>) {
        self.chats.lock().unwrap().insert(id, StoredChat::Idle(Box::new(chat)));
    }

    fn new_chat(&self) -> Chat<ShopTools> {
        self.client.chat().system("You help a shop's customers.").max_total_tokens(MAX_TOTAL_TOKENS)
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let app = app(Client::from_env()?);
    let listener = TcpListener::bind(ADDRESS).await?;

    println!("POST a message to http://{}/chats/NAME", listener.local_addr()?);
    axum::serve(listener, app).await?;
    Ok(())
}

fn app(client: Client) -> Router {
    let shop = Arc::new(Shop { client, chats: Mutex::default() });
    Router::new().route("/chats/{id}", post(talk)).with_state(shop)
}

/// Adds the request's body to a chat, and streams the turn that follows.
async fn talk(
    State(shop): State<Arc<Shop>>,
    Path(id): Path<String>,
    message: String,
) -> Result<impl IntoResponse, StatusCode> {
    let mut chat = shop.take_chat(&id).ok_or(StatusCode::CONFLICT)?;

    // A visitor who left in the middle of a turn may have left a tool call unanswered.
    for call in chat.pending() {
        chat.answer(&call.id, "Error: the call was interrupted").ok();
    }

    // The stream outlives this function, so each of its closures owns a handle to the shop.
    let shop_for_tools = Arc::clone(&shop);
    let run_tool = move |call: ShopTools| {
        let shop = Arc::clone(&shop_for_tools);
        async move { call.run(&shop).await }
    };
    let put_back = move |chat| shop.put_back(id, chat);

    let events = chat
        .into_stream(message, run_tool, put_back)
        .filter_map(|event| async { to_browser_event(event) })
        .map(Ok::<_, Infallible>);
    Ok(Sse::new(events))
}

/// What the browser is told of an event, if anything.
fn to_browser_event(event: Result<Event<String>, Error>) -> Option<sse::Event> {
    let browser_event = match event {
        Ok(Event::Text(text)) => json_event("text", json!(text)),
        Ok(Event::Call { id, name, .. }) => json_event("call", json!({"id": id, "name": name})),
        Ok(Event::CallResult { id, result, .. }) => {
            json_event("result", json!({"id": id, "ok": result.is_ok()}))
        }
        Ok(Event::Discarded(_)) => json_event("discarded", Value::Null),
        Ok(Event::Done(done)) => json_event("done", json!(done.value)),
        Ok(_) => return None,
        Err(error) => {
            // The message is for the operator. The visitor learns only the kind of error.
            eprintln!("{error}");
            json_event("error", json!(format!("{:?}", error.kind())))
        }
    };
    Some(browser_event)
}

/// JSON escapes line breaks, so no text from the model can start an event of its own.
fn json_event(name: &str, data: Value) -> sse::Event {
    sse::Event::default().event(name).data(data.to_string())
}

#[cfg(test)]
mod tests {
    use deepseek_typed::reqwest;
    use deepseek_typed::testing::Mock;

    use super::*;

    /// Serves the app on a free port, and gives the URL of one chat.
    async fn serve(mock: &Mock) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/chats/a", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, app(mock.client())).into_future());
        url
    }

    /// Posts a message, and gives the whole event stream.
    async fn say(url: &str, message: &'static str) -> String {
        let browser = reqwest::Client::builder().no_proxy().build().unwrap();
        let response = browser.post(url).body(message).send().await.unwrap();
        response.text().await.unwrap()
    }

    #[tokio::test]
    async fn a_chat_is_streamed_and_kept_between_requests() {
        let mock =
            Mock::new().call("track", r#"{"parcel": 7}"#).reply("At the\n\ndepot.").error(402, "");
        let url = serve(&mock).await;

        let events = say(&url, "Where is 7?").await;
        let names: Vec<_> =
            events.lines().filter_map(|line| line.strip_prefix("event: ")).collect();
        assert_eq!(names, ["call", "result", "text", "done"]);
        assert!(events.ends_with("data: \"At the\\n\\ndepot.\"\n\n"), "{events}");

        let events = say(&url, "And 8?").await;
        assert_eq!(events, "event: error\ndata: \"Balance\"\n\n");
        assert_eq!(mock.requests()[2]["messages"][3]["content"], "at the depot");
    }
}
