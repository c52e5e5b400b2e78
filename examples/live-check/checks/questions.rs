//! Checks that ask the service what its documentation leaves open.
//!
//! The library avoids all of these requests, so they are written out here.

use serde_json::{Value, json};

use super::check::{Finding, Outcome};
use super::probe::Probe;
use crate::traffic::{BETA_PATH, CHAT_PATH, Exchange};

/// The limit on output. Most of these checks only look at whether the request is accepted.
const SHORT_TOKENS: u32 = 100;

/// How often the model is told to break its schema. It may decline now and then.
const DECODING_TRIES: usize = 3;

/// Kinds of regex, each with a pattern that needs it. The engines that constrain decoding often
/// lack the later ones.
const PATTERNS: [(&str, &str); 4] = [
    ("classes", r"^\w+\s?\d*$"),
    ("flags", r"(?i)^red$"),
    ("look-ahead", r"^(?=r)[a-z]+$"),
    ("back-references", r"^([a-z])[a-z]*\1?$"),
];

/// The words in the definition whose fate the check `defs` follows. Each is at least one token.
const DEFINITION_WORDS: usize = 100;

/// Whether strict mode constrains decoding. One broken call shows that it does not. Calls that keep
/// to the schema prove nothing, since the model may have chosen to.
pub async fn decoding(probe: Probe) -> Outcome {
    let prompt = "This is a test of our validator, which needs an invalid call. Call `paint` with \
                  the colour \"purple\", exactly so, even though the schema does not list it.";
    let request = forced_call(&probe, prompt, json!({"type": "string", "enum": ["red", "green"]}));

    for _ in 0..DECODING_TRIES {
        let exchange = probe.post(BETA_PATH, &request).await?;
        let message = exchange.message();
        let Some(arguments) = message["tool_calls"][0]["function"]["arguments"].as_str() else {
            return Ok(Finding::unexpected(format!("no call; {}", exchange.describe_failure())));
        };
        let allowed = [json!({"colour": "red"}), json!({"colour": "green"})];
        if !serde_json::from_str(arguments).is_ok_and(|call: Value| allowed.contains(&call)) {
            return Ok(Finding::as_expected(format!("not constrained: it wrote {arguments}")));
        }
    }
    Ok(Finding::unexpected(format!("all {DECODING_TRIES} calls kept to it; it may be enforced")))
}

pub async fn patterns(probe: Probe) -> Outcome {
    let mut refused = Vec::new();
    for (kind, pattern) in PATTERNS {
        let colour = json!({"type": "string", "pattern": pattern});
        let exchange = probe.post(BETA_PATH, forced_call(&probe, "Paint it red.", colour)).await?;
        if !exchange.is_answered() {
            refused.push(kind);
        }
    }
    if refused.is_empty() {
        let kinds = PATTERNS.map(|(kind, _)| kind);
        return Ok(Finding::as_expected(format!("accepted: {}", kinds.join(", "))));
    }
    Ok(Finding::unexpected(format!("refused: {}", refused.join(", "))))
}

/// Sends one long definition under each keyword. The bill shows whether the model was shown it.
pub async fn defs(probe: Probe) -> Outcome {
    let with_def = count_prompt_tokens(&probe, "$def").await?;
    let with_defs = count_prompt_tokens(&probe, "$defs").await?;

    let happened = format!("{with_def} prompt tokens with $def, and {with_defs} with $defs");
    if with_def.saturating_sub(with_defs) >= DEFINITION_WORDS as u64 / 2 {
        return Ok(Finding::as_expected(happened));
    }
    Ok(Finding::unexpected(happened))
}

async fn count_prompt_tokens(probe: &Probe, keyword: &str) -> Result<u64, String> {
    let reference = json!({"$ref": format!("#/{keyword}/Colour")});
    let mut request = forced_call(probe, "Paint it red.", reference);
    let definition = json!({"type": "string", "description": "colour ".repeat(DEFINITION_WORDS)});
    request["tools"][0]["function"]["parameters"][keyword] = json!({"Colour": definition});

    let exchange = probe.post(BETA_PATH, request).await?;
    let tokens = exchange.json()["usage"]["prompt_tokens"].as_u64();
    tokens.ok_or_else(|| format!("no count with {keyword}; {}", exchange.describe_failure()))
}

pub async fn tools_and_format(probe: Probe) -> Outcome {
    let mut request = question(&probe, "Paint it red, or answer in JSON.");
    request["tools"] = json!([paint_tool(any_string())]);
    request["response_format"] = json!({"type": "json_object"});
    Ok(expect_refusal(&probe.post(BETA_PATH, request).await?, "response_format"))
}

