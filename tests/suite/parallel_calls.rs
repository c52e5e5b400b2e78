//! Tool calls that run at the same time, with `Chat::parallel`.

use std::sync::Mutex;

use deepseek_typed::testing::Mock;
use futures_util::FutureExt;
use serde_json::json;

use crate::common::shop::{ShopTools, ShopToolsTrack, reloaded, results};

/// Notes the id of the parcel in `started` and gives it back. For an id in `stuck` it never ends.
async fn track(call: ShopTools, started: &Mutex<Vec<u32>>, stuck: &[u32]) -> Result<u32, String> {
    let ShopTools::Track(ShopToolsTrack { id }) = call else {
        panic!("only `track` is called");
    };
    started.lock().unwrap().push(id);
    if stuck.contains(&id) {
        std::future::pending::<()>().await;
    }
    Ok(id)
}

#[tokio::test]
async fn parallel_calls_keep_their_order_and_none_that_ended_runs_again() {
    let five_calls = (1..=5).map(|id| ("track", json!({"id": id})));
    let mock = Mock::new().calls(five_calls).reply("Done.");

    // Calls 1 and 4 fill both places, so 5 has not started when the future is dropped.
    let started = Mutex::new(Vec::new());
    let mut chat = mock.client().chat::<ShopTools>().parallel(2);
    let turn = chat.send("..", |call| track(call, &started, &[1, 4]));
    assert!(turn.now_or_never().is_none());
    assert_eq!(*started.lock().unwrap(), [1, 2, 3, 4]);

    // Neither trimming the history nor storing it loses the results of 2 and 3.
    chat.keep_last_turns(0);
    let started = Mutex::new(Vec::new());
    let mut resumed = mock.client().chat::<ShopTools>().parallel(0).resume(reloaded(&chat));
    resumed.run(|call| track(call, &started, &[])).await.unwrap();

    assert_eq!(*started.lock().unwrap(), [1, 4, 5]);
    assert_eq!(results(&mock), ["1", "2", "3", "4", "5"]);
}
