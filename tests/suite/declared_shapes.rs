//! Fields whose JSON shape the program declares, with `#[deepseek(as = ..)]`.

use deepseek_typed::ErrorKind;
use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use serde::Deserialize;

#[tokio::test]
async fn a_wrong_as_is_the_programs_mistake_and_costs_one_request() {
    #[derive(Debug, Deserialize, DeepSeekTool)]
    struct Wrong {
        #[deepseek(as = String)]
        _count: u32,
    }
    const AS_DECLARED: &str = r#"{"_count": "5"}"#;
    let client = Mock::new().call("wrong", AS_DECLARED).respond(|_| AS_DECLARED).client();
    let handler = |_| async { Ok::<_, String>(()) };

    let in_chat = client.chat::<Wrong>().send("..", handler).await.unwrap_err();
    let in_extraction = client.extractor::<Wrong>().extract("..").await.unwrap_err();

    for error in [in_chat, in_extraction] {
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_eq!(error.attempts().len(), 1);
        let message = error.to_string();
        assert!(message.contains("_count: the type reads u32, not string \"5\""), "{message}");
        assert!(message.contains("as = .."), "{message}");
    }
}
