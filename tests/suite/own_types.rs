//! The types that a program already has: choices, maps, hidden fields, async checks and partial forms.

use std::collections::{BTreeMap, HashMap};
use std::error::Error as _;
use std::rc::Rc;

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{
    Cited, ErrorKind, Event, Extractor, Mode, Partial, Quote, Reject, parse, parse_against,
};
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Status;
use crate::server::{Response, Server};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DeepSeekTool)]
struct Ticket {
    #[deepseek(choices = "queues")]
    queue: String,
    #[deepseek(choices = "queues")]
    also: Option<Vec<String>>,
    #[deepseek(entries, range(max = 9))]
    labels: BTreeMap<String, u32>,
    #[deepseek(skip)]
    #[serde(default)]
    id: u64,
}

const TICKET: &str = r#"{"queue": "legal", "also": null, "labels": [{"key": "a", "value": 1}]}"#;

fn router(mock: &Mock) -> Extractor<Ticket> {
    let client = mock.client_with(Client::builder().base_url("http://localhost")).unwrap();
    client
        .extractor()
        .mode(Mode::Json)
        .choices("queues", [("billing", "Money\nowed"), ("legal", "")])
}

#[tokio::test]
async fn choices_reach_the_model_in_every_mode_and_nothing_else_is_accepted() {
    let wrong = TICKET.replace("null", r#"["sales"]"#);
    for (mode, shown) in [
        (Mode::Json, r#""queue": "billing"|"legal" ("billing": Money owed)"#),
        (Mode::Tool, r#""enum":["billing","legal"]"#),
        (Mode::JsonSchema, r#""enum":["billing","legal"]"#),
    ] {
        let mock = Mock::new().reply(&wrong).reply(TICKET.replace("legal", "Legal"));
        let done = router(&mock).mode(mode).extract("..").await.unwrap();
        assert_eq!((&*done.value.queue, done.value.labels["a"]), ("legal", 1));
        let problem = done.attempts[0].problems.last().unwrap().to_string();
        assert_eq!(problem, r#"also[0]: expected one of "billing", "legal", got "sales""#);
        let request = &mock.requests()[0];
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
    let (mut chat, mut queues) =
        (mock.client().chat::<Ticket>().choices("queues", ["legal"]), Vec::new());
    let handler = |ticket: Ticket| {
        queues.push(ticket.queue);
        async { Ok::<_, String>(()) }
    };
    chat.send("..", handler).await.unwrap();
    assert!(queues == ["legal"] && mock.requests()[0].to_string().contains(r#""enum":["legal"]"#));
}

#[test]
fn maps_take_each_kind_of_key_once() {
    #[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Schema)]
    enum Day {
        Monday,
    }
    type Counts = HashMap<Day, u8>;
    #[derive(Debug, Serialize, Deserialize, Schema)]
    struct Inner<V> {
        #[deepseek(entries)]
        by_year: Option<BTreeMap<i16, BTreeMap<String, V>>>,
    }
    #[derive(Debug, Serialize, Deserialize, Schema)]
    struct Maps {
        #[deepseek(entries)]
        by_day: Vec<Counts>,
        #[serde(flatten)]
        inner: Inner<bool>,
    }
    let reply = |days: Value, years: Value| {
        parse::<Maps>(&json!({"by_day": [days], "by_year": years}).to_string())
    };
    let (day, year) = (
        |key| json!({"key": key, "value": 2}),
        |key| json!({"key": key, "value": [{"key": "", "value": true}]}),
    );
    let maps = reply(json!([day("monday")]), json!([year(json!(-4)), year(json!("5"))])).unwrap();
    assert_eq!(
        json!(maps),
        json!({"by_day": [{"Monday": 2}], "by_year": {"-4": {"": true}, "5": {"": true}}})
    );
    for (error, path) in [
        (reply(json!([day("Monday"), day("monday")]), json!(null)), "by_day[0][1].key"),
        (reply(json!([]), json!([year(json!(5)), year(json!("5"))])), "by_year[1].key"),
        (reply(json!([]), json!({"5": []})), "by_year"),
    ] {
        assert_eq!(error.unwrap_err().problems()[0].path, path);
    }
    assert_eq!(
        parse::<Ticket>(&TICKET.replace('1', "10")).unwrap_err().problems()[0].path,
        "labels[0].value"
    );
}

#[test]
fn a_hidden_field_is_stored_and_no_reply_can_set_it() {
    let ticket = Ticket { id: 7, ..parse(TICKET).unwrap() };
    assert_eq!(serde_json::from_value::<Ticket>(json!(ticket)).unwrap().id, 7);
    let error = parse::<Ticket>(&TICKET.replace("{\"queue", "{\"id\": 7, \"queue")).unwrap_err();
    assert!(error.to_string().contains("id: unknown key"), "{error}");
}

#[test]
fn a_typed_example_is_shown_in_the_models_form() {
    let ticket = Ticket { id: 7, ..parse(TICKET).unwrap() };
    let shown = |request: Value| request["messages"][2]["content"].as_str().unwrap().to_owned();
    assert_eq!(
        shown(router(&Mock::new()).example_value("..", &ticket).request("").unwrap()),
        TICKET.replace(' ', "")
    );
    let quotes: Vec<Quote> = parse_against(r#"{"items": ["a"]}"#, "a").unwrap();
    assert_eq!(
        shown(Mock::new().client().extractor().example_value("a", &quotes).request("").unwrap()),
        r#"{"items":["a"]}"#
    );
    let stray = Ticket { queue: "sales".to_owned(), ..ticket };
    assert_eq!(
        router(&Mock::new()).example_value("..", &stray).request("").unwrap_err().kind(),
        ErrorKind::Config
    );
}

#[tokio::test]
async fn an_async_check_asks_again_or_aborts() {
    let lookup = |ticket: &Ticket| {
        let count = ticket.labels["a"];
        async move {
            tokio::task::yield_now().await;
            match count {
                1 => Err(Reject::ask_again("too few")),
                2 => Ok(()),
                _ => Err(Reject::abort(std::io::Error::other("password hunter2"))),
            }
        }
    };
    let mock =
        Mock::new().reply(TICKET).reply(TICKET.replace('1', "2")).reply(TICKET.replace('1', "3"));
    let extractor = router(&mock).check_async(lookup).check_async(|_| async { Ok(()) });
    assert_eq!(
        tokio::spawn(extractor.extract("..")).await.unwrap().unwrap().attempts[0].problems[0]
            .message,
        "too few"
    );
    let error = extractor.extract("..").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.attempts().len(), mock.requests().len()),
        (ErrorKind::Aborted, 1, 3)
    );
    assert!(
        error.source().unwrap().is::<std::io::Error>() && !error.to_string().contains("hunter2")
    );

    fn is_send(_: impl Send) {}
    is_send(mock.client().extractor::<Rc<u8>>().extract(".."));
}

#[tokio::test]
async fn a_wrong_as_is_the_programs_mistake_and_costs_one_request() {
    #[derive(Debug, Deserialize, DeepSeekTool)]
    struct Wrong {
        #[deepseek(as = String)]
        _count: u32,
    }
    let mock = Mock::new().respond(|_| r#"{"_count": "5"}"#).call("wrong", r#"{"_count": "5"}"#);
    let in_chat = mock
        .client()
        .chat::<Wrong>()
        .send("..", |_| async { Ok::<_, String>(()) })
        .await
        .unwrap_err();
    for error in [in_chat, mock.client().extractor::<Wrong>().extract("..").await.unwrap_err()] {
        assert_eq!((error.kind(), error.attempts().len()), (ErrorKind::Config, 1));
        assert!(
            error.to_string().contains("_count: the type reads u32, not string \"5\"")
                && error.to_string().contains("as = .."),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_batch_takes_a_collection_an_iterator_or_a_stream() {
    let extractor = Mock::new().respond(|_| r#"{"value": 1}"#).client().extractor::<u8>();
    let texts = vec![(1, "a".to_owned()), (2, "b".to_owned())];
    assert_eq!(extractor.batch(texts.iter().map(|(key, text)| (key, text)), 2).count().await, 2);
    assert_eq!(extractor.batch::<_, i32, String>(stream::iter(texts.clone()), 2).count().await, 2);
    assert_eq!(tokio::spawn(extractor.batch(texts, 2).count()).await.unwrap(), 2);
}

#[derive(Debug, Deserialize, JsonOutput, Partial)]
#[serde(rename_all = "camelCase")]
struct Invoice {
    customer_name: String,
    lines: Vec<Line<u32>>,
    #[deepseek(entries)]
    taxes: BTreeMap<u8, String>,
    #[deepseek(choices = "queues")]
    queue: String,
    payment: Option<Payment>,
    due: Cited<Code>,
    parent: Option<Box<Invoice>>,
}

#[derive(Debug, Deserialize, Schema, Partial)]
struct Line<N> {
    count: N,
    status: Status,
}

#[derive(Debug, Deserialize, Schema, Partial)]
struct Code(String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Schema, Partial)]
#[serde(tag = "by")]
enum Payment {
    Card { holder: String },
}

#[tokio::test]
async fn partial_values_grow_and_show_numbers_and_variants_only_whole() {
    let reply = r#"{"customerName": "Ada", "lines": [{"count": "125", "status": "Shipped"}], "taxes": [{"key": 19, "value": "VAT"}],
        "queue": "LEGAL", "payment": {"by": "Card", "holder": "Ada L"}, "due": {"quote": "in May", "value": "05"}, "parent": null}"#;
    let server = Server::script([Response::deltas(
        reply.chars().map(|letter| json!({"content": letter.to_string()})),
        "stop",
    )]);
    let extractor = crate::deepseek_at(&server)
        .build()
        .unwrap()
        .extractor::<Invoice>()
        .choices("queues", ["legal"]);
    let events: Vec<_> = extractor.stream("Due in May.").map(Result::unwrap).collect().await;
    let snapshots: Vec<_> = events
        .iter()
        .filter_map(|event| if let Event::Snapshot(so_far) = event { Some(so_far) } else { None })
        .collect();
    assert!(snapshots.windows(2).all(|pair| pair[0].json() != pair[1].json()));
    assert_eq!(snapshots.last().unwrap().json()["taxes"], json!({"19": "VAT"}));

    let partials: Vec<PartialInvoice> =
        snapshots.iter().map(|so_far| so_far.partial::<Invoice>()).collect();
    let seen = |pointer: &str| {
        let mut values: Vec<_> = partials
            .iter()
            .filter_map(|partial| json!(partial).pointer(pointer).cloned())
            .collect();
        values.dedup();
        json!(values)
    };
    assert_eq!(seen("/customerName"), json!([null, "", "A", "Ad", "Ada"]));
    assert_eq!(
        (seen("/lines/0/count"), seen("/lines/0/status")),
        (json!([null, 125]), json!([null, "shipped"]))
    );
    assert_eq!(
        (seen("/queue"), seen("/payment/holder")),
        (json!([null, "legal"]), json!(["Ada L"]))
    );
    assert_eq!(
        (seen("/taxes/19"), seen("/due/value")),
        (json!(["", "V", "VA", "VAT"]), json!([null, "", "0", "05"]))
    );
    assert_eq!(partials[0].clone(), PartialInvoice::default());

    let Some(Event::Done(done)) = events.last() else { panic!() };
    let Invoice { customer_name, lines, taxes, queue, payment, due, parent } = &done.value;
    let last = partials.last().unwrap();
    assert_eq!(
        (last.customer_name.as_ref(), last.queue.as_ref(), &last.taxes, &last.payment),
        (Some(customer_name), Some(queue), taxes, payment)
    );
    assert_eq!(
        last.lines,
        [PartialLine { count: Some(lines[0].count), status: Some(lines[0].status) }]
    );
    assert!(due.value.0 == "05" && parent.is_none());
}

#[tokio::test]
async fn a_hidden_field_is_not_scored() {
    let label = Ticket { id: 7, ..parse(TICKET).unwrap() };
    let report = router(&Mock::new().reply(TICKET)).evaluate([("..", label)], 1).await;
    assert_eq!((report.right, report.fields.len()), (1, 2));
}
