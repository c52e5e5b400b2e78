//! Rewrites a mock's scripted Chat Completions reply as a response of the Responses API.
//!
//! A script is written before its client is, and one script may serve clients of both APIs. So it
//! is kept in one form, and translated when a request shows that the other is wanted.

use serde_json::{Value, json};

use crate::outcome::{FinishReason, Usage};
use crate::protocol::{Codec, Reply, ResponseReader};

/// The Responses body that says what `body` says, or `None` if `body` is no Chat Completions reply.
pub(super) fn chat_to_responses(body: &str) -> Option<String> {
    let mut reader = ResponseReader::new(Codec::CHAT);
    reader.head.status = 200;
    reader.feed(body.as_bytes(), &mut |_| {}).ok()?;
    let reply = reader.finish(&mut |_| {}).ok()?;

    let mut response = json!({
        "status": "completed",
        "model": reply.model,
        "output": output_items(&reply),
        "usage": usage_object(reply.usage),
    });
    if let Some(reason) = incomplete_reason(&reply.finish) {
        response["status"] = json!("incomplete");
        response["incomplete_details"] = json!({"reason": reason});
    }
    Some(response.to_string())
}

fn output_items(reply: &Reply) -> Vec<Value> {
    let message = &reply.message;
    let mut items = Vec::new();
    if let Some(reasoning) = &message.reasoning {
        let part = json!({"type": "reasoning_text", "text": reasoning});
        items.push(json!({"type": "reasoning", "summary": [], "content": [part]}));
    }

    let mut parts = Vec::new();
    if !message.content.is_empty() {
        parts.push(json!({"type": "output_text", "text": message.content}));
    }
    if !reply.refusal.is_empty() {
        parts.push(json!({"type": "refusal", "refusal": reply.refusal}));
    }
    if !parts.is_empty() {
        items.push(json!({"type": "message", "role": "assistant", "content": parts}));
    }

    for call in &message.calls {
        items.push(json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }));
    }
    items
}

fn usage_object(usage: Usage) -> Value {
    json!({
        "input_tokens": usage.cache_hit.saturating_add(usage.cache_miss),
        "input_tokens_details": {"cached_tokens": usage.cache_hit},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning},
    })
}

fn incomplete_reason(finish: &FinishReason) -> Option<&str> {
    match finish {
        FinishReason::Length => Some("max_output_tokens"),
        FinishReason::ContentFilter => Some("content_filter"),
        FinishReason::Interrupted(reason) => Some(reason),
        _ => None,
    }
}
