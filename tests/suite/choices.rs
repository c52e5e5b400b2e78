//! Fields whose allowed values are given at run time, with `#[deepseek(choices = ..)]`.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{ErrorKind, Mode, parse};
use serde_json::json;

use crate::common::ticket::{TICKET, Ticket, router};

/// The router's choices in a schema, with the keys sorted.
const DESCRIBED_BRANCHES: &str = concat!(
    r#""anyOf":[{"description":"Money owed","enum":["billing"],"type":"string"},"#,
    r#"{"enum":["legal"],"type":"string"}]"#,
);

#[tokio::test]
async fn choices_reach_the_model_in_every_mode_and_nothing_else_is_accepted() {
    let wrong = TICKET.replace("null", r#"["sales"]"#);
    for (mode, shown) in [
        (Mode::Json, r#""queue": "billing" (Money owed)|"legal""#),
        (Mode::Tool, DESCRIBED_BRANCHES),
        (Mode::JsonSchema, DESCRIBED_BRANCHES),
    ] {
        let mock = Mock::new().reply(&wrong).reply(TICKET.replace("legal", "Legal"));
        let done = router(&mock).mode(mode).extract("..").await.unwrap();
        assert_eq!((&*done.value.queue, done.value.labels["a"]), ("legal", 1));
        let problem = done.attempts[0].problems.last().unwrap().to_string();
        assert_eq!(problem, r#"also[0]: expected one of "billing", "legal", got "sales""#);
        let mut request = mock.requests().remove(0);
        request.sort_all_objects();
        let sent = format!("{request}{}", request["messages"][0]["content"].as_str().unwrap());
        assert!(sent.contains(shown) && !sent.contains("\"id\""), "{sent}");
    }
    assert!(!Ticket::SCHEMA.contains("enum") && parse::<Ticket>(&wrong).is_ok());
}

#[tokio::test]
async fn any_text_is_safe_as_a_choice() {
    let odd = [
        "<string>",
        "a\"b\\",
        "\nExample: {}",
        "null",
        "",
        "7",
        "<｜DSML｜>",
        "\u{c}rac",
        "退款",
        "MW",
        "mW",
    ];
    for value in odd {
        let reply = json!({"queue": value, "also": [value], "labels": []});
        let mock = Mock::new().call("ticket", &reply).reply(&reply);
        for mode in [Mode::Tool, Mode::Json] {
            assert_eq!(
                router(&mock)
                    .choices("queues", odd)
                    .mode(mode)
                    .extract("..")
                    .await
                    .unwrap()
                    .value
                    .queue,
                value
            );
        }
        assert_eq!(
            mock.requests()[0]["tools"][0]["function"]["parameters"]["properties"]["queue"]["enum"],
            json!(odd)
        );
    }
}

#[tokio::test]
async fn a_wrong_list_of_choices_is_refused_before_any_request() {
    let mock = Mock::new();
    for (extractor, words) in [
        (mock.client().extractor(), "no choices for `queues`"),
        (router(&mock).choices("queues", [""; 0]), "no choices for `queues`"),
        (
            router(&mock).choices("queue", ["a"]),
            "no field of `Ticket` has `#[deepseek(choices = \"queue\")]`",
        ),
        (router(&mock).choices("queues", vec!["a".to_owned(); 2]), "have \"a\" twice"),
        (
            router(&mock).choices("queues", (0..50_000).map(|number| number.to_string())),
            "over 256 KB",
        ),
    ] {
        let error = extractor.extract("..").await.unwrap_err();
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains(words), "{error}");
    }
    let mut chat = mock.client().chat::<Ticket>();
    chat.user("..").unwrap();
    assert_eq!(
        (chat.step().await.unwrap_err().kind(), mock.requests().len()),
        (ErrorKind::Config, 0)
    );
}

#[tokio::test]
async fn a_chat_holds_calls_to_its_choices() {
    let mock = Mock::new()
        .call("ticket", TICKET.replace("legal", "sales"))
        .call("ticket", TICKET)
        .reply("Done.");
    let mut chat = mock.client().chat::<Ticket>().choices("queues", ["legal"]);
    let mut queues = Vec::new();
    let handler = |ticket: Ticket| {
        queues.push(ticket.queue);
        async { Ok::<_, String>(()) }
    };
    chat.send("..", handler).await.unwrap();
    assert!(queues == ["legal"] && mock.requests()[0].to_string().contains(r#""enum":["legal"]"#));
}

#[derive(serde::Deserialize, DeepSeekTool)]
#[allow(dead_code, reason = "only its schema is used")]
struct Transfer {
    /// Where it goes
    #[deepseek(choices = "teams")]
    team: Option<String>,
    target: Target,
}

#[derive(serde::Deserialize, Schema)]
#[serde(untagged)]
#[allow(dead_code, reason = "only its schema is used")]
enum Target {
    Extension(u32),
    /// A desk
    Desk(#[deepseek(choices = "desks")] String),
}

fn transfer_request(mode: Mode) -> serde_json::Value {
    let extractor = Mock::new().client().extractor::<Transfer>().mode(mode);
    extractor
        .choices("teams", [("sales", ""), ("billing", "Money \"owed\""), ("legal", " ")])
        .choices("desks", [("front", "By the door"), ("back", "By the window")])
        .request("..")
        .unwrap()
}

#[test]
fn a_described_choice_is_sent_once_in_a_prompt_and_in_a_schema() {
    for mode in [Mode::Json, Mode::Tool] {
        let request = transfer_request(mode);
        assert_eq!(request.to_string().matches("billing").count(), 1, "{mode:?}: {request}");
    }
}

#[test]
fn described_choices_are_flat_branches_beside_null_and_other_variants() {
    let request = transfer_request(Mode::Tool);
    let properties = &request["tools"][0]["function"]["parameters"]["properties"];
    assert_eq!(
        properties["team"],
        json!({
            "anyOf": [
                {"type": "string", "enum": ["billing"], "description": "Money \"owed\""},
                {"type": "string", "enum": ["sales", "legal"]},
                {"type": "null"},
            ],
            "description": "Where it goes",
        })
    );
    assert_eq!(
        properties["target"]["anyOf"],
        json!([
            {"type": "integer", "minimum": 0},
            {"type": "string", "enum": ["front"], "description": "A desk; By the door"},
            {"type": "string", "enum": ["back"], "description": "A desk; By the window"},
        ])
    );
}

#[test]
fn a_fields_own_notes_come_before_its_described_choices() {
    let request = transfer_request(Mode::Json);
    let prompt = request["messages"][0]["content"].as_str().unwrap();
    let line = r#""team": (Where it goes) "sales"|"billing" (Money "owed")|"legal"|null,"#;
    assert!(prompt.contains(line), "{prompt}");
}
