//! Tools for a service: from methods and from run time, hidden, in parallel, on a budget and streamed.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Chat, Entry, ErrorKind, Event, History, RawCall, Step};
use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::{Count, THREE};

#[derive(Default)]
struct Shop {
    refunds: AtomicU32,
}

type Outcome<T> = Result<T, std::fmt::Error>;

#[deepseek_typed::tools(ShopTools)]
impl Shop {
    fn new() -> Self {
        Self::default()
    }

    /// Where a parcel is.
    async fn track(
        &self,
        /// From the label
        #[deepseek(range(min = 1))]
        id: u32,
    ) -> Outcome<Vec<u32>> {
        for _ in id..9 {
            tokio::task::yield_now().await;
        }
        if id == 404 { Err(std::fmt::Error) } else { Ok(vec![id]) }
    }

    #[deepseek(name = "give-back")]
    fn refund(&self, reason: &str, #[serde(default)] items: &[u8]) -> String {
        self.refunds.fetch_add(1, SeqCst);
        format!("{reason}: {}", items.len())
    }

    fn r#type(&self) {}
}

#[derive(Debug, Toolset)]
enum Tools {
    #[deepseek(flatten)]
    Shop(ShopTools),
    #[deepseek(other)]
    Remote(RawCall),
}

async fn run(call: Tools, shop: &Shop) -> Result<String, String> {
    match call {
        Tools::Shop(call) => call.run(shop).await,
        Tools::Remote(RawCall { name, arguments }) => Ok(format!("{name} {}", arguments["q"])),
    }
}

