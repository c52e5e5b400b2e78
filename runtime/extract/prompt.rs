//! The part of an extraction's requests that does not depend on the text.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde_json::Value;

use crate::schema::Root;
use crate::schema::render::{EXAMPLE_LEAD, OPENING, rule};
use crate::wire::{AnswerForm, Assistant, Function, Message, Options, Purpose, Request, ToolCall};
use crate::{Client, Error, Input};

#[derive(Clone)]
pub(super) struct Setup {
    pub client: Client,
    pub root: &'static Root,
    pub form: AnswerForm,
    /// The type's `PROMPT`, in the modes that need it.
    pub prompt: &'static str,
    pub options: Options,
    pub instructions: Vec<String>,
    examples: Vec<(Input, String)>,
    pub max_attempts: u32,
    pub prefix: OnceLock<Prefix>,
}

#[derive(Clone)]
pub(super) struct Prefix {
    system: Cow<'static, str>,
    pub examples: Vec<Message>,
    /// The example that the system message shows, without its wrapper.
    pub shown: Option<Value>,
    function: Option<Function<'static>>,
}

impl Setup {
    pub(super) fn new(
        client: Client,
        root: &'static Root,
        form: AnswerForm,
        prompt: &'static str,
    ) -> Self {
        let (options, instructions, examples, prefix) = Default::default();
        Self {
            client,
            root,
            form,
            prompt,
            options,
            instructions,
            examples,
            max_attempts: 3,
            prefix,
        }
    }

    pub(super) fn add_example(&mut self, input: Input, answer: Result<String, Error>) {
        match answer {
            Ok(json) => self.examples.push((input, json)),
            Err(why) => {
                _ = self
                    .options
                    .mistake
                    .get_or_insert(format!("`example` number {} {why}", self.examples.len() + 1))
            }
        }
    }

    pub(super) fn model(&self) -> &str {
        self.options.model.as_ref().unwrap_or(&self.client.0.model)
    }

    pub(super) fn request<'a>(&'a self, messages: &'a [Message]) -> Result<Request<'a>, Error> {
        if self.max_attempts == 0 {
            return Err(Error::config("`max_attempts` is 0; it must be 1 or more"));
        }
        let Prefix { system, examples, function, .. } = self.prefix();
        let (purpose, messages) = (Purpose::Extraction(self.form), [examples, messages]);
        Ok(Request::new(
            purpose,
            self.model(),
            &self.options,
            system,
            messages,
            function.as_slice(),
        ))
    }

    pub(super) fn prefix(&self) -> &Prefix {
        self.prefix.get_or_init(|| Prefix {
            system: self.system(),
            shown: self.shown_example(),
            examples: self
                .examples
                .iter()
                .enumerate()
                .flat_map(|(index, (input, json))| self.example(index, input, json))
                .collect(),
            function: if let AnswerForm::Tool(tool) = self.form { Some(tool.into()) } else { None },
        })
    }

    fn sends_prompt(&self) -> bool {
        match self.form {
            AnswerForm::Json => true,
            AnswerForm::JsonSchema(_) => !self.client.0.endpoint.shows_schema(),
            AnswerForm::Tool(_) => false,
        }
    }

    fn shown_example(&self) -> Option<Value> {
        let (_, rest) = self.prompt.rsplit_once(EXAMPLE_LEAD).filter(|_| self.sends_prompt())?;
        let mut example: Value = serde_json::from_str(rest.lines().next()?).ok()?;
        Some(if let Some(key) = self.root.wrapper { example[key].take() } else { example })
    }

    fn system(&self) -> Cow<'static, str> {
        let rule = || {
            let mut nullable = false;
            self.root.shape.visit(&mut |shape| nullable |= shape.admits_null_itself());
            rule(nullable)
        };
        let mut system = match self.form {
            // Said even where the call is forced, since some hosts ignore `tool_choice`.
            AnswerForm::Tool(_) => {
                format!("Answer by calling `{}` once. {}", self.root.tool, rule()).into()
            }
            AnswerForm::JsonSchema(_) if !self.sends_prompt() => {
                format!("{OPENING}. {}\n{}", self.root.doc.raw, rule()).into()
            }
            _ => Cow::Borrowed(self.prompt),
        };
        for instructions in &self.instructions {
            system.to_mut().extend(["\n\n", instructions]);
        }
        system
    }

    fn example(&self, index: usize, input: &Input, json: &str) -> Vec<Message> {
        let user = Message::User(input.clone());
        if !matches!(self.form, AnswerForm::Tool(_)) {
            return vec![
                user,
                Message::Assistant(Assistant { content: json.to_owned(), ..Assistant::default() }),
            ];
        }
        let id = format!("call_example_{index}");
        let call = ToolCall {
            id: id.clone(),
            name: self.root.tool.to_owned(),
            arguments: json.to_owned(),
            ..ToolCall::default()
        };
        let answer = Assistant { calls: vec![call], ..Assistant::default() };
        vec![user, Message::Assistant(answer), Message::Result { id, content: "ok".to_owned() }]
    }
}
