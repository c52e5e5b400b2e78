//! Peak heap memory. It is a program of its own because counting allocations takes time.

use std::time::Duration;

use benches::Remote;
use benches::clients::our_client;
use benches::replies::{self, Workload, workloads};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

async fn peak(work: impl Future<Output = ()>) -> f64 {
    // Lets the tasks of earlier connections end.
    tokio::time::sleep(Duration::from_millis(100)).await;
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    work.await;
    (HEAP.peak_usage() - before) as f64
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    for Workload { name, replies: [small, large], decode } in workloads() {
        println!(
            "memory, 1 MB / 100 KB, {name}: {:.1}",
            peak(async { decode(&large) }).await / peak(async { decode(&small) }).await
        );
    }
    let remote = Remote::start(Duration::ZERO);
    let stream = async |bytes| replies::stream(&our_client(&remote.url), bytes).await;
    println!(
        "memory, 1 MB / 100 KB, streamed: {:.1}",
        peak(stream(1_000_000)).await / peak(stream(100_000)).await
    );
    let remote = Remote::start(Duration::from_millis(200));
    let batch = async |texts| replies::batch(&our_client(&remote.url), texts, 500).await;
    println!(
        "memory, batch of 100,000 / of 10,000: {:.2}",
        peak(batch(100_000)).await / peak(batch(10_000)).await
    );
}
