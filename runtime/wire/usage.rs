//! Reads token counts, of which no odd one may cost the answer.

use serde_json::Value;
use serde_json::value::RawValue;

use crate::Usage;

/// The counts in the `usage` of either API. A stream may give them in parts, so each count that
/// this one lacks stays as it was `so_far`.
pub(super) fn read(usage: Option<&RawValue>, so_far: Usage) -> Usage {
    let Some(Ok(usage)) = usage.map(|usage| serde_json::from_str::<Value>(usage.get())) else {
        return so_far;
    };
    let count = |paths: &[&[&str]]| {
        paths.iter().find_map(|path| {
            let count = path.iter().fold(&usage, |value, key| &value[key]);
            let odd = count.as_f64().or_else(|| count.as_str()?.trim().parse().ok());
            count.as_u64().or(odd.filter(|count| *count >= 0.0).map(|count| count.round() as u64))
        })
    };
    let input = count(&[&["prompt_tokens"], &["input_tokens"]]);
    let miss = count(&[&["prompt_cache_miss_tokens"]]);
    let hit = count(&[
        &["prompt_cache_hit_tokens"],
        &["prompt_tokens_details", "cached_tokens"],
        &["input_tokens_details", "cached_tokens"],
    ]);
    let cache_hit = hit
        .or(input.zip(miss).map(|(all, miss)| all.saturating_sub(miss)))
        .unwrap_or(so_far.cache_hit);
    let reasoning = count(&[
        &["completion_tokens_details", "reasoning_tokens"],
        &["output_tokens_details", "reasoning_tokens"],
    ]);
    Usage {
        cache_hit,
        cache_miss: miss
            .or(input.map(|all| all.saturating_sub(cache_hit)))
            .unwrap_or(so_far.cache_miss),
        output: count(&[&["completion_tokens"], &["output_tokens"]]).unwrap_or(so_far.output),
        reasoning: reasoning.unwrap_or(so_far.reasoning),
    }
}
