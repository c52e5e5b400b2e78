//! Prices a request before it is sent, and its response afterwards. All amounts are US dollars.

use deepseek_typed::{Prices, Usage};
use serde_json::Value;

use crate::prices::PRICES;
use crate::traffic::{Exchange, OCR_PATH, json_documents};

pub const FLASH: &str = "deepseek-flash";
pub const PRO: &str = "deepseek-v4-pro";

/// The peak prices of `deepseek-flash` in November 2026. Off-peak prices are half of these. Any
/// other model is counted at the dearer `PRICES`.
const FLASH_PRICES: Prices = Prices { cache_hit: 0.006, cache_miss: 0.30, output: 1.20 };

/// A page is reported to cost 1.5 yuan a thousand. That is second-hand, so this is about ten times
/// as much.
const OCR_PAGE_PRICE: f64 = 0.002;

/// The only file that is uploaded, in `checks/scan.rs`, has one page.
const UPLOADED_PAGES: u64 = 1;

/// Room for what the service adds to a prompt: its instructions on tools, formats and thinking.
const ADDED_TOKENS: u64 = 1000;

/// The most that the service writes, and so the limit of a request that states none.
const MAX_OUTPUT_TOKENS: u64 = 393_216;

/// The most that a request can cost: every byte is a token, none is cached, and the reply runs to
/// its limit.
pub fn worst_case(path: &str, body: &[u8]) -> f64 {
    if path == OCR_PATH {
        return UPLOADED_PAGES as f64 * OCR_PAGE_PRICE;
    }
    let request: Value = serde_json::from_slice(body).unwrap_or_default();
    let limit = request["max_tokens"].as_u64().or(request["max_output_tokens"].as_u64());
    let usage = Usage {
        cache_miss: body.len() as u64 + ADDED_TOKENS,
        output: limit.unwrap_or(MAX_OUTPUT_TOKENS),
        ..Usage::default()
    };
    usage.cost(prices_for(&request))
}

/// What an exchange cost by the service's own counts, if it gave any.
pub fn reported_cost(exchange: &Exchange) -> Option<f64> {
    if exchange.path == OCR_PATH {
        let pages = exchange.json()["page_count"].as_u64()?;
        return Some(pages as f64 * OCR_PAGE_PRICE);
    }
    let request = serde_json::from_slice(request_bytes(exchange)).unwrap_or_default();
    let documents = json_documents(&exchange.body);
    let usage = documents.iter().rev().find_map(|document| read_usage(&document["usage"]))?;
    Some(usage.cost(prices_for(&request)))
}

/// What to count for an exchange. A request that was refused is free. Any other that came back
/// without counts may have cost its worst case.
pub fn charge(exchange: &Exchange) -> f64 {
    match reported_cost(exchange) {
        Some(cost) => cost,
        None if (400..500).contains(&exchange.status) => 0.0,
        None => worst_case(&exchange.path, request_bytes(exchange)),
    }
}

/// Whether the service counted more than the request allowed. No budget can be kept after that.
pub fn is_overcharged(exchange: &Exchange) -> bool {
    charge(exchange) > worst_case(&exchange.path, request_bytes(exchange))
}

fn request_bytes(exchange: &Exchange) -> &[u8] {
    exchange.request.as_ref().map_or("", |json| json.get()).as_bytes()
}

/// A model whose price is unknown counts as the dearer one.
fn prices_for(request: &Value) -> Prices {
    if request["model"] == FLASH { FLASH_PRICES } else { PRICES }
}

/// Reads the counts of either API. Every request has input, so a count of 0 is no count.
fn read_usage(counts: &Value) -> Option<Usage> {
    let input = counts["prompt_tokens"].as_u64().or(counts["input_tokens"].as_u64())?;
    let output = counts["completion_tokens"].as_u64().or(counts["output_tokens"].as_u64())?;
    if input == 0 {
        return None;
    }
    let cached = counts["prompt_cache_hit_tokens"].as_u64();
    let cached = cached.or(counts["input_tokens_details"]["cached_tokens"].as_u64());
    let cache_hit = cached.unwrap_or(0).min(input);
    Some(Usage { cache_hit, cache_miss: input - cache_hit, output, reasoning: 0 })
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::*;
    use crate::traffic::CHAT_PATH;

    const REQUEST: &str = r#"{"model":"deepseek-flash","max_tokens":1000}"#;

    fn exchange(status: u16, body: &str) -> Exchange {
        Exchange {
            path: CHAT_PATH.to_owned(),
            request: Some(RawValue::from_string(REQUEST.to_owned()).unwrap()),
            status,
            body: body.to_owned(),
            ..Exchange::default()
        }
    }

    fn micro_dollars(dollars: f64) -> f64 {
        (dollars * 1e6).round()
    }

    #[test]
    fn the_worst_case_has_a_token_for_each_byte_and_the_whole_limit() {
        // 1,044 tokens at 0.30, and 1,000 at 1.20.
        assert_eq!(micro_dollars(worst_case(CHAT_PATH, REQUEST.as_bytes())), 1513.0);
    }

    #[test]
    fn a_request_without_a_limit_may_cost_over_a_dollar() {
        assert!(worst_case(CHAT_PATH, br#"{"model":"deepseek-chat"}"#) > 1.5);
    }

    #[test]
    fn a_stream_is_charged_by_its_last_real_counts() {
        let stream = r#"data: {"usage":{"prompt_tokens":100,"completion_tokens":10}}

data: {"usage":{"prompt_tokens":0,"completion_tokens":0}}
"#;
        assert_eq!(micro_dollars(charge(&exchange(200, stream))), 42.0);
    }

    #[test]
    fn without_counts_only_a_refusal_is_free() {
        assert_eq!(charge(&exchange(400, "{}")), 0.0);
        assert_eq!(micro_dollars(charge(&exchange(200, "{}"))), 1513.0);
        assert_eq!(micro_dollars(charge(&exchange(504, "{}"))), 1513.0);
    }
}