const REFUND: (&str, &str) = ("give-back", r#"{"reason": "bent", "items": [1]}"#);

fn results(mock: &Mock) -> Vec<String> {
    let messages = mock.requests().pop().unwrap()["messages"].take();
    let results = messages.as_array().unwrap().iter().filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
}

fn offered(request: &Value, key: &str) -> Value {
    request["tools"].as_array().unwrap().iter().map(|tool| tool["function"][key].clone()).collect()
}

fn reloaded<T: Toolset>(chat: &Chat<T>) -> History {
    serde_json::from_value(json!(chat.history())).unwrap()
}

#[tokio::test]
async fn methods_become_tools() {
    let mock = Mock::new()
        .calls([
            ("track", r#"{"id": 7}"#),
            ("track", r#"{"id": 404}"#),
            ("track", r#"{"id": 0}"#),
            REFUND,
            ("type", ""),
        ])
        .reply("Done.");
    let client = mock.client();
    let task = async move {
        let shop = Shop::new();
        client.chat::<ShopTools>().send("..", |call: ShopTools| call.run(&shop)).await
    };
    assert_eq!(tokio::spawn(task).await.unwrap().unwrap(), "Done.");
    let (results, request) = (results(&mock), &mock.requests()[0]);
    assert_eq!([&results[0], &results[3], &results[4]], ["[7]", "bent: 1", "null"]);
    assert!(
        results[1].starts_with("Error: an error")
            && results[2].contains("id: expected a number of at least 1")
    );
    assert_eq!(
        (offered(request, "name"), &offered(request, "description")[0]),
        (json!(["track", "give-back", "type"]), &json!("Where a parcel is."))
    );
    assert_eq!(
        offered(request, "parameters")[0]["properties"]["id"]["description"],
        "From the label"
    );
}

#[tokio::test]
async fn a_tool_from_run_time_makes_all_non_strict_and_gets_sound_json() {
    let schema = json!({"type": "object", "properties": {"q": {"oneOf": []}}});
    let calls = [
        ("search", r#"{"q": 1}"#),
        ("search", r#"{"q": 1, "q": 2}"#),
        ("search", r#"{"q": 1"#),
        ("search", "[]"),
        ("other", "{}"),
    ];
    let (mock, shop) = (Mock::new().calls(calls).reply("Done.").reply("Done."), Shop::new());
    let mut chat = mock.client().chat::<Tools>().tool("search", "Finds.", &schema).tool(
        "text",
        "",
        schema.to_string(),
    );
    chat.send("..", |call| run(call, &shop)).await.unwrap();
    let results = results(&mock);
    assert!(
        results[0] == "search 1" && results[1..].iter().all(|result| result.contains("rejected")),
        "{results:?}"
    );
    chat.only(|name| name == "track").send("..", |call| run(call, &shop)).await.unwrap();
    let requests = mock.requests();
    assert_eq!(
        (offered(&requests[0], "strict"), offered(&requests[2], "strict")),
        (json!(vec![false; 5]), json!([true]))
    );
    assert_eq!(offered(&requests[0], "parameters")[4], schema);
}

#[tokio::test]
async fn a_bad_tool_from_run_time_is_a_config_error() {
    let (mock, schema) = (Mock::new(), json!({"type": "object"}));
    let chat = || mock.client().chat::<Tools>();
    for (mut chat, words) in [
        (chat().tool("a b", "", &schema), "needs a name"),
        (chat().tool("track", "", &schema), "the name of another"),
        (chat().tool("a", "", &schema).tool("a", "", &schema), "the name of another"),
        (chat().tool("a", "", "{"), "needs a JSON Schema"),
        (
            (0..126).fold(chat(), |chat, number| chat.tool(format!("t{number}"), "", &schema)),
            "at most 128",
        ),
    ] {
        chat.user("..").unwrap();
        let error = chat.step().await.unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains(words), "{error}");
    }
    assert!(
        mock.client()
            .chat::<()>()
            .tool("a", "", &schema)
            .say("..")
            .await
            .unwrap_err()
            .to_string()
            .contains("other")
    );
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn a_hidden_tool_is_not_offered_and_never_runs() {
    let leak = r#"give-back{"reason": "bent", "items": []}"#;
    let mock = Mock::new()
        .calls([REFUND])
        .calls([REFUND, ("Give_Back", REFUND.1)])
        .reply(format!("<tool_call>{leak}</tool_call>"))
        .reply("No.");
    let (mut open, shop) = (mock.client().chat::<Tools>(), Shop::new());
    open.user("..").unwrap();
    assert!(matches!(open.step().await.unwrap(), Step::Calls(_)));
    let mut chat = mock
        .client()
        .chat::<Tools>()
        .run_leaked_calls(true)
        .resume(reloaded(&open))
        .only(|name| name != "give-back");
    assert!(chat.pending().is_empty());
    assert_eq!(chat.run(|call| run(call, &shop)).await.unwrap(), "No.");
    assert_eq!(
        (shop.refunds.load(SeqCst), offered(&mock.requests()[1], "name")),
        (0, json!(["track", "type"]))
    );
    assert!(results(&mock).iter().all(|result| result.contains("; the tools are track, type\n")));
    assert_eq!(
        chat.history().entries(),
        [Entry::User { text: ".." }, Entry::Assistant { text: "No." }]
    );
}

#[tokio::test]
async fn parallel_calls_keep_their_order_and_none_that_ended_runs_again() {
    let mock = Mock::new().calls((1..=5).map(|id| ("track", json!({"id": id})))).reply("Done.");
    let (started, mut chat) =
        (Mutex::new(Vec::new()), mock.client().chat::<ShopTools>().parallel(2));
    let handler = |hang: bool| {
        let started = &started;
        move |call| async move {
            let ShopTools::Track(ShopToolsTrack { id }) = call else { panic!() };
            started.lock().unwrap().push(id);
            if hang && matches!(id, 1 | 4) {
                std::future::pending::<()>().await;
            }
            Ok::<_, String>(id)
        }
    };
    assert!(chat.send("..", handler(true)).now_or_never().is_none());
    assert_eq!(*started.lock().unwrap(), [1, 2, 3, 4]);
    chat.keep_last_turns(0);
    mock.client().chat().parallel(0).resume(reloaded(&chat)).run(handler(false)).await.unwrap();
    assert_eq!(
        (&started.lock().unwrap()[4..], results(&mock).concat()),
        (&[1, 4, 5][..], "12345".to_owned())
    );
}

#[tokio::test]
async fn a_budget_and_a_step_limit_end_before_the_next_request_and_can_be_resumed() {
    let call = json!({"tool_calls": [{"function": {"name": "type", "arguments": "{}"}}]});
    let server = Server::recording(move |_| Response::message(call.clone(), "tool_calls"));
    let (shop, client) = (Shop::new(), crate::deepseek_at(&server).build().unwrap());
    let mut chat = client.chat::<Tools>().max_total_tokens(30);
    assert_eq!(
        chat.send("..", |call| run(call, &shop)).await.unwrap_err().kind(),
        ErrorKind::Budget
    );
    let mut chat = client.chat::<Tools>().resume(reloaded(&chat)).max_total_tokens(30).max_steps(3);
    assert_eq!(
        (chat.run(|call| run(call, &shop)).await.unwrap_err().kind(), server.requests().len()),
        (ErrorKind::Budget, 2)
    );
    chat = chat.max_total_tokens(1000);
    for sent in [3, 6] {
        assert_eq!(
            (chat.run(|call| run(call, &shop)).await.unwrap_err().kind(), server.requests().len()),
            (ErrorKind::StepLimit, sent)
        );
    }
}

#[tokio::test]
async fn a_refused_call_does_not_satisfy_require_call_after_a_resume() {
    let (mock, shop) = (
        Mock::new()
            .call("track", "{}")
            .error(402, "")
            .reply("Guess.")
            .call("type", "{}")
            .reply("Known."),
        Shop::new(),
    );
    let mut chat = mock.client().chat::<Tools>().require_call();
    chat.send("..", |call| run(call, &shop)).await.unwrap_err();
    let mut chat = mock.client().chat::<Tools>().require_call().resume(reloaded(&chat));
    assert_eq!(chat.run(|call| run(call, &shop)).await.unwrap(), "Known.");
}

#[tokio::test]
async fn ask_after_send_only_appends_and_its_answer_is_checked() {
    let (mock, shop) = (
        Mock::new()
            .reply("Hello.")
            .reply(r#"{"count": 2}"#)
            .error(402, "")
            .reply(THREE)
            .reply("Bye."),
        Shop::new(),
    );
    let odd = |answer: &Count| if answer.count % 2 == 1 { Ok(()) } else { Err("it is odd") };
    let mut chat = mock.client().chat::<Tools>().system("Be brief.").check(odd);
    chat.send("Hi.", |call| run(call, &shop)).await.unwrap();
    chat.ask::<Count>("How many?", |call| run(call, &shop)).await.unwrap_err();
    assert_eq!(chat.run_as::<Count>(|call| run(call, &shop)).await.unwrap().count, 3);
    chat.send("Bye.", |call| run(call, &shop)).await.unwrap();

    let requests = mock.requests();
    for pair in requests.windows(2) {
        assert_eq!(pair[0]["tools"], pair[1]["tools"]);
        assert!(
            pair[1]["messages"]
                .as_array()
                .unwrap()
                .starts_with(pair[0]["messages"].as_array().unwrap())
        );
    }
    let last = requests[4].to_string();
    assert!(
        last.matches("Its schema").count() == 1
            && last.contains("maximum\\\":99")
            && last.contains("it is odd")
    );
    assert_eq!(chat.history().entries().len(), 6);
}

#[tokio::test]
async fn a_stream_reports_calls_and_gives_its_chat_back() {
    let call = json!({"id": "1", "function": {"name": "track", "arguments": r#"{"id":404}"#}});
    let mock = Mock::new()
        .message(json!({"content": "Looking.", "tool_calls": [call]}), "tool_calls")
        .reply("Lost.");
    let (shop, (back, chats)) = (Arc::new(Shop::new()), std::sync::mpsc::channel());
    let stream = || {
        let (shop, back) = (shop.clone(), back.clone());
        let handler = move |call| {
            let shop = shop.clone();
            async move { run(call, &shop).await }
        };
        mock.client()
            .chat::<Tools>()
            .into_stream("..", handler, move |chat| back.send(chat).unwrap())
    };
    let line = |event: Result<Event<String>, _>| match event.unwrap() {
        Event::Text(text) => text,
        Event::Call { id, name, arguments, .. } => format!("{id} {name}{arguments}"),
        Event::CallResult { id, result, .. } => format!("{id} {}", result.is_ok()),
        other => format!("{}", matches!(other, Event::Done(_))),
    };
    let lines: Vec<_> = tokio::spawn(stream().map(line).collect()).await.unwrap();
    assert_eq!(lines, ["Looking.", "1 track{\"id\":404}", "1 false", "Lost.", "true"]);
    drop(stream());
    assert_eq!(Vec::from_iter(chats.try_iter().map(|chat| chat.history().entries().len())), [5, 0]);
}
