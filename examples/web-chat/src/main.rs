//! Streams a chat as server-sent events. It has no login, so it listens on loopback alone.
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
use serde_json::json;
use tokio::net::TcpListener;

struct Shop {
    client: Client,
    /// `None` while a stream has the chat.
    chats: Mutex<HashMap<String, Option<Chat<ShopTools>>>>,
}

#[deepseek_typed::tools(ShopTools)]
impl Shop {
    /// Says where a parcel is.
    async fn track(&self, parcel: u32) -> Result<&str, &str> {
        if parcel == 7 { Ok("at the depot") } else { Err("there is no such parcel") }
    }
}

/// The data of each event is JSON, so no text of the model's can start an event of its own.
fn as_sse(event: Result<Event<String>, Error>) -> Option<sse::Event> {
    let (kind, data) = match event {
        Ok(Event::Text(text)) => ("text", json!(text)),
        Ok(Event::Call { id, name, .. }) => ("call", json!({"id": id, "name": name})),
        Ok(Event::CallResult { id, result, .. }) => {
            ("result", json!({"id": id, "ok": result.is_ok()}))
        }
        Ok(Event::Discarded(_)) => ("discarded", json!(null)),
        Ok(Event::Done(done)) => ("done", json!(done.value)),
        Ok(_) => return None,
        Err(error) => {
            eprintln!("{error}");
            ("error", json!(format!("{:?}", error.kind())))
        }
    };
    Some(sse::Event::default().event(kind).data(data.to_string()))
}

async fn talk(
    State(shop): State<Arc<Shop>>,
    Path(id): Path<String>,
    text: String,
) -> Result<impl IntoResponse, StatusCode> {
    let new =
        || Some(shop.client.chat().system("You help a shop's customers.").max_total_tokens(50_000));
    let chat = shop.chats.lock().unwrap().entry(id.clone()).or_insert_with(new).take();
    let mut chat = chat.ok_or(StatusCode::CONFLICT)?;
    // A visitor who left in mid-turn may have left a call open.
    for call in chat.pending() {
        chat.answer(&call.id, "Error: the call was interrupted").ok();
    }
    let tools = shop.clone();
    let handler = move |call: ShopTools| {
        let shop = tools.clone();
        async move { call.run(&shop).await }
    };
    let events = chat.into_stream(text, handler, move |chat| {
        _ = shop.chats.lock().unwrap().insert(id, Some(chat))
    });
    Ok(Sse::new(events.filter_map(|event| async { as_sse(event).map(Ok::<_, Infallible>) })))
}

fn app(client: Client) -> Router {
    let shop = Arc::new(Shop { client, chats: Mutex::default() });
    Router::new().route("/chats/{id}", post(talk)).with_state(shop)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (app, listener) = (app(Client::from_env()?), TcpListener::bind("127.0.0.1:3000").await?);
    println!("POST a message to http://{}/chats/NAME", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

#[tokio::test]
async fn a_chat_is_streamed_and_kept_between_requests() {
    let mock = deepseek_typed::testing::Mock::new()
        .call("track", r#"{"parcel": 7}"#)
        .reply("At the\n\ndepot.")
        .error(402, "");
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/chats/a", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app(mock.client())).into_future());
    let browser = deepseek_typed::reqwest::Client::builder().no_proxy().build().unwrap();
    let say =
        async |text| browser.post(&url).body(text).send().await.unwrap().text().await.unwrap();

    let events = say("Where is 7?").await;
    let kinds: Vec<_> = events.lines().filter_map(|line| line.strip_prefix("event: ")).collect();
    assert_eq!(kinds, ["call", "result", "text", "done"]);
    assert!(events.ends_with("data: \"At the\\n\\ndepot.\"\n\n"), "{events}");
    assert_eq!(say("And 8?").await, "event: error\ndata: \"Balance\"\n\n");
    assert_eq!(mock.requests()[2]["messages"][3]["content"], "at the depot");
}
