//! The requests that release 650ba14 sent, which every later one must send byte for byte.
//!
//! Users have paid for caches that are keyed by these bytes: the service's prefix cache, and the
//! folders of `ClientBuilder::cache`. Each scenario runs against a loopback server on both hosts
//! and both APIs, and the path and body of each request are compared with the fixture.
//!
//! The fixture was written by this file in a checkout of the release, with the environment
//! variable `RECORD_REQUESTS_TO` set to its path. Never record it from newer code.

use std::collections::BTreeMap;
use std::future::{Ready, ready};

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Error, Extractor, Host, Image, Input, Mode, RawCall, Thinking};
use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::server::{Response, Server};

/// One line to a request: its name, its path and its body, with tabs between them.
const FIXTURE: &str = include_str!("../fixtures/requests-650ba14.tsv");

/// A part.
#[derive(Debug, Serialize, Deserialize, DeepSeekTool)]
struct Part {
    /// How many.
    #[deepseek(range(max = 99))]
    count: u8,
}

#[derive(Debug, Deserialize, JsonOutput)]
#[expect(dead_code, reason = "only the requests matter")]
struct Delivery {
    /// Who "signed" for it.
    recipient: Option<String>,
    speed: Speed,
    parts: Vec<Part>,
}

#[derive(Debug, Deserialize, Schema)]
#[serde(rename_all = "snake_case")]
enum Speed {
    /// By the next day.
    Express,
    Standard,
}

#[derive(Debug, Deserialize, JsonOutput)]
#[expect(dead_code, reason = "only the requests matter")]
struct Ticket {
    #[deepseek(choices = "teams")]
    team: String,
}

#[derive(Debug, Deserialize, DeepSeekTool)]
struct Clock;

#[derive(Debug, Toolset)]
#[expect(dead_code, reason = "only the requests matter")]
enum Tools {
    Part(Part),
    Clock(Clock),
    #[deepseek(other)]
    Other(RawCall),
}

const TEXT: &str = "Three \"hinges\",\n三个.";
const PART: &str = r#"{"count": 3}"#;
const TOO_MANY: &str = r#"{"count": 300}"#;
const DELIVERY: &str = r#"{"recipient": null, "speed": "express", "parts": []}"#;

