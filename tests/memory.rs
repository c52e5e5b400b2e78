//! The heap that a hostile reply takes. Counting needs a process with one test in it.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use deepseek_typed::{Step, parse};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[derive(Debug, serde::Deserialize, DeepSeekTool)]
#[expect(dead_code)]
struct Note {
    text: String,
}

/// The size of each reply.
const REPLY_BYTES: usize = 300_000;
/// The most heap that reading a reply may take, as a multiple of its size.
const MAX_MULTIPLE: usize = 64;

#[test]
fn no_flood_takes_more_than_a_fixed_multiple_of_its_size() {
    // A flood is one short text that is repeated between a start and an end.
    let floods = include!("fixtures/floods.rs");
    for (start, repeated, end) in floods {
        let reply = format!("{start}{}{end}", repeated.repeat(REPLY_BYTES / repeated.len()));
        let client = Mock::new().reply(&reply).client();
        let mut chat = client.chat::<Note>().max_steps(1).run_leaked_calls(true);
        chat.user("Go.").unwrap();

        HEAP.reset_peak_usage();
        let heap_before = HEAP.current_usage();

        assert!(parse::<Note>(&reply).is_err(), "{repeated}");
        assert!(parse::<Vec<Note>>(&reply).is_err(), "{repeated}");
        assert!(!matches!(chat.step_blocking(), Ok(Step::Calls(_))), "{repeated}");

        let multiple = (HEAP.peak_usage() - heap_before) / REPLY_BYTES;
        assert!(multiple <= MAX_MULTIPLE, "{repeated}: {multiple} times its size");
    }
}
