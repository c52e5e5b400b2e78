//! Measures peak heap memory. It is a program of its own because counting allocations takes time.

use std::time::Duration;

use benches::Remote;
use benches::clients::our_client;
use benches::replies::{self, workloads};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The most bytes that `work` has allocated at one time.
async fn peak(work: impl Future<Output = ()>) -> f64 {
    // Lets the tasks of earlier connections end.
    tokio::time::sleep(Duration::from_millis(100)).await;
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    work.await;
    (HEAP.peak_usage() - before) as f64
}

async fn decoding() {
    for workload in workloads() {
        let large = peak(async { (workload.decode)(&workload.large) }).await;
        let small = peak(async { (workload.decode)(&workload.small) }).await;
        println!("memory, 1 MB / 100 KB, {}: {:.1}", workload.name, large / small);
    }
}

async fn streaming() {
    let remote = Remote::start(Duration::ZERO);
    let stream = async |bytes| replies::stream(&our_client(&remote.url), bytes).await;

    let large = peak(stream(1_000_000)).await;
    let small = peak(stream(100_000)).await;
    println!("memory, 1 MB / 100 KB, streamed: {:.1}", large / small);
}

async fn batches() {
    let remote = Remote::start(Duration::from_millis(200));
    let batch = async |texts| replies::batch(&our_client(&remote.url), texts, 500).await;

    let large = peak(batch(100_000)).await;
    let small = peak(batch(10_000)).await;
    println!("memory, batch of 100,000 / of 10,000: {:.2}", large / small);
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    decoding().await;
    streaming().await;
    batches().await;
}