/// What the server answers, in a form that belongs to neither API.
#[derive(Clone, Copy)]
enum Answer {
    Text(&'static str),
    TextAfterReasoning(&'static str),
    /// A call of the tool `part`, with these arguments.
    Call(&'static str),
    CallAfterReasoning(&'static str),
    /// A reply that reached the limit on output.
    CutOff,
    /// A 400 with this message.
    BadRequest(&'static str),
}

impl Answer {
    fn response(self, api: Api) -> Response {
        match api {
            Api::Chat => self.chat_response(),
            _ => self.responses_response(),
        }
    }

    fn chat_response(self) -> Response {
        let calls = |arguments: &str| {
            let function = json!({"name": "part", "arguments": arguments});
            json!([{"id": "call_1", "type": "function", "function": function}])
        };
        match self {
            Self::Text(text) => Response::content(text),
            Self::TextAfterReasoning(text) => {
                Response::message(json!({"content": text, "reasoning_content": "Hm."}), "stop")
            }
            Self::Call(arguments) => {
                Response::message(json!({"tool_calls": calls(arguments)}), "tool_calls")
            }
            Self::CallAfterReasoning(arguments) => {
                let message = json!({"reasoning_content": "Hm.", "tool_calls": calls(arguments)});
                Response::message(message, "tool_calls")
            }
            Self::CutOff => Response::message(json!({"content": "{\"cou"}), "length"),
            Self::BadRequest(message) => Response::error(400, message),
        }
    }

    fn responses_response(self) -> Response {
        let thought = json!({"type": "reasoning_text", "text": "Hm."});
        let reasoning = json!({"type": "reasoning", "content": [thought]});
        let message = |text: &str| {
            let part = json!({"type": "output_text", "text": text});
            json!({"type": "message", "role": "assistant", "content": [part]})
        };
        let call = |arguments: &str| json!({"type": "function_call", "call_id": "call_1", "name": "part", "arguments": arguments});
        let with_status = |status: &str, output: Value| {
            Response::new(200, json!({"status": status, "output": output}))
        };
        match self {
            Self::Text(text) => with_status("completed", json!([message(text)])),
            Self::TextAfterReasoning(text) => {
                with_status("completed", json!([reasoning, message(text)]))
            }
            Self::Call(arguments) => with_status("completed", json!([call(arguments)])),
            Self::CallAfterReasoning(arguments) => {
                with_status("completed", json!([reasoning, call(arguments)]))
            }
            Self::CutOff => with_status("incomplete", json!([message("{\"cou")])),
            Self::BadRequest(message) => Response::error(400, message),
        }
    }
}

type Program = Box<dyn Fn(Client) -> LocalBoxFuture<'static, Result<(), Error>>>;

/// A use of the library, and what the server answers to its requests.
struct Scenario {
    name: &'static str,
    answers: Vec<Answer>,
    program: Program,
}

fn scenario<P, F>(name: &'static str, answers: &[Answer], program: P) -> Scenario
where
    P: Fn(Client) -> F + 'static,
    F: Future<Output = Result<(), Error>> + 'static,
{
    let program: Program = Box::new(move |client| Box::pin(program(client)));
    Scenario { name, answers: answers.to_vec(), program }
}

/// An extraction of a [`Part`] from [`TEXT`], with the options that `configure` sets.
fn part_scenario(
    name: &'static str,
    answers: &[Answer],
    configure: fn(Extractor<Part>) -> Extractor<Part>,
) -> Scenario {
    let program: Program = Box::new(move |client| Box::pin(extract(configure(client.extractor()))));
    Scenario { name, answers: answers.to_vec(), program }
}

async fn extract<T>(extractor: Extractor<T>) -> Result<(), Error>
where
    T: Schema + serde::de::DeserializeOwned,
{
    extractor.extract(TEXT).await?;
    Ok(())
}

fn run_tool<T>(_call: T) -> Ready<Result<Value, String>> {
    ready(Ok(json!({"in_stock": true})))
}

fn modes() -> Vec<Scenario> {
    let delivery = [Answer::Text(DELIVERY)];
    let list = [Answer::Text(r#"{"items": [3]}"#)];
    let number = [Answer::Text(r#"{"value": 3}"#)];
    vec![
        scenario("json", &delivery, |client| extract(client.extractor::<Delivery>())),
        scenario("tool", &delivery, |client| {
            extract(client.extractor::<Delivery>().mode(Mode::Tool))
        }),
        scenario("json schema", &delivery, |client| {
            extract(client.extractor::<Delivery>().mode(Mode::JsonSchema))
        }),
        scenario("json schema without keys", &[Answer::Text("{}")], |client| {
            extract(client.extractor::<Clock>().mode(Mode::JsonSchema))
        }),
        scenario("wrapped list", &list, |client| extract(client.extractor::<Vec<u8>>())),
        scenario("wrapped number as tool", &number, |client| {
            extract(client.extractor::<u8>().mode(Mode::Tool))
        }),
    ]
}

fn options() -> Vec<Scenario> {
    let call = [Answer::Call(PART)];
    let text = [Answer::Text(PART)];
    vec![
        part_scenario("thinking off", &call, |part| part.thinking(Thinking::Off)),
        part_scenario("thinking low", &call, |part| part.thinking(Thinking::Low)),
        part_scenario("thinking high", &text, |part| {
            part.mode(Mode::Json).thinking(Thinking::High)
        }),
        part_scenario("thinking max", &call, |part| part.thinking(Thinking::Max)),
        part_scenario("strict off", &call, |part| part.strict(false)),
        part_scenario("json schema with strict off", &text, |part| {
            part.mode(Mode::JsonSchema).strict(false)
        }),
        part_scenario("model, temperature and max_tokens", &call, |part| {
            part.model("deepseek-flash").temperature(0.7_f32).max_tokens(100)
        }),
        part_scenario("extra_body", &text, |part| {
            let fields = json!({"enable_thinking": false, "response_format": null, "top_p": 0.5});
            part.mode(Mode::Json).temperature(0.1).extra_body(fields)
        }),
    ]
}

fn prompts() -> Vec<Scenario> {
    let call = [Answer::Call(PART)];
    let text = [Answer::Text(PART)];
    let ticket = [Answer::Text(r#"{"team": "sales"}"#)];
    vec![
        part_scenario("instructions and examples as json", &text, |part| {
            let part = part.mode(Mode::Json).instructions("Count pairs.").instructions("Be exact.");
            part.example("One.", r#"{"count": 1}"#).example_value("Two.", &Part { count: 2 })
        }),
        part_scenario("instructions and examples as tool", &call, |part| {
            part.instructions("Count pairs.").example("One.", r#"{"count": 1}"#)
        }),
        scenario("choices as json", &ticket, |client| {
            extract(client.extractor::<Ticket>().choices("teams", ["sales", "billing"]))
        }),
        scenario("choices as tool", &ticket, |client| {
            let extractor = client.extractor::<Ticket>().mode(Mode::Tool);
            extract(extractor.choices("teams", ["sales", "billing"]))
        }),
        scenario("images", &call, |client| async move {
            let input = Input::new(TEXT)
                .image(Image::url("https://example.com/a.png"))
                .image(Image::bytes(b"PNG", "image/png"));
            client.extractor::<Part>().model("deepseek-flash").extract(input).await?;
            Ok(())
        }),
        scenario("stream", &call, |client| async move {
            let mut events = client.extractor::<Part>().stream(TEXT);
            while let Some(event) = events.next().await {
                event?;
            }
            Ok(())
        }),
    ]
}

fn chats() -> Vec<Scenario> {
    let done = Answer::Text("Done.");
    let two_turns = [Answer::TextAfterReasoning("Hi."), done];
    vec![
        scenario("chat without tools", &two_turns, |client| async move {
            let mut chat = client.chat::<()>().system("Be brief.");
            chat.say("Hello.").await?;
            chat.say("Bye.").await?;
            Ok(())
        }),
        scenario(
            "chat with reasoning",
            &[Answer::CallAfterReasoning(PART), done],
            |client| async move {
                client.chat::<Tools>().send(TEXT, run_tool).await?;
                Ok(())
            },
        ),
        scenario(
            "streamed chat with thinking off",
            &[Answer::Call(PART), done],
            |client| async move {
                let mut chat = client.chat::<Part>().thinking(Thinking::Off);
                let mut events = chat.stream(TEXT, run_tool);
                while let Some(event) = events.next().await {
                    event?;
                }
                Ok(())
            },
        ),
        scenario("chat with a run-time tool", &[done], |client| async move {
            let schema = r#"{"type":"object","properties":{"query":{"type":"string"}}}"#;
            let mut chat = client.chat::<Tools>().tool("search", "Finds parts.", schema);
            chat.send(TEXT, run_tool).await?;
            Ok(())
        }),
        scenario("chat with a typed answer", &[Answer::Call(PART)], |client| async move {
            client.chat::<Clock>().ask::<Part>(TEXT, run_tool).await?;
            Ok(())
        }),
        scenario("chat that requires a call", &[Answer::Call(PART), done], |client| async move {
            client.chat::<Part>().require_call().send(TEXT, run_tool).await?;
            Ok(())
        }),
    ]
}

fn second_requests() -> Vec<Scenario> {
    let call = Answer::Call(PART);
    let text = Answer::Text(PART);
    let refusal = Answer::BadRequest("tool_choice is not supported");
    vec![
        part_scenario("correction as json", &[Answer::Text(TOO_MANY), text], |part| {
            part.mode(Mode::Json)
        }),
        part_scenario("correction as tool", &[Answer::Call(TOO_MANY), call], |part| part),
        part_scenario("raised limit", &[Answer::CutOff, text], |part| part.mode(Mode::Json)),
        part_scenario("refused field", &[refusal, call], |part| part),
    ]
}

/// What each scenario sent, by the name of the request. A scenario that fails has a line for the
/// kind of its error too.
async fn record() -> BTreeMap<String, String> {
    let scenarios = [modes(), options(), prompts(), chats(), second_requests()];
    let mut lines = BTreeMap::new();
    for scenario in scenarios.iter().flatten() {
        for host in [Host::DeepSeek, Host::Compatible] {
            for api in [Api::Chat, Api::Responses] {
                lines.extend(run(scenario, host, api).await);
            }
        }
    }
    lines
}

async fn run(scenario: &Scenario, host: Host, api: Api) -> BTreeMap<String, String> {
    let server = Server::script(scenario.answers.iter().map(|answer| answer.response(api)));
    let builder = Client::builder().base_url(format!("{}/v1", server.url)).api_key("sk-test-key");
    let client = builder.host(host).api(api).build().unwrap();
    let outcome = (scenario.program)(client).await;

    let name = format!("{}/{host:?}/{api:?}", scenario.name);
    let mut lines = BTreeMap::new();
    for (number, request) in (1..).zip(server.requests()) {
        lines.insert(format!("{name}/{number}"), format!("{}\t{}", request.path, request.raw));
    }
    if let Err(error) = outcome {
        lines.insert(format!("{name}/error"), format!("{:?}", error.kind()));
    }
    lines
}

#[tokio::test]
async fn requests_are_those_of_the_release_byte_for_byte() {
    let mut sent = record().await;
    if let Some(path) = std::env::var_os("RECORD_REQUESTS_TO") {
        let lines: String = sent.iter().map(|(name, line)| format!("{name}\t{line}\n")).collect();
        std::fs::write(path, lines).unwrap();
    }

    let mut differences = Vec::new();
    for line in FIXTURE.lines() {
        let (name, released) = line.split_once('\t').unwrap();
        let now = sent.remove(name).unwrap_or_else(|| "nothing".to_owned());
        if now != released {
            differences.push(format!("{name}\n  released: {released}\n  now:      {now}"));
        }
    }
    for (name, now) in sent {
        differences.push(format!("{name}\n  released: nothing\n  now:      {now}"));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
