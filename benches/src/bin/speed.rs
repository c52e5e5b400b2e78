//! Measures time. Each figure is the median ratio of two pieces of work that are timed in turn.

use std::hint::black_box;
use std::time::{Duration, Instant};

use benches::clients::{Contender, our_client, our_settings};
use benches::replies::{self, Invoice, QuotedReply, workloads};
use benches::{Remote, median};
use deepseek_typed::{Client, Prices, Quote};

const CPU_ROUNDS: usize = 21;
const WALL_TIME_ROUNDS: usize = 3;

/// The CPU time of this thread so far, in nanoseconds. Linux only.
fn cpu_time() -> f64 {
    // The kernel brings the figure up to date when the thread sleeps.
    std::thread::sleep(Duration::from_micros(1));
    let stats = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    let first_column = stats.split(' ').next().unwrap();
    first_column.parse().unwrap()
}

/// A piece of work, and how often it runs for one measurement.
struct Repeated<F> {
    runs: u32,
    work: F,
}

impl<F: AsyncFn()> Repeated<F> {
    fn new(runs: u32, work: F) -> Self {
        Self { runs, work }
    }

    async fn cpu_time_per_run(&self) -> f64 {
        let start = cpu_time();
        for _ in 0..self.runs {
            (self.work)().await;
        }
        (cpu_time() - start) / f64::from(self.runs)
    }

    /// The CPU time of this work, as a multiple of that of `base`.
    async fn against(&self, base: &Repeated<impl AsyncFn()>) -> f64 {
        let mut ratios = Vec::new();
        for _ in 0..CPU_ROUNDS {
            let base_time = base.cpu_time_per_run().await;
            let own_time = self.cpu_time_per_run().await;
            ratios.push(own_time / base_time);
        }
        median(ratios)
    }
}

async fn client_cpu() {
    let remote = Remote::start(Duration::ZERO);
    let [by_hand, others @ ..] = Contender::all(&remote.url);
    let base = Repeated::new(500, async || drop(by_hand.extract().await));

    for other in others {
        let extraction = Repeated::new(500, async || drop(other.extract().await));
        let ratio = extraction.against(&base).await;
        println!("client CPU per extraction, {} / hand-written: {ratio:.2}", other.name());
    }
}

async fn parse_against_serde_json() {
    let reply = replies::clean(1050);
    let by_serde = Repeated::new(5000, async || {
        black_box(serde_json::from_str::<Invoice>(black_box(&reply)).unwrap());
    });
    let ours = Repeated::new(5000, async || {
        black_box(deepseek_typed::parse::<Invoice>(black_box(&reply)).unwrap());
    });

    let ratio = ours.against(&by_serde).await;
    println!("a clean reply of {} bytes, parse / serde_json: {ratio:.2}", reply.len());
}

async fn growth_of_decoding() {
    for workload in workloads() {
        let small = Repeated::new(10, async || (workload.decode)(&workload.small));
        let large = Repeated::new(1, async || (workload.decode)(&workload.large));
        let ratio = large.against(&small).await;
        println!("time, 1 MB / 100 KB, {}: {ratio:.1}", workload.name);
    }
}

async fn growth_of_quote_search() {
    let locate = |quoted: &QuotedReply| {
        deepseek_typed::parse_against::<Vec<Quote>>(&quoted.reply, &quoted.text).unwrap();
    };
    let few = replies::quoted(100);
    let many = replies::quoted(1000);

    let small = Repeated::new(10, async || locate(&few));
    let large = Repeated::new(1, async || locate(&many));
    let ratio = large.against(&small).await;
    println!("time, 1,000 quotes in 1 MB / 100 in 100 KB: {ratio:.1}");
}

async fn growth_of_streaming() {
    let remote = Remote::start(Duration::ZERO);
    let client = our_client(&remote.url);

    let small = Repeated::new(2, async || replies::stream(&client, 100_000).await);
    let large = Repeated::new(1, async || replies::stream(&client, 1_000_000).await);
    let ratio = large.against(&small).await;
    println!("time, 1 MB / 100 KB, streamed: {ratio:.1}");
}

async fn batch_seconds(client: Client, texts: usize, concurrency: usize) -> f64 {
    let start = Instant::now();
    replies::batch(&client, texts, concurrency).await;
    start.elapsed().as_secs_f64()
}

async fn batch_throughput() {
    const TEXTS: usize = 10_000;
    const CONCURRENCY: usize = 500;
    const LATENCY: Duration = Duration::from_millis(200);
    const PRO: Prices = Prices { cache_hit: 0.044, cache_miss: 1.32, output: 3.96 };

    let remote = Remote::start(LATENCY);
    let ideal_seconds = LATENCY.as_secs_f64() * (TEXTS / CONCURRENCY) as f64;
    let mut shares = Vec::new();
    let mut budget_shares = Vec::new();
    for _ in 0..WALL_TIME_ROUNDS {
        let seconds = batch_seconds(our_client(&remote.url), TEXTS, CONCURRENCY).await;
        shares.push(ideal_seconds / seconds);

        // The worst cases of 500 requests come to about $17.
        let with_budget = our_settings(&remote.url).budget(20.0, PRO).build().unwrap();
        budget_shares.push(seconds / batch_seconds(with_budget, TEXTS, CONCURRENCY).await);
    }
    println!("batch throughput / ideal, {CONCURRENCY} at once, {LATENCY:?}: {:.2}", median(shares));
    println!("batch throughput, a budget with room / none: {:.2}", median(budget_shares));
}

async fn batch_with_refusals() {
    const TEXTS: usize = 2000;
    const CONCURRENCY: usize = 32;

    let remote = Remote::start(Duration::from_millis(60));
    let refusing_url = format!("{}/refusing", remote.url);
    let mut ratios = Vec::new();
    for _ in 0..WALL_TIME_ROUNDS {
        let with_refusals = batch_seconds(our_client(&refusing_url), TEXTS, CONCURRENCY).await;
        let without = batch_seconds(our_client(&remote.url), TEXTS, CONCURRENCY).await;
        ratios.push(with_refusals / without);
    }
    println!("batch time, one 429 in ten / none: {:.2}", median(ratios));
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    client_cpu().await;
    parse_against_serde_json().await;
    growth_of_decoding().await;
    growth_of_quote_search().await;
    growth_of_streaming().await;
    batch_throughput().await;
    batch_with_refusals().await;
}
