//! The heap that a hostile reply takes. Counting needs a process with one test in it.

use deepseek_typed::prelude::*;
use deepseek_typed::testing::Mock;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[derive(Debug, serde::Deserialize, DeepSeekTool)]
#[expect(dead_code)]
struct Note {
    text: String,
}

#[test]
fn no_flood_takes_more_than_a_fixed_multiple_of_its_size() {
    const BYTES: usize = 300_000;
    let floods = include!("fixtures/floods.rs");
    for (lead, flood, end) in floods {
        let reply = format!("{lead}{}{end}", flood.repeat(BYTES / flood.len()));
        let mut chat =
            Mock::new().reply(&reply).client().chat::<Note>().max_steps(1).run_leaked_calls(true);
        chat.user("Go.").unwrap();
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        assert!(deepseek_typed::parse::<Note>(&reply).is_err(), "{flood}");
        assert!(deepseek_typed::parse::<Vec<Note>>(&reply).is_err(), "{flood}");
        assert!(!matches!(chat.step_blocking(), Ok(deepseek_typed::Step::Calls(_))), "{flood}");
        let multiple = (HEAP.peak_usage() - before) / BYTES;
        assert!(multiple <= 64, "{flood}: {multiple}");
    }
}
