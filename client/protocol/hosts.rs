//! How the hosts that serve DeepSeek's models differ, as data.
//!
//! Hosts agree on few error codes, so errors are told apart by their words. Each phrase here is in
//! lower case, and is looked for anywhere in an error's message and codes.

use deepseek_typed_runtime::lean::contains;

/// The model has no JSON mode. SiliconFlow says "Json mode is not supported for this model", and
/// Volcengine "`json_object` is not supported by this model".
pub(super) const JSON_MODE: &[&str] =
    &["json mode", "json_mode", "json_object", "response_format", "response format", "text.format"];

/// The limit on output is too high, or has another name on this host.
pub(super) const OUTPUT_LIMIT: &[&str] = &[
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

/// The models whose end DeepSeek has announced. Some names are still routed to Flash, so a request is
/// sent all the same.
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
    phrases.iter().any(|phrase| contains(text, phrase))
}
