//! Replays recordings of the live service: other projects', or those of `examples/live-check`. They
//! are not in this repository, so these tests are ignored unless asked for, with the folder in
//! `RECORDINGS`.

mod expected;

use std::sync::{Arc, Mutex};

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, ErrorKind, Event, FinishReason, Step};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::Value;

use crate::judge::Judge;
use crate::server::{Piece, Response};
use expected::Expected;

#[derive(Clone, Deserialize)]
struct Exchange {
    source: String,
    turn: u32,
    path: String,
    status: u16,
    headers: Value,
    body: String,
}

impl Exchange {
    fn all() -> Vec<Self> {
        let folder =
            std::env::var("RECORDINGS").expect("RECORDINGS names the folder of recordings");
        let mut files: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let files = files
            .iter()
            .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        let text: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
        let exchanges = text.lines().map(|line| serde_json::from_str(line).unwrap());
        exchanges.filter(Self::suits_a_chat).collect()
    }

    /// The live check also saves OCR and outages. Its own `--replay` covers those.
    fn suits_a_chat(&self) -> bool {
        self.path != "/v1/tools/ocr" && matches!(self.status, 200 | 400 | 401)
    }

    fn api(&self) -> Api {
        if self.path == "/responses" { Api::Responses } else { Api::Chat }
    }

    fn is_streamed(&self) -> bool {
        !self.body.trim_start().starts_with('{')
    }

    /// The response, in pieces of at most `longest` bytes.
    fn response(&self, longest: usize, rng: &mut fastrand::Rng) -> Response {
        let mut rest = self.body.as_bytes();
        let mut pieces = Vec::new();
        while !rest.is_empty() {
            let len = if longest < rest.len() { rng.usize(1..=longest) } else { rest.len() };
            pieces.push(Piece::Bytes(rest.split_off(..len).unwrap().to_vec()));
        }
        let response = Response::pieces(pieces).status(self.status);
        match self.headers["x-ds-trace-id"].as_str() {
            Some(id) => response.header("x-ds-trace-id", id),
            None => response,
        }
    }
}

/// Plays one exchange to a chat that may make one request, and checks all that came of it.
async fn replay(exchange: &Exchange, longest: usize) {
    let served = exchange.clone();
    let name = format!("{} turn {}", exchange.source, exchange.turn);
    let judge = Judge::start(move |_| {
        served.response(longest, &mut fastrand::Rng::with_seed(longest as u64))
    });
    let mut chat = judge.client(exchange.api()).build().unwrap().chat::<()>().max_steps(1);
    chat.user("Hello.").unwrap();
    let mut text = String::new();
    let mut reasoning = String::new();
    let mut outcome = None;
    if exchange.is_streamed() {
        for event in chat.stream_step().collect::<Vec<_>>().await {
            match event {
                Ok(Event::Text(more)) => text += &more,
                Ok(Event::Reasoning(more)) => reasoning += &more,
                Ok(Event::Done(done)) => outcome = Some(Ok(done.value)),
                Err(error) => outcome = Some(Err(error)),
                Ok(_) => {}
            }
        }
    }
    let outcome = if let Some(outcome) = outcome { outcome } else { chat.step().await };

    if exchange.status != 200 {
        let error = outcome.unwrap_err();
        let words = serde_json::from_str::<Value>(&exchange.body).unwrap()["error"]["message"]
            .as_str()
            .unwrap()
            .to_owned();
        let kind = match exchange.status {
            401 => ErrorKind::Auth,
            _ if words.contains("maximum context length") => ErrorKind::ContextTooLong,
            _ => ErrorKind::BadRequest,
        };
        assert_eq!((error.kind(), error.status()), (kind, Some(exchange.status)), "{name}");
        assert_eq!(error.trace_id(), exchange.headers["x-ds-trace-id"].as_str(), "{name}");
        return assert!(error.to_string().contains(&words), "{name}");
    }
    let expected = Expected::of(&exchange.body);
    assert_eq!(chat.usage(), expected.usage, "{name}");
    if exchange.is_streamed() {
        assert_eq!((&text, &reasoning), (&expected.content, &expected.reasoning), "{name}");
    }
    match outcome {
        Ok(step) => assert_eq!(step, Step::Done(expected.content.clone()), "{name}"),
        // The chat has none of the recorded tools, so it tells the model so and meets its limit.
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::StepLimit, "{name}");
            let attempt = &error.attempts()[0];
            assert_eq!(
                (&attempt.raw, attempt.finish_reason == FinishReason::Length),
                (&expected.raw(), expected.cut),
                "{name}"
            );
            assert!(
                expected.cut || !expected.calls.is_empty() || expected.content.trim().is_empty(),
                "{name}"
            );
        }
    }
    let history = serde_json::to_value(chat.history()).unwrap();
    if expected.cut {
        return assert_eq!(history["messages"].as_array().unwrap().len(), 1, "{name}");
    }
    assert_eq!(Expected::of_stored(&history["messages"][1], expected.usage), expected, "{name}");
}

#[tokio::test]
#[ignore = "needs RECORDINGS"]
async fn every_exchange_gives_what_was_recorded_however_it_is_cut() {
    let mut plain = 0;
    let mut streamed = 0;
    let mut responses = 0;
    for exchange in Exchange::all() {
        for longest in [usize::MAX, 1000, 37, 5] {
            replay(&exchange, longest).await;
        }
        *match exchange.api() {
            Api::Chat if exchange.is_streamed() => &mut streamed,
            Api::Chat => &mut plain,
            _ => &mut responses,
        } += 1;
    }
    println!("{plain} plain and {streamed} streamed Chat exchanges, {responses} on Responses");
    assert!(plain > 0 && streamed > 0 && responses > 0);
}

/// Stands in for the recorded tools, so that requests carry tools and reasoning.
#[derive(Deserialize, DeepSeekTool)]
struct Unrelated {}

#[tokio::test]
#[ignore = "needs RECORDINGS"]
async fn recorded_tool_loops_send_each_reply_back_whole() {
    let mut loops = 0;
    for source in Exchange::all().chunk_by(|first, second| first.source == second.source) {
        let replies: Vec<_> = source
            .iter()
            .map_while(|exchange| (exchange.status == 200).then(|| Expected::of(&exchange.body)))
            .collect();
        let calling =
            replies.iter().take_while(|reply| !reply.calls.is_empty() && !reply.cut).count();
        let Some(last) = replies
            .get(calling)
            .filter(|last| calling > 0 && !last.cut && !last.content.trim().is_empty())
        else {
            continue;
        };

        let script = source.to_vec();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let record = Arc::clone(&requests);
        let judge = Judge::start(move |request| {
            let mut record = record.lock().unwrap();
            record.push(request.to_string());
            script[record.len() - 1].response(usize::MAX, &mut fastrand::Rng::with_seed(0))
        });
        let mut chat = judge.client(source[0].api()).build().unwrap().chat::<Unrelated>();
        let answer = chat.send("Hello.", |_| async { Ok::<_, String>("") }).await.unwrap();
        assert_eq!(answer, last.content, "{}", source[0].source);

        let sent = requests.lock().unwrap().pop().unwrap();
        for reply in &replies[..calling] {
            let calls = reply.calls.iter().flat_map(|call| [&call.name, &call.arguments]);
            for part in
                calls.chain([&reply.reasoning, &reply.content]).filter(|part| !part.is_empty())
            {
                assert!(
                    sent.contains(&Value::from(part.as_str()).to_string()),
                    "{}: {part}",
                    source[0].source
                );
            }
        }
        loops += 1;
    }
    println!("{loops} tool loops");
    assert!(loops > 0);
}
