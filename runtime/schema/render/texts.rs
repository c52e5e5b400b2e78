//! Puts each whole text together: the schemas, the example, the prompt and a tool's definition.

use super::context::Context;
use super::json_schema::{self, SchemaFlavour};
use super::plan::Plan;
use super::{example, outline};
use crate::schema::const_eval::{Buffer, Text, each};
use crate::schema::root::Root;
use crate::schema::shape::Shape;
use crate::schema::view::View;

/// Which text to render. It is a number because an enum cannot be a const parameter.
pub(crate) type TextKind = u8;

/// Standard JSON Schema.
pub(crate) const SCHEMA: TextKind = 0;
/// An instance of the schema.
pub(crate) const EXAMPLE: TextKind = 1;
/// The system message for JSON Output.
pub(crate) const PROMPT: TextKind = 2;
/// The schema in DeepSeek's strict dialect.
pub(crate) const PARAMETERS: TextKind = 3;
/// A whole entry of a request's `tools`.
pub(crate) const DEFINITION: TextKind = 4;
/// Standard JSON Schema in which a field with an `Option` or a default is not `required`.
pub(crate) const LENIENT_SCHEMA: TextKind = 5;
/// The system message that asks for a list as a table. It is empty for a type that cannot be one.
pub(crate) const TABLE_PROMPT: TextKind = 6;

/// How a prompt begins. DeepSeek refuses JSON Output unless the prompt has the word "json".
pub(super) const OPENING: &str = "Reply with one json object";

/// What stands before the example in a prompt.
const EXAMPLE_LEAD: &str = "\nExample: ";

/// Asks for no indentation, which would be about a fifth of the output's tokens.
pub(super) const ONE_LINE: &str = "\nWrite it on one line. ";

pub(super) const fn write(out: &mut Buffer, kind: TextKind, context: &Context) {
    match kind {
        SCHEMA => json_schema::write(out, context, SchemaFlavour::Standard),
        EXAMPLE => example::write(out, context),
        PROMPT => write_prompt(out, context),
        PARAMETERS => json_schema::write(out, context, SchemaFlavour::Strict),
        DEFINITION => write_definition(out, context),
        LENIENT_SCHEMA => json_schema::write(out, context, SchemaFlavour::Lenient),
        TABLE_PROMPT => write_table_prompt(out, context),
        _ => panic!("there is no such kind of text"),
    }
}

/// The sentence that tells the model not to guess. It offers null only to a type that takes one.
pub(super) const fn rule_against_guessing(plan: &Plan) -> &'static str {
    if plan.has_null {
        "Use null for what the text does not say; never guess."
    } else {
        "Go by the text; never guess."
    }
}

const fn write_opening(out: &mut Buffer, root: &Root) {
    out.push(OPENING);
    out.push(":");
    if !root.doc.is_empty() {
        out.push(" ");
        out.push(root.doc.raw);
    }
    out.push("\n");
}

const fn write_prompt(out: &mut Buffer, context: &Context) {
    let root = context.root;
    write_opening(out, root);
    outline::write(out, context);

    out.push(EXAMPLE_LEAD);
    example::write(out, context);

    out.push(ONE_LINE);
    out.push(rule_against_guessing(context.plan));

    // Models pad a lone key with others. But to name an optional key would invite a guess.
    if let Some(key) = lone_required_key(root) {
        out.push("\n\nFor the user's text, give only ");
        out.push_quoted(key);
        out.push(".");
    }
}

const fn write_table_prompt(out: &mut Buffer, context: &Context) {
    let Some(row) = context.root.row() else { return };
    write_opening(out, context.root);

    write_table_start(out, row);
    outline::write_rows(out, context, row);

    out.push(EXAMPLE_LEAD);
    write_table_start(out, row);
    example::write_rows(out, context);
    out.push("}");

    out.push(ONE_LINE);
    out.push(rule_against_guessing(context.plan));
    out.push("\n\nFor the user's text, give only \"columns\" and \"rows\".");
}

/// Writes a table up to its list of rows.
const fn write_table_start(out: &mut Buffer, row: &'static Shape) {
    out.push(r#"{"columns":["#);
    let start = out.len();
    write_columns(out, row, start);
    out.push(r#"],"rows":"#);
}

/// Writes the keys of `object` into a list, whose first item is to stand at `start`.
const fn write_columns(out: &mut Buffer, object: &'static Shape, start: usize) {
    each!(field in View::bare(object).core.parts() => {
        if field.flattened {
            write_columns(out, field.shape, start);
            continue;
        }
        if out.len() > start {
            out.push_ascii(b',');
        }
        out.push_quoted(field.key);
    });
}

const fn lone_required_key(root: &Root) -> Option<Text> {
    let Shape::Object([field]) = View::bare(root.object).core else { return None };
    if field.flattened || field.defaulted || View::bare(field.shape).nullable {
        return None;
    }
    Some(field.key)
}

const fn write_definition(out: &mut Buffer, context: &Context) {
    let root = context.root;
    out.push(r#"{"type":"function","function":{"name":"#);
    out.push_quoted(Text::plain(root.tool));
    if !root.doc.is_empty() {
        out.push(r#","description":"#);
        out.push_quoted(root.doc);
    }
    out.push(r#","parameters":"#);
    json_schema::write(out, context, SchemaFlavour::Strict);
    out.push(r#","strict":true}}"#);
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::schema::render::WithChoices;
    use crate::schema::shape::field;

    #[test]
    fn only_the_lenient_schema_lets_optional_keys_be_left_out() {
        const LAMP: &Shape = &Shape::Object(&[
            field("dimmed", "", &Shape::Option(&Shape::Bool)),
            field("on", "", &Shape::Bool),
            field("warm", "", &Shape::Bool).defaulted(crate::schema::shape::DefaultKind::Computed),
        ]);
        let required = |kind| {
            let text = (WithChoices::RENDER)(kind, &Root::new(LAMP, LAMP), &[]).unwrap();
            serde_json::from_str::<Value>(&text).unwrap()["required"].take()
        };

        assert_eq!(required(LENIENT_SCHEMA), json!(["on"]));
        assert_eq!(required(SCHEMA), json!(["dimmed", "on", "warm"]));
    }
}
