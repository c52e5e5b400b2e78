//! Reads the `usage` object of either API into a [`Usage`].
//!
//! Hosts leave counts out, or write them as strings or floats. No odd count may cost the caller an
//! answer, so nothing here fails.

use serde_json::Value;
use serde_json::value::RawValue;

use crate::outcome::Usage;

/// The counts that one `usage` object states.
struct ReportedCounts {
    input: Option<u64>,
    cache_hit: Option<u64>,
    cache_miss: Option<u64>,
    output: Option<u64>,
    reasoning: Option<u64>,
    total: Option<u64>,
}

/// A stream may give the counts in parts, so each one that `usage` lacks stays as it was `so_far`.
/// So does one that is 0: gateways fill every chunk with zeros, even those after the real counts.
pub(super) fn read(usage: Option<&RawValue>, so_far: Usage) -> Usage {
    if let Some(usage) = usage
        && let Ok(usage) = serde_json::from_str(usage.get())
    {
        return ReportedCounts::new(&usage).without_placeholders().update(so_far);
    }
    so_far
}

impl ReportedCounts {
    /// Each count is looked for under the Chat API's name, and then under the Responses API's.
    fn new(usage: &Value) -> Self {
        Self {
            input: first_count(&[&usage["prompt_tokens"], &usage["input_tokens"]]),
            cache_hit: first_count(&[
                &usage["prompt_cache_hit_tokens"],
                &usage["prompt_tokens_details"]["cached_tokens"],
                &usage["input_tokens_details"]["cached_tokens"],
            ]),
            cache_miss: count(&usage["prompt_cache_miss_tokens"]),
            output: first_count(&[&usage["completion_tokens"], &usage["output_tokens"]]),
            reasoning: first_count(&[
                &usage["completion_tokens_details"]["reasoning_tokens"],
                &usage["output_tokens_details"]["reasoning_tokens"],
            ]),
            total: count(&usage["total_tokens"]),
        }
    }

    /// Forgets each 0 that may only mean "not counted here".
    fn without_placeholders(self) -> Self {
        let counted = |count: Option<u64>| count.filter(|count| *count > 0);

        // No misses is a real count if there was input, and the object does not deny that it hit.
        let all_may_have_hit = counted(self.cache_hit.or(self.input)).is_some();
        Self {
            input: counted(self.input),
            cache_hit: counted(self.cache_hit),
            cache_miss: if all_may_have_hit { self.cache_miss } else { counted(self.cache_miss) },
            output: counted(self.output),
            reasoning: counted(self.reasoning),
            total: counted(self.total),
        }
    }

    /// Only DeepSeek states both hits and misses. Either can be had from the other and the input.
    fn update(&self, so_far: Usage) -> Usage {
        let input_without = |part: u64| Some(self.input?.saturating_sub(part));

        let derived_hit = self.cache_miss.and_then(input_without);
        let cache_hit = self.cache_hit.or(derived_hit).unwrap_or(so_far.cache_hit);
        let derived_miss = input_without(cache_hit);
        let mut usage = Usage {
            cache_hit,
            cache_miss: self.cache_miss.or(derived_miss).unwrap_or(so_far.cache_miss),
            output: self.output.unwrap_or(so_far.output),
            reasoning: self.reasoning.unwrap_or(so_far.reasoning),
        };

        let uncounted = self.uncounted_reasoning(usage);
        usage.output = usage.output.saturating_add(uncounted);
        usage.reasoning = usage.reasoning.max(uncounted);
        if self.total.is_none() && so_far.reasoning > 0 {
            // A later chunk may repeat the output without the total that made it whole.
            usage.output = usage.output.max(so_far.output);
        }
        usage
    }

    /// The reasoning that a host left out of its count of the output. Only the total shows it, as in
    /// `{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}`.
    fn uncounted_reasoning(&self, usage: Usage) -> u64 {
        let Some(total) = self.total else {
            return 0;
        };
        // What is left of a total says nothing while one of the other counts is unknown.
        let input = usage.cache_hit.saturating_add(usage.cache_miss);
        if input == 0 || (usage.output == 0 && usage.reasoning == 0) {
            return 0;
        }
        let rest = total.saturating_sub(input).saturating_sub(usage.output);

        // Gateways to Anthropic's format leave the cache hits out of the input in the same way.
        let beyond_input = total.saturating_sub(self.input.unwrap_or(input));
        let is_cache_hits = beyond_input.saturating_sub(usage.output) == usage.cache_hit;
        if is_cache_hits && rest != usage.reasoning { 0 } else { rest }
    }
}

