//! Checks that send nothing, and look at the traffic of the checks before them.

use super::check::{Finding, Outcome};
use super::probe::Probe;
use crate::budget;
use crate::traffic::{Exchange, OCR_PATH};

const NO_REPLIES: &str = "there was no reply to look at";

/// Every budget, the library's and this command's, rests on the service's counts and limits.
pub async fn usage(probe: Probe) -> Outcome {
    let traffic = probe.all_traffic().await;
    if let Some(exchange) = traffic.iter().find(|exchange| budget::is_overcharged(exchange)) {
        let cost = budget::charge(exchange);
        let happened = format!("{} cost ${cost:.4}, more than its worst case", exchange.source);
        return Ok(Finding::unexpected(happened));
    }

    let replies: Vec<&Exchange> = traffic.iter().filter(|reply| reply.is_answered()).collect();
    Ok(expect_on_all(&replies, |reply| budget::reported_cost(reply).is_some()))
}

/// Nothing says that OCR sends the header, so only the models' replies count.
pub async fn trace_id(probe: Probe) -> Outcome {
    let traffic = probe.all_traffic().await;
    let replies = traffic.iter().filter(|reply| reply.is_answered() && reply.path != OCR_PATH);
    let replies: Vec<&Exchange> = replies.collect();
    Ok(expect_on_all(&replies, |reply| reply.headers.contains_key("x-ds-trace-id")))
}

/// The command never provokes an overload. It only reports one that it happens to meet.
pub async fn retry_after(probe: Probe) -> Outcome {
    let traffic = probe.all_traffic().await;
    for exchange in &traffic {
        if let Some(wait) = exchange.headers.get("retry-after") {
            return Ok(Finding::unexpected(format!("sent with HTTP {}: {wait}", exchange.status)));
        }
    }
    match traffic.iter().find(|exchange| matches!(exchange.status, 429 | 503)) {
        Some(busy) => Ok(Finding::as_expected(format!("not sent with HTTP {}", busy.status))),
        None => Ok(Finding::not_checked("the service was never busy")),
    }
}

fn expect_on_all(replies: &[&Exchange], is_present: impl Fn(&Exchange) -> bool) -> Finding {
    if replies.is_empty() {
        return Finding::not_checked(NO_REPLIES);
    }
    match replies.iter().find(|reply| !is_present(reply)) {
        Some(reply) => Finding::unexpected(format!("missing from a reply to {}", reply.source)),
        None => Finding::as_expected(format!("on all {} replies", replies.len())),
    }
}
