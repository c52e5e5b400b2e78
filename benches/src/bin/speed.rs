//! Time, as medians of ratios between things that are measured in turn.

use std::hint::black_box;
use std::time::{Duration, Instant};

use benches::clients::{Contender, our_client};
use benches::replies::{self, Invoice, Workload, workloads};
use benches::{Remote, median};
use deepseek_typed::Quote;

const ROUNDS: usize = 21;

/// The CPU time of this thread so far. Linux only.
fn cpu() -> f64 {
    // The kernel brings the figure up to date when the thread sleeps.
    std::thread::sleep(Duration::from_micros(1));
    std::fs::read_to_string("/proc/thread-self/schedstat")
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

/// The CPU time of one run of `work`.
async fn cost(runs: u32, work: impl AsyncFn()) -> f64 {
    let start = cpu();
    for _ in 0..runs {
        work().await;
    }
    (cpu() - start) / f64::from(runs)
}

async fn ratio(runs: (u32, u32), base: impl AsyncFn(), other: impl AsyncFn()) -> f64 {
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let base = cost(runs.0, &base).await;
        ratios.push(cost(runs.1, &other).await / base);
    }
    median(ratios)
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let remote = Remote::start(Duration::ZERO);
    let [(_, by_hand), others @ ..] = Contender::all(&remote.url);
    for (name, other) in others {
        let ratio = ratio(
            (500, 500),
            async || drop(by_hand.extract().await),
            async || drop(other.extract().await),
        )
        .await;
        println!("client CPU per extraction, {name} / hand-written: {ratio:.2}");
    }

    let reply = replies::clean(1050);
    let by_serde =
        async || drop(black_box(serde_json::from_str::<Invoice>(black_box(&reply)).unwrap()));
    let ours =
        async || drop(black_box(deepseek_typed::parse::<Invoice>(black_box(&reply)).unwrap()));
    println!(
        "a clean reply of {} bytes, parse / serde_json: {:.2}",
        reply.len(),
        ratio((5000, 5000), by_serde, ours).await
    );

    for Workload { name, replies: [small, large], decode } in workloads() {
        println!(
            "time, 1 MB / 100 KB, {name}: {:.1}",
            ratio((10, 1), async || decode(&small), async || decode(&large)).await
        );
    }
    let [few, many] = [100, 1000].map(replies::quoted);
    let ground = |(reply, input): &(String, String)| {
        drop(deepseek_typed::parse_against::<Vec<Quote>>(reply, input).unwrap())
    };
    let quotes = ratio((10, 1), async || ground(&few), async || ground(&many)).await;
    println!("time, 1,000 quotes in 1 MB / 100 in 100 KB: {quotes:.1}");

    let client = our_client(&remote.url);
    let stream = async |bytes| replies::stream(&client, bytes).await;
    println!(
        "time, 1 MB / 100 KB, streamed: {:.1}",
        ratio((2, 1), async || stream(100_000).await, async || stream(1_000_000).await).await
    );

    let (texts, concurrency, latency) = (10_000, 500, Duration::from_millis(200));
    let remote = Remote::start(latency);
    let mut shares = Vec::new();
    for _ in 0..3 {
        let start = Instant::now();
        replies::batch(&our_client(&remote.url), texts, concurrency).await;
        shares.push(
            latency.as_secs_f64() * (texts / concurrency) as f64 / start.elapsed().as_secs_f64(),
        );
    }
    println!("batch throughput / ideal, {concurrency} at once, {latency:?}: {:.2}", median(shares));

    let remote = Remote::start(Duration::from_millis(60));
    let seconds = async |path| {
        let start = Instant::now();
        replies::batch(&our_client(&format!("{}{path}", remote.url)), 2000, 32).await;
        start.elapsed().as_secs_f64()
    };
    let mut ratios = Vec::new();
    for _ in 0..3 {
        ratios.push(seconds("/stormy").await / seconds("").await);
    }
    println!("batch time, one 429 in ten / none: {:.2}", median(ratios));
}