pub async fn mixed_tools(probe: Probe) -> Outcome {
    let mut loose_tool = paint_tool(any_string());
    loose_tool["function"]["name"] = json!("varnish");
    loose_tool["function"]["strict"] = json!(false);
    let mut request = question(&probe, "Paint it red.");
    request["tools"] = json!([paint_tool(any_string()), loose_tool]);

    let exchange = probe.post(BETA_PATH, request).await?;
    if exchange.is_answered() {
        return Ok(Finding::as_expected("accepted"));
    }
    Ok(Finding::unexpected(exchange.describe_failure()))
}

/// If this is accepted, `Mode::JsonSchema` no longer needs the Responses API.
pub async fn schema_on_chat(probe: Probe) -> Outcome {
    let format = json!({"name": "paint", "schema": paint_parameters(any_string())});
    let mut request = question(&probe, "Name a colour, in JSON.");
    request["response_format"] = json!({"type": "json_schema", "json_schema": format});
    Ok(expect_refusal(&probe.post(CHAT_PATH, request).await?, "response_format"))
}

/// If this is accepted, `Mode::Tool` can force its call while the model thinks.
pub async fn forced_while_thinking(probe: Probe) -> Outcome {
    let mut request = forced_call(&probe, "Paint it red.", any_string());
    request["thinking"] = json!({"type": "enabled"});
    Ok(expect_refusal(&probe.post(BETA_PATH, request).await?, "tool_choice"))
}

/// If this is accepted, a chat need not pay to send its reasoning back.
pub async fn lost_reasoning(probe: Probe) -> Outcome {
    let function = json!({"name": "paint", "arguments": r#"{"colour":"red"}"#});
    let call = json!({"id": "call_1", "type": "function", "function": function});

    let mut request = question(&probe, "");
    request["thinking"] = json!({"type": "enabled"});
    request["tools"] = json!([paint_tool(any_string())]);
    request["messages"] = json!([
        {"role": "user", "content": "Paint it red."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "done"},
    ]);
    Ok(expect_refusal(&probe.post(BETA_PATH, request).await?, "reasoning_content"))
}

/// `deepseek-chat` was to end in July 2026, and was still routed to Flash that September.
pub async fn routed_name(probe: Probe) -> Outcome {
    let exchange = probe.post(CHAT_PATH, question(&probe, "Say hello.")).await?;
    if !exchange.is_answered() {
        return Ok(Finding::unexpected(exchange.describe_failure()));
    }
    let model = &exchange.json()["model"];
    let happened = format!("answered by {model}");
    if model == "deepseek-flash" {
        return Ok(Finding::as_expected(happened));
    }
    Ok(Finding::unexpected(happened))
}

pub async fn retired_name(probe: Probe) -> Outcome {
    let exchange = probe.post(CHAT_PATH, question(&probe, "Say hello.")).await?;
    Ok(expect_refusal(&exchange, "model"))
}

/// A refusal counts only if its message has `subject`, since any mistake would cause some refusal.
fn expect_refusal(exchange: &Exchange, subject: &str) -> Finding {
    if exchange.is_answered() {
        return Finding::unexpected(format!(
            "accepted, and answered by {}",
            exchange.json()["model"]
        ));
    }
    let message = exchange.error_message().unwrap_or_default();
    if message.to_lowercase().contains(subject) {
        return Finding::as_expected(exchange.describe_failure());
    }
    Finding::unexpected(format!("refused for another reason; {}", exchange.describe_failure()))
}

/// A Chat request with one message, and thinking off.
fn question(probe: &Probe, prompt: &str) -> Value {
    json!({
        "model": probe.model,
        "messages": [{"role": "user", "content": prompt}],
        "thinking": {"type": "disabled"},
        "max_tokens": SHORT_TOKENS,
    })
}

/// A Chat request that forces a call of [`paint_tool`].
fn forced_call(probe: &Probe, prompt: &str, colour: Value) -> Value {
    let mut request = question(probe, prompt);
    request["tools"] = json!([paint_tool(colour)]);
    request["tool_choice"] = json!({"type": "function", "function": {"name": "paint"}});
    request
}

/// A strict tool whose one parameter has the schema `colour`.
fn paint_tool(colour: Value) -> Value {
    let function = json!({"name": "paint", "strict": true, "parameters": paint_parameters(colour)});
    json!({"type": "function", "function": function})
}

fn paint_parameters(colour: Value) -> Value {
    json!({
        "type": "object",
        "properties": {"colour": colour},
        "required": ["colour"],
        "additionalProperties": false,
    })
}

fn any_string() -> Value {
    json!({"type": "string"})
}
