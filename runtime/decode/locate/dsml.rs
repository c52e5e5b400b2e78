//! Reads a tool call in DSML, the markup that DeepSeek's models write from V3.2 on.
//!
//! A server should turn this into a call, but sometimes it leaks into the text of the reply:
//!
//! ```text
//! <｜DSML｜invoke name="save">
//! <｜DSML｜parameter name="city" string="true">Oslo</｜DSML｜parameter>
//! <｜DSML｜parameter name="count" string="false">4</｜DSML｜parameter>
//! </｜DSML｜invoke>
//! ```
//!
//! That comes out as the value `{"city": "Oslo", "count": 4}`, for the tool `save`.

use super::scan::{Scan, ScanError};
use super::tags::{Tag, TagRole, tags_in};
use crate::decode::syntax::{self, Parsed, TreeText};
use crate::json::{Member, Node, Tree};
use crate::outcome::{Repair, Repairs};

/// Reads the call whose `invoke` tag the scan is at, and adds its arguments as a value.
pub(super) fn read_call<'a>(
    scan: &mut Scan<'a>,
    invoke: &Tag<'a>,
    text: TreeText,
    tree: &mut Tree,
) -> Result<(), ScanError> {
    scan.skip(invoke.len, Repair::LeakedCall);
    scan.skip_white_space();

    let arguments = if scan.rest().starts_with('{') {
        read_json_arguments(scan, text, tree)?
    } else {
        read_parameters(scan, tree)?
    };
    scan.pending_tool = Some(invoke.tool().unwrap_or_default());
    scan.add_value(arguments);
    Ok(())
}

/// Reads arguments that are one JSON object in place of parameters, and the closing tag.
fn read_json_arguments(
    scan: &mut Scan,
    text: TreeText,
    tree: &mut Tree,
) -> Result<Parsed, ScanError> {
    let arguments = syntax::parse_at(text, &mut scan.at, tree)?;
    if !ends_call(&read_tag(scan)?) {
        return Err(ScanError::MalformedCall);
    }
    Ok(arguments)
}

/// Reads all parameters and the closing tag.
fn read_parameters(scan: &mut Scan, tree: &mut Tree) -> Result<Parsed, ScanError> {
    let mut members = Vec::new();
    let mut repairs = Repairs::default();
    loop {
        let tag = read_tag(scan)?;
        if ends_call(&tag) {
            return Ok(Parsed { node: tree.add_object(&members), repairs });
        }
        if tag.role != TagRole::Parameter || tag.is_closing {
            return Err(ScanError::MalformedCall);
        }
        let name = tag.attribute("name").ok_or(ScanError::MalformedCall)?;

        let content = read_parameter_content(scan)?;
        let value = parameter_value(&tag, content, tree)?;
        repairs.join(value.repairs);
        members.push(Member { key: tree.add_text(name), value: value.node });
    }
}

fn read_tag<'a>(scan: &mut Scan<'a>) -> Result<Tag<'a>, ScanError> {
    scan.skip_white_space();
    let tag = Tag::at_start_of(scan.rest()).ok_or(ScanError::MalformedCall)?;
    scan.at += tag.len;
    Ok(tag)
}

fn ends_call(tag: &Tag) -> bool {
    tag.role == TagRole::Invoke && tag.is_closing
}

/// Reads up to the next special token, which must close the parameter, and moves past that too.
fn read_parameter_content<'a>(scan: &mut Scan<'a>) -> Result<&'a str, ScanError> {
    let rest = scan.rest();
    let next = tags_in(rest).find(|found| found.tag.is_special_token);
    let closer = next.ok_or(ScanError::MalformedCall)?;
    if closer.tag.role != TagRole::Parameter || !closer.tag.is_closing {
        return Err(ScanError::MalformedCall);
    }
    scan.at += closer.end();
    Ok(&rest[..closer.start])
}

/// The content of a parameter is JSON if its tag has `string="false"`, and otherwise raw text.
fn parameter_value(tag: &Tag, content: &str, tree: &mut Tree) -> Result<Parsed, ScanError> {
    if tag.attribute("string") == Some("false") {
        let error = match syntax::parse_whole(content, tree, 1) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        // Plain words under the wrong flag can only be a string. Anything else is damaged JSON.
        let start = content.trim_start();
        if start.is_empty() || start.starts_with(['{', '[', '"']) {
            return Err(error.into());
        }
    }
    Ok(Parsed { node: Node::String(tree.add_text(content)), repairs: Repairs::default() })
}
