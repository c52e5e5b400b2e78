//! Finds the payload of a reply, and hands it to the decoder.

use serde::de::DeserializeOwned;

use crate::decode::{Decoder, Source};
use crate::schema::Root;
use crate::tree::{self, Node};
use crate::wire::{Format, Reply, ToolCall};
use crate::{Error, ErrorKind, FinishReason, Problem, Repair};

/// The value in the calls, else in the content, else in a reasoning field that is nothing but one.
pub(super) fn read<'a>(
    decoder: &mut Decoder<'a>,
    root: &Root,
    format: Format,
    reply: &'a Reply,
) -> Option<Node> {
    let message = &reply.message;
    for call in message.calls.iter().filter(|call| !call.name.is_empty() && call.name != root.tool)
    {
        if !root.is_named(&call.name) {
            decoder.wrong_tool(&call.name);
            return None;
        }
        decoder.repairs.add(Repair::Case);
    }
    if !message.calls.is_empty() {
        return decoder.read(&message.calls.iter().map(ToolCall::json).collect::<Vec<_>>());
    }
    let blank = message.content.trim().is_empty();
    let node = if blank {
        in_reasoning(decoder, reply)
    } else {
        in_content(decoder, format, &message.content)
    };
    if let (None, Format::Tool(_)) = (node, format) {
        decoder
            .problems
            .insert(0, Problem::whole(&format!("no call was made; call `{}`", root.tool)));
    }
    node
}

fn in_content<'a>(decoder: &mut Decoder<'a>, format: Format, content: &'a str) -> Option<Node> {
    if let Format::Tool(_) = format {
        decoder.repairs.add(Repair::InContent);
    }
    decoder.read(&[content])
}

fn in_reasoning<'a>(decoder: &mut Decoder<'a>, reply: &'a Reply) -> Option<Node> {
    // Reasoning that says anything else, or that was cut off, may hold only a draft.
    if let (Some(reasoning), FinishReason::Stop | FinishReason::ToolCalls) =
        (&reply.message.reasoning, &reply.finish)
    {
        decoder.repairs.add(Repair::InReasoning);
        let node = decoder.read(&[reasoning]);
        if node.is_some()
            && !decoder.repairs.has(Repair::Prose)
            && !decoder.repairs.has(Repair::Think)
        {
            return node;
        }
    }
    (decoder.repairs, decoder.fatal) = Default::default();
    decoder.problems = vec![Problem::whole("the reply is empty")];
    None
}

/// The answer of a worked example as the model should give it: as written if that needs no repair.
pub(super) fn example<T: DeserializeOwned>(root: &Root, json: &str) -> Result<String, Error> {
    let source = Source::default();
    let mut decoder = Decoder::new(root, &source, true);
    let node = decoder
        .read(&[json])
        .filter(|node| decoder.build(*node, |value| T::deserialize(value)).is_some());
    let Some(node) = node else {
        return Err(Error::rejected(ErrorKind::Config, "is not a valid answer", decoder.problems));
    };
    Ok(match root.wrapper {
        _ if decoder.repairs.is_empty() => json.trim().to_owned(),
        Some(key) => format!("{{{}:{}}}", tree::quote(key), decoder.tree.json(node)),
        None => decoder.tree.json(node),
    })
}
