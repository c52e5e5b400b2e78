//! The fields that we add to a request and can do without, and how an error names each.
//!
//! When a host refuses one of them, the request is sent again without it. A field that the caller
//! set is never optional.

use deepseek_typed_runtime::lean::replace;

use super::hosts::{JSON_MODE, OUTPUT_LIMIT, contains_any};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OptionalField {
    /// `response_format` or `text`, where it asks for any JSON object. The prompt does so too.
    JsonMode,
    /// `max_tokens` or `max_output_tokens`.
    OutputLimit,
    ToolChoice,
    StreamOptions,
    Thinking,
    EnableThinking,
    Reasoning,
    ReasoningEffort,
}

/// The phrases, in lower case, by which an error names a field.
struct Mention {
    field: OptionalField,
    phrases: &'static [&'static str],
}

/// The first entry that matches counts, so a specific phrase stands before a general one.
const MENTIONS: &[Mention] = &[
    Mention { field: OptionalField::ToolChoice, phrases: &["tool_choice", "tool choice"] },
    Mention { field: OptionalField::StreamOptions, phrases: &["stream_options", "include_usage"] },
    Mention { field: OptionalField::OutputLimit, phrases: OUTPUT_LIMIT },
    Mention {
        field: OptionalField::ReasoningEffort,
        phrases: &["reasoning_effort", "reasoning effort", "reasoning.effort"],
    },
    Mention { field: OptionalField::EnableThinking, phrases: &["thinking"] },
    Mention { field: OptionalField::Thinking, phrases: &["thinking"] },
    // Ollama and OpenRouter name what the effort switches, and not the field.
    Mention {
        field: OptionalField::ReasoningEffort,
        phrases: &["support thinking", "think value", "reasoning is mandatory"],
    },
    Mention { field: OptionalField::Reasoning, phrases: &["reasoning", "support thinking"] },
    // This comes last, because an error that quotes the whole request has its phrases in it too.
    Mention { field: OptionalField::JsonMode, phrases: JSON_MODE },
];

/// These have a field's name in them, but are about the history or a mode. DeepSeek says "The
/// `reasoning_content` in the thinking mode must be passed back to the API."
const NOT_MENTIONS: &[&str] = &["thinking mode", "reasoning_content", "reasoning_text"];

impl OptionalField {
    /// Which of the fields that were `sent` an error names. `clues` is its text in lower case.
    pub(super) fn mentioned_in(clues: &str, sent: &[Self]) -> Option<Self> {
        let mut clues = clues.to_owned();
        for phrase in NOT_MENTIONS {
            clues = replace(&clues, phrase, "");
        }

        MENTIONS
            .iter()
            .find(|mention| sent.contains(&mention.field) && contains_any(&clues, mention.phrases))
            .map(|mention| mention.field)
    }
}

#[cfg(test)]
mod tests {
    use super::OptionalField::{self, OutputLimit, Reasoning, ReasoningEffort, Thinking};

    #[test]
    fn only_a_field_that_was_sent_can_be_mentioned() {
        let clues = "this model does not support thinking";
        let among = |sent: &[OptionalField]| OptionalField::mentioned_in(clues, sent);
        assert_eq!(among(&[Thinking, ReasoningEffort]), Some(Thinking));
        assert_eq!(among(&[ReasoningEffort]), Some(ReasoningEffort));
        assert_eq!(among(&[OutputLimit]), None);
    }

    #[test]
    fn a_complaint_about_the_history_mentions_no_field() {
        let clues = "the `reasoning_content` in the thinking mode must be passed back to the api.";
        assert_eq!(OptionalField::mentioned_in(clues, &[Thinking, Reasoning]), None);
    }
}
