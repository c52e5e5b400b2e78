//! The part of an extraction's requests that does not depend on the text.
//!
//! The caller's [`PromptSettings`] go in, and a [`Prompt`] comes out: the system message, the worked
//! examples and the tool. It is built once and shared, so every request starts with the same bytes
//! and the server's cache applies.

use std::borrow::Cow;
use std::sync::OnceLock;

use deepseek_typed_runtime::{
    Choices, DecodeOptions, DeserializeError, Node, Root, Schema, Source, Subtree, TextKind, Texts,
    Tool, WithChoices, decode, json_string,
};

use super::echo::ShownExample;
use super::options::Options;
use super::table::table_json;
use crate::outcome::{Error, Result, into_value};
use crate::protocol::{
    Assistant, Dialect, Function, Input, Message, Purpose, Request, RetryOverrides, ToolCall,
};

/// How the model is asked for a value. Any type works in any mode but [`Rows`](Self::Rows).
///
/// ```
/// use deepseek_typed::{Mode, Session};
///
/// let mut session = Session::<u8>::builder().mode(Mode::Tool).start("a dozen")?;
/// assert!(session.request()?.body().contains(r#""tools":"#));
/// # Ok::<(), deepseek_typed::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// JSON Output, with [`Schema::PROMPT`] as the system message.
    Json,
    /// A call of a strict tool. It is the default for a type that derives `DeepSeekTool`.
    Tool,
    /// The schema as the output format. On DeepSeek it needs
    /// [`Api::Responses`](crate::Api::Responses).
    JsonSchema,
    /// JSON Output, as a table that names each column once. It takes a list of structs, and about
    /// half the output tokens. How accurate DeepSeek is in this form has not been measured.
    ///
    /// ```
    /// use deepseek_typed::{Mode, Schema, Session};
    ///
    /// #[derive(serde::Deserialize, Schema)]
    /// struct Line {
    ///     part: String,
    ///     quantity: u32,
    /// }
    ///
    /// let mut session = Session::<Vec<Line>>::builder().mode(Mode::Rows).start("4 bolts, 2 nuts")?;
    /// session.request()?;
    /// let reply = r#"{"columns": ["part", "quantity"], "rows": [["bolt", 4], ["nut", 2]]}"#;
    /// let lines = session.receive_text(reply)?.expect("the reply is valid").value;
    ///
    /// assert_eq!((lines[1].part.as_str(), lines[1].quantity), ("nut", 2));
    /// # Ok::<(), deepseek_typed::Error>(())
    /// ```
    Rows,
}

/// The compile-time texts of JSON Output.
#[derive(Clone, Copy)]
pub(super) struct JsonTexts {
    prompt: &'static str,
    /// The example that `prompt` shows. The rows of a table are objects here.
    example: &'static str,
}

impl JsonTexts {
    pub(super) const fn of<T: Schema>() -> Self {
        Self { prompt: T::PROMPT, example: T::EXAMPLE }
    }

    pub(super) const fn for_table_of<T: Schema>() -> Self {
        Self { prompt: Texts::<T>::TABLE_PROMPT, example: T::EXAMPLE }
    }
}