fn first_count(candidates: &[&Value]) -> Option<u64> {
    candidates.iter().copied().find_map(count)
}

/// Reads `12`, `12.0` or `"12"`.
fn count(value: &Value) -> Option<u64> {
    if let Some(count) = value.as_u64() {
        return Some(count);
    }
    let number = match value {
        Value::String(text) => text.trim().parse().ok()?,
        other => other.as_f64()?,
    };
    if number >= 0.0 { Some(number.round() as u64) } else { None }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The usage after a stream with these `usage` objects.
    fn after(chunks: &[Value]) -> Usage {
        let mut usage = Usage::default();
        for chunk in chunks {
            let raw = serde_json::value::to_raw_value(chunk).unwrap();
            usage = read(Some(&raw), usage);
        }
        usage
    }

    const COUNTED: Usage = Usage { cache_hit: 4, cache_miss: 6, output: 5, reasoning: 0 };

    #[test]
    fn misses_are_the_input_less_the_hits() {
        let details = json!({"cached_tokens": 4});
        let usage =
            json!({"input_tokens": 10, "input_tokens_details": details, "output_tokens": 5});
        assert_eq!(after(&[usage]), COUNTED);
    }

    #[test]
    fn counts_may_come_in_parts() {
        let input = json!({"prompt_tokens": 10, "prompt_cache_miss_tokens": 6});
        assert_eq!(after(&[input, json!({"completion_tokens": 5})]), COUNTED);
    }

    #[test]
    fn zeros_after_the_real_counts_erase_nothing() {
        let usage = |input, hit, miss, output, reasoning| {
            json!({
                "prompt_tokens": input,
                "prompt_cache_hit_tokens": hit,
                "prompt_cache_miss_tokens": miss,
                "completion_tokens": output,
                "completion_tokens_details": {"reasoning_tokens": reasoning},
            })
        };
        let real = usage(10, 4, 6, 5, 2);
        let expected = Usage { reasoning: 2, ..COUNTED };
        assert_eq!(after(&[real.clone(), usage(0, 0, 0, 0, 0)]), expected);
        assert_eq!(after(&[real.clone(), usage(0, 0, 0, 5, 0)]), expected);
        assert_eq!(after(&[real, usage(10, 0, 0, 0, 0)]), expected);
    }

    #[test]
    fn an_input_that_all_hit_the_cache_has_no_misses() {
        let early = json!({"prompt_tokens": 10});
        let late = json!({"prompt_cache_hit_tokens": 10, "prompt_cache_miss_tokens": 0});
        assert_eq!(after(&[early, late]), Usage { cache_hit: 10, ..Usage::default() });
    }

    #[test]
    fn reasoning_that_only_the_total_holds_is_output() {
        let unnamed = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115});
        let mut named = unnamed.clone();
        named["completion_tokens_details"] = json!({"reasoning_tokens": 100});
        let mut inside = named.clone();
        inside["completion_tokens"] = json!(105);
        let responses = json!({"input_tokens": 10, "output_tokens": 5, "total_tokens": 115});

        let streams = [
            vec![unnamed.clone()],
            vec![named.clone()],
            vec![inside],
            vec![responses],
            vec![named.clone(), named.clone()],
            vec![named.clone(), json!({"total_tokens": 115})],
            vec![named, json!({"completion_tokens": 5})],
            vec![
                json!({"prompt_tokens": 10}),
                json!({"completion_tokens": 5, "total_tokens": 115}),
            ],
        ];
        let expected = Usage { cache_hit: 0, cache_miss: 10, output: 105, reasoning: 100 };
        for chunks in streams {
            assert_eq!(after(&chunks), expected, "{chunks:?}");
        }
    }

    #[test]
    fn a_total_that_holds_no_reasoning_adds_nothing() {
        let hits = json!({"cached_tokens": 4});
        let cases = [
            json!({"completion_tokens": 5, "total_tokens": 15}),
            json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 3}),
            json!({"prompt_tokens": 6, "prompt_tokens_details": hits, "completion_tokens": 5, "total_tokens": 15}),
        ];
        for usage in cases {
            let read = after(std::slice::from_ref(&usage));
            assert_eq!((read.output, read.reasoning), (5, 0), "{usage}");
        }
    }

    #[test]
    fn odd_counts_are_read_or_ignored() {
        let usage = json!({
            "prompt_tokens": " 10",
            "prompt_cache_hit_tokens": 4.0,
            "prompt_cache_miss_tokens": -1,
            "completion_tokens": 5,
            "completion_tokens_details": [],
        });
        assert_eq!(after(&[usage, json!("none")]), COUNTED);
    }
}
