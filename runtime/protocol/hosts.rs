//! How the hosts that serve DeepSeek's models differ, as data.
//!
//! Hosts agree on few error codes, so errors are told apart by their words. Each phrase here is in
//! lower case, and is looked for anywhere in an error's message and codes.

/// A field that we add and can do without, and the phrases by which a 400 names it.
struct FieldMention {
    field: &'static str,
    phrases: &'static [&'static str],
}

/// The first entry that matches counts, so a specific phrase stands before a general one.
const FIELD_MENTIONS: &[FieldMention] = &[
    FieldMention { field: "tool_choice", phrases: &["tool_choice", "tool choice"] },
    FieldMention { field: "stream_options", phrases: &["stream_options", "include_usage"] },
    FieldMention { field: "max_tokens", phrases: OUTPUT_LIMIT },
    FieldMention { field: "max_output_tokens", phrases: OUTPUT_LIMIT },
    FieldMention {
        field: "reasoning_effort",
        phrases: &["reasoning_effort", "reasoning effort", "reasoning.effort"],
    },
    FieldMention { field: "enable_thinking", phrases: &["thinking"] },
    FieldMention { field: "thinking", phrases: &["thinking"] },
    // Ollama and OpenRouter name what the effort switches, and not the field.
    FieldMention {
        field: "reasoning_effort",
        phrases: &["support thinking", "think value", "reasoning is mandatory"],
    },
    FieldMention { field: "reasoning", phrases: &["reasoning", "support thinking"] },
    // These come last, because an error that quotes the whole request has their phrases in it too.
    FieldMention { field: "response_format", phrases: JSON_MODE },
    FieldMention { field: "text", phrases: JSON_MODE },
];

/// The model has no JSON mode. SiliconFlow says "Json mode is not supported for this model", and
/// Volcengine "`json_object` is not supported by this model".
const JSON_MODE: &[&str] =
    &["json mode", "json_mode", "json_object", "response_format", "response format", "text.format"];

/// The limit on output is too high, or has another name on this host.
const OUTPUT_LIMIT: &[&str] = &[
    "max_tokens",
    "max tokens",
    "max_output_tokens",
    "max_completion_tokens",
    "max_new_tokens",
    // vLLM and SGLang: "you requested 9000 tokens (808 in the messages, 8192 in the completion)"
    "in the completion",
    "for the completion",
    // vLLM 0.19: "you requested 8192 output tokens and your prompt contains at least 1 input tokens"
    "output tokens",
];

/// These have a field's name in them, but are about the history or a mode. DeepSeek says "The
/// `reasoning_content` in the thinking mode must be passed back to the API."
const NOT_FIELD_MENTIONS: &[&str] = &["thinking mode", "reasoning_content", "reasoning_text"];

/// The fields by which a caller may set thinking on some host.
pub(super) const THINKING_SWITCHES: &[&str] =
    &["thinking", "reasoning", "enable_thinking", "chat_template_kwargs"];

/// The input does not fit the context.
pub(super) const CONTEXT_OVERFLOW: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context window",
    "maximum model length",
    "prompt is too long",
    "input is too long",
    // DashScope: "Range of input length should be [1, 129024]"
    "input length",
    // Together: "`inputs` tokens + `max_new_tokens` must be <= 4097"
    "tokens + `max_new_tokens`",
    "input token count",
];

/// A content filter stopped the request.
pub(super) const CONTENT_FILTER: &[&str] = &[
    // DeepSeek
    "content exists risk",
    // Azure
    "content_filter",
    "content management policy",
    "responsibleaipolicyviolation",
    // DashScope
    "datainspectionfailed",
    "data_inspection_failed",
    "inappropriate content",
    // OpenRouter
    "requires moderation",
    "was flagged",
    // Volcengine: `InputTextRiskDetection`, `OutputImageSensitiveContentDetected` and the like
    "riskdetection",
    "sensitivecontentdetected",
];

/// The account has no money left.
pub(super) const EMPTY_BALANCE: &[&str] = &[
    // DeepSeek and resellers
    "insufficient_balance",
    "insufficient balance",
    "insufficient account balance",
    "balance is insufficient",
    // DashScope
    "arrearage",
    // Volcengine
    "accountoverdue",
];

/// OpenRouter's 402 that passes once other requests have finished.
pub(super) const BUDGET_IN_FLIGHT: &[&str] = &["in_flight_budget"];

/// The models that DeepSeek no longer serves.
pub(super) const RETIRED_MODELS: &[&str] = &[
    "deepseek-chat",
    "deepseek-reasoner",
    "deepseek-coder",
    "deepseek-v4-flash",
    "deepseek-v4-flash-vision-exp",
];

/// The headers that may hold a request's id: DeepSeek's, the usual one, OpenRouter's and Azure's.
#[cfg(feature = "client")]
pub(crate) const TRACE_HEADERS: &[&str] =
    &["x-ds-trace-id", "x-request-id", "x-generation-id", "apim-request-id"];

pub(super) fn contains_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// Whether this optional field is the limit on output, in either API.
pub(crate) fn is_limit(field: &str) -> bool {
    matches!(field, "max_tokens" | "max_output_tokens")
}

/// Which of the optional fields that were `sent` an error names. `clues` is its text in lower case.
pub(super) fn mentioned_field(clues: &str, sent: &[&str]) -> Option<&'static str> {
    let mut clues = clues.to_owned();
    for phrase in NOT_FIELD_MENTIONS {
        clues = clues.replace(phrase, "");
    }

    FIELD_MENTIONS
        .iter()
        .find(|mention| sent.contains(&mention.field) && contains_any(&clues, mention.phrases))
        .map(|mention| mention.field)
}

#[cfg(test)]
mod tests {
    use super::mentioned_field;

    #[test]
    fn only_a_field_that_was_sent_can_be_mentioned() {
        let clues = "this model does not support thinking";
        assert_eq!(mentioned_field(clues, &["thinking", "reasoning_effort"]), Some("thinking"));
        assert_eq!(mentioned_field(clues, &["reasoning_effort"]), Some("reasoning_effort"));
        assert_eq!(mentioned_field(clues, &["max_tokens"]), None);
    }

    #[test]
    fn a_complaint_about_the_history_mentions_no_field() {
        let clues = "the `reasoning_content` in the thinking mode must be passed back to the api.";
        assert_eq!(mentioned_field(clues, &["thinking", "reasoning"]), None);
    }
}
