//! A web server that streams a chat to the browser as server-sent events.
//!
//! It shows `Chat::into_stream` in an axum handler, how to keep a chat between requests, and a tool
//! that waits for the visitor's approval. It has no login, so it listens on loopback only.
//!
//!     DEEPSEEK_API_KEY=sk-... cargo run --manifest-path examples/web-chat/Cargo.toml
//!     curl -N -d 'Where is parcel 7?' http://127.0.0.1:3000/chats/first
//!     curl -N -d 'Send it back.' http://127.0.0.1:3000/chats/first
//!
//! The second stream ends in an `approval` event. Post its `id` to `approve` or to `refuse`:
//!
//!     curl -N -d 'THE_ID' http://127.0.0.1:3000/chats/first/approve

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response, Sse, sse};
use axum::routing::post;
use deepseek_typed::{Chat, Client, Error, ErrorKind, Event, Turn, run_on};
use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::net::TcpListener;

const ADDRESS: &str = "127.0.0.1:3000";

/// Limits what one visitor's chat can cost. Each request counts the whole history again, so this
/// allows about 60 requests that each add 1,000 tokens.
const MAX_TOTAL_TOKENS: u64 = 2_000_000;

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

    /// Sends a parcel back to the shop. This cannot be undone.
    #[deepseek(needs_approval)]
    async fn send_back(&self, parcel: u32) -> Result<String, &str> {
        self.track(parcel).await?;
        Ok(format!("parcel {parcel} is on its way back"))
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
    Router::new()
        .route("/chats/{id}", post(talk))
        .route("/chats/{id}/approve", post(approve))
        .route("/chats/{id}/refuse", post(refuse))
        .with_state(shop)
}

/// Adds the request's body to a chat, and streams the turn that follows.
///
/// While a call waits for a decision, the message is not added. The stream asks for that decision
/// again, which is also how a page that was reloaded learns of it.
async fn talk(State(shop): State<Arc<Shop>>, Path(id): Path<String>, message: String) -> Response {
    stream_turn(shop, id, |chat| {
        // A visitor who left in the middle of a turn may have left calls open.
        for call in chat.pending().iter().take_while(|call| !call.needs_approval) {
            chat.answer(&call.id, "Error: the call was interrupted")?;
        }
        let awaits_decision = !chat.pending().is_empty();
        Ok(if awaits_decision { Turn::Continue } else { Turn::from(message) })
    })
}

/// Runs the call whose id is the request's body, and streams the rest of its turn.
async fn approve(
    State(shop): State<Arc<Shop>>,
    Path(id): Path<String>,
    call_id: String,
) -> Response {
    stream_turn(shop, id, |chat| {
        chat.approve(call_id.trim())?;
        Ok(Turn::Continue)
    })
}

/// Tells the model that the call will not run, and streams the rest of its turn.
async fn refuse(
    State(shop): State<Arc<Shop>>,
    Path(id): Path<String>,
    call_id: String,
) -> Response {
    stream_turn(shop, id, |chat| {
        chat.answer(call_id.trim(), "Error: the customer has refused this call")?;
        Ok(Turn::Continue)
    })
}

/// Takes out the chat `id`, lets `prepare` get it ready, and streams the turn that it names.
fn stream_turn(
    shop: Arc<Shop>,
    id: String,
    prepare: impl FnOnce(&mut Chat<ShopTools>) -> Result<Turn, Error>,
) -> Response {
    let Some(mut chat) = shop.take_chat(&id) else {
        return StatusCode::CONFLICT.into_response();
    };
    let Ok(turn) = prepare(&mut chat) else {
        // No such call is open. A second click on a button ends here.
        shop.put_back(id, chat);
        return StatusCode::NOT_FOUND.into_response();
    };

    // The stream outlives this function, so it owns two handles to the shop.
    let run_tool = run_on(Arc::clone(&shop));
    let put_back = move |chat| shop.put_back(id, chat);

    let events = chat
        .into_stream(turn, run_tool, put_back)
        .filter_map(|event| async { to_browser_event(event) })
        .map(Ok::<_, Infallible>);
    Sse::new(events).into_response()
}

/// What the browser is told of an event, if anything.
fn to_browser_event(event: Result<Event<String>, Error>) -> Option<sse::Event> {
    let browser_event = match event {
        Ok(Event::Text(text)) => json_event("text", json!(text)),
        Ok(Event::Call { id, name, .. }) => json_event("call", json!({"id": id, "name": name})),
        Ok(Event::CallResult { id, result, .. }) => {
            json_event("result", json!({"id": id, "ok": result.is_ok()}))
        }
        Ok(Event::NeedsApproval { id, name, arguments, .. }) => {
            json_event("approval", json!({"id": id, "name": name, "arguments": arguments}))
        }
        Ok(Event::Discarded(_)) => json_event("discarded", Value::Null),
        Ok(Event::Done(done)) => json_event("done", json!(done.value)),
        Ok(_) => return None,
        // The `approval` event has said it all.
        Err(error) if error.kind() == ErrorKind::NeedsApproval => return None,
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

    /// Posts a body, and gives the whole event stream.
    async fn say(url: &str, message: &'static str) -> String {
        let browser = reqwest::Client::builder().no_proxy().build().unwrap();
        let response = browser.post(url).body(message).send().await.unwrap();
        response.text().await.unwrap()
    }

    fn names(events: &str) -> Vec<&str> {
        events.lines().filter_map(|line| line.strip_prefix("event: ")).collect()
    }

    #[tokio::test]
    async fn a_call_waits_for_the_decision_and_the_turn_then_goes_on() {
        let decisions = [
            ("approve", &["result", "text", "done"][..], "parcel 7 is on its way back"),
            ("refuse", &["text", "done"], "Error: the customer has refused this call"),
        ];
        for (decision, expected_names, result) in decisions {
            let mock = Mock::new().call("send_back", r#"{"parcel": 7}"#).reply("Very well.");
            let url = serve(&mock).await;
            let decision_url = format!("{url}/{decision}");

            let events = say(&url, "Send 7 back.").await;
            assert_eq!(names(&events), ["call", "approval"]);
            assert!(events.contains("call_0_0"), "{events}");
            assert_eq!(names(&say(&url, "Hello?").await), ["approval"]);

            assert_eq!(names(&say(&decision_url, "call_0_0").await), expected_names);
            assert_eq!(mock.requests()[1]["messages"][3]["content"], result);

            assert_eq!(say(&decision_url, "call_0_0").await, "");
            assert_eq!(mock.requests().len(), 2);
        }
    }

    #[tokio::test]
    async fn a_chat_is_streamed_and_kept_between_requests() {
        let mock =
            Mock::new().call("track", r#"{"parcel": 7}"#).reply("At the\n\ndepot.").error(402, "");
        let url = serve(&mock).await;

        let events = say(&url, "Where is 7?").await;
        assert_eq!(names(&events), ["call", "result", "text", "done"]);
        assert!(events.ends_with("data: \"At the\\n\\ndepot.\"\n\n"), "{events}");

        let events = say(&url, "And 8?").await;
        assert_eq!(events, "event: error\ndata: \"Balance\"\n\n");
        assert_eq!(mock.requests()[2]["messages"][3]["content"], "at the depot");
    }
}
