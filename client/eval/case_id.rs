//! Gives each case an id: a hash of its input and its label.
//!
//! Stored reports are matched to new ones by these ids, so **this file's results must never
//! change**. It spells a label as version 1 of the report format did. That is why it does not use
//! the tree that scoring compares, and why no rule has any effect here. Where it judges by the look
//! of the JSON, the only harm is that two labels of one text may share an id.

use deepseek_typed_runtime::{Format, Shape};
use serde_json::{Map, Value};

use super::descriptor::is_stored_quote;
use crate::protocol::Input;

/// The constants of the 64-bit FNV-1a hash.
const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// `label` is `None` if it does not serialise.
pub(super) fn case_id(input: &Input, label: Option<&Value>, shape: &'static Shape) -> String {
    let label = label.map(|label| spell(label, Some(shape))).unwrap_or_default();
    let mut parts = vec![input.text.as_str(), label.as_str()];
    parts.extend(input.attachments());

    let mut hash = FNV_OFFSET;
    for part in parts {
        // A zero byte ends each part.
        for byte in part.bytes().chain([0]) {
            hash = (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
        }
    }
    format!("{hash:016x}")
}

fn spell(json: &Value, shape: Option<&'static Shape>) -> String {
    let shape = shape.map(Shape::present);
    match json {
        Value::String(text) if is_decimal(shape) && text.contains('.') => {
            Value::from(text.trim_end_matches('0').trim_end_matches('.')).to_string()
        }
        Value::Array(items) => spell_list(items, shape),
        Value::Object(object) if is_stored_quote(object) => json["text"].to_string(),
        Value::Object(object) => spell_object(object, shape),
        _ => json.to_string(),
    }
}

fn is_decimal(shape: Option<&Shape>) -> bool {
    matches!(shape, Some(Shape::String(Some(syntax))) if syntax.format == Format::Decimal)
}

fn spell_list(items: &[Value], shape: Option<&'static Shape>) -> String {
    let item_shape = match shape {
        Some(Shape::List { item, .. }) => Some(*item),
        _ => None,
    };

    let mut items: Vec<String> = items.iter().map(|item| spell(item, item_shape)).collect();
    let is_tuple = matches!(shape, Some(Shape::List { size: Some(_), .. }));
    if !is_tuple {
        items.sort();
    }
    format!("[{}]", items.join(","))
}

fn spell_object(object: &Map<String, Value>, shape: Option<&'static Shape>) -> String {
    let mut keys: Vec<&String> = object.keys().filter(|key| !object[*key].is_null()).collect();
    keys.sort();

    // If every field of a plain struct is there, any other key is a hidden field.
    if let Some(Shape::Object(fields)) = shape
        && fields.iter().all(|field| !field.flattened && object.contains_key(field.key.raw))
    {
        keys.retain(|key| fields.iter().any(|field| field.answers_to(key)));
    }

    let mut members = String::new();
    for key in keys {
        let value = spell(&object[key], shape.and_then(|shape| member_shape(shape, key)));
        members += &format!("{}:{value},", Value::from(key.as_str()));
    }
    format!("{{{members}}}")
}

/// The shape of the first field of this name, in a struct or in any variant of an enum.
fn member_shape(shape: &'static Shape, key: &str) -> Option<&'static Shape> {
    match shape.present() {
        Shape::Object(fields) => fields.iter().find_map(|field| {
            if field.flattened {
                return member_shape(field.shape, key);
            }
            field.answers_to(key).then_some(field.shape)
        }),
        Shape::Union { variants, .. } => {
            variants.iter().find_map(|variant| member_shape(variant.shape, key))
        }
        _ => None,
    }
}
