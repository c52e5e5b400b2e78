//! The part of an extraction's requests that does not depend on the text.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;

use super::Mode;
use crate::decode::{DecodeOptions, decode};
use crate::json::{self, DeserializeError, Subtree};
use crate::protocol::{
    Assistant, Function, Message, Options, Purpose, Request, RetryOverrides, ToolCall,
};
use crate::quote::Source;
use crate::schema::choices::Choices;
use crate::schema::render::{self, EXAMPLE_LEAD, ONE_LINE, OPENING};
use crate::schema::{Root, Tool};
use crate::{Client, Error, Input, Result};

const NO_ATTEMPTS: &str = "`max_attempts` is 0; it must be 1 or more";

#[derive(Clone)]
pub(super) struct Setup {
    pub client: Client,
    pub root: &'static Root,
    pub mode: Mode,
    /// The type's `PROMPT` and its tool, each in the modes that need it.
    pub texts: (&'static str, Option<&'static Tool>),
    pub options: Options,
    pub instructions: Vec<String>,
    pub examples: Vec<Example>,
    /// Made once, or why it cannot be.
    pub prefix: OnceLock<Result<Prefix, String>>,
}

#[derive(Clone)]
pub(super) struct Example {
    pub input: Input,
    pub json: String,
    /// Whether serde wrote `json`, and not the caller as the model should.
    pub stored: bool,
    pub build: fn(Subtree) -> Result<(), DeserializeError>,
}

#[derive(Clone)]
pub(super) struct Prefix {
    system: Cow<'static, str>,
    pub examples: Vec<Message>,
    /// The example that the system message shows, without its wrapper.
    pub shown: Option<Value>,
    function: Option<Function>,
}

impl Setup {
    pub(super) fn model(&self) -> &str {
        self.options.model.as_ref().unwrap_or(&self.client.0.model)
    }

    pub(super) fn request<'a>(&'a self, own: &'a [Message], tries: u32) -> Result<Request<'a>> {
        (tries > 0).then_some(()).ok_or_else(|| Error::config(NO_ATTEMPTS))?;
        let Prefix { system, examples, function, .. } = self.prefix()?;
        let (purpose, functions) = match (self.mode, function) {
            (Mode::Tool, _) => (Purpose::Tool, function.as_slice()),
            (Mode::JsonSchema, Some(format)) => (Purpose::JsonSchema(format), &[][..]),
            _ => (Purpose::Json, &[][..]),
        };
        let (model, options, messages) = (self.model(), &self.options, [examples, own]);
        let overrides = RetryOverrides::default();
        Ok(Request { purpose, model, options, system, messages, functions, overrides })
    }

    pub(super) fn prefix(&self) -> Result<&Prefix, Error> {
        self.prefix.get_or_init(|| self.make_prefix()).as_ref().map_err(Error::config)
    }

    fn make_prefix(&self) -> Result<Prefix, String> {
        let (root, choices, (prompt, tool)) = (self.root, &*self.options.choices, self.texts);
        let used = Choices::used_by(choices, root)?;
        if let Some(Choices { name, .. }) = choices.iter().find(|it| !used.contains(&&*it.name)) {
            let owner = root.name;
            return Err(format!("no field of `{owner}` has `#[deepseek(choices = {name:?})]`"));
        }
        let rule = tool.map_or("", |tool| tool.rule);
        let mut system: Cow<str> = match self.mode {
            // Said even where the call is forced, since some hosts ignore `tool_choice`.
            Mode::Tool => format!("Answer by calling `{}` once. {rule}", root.tool).into(),
            Mode::JsonSchema if self.client.0.endpoint.shows_schema() => {
                format!("{OPENING}. {}{ONE_LINE}{rule}", root.doc.raw).into()
            }
            _ if used.is_empty() => prompt.into(),
            _ => render::with_choices(render::PROMPT, root, choices)?.into(),
        };
        let shown = system.rsplit_once(EXAMPLE_LEAD).and_then(|(_, rest)| {
            // The decoder refuses the placeholder wherever it stands, so that echo needs no test.
            let line = rest.lines().next().filter(|line| !line.contains(render::PLACEHOLDER))?;
            let mut example: Value = serde_json::from_str(line).ok()?;
            Some(if let Some(key) = root.wrapper { example.get_mut(key)?.take() } else { example })
        });
        for instructions in &self.instructions {
            system.to_mut().extend(["\n\n", instructions]);
        }
        let examples: Result<Vec<_>, _> =
            (0..self.examples.len()).map(|index| self.example(index)).collect();
        let function =
            tool.filter(|_| self.mode != Mode::Json).map(|tool| Function::new(tool, choices));
        Ok(Prefix { system, examples: examples?.concat(), shown, function: function.transpose()? })
    }

    /// A worked example, with its answer as the model should give it: as written if that needs no repair.
    fn example(&self, index: usize) -> Result<Vec<Message>, String> {
        let (Example { input, json, stored, build }, source) =
            (&self.examples[index], Source::default());
        let context = DecodeOptions {
            allow_repairs: true,
            kind: if *stored {
                crate::decode::TextKind::Serialized
            } else {
                crate::decode::TextKind::Reply
            },
            ..self.context(&source)
        };
        let decoded = decode(self.root, &[json], &context);
        let lead = format!("`example` number {} is not a valid answer", index + 1);
        decoded.build(build).into_result(&lead).map_err(|why| why.to_string())?;
        let mended = decoded.tree.json(decoded.verdict.value.unwrap_or(json::Node::Null));
        let content = match self.root.wrapper {
            _ if decoded.verdict.repairs.iter().count() == 0 && !stored => json.trim().to_owned(),
            Some(key) => format!("{{{}:{mended}}}", json::quote(key)),
            None => mended,
        };
        let (user, id) = (Message::User(input.clone()), format!("call_example_{index}"));
        if self.mode != Mode::Tool {
            let answer = Message::Assistant(Assistant { content, ..Assistant::default() });
            return Ok(vec![user, answer]);
        }
        let (name, extra) = (self.root.tool.to_owned(), Default::default());
        let calls = vec![ToolCall { id: id.clone(), name, arguments: content, extra }];
        let answer = Message::Assistant(Assistant { calls, ..Assistant::default() });
        Ok(vec![user, answer, Message::result(id, "ok")])
    }
}
