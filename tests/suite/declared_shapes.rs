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
