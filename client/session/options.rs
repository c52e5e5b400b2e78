//! The settings that a session, an extractor and a chat all take.

use std::sync::Arc;

use deepseek_typed_runtime::{Choices, DecodeOptions, Source};
use serde::Serialize;
use serde_json::Value;

use crate::outcome::{Error, Result};
use crate::protocol::RequestOptions;

pub(crate) const DEFAULT_MODEL: &str = "deepseek-v4-pro";

/// The fields of a request that `extra_body` may not replace.
const RESERVED_FIELDS: [&str; 4] = ["messages", "input", "tools", "stream"];

#[derive(Clone)]
pub(crate) struct Options {
    pub model: Arc<str>,
    pub request: RequestOptions,
    pub allow_repairs: bool,
    pub choices: Arc<[Choices]>,
    /// A mistake in a setter. Setters cannot fail, so it is reported with the next request.
    pub mistake: Option<String>,
}

impl Options {
    pub(crate) fn new(model: Arc<str>) -> Self {
        Self {
            model,
            request: RequestOptions::default(),
            allow_repairs: true,
            choices: Arc::default(),
            mistake: None,
        }
    }

    /// Reports what the setters could not.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(mistake) = &self.mistake {
            return Err(Error::config(mistake));
        }
        if self.model.is_empty() {
            return Err(Error::config("`model` is empty"));
        }
        Ok(())
    }

    /// How to decode a whole reply about `source`.
    pub(crate) fn decoding<'a>(&'a self, source: &'a Source) -> DecodeOptions<'a> {
        DecodeOptions {
            allow_repairs: self.allow_repairs,
            choices: &self.choices,
            ..DecodeOptions::new(source)
        }
    }

    /// Adds a list of choices, in place of any earlier list of that name.
    pub(crate) fn set_choices(&mut self, list: Choices) {
        let mut lists = self.choices.to_vec();
        lists.retain(|earlier| earlier.name != list.name);
        lists.push(list);
        self.choices = lists.into();
    }

    pub(crate) fn add_extra_body(&mut self, fields: impl Serialize) {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(fields) else {
            self.mistake = Some("`extra_body` must serialise to a JSON object".to_owned());
            return;
        };
        if let Some(field) = RESERVED_FIELDS.iter().find(|field| fields.contains_key(**field)) {
            let mistake = format!("`extra_body` cannot set `{field}`; the crate writes that field");
            self.mistake = Some(mistake);
        }
        self.request.extra.append(&mut fields);
    }
}

/// Writes the public setters of [`Options`], inside an `impl` block that has
/// `fn options_mut(&mut self) -> &mut Options`. A trait would make users import it.
macro_rules! option_setters {
    () => {
        /// The model to ask. The default is the client's model, or `deepseek-v4-pro`.
        pub fn model(mut self, model: impl Into<String>) -> Self {
            self.options_mut().model = model.into().trim().into();
            self
        }

        /// How much the model reasons. By default it is off for an extraction, and the server's
        /// choice for a chat.
        pub fn thinking(mut self, thinking: $crate::Thinking) -> Self {
            self.options_mut().request.thinking = Some(thinking);
            self
        }

        /// The limit on output tokens, reasoning included.
        ///
        /// The default is 8,192 without thinking, and more for the extraction of a long text. It is
        /// raised if a reply is cut off. A limit that you set is never raised: a reply that reaches
        /// it is a [`Truncated`](crate::ErrorKind::Truncated) error.
        pub fn max_tokens(mut self, tokens: u32) -> Self {
            self.options_mut().request.max_tokens = Some(tokens);
            self
        }

        /// The sampling temperature, from 0 to 2. DeepSeek ignores it while thinking.
        pub fn temperature(mut self, temperature: impl Into<f64>) -> Self {
            self.options_mut().request.temperature = Some(temperature.into());
            self
        }

        /// Whether tools and schemas are sent in strict mode. Replies are validated either way.
        /// The default is `true`.
        pub fn strict(mut self, strict: bool) -> Self {
            self.options_mut().request.strict = strict;
            self
        }

        /// Whether damage with one reading, such as a trailing comma, is repaired. With `false`, the
        /// model is asked again instead. The default is `true`.
        pub fn repairs(mut self, repairs: bool) -> Self {
            self.options_mut().allow_repairs = repairs;
            self
        }

        /// The values allowed in each field with `#[deepseek(choices = "name")]`: strings, or pairs
        /// of a string and its description. They replace an earlier list of that name.
        ///
        /// A list that is missing, is empty or has a value twice makes each request a
        /// [`Config`](crate::ErrorKind::Config) error. Outside a chat, so does a list that no field
        /// uses.
        pub fn choices(
            mut self,
            name: &str,
            list: impl IntoIterator<Item: $crate::Choice>,
        ) -> Self {
            let render = deepseek_typed_runtime::WithChoices::RENDER;
            let list = deepseek_typed_runtime::Choices::new(name, list, render);
            self.options_mut().set_choices(list);
            self
        }

        /// More fields for each request, from anything that serialises to a JSON object.
        ///
        /// Each replaces our field of that name, even one from another setter, and a null removes
        /// it. They cannot set `messages`, `input`, `tools` or `stream`.
        pub fn extra_body(mut self, fields: impl serde::Serialize) -> Self {
            self.options_mut().add_extra_body(fields);
            self
        }
    };
}
pub(crate) use option_setters;
