//! Random conversations, of which the validator must refuse no request.

use std::collections::HashSet;
use std::future::{pending, ready};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Chat, ErrorKind, RawCall, Step, Thinking};
use fastrand::Rng;
use futures_util::future::{Either, select};
use futures_util::{FutureExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::judge::{Answer, Judge};
use crate::server::{Piece, Response};

/// In each tool, `serial` is unique to one call, and 0 in one that must never run.
#[deepseek_typed::tools(Methods)]
impl World {
    /// Always offered.
    fn look(&self, serial: u32) -> u32 {
        serial
    }

    /// Always hidden.
    async fn burn(&self, #[deepseek(choices = "fuels")] fuel: String) -> u32 {
        fuel.parse().unwrap_or(0)
    }
}

#[derive(Debug, Deserialize, DeepSeekTool)]
struct Walk {
    serial: u32,
    path: Option<Box<Walk>>,
}

#[derive(Debug, Toolset)]
enum Tools {
    #[deepseek(flatten)]
    Methods(Methods),
    Walk(Box<Walk>),
    #[deepseek(other)]
    Remote(RawCall),
}

#[derive(Debug, Deserialize, Schema)]
struct Verdict {
    fine: bool,
}

const DONE_AS_JSON: &str = r#"{"fine": true}"#;

#[derive(Default)]
struct World {
    rng: Mutex<Rng>,
    serial: AtomicU32,
    ran: Mutex<HashSet<u32>>,
    /// Tells the caller to drop its future.
    stuck: Notify,
}

impl World {
    fn roll(&self, sides: u8) -> u8 {
        self.rng.lock().unwrap().u8(..sides)
    }

    fn call(&self, runs: bool) -> (String, String, String) {
        let serial = if runs { self.serial.fetch_add(1, Ordering::SeqCst) + 1 } else { 0 };
        let id = if self.roll(4) == 0 {
            ["", "same"][self.roll(2) as usize].to_owned()
        } else {
            format!("call_{serial}")
        };
        let (name, arguments) = match self.roll(12) {
            0 => ("missing", r#"{"serial": 0}"#.to_owned()),
            1 => ("look", r#"{"serial": 0, "surplus": 1}"#.to_owned()),
            2 => ("walk", r#"{"serial": 0"#.to_owned()),
            3 => ("", String::new()),
            4 => ("verdict", r#"{"fine": true}"#.to_owned()),
            5 => ("Walk", format!("{{serial: '{serial}'}}")),
            6 => ("burn", r#"{"fuel": "0"}"#.to_owned()),
            7 => ("remote", format!(r#"{{"serial": {serial}}}"#)),
            _ => ("look", format!(r#"{{"serial": {serial}}}"#)),
        };
        (id, name.to_owned(), arguments)
    }

    fn respond(self: &Arc<Self>, request: &Value) -> Response {
        let calls = |runs| (0..=self.roll(3)).map(|_| self.call(runs)).collect();
        let mut answer = match self.roll(24) {
            0 => return Response::error(503, "busy").header("retry-after", "0"),
            1 => return Response::new(200, "").header("retry-after", "0"),
            2 => return Response::error(402, "Insufficient Balance"),
            3 => {
                let world = Arc::clone(self);
                return Response::pieces(vec![
                    Piece::Run(Box::new(move || world.stuck.notify_one())),
                    Piece::Hang,
                ]);
            }
            4 => Answer { calls: calls(false), finish: "length", ..Answer::default() },
            5 => Answer { calls: calls(false), finish: "content_filter", ..Answer::default() },
            6 => Answer { finish: "length", ..Answer::text(&" ".repeat(50)) },
            7 => Answer::default(),
            8 => Answer::text("I will look.\nlook{\"serial\": 0}"),
            9..16 => Answer {
                calls: calls(true),
                ..Answer::text(["", "One moment."][self.roll(2) as usize])
            },
            16..19 => Answer::call("verdict", &format!(r#"{{"fine": {}}}"#, self.roll(4) > 0)),
            _ if request.to_string().contains("Its schema") && self.roll(2) == 0 => {
                Answer::text(DONE_AS_JSON)
            }
            _ => Answer::text("Done."),
        };
        answer.reasoning =
            [None, Some(String::new()), Some("Hm.".to_owned())][self.roll(3) as usize].clone();
        answer.to(request)
    }

    fn run(&self, call: Tools) {
        let serial = match call {
            Tools::Methods(call) => {
                call.run(self).now_or_never().unwrap().unwrap().parse().unwrap()
            }
            Tools::Walk(walk) => walk.path.as_ref().unwrap_or(&walk).serial,
            Tools::Remote(call) => call.arguments["serial"].as_u64().unwrap() as u32,
        };
        assert!(serial != 0, "a call ran that was invalid, hidden, leaked or cut off");
        assert!(self.ran.lock().unwrap().insert(serial), "a call ran twice");
    }

    fn handle(
        &self,
        call: Tools,
    ) -> impl Future<Output = Result<&'static str, &'static str>> + use<> {
        if self.roll(12) == 0 {
            self.stuck.notify_one();
            return Either::Left(pending());
        }
        self.run(call);
        Either::Right(ready([Ok("found"), Ok(""), Err("not found")][self.roll(3) as usize]))
    }

    /// One thing that a caller might do, whether or not it is the chat's turn for it.
    async fn act(&self, chat: &mut Chat<Tools>) -> Result<(), deepseek_typed::Error> {
        let handler = |call| self.handle(call);
        let is_done = |text: String| text == "Done." || text == DONE_AS_JSON;
        match self.roll(11) {
            0 | 1 => assert!(is_done(chat.send("Go.", handler).await?)),
            2 => assert!(chat.ask::<Verdict>("Judge.", handler).await?.fine),
            3 => assert!(is_done(chat.run(handler).await?)),
            4 => _ = chat.stream("Go.", handler).collect::<Vec<_>>().await.pop().unwrap()?,
            5 => chat.user("And?")?,
            6 => {
                if let Step::Calls(calls) = chat.step_as::<Verdict>().await? {
                    assert_eq!(calls.len(), chat.pending().len());
                }
            }
            7 => {
                let open = chat.pending().len();
                chat.keep_last_turns(self.roll(3).into());
                assert_eq!(chat.pending().len(), open);
            }
            8 => assert!(chat.run_as::<Verdict>(handler).await?.fine),
            9 => {
                let mut events = chat.clone().into_stream("Go.", handler, |ended| *chat = ended);
                while events.recv().await.transpose()?.is_some() {}
            }
            _ => {
                for call in chat.pending().into_iter().rev().filter(|_| self.roll(4) > 0) {
                    self.run(call.args);
                    chat.answer(&call.id, [1, 2])?;
                }
            }
        }
        Ok(())
    }
}

#[tokio::test]
async fn no_request_of_a_thousand_conversations_is_refused() {
    let world = Arc::new(World::default());
    let model = Arc::clone(&world);
    let judge = Judge::start(move |request| model.respond(request));
    let clients =
        [Api::Chat, Api::Responses].map(|api| judge.client(api).max_retries(1).build().unwrap());
    let mut dropped = 0;
    let mut resumed_with_calls = 0;
    for seed in 0..1000 {
        *world.rng.lock().unwrap() = Rng::with_seed(seed);
        let mut stored = None::<String>;
        // Each leg is a new process as it were, with other settings and perhaps the other API.
        for _ in 0..3 {
            let mut chat = clients[world.roll(2) as usize]
                .chat::<Tools>()
                .system("Be brief.")
                .max_steps(6)
                .only(|name| name != "burn")
                .parallel(world.roll(4).into())
                .max_total_tokens([90, 100_000][usize::from(world.roll(6) > 0)])
                .check(|verdict: &Verdict| if verdict.fine { Ok(()) } else { Err("think again") })
                .strict(world.roll(4) > 0);
            chat = match world.roll(5) {
                0 => chat.thinking(Thinking::Off),
                1 => chat.thinking(Thinking::Max).model("deepseek-flash"),
                2 => chat.require_call(),
                3 => chat.tool(
                    "remote",
                    "",
                    json!({"type": "object", "properties": {"serial": {"type": "integer"}}}),
                ),
                _ => chat,
            };
            if let Some(stored) = &stored {
                chat = chat.resume(serde_json::from_str(stored).unwrap());
                assert_eq!(&serde_json::to_string(chat.history()).unwrap(), stored);
                assert!(!json!(chat.history().entries()).to_string().contains("rejected"));
                resumed_with_calls += usize::from(!chat.pending().is_empty());
            }
            for _ in 0..3 {
                match select(world.act(&mut chat).boxed(), world.stuck.notified().boxed()).await {
                    Either::Left((Err(error), _)) => {
                        assert_ne!(error.kind(), ErrorKind::BadRequest, "seed {seed}: {error}")
                    }
                    Either::Left(_) => {}
                    Either::Right(_) => dropped += 1,
                }
            }
            stored = Some(serde_json::to_string(chat.history()).unwrap());
        }
    }
    let requests = judge.requests();
    let ran = world.ran.lock().unwrap().len();
    println!(
        "{requests} requests, {ran} calls run, {dropped} futures dropped, {resumed_with_calls} resumed with open calls"
    );
    assert!(requests > 5000 && ran > 1000 && dropped > 100 && resumed_with_calls > 100);
}

#[tokio::test]
async fn a_chat_without_tools_survives_a_call() {
    for api in [Api::Chat, Api::Responses] {
        let sent = AtomicU32::new(0);
        let judge = Judge::start(move |request| match sent.fetch_add(1, Ordering::SeqCst) {
            0 => Answer::call("look", "{}").to(request),
            1 => Answer { reasoning: Some("Hm.".to_owned()), ..Answer::call("look", "{}") }
                .to(request),
            _ => Answer::text("Done.").to(request),
        });
        let mut chat = judge.client(api).build().unwrap().chat::<()>();
        assert_eq!(chat.say("Go.").await.unwrap(), "Done.");
    }
}
