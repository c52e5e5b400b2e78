//! Keeps the fields of a message or a call that we do not know, so that they can be sent back.
//!
//! A host may need them in the next request: OpenRouter wants its `reasoning_details` unchanged. In
//! a stream they come in pieces, which are merged into what a whole reply would have held. Each
//! function returns roughly the bytes that it added, which count towards the limit on a reply.

use serde_json::{Map, Value};

use crate::protocol::raw_value::{RawObject, storable};

/// Adds the fields of one chunk to those `kept` so far. A list grows, a null changes nothing, and
/// any other value replaces the earlier one.
pub(super) fn merge(kept: &mut Map<String, Value>, fields: RawObject) -> usize {
    let mut added_bytes = 0;
    for (key, raw) in fields.members {
        let Some(value) = storable(raw) else {
            continue;
        };
        match (kept.get_mut(&key), value) {
            (Some(_), Value::Null) => {}
            (Some(Value::Array(list)), Value::Array(items)) => {
                for item in items {
                    added_bytes += append(list, item);
                }
            }
            (Some(earlier), value) if *earlier == value => {}
            (_, value) => {
                added_bytes += key.len() + raw.get().len();
                kept.insert(key, value);
            }
        }
    }
    added_bytes
}

/// Adds an item to a streamed list, or joins it to the last item if it is more of that.
fn append(list: &mut Vec<Value>, item: Value) -> usize {
    if let Some(last) = list.last_mut()
        && is_more_of(last, &item)
        && let Value::Object(last) = last
        && let Value::Object(piece) = &item
    {
        return join_text_item(last, piece);
    }

    let added_bytes = item.to_string().len();
    list.push(item);
    added_bytes
}

/// OpenRouter streams an item of `reasoning_details` as many items, each like
/// `{"type": "reasoning.text", "index": 0, "text": "a few words"}`.
fn is_more_of(last: &Value, item: &Value) -> bool {
    let both_have_text = last["text"].is_string() && item["text"].is_string();
    both_have_text && last["index"] == item["index"] && last["type"] == item["type"]
}

fn join_text_item(item: &mut Map<String, Value>, piece: &Map<String, Value>) -> usize {
    let mut added_bytes = 0;
    for (key, value) in piece {
        match (item.get_mut(key), value) {
            (Some(Value::String(text)), Value::String(more)) if key == "text" => {
                added_bytes += more.len();
                text.push_str(more);
            }
            (Some(earlier), value) if value.is_null() || earlier == value => {}
            _ => {
                added_bytes += key.len() + value.to_string().len();
                item.insert(key.clone(), value.clone());
            }
        }
    }
    added_bytes
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merged(chunks: &[Value]) -> Value {
        let mut kept = Map::new();
        for chunk in chunks {
            merge(&mut kept, serde_json::from_str(&chunk.to_string()).unwrap());
        }
        Value::Object(kept)
    }

    #[test]
    fn a_later_value_wins_unless_it_is_null() {
        let chunks = [json!({"a": 1, "b": 1}), json!({"a": 2, "b": null})];
        assert_eq!(merged(&chunks), json!({"a": 2, "b": 1}));
    }

    #[test]
    fn texts_of_one_index_are_joined() {
        let chunks = [
            json!({"details": [{"index": 0, "text": "One ", "signature": null}]}),
            json!({"details": [{"index": 0, "text": "two.", "signature": "s"}]}),
            json!({"details": [{"index": 1, "text": "Three."}]}),
        ];
        let first = json!({"index": 0, "text": "One two.", "signature": "s"});
        assert_eq!(merged(&chunks), json!({"details": [first, {"index": 1, "text": "Three."}]}));
    }
}
