//! One job, done by each client.

use deepseek_typed::{Host, JsonOutput};
use rstructor::LLMClient;
use serde_json::{Value, json};

pub const TEXT: &str = "httpx 0.27 on macOS: ReadTimeout halfway through a big download.";
pub const ANSWER: &str = r#"{"title": "ReadTimeout halfway through a big download", "version": "0.27", "os": "MacOs", "severity": "major", "line": null, "missing_info": ["file size", "timeout settings"]}"#;

macro_rules! job {
    ($module:ident, $root:path, $nested:path) => {
        pub mod $module {
            use serde::{Deserialize, Serialize};

            /// A bug report.
            #[derive(Serialize, Deserialize, $root)]
            pub struct BugReport {
                /// One-line summary
                pub title: String,
                /// Library version, if stated
                version: Option<String>,
                os: Option<Os>,
                severity: Severity,
                line: Option<u32>,
                missing_info: Vec<String>,
            }

            #[derive(Serialize, Deserialize, $nested)]
            #[expect(clippy::enum_variant_names)]
            enum Os {
                MacOs,
                Windows,
                Linux,
            }

            #[derive(Serialize, Deserialize, $nested)]
            #[serde(rename_all = "lowercase")]
            enum Severity {
                Blocker,
                Major,
                Minor,
            }
        }
    };
}

job!(ours, deepseek_typed::JsonOutput, deepseek_typed::Schema);
job!(peer, rstructor::Instructor, rstructor::Instructor);
job!(by_hand, schemars::JsonSchema, schemars::JsonSchema);

pub fn our_settings(url: &str) -> deepseek_typed::ClientBuilder {
    deepseek_typed::Client::builder().base_url(url).host(Host::DeepSeek).api_key("bench")
}

pub fn our_client(url: &str) -> deepseek_typed::Client {
    our_settings(url).build().unwrap()
}

const MODEL: &str = "deepseek-v4-pro";

/// One of the clients that are compared.
pub enum Contender {
    /// reqwest, schemars and serde_json, with no retries and no checks but serde's.
    ByHand {
        http: reqwest::Client,
        url: String,
    },
    Rstructor(Box<rstructor::OpenAIClient>),
    Ours(deepseek_typed::Client),
}

impl Contender {
    /// Each client for the server at `base_url`, the hand-written one first.
    pub fn all(base_url: &str) -> [Self; 3] {
        let url = format!("{base_url}/chat/completions");
        let peer = rstructor::OpenAIClient::new("bench").unwrap().base_url(base_url).model(MODEL);
        [
            Self::ByHand { http: reqwest::Client::new(), url },
            Self::Rstructor(Box::new(peer)),
            Self::Ours(our_client(base_url)),
        ]
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::ByHand { .. } => "hand-written",
            Self::Rstructor(_) => "rstructor",
            Self::Ours(_) => "deepseek-typed",
        }
    }

    /// Does the job, and gives the title of the report.
    pub async fn extract(&self) -> String {
        match self {
            Self::ByHand { http, url } => extract_by_hand(http, url).await.title,
            Self::Rstructor(client) => {
                client.materialize::<peer::BugReport>(TEXT).await.unwrap().title
            }
            Self::Ours(client) => ours::BugReport::extract(client, TEXT).await.unwrap().title,
        }
    }
}

async fn extract_by_hand(http: &reqwest::Client, url: &str) -> by_hand::BugReport {
    let schema = serde_json::to_string(&schemars::schema_for!(by_hand::BugReport)).unwrap();
    let body = json!({
        "model": MODEL,
        "messages": [
            {"role": "system", "content": format!("Reply in json with this schema: {schema}")},
            {"role": "user", "content": TEXT},
        ],
        "response_format": {"type": "json_object"},
        "thinking": {"type": "disabled"},
    });

    let response = http.post(url).bearer_auth("bench").json(&body).send().await.unwrap();
    let reply: Value = response.json().await.unwrap();
    let content = reply["choices"][0]["message"]["content"].as_str().unwrap();
    serde_json::from_str(content).unwrap()
}
