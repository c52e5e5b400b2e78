//! Reads token counts, of which no odd one may cost the answer.

use serde_json::Value;
use serde_json::value::RawValue;

use crate::Usage;

/// Where the Chat API and the Responses API have each count.
const NAMES: [[&str; 2]; 4] = [
    ["prompt_tokens", "input_tokens"],
    ["completion_tokens", "output_tokens"],
    ["prompt_tokens_details/cached_tokens", "input_tokens_details/cached_tokens"],
    ["completion_tokens_details/reasoning_tokens", "output_tokens_details/reasoning_tokens"],
];

/// The counts in the `usage` of either API. A stream may give them in parts, so each count that
/// this one lacks stays as it was `so_far`.
pub(super) fn read(usage: Option<&RawValue>, so_far: Usage) -> Usage {
    let usage = usage.and_then(|usage| serde_json::from_str::<Value>(usage.get()).ok());
    let count = |path: &str| {
        let count = path.split('/').try_fold(usage.as_ref()?, |value, key| value.get(key))?;
        let odd = count.as_f64().or_else(|| count.as_str()?.trim().parse().ok());
        count.as_u64().or(odd.filter(|count| *count >= 0.0).map(|count| count.round() as u64))
    };
    let [input, output, cached, reasoning] =
        NAMES.map(|names| names.iter().find_map(|it| count(it)));
    let (hit, miss) = (count("prompt_cache_hit_tokens"), count("prompt_cache_miss_tokens"));
    let rest = |part: u64| input.map(|all| all.saturating_sub(part));
    let cache_hit = hit.or(cached).or(miss.and_then(rest)).unwrap_or(so_far.cache_hit);
    Usage {
        cache_hit,
        cache_miss: miss.or(rest(cache_hit)).unwrap_or(so_far.cache_miss),
        output: output.unwrap_or(so_far.output),
        reasoning: reasoning.unwrap_or(so_far.reasoning),
    }
}
