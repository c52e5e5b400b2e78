//! The settings that an extractor and a chat both take.

/// Writes the setters for a type that has `fn options_mut(&mut self) -> &mut Options`.
macro_rules! option_setters {
    () => {
        /// The model, in place of the client's.
        pub fn model(mut self, model: impl Into<String>) -> Self {
            self.options_mut().model = Some(model.into().trim().to_owned());
            self
        }

        /// How much the model reasons. Default: off for extraction, the server's choice for a chat.
        pub fn thinking(mut self, thinking: $crate::Thinking) -> Self {
            self.options_mut().thinking = Some(thinking);
            self
        }

        /// The limit on output, reasoning included. Once set, it is never raised, and a reply that
        /// reaches it is [`Truncated`](crate::ErrorKind::Truncated). Default: 8,192 without thinking.
        pub fn max_tokens(mut self, tokens: u32) -> Self {
            self.options_mut().max_tokens = Some(tokens);
            self
        }

        /// From 0 to 2. DeepSeek ignores it while thinking.
        pub fn temperature(mut self, temperature: impl Into<f64>) -> Self {
            self.options_mut().temperature = Some(temperature.into());
            self
        }

        /// Whether tools and schemas are sent strict, all of them or none. Replies are validated
        /// either way. Default: `true`.
        pub fn strict(mut self, strict: bool) -> Self {
            self.options_mut().strict = strict;
            self
        }

        /// Whether damage with one reading is mended, or asked again. Default: `true`.
        pub fn repairs(mut self, repairs: bool) -> Self {
            self.options_mut().repairs = repairs;
            self
        }

        /// The values of each field with `#[deepseek(choices = "name")]`: strings, or pairs of a
        /// string and its description. They replace an earlier list of that name.
        ///
        /// A list that is missing or empty or has a value twice makes each request a
        /// [`Config`](crate::ErrorKind::Config) error. So does, for an extractor, one that no field uses.
        pub fn choices(
            mut self,
            name: &str,
            list: impl IntoIterator<Item: $crate::Choice>,
        ) -> Self {
            let new = $crate::schema::choices::Choices::new(name, list);
            let old = self.options_mut().choices.iter().filter(|old| old.name != name.trim());
            self.options_mut().choices = old.cloned().chain([new]).collect();
            self
        }

        /// More fields for each request, from anything that serialises to a JSON object. Each
        /// wins over our field of that name, even one from another setter, and a null removes it.
        /// They cannot set `messages`, `input`, `tools` or `stream`.
        pub fn extra_body(mut self, fields: impl serde::Serialize) -> Self {
            self.options_mut().add_extra(fields);
            self
        }
    };
}
pub(crate) use option_setters;
