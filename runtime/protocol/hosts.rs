//! How the hosts that serve DeepSeek's models differ, as data. Phrases are in lower case.

/// The fields that we add and can do without, and how a 400 names each. The first match counts.
const OPTIONAL: &[(&str, &[&str])] = &[
    ("tool_choice", &["tool_choice", "tool choice"]),
    ("stream_options", &["stream_options", "include_usage"]),
    ("max_tokens", LIMIT),
    ("max_output_tokens", LIMIT),
    ("reasoning_effort", &["reasoning_effort", "reasoning effort", "reasoning.effort"]),
    ("thinking", &["thinking"]),
    // Ollama and OpenRouter name what the effort switches, not the field.
    ("reasoning_effort", &["support thinking", "think value", "reasoning is mandatory"]),
    ("reasoning", &["reasoning", "support thinking"]),
];
const LIMIT: &[&str] = &[
    "max_tokens",
    "max tokens",
    "max_output_tokens",
    "max_completion_tokens",
    "max_new_tokens",
    // vLLM and SGLang, on a limit that does not fit their context
    "in the completion",
    "for the completion",
];
/// These are about the history or a mode, though they have a field's name in them.
const NOT_FIELDS: &[&str] = &["thinking mode", "reasoning_content", "reasoning_text"];

/// The fields by which a caller may set thinking on some host.
pub(super) const THINKING_SWITCHES: &[&str] =
    &["thinking", "reasoning", "enable_thinking", "chat_template_kwargs"];

/// The input does not fit the context.
pub(super) const OVERFLOW: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context window",
    "maximum model length",
    "prompt is too long",
    "input is too long",
    // DashScope
    "input length",
];

/// A content filter stopped the request.
pub(super) const FILTER: &[&str] = &[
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
];

/// A 402 that passes once other requests have finished, on OpenRouter.
pub(super) const BUDGET_IN_FLIGHT: &[&str] = &["in_flight_budget"];

/// The names of DeepSeek's retired models, after `deepseek-`.
pub(super) const RETIRED: &[&str] =
    &["chat", "reasoner", "coder", "v4-flash", "v4-flash-vision-exp"];

/// The headers that may hold a request's id.
pub(crate) const TRACE_HEADERS: &[&str] =
    &["x-ds-trace-id", "x-request-id", "x-generation-id", "apim-request-id"];

pub(super) fn says(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| words.contains(phrase))
}

pub(crate) fn is_limit(field: &str) -> bool {
    LIMIT.contains(&field)
}

/// The one of the fields that we `added` which the `words` of a refusal name.
pub(super) fn named_field(words: &str, added: &[&str]) -> Option<&'static str> {
    let words = NOT_FIELDS.iter().fold(words.to_owned(), |words, other| words.replace(other, ""));
    let named =
        OPTIONAL.iter().find(|(field, phrases)| added.contains(field) && says(&words, phrases));
    named.map(|(field, _)| *field)
}
