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

pub fn our_client(url: &str) -> deepseek_typed::Client {
    deepseek_typed::Client::builder()
        .base_url(url)
        .host(Host::DeepSeek)
        .api_key("bench")
        .build()
        .unwrap()
}

pub enum Contender {
    /// reqwest, schemars and serde_json, with no retries and no checks but serde's.
    ByHand(reqwest::Client, String),
    Rstructor(Box<rstructor::OpenAIClient>),
    Ours(deepseek_typed::Client),
}

impl Contender {
    pub fn all(url: &str) -> [(&'static str, Self); 3] {
        let peer =
            rstructor::OpenAIClient::new("bench").unwrap().base_url(url).model("deepseek-v4-pro");
        [
            (
                "hand-written",
                Self::ByHand(reqwest::Client::new(), format!("{url}/chat/completions")),
            ),
            ("rstructor", Self::Rstructor(Box::new(peer))),
            ("deepseek-typed", Self::Ours(our_client(url))),
        ]
    }

    /// The title of the report.
    pub async fn extract(&self) -> String {
        match self {
            Self::Ours(client) => ours::BugReport::extract(client, TEXT).await.unwrap().title,
            Self::Rstructor(client) => {
                client.materialize::<peer::BugReport>(TEXT).await.unwrap().title
            }
            Self::ByHand(client, url) => {
                let schema =
                    serde_json::to_string(&schemars::schema_for!(by_hand::BugReport)).unwrap();
                let body = json!({
                    "model": "deepseek-v4-pro",
                    "messages": [
                        {"role": "system", "content": format!("Reply in json with this schema: {schema}")},
                        {"role": "user", "content": TEXT},
                    ],
                    "response_format": {"type": "json_object"},
                    "thinking": {"type": "disabled"},
                });
                let reply: Value = client
                    .post(url)
                    .bearer_auth("bench")
                    .json(&body)
                    .send()
                    .await
                    .unwrap()
                    .json()
                    .await
                    .unwrap();
                let content = reply["choices"][0]["message"]["content"].as_str().unwrap();
                serde_json::from_str::<by_hand::BugReport>(content).unwrap().title
            }
        }
    }
}
