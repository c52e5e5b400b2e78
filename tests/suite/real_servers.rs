//! Real servers with a very small model, which tests/real-servers/run.sh starts. They show that
//! requests are accepted and replies understood, not how well DeepSeek answers.

use deepseek_typed::prelude::*;
use deepseek_typed::{Api, Chat, ErrorKind, Event, Extractor, Mode, Step};
use futures_util::StreamExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Saves a person.
#[derive(Debug, Deserialize, DeepSeekTool)]
struct Person {
    name: String,
    age: u8,
}

/// A folder and the folders in it.
#[derive(Debug, Deserialize, JsonOutput)]
struct Folder {
    name: String,
    folders: Vec<Folder>,
}

/// Gets the current weather in a city.
#[derive(Debug, Deserialize, DeepSeekTool)]
struct GetWeather {
    city: String,
}

fn client(server: &str, api: Api) -> Client {
    let setting = |name| std::env::var(name).expect("run tests/real-servers/run.sh");
    Client::builder()
        .base_url(setting(server))
        .model(setting("LOCAL_MODEL_NAME"))
        .api(api)
        .build()
        .unwrap()
}

fn extractor<T: Schema + DeserializeOwned>(client: &Client, mode: Mode) -> Extractor<T> {
    client.extractor().mode(mode).temperature(0.0).max_tokens(200)
}

async fn extracts_plain_and_streamed(client: &Client, mode: Mode) {
    const TEXT: &str = "Maria is 34 years old.";
    let mut extractor = extractor::<Person>(client, mode);
    // After a worked example with a call, this model imitates the tool's result.
    if mode != Mode::Tool {
        extractor = extractor.example("Tom, aged 51, called.", r#"{"name": "Tom", "age": 51}"#);
    }
    let plain = extractor.extract(TEXT).await.unwrap();
    let mut events: Vec<_> = extractor.stream(TEXT).map(Result::unwrap).collect().await;
    let Some(Event::Done(streamed)) = events.pop() else { panic!("{events:?}") };
    let snapshots = events.iter().filter(|event| matches!(event, Event::Snapshot(_))).count();
    println!(
        "{mode:?}: {:?} in {} request(s); {snapshots} snapshots",
        plain.value,
        plain.attempts.len()
    );
    for done in [plain, streamed] {
        assert_eq!(&*done.value.name, "Maria");
        assert_eq!(done.value.age, 34);
        assert!(done.usage.output > 0);
        assert!(snapshots > 0);
    }
}

async fn extracts_a_recursive_type(client: &Client) {
    let extractor = extractor::<Folder>(client, Mode::JsonSchema).example(
        "The folder music holds the folder jazz.",
        r#"{"name": "music", "folders": [{"name": "jazz", "folders": []}]}"#,
    );
    let folder = extractor.extract("The folder photos holds the folder cats.").await.unwrap().value;
    println!("{folder:?}");
    assert_eq!(&*folder.name, "photos");
    assert_eq!(&*folder.folders[0].name, "cats");
}

#[tokio::test]
#[ignore = "run tests/real-servers/run.sh"]
async fn llama_server_extracts() {
    let client = client("LLAMA_SERVER_URL", Api::Chat);
    for mode in [Mode::Json, Mode::Tool, Mode::JsonSchema] {
        extracts_plain_and_streamed(&client, mode).await;
    }
    extracts_a_recursive_type(&client).await;
}

#[tokio::test]
#[ignore = "run tests/real-servers/run.sh"]
async fn llama_server_calls_a_tool_and_then_answers() {
    calls_a_tool_and_then_answers(
        client("LLAMA_SERVER_URL", Api::Chat).chat(),
        " Call get_weather.",
    )
    .await;
}

async fn calls_a_tool_and_then_answers(chat: Chat<GetWeather>, hint: &str) {
    let mut chat = chat.temperature(0.0).max_tokens(200);
    chat.user(format!("What is the weather in Oslo?{hint}")).unwrap();
    let Step::Calls(calls) = chat.step().await.unwrap() else { panic!("{:?}", chat.history()) };
    assert_eq!(calls[0].args.city, "Oslo");
    let answer = chat.run(|_| async { Ok::<_, String>("It is snowing in Oslo.") }).await.unwrap();
    println!("{answer}");
    assert!(answer.contains("snow"));
}

#[tokio::test]
#[ignore = "run tests/real-servers/run.sh"]
async fn ollama_extracts_and_says_that_the_model_has_no_tools() {
    let client = client("OLLAMA_URL", Api::Chat);
    for mode in [Mode::Json, Mode::JsonSchema] {
        extracts_plain_and_streamed(&client, mode).await;
    }
    extracts_a_recursive_type(&client).await;
    let error = Person::extract(&client, "Maria is 34.").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadRequest, "{error}");
    assert!(error.to_string().contains("does not support tools"), "{error}");
}

#[tokio::test]
#[ignore = "run tests/real-servers/run.sh"]
async fn ollama_extracts_through_the_responses_api() {
    extracts_plain_and_streamed(&client("OLLAMA_URL", Api::Responses), Mode::JsonSchema).await;
}

#[tokio::test]
#[ignore = "run tests/real-servers/run.sh"]
async fn ollama_calls_a_tool_if_the_template_has_them() {
    // Nothing constrains the call here, so this model is shown one first.
    let call =
        serde_json::json!({"id": "1", "name": "get_weather", "arguments": r#"{"city": "Rome"}"#});
    let shown = serde_json::json!({"version": 1, "messages": [
        {"role": "user", "content": "What is the weather in Rome?"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "It is sunny in Rome."},
        {"role": "assistant", "content": "It is sunny in Rome."},
    ]});
    let model = format!("{}-tools", std::env::var("LOCAL_MODEL_NAME").unwrap());
    let chat = client("OLLAMA_URL", Api::Chat).chat().model(model);
    calls_a_tool_and_then_answers(chat.resume(serde_json::from_value(shown).unwrap()), "").await;
}
