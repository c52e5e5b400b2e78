//! One run of the command: it states the budget, runs the checks in order, and prints each result.

use std::error::Error;
use std::io::Write;

use deepseek_typed::{Client, ClientBuilder, Host};

use crate::checks::{self, Check, Finding, Kind, Probe};
use crate::gateway::{Gateway, SharedGateway, Upstream};
use crate::options::Options;
use crate::relay::Relay;
use crate::report::{self, Report, Row};
use crate::service::Service;
use crate::traffic;

/// The client wants a key even for a replay.
const REPLAY_KEY: &str = "no-key-is-needed";

pub async fn run(options: &Options, out: &mut impl Write) -> Result<Report, Box<dyn Error>> {
    let checks = checks::select(&options.only)?;

    if let Some(path) = &options.replay {
        let saved = traffic::read(path)?;
        writeln!(out, "Replaying {}. Nothing is sent, and nothing is spent.\n", path.display())?;
        return run_checks(checks, Upstream::Replay(saved), REPLAY_KEY, out).await;
    }

    let server = options.server.origin().ascii_serialization();
    writeln!(out, "Budget: ${} in US dollars, at DeepSeek's peak prices.", options.budget)?;
    let Some(key) = &options.key else {
        writeln!(out, "DEEPSEEK_API_KEY is not set, so nothing is sent.")?;
        writeln!(out, "With a key, these checks would run against {server}:\n")?;
        report::print_plan(&checks, out)?;
        return Ok(Report::default());
    };

    // A key that was copied wrongly is reported here, before a file is made.
    client_settings(key).base_url(options.server.as_str()).build()?;
    let service = Box::new(Service::new(&options.server, key)?);
    let file = traffic::create(&options.save)?;
    writeln!(out, "Checking {server}. The traffic is saved in {}.\n", options.save.display())?;

    let upstream = Upstream::Live { service, budget: options.budget, file };
    let report = run_checks(checks, upstream, key, out).await?;
    writeln!(out, "Spent at most ${:.4} of ${}.", report.spent, options.budget)?;
    Ok(report)
}

async fn run_checks(
    checks: Vec<Check>,
    upstream: Upstream,
    key: &str,
    out: &mut impl Write,
) -> Result<Report, Box<dyn Error>> {
    let gateway = Gateway::new(upstream);
    let relay = Relay::start(gateway.clone(), key).await?;
    let settings = client_settings(key).base_url(&relay.url);

    let mut report = Report::default();
    report::print_heading(out)?;
    for check in checks {
        let finding = run_check(&check, &settings, &gateway).await;
        let row = Row { check, finding };
        row.print(out)?;
        report.rows.push(row);
    }

    report.spent = gateway.lock().await.spent();
    report.print_summary(out)?;
    Ok(report)
}

/// There are no retries, so that an outage shows in the table and does not use up the budget.
fn client_settings(key: &str) -> ClientBuilder {
    Client::builder().host(Host::DeepSeek).api_key(key).max_retries(0)
}

async fn run_check(check: &Check, settings: &ClientBuilder, gateway: &SharedGateway) -> Finding {
    gateway.lock().await.begin_check(check.source());
    let probe = Probe::new(check.model, settings.clone(), gateway.clone());
    let outcome = (check.run)(probe).await;

    let gateway = gateway.lock().await;
    if let Some(reason) = gateway.unanswered() {
        return Finding::not_checked(reason);
    }
    for exchange in gateway.exchanges_of_check() {
        if exchange.is_outage() {
            return Finding::not_checked(exchange.describe_failure());
        }
        // The library sends a request again without a field that was refused. It may then get its
        // value, but it was wrong about the service.
        if check.kind == Kind::Assumption && !exchange.is_answered() {
            return Finding::unexpected(exchange.describe_failure());
        }
    }
    outcome.unwrap_or_else(|error| Finding::unexpected(error.to_string()))
}