/// A mode, with the compile-time texts that it needs. The compiler renders only the texts that a
/// program mentions, so a type that is never used as a tool pays for no tool schema.
#[derive(Clone, Copy)]
pub(super) enum ModeTexts {
    Json(JsonTexts),
    Rows(JsonTexts),
    Tool(&'static Tool),
    JsonSchema { json: JsonTexts, tool: &'static Tool },
}

/// An input with its right answer, to show to the model before the real input.
#[derive(Clone)]
pub(super) struct WorkedExample {
    pub input: Input,
    pub json: String,
    /// `Reply` if the caller wrote `json` as the model should, and `Serialized` if serde wrote it.
    pub kind: TextKind,
    /// Checks that serde can read the answer as the extracted type.
    pub deserialize: fn(Subtree) -> Result<(), DeserializeError>,
}

/// All that the caller chose about the requests for one type.
#[derive(Clone)]
pub(super) struct PromptSettings {
    pub dialect: Dialect,
    pub root: &'static Root,
    pub texts: ModeTexts,
    pub options: Options,
    pub allow_patches: bool,
    pub instructions: Vec<String>,
    pub examples: Vec<WorkedExample>,
    /// Built on first use. Whoever changes another field must clear it.
    pub built: OnceLock<Result<Prompt>>,
}

#[derive(Clone)]
pub(super) struct Prompt {
    system: Cow<'static, str>,
    pub examples: Vec<Message>,
    /// The made-up example in the system message, if a reply could repeat it unnoticed.
    pub shown_example: Option<ShownExample>,
    /// The tool or the output format. JSON Output has neither.
    function: Option<Function>,
}

/// Our part of the system message.
struct SystemMessage {
    text: Cow<'static, str>,
    shown_example: Option<ShownExample>,
}

impl PromptSettings {
    pub(super) fn mode(&self) -> Mode {
        match self.texts {
            ModeTexts::Json(_) => Mode::Json,
            ModeTexts::Rows(_) => Mode::Rows,
            ModeTexts::Tool(_) => Mode::Tool,
            ModeTexts::JsonSchema { .. } => Mode::JsonSchema,
        }
    }

    /// How to decode an answer about `source`.
    pub(super) fn decoding<'a>(&'a self, source: &'a Source) -> DecodeOptions<'a> {
        DecodeOptions { reads_tables: self.mode() == Mode::Rows, ..self.options.decoding(source) }
    }

    pub(super) fn prompt(&self) -> Result<&Prompt> {
        self.built.get_or_init(|| self.build()).as_ref().map_err(Error::clone)
    }

    /// The request that has the prompt, and then `conversation`.
    pub(super) fn request<'a>(&'a self, conversation: &'a [Message]) -> Result<Request<'a>> {
        let prompt = self.prompt()?;
        let mut request = Request {
            purpose: Purpose::Json,
            model: &self.options.model,
            options: &self.options.request,
            system: &prompt.system,
            examples: &prompt.examples,
            conversation,
            functions: &[],
            overrides: RetryOverrides::default(),
        };
        if let Some(function) = &prompt.function {
            if self.mode() == Mode::Tool {
                request.purpose = Purpose::Tool;
                request.functions = std::slice::from_ref(function);
            } else {
                request.purpose = Purpose::JsonSchema(function);
            }
        }
        Ok(request)
    }

    fn build(&self) -> Result<Prompt> {
        self.options.check()?;
        self.check_mode()?;
        self.check_choices()?;

        let SystemMessage { text: mut system, shown_example } = self.system_message()?;
        for instructions in &self.instructions {
            let system = system.to_mut();
            system.push_str("\n\n");
            system.push_str(instructions);
        }

        let mut examples = Vec::new();
        for (index, example) in self.examples.iter().enumerate() {
            examples.extend(self.example_messages(index, example)?);
        }

        let function = match self.texts {
            ModeTexts::Json(_) | ModeTexts::Rows(_) => None,
            ModeTexts::Tool(tool) | ModeTexts::JsonSchema { tool, .. } => {
                Some(Function::new(tool, &self.options.choices)?)
            }
        };
        Ok(Prompt { system, examples, shown_example, function })
    }

    fn check_mode(&self) -> Result<()> {
        if self.mode() == Mode::Rows && self.root.columns().is_none() {
            return Err(Error::config(
                "`Mode::Rows` takes a list of structs that all have the same keys, such as \
                 `Vec<Line>` or `Vec<Checked<Line>>`; use `Mode::Json` for this type",
            ));
        }
        Ok(())
    }

    /// Fails unless the lists of choices that were given are exactly those that the type uses.
    fn check_choices(&self) -> Result<()> {
        let used = Choices::used_by(&self.options.choices, self.root).map_err(Error::config)?;
        for list in self.options.choices.iter() {
            if !used.contains(&list.name.as_str()) {
                return Err(Error::config(format!(
                    "no field of `{}` has `#[deepseek(choices = {:?})]`",
                    self.root.name, list.name
                )));
            }
        }
        Ok(())
    }

    fn system_message(&self) -> Result<SystemMessage> {
        let text = match self.texts {
            // This is said even where the call is forced, since some hosts ignore `tool_choice`.
            ModeTexts::Tool(tool) => {
                format!("Answer by calling `{}` once. {}", self.root.tool, tool.rule)
            }
            ModeTexts::JsonSchema { tool, .. } if self.dialect.shows_schema() => {
                self.root.prompt_without_schema(tool.rule)
            }
            ModeTexts::Json(json) | ModeTexts::Rows(json) | ModeTexts::JsonSchema { json, .. } => {
                return self.outline_with_example(json);
            }
        };
        Ok(SystemMessage { text: text.into(), shown_example: None })
    }

    /// The system message of JSON Output, which describes the type and shows an example.
    fn outline_with_example(&self, texts: JsonTexts) -> Result<SystemMessage> {
        let Some(chosen) = WithChoices::of(self.root, &self.options.choices) else {
            let shown_example = ShownExample::new(texts.example, self.root);
            return Ok(SystemMessage { text: texts.prompt.into(), shown_example });
        };

        let text = if self.mode() == Mode::Rows { chosen.table_prompt() } else { chosen.prompt() };
        let text = text.map_err(Error::config)?.into();
        let shown_example = ShownExample::new(&chosen.example().map_err(Error::config)?, self.root);
        Ok(SystemMessage { text, shown_example })
    }

    /// A worked example as an exchange that has already taken place.
    fn example_messages(&self, index: usize, example: &WorkedExample) -> Result<Vec<Message>> {
        let question = Message::User(example.input.clone());
        let answer = self.example_answer(index, example)?;
        if self.mode() != Mode::Tool {
            let reply = Assistant { content: answer, ..Assistant::default() };
            return Ok(vec![question, Message::Assistant(reply)]);
        }

        let id = format!("call_example_{index}");
        let call = ToolCall {
            id: id.clone(),
            name: self.root.tool.to_owned(),
            arguments: answer,
            ..ToolCall::default()
        };
        let reply = Assistant { calls: vec![call], ..Assistant::default() };
        Ok(vec![question, Message::Assistant(reply), Message::result(id, "ok")])
    }

    /// The example's answer as the model should give it. It stays as the caller wrote it, unless it
    /// needs a repair or is to be a table.
    fn example_answer(&self, index: usize, example: &WorkedExample) -> Result<String> {
        let no_input = Source::default();
        let options = DecodeOptions {
            allow_repairs: true,
            kind: example.kind,
            may_echo_format: false,
            ..self.decoding(&no_input)
        };
        let decoded = decode(self.root, &[&example.json], &options);

        let lead = format!("`example` number {} is not a valid answer", index + 1);
        if let Err(error) = into_value(decoded.build(example.deserialize), &lead) {
            return Err(Error::config(error.to_string()));
        }

        let value = decoded.verdict.value.unwrap_or(Node::Null);
        if self.mode() == Mode::Rows
            && let Some(columns) = self.root.columns()
        {
            return Ok(table_json(&columns, &decoded.tree, value));
        }
        if example.kind == TextKind::Reply && decoded.verdict.repairs.is_empty() {
            return Ok(example.json.trim().to_owned());
        }
        Ok(wrap(self.root, decoded.tree.json(value)))
    }
}

/// Puts the JSON of a value into the object that the model writes around it, if `root` has one.
pub(super) fn wrap(root: &Root, value: String) -> String {
    match root.wrapper {
        Some(key) => format!("{{{}:{value}}}", json_string(key)),
        None => value,
    }
}
