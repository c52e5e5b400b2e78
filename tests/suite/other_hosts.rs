//! What the hosts that serve DeepSeek's models do differently. The texts are synthetic, after each
//! host's documents and public reports.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind, Event, Extractor, History, Mode, Step, Thinking, Usage};
use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::chats::{OSLO, Tools, Weather};
use crate::server::{Piece, Response, Server, delta, event};
use crate::{Count, THREE};

fn client(server: &Server) -> Client {
    Client::builder().base_url(&server.url).model("m").max_retries(0).build().unwrap()
}

async fn streamed(extractor: Extractor<Count>) -> Result<(u8, Usage), ErrorKind> {
    match extractor.stream("three").collect::<Vec<_>>().await.pop().unwrap() {
        Ok(Event::Done(done)) => Ok((done.value.count, done.usage)),
        other => Err(other.unwrap_err().kind()),
    }
}

/// Refuses each request that has `field`.
fn refusing(field: &'static str, error: Value) -> Server {
    Server::recording(move |request| match request.json().get(field) {
        Some(_) => Response::new(400, json!({"error": error})),
        None => Response::content(THREE),
    })
}

#[tokio::test]
async fn a_request_says_what_the_caller_meant() {
    let server = Server::recording(|_| Response::content(THREE));
    let extractor = client(&server).extractor::<Count>();
    extractor.clone().temperature(0.7_f32).extract("three").await.unwrap();
    let extra = json!({"response_format": null, "max_tokens": null, "temperature": 1, "enable_thinking": true});
    extractor.temperature(0.1).extra_body(extra).extract("three").await.unwrap();
    let (first, bodies) = (&server.requests()[0], server.bodies());
    assert!(first.raw.contains(r#""temperature":0.7}"#) && bodies[0]["reasoning_effort"] == "none");
    assert_eq!(
        first.header("user-agent"),
        Some(concat!("deepseek-typed/", env!("CARGO_PKG_VERSION")))
    );
    assert!(
        ["response_format", "max_tokens", "reasoning_effort"]
            .iter()
            .all(|key| bodies[1].get(key).is_none())
    );
    assert_eq!(bodies[1]["temperature"], 1);
}

#[tokio::test]
async fn a_field_of_ours_that_is_refused_is_left_out_for_that_model() {
    let too_long = "This model's maximum context length is 4096 tokens. However, you requested 8300 tokens (108 in the messages, 8192 in the completion).";
    for (field, error) in [
        (
            "thinking",
            json!({"code": "unrecognized_request_argument", "message": "Unrecognized request argument supplied: thinking"}),
        ),
        ("reasoning_effort", json!({"message": "Unsupported value.", "param": "reasoning_effort"})),
        ("max_tokens", json!({"message": too_long})),
        ("stream_options", json!({"message": "Extra inputs are not permitted: stream_options"})),
        ("tool_choice", json!({"message": "\"auto\" tool choice is required"})),
    ] {
        let server = refusing(field, error);
        let extractor =
            client(&server).extractor::<Count>().mode(Mode::Tool).thinking(Thinking::Off);
        for extractor in [extractor.clone(), extractor.clone(), extractor.model("other")] {
            assert_eq!(streamed(extractor).await.unwrap().0, 3, "{field}");
        }
        let sent: Vec<_> = server.bodies().iter().map(|body| body.get(field).is_some()).collect();
        assert_eq!(sent, [true, false, false, true, false], "{field}");
    }
}

#[tokio::test]
async fn a_field_of_the_callers_is_never_left_out() {
    type Setter = fn(Extractor<Count>) -> Extractor<Count>;
    let setters: [(_, Setter); 3] = [
        ("max_tokens", |extractor| extractor.max_tokens(9)),
        ("max_tokens", |extractor| extractor.extra_body(json!({"max_tokens": 9}))),
        ("tool_choice", |extractor| extractor.extra_body(json!({"tool_choice": "auto"}))),
    ];
    for (field, set) in setters {
        let server = refusing(field, json!({"message": format!("{field} is invalid")}));
        let extractor = client(&server).extractor::<Count>().mode(Mode::Tool);
        extractor.extract("three").await.unwrap();
        assert_eq!(
            set(extractor).extract("three").await.unwrap_err().kind(),
            ErrorKind::BadRequest
        );
        assert_eq!(server.requests().len(), 3);
    }
}

#[tokio::test]
async fn each_hosts_refusal_has_its_kind() {
    for (status, error, kind) in [
        (
            400,
            json!({"code": "content_filter", "message": "The response was filtered."}),
            ErrorKind::Filtered,
        ),
        (
            400,
            json!({"code": "data_inspection_failed", "message": "Input data is not allowed."}),
            ErrorKind::Filtered,
        ),
        (
            400,
            json!({"message": "Range of input length should be [1, 57344]"}),
            ErrorKind::ContextTooLong,
        ),
        (
            400,
            json!({"code": "context_length_exceeded", "message": "Too much."}),
            ErrorKind::ContextTooLong,
        ),
        (
            403,
            json!({"code": 403, "message": "This model requires moderation. Your input was flagged."}),
            ErrorKind::Filtered,
        ),
        (
            200,
            json!({"code": "DataInspectionFailed", "message": "Output data is not allowed."}),
            ErrorKind::Filtered,
        ),
    ] {
        let server = Server::script([Response::new(status, json!({"error": error}))]);
        assert_eq!(
            Count::extract(&client(&server), "three").await.unwrap_err().kind(),
            kind,
            "{error}"
        );
    }
    let part =
        json!({"type": "message", "content": [{"type": "refusal", "refusal": "I will not."}]});
    for (api, response) in [
        (
            Api::Chat,
            Response::deltas(["I will", " not."].map(|text| json!({"refusal": text})), "stop"),
        ),
        (Api::Responses, Response::new(200, json!({"status": "completed", "output": [part]}))),
    ] {
        let server = Server::script([response]);
        let client = Client::builder().base_url(&server.url).api(api).build().unwrap();
        let error = Count::extract(&client, "three").await.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Filtered
                && error.to_string().contains("refused: I will not."),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_stream_with_a_finish_reason_is_whole_and_keeps_the_counts_that_it_has() {
    let raw = |text: &str| Piece::Bytes(text.into());
    for end in [raw(""), Piece::Break, raw("data: {\"usage\": {\"pro"), event("[DONE]")] {
        let server = Server::script([Response::pieces(vec![
            raw("ping: 1\n\nevent: ping\ndata: ping\n\nretry: 5\ndata: {\"type\": \"ping\"}\n\n"),
            event(
                json!({"choices": [], "usage": {"prompt_tokens": "90", "prompt_tokens_details": 3}}),
            ),
            delta(json!({"content": THREE})),
            event(
                json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": null, "completion_tokens": 12.0}}),
            ),
            end,
        ])]);
        let usage = Usage { cache_miss: 90, output: 12, ..Usage::default() };
        assert_eq!(streamed(client(&server).extractor()).await, Ok((3, usage)));
    }
}

#[tokio::test]
async fn pieces_of_calls_are_joined_rightly_or_asked_for_whole() {
    const BERN: &str = r#"{"city": "Bern"}"#;
    let (start, end) = OSLO.split_at(12);
    /// The index, the id, the name and the arguments.
    type Fragment = (u8, &'static str, &'static str, &'static str);
    let cases: [(&[Fragment], &[&str], usize); 10] = [
        (&[(0, "a", "weather", start), (1, "", "", end)], &["Oslo"], 1),
        (&[(0, "a", "weather", start), (0, "b", "weather", end)], &["Oslo"], 1),
        (
            &[(0, "a", "weather", ""), (1, "a", "weather", start), (2, "a", "weather", end)],
            &["Oslo"],
            1,
        ),
        (&[(0, "a", "weather", start), (0, "", "", OSLO)], &["Oslo"], 1),
        (&[(0, "a", "weather", OSLO), (0, "a", "weather", OSLO)], &["Oslo"], 1),
        (&[(0, "a", "weather", OSLO), (0, "b", "weather", BERN)], &["Oslo", "Bern"], 1),
        (&[(0, "a", "weather", OSLO), (1, "a", "weather", BERN)], &["Oslo", "Bern"], 1),
        (
            &[
                (0, "a", "weather", "{\"city\": \""),
                (0, "", "", "Os"),
                (0, "", "", "Os"),
                (0, "", "", end),
            ],
            &["Oslo"],
            2,
        ),
        (
            &[
                (0, "a", "weather", "{\"not\": "),
                (1, "b", "weather", BERN),
                (2, "c", "weather", "}"),
            ],
            &["Oslo"],
            2,
        ),
        (
            &[(0, "a", "weather", start), (1, "b", "weather", "{\"city\": \"Be"), (2, "", "", end)],
            &["Oslo"],
            2,
        ),
    ];
    for (pieces, cities, requests) in cases {
        let own = pieces.to_vec();
        let server = Server::recording(move |request| {
            let call = |&(index, id, name, arguments): &Fragment| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
            match request.json()["stream"] == true {
                true => Response::deltas(own.iter().map(call), "tool_calls"),
                false => Response::message(call(&(0, "a", "weather", OSLO)), "tool_calls"),
            }
        });
        let mut chat = client(&server).chat::<Weather>();
        chat.user("Weather?").unwrap();
        let last = chat.stream_step().collect::<Vec<_>>().await.pop();
        let Some(Ok(Event::Done(done))) = last else { panic!("{pieces:?}: {last:?}") };
        let Step::Calls(calls) = done.value else { panic!("{pieces:?}") };
        let called: Vec<_> = calls.iter().map(|call| call.args.city.as_str()).collect();
        assert_eq!((&called[..], server.requests().len()), (cities, requests), "{pieces:?}");
    }
}

#[tokio::test]
async fn a_deeply_nested_unknown_field_leaves_the_history_loadable() {
    for (depth, api) in
        [(126, Api::Chat), (900, Api::Chat), (126, Api::Responses), (900, Api::Responses)]
    {
        let deep = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let message = format!(
            r#"{{"type": "message", "content": [{{"type": "text", "text": "Hi."}}], "novel": {deep}}}"#
        );
        let body = format!(r#"{{"choices": [{{"message": {message}}}], "output": [{message}]}}"#);
        let server = Server::script([Response::new(200, body)]);
        let mut chat =
            Client::builder().base_url(&server.url).api(api).build().unwrap().chat::<Tools>();
        assert_eq!(chat.send("Hi.", crate::chats::run).await.unwrap(), "Hi.");
        let stored = serde_json::to_string(chat.history()).unwrap();
        assert_eq!(&serde_json::from_str::<History>(&stored).unwrap(), chat.history());
    }
}
