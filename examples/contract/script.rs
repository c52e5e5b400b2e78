//! A stand-in for the model, which takes each sentence with "shall" or "must" for a duty.

use deepseek_typed::Client;
use deepseek_typed::testing::Mock;
use serde_json::{Value, json};

/// A client whose model is the script.
pub fn client() -> Client {
    Mock::new().respond(|request| json!({"items": duties_in(chunk_of(request))})).client()
}

/// The same, but it repeats the first duty of `text`, and gives no list for the last chunk.
pub fn faulty_client(text: &str) -> Client {
    let text = text.to_owned();
    let reply = move |request: &Value| {
        let chunk = chunk_of(request);
        let mut duties = duties_in(chunk);
        if text.starts_with(chunk) && !duties.is_empty() {
            duties.insert(0, duties[0].clone());
        } else if text.ends_with(chunk) {
            return "I cannot read this.".to_owned();
        }
        json!({"items": duties}).to_string()
    };
    Mock::new().respond(reply).client()
}

fn messages_of(request: &Value) -> &[Value] {
    request["messages"].as_array().map_or(&[], Vec::as_slice)
}

/// The chunk is the last message of a first request. A retry adds the reply and a correction.
fn chunk_of(request: &Value) -> &str {
    let first_request =
        messages_of(request).iter().take_while(|message| message["role"] != "assistant");
    first_request.last().and_then(|message| message["content"].as_str()).unwrap_or_default()
}

fn duties_in(chunk: &str) -> Vec<Value> {
    let words: Vec<&str> = chunk.split_whitespace().collect();
    let sentences = words.split_inclusive(|word| word.ends_with('.') && *word != "Ltd.");
    sentences.filter_map(duty_in).collect()
}

/// The party is the word before the verb, and the duty is the rest of the sentence.
fn duty_in(sentence: &[&str]) -> Option<Value> {
    let verb = sentence.iter().position(|word| ["shall", "must"].contains(word))?;
    let party = sentence[..verb].last()?;
    let duty = &sentence[verb..];
    let amount = duty.iter().find_map(|word| amount_in(word));
    Some(json!({"party": party, "duty": duty.join(" ").trim_end_matches('.'), "amount": amount}))
}

/// Reads a word such as `£1,250.00`.
fn amount_in(word: &str) -> Option<Value> {
    let quote = word.trim_end_matches(['.', ',', ';']);
    let value: f64 = quote.strip_prefix(['£', '$', '€'])?.replace(',', "").parse().ok()?;
    Some(json!({"quote": quote, "value": value}))
}
