//! Tool calls that run at the same time, with `Chat::parallel`.

use std::sync::Mutex;

use deepseek_typed::testing::Mock;
use futures_util::FutureExt;
use serde_json::json;

use crate::common::shop::{ShopTools, ShopToolsTrack, reloaded, results};

#[tokio::test]
async fn parallel_calls_keep_their_order_and_none_that_ended_runs_again() {
    let mock = Mock::new().calls((1..=5).map(|id| ("track", json!({"id": id})))).reply("Done.");
    let (started, mut chat) =
        (Mutex::new(Vec::new()), mock.client().chat::<ShopTools>().parallel(2));
    let handler = |hang: bool| {
        let started = &started;
        move |call| async move {
            let ShopTools::Track(ShopToolsTrack { id }) = call else { panic!() };
            started.lock().unwrap().push(id);
            if hang && matches!(id, 1 | 4) {
                std::future::pending::<()>().await;
            }
            Ok::<_, String>(id)
        }
    };
    assert!(chat.send("..", handler(true)).now_or_never().is_none());
    assert_eq!(*started.lock().unwrap(), [1, 2, 3, 4]);
    chat.keep_last_turns(0);
    mock.client().chat().parallel(0).resume(reloaded(&chat)).run(handler(false)).await.unwrap();
    assert_eq!(
        (&started.lock().unwrap()[4..], results(&mock).concat()),
        (&[1, 4, 5][..], "12345".to_owned())
    );
}
